"""SLH-DSA (FIPS 205), which needs a build against OpenSSL 3.5 or later."""

import unittest

from pq5lab.programs import process, zonetools
from pq5lab.programs.authorities import Nsd
from pq5lab.server import tamper
from pq5lab.signer import Key
from support.openssl import linked_openssl
from support.policy import CLASSICAL, DOWNGRADE, PRESET, PolicyTestCase

SCHEME, NUMBER, KEY_SIZE = "slhdsa-sha2-128s", 170, 32


class CommandLineKeyPair:
    """Signs with the openssl command, so that none of pq5's code makes the signature."""

    def __init__(self, openssl, folder):
        self.openssl, self.folder = openssl, folder
        self.run("genpkey -algorithm SLH-DSA-SHA2-128s -out key")
        self.public = self.run("pkey -in key -pubout -outform DER -out out")[-KEY_SIZE:]

    def run(self, arguments):
        process.run([self.openssl, *arguments.split()], cwd=self.folder)
        return (self.folder / arguments.split()[-1]).read_bytes()

    def sign(self, data):
        (self.folder / "data").write_bytes(data)
        return self.run("pkeyutl -sign -rawin -inkey key -in data -out out")


class SlhDsa(PolicyTestCase):
    @classmethod
    def setUpClass(cls):
        openssl, version = linked_openssl()
        if version < (3, 5):
            raise unittest.SkipTest("SLH-DSA needs OpenSSL 3.5")
        super().setUpClass()
        cls.key = Key(SCHEME, pair=CommandLineKeyPair(openssl, cls.lab.folder("key")))

    def test_it_is_listed(self):
        listing = self.resolver(PRESET).control("list_algorithms")
        self.assertRegex(listing, rf"(?im)^{NUMBER} +{SCHEME} +openssl +on$")

    def test_signatures_by_openssl(self):
        zone = self.zone([CLASSICAL, self.key])
        www = zone.name("www")
        # Signing is slow, and must not look like a silent server.
        for name, rdtype in (("@", "DNSKEY"), ("www", "A")):
            zone.get(name, rdtype)
        unbound = self.resolver(PRESET)
        self.assertSecure(unbound.ask(www))
        self.assertEqual(unbound.stats()[f"num.sig.verify.{SCHEME}"], 2)
        sphincs = self.resolver(f"val-algorithm: {NUMBER} sphincs-sha2-128s")
        self.assertBogus(sphincs.ask(www), "signature crypto failed")
        spoilers = {
            "signature crypto failed": lambda x: tamper.flip_signatures(x, NUMBER),
            "wrong length": lambda x: tamper.edit_signatures(x, lambda s: s[:-1], NUMBER),
            DOWNGRADE: lambda x: tamper.strip_signatures(x, NUMBER),
        }
        for reason, spoil in spoilers.items():
            zone.hook = lambda x, spoil=spoil: x.asks("www") and spoil(x)
            self.assertBogus(self.resolver(PRESET).ask(www), f"{reason}.*{SCHEME}")

    def test_a_zone_from_our_signer(self):
        at, origin = self.lab.endpoint(), "slhdsa."
        text = zonetools.zone_text(origin, at)
        signed = zonetools.Signing(SCHEME).sign(self.lab.folder("zone"), origin, text)
        Nsd(self.lab, {origin: signed.file.read_text()}, at)
        self.tree.delegate(origin, at, signed.ds)
        unbound = self.resolver(PRESET)
        self.assertSecure(unbound.ask(f"ns.{origin}"))
        self.assertSecure(unbound.ask(f"none.{origin}"), "NXDOMAIN")
        self.assertUnsupported(self.resolver().ask(f"ns.{origin}"), f"algorithm {NUMBER}")
