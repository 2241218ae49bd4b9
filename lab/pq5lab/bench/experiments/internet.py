"""Uncached lookups over many distant servers, with default options and one thread."""

import itertools
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pq5lab.bench.internet import zones
from pq5lab.bench.internet.servers import Servers
from pq5lab.bench.internet.zones import Model, Tcp
from pq5lab.bench.probes.cpu import CpuClock
from pq5lab.bench.session import Session
from pq5lab.bench.traffic.clients import Outcome, Question, ask_at_rate
from pq5lab.figures.results import Cell, Figure, Item, Lines, Table
from pq5lab.programs import locations
from pq5lab.programs.resolvers.unbound import Unbound

TITLE = "A post-quantum Internet"
ORDER = 65
SECONDS = (35, 240)

_SCHEMES = {"ecdsap256sha256": "ECDSA P-256", "mldsa44": "ML-DSA-44"}
_ROUND_TRIPS = (0.02, 0.2)
_USUAL_RATE = 1000
_RELIABLE = 0.999
_STALLED_ZONES, _STALLED_ADDRESSES, _STALLED_RATE = 10, 20, 200
_OPTIONS = "val-log-level: 0\nextended-statistics: no\nede: no\n"  # undoes the lab's


@dataclass(frozen=True)
class Trial:
    outcome: Outcome
    cpu_microseconds: float
    counts: Counter[str]

    def per_answer(self, total: float) -> Figure:
        return total / len(self.outcome.answered) if self.outcome.answered else None


