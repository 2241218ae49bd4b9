"""NSEC5 records and proofs on their way through the scrubber and the iterator."""

import re

from pq5lab import records
from pq5lab.signer import Nsec3, Zone
from support import fresh_origin
from support.nsec5 import (
    DATA,
    Nsec5TestCase,
    append_authority,
    count,
    junk_proof,
    next_key,
    proofs_of,
)

# Shows what the validator is given, before it drops the proofs that it does not use.
ITERATOR_ALONE = 'module-config: "iterator"\n'


class Scrubber(Nsec5TestCase):
    options = "harden-unknown-additional: yes\n"

    def test_every_shape_survives_the_strict_scrubber(self):
        zone = self.zone()
        self.unsigned_child(zone)
        self.assertEveryShapeSecure(zone)
        self.assertInsecure(self.ask(zone, "a.unsigned"))

    def test_500_proofs_cost_bounded_work_and_memory(self):
        zone = self.zone()
        self.assertSecure(self.ask(zone, "warm"), "NXDOMAIN")
        junk = [junk_proof(zone, f"junk{n}") for n in range(500)]
        zone.hook = lambda x: append_authority(x, junk)
        verified, cached = self.verifications(), count(self.resolver, "rrset.cache.count")
        reply = self.ask(zone, "nx")
        self.assertSecure(reply, "NXDOMAIN")
        self.assertEqual(len(proofs_of(reply)), 2)
        self.assertEqual(verified(), 1)
        self.assertLessEqual(count(self.resolver, "rrset.cache.count") - cached, 32 + 2)

    def test_proofs_of_a_sibling_zone_or_in_the_additional_section_disappear(self):
        zone, sibling = self.zone(), self.zone()
        resolver = self.another_resolver(ITERATOR_ALONE + "minimal-responses: no")

        def add_strays(x):
            append_authority(x, sibling.chain().proofs("www"))
            x.response.additional += zone.chain().proofs("www")

        zone.hook = add_strays
        unchecked = self.ask(zone, "nx", resolver=resolver)
        self.assertEqual(
            {name for name, _ in proofs_of(unchecked)}, {f"{zone.origin}", f"nx.{zone.origin}"}
        )
        self.assertEqual(unchecked.message.additional, [])
        self.assertSecure(self.ask(zone, "nx"), "NXDOMAIN")


class Aliases(Nsec5TestCase):
    def test_a_wildcard_cname_keeps_its_proof_into_any_kind_of_zone(self):
        targets = [
            (self.zone(), self.assertSecure),
            (self.zone(denial=Nsec3()), self.assertSecure),
            (self.tree.add(Zone(fresh_origin(), DATA, [])), self.assertInsecure),
        ]
        for target, assert_verdict in targets:
            zone = self.zone(f"*.to CNAME x.wild.{target.origin}\n*.off CNAME nx.{target.origin}")
            assert_verdict(self.ask(zone, "a.to"))
            assert_verdict(self.ask(zone, "a.to", "MX"))
            assert_verdict(self.ask(zone, "a.off"), "NXDOMAIN")
            zone.hook = lambda x: x.remove("NSEC5PROOF")
            self.assertBogus(self.ask(zone, "b.to"), "NSEC5PROOF is missing")

    def test_a_chain_may_straddle_a_rollover(self):
        """Both links need a proof for the same name, each under another key."""
        zone = self.zone("")
        zone.publish(new := next_key(zone))
        detour = self.zone(f"back CNAME y.x.v.{zone.origin}")
        zone.add(f"*.v CNAME back.{detour.origin}")

        def change_key_for_the_second_link(x):
            if x.asks("y.x.v"):
                answer = [records.renamed(r, x.qname) for r in zone.signed(zone_wildcard)]
                x.answer(answer, zone.chain(new).evidence("x.v"))

        (zone_wildcard,) = records.parse("*.v A 192.0.2.7", zone.origin)
        zone.hook = change_key_for_the_second_link
        unchecked = self.ask(zone, "x.v", resolver=self.another_resolver(ITERATOR_ALONE))
        self.assertEqual([name for name, _ in proofs_of(unchecked)], [f"x.v.{zone.origin}"] * 2)
        self.assertSecure(self.ask(zone, "x.v"))


