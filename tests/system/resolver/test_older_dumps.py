"""A cache dump of an earlier release keeps its records, and loses its verdicts."""

import re

from support.policy import CLASSICAL, PolicyTestCase


class OlderDumps(PolicyTestCase):
    def test_its_records_are_validated_again(self):
        zone = self.zone([CLASSICAL])
        source = self.resolver()
        (address,) = source.ask(zone.name("www")).answers()
        dump = source.control("dump_cache")
        zone.remove("www")
        for release in ("pq5v1:", "pq5v2:"):
            with self.subTest(release):
                older = re.sub(r"pq5v\d+:", release, dump)
                self.assertSecure(self.loaded(older).ask(zone.name("www")), "NOERROR")
                forged = self.loaded(older.replace(address, "192.0.2.99"))
                self.assertBogus(forged.ask(zone.name("www")), "signature crypto failed")
