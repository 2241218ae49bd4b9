"""pq5 against what others made: dnspython's signer and validator, NSD, and the ML-DSA draft."""

import base64
import re
import time

import dns.dnssec
import dns.rrset
import dns.zone
from cryptography.hazmat.primitives.asymmetric import mldsa
from dns.dnssecalgs import get_algorithm_cls

from pq5lab import records
from pq5lab.programs import zonetools
from pq5lab.programs.authorities import Nsd, Pq5Serve
from pq5lab.programs.resolvers.unbound import PQ5_OPTIONS
from pq5lab.server.hierarchy import World
from pq5lab.signer.schemes import SCHEMES
from support import LabTestCase, vector_file

RECORDS = """
    www A 192.0.2.1
    forged A 192.0.2.2
    MiXed MX 10 Mail.Example.
    *.wild TXT "a wildcard"
    a.*.hollow A 192.0.2.3
"""


def forge(text):
    assert "192.0.2.2" in text
    return text.replace("192.0.2.2", "203.0.113.66")


class SignedByDnspython(LabTestCase):
    def test_algorithm_18_served_by_nsd(self):
        at = self.lab.endpoint()
        text = zonetools.zone_text("theirs.", at, RECORDS)
        zone = dns.zone.from_text(text, "theirs.", relativize=False)
        key = get_algorithm_cls(18).generate()
        dnskey = key.public_key().to_dnskey(257)
        with zone.writer() as transaction:
            since = int(time.time()) - 3600
            dns.dnssec.sign_zone(
                zone, transaction, [(key, dnskey)], inception=since, lifetime=86400
            )
        Nsd(self.lab, {"theirs.": forge(zone.to_text(relativize=False))}, at)
        self.tree.delegate("theirs.", at, f"theirs. DS {dns.dnssec.make_ds('theirs.', dnskey, 2)}")

        resolver = self.start_unbound()
        self.assertSecure(resolver.ask("www.theirs."))
        self.assertSecure(resolver.ask("mixed.theirs.", "MX"))
        self.assertSecure(resolver.ask("any.wild.theirs.", "TXT"))
        for empty in ("www.theirs.", "any.wild.theirs.", "any.hollow.theirs."):
            self.assertSecure(resolver.ask(empty, "AAAA"))
        self.assertSecure(resolver.ask("gone.theirs."), "NXDOMAIN")
        self.assertBogus(resolver.ask("forged.theirs."), "algorithm 18")
        self.assertInsecure(self.start_unbound(stock=True).ask("forged.theirs."))


class SignedByPq5(LabTestCase):
    def sign(self, origin, at, signing):
        text = zonetools.zone_text(origin, at, RECORDS)
        return signing.sign(self.lab.folder("zone"), origin, text)

    def test_dnspython_verifies_every_rrset_and_the_ds(self):
        schemes = ("mldsa44", "rsasha256", "ecdsap256sha256", "ecdsap384sha384", "ed25519", "ed448")
        for scheme, denial in [*((scheme, "nsec") for scheme in schemes), ("mldsa44", "nsec3")]:
            with self.subTest(scheme=scheme, denial=denial):
                signed = self.sign("ours.", self.lab.endpoint(), zonetools.Signing(scheme, denial))
                self.assertEqual(self.unverified(signed.file.read_text()), [])
                self.assertEqual(self.unverified(forge(signed.file.read_text())), ["forged.ours."])
                key = records.parse(signed.key.with_name(f"{signed.key.name}.key").read_text())[0]
                self.assertEqual(key[0].algorithm, SCHEMES[scheme].number)
                ds = records.parse(signed.ds)[0][0]
                self.assertEqual(ds, dns.dnssec.make_ds("ours.", key[0], ds.digest_type))

    def unverified(self, text):
        zone = dns.zone.from_text(text, "ours.", relativize=False)
        keys = {zone.origin: zone.find_rdataset(zone.origin, "DNSKEY")}
        failed = []
        for name, rdataset in zone.iterate_rdatasets():
            if not rdataset.covers:
                rrsigs = zone.find_rdataset(name, "RRSIG", rdataset.rdtype)
                try:
                    dns.dnssec.validate((name, rdataset), (name, rrsigs), keys)
                except dns.dnssec.ValidationFailure:
                    failed.append(str(name))
        return failed

    def test_signer_server_and_resolver_agree_on_each_post_quantum_scheme(self):
        at = self.lab.endpoint()
        names = [s.name for s in SCHEMES.values() if s.post_quantum and not s.signs_slowly]
        zones = {
            f"{name}.": self.sign(f"{name}.", at, zonetools.Signing(name, "p256"))
            for name in (*names, "sphincs-sha2-128f")
        }
        for origin, zone in zones.items():
            zone.file.write_text(forge(zone.file.read_text()))
            self.tree.delegate(origin, at, zone.ds)
        Pq5Serve(self.lab, zonetools.serve_arguments(list(zones.values())), at)
        resolver = self.start_unbound(PQ5_OPTIONS)
        for origin in zones:
            with self.subTest(origin):
                self.assertSecure(resolver.ask(f"www.{origin}"))
                self.assertSecure(resolver.ask(f"gone.{origin}"), "NXDOMAIN")
                self.assertBogus(resolver.ask(f"forged.{origin}"), "signature crypto failed")


class DraftExample(LabTestCase):
    """draft-westerbaan-dnssec-mldsa signs one MX. Its key is given as a seed."""

    def resolver(self, date, edit=str):
        example = vector_file("mldsa44-draft-example.zone").read_text()
        found = {rrset.rdtype.name: rrset for rrset in records.parse(example)}
        seed = base64.b64decode(re.search(r"PrivateKey: (\S+)", example)[1])
        key = get_algorithm_cls(18)(mldsa.MLDSA44PrivateKey.from_seed_bytes(seed))
        dnskey, rrsig = found["DNSKEY"], found["RRSIG"][0]
        times = {"inception": rrsig.inception, "expiration": rrsig.expiration}
        keys_rrsig = dns.dnssec.sign(dnskey, key, dnskey.name, dnskey[0], **times)
        served = [dnskey, dns.rrset.from_rdata(dnskey.name, 3600, keys_rrsig)]
        text = "\n".join(rrset.to_text() for rrset in (*served, found["MX"], found["RRSIG"]))
        at = self.lab.endpoint()
        Nsd(self.lab, {"example.com.": zonetools.zone_text("example.com.", at, edit(text))}, at)
        world = World(self.tree.world().root, [found["DS"].to_text()], {"example.com.": at})
        return self.start_unbound(f'val-override-date: "{date}"', world=world)

    def test_it_validates_from_its_ds(self):
        reply = self.resolver("20150810000000").ask("example.com.", "MX")
        self.assertSecure(reply)
        self.assertEqual(reply.answers("MX"), ["10 mail.example.com."])

    def test_not_when_altered(self):
        resolver = self.resolver("20150810000000", lambda text: text.replace("MX 10", "MX 20"))
        self.assertBogus(resolver.ask("example.com.", "MX"), "crypto failed.*59829")

    def test_not_after_it_has_expired(self):
        self.assertBogus(self.resolver("20150901000000").ask("example.com.", "MX"), "expired")
