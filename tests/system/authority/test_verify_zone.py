"""pq5-verify-zone on zones of other signers, sound and with one fault each."""

import dataclasses
import re

import dns.rdatatype

from pq5lab.programs import locations, process
from pq5lab.signer import Key, Nsec3, Zone
from pq5lab.signer.denial import OPT_OUT, WILDCARD
from support.tools import HEAD, ORIGIN, SHAPES, ToolTestCase, independent_nsec5

BODY = """www A 192.0.2.1
    *.wild TXT x
    leaf.empty AAAA ::1
    child NS ns.child
    ns.child A 192.0.2.2"""


def without(text, pattern):
    kept, count = re.subn(f"^{pattern}.*\n", "", text, flags=re.M)
    assert count, pattern
    return kept


def with_link_changed(zone, name, **changes):
    """The zone's text, with a validly signed but wrong link for one name."""
    chain, text = zone.chain(), zone.to_text()
    link = chain.link(name)
    wrong = dataclasses.replace(link, **changes)
    for old, new in zip(chain.signed(link), chain.signed(wrong), strict=True):
        text = text.replace(old.to_text(), new.to_text())
    return text


class VerifyZone(ToolTestCase):
    def verify(self, text, *options):
        return self.run_tool("pq5-verify-zone", *options, self.write(text, "checked"))

    def zones(self, opt_out=False):
        """Each kind of chain by the lab's signer, with the options that check it name by name."""
        nsec5 = independent_nsec5(self.nsec5_key, opt_out)
        yield Zone(ORIGIN, BODY, denial=nsec5), ["--nsec5-key", self.nsec5_key]
        yield Zone(ORIGIN, BODY, denial=Nsec3(opt_out)), []
        if not opt_out:
            yield Zone(ORIGIN, BODY), []

    def test_accepts_the_labs_zones(self):
        for zone, options in [*self.zones(), *self.zones(opt_out=True)]:
            self.assertIn("is verified", self.verify(zone.to_text(), *options).stdout)
            self.assertSucceeds(self.verify(zone.to_text()))
        keys = [Key("mldsa44"), Key("falcon512")]
        self.assertSucceeds(self.verify(Zone(ORIGIN, BODY, keys).to_text()))

    def test_accepts_the_zones_of_bind_and_ldns(self):
        keygen = [locations.system("dnssec-keygen"), "-a", "ECDSAP256SHA256", "-f", "KSK", ORIGIN]
        key = process.run(keygen, cwd=self.folder).stdout.strip()
        self.write(SHAPES)
        bind = [locations.system("dnssec-signzone"), "-S", "-z", "-o", ORIGIN]
        ldns = [locations.system("ldns-signzone")]
        for command in bind, [*bind, "-3", "ab", "-A"], ldns, [*ldns, "-n"]:
            with self.subTest(command):
                process.run([*command, "-f", "signed", "zone", key], cwd=self.folder)
                self.assertSucceeds(self.run_tool("pq5-verify-zone", "-k", f"{key}.key", "signed"))

    def test_signature_faults(self):
        other = self.keygen("-a", "13")
        text = self.sign(SHAPES, keys=[self.key, other]).read_text()
        for changed, finding in [
            (text.replace("192.0.2.25", "192.0.2.26"), r"mail\S+ A: .* does not verify"),
            (text.replace("3600\tIN\tMX", "60\tIN\tMX"), "MX: .* another TTL"),
            (without(text, r"www\S+\t3600\tIN\tRRSIG\tTXT 13"), "TXT: .* algorithm 13 is missing"),
            (without(text, r".*\tMX\t"), "MX: there is a signature, but no such record"),
            (without(text, r".*\tDNSKEY\t256"), "has no DNSKEY of that tag"),
            (SHAPES, "the zone is not signed"),
        ]:
            with self.subTest(finding):
                self.assertFails(self.verify(changed), rf"checked:\d+: error: .*{finding}")

    def test_times(self):
        text = self.sign(HEAD, "-i", "20200101", "-e", "20200201").read_text()
        self.assertFails(self.verify(text), "SOA: .* expired at 20200201000000")
        self.assertFails(self.verify(text, "-t", "20191231"), "not yet valid")
        self.assertSucceeds(self.verify(text, "-t", "20200201"))

    def test_anchor(self):
        spare = self.keygen("-a", "15", "-k")
        text = self.sign(HEAD, "--publish", spare).read_text()
        self.assertSucceeds(self.verify(text, "--anchor", f"{self.key}.ds"))
        self.assertFails(self.verify(text, "--anchor", f"{spare}.ds"), "no key that .* names signs")

    def test_unknown_algorithm_is_never_taken_on_trust(self):
        text = Zone(ORIGIN, keys=[Key("falcon512", 251)]).to_text()
        self.assertFails(self.verify(text), "algorithm 251 .* unknown")
        self.assertSucceeds(self.verify(text, "--algorithm", "251=falcon512"))

    def test_removed_link(self):
        for zone, options in self.zones():
            text = zone.to_text()
            for rrset in zone.chain().signed(zone.chain().link("www")):
                text = text.replace(rrset.to_text(), "")
            self.assertFails(self.verify(text), "the chain is broken")
            self.assertFails(self.verify(text, *options), "the chain is missing www.shapes.test.")

    def test_name_added_or_removed_beside_the_chain(self):
        for zone, options in self.zones():
            text = zone.to_text()
            delegated = f"{text}new.{ORIGIN} NS ns.other.\n"
            self.assertFails(self.verify(delegated, *options), "missing new.shapes.test.")
            self.assertFails(self.verify(delegated), "the chain")
            removed = without(text, r"www\S+ 300 IN (RRSIG )?A ")
            self.assertFails(self.verify(removed, *options), "belongs to no name")
            self.assertFails(self.verify(removed), "the chain")

    def test_opt_out_excuses_only_unsigned_delegations_under_its_flag(self):
        for zone, options in self.zones(opt_out=True):
            text = with_link_changed(
                zone, "child", flags=zone.chain().link("child").flags & ~OPT_OUT
            )
            self.assertFails(self.verify(text, *options), "child.shapes.test.* opt-out flag")
            text = zone.to_text() + f"child.{ORIGIN} DS 1 13 2 00\n"
            self.assertFails(self.verify(text, *options), "missing child.shapes.test.")

    def test_wrong_bitmap(self):
        for zone, options in self.zones():
            text = with_link_changed(zone, "www", types={dns.rdatatype.MX, dns.rdatatype.RRSIG})
            finding = "type bitmap of www.shapes.test. lists MX RRSIG.*should list A RRSIG"
            self.assertFails(self.verify(text, *options), finding)
            self.assertFails(self.verify(text), "bitmap of.* MX RRSIG")

    def test_wrong_nsec5_flags(self):
        zone, options = next(self.zones())
        for name, flags, finding, keyless in [
            ("wild", 0, "wildcard flag is missing: wild.shapes", "wildcard flag.* wild.shapes"),
            ("www", WILDCARD, "wildcard flag is set, but www.shapes", "1 with the wildcard flag"),
            ("www", 0x80, "unknown flags", "unknown flags"),
        ]:
            text = with_link_changed(zone, name, flags=flags)
            self.assertFails(self.verify(text, *options), finding)
            self.assertFails(self.verify(text), keyless)

    def test_missing_parameters_or_chain(self):
        text = self.sign(HEAD, "--nsec5", self.nsec5_key).read_text()
        other = self.keygen("--nsec5", "ed25519")
        self.assertFails(self.verify(text, "--nsec5-key", other), "no chain uses the given")
        self.assertFails(self.verify(without(text, r".*\tNSEC5KEY\s")), "no NSEC5KEY")
        self.assertFails(
            self.verify(without(text, r".*\tNSEC5\s")), "no NSEC, NSEC3 or NSEC5 chain"
        )
        text = self.sign(HEAD, "--nsec3").read_text()
        self.assertFails(self.verify(without(text, r".*\tNSEC3PARAM\s")), "no NSEC3PARAM")

    def test_many_faults_are_counted_but_not_all_printed(self):
        text = HEAD + "".join(f"n{n} A 192.0.2.1\n" for n in range(150))
        done = self.verify(self.sign(text).read_text().replace("192.0.2.1", "192.0.2.2"), "-q")
        self.assertFails(done, "has 150 faults")
        self.assertEqual(len(done.stderr.splitlines()), 101)
