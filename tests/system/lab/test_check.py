"""pq5-check as its users run it. Above all, it can fail."""

import fnmatch
import json
import unittest
from xml.etree import ElementTree

import dns.edns
import dns.flags

import support  # noqa: F401
from pq5lab.check import reports
from pq5lab.check.examiner import Examiner
from pq5lab.check.model import BOGUS, SECURE, Question, Run, Status, Trial
from pq5lab.check.selection import select
from pq5lab.check.site import Site, label_of
from pq5lab.check.suite import Suite
from pq5lab.endpoint import Endpoint
from pq5lab.lab import Lab, free_port
from pq5lab.programs import locations, process
from pq5lab.programs.client import Client
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, Unbound
from pq5lab.server.hierarchy import World
from pq5lab.server.server import Server
from pq5lab.signer import Nsec5, Zone
from pq5lab.signer.vrf import VRFS

SAMPLE = ["signature/ecdsap256sha256/[vae]", "signature/mldsa44", "denial/nsec3/*child/whole"]
NO_VALIDATION = 'module-config: "iterator"'
BIND = ["--bind=named", "--option", "resolver-query-timeout 30000;"]
POWERDNS = ["--powerdns=pdns_recursor"]

START_SCRIPT = f"""\
cat > "$PQ5_WORK/conf" <<END
server:
interface: 127.0.0.1@5353
username: ""
pidfile: ""
use-syslog: no
do-ip6: no
do-not-query-localhost: no
root-hints: "$PQ5_ROOT_HINTS"
trust-anchor-file: "$PQ5_TRUST_ANCHOR"
$2
{PATIENT_OPTIONS}
END
exec "$1" -d -c "$PQ5_WORK/conf"
"""


def command(*arguments):
    return [locations.staged("pq5-check"), "--timeout=180", *arguments]


def check(*arguments):
    return process.run(command(*arguments), check=False)


class CheckTestCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.lab = cls.enterClassContext(Lab())
        cls.pq5, cls.stock = locations.staged("unbound"), locations.stock("unbound")

    def report(self, status, *arguments):
        """The state of each feature and the status of each case."""
        done = check("--json", "-", *arguments)
        self.assertEqual(done.returncode, status, done.stderr)
        document = json.loads(done.stdout)
        states = {row["feature"]: row["state"] for row in document["matrix"]}
        return states, {case["name"]: case["status"] for case in document["cases"]}

    def assertControlsPass(self, *arguments):
        states, cases = self.report(0, *arguments, *SAMPLE)
        self.assertEqual(states, {"ecdsap256sha256": "validated", "mldsa44": "unsupported"})
        for name, status in cases.items():
            self.assertEqual(status, "skip" if "signature/mldsa44" in name else "pass", name)


