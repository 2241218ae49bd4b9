"""What pq5-check offers to those whose resolver fails some case."""

import json
import os
import re
import shlex
import signal
import unittest
from xml.etree import ElementTree

import dns.dnssec
import dns.zone

import support  # noqa: F401
from pq5lab.check import saving
from pq5lab.check.selection import select
from pq5lab.check.suite import Suite
from pq5lab.lab import Lab
from pq5lab.programs import locations, process

LAX = ["val-sig-skew-min: 9999999", "val-sig-skew-max: 9999999"]
EXPIRED, VALID = "signature/ed25519/expired", "signature/ed25519/valid"
PREMATURE = "validity/ecdsap256sha256/begins-in-two-days"


def command(*arguments):
    options = [f"--option={line}" for line in LAX]
    stock = locations.stock("unbound")
    return [
        locations.staged("pq5-check"),
        "--timeout=180",
        "--unbound",
        stock,
        *options,
        *arguments,
    ]


def check(*arguments):
    return process.run(command(*arguments), check=False)


def replay(path):
    return process.run([os.environ["PQ5_TESTBOUND"], "-p", path], cwd=path.parent, check=False)


class FailureTestCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.lab = cls.enterClassContext(Lab())

    def setUp(self):
        self.folder = self.lab.folder("test")


class KnownFailures(FailureTestCase):
    def test_only_new_failures_fail(self):
        known, junit = self.folder / "known", self.folder / "junit.xml"
        self.assertEqual(check("--write-known-failures", known, EXPIRED, VALID).returncode, 1)
        self.assertEqual(known.read_text().splitlines()[1:], [EXPIRED])

        done = check("--known-failures", known, "--junit", junit, "--json", "-", EXPIRED, VALID)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("1 failed (1 known)", done.stderr)
        failed = [case for case in json.loads(done.stdout)["cases"] if case["status"] == "fail"]
        self.assertEqual([(case["name"], case["known"]) for case in failed], [(EXPIRED, True)])
        self.assertIsNone(ElementTree.parse(junit).find(".//failure"))
        self.assertEqual(ElementTree.parse(junit).getroot().get("failures"), "0")

        before = known.read_text()
        done = check("--known-failures", known, "--write-known-failures", known, PREMATURE)
        self.assertEqual(done.returncode, 1)
        self.assertEqual(known.read_text(), f"{before}{PREMATURE}\n")

    def test_entries_that_pass_or_are_gone_are_reported_and_allowed(self):
        known = self.folder / "known"
        lines = ["\ufeff# ours", "", f" {VALID.upper()} # at times", "signature/*/exp*", "old/case"]
        known.write_bytes("\r\n".join([*lines, PREMATURE]).encode())
        done = check("--known-failures", known, "--tap", "-", EXPIRED, VALID)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(f"now pass:\n  {VALID}\n\n", done.stderr)
        self.assertIn("name no case:\n  old/case\n\n", done.stderr)
        self.assertIn(f"{EXPIRED} # TODO known failure", done.stdout)

    def test_a_file_that_is_no_such_list_is_refused(self):
        known = self.folder / "known"
        self.assertIn(f"{known}: No such file", check("--known-failures", known).stderr)
        known.write_text(f"{VALID}\n{{\n")
        done = check("--known-failures", known)
        self.assertEqual(done.returncode, 2)
        self.assertIn(f"{known}:2: ", done.stderr)


class Evidence(FailureTestCase):
    def test_a_failure_is_shown_saved_and_kept(self):
        tool = self.lab.spawn(command("--keep", "--save", self.folder / "saved", EXPIRED))
        tool.wait_for_log("Serving until")
        sent, log = re.search("servers sent:(.*)resolver's log:(.*)", tool.log(), re.S).groups()
        self.assertRegex(sent, r"expired.ed25519.example. 300 IN RRSIG A 15 3 300 \d+")
        self.assertIn("ed25519.example. 300 IN DNSKEY 257 3 15", sent)
        self.assertRegex(log, "info: .* expired.ed25519.example. A IN NOERROR")

        line = re.search(f"^# {EXPIRED}\n(.*)", tool.log(), re.M)[1]
        self.assertRegex(process.run(shlex.split(line)).stdout, "flags: qr rd ra ad;")
        tool.signal(signal.SIGINT)
        self.assertEqual(tool.wait(), 1, tool.log())

        saved = self.folder / "saved/signature-ed25519-expired"
        for name in (".", "example.", "ed25519.example."):
            file = saved / ("root.zone" if name == "." else f"{name}zone")
            zone = dns.zone.from_file(str(file), name, relativize=False)
            keys = zone.find_rrset(name, "DNSKEY")
            dns.dnssec.validate(keys, zone.find_rrset(name, "RRSIG", "DNSKEY"), {keys.name: keys})

        scenario = saved / "scenario.rpl"
        self.assertEqual(replay(scenario).returncode, 0)
        scenario.write_text(
            scenario.read_text().replace("server:", "\n".join(["server:", *LAX]), 1)
        )
        self.assertIn("testbound: not matched", replay(scenario).stderr)

    def test_scenarios_of_every_kind_pass_on_a_sound_resolver(self):
        selection = select(
            [
                "denial/nsec5-p256/cname-into-child/whole",
                "denial/nsec3/opt-out-child/whole",
                "chain/mldsa44/ds-altered",
                "flags/ecd*/servfail-after-cd",
                "rollover/ecd*/retired-zsk",
                "rfc5011/revoked-key-returns",
                "anchor/child-of-an-island",
            ]
        )
        suite = Suite(self.lab, selection)
        suite.build(selection.cases)
        self.assertEqual(len(suite.trials), 7)
        for name, trial in suite.trials.items():
            with self.subTest(name):
                saving.save_case(self.folder / name, name, trial, suite)
                scenario = self.folder / name / "scenario.rpl"
                self.assertNotIn("MATCH question rcode", scenario.read_text())
                done = replay(scenario)
                self.assertEqual(done.returncode, 0, done.stderr[-2000:])
