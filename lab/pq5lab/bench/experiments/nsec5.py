"""The evaluation of Papadopoulos et al., "Making NSEC5 Practical for DNSSEC", section 7."""

import functools
import statistics
from collections.abc import Iterator
from typing import Any, NamedTuple

from pq5lab.bench.probes import timing_log
from pq5lab.bench.probes.cpu import CpuClock, taking_turns
from pq5lab.bench.session import Session
from pq5lab.bench.setups import contenders, denials
from pq5lab.bench.setups.contenders import Contender
from pq5lab.bench.setups.sites import DENIAL_ZONE_NAMES, Site, Sites
from pq5lab.bench.traffic.workloads import Workload
from pq5lab.figures.results import Bars, Cell, Figure, Item, Lines, Table
from pq5lab.figures.rounds import Spread, ratio, spread

TITLE = "The NSEC5 paper's evaluation"
ORDER = 40
SECONDS = (12, 40)


class _Paper(NamedTuple):
    size: int | None = None
    validation: int | None = None  # µs
    server: int | None = None  # µs, as a round trip


_PAPER = {
    denials.NSEC3_RSA: _Paper(1517, None, 117),
    denials.NSEC3_P256: _Paper(783, None, 116),
    denials.WHITE_LIES: _Paper(None, 500, 1120),
    denials.NSEC5_RSA: _Paper(1731, None, 1930),
    denials.NSEC5_P256: _Paper(827, 1200, 810),
    denials.NSEC5_ED25519: _Paper(),
}

Record = dict[str, Any]


class _Costs(NamedTuple):
    resolver: float
    server: float


def run(session: Session) -> Iterator[Item]:
    rounds, size = session.rounds(3, 15), session.size(100, 400)
    session.plan(3)
    session.step("signing zones")
    sites = Sites(session)
    zones = denials.start(sites, list(_PAPER))
    options = f"{timing_log.OPTION}rrset-cache-size: 64m\n"
    resolver = contenders.pq5(session, sites.tree.world(), options)
    session.step("warming up")
    trials = {}
    for title, site in zones.items():
        workload = site.nxdomain(title, 100, size)
        resolver.warm_up(workload)
        clock = CpuClock(site.server.process.pid)
        trials[title] = functools.partial(_measure, resolver, workload, clock, size)
    with taking_turns():
        costs = session.interleave("NXDOMAIN answers", trials, rounds)
    log = timing_log.finish(resolver)
    records = {title: _denials(log, site, rounds * size) for title, site in zones.items()}

    yield (
        f"NXDOMAIN answers from a zone of {DENIAL_ZONE_NAMES:,} names, for random labels below its"
        " apex, beside the figures of “Making NSEC5 Practical for DNSSEC” (Papadopoulos et al.,"
        " 2017). The paper had a Xeon E5-2660 v3, OpenSSL 1.0.2 and other servers, so compare its"
        " sizes directly and its times only as ratios."
    )
    yield from _sizes(records)
    yield from _times(records, costs, size)


def _measure(resolver: Contender, workload: Workload, server: CpuClock, size: int) -> _Costs:
    before = server.microseconds()
    return _Costs(resolver.measure(workload), (server.microseconds() - before) / size)


def _denials(log: list[Record], site: Site, count: int) -> list[Record]:
    """The last ones, which leaves out the warming up."""
    return [r for r in log if r["zone"] == site.origin and r["rcode"] == "NXDOMAIN"][-count:]


def _mean(records: list[Record], field: str) -> float:
    return statistics.fmean(record[field] for record in records)


def _sizes(records: dict[str, list[Record]]) -> Iterator[Item]:
    sizes = {title: round(_mean(found, "bytes")) for title, found in records.items()}
    yield Table(
        "Response size",
        ["Denial", "Server", "Mean bytes", "In the paper", "Fetched by"],
        [
            [
                title,
                denials.SERVERS[title],
                size,
                _PAPER[title].size,
                records[title][-1]["transport"],
            ]
            for title, size in sizes.items()
        ],
        "NSEC3 has no salt and no extra iterations, as RFC 9276 advises; the paper's had ten. An"
        " answer over 1,232 bytes comes by TCP, which its times include.",
    )
    series: dict[str, list[Figure]] = {
        "Measured": list(sizes.values()),
        "In the paper": [_PAPER[title].size for title in sizes],
    }
    yield Bars("Size of an NXDOMAIN response", "bytes", list(sizes), series)


def _times(
    records: dict[str, list[Record]], costs: dict[str, list[_Costs]], size: int
) -> Iterator[Item]:
    times = {title: [r["validate_ns"] / 1000 for r in found] for title, found in records.items()}
    yield Table(
        "Time per NXDOMAIN, µs",
        ["Denial", "Signatures verified", "Proofs verified", "Validation", "In the paper"]
        + ["Resolver CPU", "Server CPU", "Server round trip in the paper"],
        [
            [
                title,
                _mean(found, "sig_checks"),
                _mean(found, "vrf_checks"),
                _by_round(times[title], size),
                _PAPER[title].validation,
                spread(cost.resolver for cost in costs[title]),
                spread(cost.server for cost in costs[title]),
                _PAPER[title].server,
            ]
            for title, found in records.items()
        ],
        "Validation is validate_ns of the timing log. The resolver has the zone's chain in its"
        " cache, as the paper's came to have, so plain NSEC3 verifies no signature.",
    )
    if denials.WHITE_LIES in times:
        yield _against_white_lies(times, costs, size)
    shares = range(1, 100)
    curves = {
        title: list(zip(statistics.quantiles(t, n=100), shares, strict=True))
        for title, t in times.items()
    }
    yield Lines(
        "Validation time", "µs, logarithmic", "% of answers at or below", curves, log_x=True
    )


def _against_white_lies(
    times: dict[str, list[float]], costs: dict[str, list[_Costs]], size: int
) -> Table:
    lies = denials.WHITE_LIES
    rows: list[list[Cell]] = []
    for title in (denials.NSEC5_P256, denials.NSEC5_ED25519):
        paper, papers_lies = _PAPER[title].validation, _PAPER[lies].validation
        validation = (_by_round(times[one], size).samples for one in (title, lies))
        whole = ([cost.resolver for cost in costs[one]] for one in (title, lies))
        in_paper = paper / papers_lies if paper and papers_lies else None
        rows.append([title, ratio(*validation), in_paper, ratio(*whole)])
    return Table(
        "NSEC5 over white lies, both in pq5",
        ["Denial", "Validation time", "Validation time in the paper", "Whole resolver's CPU"],
        rows,
        "Only the first ratio compares with the paper's. The last includes the work on packets and"
        " caches, which is alike for both and so brings it nearer to 1.",
    )


def _by_round(times: list[float], size: int) -> Spread:
    return spread(statistics.median(times[at : at + size]) for at in range(0, len(times), size))
