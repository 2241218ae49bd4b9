"""What the build and the upgrade do with bad downloads and new releases. Nothing is compiled."""

import hashlib
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

from support import CHECKOUT

NEW = "99.0.0"

NEED_LIBOQS = """\
#!/bin/bash
. "$(dirname "$0")/lib/common.sh"
for part in packages download liboqs; do . "$ROOT/scripts/lib/$part.sh"; done
need_liboqs
echo "$LIBOQS_PREFIX"
"""
TINY_LIBOQS = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.13)\nproject(oqs NONE)\n"
    "install(FILES oqs.h DESTINATION include/oqs)\n",
    "oqs.h": "tagged",
    "tests/ACVP_Vectors/ML-DSA-sigVer-FIPS204/vectors.json": "{}",
}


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
    def new_release(self, edit=str, version=NEW):
        """The current source, with val_secalgo.c edited. Gives the tarball's hash."""
        source = self.offline / version
        skipped = shutil.ignore_patterns("testdata", "contrib", ".complete")
        shutil.copytree(os.environ["PQ5_UNBOUND_SOURCE"], source, ignore=skipped)
        for generated in ("configlexer.c", "configparser.c", "configparser.h"):
            (source / "util" / generated).touch()
        edited = source / "validator/val_secalgo.c"
        edited.write_text(edit(edited.read_text()))
        tarball = self.offline / f"unbound-{version}.tar.gz"
        with tarfile.open(tarball, "w:gz", compresslevel=0) as archive:
            archive.add(source, "unbound")
        return hashlib.sha256(tarball.read_bytes()).hexdigest()

    def test_a_missing_download_is_named(self):
        done = self.script("build")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"unbound_[\d.]+\.orig\.tar\.gz is not in the offline folder")
        self.assertNothingLeft()

    def test_a_wrong_hash_is_named(self):
        version = self.pins.read_text().split("UNBOUND_RELEASES=(")[1].split(":")[0].strip()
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
        current = before.split("UNBOUND_RELEASES=(\n")[1].splitlines()[0]
        self.assertIn(f"(\n    {NEW}:{digest}\n{current}\n)", self.pins.read_text())

    def test_an_update_stops_at_a_new_use_of_nsec3(self):
        use = "int is_hashed(int t)\n{\n\treturn t == LDNS_RR_TYPE_NSEC3;\n}\n"
        digest = self.new_release(lambda text: text + use)
        done = self.script("update-unbound", NEW, digest)
        self.assertEqual(done.returncode, 1)
        self.assertIn("validator/val_secalgo.c:is_hashed", done.stderr)
        self.assertNotIn("tests:", done.stderr)

    def test_an_update_refreshes_a_patch_that_then_fits_both_releases(self):
        old = "98.0.0"
        pin = f"{old}:{self.new_release(version=old)}"
        self.pins.write_text(re.sub(r"[\d.]+:\w{64}", pin, self.pins.read_text()))
        series = "".join(map(Path.read_text, sorted(self.copy.glob("iterator-patches/*.patch"))))
        outer_context = re.search(r"\+\+\+ b/validator/val_secalgo.c\n@@.*\n (.+\n)", series)[1]
        digest = self.new_release(lambda text: text.replace(outer_context, "REWORDED\n", 1))

        done = self.script("update-unbound", NEW, digest)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("warning", done.stderr)
        (name,) = re.findall(r"refreshed (\S+)", done.stderr)
        before, after = (
            (top / "iterator-patches" / name).read_text() for top in (CHECKOUT, self.copy)
        )
        self.assertIn("REWORDED", after)
        self.assertEqual(after.partition("--- a/")[0], before.partition("--- a/")[0])
        for version in (NEW, old):
            done = self.script("patch-tree", "check", version)
            self.assertEqual(done.returncode, 0, done.stderr)


class LiboqsFromGit(ScriptsTestCase):
    """Cargo fails, and a local repository stands in for that of liboqs's makers."""

    def setUp(self):
        super().setUp()
        tools, self.origin = self.folder / "bin", self.folder / "liboqs"
        self.write(tools / "cargo", "#!/bin/sh\nexit 1\n").chmod(0o755)
        self.write(self.copy / "scripts/need-liboqs", NEED_LIBOQS).chmod(0o755)
        self.env = {
            "PATH": f"{tools}:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "PQ5_CACHE": str(self.cache),
        }
        for name, text in TINY_LIBOQS.items():
            self.write(self.origin / name, text)
        self.git("init")
        pinned = self.commit()
        self.git("tag", "-m", "release", NEW)
        self.write(self.origin / "oqs.h", "later")
        self.later = self.commit()
        with self.pins.open("a") as pins:
            pins.write(f"LIBOQS_GIT={self.origin.as_uri()}\n")
            pins.write(f"LIBOQS_VERSION={NEW}\nLIBOQS_COMMIT={pinned}\n")

    def write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
        return subprocess.check_output(
            command, cwd=self.origin, env=self.env, stderr=subprocess.DEVNULL, text=True
        ).strip()

    def commit(self):
        self.git("add", ".")
        self.git("commit", "-m", "change")
        return self.git("rev-parse", "HEAD")

    def assertRefused(self, message):
        done = self.script("need-liboqs")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, message)
        self.assertNothingLeft()

    def test_the_pinned_commit_is_built_once(self):
        done = self.script("need-liboqs")
        self.assertEqual(done.returncode, 0, done.stderr)
        prefix = Path(done.stdout.strip())
        self.assertEqual((prefix / "include/oqs/oqs.h").read_text(), "tagged")
        self.assertTrue((prefix / "share/acvp/ML-DSA-sigVer-FIPS204/vectors.json").exists())
        self.assertEqual([path for path in self.cache.iterdir() if path.is_dir()], [prefix])
        self.git("tag", "--delete", NEW)
        self.assertEqual(self.script("need-liboqs").stdout, done.stdout)

    def test_a_tag_that_has_moved_is_refused(self):
        self.git("tag", "--force", NEW)
        self.assertRefused(f"wrong commit for liboqs {NEW}: expected .*, found {self.later}")

    def test_a_missing_tag_is_named(self):
        self.git("tag", "--delete", NEW)
        self.assertRefused(f"could not download oqs-sys.* nor tag {NEW} of file:")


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
