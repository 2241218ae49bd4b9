"""Keys that move between pq5 and other software, and those that earlier releases wrote."""

import base64
import re
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import mldsa

from pq5lab import records
from pq5lab.programs import locations, process
from support import CHECKOUT, vector_file
from support.tools import HEAD, ORIGIN, ToolTestCase, read_zone, tag_of

STORED = CHECKOUT / "testdata/keys/release-0.1"
CLASSICAL = ("5", "7", "8", "10", "13", "14", "15", "16")


def fields(base):
    return dict(line.split(": ") for line in Path(f"{base}.private").read_text().splitlines())


def public_key(base):
    return records.parse(Path(f"{base}.key").read_text())[0][0].key


class OurKeysElsewhere(ToolTestCase):
    def assertSignedBy(self, signed, base):
        self.assertSucceeds(self.run_tool("pq5-verify-zone", signed))
        rrsigs = read_zone(signed).find_rdataset(ORIGIN, "RRSIG", "SOA")
        self.assertEqual([rrsig.key_tag for rrsig in rrsigs], [tag_of(base)])

    def test_bind_ldns_and_pq5_sign_with_each_classical_key(self):
        for number in CLASSICAL:
            with self.subTest(algorithm=number):
                keys = self.lab.folder("keys")
                base = self.keygen("-a", number, "-b", "1024", "-k", "-d", keys)
                self.assertRegex(fields(base)["Algorithm"], rf"^{number} \([A-Z0-9-]+\)$")
                zone, signed = self.write(HEAD), self.folder / "signed"
                for command in (
                    [locations.system("dnssec-signzone"), "-Sz", "-K", keys, "-o", ORIGIN, zone],
                    [locations.system("ldns-signzone"), zone, base],
                    [locations.staged("pq5-signzone"), zone, base],
                ):
                    signed.unlink(missing_ok=True)
                    process.run([command[0], "-f", signed, *command[1:]], cwd=self.folder)
                    self.assertSignedBy(signed, base)

    def test_mldsa_keys_keep_the_seed(self):
        for options, level, second_line in [
            (["mldsa44"], 44, "Algorithm: 18 (MLDSA44)"),
            (["oqs:ML-DSA-44", "--number", "18"], 44, "Algorithm: 18 (MLDSA44)"),
            (["183"], 44, "Scheme: mldsa44"),
            (["mldsa65"], 65, "Scheme: mldsa65"),
            (["oqs:ml-dsa-87", "--number", "249"], 87, "Scheme: oqs:ML-DSA-87"),
        ]:
            base = self.keygen("-a", *options)
            self.assertEqual(Path(f"{base}.private").read_text().splitlines()[1], second_line)
            seed = base64.b64decode(fields(base)["PrivateKey"])
            theirs = getattr(mldsa, f"MLDSA{level}PrivateKey").from_seed_bytes(seed)
            self.assertEqual(theirs.public_key().public_bytes_raw(), public_key(base))


class SeedFiles(ToolTestCase):
    def sign_with(self, dnskey, private, origin=ORIGIN):
        self.write(dnskey, "theirs.key")
        self.write(private, "theirs.private")
        zone = self.write(HEAD.replace(ORIGIN, origin))
        return self.run_tool("pq5-signzone", zone, "theirs")

    def test_the_drafts_example_key_signs(self):
        text = vector_file("mldsa44-draft-example.zone").read_text()
        private = "".join(re.findall(r"(?m)^; ((?:Private|Algorithm).*\n)", text))
        dnskey = re.search(r"(?s)example\.com\. 3600 IN DNSKEY.*?\)", text)[0]
        self.assertSucceeds(self.sign_with(f"{dnskey}\n", private, "example.com."))
        self.assertSucceeds(self.run_tool("pq5-verify-zone", "zone.signed"))

    def test_a_seed_from_other_software(self):
        key = mldsa.MLDSA44PrivateKey.generate()
        public, seed = key.public_key().public_bytes_raw(), key.private_bytes_raw()
        dnskey = f"; their key\n{ORIGIN} IN DNSKEY 257 3 18 {base64.b64encode(public).decode()}\n"

        def private(secret):
            head = "Private-key-format: v1.3\r\nAlgorithm: 18 (MLDSA44)\r\n"
            return f"{head}PrivateKey: {base64.b64encode(secret).decode()}\r\n"

        self.assertSucceeds(self.sign_with(dnskey, private(seed)))
        self.assertDnspythonValidates(self.folder / "zone.signed")
        for secret, message in [
            (bytes(32), "does not match the public key"),
            (seed[:-1], "has 31 bytes, but an ML-DSA seed has 32"),
            (bytes(2560), "has 2560 bytes"),
        ]:
            self.assertFails(self.sign_with(dnskey, private(secret)), f"private: .*{message}")


class Release01(ToolTestCase):
    def test_each_stored_key_signs(self):
        bases = [path.with_suffix("") for path in STORED.glob("*.private")]
        self.assertEqual([fields(base)["Private-key-format"] for base in bases], ["pq5-1"] * 12)
        for base in bases:
            with self.subTest(key=base.name):
                if "nsec5" in base.name:
                    signed, options = self.sign(HEAD, "--nsec5", base), ["--nsec5-key", base]
                else:
                    signed, options = self.sign(HEAD, keys=[base]), []
                self.assertSucceeds(self.run_tool("pq5-verify-zone", *options, signed))

    def test_the_stored_zone_on_160_verifies(self):
        self.assertSucceeds(self.run_tool("pq5-verify-zone", STORED / "falcon512.signed"))

    def test_the_signer_warns_of_the_numbers_that_bind_fails(self):
        for number in (156, 157, 158, 160, 165, 166, 171):
            key = self.keygen("-a", "ed25519", "--number", str(number))
            done = self.run_tool("pq5-signzone", self.write(HEAD), key)
            self.assertSucceeds(done)
            self.assertEqual("BIND" in done.stderr, number in (157, 160, 165), done.stderr)
