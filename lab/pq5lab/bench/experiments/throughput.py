"""Answered against offered load, and mixed traffic, as in section 7 of the NSEC5 paper."""

import itertools
import random
from collections.abc import Iterator

from pq5lab.bench.session import Session
from pq5lab.bench.setups import denials
from pq5lab.bench.setups.sites import Site, Sites
from pq5lab.bench.traffic import dnsperf
from pq5lab.bench.traffic.dnsperf import Rates
from pq5lab.figures.results import Cell, Item, Lines, Table
from pq5lab.programs import process
from pq5lab.programs.client import is_answering

TITLE = "Name servers under rising load and mixed traffic"
ORDER = 43
SECONDS = (14, 130)

_TITLES = [denials.NSEC3_P256, denials.WHITE_LIES, denials.NSEC5_P256, denials.NSEC5_RSA]
_MIXED_RATE = 8000  # the paper's 32,000 on four threads


def run(session: Session) -> Iterator[Item]:
    if not session.peer("dnsperf", "dnsperf"):
        return
    rates = session.size([2000, 8000, 32000], [1000 << doubling for doubling in range(7)])
    percents = session.size([0, 50], [0, 10, 25, 50, 75, 100])
    seconds = session.size(0.3, 1.5)
    session.step("signing zones", 0)
    sites = denials.start(Sites(session), _TITLES)
    session.plan(len(rates) + len(percents))

    def point(rate: int, percent: int) -> dict[str, Rates]:
        session.step(f"{rate:,} a second, {percent}% NXDOMAIN")
        return {title: _offer(site, rate, percent, seconds) for title, site in sites.items()}

    sweep = {rate: point(rate, 100) for rate in rates}
    mixed = {percent: point(_MIXED_RATE, percent) for percent in percents}
    yield (
        f"dnsperf offers each rate for {seconds:g} s to a server with one thread, and never"
        " repeats a missing name. It runs on the same machine, so the figures need two idle cores."
        " Sent is the least that it managed for any server. NSEC5 with RSA gives truncated answers."
    )
    yield from _show("NXDOMAIN answers a second", "Offered, q/s", sweep, log=True)
    yield from _show(
        f"Answers a second of {_MIXED_RATE:,} questions", "NXDOMAIN, %", mixed, log=False
    )
    yield (
        "In the paper, four threads of NSEC5 on P-256 kept up with 32,000 questions a second until"
        " half were NXDOMAIN, and gave 13,000 answers when all were."
    )


def _offer(site: Site, rate: int, percent: int, seconds: float) -> Rates:
    chance, present = random.Random(rate), itertools.cycle(site.names)
    names = [
        next(site.missing if 100 * chance.random() < percent else present)
        for _ in range(int(rate * seconds))
    ]
    server = site.server
    process.wait_until(lambda: is_answering(server.endpoint), "the last load to drain")
    return dnsperf.offer(server.endpoint, names, seconds, server.directory)


def _show(title: str, x: str, points: dict[int, dict[str, Rates]], log: bool) -> Iterator[Item]:
    names = {one: f"{denials.SERVERS[one]}: {one}" for one in next(iter(points.values()))}
    rows: list[list[Cell]] = [
        [at, min(one.sent for one in found.values()), *(one.answered for one in found.values())]
        for at, found in points.items()
    ]
    yield Table(title, [x, "Sent, q/s", *names.values()], rows)
    series = {
        name: [(at, found[one].answered) for at, found in points.items()]
        for one, name in names.items()
    }
    yield Lines(title, x, "answers a second", series, log_x=log, log_y=log)
