"""A synthesised AAAA record also claims that the name has no real one (RFC 6147 section 5.5)."""

import dns.rcode

from pq5lab.signer import Nsec3
from support.nsec5 import Nsec5TestCase

DNS64 = 'module-config: "dns64 validator iterator"\n'
BOTH = "www A 192.0.2.1\nwww AAAA 2001:db8::1"
MAPPED = "64:ff9b::c000:201"


class Synthesis(Nsec5TestCase):
    options = DNS64

    def test_it_is_secure_after_a_secure_denial(self):
        reply = self.ask(self.zone(), "www", "AAAA")
        self.assertSecure(reply)
        self.assertEqual(reply.answers("AAAA"), [MAPPED])

    def test_it_is_secure_where_the_operator_ignores_real_records(self):
        zone = self.zone(BOTH)
        for option in ("dns64-synthall: yes", f"dns64-ignore-aaaa: {zone.origin}"):
            with self.subTest(option):
                reply = self.ask(zone, "www", "AAAA", self.another_resolver(DNS64 + option))
                self.assertSecure(reply)
                self.assertEqual(reply.answers("AAAA"), [MAPPED])

    def test_it_is_not_secure_when_the_real_record_is_withheld(self):
        zone = self.zone(BOTH)
        zone.hook = lambda x: x.asks("www", "AAAA") and x.response.set_rcode(dns.rcode.SERVFAIL)
        for source in ("server", "cache"):
            with self.subTest(source):
                reply = self.ask(zone, "www", "AAAA")
                self.assertInsecure(reply)
                self.assertEqual(reply.answers("AAAA"), [MAPPED])

    def test_it_is_not_secure_after_an_insecure_denial(self):
        zone = self.zone(denial=Nsec3(iterations=200))
        self.assertSecure(self.ask(zone, "www"))
        reply = self.ask(zone, "www", "AAAA")
        self.assertInsecure(reply)
        self.assertEqual(reply.answers("AAAA"), [MAPPED])

    def test_there_is_none_after_a_denial_without_proof(self):
        zone = self.zone(BOTH)
        zone.hook = lambda x: x.asks("www", "AAAA") and x.deny("NOERROR", [])
        self.assertBogus(self.ask(zone, "www", "AAAA"))
