"""pq5-check as pip installs it. This module needs the package index, so it enters no namespace."""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
import unittest
from pathlib import Path

from pq5lab.programs import locations, process

CHECKOUT = Path(__file__).resolve().parents[3]


@unittest.skipIf(os.environ.get("PQ5_OFFLINE"), "this build has no package index")
class Installed(unittest.TestCase):
    """The other requirements are those of the lab, which this interpreter has."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target"]
        process.run([*pip, cls.folder / "plain", CHECKOUT, "pynacl"])
        process.run([*pip, cls.folder / "extra", *project["optional-dependencies"]["schemes"]])

    def run_tool(self, name, *arguments, extra=False):
        """With no pq5 staged, and so without its liboqs."""
        folders = [self.folder / "plain", *[self.folder / "extra"] * extra]
        environment = {"PATH": os.defpath, "PYTHONPATH": os.pathsep.join(map(str, folders))}
        command = [self.folder / "plain/bin" / name, *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def check(self, *arguments, extra=False):
        options = ["--timeout=180", "--unbound", locations.staged("unbound"), "--json", "-"]
        done = self.run_tool("pq5-check", *options, *arguments, extra=extra)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return done, {row["feature"]: row["state"] for row in json.loads(done.stdout)["matrix"]}

    def test_both_tools_have_the_version_of_the_c_build(self):
        for name in ("pq5-check", "pq5-report"):
            built = process.run([locations.staged(name), "--version"]).stdout
            self.assertEqual(self.run_tool(name, "--version").stdout, built)

    def test_mldsa_and_nsec5_need_no_extra_and_a_missing_scheme_is_named(self):
        done, states = self.check("support/mldsa", "support/nsec5", "signature/falcon512/valid")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(states.pop("falcon512"), "untested")
        self.assertEqual(list(states.values()), ["validated"] * 6)
        self.assertRegex(done.stderr, r"Untested: falcon512\n.*pip install .*\[schemes\]")

    def test_the_extra_signs_with_the_other_families(self):
        wanted = ("falcon512", "dilithium3", "sphincs-sha2-128f")
        _, states = self.check(*(f"support/{name}" for name in wanted), extra=True)
        self.assertEqual(states, dict.fromkeys(wanted, "validated"))
