"""Honest histories: through random lawful changes of keys, pq5 fails nothing that stock answers.

PQ5_HISTORY_SECONDS is how long to go on, and PQ5_HISTORY_SEED the first history's number.
A seed fixes the steps, times and questions, but not the keys.
"""

import itertools
import os
import random
import sys
import time
import unittest

from zone_operator import POST_QUANTUM, OperatedZone, Operator, TrackedOperator

import support  # noqa: F401 - enters the namespace
from pq5lab.lab import Lab
from pq5lab.programs import locations
from pq5lab.server import tamper
from pq5lab.server.hierarchy import Hierarchy, World
from pq5lab.signer import Key, Zone
from pq5lab.signer.keys import DAY
from support.clock import Clock

STEPS = 3
SLACK = 2  # seconds beyond each wait, as Unbound counts whole ones
ALL_ALGORITHMS = "harden-algo-downgrade: yes"
OPTIONS = ["", "", "", "prefetch: yes\nprefetch-key: yes", "serve-expired: yes", ALL_ALGORITHMS]
OPTIONS += ["qname-minimisation: no\naggressive-nsec: no", "minimal-responses: no"]
RECORDS = """
    www A 192.0.2.1
    last A 192.0.2.2
    *.wild A 192.0.2.3
    up CNAME www.tld.
    down CNAME a.wild.zone.tld.
    moved DNAME wild.zone.tld.
"""
QUESTIONS = [
    *[(name, "A") for name in ("www", "up", "down", "{}.wild", "{}.moved", "{}", "www.plain")],
    *[("@", rdtype) for rdtype in ("DNSKEY", "DS", "SOA", "NS", "ANY")],
    *[(name, "TXT") for name in ("www", "down", "{}.wild")],
]


class History:
    """A zone and its parent change side by side, under one pq5 and one stock Unbound."""

    def __init__(self, lab, seed):
        self.random = chance = random.Random(seed)
        self.clock = Clock(lab)
        self.serial = itertools.count()
        self.compared = self.stock_failures = 0
        options = chance.choice(OPTIONS)
        root = OperatedZone(".")
        root.key_signers = root.data_signers = root.keys
        self.tree = tree = Hierarchy(lab, root)
        self.operators = []
        for origin in ("tld.", "zone.tld."):
            kind = TrackedOperator if chance.random() < 0.25 else Operator
            self.operators.append(kind(chance, tree, origin, RECORDS, options != ALL_ALGORITHMS))
            self.operators[-1].serve()
            tree.add(Zone(f"plain.{origin}", "www A 192.0.2.4", []))
        parent, child = self.operators
        parent.data_ttl = max(parent.data_ttl, child.ds_ttl)

        forwarding = chance.random() < 0.5
        self.diary = [f"seed {seed}, forwarding {forwarding}, options {options!r}"]
        if forwarding:
            world = World(tree.world().root, [], tree.world().stubs)
            self.forwarder = self.clock.unbound(world, "module-config: iterator", stock=True)
            options += f'\nforward-zone:\nname: "."\nforward-addr: {self.forwarder.endpoint}'
        self.ours, self.stock = (self.start(lab, options, stock) for stock in (False, True))

    def start(self, lab, options, stock):
        for operator in self.operators:
            if isinstance(operator, TrackedOperator):
                path = lab.folder("anchor") / "keys"
                path.write_text(f"{operator.ds()[0]}\n")
                options = f'auto-trust-anchor-file: "{path}"\n{options}'
        return self.clock.unbound(self.tree.world(), options, stock)

    def note(self, text):
        self.diary.append(f"{self.clock.offset:9} {text}")

    def fail(self, problem, reply):
        raise AssertionError(
            "\n".join([*self.diary[:1], *self.diary[1:][-80:], problem, str(reply)])
        )

    def compare(self, zone, name, rdtype, cd=False):
        name = zone.name(name.format(f"n{next(self.serial)}"))
        ours, stock = (resolver.ask(name, rdtype, cd=cd) for resolver in (self.ours, self.stock))
        self.note(f"  {name} {rdtype}{' CD' * cd}: {ours.verdict}, stock {stock.verdict}")
        self.compared += 1
        if stock.rcode == "SERVFAIL":
            self.stock_failures += 1
        elif (ours.rcode, bool(ours.answers()) or rdtype) != (
            stock.rcode,
            bool(stock.answers()) or rdtype,
        ):
            self.fail(f"stock answers {stock.summary()}, but pq5", ours)

    def ask_around(self, count):
        for _ in range(count):
            zone = self.random.choice(self.operators).zone
            self.compare(zone, *self.random.choice(QUESTIONS), cd=self.random.random() < 0.1)

    def run(self):
        steps = {operator: operator.steps(STEPS) for operator in self.operators}
        due = dict.fromkeys(steps, 0)
        while due:
            operator = min(due, key=due.get)
            if self.random.random() < 0.5:
                self.clock.advance(self.random.randint(0, due[operator] - self.clock.offset))
                self.ask_around(2)
            self.clock.advance(due.pop(operator) - self.clock.offset)
            self.compare(operator.zone, "{}", "A")  # needs the keys, as an RFC 5011 probe would
            self.ask_around(1)
            self.clock.advance(0)
            wait = next(steps[operator], None)
            operator.serve()
            self.note(operator)
            if wait is not None:
                due[operator] = self.clock.offset + wait + SLACK
            if self.random.random() < 0.04:
                self.reload(self.random.choice(["reload", "reload_keep_cache"]))
            self.ask_around(2)
        self.check_the_end()

    def reload(self, command):
        self.note(command)
        for resolver in (self.ours, self.stock):
            resolver.reload(command)

    def check_the_end(self):
        """All that was let through has left the zone as well protected as its keys say."""
        parent, child = self.operators
        self.clock.advance(3 * DAY)  # past serve-expired-ttl too
        chained = child.suites and (isinstance(child, TrackedOperator) or parent.suites)
        reply = self.ours.ask(child.zone.name("www"))
        if reply.verdict != ("secure" if chained else "insecure"):
            self.fail("the wrong verdict at the end:", reply)
        if not chained:
            return
        number = Key(POST_QUANTUM).number
        child.zone.hook = lambda x: x.asks("last") and tamper.strip_signatures(x, number)
        protected = any(suite.zsk.number == number for suite in child.suites)
        reply = self.ours.ask(child.zone.name("last"))
        if reply.verdict != ("bogus" if protected else "secure"):
            self.fail("the wrong verdict without post-quantum signatures:", reply)


class Histories(unittest.TestCase):
    def test_pq5_fails_nothing_that_stock_answers(self):
        sanitized = b"__asan_init" in locations.staged("unbound").read_bytes()
        seconds = float(os.environ.get("PQ5_HISTORY_SECONDS", 8 if sanitized else 60))
        first = int(os.environ.get("PQ5_HISTORY_SEED", "0"))
        deadline = time.monotonic() + seconds
        compared = stock_failures = 0
        for seed in itertools.count(first):
            with self.subTest(seed=seed), Lab() as lab:
                history = History(lab, seed)
                history.run()
                compared += history.compared
                stock_failures += history.stock_failures
            if time.monotonic() > deadline:
                break
        print(
            f"\nseeds {first} to {seed}: {compared} questions, {stock_failures} failed on stock",
            file=sys.stderr,
        )
        self.assertGreater(compared, stock_failures)
