"""The check that a new Unbound release has no special case for NSEC3 that NSEC5 lacks."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

from pq5lab.programs import process
from support import CHECKOUT

GUARD = CHECKOUT / "scripts/nsec3-guard"


class Guard(unittest.TestCase):
    def guard_after_edit(self, old, new):
        source = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(Path(os.environ["PQ5_UNBOUND_SOURCE"], "validator"), source / "validator")
        file = source / "validator/val_utils.c"
        file.write_text(file.read_text().replace(old, new, 1))
        return process.run([GUARD, source], check=False)

    def test_the_pinned_release_is_reviewed(self):
        self.assertIn("are reviewed", process.run([GUARD]).stderr)

    def test_a_new_function_is_named(self):
        added = "static int\nis_hashed(int t)\n{\n\treturn t == LDNS_RR_TYPE_NSEC3;\n}\n"
        done = self.guard_after_edit("int val_has_signed_nsecs", f"{added}int val_has_signed_nsecs")
        self.assertEqual(done.returncode, 1)
        self.assertIn("validator/val_utils.c:is_hashed 1", done.stderr)

    def test_a_new_use_in_a_reviewed_function_is_named(self):
        done = self.guard_after_edit("num_nsec3++;", "num_nsec3 += nsec3_has_optout(rep, 0);")
        self.assertEqual(done.returncode, 1)
        self.assertIn("validator/val_utils.c:val_has_signed_nsecs 2", done.stderr)
