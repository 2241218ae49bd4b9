"""An expansion that was refused takes the place of no validated RRset in the cache."""

import re

from pq5lab.signer import Nsec, Nsec3, Nsec5
from support.forging import expansion
from support.nsec5 import DATA, Nsec5TestCase
from support.policy import CHECK_ADDITIONAL

MARKED_BOGUS = "1"  # in the header of a dumped RRset
TEXTS = "*.wild TXT wildcard\nreal.wild TXT genuine\n"


class RefusedExpansions(Nsec5TestCase):
    def forge(self, zone, rdtype):
        forged = expansion(zone, "real.wild", rdtype)
        evidence = zone.chain().evidence("x.wild")
        zone.hook = lambda x: x.asks("real.wild") and x.answer(forged, evidence)

    def test_a_cached_answer_stays(self):
        for denial in (Nsec, Nsec3, Nsec5):
            with self.subTest(denial.__name__):
                zone = self.zone(TEXTS, denial=denial())
                self.assertSecure(self.ask(zone, "real.wild", "TXT"))
                self.forge(zone, "TXT")
                self.assertBogus(self.ask(zone, "real.wild", "ANY"))
                reply = self.ask(zone, "real.wild", "TXT")
                self.assertSecure(reply)
                self.assertIn(zone.find("real.wild", "TXT"), reply.message.answer)

    def test_its_own_copy_is_cached_as_bogus(self):
        for denial in (Nsec, Nsec3, Nsec5):
            with self.subTest(denial.__name__):
                zone = self.zone(TEXTS, denial=denial())
                self.forge(zone, "TXT")
                self.assertBogus(self.ask(zone, "real.wild", "TXT"))
                record = rf"{re.escape(str(zone.name('real.wild')))}\t\d+\tIN\tTXT"
                dump = self.resolver.control("dump_cache")
                self.assertEqual(re.findall(rf"(\d) pq5v\S+\n{record}", dump), [MARKED_BOGUS])

    def test_a_checked_additional_section_stays(self):
        resolver = self.another_resolver(CHECK_ADDITIONAL)
        for denial in (Nsec, Nsec3, Nsec5):
            with self.subTest(denial.__name__):
                zone = self.zone(DATA + "@ MX 1 real.wild", denial=denial())
                zone.hook = lambda x, zone=zone: (
                    x.asks("@", "MX") and x.response.additional.extend(zone.get("real.wild", "A"))
                )
                self.assertSecure(self.ask(zone, "@", "MX", resolver))
                self.forge(zone, "A")
                self.assertBogus(self.ask(zone, "real.wild", "A", resolver))
                reply = self.ask(zone, "@", "MX", resolver)
                self.assertSecure(reply)
                self.assertIn(zone.find("real.wild", "A"), reply.message.additional)
