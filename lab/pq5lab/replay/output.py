"""The runs as a table, as JSON and as a page."""

import json
from collections.abc import Mapping, Sequence

from pq5lab.figures.output import cells
from pq5lab.figures.results import Bars, Cell, Item, Lines, Section, Table
from pq5lab.replay.run import SHARES, VERDICTS, Run, Settings
from pq5lab.table import table

_ROLES = {
    "ds": "DS",
    "dnskey": "DNSKEY",
    "answer": "Answers",
    "denial": "Denials",
    "vrf": "NSEC5 proofs",
}
# The group and the name of each column.
_COLUMNS = [
    ("", "scheme"),
    *(("", verdict) for verdict in VERDICTS),
    ("validation", "median µs"),
    ("validation", "p99 µs"),
    ("validation", "total ms"),
    ("upstream", "kB"),
    ("upstream", "TCP %"),
    ("latency", "median ms"),
    ("latency", "p99 ms"),
    ("cache", "kB"),
]


def _percentile(curve: Sequence[float], percent: int, divisor: float = 1) -> float | None:
    return curve[percent] / divisor if curve else None


def _tcp_percent(run: Run) -> float:
    return 100 * run.responses["tcp"] / max(sum(run.responses.values()), 1)


def _row(run: Run) -> list[Cell]:
    return [
        run.scheme,
        *run.verdicts.values(),
        *(_percentile(run.validate_curve_ns, percent, 1e3) for percent in (50, 99)),
        run.validate_total_ns / 1e6,
        run.upstream_bytes / 1e3,
        _tcp_percent(run),
        *(_percentile(run.latency_curve_ns, percent, 1e6) for percent in (50, 99)),
        run.cache_bytes / 1e3,
    ]


def as_table(runs: Sequence[Run]) -> str:
    groups, titles = zip(*_COLUMNS, strict=True)
    rows = ([cells.parts(cell)[0] or "-" for cell in _row(run)] for run in runs)
    return table(groups, [titles, *rows], figures_from=1)


def describe(settings: Settings) -> dict[str, object]:
    return {
        "parent_scheme": settings.parent.given if settings.parent else "same",
        "root_scheme": settings.root.given if settings.root else "same",
        "rtt_ms": settings.rtt_ms,
        "transport": settings.transport,
        "concurrency": settings.concurrency,
        "options": settings.options,
    }


def as_json(runs: Sequence[Run], settings: Mapping[str, object], notes: Sequence[str]) -> str:
    document = {"format": "pq5-replay", "version": 1, "settings": settings, "notes": notes}
    return json.dumps({**document, "runs": list(map(_figures, runs))}, indent=1) + "\n"


def _figures(run: Run) -> dict[str, object]:
    def percentiles(curve: Sequence[float]) -> dict[str, int | None]:
        return {
            name: round(curve[at]) if curve else None for name, at in [("median", 50), ("p99", 99)]
        }

    return {
        "scheme": run.scheme,
        "queries": sum(run.verdicts.values()),
        **run.verdicts,
        "failures": run.failures,
        "validations": run.validations,
        "validate_ns": {**percentiles(run.validate_curve_ns), "total": run.validate_total_ns},
        "check_ns": run.check_ns,
        "upstream_responses": sum(run.responses.values()),
        "tcp_responses": run.responses["tcp"],
        "arrf_responses": run.responses["arrf"],
        "upstream_bytes": run.upstream_bytes,
        "latency_ns": percentiles(run.latency_curve_ns),
        "cache_bytes": run.cache_bytes,
        "timing_log": run.timing_log and str(run.timing_log),
    }


def as_page(runs: Sequence[Run], settings: Mapping[str, object], notes: Sequence[str]) -> str:
    # Matplotlib starts threads, and a process with threads cannot enter a user namespace.
    from pq5lab.figures.output import page

    # A column for each run, since a row of all the figures is wider than the page.
    titles = [f"{group} {title}".strip() for group, title in _COLUMNS]
    _, *rows = zip(titles, *map(_row, runs), strict=True)
    note = "Verdicts and latency cover every question, and validation those that missed the cache."
    overview: list[Item] = [Table("", ["", *(run.scheme for run in runs)], rows, note)]
    if failures := [(run.scheme, *pair) for run in runs for pair in run.failures.items()]:
        overview.append(Table("The commonest failures", ["Scheme", "Reason", "Lookups"], failures))
    given = [
        [name, json.dumps(value).strip('"')] for name, value in settings.items() if value != []
    ]
    sections = [
        Section("overview", "Overview", overview),
        Section("time", "Time", _time_plots(runs)),
        Section("size", "Traffic and memory", _size_plots(runs)),
        Section("input", "Input", [*notes, Table("", ["Setting", "Value"], given)]),
    ]
    summary = f"{sum(runs[0].verdicts.values()):,} questions under {len(runs)} scheme(s)."
    return page.document("pq5-replay", summary, sections)


def _time_plots(runs: Sequence[Run]) -> list[Item]:
    def curves(title: str, unit: str, divisor: float, values: list[list[float]]) -> Lines:
        series = {
            run.scheme: [(x / divisor, 100 * y) for x, y in zip(curve, SHARES, strict=False)]
            for run, curve in zip(runs, values, strict=True)
        }
        return Lines(title, f"{unit}, logarithmic", "% at or below", series, log_x=True)

    shares = {
        title: [run.check_ns[role] / 1e6 if role in run.check_ns else None for run in runs]
        for role, title in _ROLES.items()
    }
    shares["All but verifying"] = [
        max(run.validate_total_ns - sum(run.check_ns.values()), 0) / 1e6 for run in runs
    ]
    shares = {title: row for title, row in shares.items() if any(row)}
    return [
        curves("Validation time of a response", "µs", 1e3, [run.validate_curve_ns for run in runs]),
        Bars("Where the validator's time went", "ms in all", [run.scheme for run in runs], shares),
        curves("Latency of a question", "ms", 1e6, [run.latency_curve_ns for run in runs]),
    ]


def _size_plots(runs: Sequence[Run]) -> list[Item]:
    plots = [
        ("Bytes to and from the servers", "kB", [run.upstream_bytes / 1e3 for run in runs]),
        ("Responses that came by TCP", "percent", list(map(_tcp_percent, runs))),
        ("Cache memory at the end", "kB", [run.cache_bytes / 1e3 for run in runs]),
    ]
    return [
        Bars(title, unit, [run.scheme for run in runs], {title: row}) for title, unit, row in plots
    ]
