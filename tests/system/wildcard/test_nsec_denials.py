"""Denials that involve wildcards and aliases, forged from genuine records, and honest ones."""

import itertools
import time

import dns.rcode

from pq5lab import records
from pq5lab.signer import Nsec, Nsec3
from support.forging import signed_by
from support.policy import CLASSICAL, DUAL, PolicyTestCase

PLAIN = "qname-minimisation: no\n"


class Forgeries(PolicyTestCase):
    def test_an_expanded_nsec_is_no_evidence(self):
        zone = self.zone([CLASSICAL], text="*.wild A 192.0.2.1\nalias CNAME b.wild\nz A 192.0.2.2")
        forged = zone.chain().evidence("*.wild")
        forged = [records.renamed(rrset, zone.name("!.wild")) for rrset in forged]

        def hook(x):
            if x.asks("!.wild", "NSEC"):
                x.answer(forged, zone.chain().evidence("!.wild"))
            elif x.asks("alias"):
                x.answer(zone.get("alias", "CNAME"))
            elif x.asks("b.wild"):
                x.answer([], [zone.find("@", "NS"), *forged])

        zone.hook = hook
        options = f"{PLAIN}aggressive-nsec: no\niter-scrub-promiscuous: no"
        unbound = self.resolver(options)
        self.assertSecure(unbound.ask(zone.name("!.wild"), "NSEC"))
        self.assertBogus(unbound.ask(zone.name("alias")))

    def test_no_order_of_nsecs_denies_a_name_that_a_wildcard_answers(self):
        zone = self.zone([CLASSICAL], text="b A 192.0.2.1\n*.wild A 192.0.2.2\nz A 192.0.2.3")
        unbound = self.resolver(f"{PLAIN}aggressive-nsec: no")
        for serial, order in enumerate(itertools.permutations(["x.wild", "b", "@"])):
            zone.hook = lambda x, order=order: (
                x.asks(rdtype="A") and x.deny("NXDOMAIN", zone.chain().evidence(*order))
            )
            self.assertBogus(unbound.ask(zone.name(f"x{serial}.wild")), "proof failed")

    def test_the_rcode_after_an_alias_is_the_proven_one(self):
        for denial in (Nsec(), Nsec3()):
            zone = self.zone([CLASSICAL], denial, text="www TXT x\nto CNAME www\noff CNAME nx")
            zone.hook = lambda x: (
                x.asks(rdtype="A") and x.response.set_rcode(x.response.rcode() ^ dns.rcode.NXDOMAIN)
            )
            unbound = self.resolver(PLAIN)
            self.assertSecure(unbound.ask(zone.name("to")), "NOERROR")
            self.assertSecure(unbound.ask(zone.name("off")), "NXDOMAIN")

    def test_any_is_denied_only_where_there_is_no_data(self):
        text = "www A 192.0.2.1\nleaf.empty A 192.0.2.2\n*.wild A 192.0.2.3"
        for denial in (Nsec(), Nsec3()):
            zone = self.zone([CLASSICAL], denial, text=text)
            zone.hook = lambda x: (
                x.asks(rdtype="ANY")
                and x.deny("NOERROR", x.zone.chain().evidence(x.qname, "wild", "*.wild"))
            )
            unbound = self.resolver(PLAIN)
            self.assertSecure(unbound.ask(zone.name("empty"), "ANY"))
            for name in ("www", "x.wild"):
                self.assertBogus(unbound.ask(zone.name(name), "ANY"), "proof failed")


class Honest(PolicyTestCase):
    def test_an_empty_wildcard_right_after_another_wildcard(self):
        text = "*.v A 192.0.2.1\nsub.*.went A 192.0.2.2\nalias CNAME q.went"
        zone = self.zone([CLASSICAL], text=text)
        unbound = self.resolver()
        for name in ("alias", "r.went"):
            reply = unbound.ask(zone.name(name))
            self.assertSecure(reply)
            self.assertEqual(reply.answers(), [])

    def test_an_expansion_that_an_unsigned_alias_has_refreshed_is_served_stale(self):
        zone = self.zone([CLASSICAL], text="*.wild 1 A 192.0.2.1")
        name = zone.name("x.wild")
        outside = self.zone([], text=f"alias CNAME {name}")
        unbound = self.resolver(f"{PLAIN}serve-expired: yes\naggressive-nsec: no")
        self.assertSecure(unbound.ask(name))
        time.sleep(2.1)
        self.assertInsecure(unbound.ask(outside.name("alias")))
        time.sleep(2.1)
        zone.hook = lambda x: x.response.set_rcode(dns.rcode.REFUSED)
        reply = unbound.ask(name)
        self.assertSecure(reply)
        self.assertEqual(reply.answers(), ["192.0.2.1"])

    def test_a_compact_denial_of_any(self):
        zone = self.zone([CLASSICAL])
        nsec = signed_by(zone, "nx NSEC \\000.nx RRSIG NSEC TYPE128")
        zone.hook = lambda x: x.asks("nx") and x.deny("NOERROR", nsec)
        self.assertSecure(self.resolver(PLAIN).ask(zone.name("nx"), "ANY"))

    def test_a_long_chain_of_dual_signed_wildcards(self):
        links = 7
        text = "".join(f"*.w{n} CNAME x.w{n + 1}\n" for n in range(links))
        text += f"*.w{links} A 192.0.2.1\n" + "".join(f"n{n} TXT x\n" for n in range(100))
        zone = self.zone(DUAL, Nsec3(), text=text)
        reply = self.resolver("harden-algo-downgrade: yes").ask(zone.name("x.w0"))
        self.assertSecure(reply)
        self.assertGreaterEqual(len(reply.authority("NSEC3")), 5)  # ten signatures

    def test_a_name_below_a_dangling_alias(self):
        zone = self.zone([CLASSICAL], text="a CNAME gone\n_x.a TXT here")
        unbound = self.resolver()
        self.assertSecure(unbound.ask(zone.name("a")), "NXDOMAIN")
        self.assertSecure(unbound.ask(zone.name("_x.a"), "TXT"))