class Delegations(Nsec5TestCase):
    def test_a_ds_denial_from_a_server_of_parent_and_child_needs_no_soa(self):
        for keep_soa in (True, False):
            parent = self.zone()
            server = self.tree.server(parent)
            child = self.zone(origin=parent.name("child"), server=server, ds=[])

            def put_nsec5_first(x, keep_soa=keep_soa):
                if x.asks("child", "DS"):
                    x.response.authority = x.response.authority[::-1]
                    keep_soa or x.remove("SOA")

            parent.hook = put_nsec5_first
            self.assertInsecure(self.ask(child, "www"))
            self.assertSecure(self.ask(parent, "child", "DS"))

    def test_a_ds_denial_from_too_low_is_asked_again_above(self):
        """The grandparent's server also has the child, and answers from it with no SOA."""
        top = self.zone()
        parent = self.zone(origin=top.name("parent"))
        child = self.zone(origin=parent.name("child"), server=self.tree.server(top))

        def answer_from_the_child(x):
            if x.asks(child.origin, "DS"):
                x.answer([], child.chain().evidence("@"))

        top.hook = answer_from_the_child
        resolver = self.another_resolver("qname-minimisation: no")
        reply = self.ask(parent, "child", "DS", resolver)
        self.assertSecure(reply)
        self.assertTrue(reply.answers("DS"))

    def test_a_forged_proof_in_a_referral_changes_no_later_answer(self):
        zone = self.zone()
        self.unsigned_child(zone)

        def forge_in_referrals(x):
            if x.response.authority and x.response.authority[0].rdtype == records.to_type("NS"):
                x.remove("NSEC5PROOF")
                append_authority(x, [junk_proof(zone, name) for name in ("unsigned", "@", "nx")])

        zone.hook = forge_in_referrals
        self.assertInsecure(self.ask(zone, "a.unsigned"))
        self.assertSecure(self.ask(zone, "unsigned", "DS"))
        self.assertSecure(self.ask(zone, "nx"), "NXDOMAIN")


class Queries(Nsec5TestCase):
    def test_minimisation_on_off_and_strict(self):
        for options, asked in [
            ("qname-minimisation: no", "a.b.c"),
            ("qname-minimisation: yes", "c"),
            ("qname-minimisation-strict: yes", "c"),
        ]:
            with self.subTest(options):
                zone, resolver = self.zone(), self.another_resolver(options)
                self.assertSecure(self.ask(zone, "a.b.c", resolver=resolver), "NXDOMAIN")
                denied = [x.qname for x in self.served(zone) if x.response.rcode()]
                self.assertEqual(denied, [zone.name(asked)])
                self.assertEqual(count(resolver, "num.vrf.verify."), 2)
                self.assertSecure(self.ask(zone, "a.b.c.wild", resolver=resolver))
                self.assertEqual(count(resolver, "num.vrf.verify."), 3)

    def test_random_letter_case_does_not_reach_the_vrf(self):
        zone, resolver = self.zone(), self.another_resolver("use-caps-for-id: yes")
        self.assertEveryShapeSecure(zone, resolver)
        self.assertSecure(self.ask(zone, "MiXeD", resolver=resolver), "NXDOMAIN")
        self.assertTrue(any(str(x.qname) != str(x.qname).lower() for x in self.served(zone)))

    def test_a_denial_does_not_make_the_server_lame(self):
        zone = self.zone()
        self.assertEveryShapeSecure(zone)
        self.assertEqual(len(self.served(zone, "nx")), 1)
        infra = [
            line
            for line in self.resolver.control("dump_infra").splitlines()
            if f" {zone.origin} " in line
        ]
        self.assertRegex(infra[0], "lame dnssec 0")

    def test_denial_records_live_no_longer_than_the_negative_ttl(self):
        zone = self.zone(ttl=3000)
        zone.remove("@", "SOA")
        zone.add("@ SOA ns hostmaster 1 3600 600 86400 60")
        self.assertSecure(self.ask(zone, "nx"), "NXDOMAIN")
        cached = rf";rrset (\d+) .*\n\S*{zone.origin}\s+\d+\s+IN\s+(TYPE65280|TYPE65282)\s"
        lifetimes = re.findall(cached, self.resolver.control("dump_cache"))
        self.assertEqual({rdtype for _, rdtype in lifetimes}, {"TYPE65280", "TYPE65282"})
        self.assertLessEqual(max(int(ttl) for ttl, _ in lifetimes), 60)
