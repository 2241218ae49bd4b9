"""Prints the statistics of each group."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pq5lab.logs.summary import STATISTICS, Distribution, Summary
from pq5lab.report import tables
from pq5lab.table import table


@dataclass(frozen=True)
class Findings:
    by: Sequence[str]
    summaries: Sequence[Summary]
    top: int | None
    failed: int

    def rows(self) -> Iterator[tuple[str, Distribution]]:
        for summary in self.summaries:
            for one in summary.largest(self.top):
                yield summary.measure, one


def unit(measure: str) -> tuple[str, float]:
    """How people read a measure: its label, and what to divide by."""
    if measure == "ns":
        return "check time, µs", 1000
    return (f"{measure[:-3]} time, µs", 1000) if measure.endswith("_ns") else (measure, 1)


def print_table(findings: Findings) -> None:
    parts = []
    for summary in findings.summaries:
        label, divisor = unit(summary.measure)
        rows = (
            [
                *map(tables.harmless, one.group),
                f"{one.count:,}",
                *(f"{value / divisor:,.1f}" for value in one.statistics()),
                tables.NONE if one.tcp_share is None else f"{one.tcp_share:.1%}",
            ]
            for one in summary.largest(findings.top)
        )
        columns = [*findings.by, "count", *STATISTICS, "TCP"]
        parts.append(f"{label}\n{table(columns, rows, figures_from=len(findings.by))}")
    print("\n\n".join(parts))


def print_csv(findings: Findings) -> None:
    """Several measures get a row each, and a last column that names them."""
    several = len(findings.summaries) > 1
    rows = (
        [*(part and tables.harmless(part) for part in one.group), *_numbers(one)]
        + [measure] * several
        for measure, one in findings.rows()
    )
    suffix = "_ns" if not several and unit(findings.summaries[0].measure)[1] > 1 else ""
    figures = ["count", *(name + suffix for name in STATISTICS), "tcp_share"]
    tables.print_csv([*findings.by, *figures] + ["measure"] * several, rows)


def print_json(findings: Findings) -> None:
    names = [*findings.by, "count", *STATISTICS, "tcp_share", "measure"]
    document = {
        "format": "pq5-report",
        "version": 1,
        "measure": ",".join(summary.measure for summary in findings.summaries),
        "failed": findings.failed,
        "groups": [
            dict(zip(names, [*one.group, *_numbers(one), measure], strict=True))
            for measure, one in findings.rows()
        ],
    }
    print(json.dumps(document))


def _numbers(one: Distribution) -> list[float | None]:
    rounded = (round(value, 2) for value in one.statistics())
    share = None if one.tcp_share is None else round(one.tcp_share, 6)
    return [one.count, *(int(value) if value % 1 == 0 else value for value in rounded), share]


PRINTERS = {"table": print_table, "csv": print_csv, "json": print_json}
