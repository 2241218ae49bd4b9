"""pq5-bench's frame: rounds, the three reports and the command line."""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
import types
import unittest
from pathlib import Path
from unittest import mock

import support  # noqa: F401
from pq5lab.bench import __main__ as command
from pq5lab.bench.probes.cpu import CpuClock, taking_turns
from pq5lab.bench.session import Session
from pq5lab.command_line import run_program
from pq5lab.errors import LabError
from pq5lab.figures.output import cells, markdown, page, stored
from pq5lab.figures.results import Bars, Lines, Report, Section, Table
from pq5lab.figures.rounds import ratio, spread
from pq5lab.lab import Lab

HOSTILE = "<script>$x^$|&"


def report(text="name"):
    figure = spread([1.0, 2.0, 3.0])
    items = [
        text,
        Table(text, [text, "µs", "Remarks"], [[text, figure, text]], text),
        Bars(text, text, [text, "b"], {text: [figure, None], "other": [1.5, 2]}, log=True),
        Lines(text, text, text, {text: [[1, 2], [2, 4]]}),
    ]
    return Report(text, True, {"CPU": text}, [Section(text, text, items, [text], text)])


class Figures(unittest.TestCase):
    def test_a_ratio_pairs_the_rounds(self):
        figure = ratio([2, 20, 200], [1, 10, 100])
        self.assertEqual((figure.low, figure.median, figure.high), (2, 2, 2))

    def test_each_contender_goes_first_in_turn(self):
        calls = []
        contenders = {name: lambda name=name: calls.append(name) or len(calls) for name in "abc"}
        with Lab() as lab:
            samples = Session(lab).interleave("", contenders, 3)
        self.assertEqual("".join(calls), "abcbcacab")
        self.assertEqual(samples["a"], [1, 6, 8])

    def test_taking_turns_reaches_children_and_is_undone(self):
        cores = os.sched_getaffinity(0)
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
            with taking_turns():
                self.assertEqual(os.sched_getaffinity(child.pid), {max(cores)})
            for pid in (0, child.pid):
                self.assertEqual(os.sched_getaffinity(pid), cores)
                self.assertEqual(os.sched_getscheduler(pid), os.SCHED_OTHER)

    def test_numbers_have_three_digits(self):
        shown = [cells.number(value) for value in (0.0, 0.61234, 12.34, 1234.5, 7, -2.0)]
        self.assertEqual(shown, ["0", "0.612", "12.3", "1,234", "7", "-2.00"])

    def test_the_cpu_clock_counts_a_child_of_the_child(self):
        burn = "import os,sys,time\nif os.fork(): os.wait(); sys.exit()\nprint(flush=True); input()"
        burn += "\nwhile time.process_time() < 0.1: pass\nprint(flush=True); input()"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen([sys.executable, "-c", burn], **pipes) as child:
            child.stdout.readline()
            clock = CpuClock(child.pid)
            before = clock.microseconds()
            child.stdin.write(b"\n")
            child.stdout.readline()
            spent = clock.microseconds() - before
            child.stdin.write(b"\n")
        self.assertGreater(spent, 50_000)


