"""A wildcard's RRSIG is valid for any name below it. Only a denial may make an expansion secure."""

import dns.rcode
import dns.rrset

from pq5lab import records
from pq5lab.signer import Key, Nsec3, Nsec5, Zone
from support import fresh_origin
from support.forging import after_a_decoy, expansion
from support.nsec5 import Nsec5TestCase, append_authority

DATA = """
*.wild TXT wild
real.wild TXT real
to CNAME real.wild
*.hosts A 192.0.2.1
real.hosts A 192.0.2.2
mail MX 0 real.hosts
"""


class Expansions(Nsec5TestCase):
    options = "qname-minimisation: no\nval-clean-additional: yes\n"

    def zone_with_cached_truth(self):
        zone = self.zone(DATA)
        self.assertTruthIsServed(zone)
        return zone

    def assertTruthIsServed(self, zone):
        for name, rdtype, truth in [
            ("real.wild", "TXT", '"real"'),
            ("real.hosts", "A", "192.0.2.2"),
        ]:
            reply = self.ask(zone, name, rdtype)
            self.assertSecure(reply)
            self.assertEqual(reply.answers(rdtype), [truth])

    def test_one_in_the_authority_section_does_not_replace_cached_data(self):
        zone = self.zone_with_cached_truth()
        zone.hook = lambda x: x.asks("nx") and append_authority(x, expansion(zone, "real.wild"))
        self.assertBogus(self.ask(zone, "nx"), "wildcard expansion in the authority section")
        self.assertTruthIsServed(zone)

    def test_one_in_the_additional_section_does_not_replace_cached_data(self):
        zone = self.zone_with_cached_truth()
        zone.hook = lambda x: (
            x.asks("mail") and x.response.additional.extend(expansion(zone, "real.hosts", "A"))
        )
        self.assertSecure(self.ask(zone, "mail", "MX"))
        self.assertTruthIsServed(zone)

    def test_one_in_a_message_that_fails_before_its_denial_does_not_replace_cached_data(self):
        zone = self.zone_with_cached_truth()
        unsigned = records.parse("junk MX 0 .", zone.origin)
        zone.hook = lambda x: (
            x.asks("real.wild", "ANY") and x.answer(expansion(zone, "real.wild"), unsigned)
        )
        self.assertBogus(self.ask(zone, "real.wild", "ANY"), "no signatures")
        self.assertTruthIsServed(zone)

    def test_the_cname_of_an_expanded_dname_does_not_replace_cached_data(self):
        zone = self.zone("*.wild DNAME other\na.real.wild CNAME true")
        self.assertSecure(self.ask(zone, "a.real.wild", "CNAME"))

        def forge(x):
            if x.asks("true"):
                x.remove("NSEC3")
                x.remove("NSEC5PROOF")  # so that the resolver starts again, past its cache
            elif x.asks("a.real.wild"):
                x.answer(expansion(zone, "real.wild", "DNAME"))

        zone.hook = forge
        self.assertBogus(self.ask(zone, "a.real.wild"), "cname proof failed|no DNSSEC records")
        reply = self.ask(zone, "a.real.wild", "CNAME")
        self.assertSecure(reply)
        self.assertEqual(reply.answers("CNAME"), [str(zone.name("true"))])

    def test_the_proof_for_one_wildcard_does_not_cover_a_higher_one(self):
        zone = self.zone("*.wild TXT wild\n*.deep.wild A 192.0.2.1")
        name = zone.name("a.deep.wild")
        forged = [records.renamed(rrset, name) for rrset in zone.get("*.wild", "TXT")]
        zone.hook = lambda x: (
            x.asks(name) and x.answer([*forged, *x.response.answer], x.response.authority)
        )
        self.assertBogus(self.ask(zone, name, "ANY"), "different wildcards|NSEC5 denial")

    def test_a_decoy_on_its_cname_does_not_prove_an_expanded_dname(self):
        zone = self.zone("*.wild DNAME other\nreal.wild TXT real")
        (cname,) = records.parse("a.real.wild CNAME a.other", zone.origin)
        dname, rrsigs = expansion(zone, "real.wild", "DNAME")
        decoy = rrsigs[0].replace(type_covered=cname.rdtype, labels=rrsigs[0].labels + 1)
        answer = [dname, rrsigs, cname, dns.rrset.from_rdata(cname.name, cname.ttl, decoy)]
        zone.hook = lambda x: (
            x.asks("a.real.wild") and x.answer(answer, zone.chain().evidence(x.qname))
        )
        self.assertBogus(self.ask(zone, "a.real.wild", "CNAME"), "different wildcards")

    def test_the_proof_for_one_name_does_not_cover_another(self):
        zone = self.zone("*.wild CNAME real.wild\nreal.wild CNAME www\nwww A 192.0.2.1")

        def forge(x):
            if x.asks("x.wild"):
                x.response.set_rcode(dns.rcode.NXDOMAIN)  # so that the resolver follows the alias
            elif x.asks("real.wild"):
                x.answer(expansion(zone, "real.wild", "CNAME"))

        zone.hook = forge
        self.assertBogus(self.ask(zone, "x.wild", "ANY"), "another name|NSEC5 denial")

    def test_a_decoy_rrsig_does_not_hide_one(self):
        zone = self.zone_with_cached_truth()
        data, rrsigs = expansion(zone, "real.wild")
        disguised = [data, after_a_decoy(rrsigs, labels=rrsigs[0].labels + 1)]
        zone.hook = lambda x: x.asks("nx") and append_authority(x, disguised)
        self.assertBogus(self.ask(zone, "nx"), "differ in signer or label count")
        self.assertTruthIsServed(zone)

    def test_a_decoy_rrsig_does_not_spoil_what_is_no_expansion(self):
        zone = self.zone(DATA)
        data, rrsigs = zone.get("real.wild", "TXT")
        decoy = rrsigs[0].replace(key_tag=rrsigs[0].key_tag ^ 1, signer=zone.origin.parent())
        answer = [data, dns.rrset.from_rdata(rrsigs.name, rrsigs.ttl, *rrsigs, decoy)]
        zone.hook = lambda x: x.asks("real.wild") and x.answer(answer)
        self.assertSecure(self.ask(zone, "real.wild", "TXT"))

    def test_the_parents_chain_does_not_prove_one_in_the_child(self):
        """The CNAME has the child's key verify it, and the decoy then names the parent."""
        for denial in (None, Nsec3()):
            parent = self.zone(denial=denial)
            child = self.zone(DATA, parent.name("child"), server=self.tree.server(parent))
            data, rrsigs = expansion(child, "real.wild")
            answer = [data, after_a_decoy(rrsigs, signer=parent.origin)]

            def forge(x, answer=answer, parent=parent):
                if x.asks("to"):
                    x.answer(x.zone.get("to", "CNAME"))
                elif x.asks("real.wild"):
                    x.answer(answer, parent.chain().evidence(x.qname))

            child.hook = forge
            self.assertBogus(self.ask(child, "to", "TXT"), "differ in signer or label count")

    def test_a_ds_from_a_wildcard_does_not_vouch_for_a_child(self):
        parent = self.zone()
        child = self.zone(DATA, parent.name("child"), ds=[])
        parent.add([records.renamed(ds, parent.name("*")) for ds in child.ds()])

        def forge(x):
            if x.asks("child", "DS"):
                x.answer(expansion(parent, "child", "DS"))
            elif x.qname.is_subdomain(child.origin):
                x.response.authority = x.response.authority[:1]  # a referral that denies no DS

        parent.hook = forge
        self.assertBogus(self.ask(child, "real.hosts"), "a DS cannot come from a wildcard")


