"""A question without RD gets a referral from the cache. Its verdict says nothing about the name."""

import dns.reversename

from pq5lab.signer import Nsec3
from support.nsec5 import Nsec5TestCase


class ReferralsUnderDns64(Nsec5TestCase):
    options = """
        access-control: 127.0.0.0/8 allow_snoop
        module-config: "dns64 validator iterator"
        local-zone: "2.0.192.in-addr.arpa." nodefault
    """

    def assertAnsweredAfterReferral(self, zone, name, rdtype, answer):
        self.assertSecure(self.ask(zone, "@", "NS"))
        referral = self.resolver.ask(name, rdtype, rd=False)
        self.assertTrue(referral.authority("NS") and not referral.answers(rdtype), referral)
        reply = self.resolver.ask(name, rdtype)
        self.assertSecure(reply)
        self.assertEqual(reply.answers(rdtype), [answer])

    def test_a_referral_does_not_deny_an_address(self):
        for rdtype, address in (("A", "192.0.2.1"), ("AAAA", "64:ff9b::c000:201")):
            with self.subTest(type=rdtype):
                zone = self.zone(denial=Nsec3())
                self.assertAnsweredAfterReferral(zone, zone.name("www"), rdtype, address)

    def test_a_referral_does_not_deny_a_mapped_pointer(self):
        zone = self.zone("1 PTR www.example.", "2.0.192.in-addr.arpa.", Nsec3())
        name = dns.reversename.from_address("64:ff9b::c000:201")
        self.assertAnsweredAfterReferral(zone, name, "PTR", "www.example.")
