"""The scenarios in testdata/, in Unbound's replay harness."""

import os
import sys
import tempfile
import unittest
from pathlib import Path

from pq5lab.programs import process
from support import CHECKOUT

TESTDATA = CHECKOUT / "testdata"
TESTBOUND = os.environ.get("PQ5_TESTBOUND") or CHECKOUT / "build/work/stage/unbound/testbound"
STOCK_LINE_LIMIT = 10240


def replay(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scenario.rpl")
        path.write_text(text)
        # The harness frees nothing when a scenario fails.
        options = f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:detect_leaks=0"
        return process.run(["env", options, TESTBOUND, "-p", path], cwd=folder, check=False)


class Replay(unittest.TestCase):
    def test_the_shipped_scenarios_pass(self):
        paths = sorted(TESTDATA.glob("*.rpl"))
        self.assertGreaterEqual(len(paths), 4)
        for path in paths:
            with self.subTest(path.name):
                done = replay(path.read_text())
                self.assertEqual(done.returncode, 0, done.stderr[-2000:])

    def test_they_fail_under_other_options(self):
        changes = {
            "mldsa44": "val-algorithm: 18 off",
            "sphincs": "val-algorithm: 167 off",
            "downgrade": "harden-pq-downgrade: no",
            "unsupported": "ede: no",
        }
        for name, option in changes.items():
            text = (TESTDATA / f"{name}.rpl").read_text()
            done = replay(text.replace("forward-zone:", f"\t{option}\nforward-zone:"))
            self.assertIn("testbound: not matched", done.stderr, name)

    def test_the_longest_signatures_load(self):
        command = [sys.executable, TESTDATA / "make_scenarios.py", "sphincs-sha2-128f"]
        text = process.run(command).stdout
        self.assertGreater(max(map(len, text.splitlines())), 2 * STOCK_LINE_LIMIT)
        done = replay(text)
        self.assertEqual(done.returncode, 0, done.stderr[-2000:])
