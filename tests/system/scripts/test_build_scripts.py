"""What the build and the upgrade do with bad downloads and new releases. Nothing is compiled."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

from support import CHECKOUT

NEW = "99.0.0"

UNPACK_LIBOQS = """\
#!/bin/bash
. "$(dirname "$0")/lib/common.sh"
for part in packages download; do . "$ROOT/scripts/lib/$part.sh"; done
show() { unpack_liboqs; cat "$SCRATCH/liboqs/oqs.h"; }
once "$CACHE/$1" show
"""

NEED_S2N = """\
#!/bin/bash
. "$(dirname "$0")/lib/common.sh"
for part in packages download s2n_bignum; do . "$ROOT/scripts/lib/$part.sh"; done
need_s2n_bignum
echo "prefix '$S2N_PREFIX'"
"""


class ScriptsTestCase(unittest.TestCase):
    """A copy of the scripts, with a cache of its own."""

    def setUp(self):
        self.folder = folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.copy, self.offline, self.cache = folder / "pq5", folder / "offline", folder / "cache"
        self.offline.mkdir()
        for part in ("scripts", "iterator-patches"):
            shutil.copytree(CHECKOUT / part, self.copy / part)
        (self.copy / "scripts/test").write_text('#!/bin/sh\necho "tests: $*" >&2\n')
        self.pins = self.copy / "scripts/pins"
        self.env = {**os.environ, "PQ5_OFFLINE": str(self.offline), "PQ5_CACHE": str(self.cache)}

    def script(self, name, *arguments):
        command = [self.copy / "scripts" / name, *arguments]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)

    def assertNothingLeft(self):
        self.assertFalse((self.copy / "build").exists())
        self.assertEqual([path for path in self.cache.glob("*") if path.suffix != ".lock"], [])


class UnboundReleases(ScriptsTestCase):
    def new_release(self, edit=str):
        """The current source, with val_secalgo.c edited. Gives the tarball's hash."""
        source = self.offline / NEW
        skipped = shutil.ignore_patterns("testdata", "contrib", ".complete")
        shutil.copytree(os.environ["PQ5_UNBOUND_SOURCE"], source, ignore=skipped)
        for generated in ("configlexer.c", "configparser.c", "configparser.h"):
            (source / "util" / generated).touch()
        edited = source / "validator/val_secalgo.c"
        edited.write_text(edit(edited.read_text()))
        tarball = self.offline / f"unbound-{NEW}.tar.gz"
        with tarfile.open(tarball, "w:gz", compresslevel=0) as archive:
            archive.add(source, "unbound")
        return hashlib.sha256(tarball.read_bytes()).hexdigest()

    def test_a_missing_download_is_named(self):
        done = self.script("build")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"unbound_[\d.]+\.orig\.tar\.gz is not in the offline folder")
        self.assertNothingLeft()

    def test_a_wrong_hash_is_named(self):
        version = re.search(r"UNBOUND_VERSION=(.*)", self.pins.read_text())[1]
        (self.offline / f"unbound-{version}.tar.gz").write_text("not Unbound")
        done = self.script("build")
        self.assertEqual(done.returncode, 1)
        self.assertIn(f"wrong SHA-256 for {self.offline}/unbound-{version}.tar.gz", done.stderr)
        self.assertNothingLeft()

    def test_an_update_moves_the_pins_only_with_the_right_hash(self):
        digest, before = self.new_release(), self.pins.read_text()
        self.assertIn("wrong SHA-256", self.script("update-unbound", NEW, "0" * 64).stderr)
        self.assertEqual(self.pins.read_text(), before)

        done = self.script("update-unbound", NEW, digest, "unit")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("tests: unit", done.stderr)
        self.assertIn(f"UNBOUND_VERSION={NEW}\nUNBOUND_SHA256={digest}\n", self.pins.read_text())

    def test_an_update_stops_at_a_new_use_of_nsec3(self):
        use = "int is_hashed(int t)\n{\n\treturn t == LDNS_RR_TYPE_NSEC3;\n}\n"
        digest = self.new_release(lambda text: text + use)
        done = self.script("update-unbound", NEW, digest)
        self.assertEqual(done.returncode, 1)
        self.assertIn("validator/val_secalgo.c:is_hashed", done.stderr)
        self.assertNotIn("tests:", done.stderr)

    def test_an_update_refreshes_a_patch_whose_context_changed(self):
        series = "".join(map(Path.read_text, sorted(self.copy.glob("iterator-patches/*.patch"))))
        outer_context = re.search(r"\+\+\+ b/validator/val_secalgo.c\n@@.*\n (.+\n)", series)[1]
        digest = self.new_release(lambda text: text.replace(outer_context, "REWORDED\n", 1))

        done = self.script("update-unbound", NEW, digest)
        self.assertEqual(done.returncode, 0, done.stderr)
        (name,) = re.findall(r"refreshed (\S+)", done.stderr)
        before, after = (
            (top / "iterator-patches" / name).read_text() for top in (CHECKOUT, self.copy)
        )
        self.assertIn("REWORDED", after)
        self.assertEqual(after.partition("--- a/")[0], before.partition("--- a/")[0])


