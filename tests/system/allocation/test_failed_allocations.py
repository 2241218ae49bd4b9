"""Each allocation of a validation fails in turn. The verdict stays, or becomes SERVFAIL."""

import itertools
import os
import struct
from pathlib import Path

import dns.rrset

from pq5lab import records
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, Unbound
from pq5lab.server import tamper
from pq5lab.signer import Key, Nsec, Nsec3, Nsec5
from pq5lab.signer.keys import EXPIRED
from support import anchor_for
from support.clock import Clock
from support.policy import CLASSICAL, DUAL, FALCON, MLDSA, PolicyTestCase, strip

OPTIONS = """
    val-max-restart: 0
    val-nsec5: yes
    aggressive-nsec: no
    qname-minimisation: no
    val-timing-log: "timing"
    val-budget-zone: 1000000
"""
ALIAS = Key(number=181)
PLAN = struct.Struct("qq")
ALL_THE_REST = 1 << 40
HELD_DOWN = 6  # seconds after which a failed lookup is tried again


class FailingUnbound(Unbound):
    def start(self):
        self.plan = self.directory / "plan"
        self.plan.write_bytes(PLAN.pack(0, 0))
        self.clock = Clock(self.lab)
        environment = {"PQ5_TEST_FAILURES": self.plan, **self.clock.environment()}
        self.process = self.lab.spawn(self.command, self.directory, environment)
        self.process.wait_until(self._is_ready)

    def ask_with_failures(self, question, successes, failures):
        """The reply, and whether any allocation failed."""
        with self.plan.open("r+b", buffering=0) as plan:
            plan.write(PLAN.pack(successes, failures))
            try:
                reply = self.ask(*question)
            finally:
                self.process.check()
            self.remote("status")  # by now it has cleaned up
            _, left = PLAN.unpack(os.pread(plan.fileno(), PLAN.size, 0))
            os.pwrite(plan.fileno(), PLAN.pack(0, 0), 0)
        return reply, left < failures

    def forget_verdicts(self):
        """The data stays, so the name servers are spared."""
        self.remote("pq_exempt_add .")
        self.remote("pq_exempt_remove .")


class FailedAllocations(PolicyTestCase):
    def failing(self, options=""):
        binary = Path(os.environ["PQ5_FAILING_UNBOUND"])
        options = PATIENT_OPTIONS + OPTIONS + options
        unbound = FailingUnbound(self.lab, self.tree.world(), options, binary)
        self.addCleanup(unbound.stop)
        return unbound

    def sweep(self, unbound, verdict, *question, afterwards=None):
        """What a failure leaves in the caches must do no harm either."""
        expected = unbound.ask(*question)
        self.assertEqual(expected.verdict, verdict, expected)
        allowed = {"SERVFAIL": (False, []), expected.rcode: (expected.ad, expected.answers())}

        def check(reply, place):
            self.assertEqual(
                (reply.ad, reply.answers()), allowed.get(reply.rcode), f"{place} {reply}"
            )

        for failures in (1, ALL_THE_REST):
            for successes in itertools.count():
                unbound.forget_verdicts()
                reply, failed = unbound.ask_with_failures(question, successes, failures)
                check(reply, f"{failures} after {successes}:")
                later = unbound.ask(*question)
                check(later, f"later than {failures} after {successes}:")
                if afterwards:
                    afterwards()
                if later.verdict != verdict or "a moment ago" in later.reason:
                    unbound.clock.advance(HELD_DOWN)
                if not failed:
                    break
            self.assertEqual(reply.verdict, verdict, reply)
            self.assertGreater(successes, 15)

    def test_downgrades(self):
        parent = strip(self.zone(DUAL), rdtype="DS")
        names = [
            strip(self.zone(DUAL), "www").name("www"),
            strip(self.zone(DUAL), "@", "DNSKEY").name("www"),
            self.zone([], under=parent.origin).name("www"),
        ]
        parent.hook = lambda x: not x.asks(rdtype="DNSKEY") and tamper.strip_signatures(x, 18)
        unbound = self.failing()
        for name in names:
            self.sweep(unbound, "bogus", name)
        hidden = strip(self.zone(DUAL, ds=[(CLASSICAL, 4), (MLDSA, 2)]), "@", "DNSKEY")
        self.sweep(self.failing("harden-algo-downgrade: yes"), "bogus", hidden.name("www"))

    def test_a_tracked_anchor_stays_protected(self):
        zone = strip(self.zone(DUAL, ds=[]), "stripped")
        path = self.file(f"{zone.ds()[0]}\n")
        unbound = self.failing(f'auto-trust-anchor-file: "{path}"')

        def still_protected():
            self.assertEqual(unbound.ask(zone.name("stripped")).rcode, "SERVFAIL")
            self.assertIn("pq5=protects", path.read_text())

        self.sweep(unbound, "secure", zone.name("www"), afterwards=still_protected)

    def test_a_parent_above_a_trust_anchor(self):
        parent = self.zone([CLASSICAL])
        island = self.zone([MLDSA], under=parent.origin)
        (forged,) = records.parse("www A 192.0.2.66", island.origin)
        rrsigs = MLDSA.sign(forged, island.origin, EXPIRED), CLASSICAL.sign(forged, parent.origin)

        def forge(exchange):
            if exchange.asks("www"):
                exchange.answer([forged, dns.rrset.from_rdata(forged.name, 300, *rrsigs)])
            elif exchange.asks("stripped"):
                exchange.answer(records.parse("stripped A 192.0.2.66", island.origin))

        island.hook = forge
        parent.remove(island.origin, "DS")
        parent.add(f"entry CNAME {forged.name}")
        unbound = self.failing(anchor_for(island))
        self.sweep(unbound, "bogus", parent.name("entry"))
        self.sweep(unbound, "bogus", island.name("stripped"))

    def test_wildcards_without_proof(self):
        unbound = self.failing()
        for keys, denial in (([CLASSICAL], Nsec()), ([CLASSICAL], Nsec3()), ([ALIAS], Nsec5())):
            zone = self.zone(keys, denial, text="*.wild A 192.0.2.66\nreal.wild A 192.0.2.1")
            expansion = [
                records.renamed(r, zone.name("real.wild")) for r in zone.get("*.wild", "A")
            ]
            forged = expansion, zone.chain().evidence("real.wild")
            zone.hook = lambda x, forged=forged: x.asks("real.wild") and x.answer(*forged)
            self.sweep(unbound, "bogus", zone.name("real.wild"))

    def test_nsec5(self):
        zone = self.zone([ALIAS], Nsec5())
        unsigned, signed = (self.zone(keys, under=zone.origin) for keys in ([], [CLASSICAL]))
        signed.hook = tamper.strip_signatures

        def deny(exchange):
            if exchange.asks("www"):
                exchange.deny("NXDOMAIN", zone.chain().evidence("@", "www"))
            elif exchange.asks(signed.origin, "DS"):
                exchange.deny("NOERROR", zone.chain().evidence(signed.origin))
            exchange.remove("DS")

        zone.hook = deny
        unbound = self.failing()
        self.sweep(unbound, "bogus", zone.name("www"))
        self.sweep(unbound, "bogus", signed.name("www"))
        self.sweep(unbound, "secure", zone.name("none"))
        self.sweep(unbound, "secure", zone.name("x.wild"))
        self.sweep(unbound, "insecure", unsigned.name("www"))

    def test_honest_answers(self):
        unbound = self.failing("harden-pq-downgrade: report")
        self.sweep(unbound, "secure", strip(self.zone(DUAL)).name("alias"))
        self.sweep(unbound, "insecure", self.zone([FALCON]).name("www"))