class Internet:
    """The model under one scheme, and the questions that every resolver is asked about it."""

    def __init__(self, session: Session, scheme: str, zone_count: int, questions: int) -> None:
        self._model = model = Model(session.lab, scheme)
        chance = random.Random(0)
        healthy = [model.add(chance.uniform(*_ROUND_TRIPS)) for _ in range(zone_count)]
        stalled = [
            model.add(chance.uniform(*_ROUND_TRIPS), _STALLED_ADDRESSES, Tcp.ANSWERS_NONE)
            for _ in range(_STALLED_ZONES)
        ]
        self.questions = zones.zipf_mix(healthy, questions)
        self.stalled = zones.in_turn(stalled, questions * _STALLED_RATE // _USUAL_RATE // 8)
        self._servers = Servers(model)

    def trial(self, binary: Path, questions: Sequence[Question], rate: float) -> Trial:
        resolver = Unbound(self._model.lab, self._model.world(), _OPTIONS, binary)
        self._servers.take_counts()
        clock = CpuClock(resolver.process.pid)
        before = clock.microseconds()
        outcome = ask_at_rate(resolver.endpoint, questions, rate)
        trial = Trial(outcome, clock.microseconds() - before, self._servers.take_counts())
        resolver.stop()
        return trial


@dataclass
class Contender:
    name: str
    binary: Path
    internet: Internet
    trials: dict[int, Trial]

    @property
    def peak(self) -> float:
        return max(trial.outcome.steady_rate for trial in self.trials.values())

    @property
    def reliable_rate(self) -> int:
        rates = itertools.takewhile(
            lambda r: self.trials[r].outcome.share >= _RELIABLE, self.trials
        )
        return max(rates, default=0)

    @property
    def overloaded(self) -> Trial | None:
        """The first at twice the peak or more."""
        return next((t for rate, t in self.trials.items() if rate >= 2 * self.peak), None)

    def offer(self, rate: int, seconds: float) -> None:
        questions = self.internet.questions[: int(rate * seconds)]
        self.trials[rate] = self.internet.trial(self.binary, questions, rate)

    def beside_stalled_servers(self) -> Outcome:
        """Of the healthy zones' questions, which are asked at the usual rate."""
        every = _USUAL_RATE // _STALLED_RATE
        mixed: list[Question] = []
        for index, stalled in enumerate(self.internet.stalled):
            mixed += [stalled, *self.internet.questions[index * every : (index + 1) * every]]
        both = self.internet.trial(self.binary, mixed, _USUAL_RATE + _STALLED_RATE).outcome
        healthy = [delay for index, delay in enumerate(both.delays) if index % (every + 1)]
        return Outcome(healthy, both.seconds)


def run(session: Session) -> Iterator[Item]:
    zone_count, seconds = session.size((200, 1.5), (1000, 4.0))
    rates = session.size([250, 1000], [250, 1000, 2000, 4000, 6000, 8000, 12_000, 16_000, 24_000])
    session.plan(len(_SCHEMES) + (len(_SCHEMES) + 1) * (len(rates) + 2))
    contenders = []
    for scheme, title in _SCHEMES.items():
        session.step(f"signing with {title}")
        internet = Internet(session, scheme, zone_count, session.size(8000, 96_000))
        contenders.append(Contender(f"pq5, {title}", locations.staged("unbound"), internet, {}))
    if stock := session.stock():
        contenders.insert(0, Contender("Stock, ECDSA P-256", stock, contenders[0].internet, {}))
    yield (
        f"{zone_count:,} zones, each on its own address {1000 * _ROUND_TRIPS[0]:.0f} to"
        f" {1000 * _ROUND_TRIPS[1]:.0f} ms away. A new connection costs one more round trip."
        f" Zones are chosen by Zipf's law ({zones.ZIPF}), {zones.DENIED_SHARE:.0%} of the names do"
        " not exist, and none is asked twice. Each load meets a new resolver with one thread and"
        f" default options for up to {seconds:g} s. The servers and clients need a core too."
        " Stock Unbound cannot validate ML-DSA."
    )
    for rate, one in itertools.product(rates, contenders):
        session.step(f"{one.name} at {rate:,} a second")
        if rate <= _USUAL_RATE or not one.overloaded:
            one.offer(rate, seconds)
    yield Lines(
        "Answered against offered load",
        "Uncached questions a second",
        "Secure answers a second",
        {c.name: [(r, t.outcome.steady_rate) for r, t in c.trials.items()] for c in contenders},
    )
    yield _capacity(contenders)
    yield _costs(contenders)
    yield _stalls(session, contenders)


def _capacity(contenders: Sequence[Contender]) -> Table:
    rows: list[list[Cell]] = []
    for one in contenders:
        kept = (
            one.overloaded.outcome.steady_rate / one.peak if one.overloaded and one.peak else None
        )
        rows.append([one.name, one.reliable_rate, round(one.peak), kept])
    columns = ["Resolver", f"Most with {_RELIABLE:.1%} secure", "Peak", "At twice that, over peak"]
    return Table("Uncached questions a second", columns, rows, "Of the loads in the plot.")


def _costs(contenders: Sequence[Contender]) -> Table:
    rows: list[list[Cell]] = []
    for one in contenders:
        trial = one.trials[_USUAL_RATE]
        lookups = [trial.outcome.percentile(50), trial.outcome.percentile(99)]
        cpu = trial.per_answer(trial.cpu_microseconds)
        counts = [trial.counts[name] for name in ("connections", "truncated")]
        rows.append([one.name, 100 * trial.outcome.share, *lookups, cpu, *counts])
    columns = ["Resolver", "Secure, %", "Median, ms", "p99, ms", "CPU per answer, µs"]
    return Table(f"At {_USUAL_RATE:,} a second", [*columns, "Connections", "Truncated"], rows)


def _stalls(session: Session, contenders: Sequence[Contender]) -> Table:
    rows: list[list[Cell]] = []
    for one in contenders:
        session.step(f"{one.name} beside stalled servers", 2)
        beside = one.beside_stalled_servers()
        healthy = one.internet.questions[: len(beside.delays)]
        alone = one.internet.trial(one.binary, healthy, _USUAL_RATE).outcome
        rows.append([one.name, 100 * beside.share, beside.percentile(99), alone.percentile(99)])
    return Table(
        f"Healthy zones at {_USUAL_RATE:,} a second, beside stalled servers",
        ["Resolver", "Secure, %", "p99, ms", "p99 without them, ms"],
        rows,
        f"{_STALLED_ZONES * _STALLED_ADDRESSES} addresses of {_STALLED_ZONES} zones are asked"
        f" {_STALLED_RATE} times a second. They truncate large answers, and are silent on TCP.",
    )
