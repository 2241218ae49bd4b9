"""What the tests of the zone tools and of pq5-serve share."""

import base64
from pathlib import Path

import dns.dnssec
import dns.name
import dns.zone
from dns.rdatatype import DNSKEY, RRSIG

from pq5lab.programs import locations, process, zonetools
from pq5lab.signer import Nsec5, vrf
from support import CHECKOUT, LabTestCase

ORIGIN = "shapes.test."
APEX = dns.name.from_text(ORIGIN)
DATES = ["-i", "20200101", "-e", "20500101"]
SHAPES = (CHECKOUT / "testdata/zones/shapes.zone").read_text()
HEAD = f"$ORIGIN {ORIGIN}\n$TTL 300\n@ SOA ns hostmaster 1 3600 600 86400 300\n@ NS ns.other.\n"


def read_zone(path):
    return dns.zone.from_file(str(path), ORIGIN, relativize=False)


def tag_of(base):
    return int(base.name.rpartition("+")[2])


def independent_nsec5(base, opt_out=False):
    """The lab's own NSEC5, with the secret of one of pq5-keygen's curve keys."""
    lines = Path(f"{base}.private").read_text().splitlines()
    fields = dict(line.split(": ") for line in lines)
    curve = {"p256": vrf.P256, "ed25519": vrf.Ed25519}[fields["VRF"]]
    return Nsec5(curve(base64.b64decode(fields["PrivateKey"])), opt_out)


class ToolTestCase(LabTestCase):
    """Gives a class a signing key and an NSEC5 key for ORIGIN, and each test a folder."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.key_folder = cls.lab.folder("keys")
        cls.key = cls.keygen("-a", "ed25519", "-k")
        cls.nsec5_key = cls.keygen("--nsec5", "p256")

    def setUp(self):
        self.folder = self.lab.folder("test")

    @classmethod
    def keygen(cls, *options, origin=ORIGIN):
        return zonetools.keygen(cls.key_folder, *options, origin)

    def write(self, text, name="zone"):
        path = self.folder / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def run_tool(self, name, *arguments):
        return process.run([locations.staged(name), *arguments], cwd=self.folder, check=False)

    def sign(self, text, *options, keys=None, name="zone"):
        return zonetools.signzone(self.write(text, name), keys or [self.key], *options)

    def assertSucceeds(self, done):
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def assertFails(self, done, message, status=1):
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertRegex(done.stderr, message)

    def assertOthersAccept(self, signed):
        process.run([locations.system("ldns-verify-zone"), signed])
        process.run([locations.system("dnssec-verify"), "-z", "-o", ORIGIN, signed])
        self.assertSucceeds(self.run_tool("pq5-verify-zone", signed))

    def assertDnspythonValidates(self, signed):
        zone = read_zone(signed)
        keys = {APEX: zone.find_rdataset(APEX, DNSKEY)}
        rrsigs = [
            (name, rrsig)
            for name, rdataset in zone.iterate_rdatasets()
            if rdataset.rdtype == RRSIG
            for rrsig in rdataset
        ]
        self.assertGreaterEqual(len(rrsigs), 4)
        for name, rrsig in rrsigs:
            rrset = zone.find_rrset(name, rrsig.type_covered)
            dns.dnssec.validate_rrsig(rrset, rrsig, keys, policy=dns.dnssec.allow_all_policy)