class Verdicts(CheckTestCase):
    def test_stock_unbound_passes_the_controls_and_skips_the_rest(self):
        states, cases = self.report(0, "--unbound", self.stock, "--option", "val-max-restart: 0")
        validated = {name for name, state in states.items() if state == "validated"}
        self.assertEqual(len(validated), 8)
        self.assertFalse([name for name in validated if not name.startswith(("rsa", "ec", "ed"))])
        for case in select().cases:
            runs = validated.issuperset(set(case.needs) - {"islands", "managed"})
            self.assertIn(cases[case.name], ("pass", "differs") if runs else ("skip",), case.name)
        self.assertEqual(cases["validity/ecdsap256sha256/expired-minutes-ago"], "differs")
        self.assertLess(list(cases.values()).count("differs"), 20)

    def test_options_that_weaken_validation_fail(self):
        for option, case in (
            ("harden-dnssec-stripped: no", "anchor/zone-unsigned"),
            ("ignore-cd-flag: yes", "flags/ecdsap256sha256/cd-gets-bogus-data"),
            (NO_VALIDATION, "support/mandatory"),
        ):
            with self.subTest(option):
                chosen = "support/mldsa44" if option == NO_VALIDATION else case
                _, cases = self.report(1, "--unbound", self.stock, "--option", option, chosen)
                self.assertEqual([name for name in cases if cases[name] == "fail"], [case])

    def test_a_lacking_scheme_is_expected_to_be_insecure(self):
        anchor = f'trust-anchor: "mldsa44.example. DS 1 13 2 {"00" * 32}"'
        done = check("--unbound", self.stock, "--option", anchor, "support/mldsa44")
        self.assertRegex(done.stdout, "expected: +insecure .*\n +received: +bogus")

    def test_require(self):
        arguments = ["--require", "MLDSA44", "--require", "nsec5", "support/ed448"]
        for binary, status, outcome in ((self.pq5, 0, "pass"), (self.stock, 1, "fail")):
            _, cases = self.report(status, "--unbound", binary, *arguments)
            required = [status for name, status in cases.items() if name.startswith("require/")]
            self.assertEqual(required, [outcome] * 4)

    def test_without_validation_nothing_passes_and_require_fails(self):
        arguments = ["--unbound", self.pq5, "--option", NO_VALIDATION, *SAMPLE]
        states, cases = self.report(1, *arguments, "--require", "ecdsap256sha256")
        self.assertEqual(set(states.values()), {"unsupported"})
        self.assertEqual(cases.pop("require/ecdsap256sha256"), "fail")
        self.assertEqual({s for name, s in cases.items() if "support/" not in name}, {"skip"})
        self.assertIn("validated nothing", check(*arguments).stdout)

    def test_a_resolver_that_passes_on_bogus_data_is_broken(self):
        options = ["--option", "val-permissive-mode: yes"]
        states, _ = self.report(1, "--unbound", self.pq5, *options, "support/mldsa44")
        self.assertEqual(states, {"mldsa44": "broken"})

    def test_a_failure_shows_in_every_format(self):
        junit, tap = self.lab.directory / "junit.xml", self.lab.directory / "results.tap"
        lax = ["--option", "val-sig-skew-min: 9999999", "--option", "val-sig-skew-max: 9999999"]
        done = check(
            "--unbound", self.pq5, *lax, "--junit", junit, "--tap", tap, "signature/mldsa44/[ve]"
        )
        self.assertEqual(done.returncode, 1)
        suites = ElementTree.parse(junit).getroot()
        self.assertEqual((suites.get("tests"), suites.get("failures")), ("3", "1"))
        self.assertIn("1..3\nok 1 - support/mldsa44\nok 2 - ", tap.read_text())
        self.assertIn("\nnot ok 3 - signature/mldsa44/expired\n", tap.read_text())
        for text in (done.stdout, tap.read_text(), suites.find(".//failure").text):
            self.assertRegex(text, "rule: +RFC 4035 section 5.3.1")
            self.assertRegex(text, "question: +expired.mldsa44.example. A")
            self.assertRegex(text, "expected: +bogus")
            self.assertRegex(text, "received: +secure")

    def test_policy_is_reported_apart(self):
        arguments = ["--unbound", self.pq5, "--option", "harden-pq-downgrade: no", "downgrade/ml"]
        self.assertEqual(set(self.report(0, *arguments)[1].values()), {"pass", "differs"})
        strict = self.report(1, "--strict-policy", *arguments, "validity/ec*/expired-min")[1]
        self.assertEqual(strict.pop("validity/ecdsap256sha256/expired-minutes-ago"), "differs")
        self.assertEqual(set(strict.values()), {"pass", "fail"})

    def test_the_libraries_schemes_by_name(self):
        rows = ["--algorithm", "249=oqs:MAYO-2", "--algorithm", "202=openssl:ED448"]
        states = self.report(0, "--unbound", self.pq5, *rows, "signature/o*:*/altered")[0]
        self.assertEqual(states, {"oqs:mayo-2": "validated", "openssl:ed448": "validated"})

    def test_a_scheme_on_another_number(self):
        arguments = ["--unbound", self.pq5, "--algorithm", "17=falcon512", "--require", "17"]
        self.assertEqual(
            self.report(0, *arguments, "signature/falcon512/a")[0], {"falcon512": "validated"}
        )


