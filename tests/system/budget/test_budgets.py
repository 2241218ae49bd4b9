"""val-budget-client and val-budget-zone, on the real resolver.

With a budget of 1 ms, one SPHINCS+ answer holds its payer back for up to a second. Where a test
needs that state to last, it checks afterwards that it did, and otherwise tries again. A charge
fades as fast, so tests show it by repeating the work until something is refused.
"""

import ipaddress
import itertools
import json
import os
import re
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import dns.edns
import dns.message
import dns.rdatatype
import dns.rrset

from pq5lab.endpoint import Endpoint
from pq5lab.programs import locations, process
from pq5lab.programs.client import Client, Reply
from pq5lab.server import tamper
from pq5lab.server.server import Server
from pq5lab.signer import Key, Nsec, Nsec3, Zone
from support import LabTestCase

WILDCARD = "* A 192.0.2.1\n"
FLOODER = "127.1.0.1"
ATTEMPTS = 20
BASE = "val-algorithm-preset: pq5\nqname-minimisation: no\n"

serial = itertools.count()


def fresh(zone="costly."):
    return f"n{next(serial)}.{zone}"


def stranger():
    return str(ipaddress.IPv4Address("127.2.0.1") + 256 * next(serial))


def spent_budget(reply):
    """client or zone for a refusal, else None."""
    found = re.fullmatch("validation budget of this (client|zone) is spent", reply.reason)
    return found and reply.rcode == "SERVFAIL" and found[1]


def add_decoy_signature(exchange):
    """Only valid signatures over a wildcard are remembered, so this one costs each time."""
    answer = exchange.response.answer
    for index, rrset in enumerate(answer):
        if rrset.covers == dns.rdatatype.A:
            decoy = rrset[0].replace(signature=tamper.flipped(rrset[0].signature))
            answer[index] = dns.rrset.from_rdata(rrset.name, rrset.ttl, decoy, *rrset)


def costly_zone(origin, key, body=WILDCARD):
    zone = Zone(origin, body, [key], Nsec3())
    zone.hook = add_decoy_signature
    return zone


