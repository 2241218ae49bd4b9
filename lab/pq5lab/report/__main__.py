"""The command line of pq5-report."""

import argparse
import math
import os
import sys
from collections.abc import Collection
from pathlib import Path

from tqdm import tqdm

from pq5lab.command_line import add_version, output_file, run_program
from pq5lab.errors import LabError
from pq5lab.logs.records import CHECK_MEASURE, GROUPINGS, MEASURES, Collector, counts_checks
from pq5lab.report import capacity, capacity_output, forecast, samples, summary_output
from pq5lab.report.summary_output import Findings

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_CHECK = ("role", "scheme", "key")
_FOR_LOGS = ("by", "measure", "top", "skip_bad")
_FOR_CAPACITY = ("costs", "load")


def _names(text: str, known: Collection[str]) -> list[str]:
    names = [name.strip().lower().replace("algorithm", "scheme") for name in text.split(",")]
    for name in names:
        if name not in known:
            raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(known)}")
    return names


def _groupings(text: str) -> list[str]:
    names = _names(text, [*GROUPINGS, "check"])
    return [part for name in names for part in (_CHECK if name == "check" else [name])]


def _measures(text: str) -> list[str]:
    return _names(text, [*MEASURES, CHECK_MEASURE])


def _plot_file(text: str) -> Path:
    if Path(text).suffix.lower() not in _PLOT_SUFFIXES:
        raise argparse.ArgumentTypeError(f"the name must end in {', '.join(_PLOT_SUFFIXES)}")
    return output_file(text)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="pq5-report",
        description="Summarise the files that val-timing-log writes, or forecast what share of a"
        " core each signature scheme would take.",
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="- is standard input; FILE.gz is unpacked")
    add("--format", choices=summary_output.PRINTERS, default="table", help="default: table")
    add("--plot", type=_plot_file, metavar="IMAGE", help="also draw a .png, .svg or .pdf")
    add_version(parser)

    add = parser.add_argument_group("timing logs").add_argument
    keys = f"one or more of {', '.join(GROUPINGS)}, or check for {','.join(_CHECK)}"
    add(
        "--by",
        type=_groupings,
        action="extend",
        metavar="KEY[,KEY]",
        help=f"{keys}; default: scheme",
    )
    fields = f"one or more of {', '.join(MEASURES)}; default: validate_ns"
    add("--measure", type=_measures, action="extend", metavar="FIELD[,FIELD]", help=fields)
    add("--top", type=int, metavar="N", help="only the N groups with the most records")
    add("--skip-bad", action="store_true", default=None, help="count bad lines and go on")

    add = parser.add_argument_group("capacity").add_argument
    add("--capacity", action="store_true", help="the files hold samples of stats_noreset")
    add("--costs", type=Path, metavar="JSON", help="output of pq5-speed; default: run it now")
    add("--load", type=float, metavar="QPS", help="upstream queries a second; default: the peak")

    options = parser.parse_intermixed_args()
    for name in _FOR_LOGS if options.capacity else _FOR_CAPACITY:
        if getattr(options, name) is not None:
            relation = "does not go with" if options.capacity else "needs"
            parser.error(f"--{name.replace('_', '-')} {relation} --capacity")
    for name in ("top", "load"):
        if getattr(options, name) is not None and not 0 < getattr(options, name) < math.inf:
            parser.error(f"--{name} must be a positive number")
    options.by = list(dict.fromkeys(options.by or ["scheme"]))
    usual = CHECK_MEASURE if counts_checks(options.by) else "validate_ns"
    options.measure = list(dict.fromkeys(options.measure or [usual]))
    if any((name == CHECK_MEASURE) != counts_checks(options.by) for name in options.measure):
        parser.error(f"--measure {CHECK_MEASURE}, and no other, goes with --by check, role or key")
    return options


def _warn(text: str) -> None:
    tqdm.write(f"pq5-report: {text}", sys.stderr)


def _collect(options: argparse.Namespace) -> Collector:
    collector = Collector(options.by, options.measure, _warn, bool(options.skip_bad))
    size = sum(os.stat(path).st_size for path in options.files if path != "-")
    with tqdm(total=size or None, unit="B", unit_scale=True, leave=False, disable=None) as bar:
        for path in options.files:
            before = collector.records
            collector.read(path, bar.update)
            if collector.records == before:
                _warn(f"{path}: no records; the log is empty")
    if collector.bad_lines:
        _warn(f"skipped {collector.bad_lines} bad line(s)")
    if collector.unlisted_checks:
        _warn(
            f"left out {collector.unlisted_checks:,} check(s) that their records do not list,"
            " as none from pq5 0.1.0 does"
        )
    if collector.failed and "verdict" not in options.by:
        _warn(
            f"{collector.failed:,} of {collector.records:,} lookups failed before they had a"
            " verdict; --by verdict,reason shows them"
        )
    return collector


def _summarise(options: argparse.Namespace) -> None:
    collector = _collect(options)
    findings = Findings(options.by, collector.finish(), options.top, collector.failed)
    summary_output.PRINTERS[options.format](findings)
    if options.plot:
        _plot(findings, options.plot)


def _plot(findings: Findings, path: Path) -> None:
    from pq5lab.report import plots  # matplotlib takes a second to load

    count = sum(1 for _ in findings.summaries[0].largest())
    drawn = min(count, findings.top or count, plots.MAX_GROUPS)
    if not count:
        raise LabError("there are no records to plot")
    if drawn < min(count, findings.top or count):
        _warn(f"the plot has only the {drawn} largest of {count:,} groups")
    groups = {summary.measure: list(summary.largest(drawn)) for summary in findings.summaries}
    plots.distributions(groups, count - drawn, path)


def _forecast(options: argparse.Namespace) -> None:
    model = capacity.fit(samples.rates(options.files, _warn))
    for line in model.lines:
        if line.r_squared is None or line.r_squared < capacity.GOOD_FIT:
            _warn(f"{line.x} → {line.y} fits poorly; sample for longer, over varying load")
    scenarios, costs = forecast.scenarios(model, options.load), forecast.costs(options.costs)
    capacity_output.PRINTERS[options.format](model, scenarios, costs)
    if options.plot:
        from pq5lab.report import plots

        plots.capacity(model, scenarios, costs, options.plot)


def main() -> int:
    options = _parse()
    (_forecast if options.capacity else _summarise)(options)
    return 0


if __name__ == "__main__":
    run_program("pq5-report", main, error_status=1)