class UnderNsec3(Expansions):
    """The same for a post-quantum zone, in a resolver without NSEC5."""

    options = Expansions.options + "val-nsec5: no\n"

    def zone(self, text=DATA, origin=None, denial=None, **delegation):
        zone = Zone(origin or fresh_origin(), text, [Key("mldsa44")], denial or Nsec3())
        return self.tree.add(zone, **delegation)

    def test_one_in_an_insecure_message_does_not_replace_cached_data(self):
        """Unbound does not hash past its limit of iterations, and calls the answer insecure."""
        zone = self.zone_with_cached_truth()
        (costly,) = records.parse(f"{'0' * 32} NSEC3 1 0 500 - {'1' * 32} A", zone.origin)
        zone.hook = lambda x: (
            x.asks("real.wild", "ANY")
            and x.answer(expansion(zone, "real.wild"), zone.signed(costly))
        )
        self.assertInsecure(self.ask(zone, "real.wild", "ANY"))
        self.assertTruthIsServed(zone)


class UnderOptOut(Nsec5TestCase):
    options = "qname-minimisation: no\n"

    def test_the_cname_of_a_dname_cannot_pose_as_one_to_become_insecure(self):
        text = "moved DNAME to\none.to A 192.0.2.1\ntwo.to A 192.0.2.2"
        zone = self.zone(text, denial=Nsec5(opt_out=True))

        def pose(x):
            dname, rrsigs, cname = x.response.answer[:3]
            decoy = dns.rrset.from_rdata(x.qname, 300, rrsigs[0].replace(type_covered=cname.rdtype))
            x.answer([dname, rrsigs, cname, decoy], zone.chain().evidence(x.qname))

        zone.hook = lambda x: x.asks("one.moved") and pose(x)
        self.assertBogus(self.ask(zone, "one.moved"), "cname proof failed")
        self.assertSecure(self.ask(zone, "two.moved"))