class BudgetTestCase(LabTestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.costly_key = Key("sphincs-sha2-128f")
        cls.costly = cls.tree.add(costly_zone("costly.", cls.costly_key))
        cls.tree.add(Zone("cheap.", WILDCARD, denial=Nsec3()))
        cls.tree.add(Zone("unsigned.", WILDCARD, keys=[]))

    def start(self, options):
        self.unbound = self.start_unbound(BASE + options)
        self.addCleanup(self.unbound.stop)

    def flood(self, zone="costly.", **settings):
        return self.unbound.ask(fresh(zone), **{"source": FLOODER, **settings})

    def exhaust(self, ask=None):
        """Gives the first refusal."""
        for _ in range(200):
            if spent_budget(reply := (ask or self.flood)()):
                return reply
            self.assertIn(reply.verdict, ("secure", "insecure"), reply)
        self.fail("nothing was refused")

    def while_exhausted(self, action, ask=None):
        """The result of the action, with a refusal before it and after it."""
        for _ in range(ATTEMPTS):
            self.exhaust(ask)
            result = action()
            if spent_budget((ask or self.flood)()):
                return result
        self.fail("the budget never stayed spent")

    def assertNeverRefused(self, ask):
        for _ in range(8):
            self.assertSecure(ask())

    def listed(self, *arguments):
        return self.unbound.remote(" ".join(["list_budgets", *arguments]))

    def count(self, name):
        return self.unbound.stats()[name]

    def settle(self):
        process.wait_until(lambda: not self.count("total.requestlist.current.all"), "all queries")


class ClientBudget(BudgetTestCase):
    def test_refusal_says_why_and_asks_no_server(self):
        self.start("val-budget-client: 1\nede: no")
        refusal = self.exhaust()
        self.assertEqual(
            refusal.extended_errors, [(0, "validation budget of this client is spent")]
        )
        name = refusal.message.question[0].name
        self.assertEqual(self.tree.server(self.costly).queries(name), [])
        self.assertSecure(self.unbound.ask(name, source=stranger()))
        self.assertEqual(self.unbound.stats()["num.answer.bogus"], 0)

    def test_cache_hits_and_other_clients_flow_and_service_resumes(self):
        self.start("val-budget-client: 1\nnum-threads: 2")
        cached = fresh()
        self.unbound.ask(cached, source=stranger())
        for reply in self.while_exhausted(
            lambda: [self.unbound.ask(cached, source=FLOODER), self.flood(source=stranger())]
        ):
            self.assertSecure(reply)
        process.wait_until(lambda: self.flood().verdict == "secure", "the bucket to refill")

    def test_prefix_length(self):
        self.start("val-budget-client: 1")
        self.assertSecure(self.while_exhausted(lambda: self.flood(source=stranger())))
        self.assertSecure(self.flood(source="127.1.0.2"))
        self.unbound.control("set_option", "val-budget-ipv4-prefix:", "16")
        self.exhaust(lambda: self.flood(source=f"127.1.{next(serial) % 256}.9"))
        self.assertIn("client 127.1.0.0/16 udp ", self.listed())

    def test_ipv6(self):
        at = Endpoint("::1", self.lab.port)
        self.start(
            f"val-budget-client: 1\ndo-ip6: yes\ninterface: {at}\nval-budget-ipv6-prefix: 48"
        )
        self.exhaust(lambda: Client(at).ask(fresh()))
        self.assertIn("client ::/48 udp ", self.listed())
        self.unbound.control("set_option", "val-budget-client-exempt:", "::/64")
        self.assertNeverRefused(lambda: Client(at).ask(fresh()))

    def test_exempt_netblock(self):
        self.start("val-budget-client: 1\nval-budget-client-exempt: 127.1.0.0/24")
        self.assertNeverRefused(self.flood)
        self.exhaust(lambda: self.flood(source="127.1.1.1"))

    def test_tcp_and_cookies_have_their_own_buckets(self):
        self.start("val-budget-client: 1\nanswer-cookie: yes")

        def ask_with(cookie, name):
            option = dns.edns.GenericOption(dns.edns.COOKIE, cookie)
            query = dns.message.make_query(name, "A", options=[option], flags=0x0120)  # RD, AD
            return Client(self.unbound.endpoint, source=FLOODER).send(query.to_wire())

        # Without DO the answers fit, so that nothing falls back to TCP.
        def spoofed():
            return self.flood(do=False)

        (cookie,) = [o.to_wire() for o in ask_with(b"8 octets", "localhost.").message.options]
        self.exhaust(spoofed)
        self.assertSecure(self.flood(tcp=True))
        self.assertSecure(ask_with(cookie, fresh()))
        for channel, ask in {
            "udp": spoofed,
            "tcp": lambda: self.flood(tcp=True),
            "cookie": lambda: ask_with(cookie, fresh()),
        }.items():
            self.exhaust(ask)
            self.assertIn(f"client {FLOODER}/32 {channel} ", self.listed())

    def test_subqueries_are_charged_to_the_client(self):
        # The validator never sees the client's own query, only the subquery for the A record.
        dns64 = 'module-config: "dns64 validator iterator"\ndns64-synthall: yes\n'
        self.start(dns64 + "val-budget-client: 1")
        self.assertEqual(self.flood(rdtype="AAAA").answers("AAAA"), ["64:ff9b::c000:201"])
        refusal = self.exhaust(lambda: self.flood(rdtype="AAAA"))
        self.assertEqual(spent_budget(refusal), "client")

    def test_work_stays_within_the_rate_under_a_burst(self):
        log = self.lab.folder("log") / "timing"
        self.start(f'val-budget-client: 10\nval-timing-log: "{log}"')
        self.flood(source=stranger())
        started = time.monotonic()
        with ThreadPoolExecutor(40) as pool:
            replies = list(pool.map(lambda _: self.flood(do=False), range(200)))
        seconds = time.monotonic() - started
        self.unbound.stop()
        costs = [json.loads(line)["validate_ns"] / 1e6 for line in log.read_text().splitlines()[1:]]
        self.assertEqual(len(costs), sum(not spent_budget(reply) for reply in replies))
        self.assertLess(min(costs) * (len(costs) - 1), 10 * (2 + seconds))
        self.assertTrue(0 < len(costs) < 200)

    def test_prefetch_is_charged_and_skipped(self):
        self.tree.add(costly_zone("brief.", self.costly_key, "* 1 A 192.0.2.1"))
        self.start("val-budget-client: 1\nserve-expired: yes\nserve-expired-client-timeout: 0")
        names = [fresh("brief.") for _ in range(ATTEMPTS)]
        for name in names:
            self.assertSecure(self.unbound.ask(name, source=stranger(), tcp=True))
        time.sleep(2)

        for name in names:
            self.assertSecure(self.unbound.ask(name, source=FLOODER, tcp=True))
            self.settle()
        self.assertIn(self.count("total.num.prefetch"), range(1, len(names)))


class QueriesInFlight(BudgetTestCase):
    """The zone held. answers only when the test lets it."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.release = threading.Event()
        cls.server = Server(cls.lab)
        cls.tree.add(Zone("held.", WILDCARD, denial=Nsec3()), cls.server)
        cls.server.hook = lambda exchange: cls.release.wait(process.PATIENCE)

    def setUp(self):
        self.release.set()
        self.addCleanup(self.release.set)
        self.start("val-budget-client: 1")
        self.flood("held.", source=stranger())

    def send(self, names, source, kind=socket.SOCK_DGRAM):
        """Returns once the resolver has taken the queries."""
        link = self.enterContext(socket.socket(socket.AF_INET, kind))
        link.settimeout(process.PATIENCE)
        link.bind((source, 0))
        link.connect(self.unbound.endpoint)
        misses = self.count("total.num.cachemiss") + len(names)
        for name in names:
            wire = dns.message.make_query(name, "A", want_dnssec=True).to_wire()
            link.send(wire if kind == socket.SOCK_DGRAM else len(wire).to_bytes(2) + wire)
        process.wait_until(lambda: self.count("total.num.cachemiss") >= misses, "the queries")
        return link

    def test_only_queries_that_wait_for_signed_answers_hold_a_budget(self):
        self.tree.add(Zone("slow.", WILDCARD, keys=[]), self.server)
        self.flood("slow.", source=stranger())
        self.release.clear()
        self.send([fresh("slow.") for _ in range(50)], FLOODER)
        self.assertEqual(self.count("num.budget.refused.client"), 0)
        self.send([fresh("held.") for _ in range(50)], FLOODER)
        self.assertGreater(self.count("num.budget.refused.client"), 0)
        self.assertIn(f"client {FLOODER}/32 udp spent=0.0 limit=1 ", self.listed())

    def test_only_a_query_that_nobody_shares_is_given_up(self):
        for _ in range(ATTEMPTS):
            self.release.clear()
            self.unbound.remote("set_option val-budget-client: 2")
            flooder, alone, shared = stranger(), fresh("held."), fresh("held.")
            links = [self.send([alone], flooder), self.send([shared], flooder)]
            links.append(self.send([shared], stranger()))
            self.exhaust(lambda source=flooder: self.flood(source=source))
            self.unbound.remote("set_option val-budget-client: 1")  # now it is overdrawn
            self.release.set()
            first, *others = (Reply(link.recv(4096), "udp") for link in links)
            for reply in others:
                self.assertSecure(reply)
            if spent_budget(first):
                break
        self.assertEqual(spent_budget(first), "client")
        self.assertSecure(self.unbound.ask(alone, source=stranger()))
        stats = self.unbound.stats()
        self.assertEqual((stats["num.answer.bogus"], stats["num.rrset.bogus"]), (0, 0))

    def test_client_past_its_budget_may_join_a_query(self):
        def join():
            self.release.clear()
            name = fresh("held.")
            links = [self.send([name], stranger()), self.send([name], FLOODER)]
            self.release.set()
            return [Reply(link.recv(4096), "udp") for link in links]

        for reply in self.while_exhausted(join):
            self.assertSecure(reply)

    def test_abandoned_query_is_charged(self):
        self.tree.add(costly_zone("gone.", self.costly_key), self.server)
        self.flood("gone.", source=stranger())
        for _ in range(ATTEMPTS):
            self.release.clear()
            self.send([fresh("gone.")], FLOODER, socket.SOCK_STREAM).close()
            self.release.set()
            self.settle()
        self.assertIn(self.count("num.budget.refused.client"), range(1, ATTEMPTS))


class ZoneBudget(BudgetTestCase):
    def spread(self, zone="costly."):
        return self.flood(zone, source=stranger())

    def test_flood_from_many_clients_holds_back_that_zone_alone(self):
        self.tree.add(Zone("signed.costly.", WILDCARD, denial=Nsec3()))
        self.tree.add(Zone("unsigned.costly.", WILDCARD, keys=[]))
        # Unbound forgets within a second what NSEC3 has shown to be unsigned.
        self.addCleanup(setattr, self.costly, "denial", self.costly.denial)
        self.costly.denial = Nsec()
        limit = "aggressive-nsec: no\nval-budget-zone: 1\n"
        self.start(limit + "val-budget-client: 1000\nval-budget-zone-exempt: COSTLY")
        cached = fresh()
        self.unbound.ask(cached)
        for zone in ("signed.costly.", "unsigned.costly."):
            self.spread(zone)
        self.unbound.configure(BASE + limit + "val-budget-zone-exempt: signed.costly")
        self.unbound.reload("fast_reload")
        self.assertEqual(spent_budget(self.exhaust(self.spread)), "zone")
        hit, child, unsigned = self.while_exhausted(
            lambda: [
                self.unbound.ask(cached),
                *map(self.spread, ("signed.costly.", "unsigned.costly.")),
            ],
            self.spread,
        )
        self.assertSecure(hit)
        self.assertSecure(child)
        self.assertInsecure(unsigned)
        self.assertRegex(
            self.listed(), r"\Azone costly\. spent=\S+ limit=1 waiting=0 refused=\d+\n\Z"
        )

    def test_alias_from_an_unsigned_zone_is_no_way_around(self):
        self.tree.add(Zone("alias.", "to DNAME costly.", keys=[]))
        self.start("val-budget-zone: 1")
        self.assertEqual(spent_budget(self.exhaust(lambda: self.spread("to.alias."))), "zone")

    def ask_twice_at_once(self, name, rdtype="A"):
        wire = dns.message.make_query(name, rdtype, use_edns=0, flags=0x0120).to_wire()  # RD, AD
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as link:
            link.settimeout(process.PATIENCE)
            link.bind((stranger(), 0))
            os.kill(self.unbound.process.pid, signal.SIGSTOP)
            for _ in range(2):
                link.sendto(wire, self.unbound.endpoint)
            os.kill(self.unbound.process.pid, signal.SIGCONT)
            return Reply(link.recv(4096), "udp")

    def test_alias_asked_twice_is_no_way_around(self):
        aliases = "".join(f"c{n} CNAME c{n}.costly.\n" for n in range(200))
        self.tree.add(Zone("twice.", f"{aliases}to DNAME costly.", keys=[]))
        for kind, names in {
            "DNAME": (fresh("to.twice.") for _ in range(200)),
            "CNAME": (f"c{n}.twice." for n in range(200)),
        }.items():
            with self.subTest(kind):
                self.start("val-budget-zone: 1")
                refusal = self.exhaust(lambda names=names: self.ask_twice_at_once(next(names)))
                self.assertEqual(spent_budget(refusal), "zone")

    def test_alias_through_dns64_is_no_way_around(self):
        self.tree.add(Zone("six.", "to DNAME costly.", keys=[]))
        dns64 = 'module-config: "dns64 validator iterator"\ndns64-synthall: yes\n'
        self.start(dns64 + "val-budget-zone: 1")
        refusal = self.exhaust(lambda: self.flood("to.six.", rdtype="AAAA"))
        self.assertEqual(spent_budget(refusal), "zone")

    def test_prefetch_of_an_alias_is_no_way_around(self):
        self.tree.add(costly_zone("short.", self.costly_key, "* 1 A 192.0.2.1"))
        self.tree.add(Zone("stale.", "to DNAME short.", keys=[]))
        self.start("serve-expired: yes\nserve-expired-client-timeout: 0")
        names = [fresh("to.stale.") for _ in range(ATTEMPTS)]
        for name in names:
            self.assertInsecure(self.unbound.ask(name, tcp=True))
        time.sleep(2)
        self.unbound.control("set_option", "val-budget-zone:", "1")
        for name in names:
            self.assertInsecure(self.unbound.ask(name, tcp=True))
        self.settle()
        self.assertGreater(self.count("num.budget.refused.zone"), 0)

    def test_exemptions(self):
        self.tree.add(costly_zone("sub.cheap.", self.costly_key))
        self.start(
            "val-budget-zone: 1\nval-budget-zone-exempt: Costly\nval-budget-zone-exempt: cheap."
        )
        self.assertNeverRefused(self.spread)
        self.exhaust(lambda: self.spread("sub.cheap."))
        self.unbound.control("set_option", "val-budget-zone-exempt-below:", "cheap")
        self.assertNeverRefused(lambda: self.spread("sub.cheap."))


class RootZone(LabTestCase):
    def test_the_root_is_never_held_back(self):
        self.tree.root = self.tree.add(costly_zone(".", Key("sphincs-sha2-128f")))
        unbound = self.start_unbound("val-algorithm-preset: pq5\nval-budget-zone: 1")
        for _ in range(8):
            self.assertSecure(unbound.ask(fresh("")))
        self.assertEqual(unbound.control("list_budgets", "+a"), "")


class Operation(BudgetTestCase):
    def test_counters_log_and_list(self):
        self.start("val-budget-client: 1")
        self.flood(source=stranger())
        self.assertEqual(self.listed(), "")
        started = time.monotonic()
        refused = sum(bool(spent_budget(self.flood())) for _ in range(40))
        stats = self.unbound.stats()
        self.assertGreater(refused, 20)
        self.assertEqual(stats["num.budget.refused.client"], refused)
        self.assertEqual(stats["num.budget.refused.zone"] + stats["num.budget.dryrun.client"], 0)
        self.assertRegex(self.listed(), rf"\Aclient {FLOODER}/32 udp .* refused={refused}\n\Z")
        lines = self.unbound.log().count(
            f"val-budget-client: {FLOODER}/32 udp has spent its budget"
        )
        self.assertTrue(1 <= lines <= 1 + (time.monotonic() - started) / 10, lines)

    def test_dry_run_only_counts(self):
        self.start("val-budget-client: 1\nval-budget-zone: 1\nval-budget-dry-run: yes")
        # The client comes first: what a spent zone budget would refuse is charged to nobody.
        for kind, source in {"client": lambda: FLOODER, "zone": stranger}.items():
            for _ in range(200):
                self.assertSecure(self.flood(source=source()))
                if self.count(f"num.budget.dryrun.{kind}"):
                    break
            self.assertGreater(self.count(f"num.budget.dryrun.{kind}"), 0)
            self.assertRegex(self.listed(), f"(?m)^{kind} ")
        self.assertNeverRefused(self.flood)
        self.assertEqual(
            [self.count(f"num.budget.refused.{k}") for k in ("client", "zone")], [0, 0]
        )
        self.assertIn("dry run, nothing is refused", self.unbound.log())

    def test_live_changes(self):
        self.start("num-threads: 2")
        self.assertNeverRefused(self.flood)
        self.unbound.control("set_option", "val-budget-client:", "1")
        self.exhaust()
        self.assertIn("error", self.unbound.control("list_budgets", "+x", check=False))
        self.unbound.control("set_option", "val-budget-client:", "5000")
        self.assertNeverRefused(self.flood)
        self.unbound.configure(BASE + "num-threads: 2\nval-budget-zone: 1")
        self.unbound.reload("fast_reload")
        self.assertEqual(spent_budget(self.exhaust()), "zone")
        self.assertEqual(self.unbound.control("get_option", "val-budget-client"), "0\n")

    def test_bad_values_are_named(self):
        config = self.lab.folder("conf") / "unbound.conf"
        for line in [
            "val-budget-client: -1",
            "val-budget-zone: 10ms",
            "val-budget-ipv4-prefix: 33",
            "val-budget-ipv6-prefix: 129",
            "val-budget-client-exempt: 192.0.2.0/40",
            "val-budget-client-exempt: example.com",
            "val-budget-zone-exempt: a..b",
            "val-budget-dry-run: maybe",
        ]:
            with self.subTest(line):
                config.write_text(f"server:\n{line}\n")
                done = process.run([locations.staged("unbound-checkconf"), config], check=False)
                self.assertNotEqual(done.returncode, 0)
                self.assertIn(f":2: error: {line.split()[0]}", done.stderr)
