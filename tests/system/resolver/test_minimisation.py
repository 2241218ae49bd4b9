"""QNAME minimisation ends at an ancestor's NXDOMAIN, which is validated for the whole name."""

import dns.rcode

from pq5lab.signer import Nsec, Nsec3, Nsec5
from support import redis
from support.nsec5 import Nsec5TestCase

DENIALS = (Nsec, Nsec3, Nsec5)


class MinimisedDenials(Nsec5TestCase):
    def assertWwwSurvives(self, zone, resolver=None):
        zone.hook = None
        self.assertSecure(self.ask(zone, "www", resolver=resolver), "NOERROR")

    def deny_www_with_the_proof_for_a_name_below(self, zone, rdtype="A", resolver=None):
        evidence = zone.chain().evidence("www", "below.www", "*.www")
        zone.hook = lambda x: x.asks("www") and x.deny("NXDOMAIN", evidence)
        self.assertSecure(self.ask(zone, "below.www", rdtype, resolver), "NXDOMAIN")

    def test_the_absence_of_a_name_does_not_deny_its_ancestor(self):
        for denial in DENIALS:
            for rdtype in ("A", "TXT"):
                with self.subTest(denial.__name__, type=rdtype):
                    zone = self.zone(denial=denial())
                    self.deny_www_with_the_proof_for_a_name_below(zone, rdtype)
                    self.assertWwwSurvives(zone)

    def test_a_denial_from_cachedb_does_not_deny_its_ancestor(self):
        shared = redis.shared_cache(self.lab)
        zone = self.zone()
        self.deny_www_with_the_proof_for_a_name_below(zone, resolver=self.another_resolver(shared))
        second = self.another_resolver(shared)
        self.assertSecure(self.ask(zone, "below.www", resolver=second), "NXDOMAIN")
        self.assertWwwSurvives(zone, second)

    def test_a_missing_type_does_not_deny_the_ancestors_address(self):
        for denial in DENIALS:
            with self.subTest(denial.__name__):
                zone = self.zone("www A 192.0.2.1\nbelow.www A 192.0.2.2", denial=denial())
                evidence = zone.chain().evidence("below.www")
                zone.hook = lambda x, e=evidence: x.asks("www") and x.deny("NXDOMAIN", e)
                self.assertSecure(self.ask(zone, "below.www", "TXT"), "NOERROR")
                zone.hook = None
                reply = self.ask(zone, "www")
                self.assertSecure(reply)
                self.assertEqual(reply.answers(), ["192.0.2.1"])

    def test_a_true_nxdomain_still_spares_the_server(self):
        for rdtype in ("A", "TXT"):
            with self.subTest(type=rdtype):
                zone = self.zone(denial=Nsec3())
                for number in range(20):
                    self.assertSecure(self.ask(zone, f"n{number}.nx", rdtype), "NXDOMAIN")
                asked = [x for x in self.served(zone) if x.response.rcode() == dns.rcode.NXDOMAIN]
                self.assertLessEqual(len(asked), 2)
