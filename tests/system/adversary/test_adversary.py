"""A fixed share of what scripts/adversary does for as long as it is asked to."""

import collections
import unittest

import campaign

from pq5lab.programs import locations

WORLDS, SANITIZED_WORLDS = 80, 6


class Adversary(unittest.TestCase):
    def test_no_attack_succeeds(self):
        sanitized = b"__asan_init" in locations.staged("unbound").read_bytes()
        tally = collections.Counter()
        for seed in range(SANITIZED_WORLDS if sanitized else WORLDS):
            with self.subTest(seed=seed):
                reports = list(campaign.reports(seed, tally))
                self.assertFalse(reports, "\n" + "\n".join(reports))
        # Lies were told and refused, and questions were still answered.
        for verdict in ("bogus", "secure", "insecure"):
            self.assertGreater(tally[verdict], tally["worlds"])
