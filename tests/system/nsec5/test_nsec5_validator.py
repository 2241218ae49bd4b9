"""The validator against a server that holds the VRF key and every signed record."""

import dataclasses
import itertools

import dns.rcode
import dns.rrset

from pq5lab import records
from pq5lab.signer import Key, Nsec5, Zone
from support import fresh_origin
from support.nsec5 import (
    BOGUS,
    DATA,
    NSEC_MISSING,
    RRSIGS_MISSING,
    SHAPES,
    VRFS,
    Nsec5TestCase,
    append_authority,
    junk_proof,
    proofs_of,
)


def without_rrsigs(rrsets):
    return [rrset for rrset in rrsets if rrset.rdtype != records.to_type("RRSIG")]


class Messages(Nsec5TestCase):
    options = "qname-minimisation: no\nharden-below-nxdomain: no\n"

    def test_every_shape_is_secure_with_and_without_recursion_desired(self):
        resolver = self.another_resolver("access-control: 127.0.0.0/8 allow_snoop")
        zone = self.zone()
        self.assertEveryShapeSecure(zone, resolver)
        for name, rdtype, rcode in SHAPES:
            self.assertSecure(self.ask(zone, name, rdtype, resolver, rd=False), rcode)

        self.unsigned_child(zone)
        self.assertInsecure(self.ask(zone, "a.unsigned", resolver=resolver))
        referral = self.ask(zone, "b.unsigned", resolver=resolver, rd=False)
        self.assertInsecure(referral)
        self.assertTrue(referral.authority("NS"))

    def test_the_order_of_the_authority_section_does_not_matter(self):
        zone = self.zone("")
        for number, order in enumerate(itertools.permutations(range(4))):

            def permute(x, order=order):
                if x.response.rcode():
                    chain = zone.chain()
                    parts = [
                        zone.get("@", "SOA"),
                        chain.records(),
                        chain.proofs("@"),
                        chain.proofs(x.qname),
                    ]
                    x.response.authority = [rrset for index in order for rrset in parts[index]]

            zone.hook = permute
            self.assertSecure(self.ask(zone, f"nx{number}"), "NXDOMAIN")

    def test_cnames_between_parent_and_child_keep_both_sets_of_proofs(self):
        parent = self.zone("*.down CNAME nx.child\n*.nodata CNAME child")
        child = self.zone(f"*.up CNAME nx.{parent.origin}", origin=parent.name("child"))
        self.assertSecure(self.ask(parent, "x.down"), "NXDOMAIN")
        self.assertSecure(self.ask(parent, "x.nodata"))
        self.assertSecure(self.ask(child, "x.up"), "NXDOMAIN")

    def test_both_endings_after_a_dname(self):
        target = self.zone()
        zone = self.zone(f"moved DNAME {target.origin}")
        self.assertSecure(self.ask(zone, "nx.moved"), "NXDOMAIN")
        self.assertSecure(self.ask(zone, "www.moved", "MX"))
        target.hook = lambda x: x.remove("NSEC5")
        self.assertBogus(self.ask(zone, "nx2.moved"), "no usable NSEC5", NSEC_MISSING)
        self.assertBogus(self.ask(zone, "www.moved", "TXT"), "no usable NSEC5", NSEC_MISSING)

    def test_an_unsigned_proof_as_the_answer_is_bogus(self):
        zone = self.zone()
        self.assertSecure(self.ask(zone, "www", "MX"))
        zone.hook = lambda x: x.asks("www", "NSEC5PROOF") and x.answer(zone.chain().proofs("www"))
        self.assertBogus(self.ask(zone, "www", "NSEC5PROOF"), "no signatures")

    def test_an_unsigned_or_altered_nsec5_is_bogus_and_costs_no_proof(self):
        zone, verified = self.zone(), self.verifications()
        zone.hook = lambda x: (
            x.asks("nx") and x.deny("NXDOMAIN", without_rrsigs(zone.chain().evidence("@", "nx")))
        )
        self.assertBogus(self.ask(zone, "nx"), "NSEC5", RRSIGS_MISSING)

        def widen(x):
            link = zone.chain().link("www")
            forged = zone.denial.record(dataclasses.replace(link, types=[]))
            x.deny("NOERROR", [forged, *zone.chain().evidence("www")[1:]])

        zone.hook = lambda x: x.asks("www") and widen(x)
        self.assertBogus(self.ask(zone, "www"), "NSEC5", BOGUS)
        self.assertEqual(verified(), 0)

    def test_surplus_proofs_are_dropped(self):
        zone = self.zone()
        zone.hook = lambda x: append_authority(
            x, [junk_proof(zone, "junk"), *zone.chain().proofs("www")]
        )
        answer = self.ask(zone, "www")
        self.assertSecure(answer)
        self.assertEqual(proofs_of(answer), set())
        self.assertEqual(self.served(zone, "@", "NSEC5KEY"), [])
        denial = self.ask(zone, "nx")
        self.assertSecure(denial, "NXDOMAIN")
        self.assertEqual(
            {name for name, _ in proofs_of(denial)}, {f"{zone.origin}", f"nx.{zone.origin}"}
        )

    def test_a_proof_verified_under_the_parents_key_is_worthless_in_the_child(self):
        for vrf in VRFS:
            parent = self.zone(denial=Nsec5(vrf))
            self.assertSecure(self.ask(parent, "other"), "NXDOMAIN")
            child = self.zone(origin=parent.name("child"), denial=Nsec5(vrf))
            name = child.name("www")
            foreign = parent.denial.prove(name)

            def deny_in_the_parent(x, parent=parent):
                if x.asks("www.child", "TXT"):
                    x.deny("NOERROR", parent.chain().evidence("www.child"))

            parent.hook = deny_in_the_parent
            verified = self.verifications()
            self.assertBogus(self.ask(child, "www", "TXT"), "no NSEC5 matches")
            self.assertEqual(verified(), 1)

            relabelled = child.denial.proof_record(name, foreign)
            forged = [*child.chain().records(), *child.chain().proofs("@")]
            forged += [relabelled, *parent.denial.proofs(name, 300)]
            child.hook = lambda x, forged=forged: x.asks("www") and x.deny("NXDOMAIN", forged[-7:])
            self.assertBogus(self.ask(child, "www"), "NSEC5 denial of www")

    def test_an_nsec5_must_be_signed_by_its_own_zone(self):
        parent = self.zone()
        owner_below = dataclasses.replace(parent.chain().link("www"), apex=parent.name("empty"))
        forged = [*parent.chain().signed(owner_below), *parent.chain().evidence("www")]
        parent.hook = lambda x: x.asks("www") and x.deny("NOERROR", forged)
        self.assertBogus(self.ask(parent, "www", "MX"), "not one label below its signer")

    def test_a_signed_record_of_another_type_is_no_nsec5(self):
        zone = self.zone()
        record = zone.denial.record(dataclasses.replace(zone.chain().link("www"), types=[]))
        lookalike = records.generic(record.name, record.ttl, "TYPE65400", record[0].data)
        evidence = [*zone.signed(lookalike), *zone.chain().proofs("www")]
        zone.hook = lambda x: x.asks("www") and x.deny("NOERROR", evidence)
        self.assertBogus(self.ask(zone, "www"), "NSEC5 denial", NSEC_MISSING)

    def test_a_wildcard_expanded_nsec5_is_bogus(self):
        zone = self.zone()
        record = zone.denial.record(dataclasses.replace(zone.chain().link("www"), types=[]))
        expanded = [
            records.renamed(r, record.name)
            for r in zone.signed(records.renamed(record, zone.name("*")))
        ]
        zone.hook = lambda x: (
            x.asks("www") and x.deny("NOERROR", [*expanded, *zone.chain().proofs("www")])
        )
        self.assertBogus(self.ask(zone, "www"), "NSEC5 is a wildcard expansion")

    def test_a_proven_nodata_corrects_an_nxdomain_rcode(self):
        zone = self.zone()
        zone.hook = lambda x: x.asks("empty") and x.response.set_rcode(dns.rcode.NXDOMAIN)
        self.assertSecure(self.ask(zone, "empty"), "NOERROR")
        self.assertSecure(self.ask(zone, "leaf.empty"))

    def test_a_corrected_rcode_denies_nothing_below_the_name(self):
        zone, resolver = self.zone(), self.another_resolver()
        zone.hook = lambda x: x.asks("empty") and x.response.set_rcode(dns.rcode.NXDOMAIN)
        self.assertSecure(self.ask(zone, "empty", resolver=resolver), "NOERROR")
        reply = self.ask(zone, "leaf.empty", resolver=resolver)
        self.assertSecure(reply)
        self.assertEqual(reply.answers(), ["192.0.2.2"])

    def test_an_unproven_expansion_is_not_served_from_the_cache_later(self):
        zone = self.zone()
        expansion = [records.renamed(r, zone.name("real.wild")) for r in zone.get("*.wild", "A")]
        for evidence, reason in [
            (zone.chain().evidence("real.wild"), "next closer name exists"),
            (zone.chain().evidence("x.real.wild"), "NSEC5PROOF is missing"),
            ([], "wildcard proof failed"),
        ]:
            resolver = self.another_resolver("qname-minimisation: no")
            zone.hook = lambda x, evidence=evidence: (
                x.asks("real.wild") and x.answer(expansion, evidence)
            )
            self.assertBogus(self.ask(zone, "real.wild", resolver=resolver), reason)
            zone.add("to CNAME real.wild")
            zone.hook = lambda x: x.asks("to") and x.answer(zone.get("to", "CNAME"))
            self.assertNotIn("192.0.2.3", self.ask(zone, "to", resolver=resolver).answers())

    def test_an_unproven_expansion_is_cached_as_bogus(self):
        zone = self.zone()
        zone.hook = lambda x: x.remove("NSEC5PROOF")
        self.assertBogus(self.ask(zone, "x.wild"), "NSEC5PROOF is missing")
        bogus_mark = rf";rrset \d+ 1 1 \d+ 1 \S+\nx.wild.{zone.origin}\s"
        self.assertRegex(self.resolver.control("dump_cache"), bogus_mark)

    def test_a_proof_of_another_class_does_not_count(self):
        zone = self.zone()
        (proof,) = zone.chain().proofs("www")
        chaos = dns.rrset.from_text(proof.name, 300, "CH", proof.rdtype, proof[0].to_text())
        evidence = [*zone.chain().signed(zone.chain().link("www")), chaos]
        zone.hook = lambda x: x.asks("www", "MX") and x.deny("NOERROR", evidence)
        self.assertBogus(self.ask(zone, "www", "MX"), "NSEC5PROOF is missing")

    def test_any_needs_its_expansion_proven(self):
        zone = self.zone()
        self.assertSecure(self.ask(zone, "x.wild", "ANY"))
        zone.hook = lambda x: x.remove("NSEC5PROOF")
        self.assertBogus(self.ask(zone, "y.wild", "ANY"), "NSEC5PROOF is missing")

    def test_proofs_that_never_repeat_are_as_good(self):
        self.assertEveryShapeSecure(self.zone(denial=Nsec5(malleable=True)))

    def test_nsec5_is_accepted_under_any_enabled_algorithm(self):
        for scheme in ("ed25519", "mldsa44"):
            zone = self.tree.add(Zone(fresh_origin(), DATA, [Key(scheme)], Nsec5()))
            self.assertSecure(self.ask(zone, "nx"), "NXDOMAIN")

    def test_two_names_in_one_span_are_both_asked(self):
        zone = self.zone("")
        for number in range(4):
            self.assertSecure(self.ask(zone, f"nx{number}"), "NXDOMAIN")
            self.assertEqual(len(self.served(zone, f"nx{number}")), 1)

    def test_a_long_chain_of_wildcards_verifies_each_proof_once(self):
        links = "".join(f"*.w{n} CNAME x.w{n + 1}\n" for n in range(6))
        zone = self.zone(links + "*.w6 A 192.0.2.1")
        verified = self.verifications()
        self.assertSecure(self.ask(zone, "x.w0"))
        self.assertEqual(verified(), 7)

    def test_a_failure_is_logged_and_explained_alike_fresh_and_cached(self):
        zone = self.zone()
        zone.hook = lambda x: (
            x.asks("x.wild") and x.deny("NXDOMAIN", zone.chain().evidence("wild", "x.wild"))
        )
        text = f"NSEC5 denial of x.wild.{zone.origin} in zone {zone.origin} failed: "
        text += "the closest encloser has the wildcard flag"
        for _ in ("fresh", "cached"):
            self.assertBogus(self.ask(zone, "x.wild"), text, BOGUS)
        self.assertIn(text, self.resolver.log())

    def test_with_the_option_off_alias_zones_are_insecure_and_others_bogus(self):
        resolver = self.another_resolver("val-nsec5: no")
        self.assertInsecure(self.ask(self.zone(), "nx", resolver=resolver), "NXDOMAIN")
        zone = self.tree.add(Zone(fresh_origin(), DATA, denial=Nsec5()))
        self.assertSecure(self.ask(zone, "www", resolver=resolver))
        self.assertBogus(self.ask(zone, "nx", resolver=resolver))