class OtherResolvers(CheckTestCase):
    def test_each_launcher(self):
        for resolver in (BIND, ["--knot=kresd"], POWERDNS):
            with self.subTest(resolver):
                self.assertControlsPass(*resolver, "--exclude", "wildcard-cname")

    def test_on_an_unprivileged_port(self):
        for resolver in (["--unbound", self.stock], BIND, POWERDNS):
            with self.subTest(resolver):
                self.assertControlsPass(*resolver, "--port", str(free_port()), "--exclude", "cname")

    def test_a_forwarding_resolver_passes_the_cases_that_rest_on_order(self):
        port = ["--port", str(free_port()), "--option", "val-max-restart: 0"]
        _, cases = self.report(0, "--unbound", self.stock, *port, "primed/ecdsa", "anchor/")
        self.assertEqual(set(cases.values()), {"pass"})

    def test_a_command_that_starts_one(self):
        script = self.lab.directory / "start.sh"
        script.write_text(START_SCRIPT)
        self.assertControlsPass(
            "--address", "127.0.0.1@5353", "--start", f"sh {script} {self.stock}"
        )

    def test_anchors_below_the_root_are_the_commands_choice(self):
        script = self.lab.directory / "start.sh"
        script.write_text(START_SCRIPT.replace("$2", 'trust-anchor-file: "$PQ5_ISLAND_ANCHORS"'))
        start = ["--address", "127.0.0.1@5353", "--start", f"sh {script} {self.stock}"]
        _, cases = self.report(0, *start, "anchor/other-key", "rfc5011/new-key-unvouched")
        self.assertEqual(cases["anchor/other-key"], "pass")
        self.assertEqual(cases["rfc5011/new-key-unvouched"], "skip")

    def test_one_that_the_user_starts(self):
        folder, port = self.lab.folder("export"), free_port()
        with Lab(port) as outside:
            at = Endpoint("127.54.0.1", port)
            options = ["--address", str(at), "--port", str(port), "--export", folder, *SAMPLE]
            tool = outside.spawn(command("--require", "mldsa44", *options))
            tool.wait_for_log("Waiting")
            anchor, hints = (folder / "root.ds").read_text(), (folder / "root.hints").read_text()
            self.assertIn(anchor, tool.log())
            self.assertIn(hints, tool.log())
            world = World(Endpoint(hints.split()[-1], port), anchor.splitlines())
            Unbound(outside, world, PATIENT_OPTIONS, endpoint=at)
            self.assertEqual(tool.wait(), 0, tool.log())
            self.assertIn(" passed, 0 failed, 0 skipped", tool.log())


