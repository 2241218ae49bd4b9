"""A CNAME chain that uses up its query's limits fails alone, not with the zone that it leads to."""

import dns.rcode

from pq5lab.signer import Nsec, Nsec5, Zone
from support import anchor_for
from support.nsec5 import Nsec5TestCase, append_authority

LONGEST_CHAIN = 10


class SpentLimits(Nsec5TestCase):
    def chain_to(self, target, links):
        """The first name of so many CNAMEs, in a new zone."""
        text = "".join(f"c{n} CNAME c{n - 1}\n" for n in range(1, links))
        return self.zone(f"c0 CNAME {target}\n{text}").name(f"c{links - 1}")

    def zone_with_two_links_for_nx(self):
        """By chance one NSEC5 may both match the apex and cover nx, which saves a signature."""
        while True:
            zone = self.zone()
            chain = zone.chain()
            if chain.link("@") != chain.link("nx"):
                return zone

    def run_out_at_every_step(self, options, target, anchored=False):
        """Gives why the chains failed. Each leads to a new zone, which must go on working."""
        victims = [self.zone_with_two_links_for_nx() for _ in range(LONGEST_CHAIN)]
        anchors = "".join(anchor_for(victim) for victim in victims if anchored)
        resolver, reasons = self.another_resolver(f"{options}\n{anchors}"), ""
        self.assertSecure(resolver.ask(".", "SOA"))
        for links, victim in enumerate(victims, 1):
            reasons += resolver.ask(self.chain_to(victim.name(target), links)).reason + "\n"
            with self.subTest(links=links):
                self.assertSecure(self.ask(victim, "www", resolver=resolver))
                self.assertSecure(self.ask(victim, "other", resolver=resolver), "NXDOMAIN")
        return reasons

    def test_signature_checks(self):
        reasons = self.run_out_at_every_step("val-validation-attempts: 9", "nx")
        for step in ("for DS", "for key", "NSEC5KEY does not verify"):
            self.assertRegex(reasons, f"(?m)^(?=.*too many validation attempts).*{step}")

    def test_signature_checks_for_a_trust_anchor(self):
        reasons = self.run_out_at_every_step("val-validation-attempts: 9", "www", anchored=True)
        self.assertRegex(reasons, "too many validation attempts.*for trust anchor")

    def test_digests_of_keys(self):
        reasons = self.run_out_at_every_step("val-hash-attempts: 0", "www")
        self.assertRegex(reasons, "for key")

    def test_upstream_queries(self):
        reasons = self.run_out_at_every_step("max-global-quota: 12", "nx")
        self.assertRegex(reasons, "for key")

    def test_upstream_queries_for_the_keys_of_an_earlier_link(self):
        """A stub makes the answer cheap, and the keys above its first name are many."""
        victim, spender = self.zone(), self.zone()
        for _ in range(4):
            spender = self.zone(f"alias CNAME {victim.name('www')}", spender.name("child"))
        stub = (
            f"stub-zone:\nname: {spender.origin}\nstub-addr: {self.tree.server(spender).endpoint}"
        )
        reasons = ""
        for quota in range(8, 20):
            options = f"qname-minimisation: no\nmax-global-quota: {quota}\n{stub}\n"
            resolver = self.another_resolver(options)
            self.assertSecure(resolver.ask(".", "SOA"))
            reasons += self.ask(spender, "alias", resolver=resolver).reason + "\n"
            with self.subTest(quota=quota):
                self.assertSecure(self.ask(victim, "nx", resolver=resolver), "NXDOMAIN")
        self.assertIn(f"for key {victim.origin}", reasons)

    def test_upstream_queries_of_a_zone_below(self):
        """The whole chain is fetched before the keys above its first name."""
        for anchored, step in ((False, "for key"), (True, "for trust anchor")):
            victims = [self.zone() for _ in range(LONGEST_CHAIN)]
            anchors = "".join(anchor_for(victim) for victim in victims if anchored)
            resolver, reasons = self.another_resolver(f"max-global-quota: 12\n{anchors}"), ""
            self.assertSecure(resolver.ask(".", "SOA"))
            for links, victim in enumerate(victims, 1):
                text = "".join(f"c{n + 1} CNAME c{n}\n" for n in range(links))
                child = self.tree.add(Zone(victim.name("child"), f"c0 A 192.0.2.9\n{text}", []))
                reasons += self.ask(child, f"c{links}", resolver=resolver).reason + "\n"
                with self.subTest(anchored=anchored, links=links):
                    self.assertSecure(self.ask(victim, "www", resolver=resolver))
            self.assertIn(step, reasons)

    def test_keys_that_use_up_the_queries_themselves_are_remembered(self):
        resolver, zone = self.another_resolver("max-global-quota: 12"), self.zone()
        self.assertSecure(resolver.ask(".", "SOA"))
        zone.hook = lambda x: x.asks("@", "DNSKEY") and x.response.set_rcode(dns.rcode.REFUSED)
        self.assertBogus(self.ask(zone, "www", resolver=resolver), "for key")
        self.assertBogus(self.ask(zone, "nx", resolver=resolver), "marked as invalid")

    def test_nsec5_proofs(self):
        child = self.unsigned_child(self.zone())
        spender = self.tree.add(
            Zone(self.zone().name("0." * 23 + "1"), f"alias CNAME {child.name('a')}", [])
        )
        self.assertBogus(self.ask(spender, "alias"), "too many NSEC5PROOF verifications for DS")
        self.assertInsecure(self.ask(child, "b"))

    def test_nsec5key_lookups(self):
        child = self.unsigned_child(self.zone())
        keyless = self.zone(f"*.alias CNAME {child.name('a')}", denial=Nsec())
        evidence = keyless.chain(Nsec5()).evidence("x.alias")
        keyless.hook = lambda x: x.asks("x.alias") and append_authority(x, evidence)
        self.assertInsecure(self.ask(keyless, "x.alias"))
        self.assertInsecure(self.ask(child, "b"))
