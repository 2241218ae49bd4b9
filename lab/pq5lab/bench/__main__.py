"""The command line of pq5-bench."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from pq5lab.bench import experiments, runner
from pq5lab.bench.probes import machine
from pq5lab.bench.session import ADDED_NUMBERS, Choices
from pq5lab.command_line import add_version, output_file, run_program
from pq5lab.errors import LabError
from pq5lab.figures.output import markdown, stored
from pq5lab.figures.results import Report
from pq5lab.programs import locations, namespace, process
from pq5lab.signer.schemes import SCHEMES

MAX_DELAY_MS = 1000


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)


def _scheme(text: str) -> str:
    """pq5-keygen is the judge. As pq5-check's NUMBER=SCHEME, too; the number is no matter here."""
    name = text.rpartition("=")[2]
    with tempfile.TemporaryDirectory() as folder:
        options = ["-d", folder, "-a", name, "--number", "200", "."]
        done = process.run([locations.staged("pq5-keygen"), *options], check=False)
    if done.returncode or name.isdecimal():
        cause = done.stderr.partition("error: ")[2].partition("\n")[0]
        raise argparse.ArgumentTypeError(cause or f"{name} is a number, not a scheme's name")
    return name


def _parse(known: Mapping[str, experiments.Experiment]) -> argparse.Namespace:
    listing = "\n".join(f"  {name:12}{one.TITLE}" for name, one in known.items())
    parser = argparse.ArgumentParser(
        prog="pq5-bench",
        description="Measure pq5 and its peers on loopback. Prints the tables as Markdown,\n"
        "and writes them, with plots, to a JSON file and an HTML report.",
        epilog=f"experiments:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="EXPERIMENT", help="default: all of them")
    add("--quick", action="store_true", help="fewer and shorter rounds: about three minutes")
    add("--rounds", type=_positive, metavar="N", help="this many rounds of every measurement")
    also = "also measure this one, such as oqs:MAYO-2, in resolver, postquantum, crypto, delay"
    add("--algorithm", type=_scheme, action="append", default=[], metavar="SCHEME", help=also)
    only = "measure only these, beside P-256, in postquantum, crypto and delay; repeatable"
    add("--scheme", type=_scheme, action="append", default=[], help=only)
    one_way = "the link's delay each way, in delay; repeatable"
    add("--delay", type=_positive, action="append", default=[], metavar="MS", help=one_way)
    add("--datagram", type=_positive, metavar="BYTES", help="the UDP size in delay: 512 to 1232")
    add("--json", type=output_file, metavar="FILE", help="default: pq5-bench.json")
    add("--html", type=output_file, metavar="FILE", help="default: pq5-bench.html")
    add("--plots", type=Path, metavar="FOLDER", help="also write each plot there, as SVG")
    add("--stock", type=Path, metavar="PREFIX", help="where unmodified Unbound is staged")
    add("--from", dest="source", type=Path, metavar="JSON", help="show an earlier run again")
    add("--list", action="version", version=listing, help="list the experiments")
    add_version(parser)
    options = parser.parse_intermixed_args()
    if not options.source:
        # Only a new run writes files unasked. Parsing again checks the defaults, too.
        parser.set_defaults(json="pq5-bench.json", html="pq5-bench.html")
        options = parser.parse_intermixed_args()
        try:
            options.algorithm += [_scheme(name) for name in options.names if ":" in name]
        except argparse.ArgumentTypeError as error:
            parser.error(str(error))
        options.names = [name for name in options.names if ":" not in name]
        if unknown := [name for name in options.names if name not in known]:
            parser.error(f"no experiment {unknown[0]!r}; there are {', '.join(known)}")
    if options.datagram and not 512 <= options.datagram <= 1232:
        parser.error("--datagram must be from 512 to 1232, the most that pq5-serve sends")
    if max(options.delay, default=0) > MAX_DELAY_MS:
        parser.error(f"--delay can be {MAX_DELAY_MS} at most")
    options.scheme = [name if ":" in name else name.lower() for name in options.scheme]
    options.algorithm += [name for name in options.scheme if name not in SCHEMES]
    options.algorithm = list({name.lower(): name for name in options.algorithm}.values())
    if len(options.algorithm) > len(ADDED_NUMBERS):
        parser.error(f"--algorithm can be given {len(ADDED_NUMBERS)} times at most")
    if options.plots and not (options.plots.is_dir() and os.access(options.plots, os.W_OK)):
        parser.error(f"--plots: {options.plots} is not a writable folder")
    if options.stock and not (options.stock / "sbin/unbound").exists():
        parser.error(f"--stock: there is no {options.stock / 'sbin/unbound'}")
    return options


def _measure(chosen: Mapping[str, experiments.Experiment], options: argparse.Namespace) -> Report:
    namespace.enter()
    if options.stock:
        os.environ["PQ5_STOCK"] = str(options.stock.absolute())
    report = Report(time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime()), options.quick, {})
    report.machine = machine.describe()
    choices = Choices(options.scheme, options.delay, options.datagram)
    for section in runner.run_all(
        chosen, options.quick, options.rounds, options.algorithm, choices
    ):
        report.sections.append(section)
        # An interrupted run keeps the experiments that it finished.
        options.json.write_text(stored.render(report))
    return report


def _load(path: Path, names: Sequence[str]) -> Report:
    report = stored.load(path)
    if absent := set(names) - {section.name for section in report.sections}:
        raise LabError(f"{path} has no experiment {min(absent)!r}")
    if names:
        report.sections = [section for section in report.sections if section.name in names]
    return report


def _show(report: Report, options: argparse.Namespace) -> None:
    # Matplotlib starts threads, and a process with threads cannot enter a user namespace.
    from pq5lab.figures.output import page, plots

    if options.json and options.source:
        options.json.write_text(stored.render(report))
    if options.html:
        options.html.write_text(page.render(report), encoding="utf-8")
    if options.plots:
        plots.write_all(report, options.plots)
    print(markdown.render(report), end="", flush=True)
    for section in report.sections:
        if section.error:
            print(f"pq5-bench: {section.name} failed: {section.error}", file=sys.stderr)
    for path in filter(None, (options.json, options.html)):
        print(f"pq5-bench: wrote {path}", file=sys.stderr)


def main() -> int:
    known = experiments.find_all()
    options = _parse(known)
    if options.source:
        report = _load(options.source, options.names)
    else:
        report = _measure({name: known[name] for name in options.names or known}, options)
    _show(report, options)
    return 1 if any(section.error for section in report.sections) else 0


if __name__ == "__main__":
    run_program("pq5-bench", main)