class Usage(CheckTestCase):
    def test_what_makes_a_run_impossible_is_named(self):
        pq5, some = f"--unbound={self.pq5}", "support/ed448"
        for arguments, message in [
            ([], "one of the arguments"),
            (["--unbound", "/no/such/unbound", some], "/no/such/unbound: no such program"),
            ([pq5, "no-such-case"], "no case matches 'no-such-case'"),
            ([pq5, "--require", "rot13"], "cannot require 'rot13'"),
            ([pq5, "--junit", "/no/such/folder/x"], "existing folder"),
            ([pq5, "--algorithm", "13=falcon512"], "relies on"),
            ([pq5, "--option", "no-such-option: yes", some], "no-such-option"),
            ([pq5, "--option", 'local-zone: "example." refuse', some], "unsigned control"),
            (["--address", "localhost"], "not ADDR or ADDR@PORT"),
            (["--address", "127.0.0.1@9", "--wait", "0.1", "--port", "5301", some], "gave up"),
            (["--address", "127.0.0.1", "--start", "sh 'x"], "No closing quotation"),
            (["--address", "127.0.0.1", "--start", " "], "the command is empty"),
            ([pq5, "--tap", "out", "--json", "./out"], "two reports cannot go to one place"),
            (["--knot=kresd", "--port", "5302", some], "port 53 only"),
        ]:
            with self.subTest(arguments):
                done = check(*arguments)
                self.assertEqual(done.returncode, 2)
                self.assertIn(message, done.stderr)
                self.assertNotIn("Traceback", done.stderr)

    def test_cases_have_distinct_names_and_a_rule(self):
        cases = select(extra=True).cases
        self.assertEqual(len({case.name for case in cases}), len(cases))
        for case in cases:
            self.assertRegex(case.rule, r"^(RFC \d+ section|NSEC5|local policy)")
        self.assertRegex(
            check("--list", "rsa/mixed").stdout, r"rule/nsec5-rsa/mixed-keys +NSEC5 rule 1"
        )

    def test_an_exclusion_that_matches_nothing_warns(self):
        done = check("--list", "--exclude", "no-such", "--exclude", "under-wildcard", "ds/")
        self.assertEqual(done.returncode, 0)
        self.assertEqual(done.stderr, "pq5-check: warning: --exclude 'no-such' matches no case\n")

    def test_a_case_has_the_same_names_whatever_else_is_selected(self):
        wanted = "denial/nsec5-*/wildcard-nodata/whole"

        def questions(*patterns):
            selection = select(patterns)
            suite = Suite(self.lab, selection)
            suite.build(selection.cases)
            return {
                name: suite.trials[name].question for name in fnmatch.filter(suite.trials, wanted)
            }

        alone = questions(wanted)
        self.assertEqual(len(alone), 3)
        self.assertEqual(questions(wanted, "dual/unassigned/valid"), alone)

    def test_cases_have_distinct_zones(self):
        cases = select(extra=True).cases
        self.assertEqual(len({label_of(case.name) for case in cases}), len(cases))

    def test_no_two_nsec5_keys_share_a_tag(self):
        site = Site(None, None, {})
        for name in VRFS:
            self.assertNotEqual(Nsec5(site.vrf(name)).tag, Nsec5(site.vrf(name, 1)).tag)


class Judging(CheckTestCase):
    """An authoritative server stands in for a faulty resolver."""

    def attempt(self, hook, accepted, control=False):
        zone = Zone("faulty.", "@ A 192.0.2.1\nwww A 192.0.2.1", keys=[])
        zone.hook = hook
        trial = Trial(Question(zone.name("www")), (accepted,), zone.origin if control else None)
        return Examiner(Client(Server(self.lab, zone).endpoint)).attempt(trial)

    def test_servfail_for_the_whole_zone_is_no_pass(self):
        def hook(exchange):
            exchange.deny("SERVFAIL", [])

        self.assertTrue(self.attempt(hook, BOGUS).passed)
        self.assertFalse(self.attempt(hook, BOGUS, control=True).passed)

    def test_the_repeated_query_counts(self):
        flags = iter([dns.flags.AD, 0])

        def hook(exchange):
            exchange.response.flags |= next(flags)

        attempt = self.attempt(hook, SECURE)
        self.assertEqual((attempt.passed, attempt.step), (False, "the repeated query"))

    def test_the_resolvers_text_cannot_break_a_report(self):
        def hook(exchange):
            error = dns.edns.EDEOption(6, "\x1b[2J</failure>\nok 2 - forged")
            exchange.response.use_edns(options=[error])

        result = self.attempt(hook, SECURE).result("case", "rule")
        self.assertEqual(result.status, Status.FAIL)
        run = Run("faulty", [], [result], 0)
        self.assertIn(
            "</failure>", ElementTree.fromstring(reports.junit(run)).findtext(".//failure")
        )
        self.assertNotIn("\nok 2", reports.tap(run))
        self.assertNotIn("\x1b", reports.summary(run))
