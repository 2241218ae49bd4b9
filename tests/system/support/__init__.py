"""What system tests share. Importing it moves the test process into its own network namespace."""

import itertools
import os
import unittest
from pathlib import Path

from pq5lab.lab import Lab
from pq5lab.programs import locations, namespace
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, Unbound
from pq5lab.server.hierarchy import Hierarchy

CHECKOUT = Path(__file__).resolve().parents[3]

_serial = itertools.count()

namespace.enter()


def fresh_origin(under=""):
    return f"z{next(_serial)}.{under}"


def anchor_for(zone):
    return f'trust-anchor: "{zone.ds()[0]}"\n'


def vector_file(name):
    """A file of the third-party test data. Skips the test where that is missing."""
    path = Path(os.environ.get("PQ5_VECTORS") or CHECKOUT / "../shared/vectors") / name
    if not path.exists():
        raise unittest.SkipTest(f"no test vectors at {path}: set PQ5_VECTORS")
    return path


class LabTestCase(unittest.TestCase):
    """Gives a class one `lab`, and in it a `tree` with a signed root.

    A crash, a sanitizer report or a hook's exception fails the test during which it happened.
    """

    @classmethod
    def setUpClass(cls):
        cls.lab = cls.enterClassContext(Lab())
        cls.tree = Hierarchy(cls.lab)

    def tearDown(self):
        self.lab.check()

    @classmethod
    def start_unbound(cls, options="", stock=False, world=None):
        """A resolver for `tree` that runs until it is stopped or the class is done."""
        binary = locations.stock("unbound") if stock else None
        return Unbound(cls.lab, world or cls.tree.world(), PATIENT_OPTIONS + options, binary)

    def assertSecure(self, reply, rcode="NOERROR"):
        self.assertEqual((reply.verdict, reply.rcode), ("secure", rcode), reply)

    def assertInsecure(self, reply, rcode="NOERROR"):
        self.assertEqual((reply.verdict, reply.rcode), ("insecure", rcode), reply)

    def assertBogus(self, reply, reason="", ede=None):
        """SERVFAIL from the validator, not from a dead server. `reason` is a regular expression."""
        self.assertEqual(reply.rcode, "SERVFAIL", reply)
        codes = {code for code, _ in reply.extended_errors}
        self.assertTrue(codes & (set(range(5, 13)) if ede is None else {ede}), reply)
        if reason:
            self.assertRegex(reply.reason, reason)
