"""pq5-report, on made-up files whose answers are known and on a real resolver's."""

import csv
import gzip
import io
import json
import os
import random
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np

from pq5lab.logs import records
from pq5lab.programs import locations, process
from pq5lab.signer import Key, Nsec3, Zone
from pq5lab.signer.schemes import SCHEMES
from support import LabTestCase

PNG = b"\x89PNG"
COSTS = {
    "results": [
        {"name": name, "microseconds": {"prepared": {"samples": [cost]}}}
        for name, cost in [("quick", 10), ("slow", 1000), ("vrf-p256", 5)]
    ]
}


def report(*arguments, **settings):
    return process.run([locations.staged("pq5-report"), *arguments], **settings)


def line(ns, **fields):
    record = {"algorithm": "ed25519", "denial": None, "verdict": "secure", "zone": "a.", **fields}
    return json.dumps({"version": 1, "validate_ns": ns, **record}) + "\n"


class FilesTestCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, content, name="log"):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def assertFails(self, message, *arguments):
        done = report(*arguments, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn(message, done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        self.assertEqual(done.stdout, "")


class Logs(FilesTestCase):
    def groups(self, *arguments, **settings):
        return json.loads(report("--format", "json", *arguments, **settings).stdout)["groups"]

    def test_statistics_are_numpys_over_several_files(self):
        chance = random.Random(5)
        values = {name: [chance.randrange(10**7) for _ in range(3001)] for name in ("a", "b", None)}
        values["b"] = values["b"][:10]
        lines = [line(ns, algorithm=name) for name, row in values.items() for ns in row]
        chance.shuffle(lines)
        plain = self.write("".join(lines[:4000]))
        packed = self.write(gzip.compress("".join(lines[4000:5000]).encode()), "log.1.gz")
        groups = self.groups(plain, packed, "-", stdin="".join(lines[5000:]))
        self.assertEqual([group["count"] for group in groups], [3001, 3001, 10])
        for group in groups:
            np.testing.assert_allclose(
                [group[name] for name in ("median", "p90", "p99", "max")],
                np.percentile(values[group["scheme"]], [50, 90, 99, 100]),
                atol=0.01,
            )

    def test_table_csv_and_plot(self):
        log = self.write(
            line(1000)
            + line(3000)
            + line(50_000, verdict="bogus", denial="nsec5", zone="=$\\x$\x1b.")
        )
        table = report(log, "--by", "verdict,denial", "--plot", self.folder / "a.png").stdout
        self.assertEqual(
            [row.split() for row in table.splitlines()[1:]],
            [
                ["verdict", "denial", "count", "median", "p90", "p99", "max", "mean", "sum", "TCP"],
                ["secure", "-", "2", "2.0", "2.8", "3.0", "3.0", "2.0", "4.0", "-"],
                ["bogus", "nsec5", "1", *["50.0"] * 6, "-"],
            ],
        )
        self.assertTrue((self.folder / "a.png").read_bytes().startswith(PNG))
        text = report(
            log, "--by", "zone", "--format", "csv", "--plot", self.folder / "b.svg"
        ).stdout
        rows = [(row["zone"], row["median_ns"]) for row in csv.DictReader(io.StringIO(text))]
        self.assertEqual(rows, [("a.", "2000"), ("\\061$\\x$\\027.", "50000")])

    def test_files_sums_tcp_share_and_several_measures(self):
        fetched = [(1, 10, "tcp"), (2, 20, "udp"), (230062.0, 30, "udp"), (3, 0, None)]
        one = self.write("".join(line(ns, bytes=size, transport=by) for ns, size, by in fetched))
        two = self.write(line(7, bytes=5, transport="tcp"), "two")
        arguments = (one, two, "--by", "file", "--measure", "validate_ns,bytes")
        self.assertEqual(
            [
                tuple(group[name] for name in ("measure", "file", "sum", "mean", "tcp_share"))
                for group in self.groups(*arguments, "--plot", self.folder / "a.png")
            ],
            [
                ("validate_ns", str(one), 230068, 57517, 0.333333),
                ("validate_ns", str(two), 7, 7, 1),
                ("bytes", str(one), 60, 15, 0.333333),
                ("bytes", str(two), 5, 5, 1),
            ],
        )
        rows = list(csv.DictReader(io.StringIO(report(*arguments, "--format=csv").stdout)))
        self.assertEqual((rows[2]["measure"], rows[2]["sum"]), ("bytes", "60"))

    def test_checks_count_under_their_own_schemes(self):
        checks = [
            {"role": "ds", "scheme": "rsasha256", "ns": 5, "key": "cold"},
            *[{"role": "denial", "scheme": "ed25519", "ns": 7, "key": "hot"}] * 2,
        ]
        counts = {"sig_checks": 3, "vrf_checks": 0}
        log = self.write(line(99, checks=checks, **counts) + line(99, **counts))
        done = report(log, "--by", "check", "--format", "csv")
        self.assertEqual(
            done.stdout.splitlines()[1:],
            ["denial,ed25519,hot,2,7,7,7,7,7,14,", "ds,rsasha256,cold,1,5,5,5,5,5,5,"],
        )
        self.assertIn("left out 3 check(s)", done.stderr)
        self.assertEqual(report(log, "--by=check", "--measure=bytes", check=False).returncode, 2)

    def test_failed_lookups_are_told_and_change_no_figure(self):
        judged = line(10, algorithm=None, verdict="insecure")
        log = self.write(judged + 2 * line(0, algorithm=None, verdict="failed"))
        self.assertEqual(self.groups(log), self.groups(self.write(judged, "judged")))
        self.assertIn("2 of 3 lookups failed", report(log).stderr)
        counts = {group["verdict"]: group["count"] for group in self.groups(log, "--by=verdict")}
        self.assertEqual(counts, {"failed": 2, "insecure": 1})

    def test_a_log_of_the_first_release(self):
        log = Path(__file__).with_name("timing-0.1.0.jsonl")
        figures = {group["scheme"]: (group["count"], group["max"]) for group in self.groups(log)}
        written = [json.loads(text) for text in log.read_text().splitlines()]
        self.assertEqual(figures, {one["algorithm"]: (1, one["validate_ns"]) for one in written})

    def test_an_empty_log_is_named(self):
        self.assertIn("log: no records", report(self.write("")).stderr)

    def test_the_plot_has_every_group_or_says_so(self):
        image = self.folder / "a.svg"
        for count, warning in [(12, ""), (41, "the plot has only the 40 largest of 41 groups")]:
            log = self.write("".join(line(n + 1, zone=f"z{n}.") for n in range(count)))
            done = report(log, "--by", "zone", "--plot", image)
            self.assertEqual(done.stderr.removeprefix("pq5-report: ").strip(), warning)
            self.assertEqual(image.read_text().count(". (1) -->"), min(count, 40))

    def test_file_as_an_editor_saves_it(self):
        clean = line(1) + line(2) + line(9)
        saved = "\ufeff# run 3\r\n\r\n" + clean.replace("\n", " \r\n").rstrip()
        self.assertEqual(self.groups(self.write(saved, "saved")), self.groups(self.write(clean)))
        self.assertFails("not UTF-8", self.write(clean.encode("utf-16")))

    def test_cut_off_last_line_is_reported_and_skipped(self):
        log = self.write(line(5) * 5000 + line(7)[:-9])
        done = report(log, "--format", "csv")
        self.assertIn(f"{log}:5001: the last line is cut off", done.stderr)
        self.assertEqual(done.stdout.splitlines()[1], "ed25519,5000,5,5,5,5,5,25000,")

    def test_bad_lines_are_named_or_skipped(self):
        bad = {
            '{"validate_ns":\n': "not JSON",
            "[1]\n": "not a timing record",
            "{}\n": "the record lacks the field 'validate_ns'",
            line(-1): "validate_ns is not a whole number",
            line(1.5): "validate_ns is not a whole number",
            line(1, version=2): "format version 2",
            "total.num.queries=1\n": "this is output of unbound-control stats",
        }
        for text, problem in bad.items():
            with self.subTest(problem):
                self.assertFails(f"log:2: {problem}", self.write(line(1) + text + line(2)))
        log = self.write(line(1) + "".join(bad) + line(2))
        self.assertEqual(self.groups(log, "--skip-bad")[0]["count"], 2)
        self.assertFails("longer than", self.write("x" * 3_000_000))
        self.assertFails("No such file", self.folder / "missing")

    def test_a_reader_that_has_gone_ends_it_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        command = [locations.staged("pq5-report"), self.write(line(1))]
        done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
        self.assertEqual((done.returncode, done.stderr), (128 + signal.SIGPIPE, b""))

    def test_number_of_groups_is_bounded(self):
        warnings = []
        collector = records.Collector(["zone"], ["validate_ns"], warnings.append)
        with mock.patch.object(records, "MAX_GROUPS", 10):
            collector.read(str(self.write("".join(line(n, zone=f"{n}.") for n in range(100)))))
        groups = list(collector.finish()[0].largest())
        self.assertEqual((len(groups), groups[0].group, groups[0].count), (11, ("(other)",), 90))
        self.assertEqual(len(warnings), 1)


def samples(loads, start=1000):
    """Each step has a known slope: 0.9, 0.2, 3 and 0.5."""
    text, queries = "", 0
    for index, load in enumerate([0, *loads]):
        queries += 100 * load
        counts = np.cumprod([queries, 0.9, 0.2, 3, 0.5])
        text += f"total.num.queries=1\ntime.now={start + 100 * index}\ntime.elapsed={100 * index}\n"
        names = ("queries", "responses", "signed", "signatures", "verified")
        text += "".join(f"num.upstream.{n}={c:.0f}\n" for n, c in zip(names, counts, strict=True))
    return text


class Capacity(FilesTestCase):
    def forecast(self, text, *arguments):
        costs = self.write(json.dumps(COSTS), "costs")
        return report("--capacity", self.write(text), "--costs", costs, *arguments)

    def test_known_model_across_a_restart_and_a_cut(self):
        text = samples([100, 400]) + samples([1000, 500], start=9000) + samples([], 9900)[:-40]
        done = self.forecast(text.replace("\n", "\r\n"), "--format", "json")
        self.assertIn("left out 1 interval", done.stderr)
        self.assertIn("last sample is cut off", done.stderr)
        result = json.loads(done.stdout)
        np.testing.assert_allclose([fit["slope"] for fit in result["fits"]], [0.9, 0.2, 3, 0.5])
        np.testing.assert_allclose([fit["r_squared"] for fit in result["fits"]], 1)
        shares = {one["name"]: one["core_share"] for one in result["scenarios"]}
        self.assertEqual(list(shares["mean"]), ["quick", "slow"])
        np.testing.assert_allclose(
            [shares[name]["slow"] for name in ("mean", "peak", "50% signed", "100% signed")],
            [0.135, 0.27, 0.675, 1.35],
        )

    def test_table_csv_plot_and_another_load(self):
        text = samples([100, 400, 1000])
        table = self.forecast(text, "--plot", self.folder / "a.png").stdout
        self.assertRegex(table, r"signed → signatures +3\.0000 +-?0\.00 +1\.000")
        self.assertRegex(table, r"slow +1,000 .* 135\.00%\n")
        self.assertTrue((self.folder / "a.png").read_bytes().startswith(PNG))
        rows = csv.DictReader(
            io.StringIO(self.forecast(text, "--format=csv", "--load=2000").stdout)
        )
        self.assertAlmostEqual(float(list(rows)[-1]["core_share"]), 2.7)

    def test_constant_load_has_no_r_squared(self):
        done = self.forecast(samples([100] * 4), "--format", "json")
        self.assertIn("fits poorly", done.stderr)
        fit = json.loads(done.stdout)["fits"][0]
        self.assertEqual((fit["slope"], fit["r_squared"]), (0.9, None))

    def test_useless_samples(self):
        self.assertFails("needs 3 intervals", "--capacity", self.write(samples([1, 2])))
        self.assertFails("never rose", "--capacity", self.write(samples([0] * 4)))
        self.assertFails("extended-statistics", "--capacity", self.write("time.now=1\n"))
        self.assertFails(
            "log:1: time.now is not a number", "--capacity", self.write("time.now=x\n")
        )


class RealResolver(LabTestCase):
    def test_log_and_samples(self):
        counts = (2, 9, 20, 4)
        names = ["first", *(f"n{n}-{count}" for count in counts for n in range(count))]
        records = "\n".join(f"{name} A 192.0.2.1" for name in names)
        self.tree.add(Zone("a.", records, [Key("ed25519")], Nsec3()))
        self.tree.add(Zone("b.", "* A 192.0.2.1", keys=[]))
        log, stats = self.lab.directory / "timing", self.lab.directory / "stats"
        unbound = self.start_unbound(f'val-timing-log: "{log}"')
        # The chain of trust is fetched first, so that every interval has the same mix.
        self.assertSecure(unbound.ask("first.a."))
        self.assertInsecure(unbound.ask("first.b."))
        text = unbound.control("stats_noreset")
        for count in counts:
            for n in range(count):
                self.assertSecure(unbound.ask(f"n{n}-{count}.a."))
                self.assertInsecure(unbound.ask(f"n{n}-{count}.b."))
            text += unbound.control("stats_noreset")
        unbound.stop()
        stats.write_text(text)

        groups = json.loads(report(log, "--format", "json").stdout)["groups"]
        self.assertEqual({g["scheme"]: g["count"] for g in groups}, {"ed25519": 36, None: 36})
        result = json.loads(report("--capacity", stats, "--format", "json").stdout)
        self.assertEqual(result["intervals"], 4)
        self.assertAlmostEqual(result["fits"][0]["slope"], 1)
        self.assertAlmostEqual(result["scenarios"][0]["deployment"], 0.5)
        self.assertEqual(set(result["verify_us"]) | {"slhdsa-sha2-128s"}, set(SCHEMES))
        self.assertGreater(min(result["verify_us"].values()), 0)