class Reports(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(contextlib.chdir(self.folder))

    def main(self, *arguments, **runs):
        known = {
            name: types.SimpleNamespace(TITLE=name.title(), SECONDS=(1, 1), run=run)
            for name, run in runs.items()
        }
        with (
            mock.patch("pq5lab.bench.experiments.find_all", return_value=known),
            mock.patch("pq5lab.bench.probes.machine.describe", return_value={"CPU": "any"}),
            mock.patch("sys.argv", ["pq5-bench", *arguments]),
            mock.patch("signal.signal"),
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as err,
        ):
            try:
                run_program("pq5-bench", command.main)
            except SystemExit as end:
                status = end.code
        return status, out.getvalue(), err.getvalue()

    def test_json_holds_everything(self):
        path = self.folder / "r.json"
        path.write_text(stored.render(report()))
        self.assertEqual(stored.load(path), report())
        self.assertEqual(json.loads(path.read_text())["version"], 1)

    def test_a_run_stored_by_0_1_0_opens_whole(self):
        old = Path(__file__).with_name("pq5-bench-0.1.0.json")
        status, out, _ = self.main("--from", str(old), "--html", "r.html", "--json", "r.json")
        self.assertEqual(status, 0)
        rows = json.loads(old.read_text())["sections"][0]["items"][0]["rows"]
        self.assertEqual(len(rows), 3)
        for title, off, *_, verdict in rows:
            word = verdict["text"] or ("met" if verdict["met"] else "missed")
            for text in (out, Path("r.html").read_text()):
                self.assertRegex(text, f"{title}.*{cells.number(off['median'])}.*{word}")
        self.assertEqual(stored.load(Path("r.json")), stored.load(old))

    def test_other_files_are_refused_by_name(self):
        for text, cause in [
            ("{", "line 1"),
            ("[]", "not written by pq5-bench"),
            ('{"format": "pq5-bench", "version": 2}', "format version 2"),
            ('{"format": "pq5-bench", "version": 1}', "not written by pq5-bench"),
        ]:
            Path("r.json").write_text(text)
            status, _, err = self.main("--from", "r.json")
            self.assertEqual(status, 2)
            self.assertRegex(err, f"r.json: .*{cause}")

    def test_html_is_self_contained_and_text_stays_text(self):
        html = page.render(report(HOSTILE))
        self.assertNotIn("<script", html)
        self.assertIn("&lt;script&gt;", html)
        self.assertEqual(html.count('src="data:image/svg+xml'), 2)
        self.assertNotRegex(html, r'(src|href)="(?!data:|#)')

    def test_a_busy_machine_is_pointed_out(self):
        for load, busy in [("0.4", False), ("9.0", True)]:
            run = Report("now", False, {"Cores": "2", "Load at the start": load})
            self.assertEqual(["busy" in kind.render(run) for kind in (markdown, page)], [busy] * 2)

    def test_markdown_table(self):
        self.assertIn(
            "| a\\|b |               µs | Remarks |\n"
            "| ---- | ---------------: | ------- |\n"
            "| a\\|b | 2.00 (1.50–2.50) | a\\|b    |\n",
            markdown.render(report("a|b")),
        )

    def test_a_missing_peer_is_named_and_is_no_failure(self):
        def run(session):
            yield f"found {session.peer('no-such-peer', 'its-package')}"

        status, out, _ = self.main(one=run)
        self.assertEqual(status, 0)
        for text in (out, Path("pq5-bench.html").read_text()):
            self.assertRegex(text, "left out: no-such-peer .*its-package")

    def test_a_failure_spares_the_other_experiments(self):
        def fails(session):
            yield "before"
            raise LabError("no AD")

        status, out, err = self.main(bad=fails, good=lambda session: ["after"])
        self.assertEqual(status, 1)
        self.assertRegex(out, "(?s)Failed: no AD.*before.*after")
        self.assertIn("bad failed: no AD", err)

    def test_selection_and_showing_again(self):
        runs = {name: lambda session, name=name: [f"{name} {session.quick}"] for name in "ab"}
        _, first, _ = self.main("--quick", "b", **runs)
        self.assertIn("b True", first)
        self.assertNotIn("a True", first)
        self.assertEqual(self.main("--from", "pq5-bench.json"), (0, first, ""))

    def test_options_may_stand_between_names(self):
        runs = {name: lambda session, name=name: [f"ran {name}"] for name in "abc"}
        _, out, _ = self.main("a", "--quick", "c", **runs)
        self.assertEqual([f"ran {name}" in out for name in "abc"], [True, False, True])

    def test_a_default_file_that_cannot_be_written_stops_it_too(self):
        Path("pq5-bench.html").mkdir()
        status, _, err = self.main(a=self.fail)
        self.assertEqual(status, 2)
        self.assertIn("cannot write pq5-bench.html", err)

    def test_bad_arguments_stop_it_before_it_measures(self):
        for arguments, cause in [
            (["c"], "no experiment 'c'; there are a"),
            (["--rounds", "0"], "not a positive number"),
            (["--html", "no/folder.html"], "cannot write no/folder.html"),
            (["--stock", "."], "there is no sbin/unbound"),
        ]:
            status, _, err = self.main(*arguments, a=self.fail)
            self.assertEqual((status, os.listdir()), (2, []))
            self.assertIn(cause, err)
