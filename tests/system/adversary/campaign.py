"""Sets the attacker on the staged resolver, and has the model judge every reply."""

import argparse
import collections
import itertools
import random
import sys
import time
from dataclasses import replace

import dns.flags
import dns.rcode
from attacker import Attacker, Step
from dns.rdatatype import RRSIG, TXT, A
from model import Model
from world import World

from pq5lab.lab import Lab

ATTACKS_PER_WORLD, ATTACKS_FROM_BELOW = 10, 2


class Arena:
    """One world, with the attacker on the path to all of its servers."""

    def __init__(self, lab, seed, tally):
        self.rng = random.Random(seed)
        self.world = World(lab, self.rng)
        self.model = Model(self.world)
        self.tally = tally
        self.pending = []
        self.servers = {self.world.tree.server(zone) for zone in self.world.zones.values()}
        for server in self.servers:
            server.hook = self.intercept
        self.resolver = self.world.start_resolver()

    def intercept(self, exchange):
        is_referral = not exchange.response.flags & dns.flags.AA
        for index, forgery in enumerate(self.pending):
            if (forgery.name, forgery.rdtype) != (exchange.qname, exchange.qtype):
                continue
            if is_referral and forgery.after_referrals:
                return
            exchange.answer([])
            exchange.response.set_rcode(forgery.rcode)
            exchange.response.sections[1:] = [
                [rrset for piece in pieces for rrset in piece] for pieces in forgery.sections
            ]
            if forgery.once:
                del self.pending[index]
            return

    def replies(self, steps):
        """Each run starts with empty caches, and waits out failures between its questions."""
        self.resolver.remote("flush_zone .")
        self.resolver.remote("flush_infra all")
        for server in self.servers:
            server.log.clear()
        for step in steps:
            self.pending = list(step.forgeries)
            reply = self.resolver.ask(step.name, step.rdtype, payload=32000)
            self.pending = []
            if reply.verdict == "bogus":
                self.resolver.remote("flush_bogus")
            yield step, reply

    def first_fault(self, steps, tally=None):
        for count, (step, reply) in enumerate(self.replies(steps), 1):
            if tally is not None:
                tally[reply.verdict] += 1
            if fault := self.model.fault((step.name, step.rdtype), reply):
                return fault, steps[:count], reply
        return None

    def unprovoked_faults(self):
        """Without an attack nothing may fail. Else a resolver that refused all would pass."""
        names = self.rng.sample([*self.world.names, *self.world.aliases], 6)
        steps = [Step(name, self.rng.choice([A, A, TXT])) for name in names]
        for count, (step, reply) in enumerate(self.replies(steps), 1):
            fault = self.model.fault((step.name, step.rdtype), reply)
            if fault or reply.verdict == "bogus":
                yield fault or "an honest answer refused", steps[:count], reply

    def faults(self):
        yield from self.unprovoked_faults()
        attacker = Attacker(self.world, self.rng)
        plans = [attacker.plan] * ATTACKS_PER_WORLD
        plans += [attacker.plan_from_below] * ATTACKS_FROM_BELOW
        for plan in plans:
            self.tally["attacks"] += 1
            if found := self.first_fault(plan(), self.tally):
                yield self.shrunk(found)

    def shrunk(self, found):
        """The same fault, after leaving out whatever it does not need."""
        while True:
            tries = (self.first_fault(steps) for steps in reductions(found[1]))
            smaller = next((again for again in tries if again and again[0] == found[0]), None)
            if not smaller:
                return found
            found = smaller


def without_one(items):
    return ([*items[:index], *items[index + 1 :]] for index in range(len(items)))


def reductions(steps):
    yield from without_one(steps)
    for index, step in enumerate(steps):
        fewer = list(without_one(step.forgeries))
        for at, forgery in enumerate(step.forgeries):
            fewer += [
                [*step.forgeries[:at], forgery.edited(section, rest), *step.forgeries[at + 1 :]]
                for section, pieces in enumerate(forgery.sections)
                for rest in without_one(pieces)
            ]
        for forgeries in fewer:
            yield [*steps[:index], replace(step, forgeries=forgeries), *steps[index + 1 :]]


def describe(seed, world, fault, steps, reply):
    lines = [f"seed {seed}: {fault}", str(world)]
    for step in steps:
        lines.append(f"ask {step.name} {dns.rdatatype.to_text(step.rdtype)}")
        for forgery in step.forgeries:
            about = f"{forgery.name} {dns.rdatatype.to_text(forgery.rdtype)}"
            lines.append(
                f"  {dns.rcode.to_text(forgery.rcode)} for {about}{' once' * forgery.once}"
            )
            for title, pieces in zip(("an", "ns", "ar"), forgery.sections, strict=True):
                lines += [f"    {title} {describe_piece(piece)}" for piece in pieces]
    return "\n".join([*lines, f"gives {reply.summary()}", reply.records(), ""])


def describe_piece(piece):
    rrsigs = [rrsig for rrset in piece if rrset.rdtype == RRSIG for rrsig in rrset]
    signers = "".join(f" [{sig.signer} {sig.algorithm:d} /{sig.labels}]" for sig in rrsigs)
    return piece[0].to_text().replace("\n", "; ")[:110] + signers


def reports(seed, tally):
    """A text for each fault in the seed's world. Keys differ between runs; all else repeats."""
    with Lab() as lab:
        arena = Arena(lab, seed, tally)
        tally["worlds"] += 1
        for found in arena.faults():
            tally["faults"] += 1
            yield describe(seed, arena.world, *found)
        lab.check()


def main():
    parser = argparse.ArgumentParser(prog="scripts/adversary", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first world's; they count up")
    parser.add_argument("--minutes", type=float, default=1, help="0 runs just that world")
    options = parser.parse_args()
    tally, end = collections.Counter(), time.monotonic() + 60 * options.minutes
    for seed in itertools.count(options.seed):
        for report in reports(seed, tally):
            print(report, flush=True)
        if time.monotonic() >= end:
            break
    print(", ".join(f"{count} {name}" for name, count in tally.items()))
    return 1 if tally["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
