"""scripts/lint refuses an include against the layers, and a folder that is too full."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import CHECKOUT


class Layers(unittest.TestCase):
    def setUp(self):
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(CHECKOUT / "scripts", self.top / "scripts")
        for folder in ("crypto", "crypto/sign", "dns", "transport", "validator", "plugin"):
            self.write(f"{folder}/a.h")

    def write(self, name, text=""):
        (self.top / name).parent.mkdir(parents=True, exist_ok=True)
        (self.top / name).write_text(text)
        return name

    def findings(self, name, script="layers"):
        command = [self.top / "scripts" / script, name]
        done = subprocess.run(command, cwd=self.top, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 1 if done.stderr else 0, done.stderr)
        return done.stderr

    def test_an_include_may_only_point_down(self):
        for layer, header, finding in [
            ("dns", '"crypto/a.h"', None),
            ("dns", "<stdio.h>", None),
            ("authority", '"crypto/sign/a.h"', None),
            ("plugin", '"validator/val_kentry.h"', None),
            ("crypto", '"dns/a.h"', "crypto/ may not include dns/a.h"),
            ("crypto", "<dns/a.h>", "crypto/ may not include dns/a.h"),
            ("crypto", '"crypto/../dns/a.h"', "from the top of the tree"),
            ("transport", '"validator/a.h"', "transport/ may not include"),
            ("validator", '"transport/a.h"', "validator/ may not include"),
            ("authority", '"validator/a.h"', "authority/ may not include"),
            ("validator", '"validator/val_kentry.h"', "val_kentry.h of Unbound"),
            ("tests", '"config.h"', "config.h of Unbound"),
            ("plugin", '"crypto/sign/a.h"', "secret keys"),
        ]:
            with self.subTest(layer=layer, header=header):
                name = self.write(f"{layer}/b.c", f"/* b */\n#include {header}\n")
                expected = f"^{name}:2: .*{finding}" if finding else r"\A\Z"
                self.assertRegex(self.findings(name), expected)

    def test_the_labs_signer_stands_without_its_server(self):
        name = self.write("lab/pq5lab/signer/a.py", "from pq5lab.server.server import Exchange\n")
        self.assertIn(f"{name}:1: the lab's signer may not import", self.findings(name))

    def test_a_folder_holds_twenty_sources(self):
        for number in range(19):
            self.write(f"dns/{number}.c")
        self.write("dns/local.mk")
        self.assertEqual(self.findings("dns/a.h"), "")
        self.write("dns/last.py")
        self.assertIn("dns: 21 sources", self.findings("dns/a.h"))

    def test_lint_runs_the_check(self):
        with (self.top / "scripts/lib/packages.sh").open("a") as packages:
            packages.write("need_packages() { :; }\nclang-format() { :; }\n")
        name = self.write("crypto/b.h", '#include "dns/a.h"\n')
        self.assertIn("findings from layers", self.findings(name, "lint"))
