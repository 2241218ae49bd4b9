"""The list behind scripts/mutants fits the pinned Unbound. The measurement is too long for here."""

import importlib.util
import os
import sys
import unittest
from pathlib import Path

_PATH = Path(__file__).resolve().parents[2] / "mutants/source.py"
_SPEC = importlib.util.spec_from_file_location("mutant_source", _PATH)
source = sys.modules[_SPEC.name] = importlib.util.module_from_spec(_SPEC)
_SPEC.loader.exec_module(source)


class Checks(unittest.TestCase):
    def test_each_gets_a_switch(self):
        checks = source.read()
        self.assertEqual(len({check.name for check in checks}), len(checks))
        self.assertGreater(len(checks), 60)
        text = "".join(source.switched(os.environ["PQ5_UNBOUND_SOURCE"], checks).values())
        for check in checks:
            self.assertRegex(text, rf"check_off\({check.number}\)|FORGIVE_AS\({check.number},")

    def test_a_condition_that_is_gone_or_ambiguous_is_named(self):
        for condition, count in (("no_such_thing", 0), ("skew > (uint32_t)ve->skew_max", 2)):
            check = source.Check(1, "stale", [f"check_dates never {condition}"])
            with self.assertRaisesRegex(ValueError, f"check_dates has .* {count} times"):
                source.switched(os.environ["PQ5_UNBOUND_SOURCE"], [check])
