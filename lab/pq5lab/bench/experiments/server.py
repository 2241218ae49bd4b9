"""The rate at which one thread of each name server denies names, under dnsperf."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pq5lab.bench.probes.cpu import CpuClock
from pq5lab.bench.session import Session
from pq5lab.bench.setups import denials
from pq5lab.bench.setups.sites import Site, Sites
from pq5lab.bench.traffic import dnsperf
from pq5lab.figures.results import Bars, Cell, Item, Table
from pq5lab.figures.rounds import ratio, spread
from pq5lab.programs import speed

TITLE = "Name servers under a flood of missing names"
ORDER = 42
SECONDS = (6, 35)

# Each server gets so many times more questions, so that its turn lasts about as long.
_HASTE = {
    denials.NSEC3_P256: 12,
    denials.WHITE_LIES: 1,
    denials.NSEC5_P256: 1,
    denials.NSEC5_ED25519: 1,
}
_VRFS = {denials.NSEC5_P256: "vrf-p256", denials.NSEC5_ED25519: "vrf-ed25519"}


class _Sample(NamedTuple):
    rate: float
    cpu: float
    proof: float


def run(session: Session) -> Iterator[Item]:
    if not session.peer("dnsperf", "dnsperf"):
        return
    size = session.size(600, 2000)
    session.plan(2)
    session.step("signing zones")
    trials: dict[str, Callable[[], _Sample]] = {}
    for title, site in denials.start(Sites(session), list(_HASTE)).items():
        trials[title] = functools.partial(_measure, site, size * _HASTE[title], _VRFS.get(title))
        trials[title]()
    samples = session.interleave("dnsperf", trials, session.rounds(3, 15))
    rates = {title: spread(one.rate for one in found) for title, found in samples.items()}
    lies = [one.rate for one in samples.get(denials.WHITE_LIES, [])]
    rows: list[list[Cell]] = []
    for title, found in samples.items():
        cpu = [one.cpu for one in found]
        overhead = ratio(cpu, [one.proof for one in found]) if title in _VRFS else None
        lead = ratio([one.rate for one in found], lies) if lies and title in _VRFS else None
        rows.append([denials.SERVERS[title], title, rates[title], spread(cpu), overhead, lead])
    yield Table(
        "NXDOMAIN answers from one thread",
        [
            "Server",
            "Denial",
            "Per second",
            "CPU each, µs",
            "CPU ÷ one proof's",
            "Rate ÷ white lies'",
        ],
        rows,
        f"dnsperf keeps {dnsperf.OUTSTANDING} questions in flight and never repeats a name. It runs"
        " on the same machine, so the rate needs two idle cores; the CPU figure does not. NSD does"
        " no cryptography, and its zone can be enumerated.",
    )
    groups = [f"{denials.SERVERS[title]}: {title}" for title in rates]
    yield Bars("NXDOMAIN rate", "answers per second", groups, {"Rate": list(rates.values())})


def _measure(site: Site, count: int, vrf: str | None) -> _Sample:
    names = list(itertools.islice(site.missing, count))
    clock = CpuClock(site.server.process.pid)
    before = clock.microseconds()
    rate = dnsperf.nxdomain_rate(site.server.endpoint, names, site.server.directory)
    cpu = (clock.microseconds() - before) / count
    proofs = speed.samples(speed.measure(3, 10, vrf)["results"][0], "sign") if vrf else [0]
    return _Sample(rate, cpu, spread(proofs).median)