class LiboqsCrate(ScriptsTestCase):
    """A script stands in for cargo, and a tiny crate for that of liboqs's makers."""

    NAME = f"oqs-sys-{NEW}+liboqs-{NEW}.crate"

    def setUp(self):
        super().setUp()
        self.crate, header = self.folder / self.NAME, self.folder / "oqs.h"
        header.write_text("from the crate")
        with tarfile.open(self.crate, "w:gz") as archive:
            archive.add(header, "oqs-sys/liboqs/oqs.h")
        with self.pins.open("a") as pins:
            pins.write(f"LIBOQS_VERSION={NEW}\nLIBOQS_CRATE_VERSION={NEW}\n")
            pins.write(f"LIBOQS_CRATE_SHA256={hashlib.sha256(self.crate.read_bytes()).hexdigest()}")
        fetched = "$HOME/.cargo/registry/cache"
        cargo = f"#!/bin/sh\nmkdir -p {fetched} && mv {self.crate} {fetched}\n"
        for path, text in [("cargo", cargo), ("pq5/scripts/unpack", UNPACK_LIBOQS)]:
            (self.folder / path).write_text(text)
            (self.folder / path).chmod(0o755)
        self.env = {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "PQ5_CACHE": str(self.cache),
        }

    def assertRefused(self, message):
        done = self.script("unpack", "a")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, message)
        self.assertNothingLeft()

    def test_it_is_downloaded_once(self):
        for folder in "ab":
            done = self.script("unpack", folder)
            self.assertEqual(done.stdout, "from the crate", done.stderr)

    def test_an_offline_folder_needs_no_cargo(self):
        self.crate.rename(self.offline / self.NAME)
        self.env["PQ5_OFFLINE"] = str(self.offline)
        self.assertEqual(self.script("unpack", "a").stdout, "from the crate")

    def test_another_crate_is_refused(self):
        self.crate.write_text("not liboqs")
        self.assertRefused("wrong SHA-256 for the download of oqs-sys")

    def test_a_failed_download_is_named(self):
        self.crate.unlink()
        self.assertRefused("could not download oqs-sys.* with cargo")


class S2nBignum(ScriptsTestCase):
    def need_it(self, macros):
        """A script stands in for the compiler, and prints what its processor's macros become."""
        for path, text in [("cc", f"#!/bin/sh\necho {macros}\n"), ("pq5/scripts/need", NEED_S2N)]:
            (self.folder / path).write_text(text)
            (self.folder / path).chmod(0o755)
        self.env["CC"] = str(self.folder / "cc")
        return self.script("need")

    def test_an_offline_folder_without_it_still_builds_and_says_so(self):
        done = self.need_it("1 __AARCH64EL__ 1")
        self.assertEqual(done.stdout, "prefix ''\n")
        self.assertRegex(done.stderr, r"aws-lc-sys-[\d.]+crate is not in the offline folder")

    def test_other_processors_do_not_look_for_it(self):
        done = self.need_it("__x86_64__ __AARCH64EL__ 1")
        self.assertEqual((done.stdout, done.stderr), ("prefix ''\n", ""))

    def test_another_crate_is_refused(self):
        version = re.search(r"AWS_LC_CRATE_VERSION=(.*)", self.pins.read_text())[1]
        (self.offline / f"aws-lc-sys-{version}.crate").write_text("not AWS-LC")
        done = self.need_it("__x86_64__ 1 1")
        self.assertEqual(done.returncode, 1)
        self.assertIn("wrong SHA-256", done.stderr)
        self.assertNothingLeft()


class Skips(unittest.TestCase):
    """What tests/run.py makes of a program that skips."""

    def test_missing_vectors_fail_ci_only_where_their_folder_exists(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        program, absent = folder / "program", folder / "absent"
        for vectors, missing, status in [
            (absent, absent / "a.json", 0),
            (folder, folder / "a.json", 1),
            (absent, "something else", 1),
        ]:
            lines = f"SKIPPED tests: missing {missing}\n1 passed, 0 failed, 1 skipped"
            program.write_text(f"#!/bin/sh\necho '{lines}'\n")
            program.chmod(0o755)
            command = [sys.executable, CHECKOUT / "tests/run.py", "--jobs=1", "--unit", program]
            for policy in ("features", "none"):
                done = subprocess.run(
                    [*command, "--logs", folder / "logs"],
                    env={**os.environ, "PQ5_VECTORS": str(vectors), "PQ5_SKIPS": policy},
                    capture_output=True,
                    text=True,
                    check=False,
                )
                self.assertEqual(done.returncode, status, done.stdout)
                self.assertRegex(done.stdout, f"(skipped|may not skip): tests: missing {missing}")


class DebianControl(unittest.TestCase):
    def test_build_depends_are_the_packages_that_the_scripts_install(self):
        lists = '. scripts/lib/packages.sh && echo "${BUILD_PACKAGES[@]}" "${DEB_PACKAGES[@]}"'
        installed = subprocess.check_output(["bash", "-c", lists], cwd=CHECKOUT, text=True).split()
        control = (CHECKOUT / "debian/control").read_text()
        field = re.search(r"(?m)^Build-Depends:(.*(\n .*)*)", control)[1]
        providers = {
            "debhelper-compat": "debhelper",
            "dh-sequence-python3": "dh-python",
            "python3": "python3-venv",
        }
        names = (item.split()[0] for item in field.split(","))
        implied = {"build-essential", "gcc", "libc6-dev", "make", "patch"}
        self.assertEqual({providers.get(name, name) for name in names}, set(installed) - implied)
