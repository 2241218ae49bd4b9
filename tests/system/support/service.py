"""What the tests of the resolver as a service share."""

import os
import pwd
import shutil
import subprocess
import unittest
from pathlib import Path

from pq5lab.programs import locations, process
from support.policy import PolicyTestCase

NOBODY = pwd.getpwnam("nobody")


def make_certificate(folder, name="tls"):
    """NAME.key, which only its owner reads, and NAME.pem, for the host resolver.test."""
    key, pem = folder / f"{name}.key", folder / f"{name}.pem"
    options = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=resolver.test"
    process.run(["openssl", *options.split(), "-keyout", key, "-out", pem])
    return key, pem


def make_control_keys(folder):
    """Named as by unbound-control-setup, whose RSA keys are slow to make."""
    for source in make_certificate(folder, "unbound_server"):
        shutil.copy(source, folder / f"unbound_control{source.suffix}")


def as_nobody(command):
    ids = [f"--reuid={NOBODY.pw_uid}", f"--regid={NOBODY.pw_gid}", "--clear-groups"]
    capability = ["--inh-caps=+net_bind_service", "--ambient-caps=+net_bind_service"]
    return ["setpriv", *ids, *capability, *command]


class TwoUsersTestCase(PolicyTestCase):
    """Root prepares, and `nobody` stands for the service's user. It runs the copies in `stage`."""

    @classmethod
    def setUpClass(cls):
        if os.geteuid() != 0 or subprocess.run(as_nobody(["true"]), check=False).returncode:
            raise unittest.SkipTest("a second user needs root")
        super().setUpClass()
        cls.lab.directory.chmod(0o755)
        cls.stage = cls.folder()
        (cls.stage / "sbin").mkdir(0o755)
        for name in ("unbound", "unbound-checkconf", "unbound-control"):
            shutil.copy(locations.staged(name), cls.stage / "sbin")
        if process.run(as_nobody([cls.stage / "sbin/unbound", "-V"]), check=False).returncode:
            raise unittest.SkipTest("only root can read the libraries of this build")

    @classmethod
    def folder(cls, owner=None) -> Path:
        folder = cls.lab.folder("public")
        folder.chmod(0o755)
        if owner:
            os.chown(folder, owner.pw_uid, owner.pw_gid)
        return folder
