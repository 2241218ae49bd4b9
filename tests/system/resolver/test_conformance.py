"""pq5 passes every case of pq5-check, and refuses each forgery for the right reason."""

import fnmatch
import unittest

from pq5lab.check.model import State, Status
from pq5lab.check.selection import select
from pq5lab.check.suite import Suite
from pq5lab.lab import Lab
from pq5lab.programs.client import Client
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, PQ5_OPTIONS, Unbound

# From outside, any SERVFAIL looks alike. The first pattern that fits a case's name applies.
REASONS = {
    "dual/unassigned/*": "crypto failed|unsupported or off|no signatures",
    "signature/*/expired": "signature expired",
    "signature/*/stripped": "no signatures",
    "signature/*/altered": "crypto failed",
    "denial/nsec5-*/*[cd]name*-rrsig": "EDE (10|12) ",  # a chain drops unsigned records
    "denial/nsec5-*-rrsig": "EDE 10 .*no signatures|no DNSSEC records",
    "denial/nsec5-*-proof": "EDE 12 .*(NSEC5PROOF is missing|no NSEC5 matches)",
    "*nsec5-*/nxdomain-existing-name": "next closer name exists",
    "*nsec5-*/wildcard-over-name": "next closer name exists",
    "*nsec5-*/nxdomain-under-*": "wildcard flag",
    "*nsec5-*/nxdomain-below-dname": "has a DNAME",
    "*nsec5-*/nxdomain-below-delegation": "parent's side",
    "*nsec5-*/nxdomain-end-of-span": "no NSEC5 covers",
    "*nsec5-*/nodata-parent-side": "parent's side",
    "*nsec5-*/nodata-*-type": "lists the type",
    "*nsec5-*/nodata-cname": "lists CNAME",
    "*nsec5-*/unsigned-*ds*": "lists the type",
    "*nsec5-*/unsigned-cover-without-opt-out": "not opt-out",
    "*nsec5-*/unsigned-opt-out-apex-only": "NSEC5PROOF is missing",
    "rule/*/shared-tag*": "share the key tag",
    "rule/*/proof-randomised-forgery": "next closer name exists",
    "rule/*/proof-*": "NSEC5PROOF does not verify|too many",
    "rule/*/key-missing": "no NSEC5KEY",
    "rule/*/key-unknown-algorithm": "unknown algorithm",
    "rule/*/key-*ed": "NSEC5KEY does not verify",
    "rule/*/key-*": "NSEC5KEY is malformed",
    "rule/*/unknown-flag": "no usable NSEC5",
    "ds/*/*-byte-wrong": "DS hash mismatches key",
    "dnskey/*/zsk-without-zone-flag": "EDE 11 ",
    "dnskey/*/zsk-revoked": "revoked",
    "dnskey/*/?sk-protocol-wrong": "wrong protocol",
    "validity/*/*-premature": "before inception",
    "validity/*/*-expired": "signature expired|not all NSEC3",
    "rrsig/*/labels-too-many*": "labelcount out of range",
    "rrsig/*/owner-outside-the-signer": "off-tree",
    "rrsig/*/signer-wrong-behind-a-decoy": "signer name mismatches",
    "keytag/*/flood*": "too many",
    "ds/*/withheld-with-servfail": "no DS",
    "flags/*/bogus-without-edns": "SERVFAIL",
    "rrsig/ecdsa*/algorithm-unknown": "unsupported or off",
    "*": r"EDE ([5-9]|1[0-2]) validation failure",
}

# Where the standards leave a choice, and pq5 makes another than the one that the case expects.
DIFFERENCES = (
    "aggressive/*/nsec3-makes-*",
    "dnskey/*/ksk-revoked",
    "ds/*/sha1-beside-wrong-sha256",
    "ede/*/dnskey-missing",
    "ede/*/nsec3-iterations",
    "ede/*/unsupported-digest",
    "rrsig/*/parent-signs-for-child",
    "validity/*-minutes*",
)


class Conformance(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.lab = cls.enterClassContext(Lab())
        cls.everything = select(extra=True)
        cls.suite = Suite(cls.lab, cls.everything)

    def check(self, options, selection):
        resolver = Unbound(self.lab, self.suite.world(), PQ5_OPTIONS + PATIENT_OPTIONS + options)
        run = self.suite.run("pq5", Client(resolver.endpoint, timeout=180), selection)
        resolver.stop()
        # Only OpenSSL 3.5 and later has SLH-DSA.
        optional = {s.feature.name for s in run.matrix if s.state != State.VALIDATED}
        self.assertLessEqual(optional, {"slhdsa-sha2-128s"})
        self.assertGreater(len(run.having(Status.PASS)), 400)
        for result in run.results:
            with self.subTest(result.name):
                if result.status == Status.SKIP and "slhdsa" in result.name:
                    continue
                is_open = any(fnmatch.fnmatchcase(result.name, p) for p in DIFFERENCES)
                if is_open and result.status == Status.DIFFERS:
                    continue
                self.assertEqual(result.status, Status.PASS, result)
                if result.received.startswith("bogus"):
                    pattern = next(p for p in REASONS if fnmatch.fnmatchcase(result.name, p))
                    self.assertRegex(result.received, REASONS[pattern])

    def test_every_case_with_qname_minimisation(self):
        self.check("qname-minimisation: yes\nval-max-restart: 1", self.everything)

    def test_nsec5_without_qname_minimisation(self):
        selection = select(["denial/nsec5-", "forgery/nsec5-"])
        self.check("qname-minimisation: no\nval-max-restart: 0", selection)
