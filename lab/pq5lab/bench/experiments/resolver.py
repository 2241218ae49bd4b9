"""Resolver CPU per answer: pq5 beside stock Unbound and the other open-source resolvers."""

from collections.abc import Iterator
from dataclasses import replace

from pq5lab.bench.session import Session
from pq5lab.bench.setups import contenders
from pq5lab.bench.setups.contenders import PQ5, STOCK, Costs
from pq5lab.bench.setups.sites import P256, Sites
from pq5lab.bench.traffic.load import WINDOW, without_signatures
from pq5lab.bench.traffic.workloads import Workload
from pq5lab.figures.results import Bars, Cell, Item, Table
from pq5lab.figures.rounds import Spread, ratio, spread
from pq5lab.programs.zonetools import Signing

TITLE = "Resolver CPU per answer"
ORDER = 10
SECONDS = (22, 170)

WHITE_LIES = "White lies, P-256"
UNSIGNED = "Positive, unsigned"
UNSIGNED_NXDOMAIN = "NXDOMAIN, unsigned"
CACHED = "Cache hit"
_LEVEL = (UNSIGNED, UNSIGNED_NXDOMAIN, CACHED)
_POST_QUANTUM = "Positive, ML-DSA-44"
_TWIN = "A second stock Unbound"

_NSEC5 = {"NSEC5 P-256": (P256, "p256"), "NSEC5 Ed25519": ("ed25519", "ed25519")}
# The scheme, and by how much its batches shrink because it is slow.
_POSITIVE = {
    "Positive, P-256": (P256, 1),
    "Positive, Ed25519": ("ed25519", 1),
    "Positive, P-384": ("ecdsap384sha384", 3),
    "Positive, RSA-2048": ("rsasha256", 1),
    _POST_QUANTUM: ("mldsa44", 1),
}
_CLASSICAL = [WHITE_LIES, *(title for title in _POSITIVE if title != _POST_QUANTUM)]


def run(session: Session) -> Iterator[Item]:
    rounds, size, warm_up = session.rounds(5, 25), session.size(80, 200), 300
    session.plan(5 + len(_POSITIVE) + len(session.added))
    session.step("signing zones")
    sites = Sites(session)
    positive: list[Workload] = []
    for title, (scheme, slowness) in _POSITIVE.items():
        count = size // slowness
        if site := sites.on_nsd(Signing(scheme), warm_up + rounds * count):
            positive.append(site.positive(title, warm_up, count))
    added = list(added_workloads(session, sites, warm_up, rounds, size))
    lies = [site.nxdomain(WHITE_LIES, warm_up, size) for site in filter(None, [sites.white_lies()])]
    nsec5 = [sites.nsec5(*how).nxdomain(title, warm_up, size) for title, how in _NSEC5.items()]
    # Differences of a per cent or two need many more rounds, and these are cheap.
    level_rounds = session.rounds(15, 101)
    level = _without_crypto(sites, warm_up, level_rounds, size)

    world = sites.tree.world()
    pq5 = contenders.pq5(session, world, session.added_options)
    stock = contenders.stock(session, world)
    everyone = [pq5, *stock, *contenders.peers(session, world)]
    denials = {**dict.fromkeys(lies, everyone), **{workload: [pq5] for workload in nsec5}}
    costs = contenders.compare(session, denials, rounds)
    for workload in positive:
        able = [pq5] if workload.title == _POST_QUANTUM else everyone
        costs |= contenders.compare(session, {workload: able}, rounds)
    for workload in added:
        costs |= contenders.compare(session, {workload: [pq5]}, rounds)
    if level:
        # Fresh processes, so that all three have the same history.
        twins = [contenders.pq5(session, world), *contenders.stock(session, world)]
        twins += contenders.stock(session, world, name=_TWIN)
        for workload in level:
            costs |= contenders.compare(session, {workload: twins}, level_rounds)

    yield (
        "CPU time, user and system, that a resolver with one worker thread spends on an answer that"
        f" it has not cached, with its keys warm and {WINDOW} questions in flight. Every reply is"
        " checked for its rcode and its AD bit. NSD serves the positive answers, PowerDNS the white"
        " lies and pq5-serve the NSEC5 denials. NSEC5 and white lies are NXDOMAIN answers. Only"
        " pq5 validates NSEC5 and ML-DSA. ML-DSA's answers come by TCP."
    )
    yield from _report(costs, [contender.name for contender in everyone])


def added_workloads(
    session: Session, sites: Sites, warm_up: int, rounds: int, size: int
) -> Iterator[Workload]:
    for scheme, number in session.added.items():
        if site := sites.on_nsd(Signing(scheme, number=number), warm_up + rounds * size):
            usual = site.positive(f"Positive, {scheme}, asked without DO", warm_up, size)
            batches = [list(map(without_signatures, batch)) for batch in usual.batches()]
            yield replace(usual, batches=batches.__iter__)


def _without_crypto(sites: Sites, warm_up: int, rounds: int, size: int) -> list[Workload]:
    unsigned, signed = sites.on_nsd(None, warm_up + rounds * size), sites.on_nsd(Signing(), 100)
    if not (unsigned and signed):
        return []
    return [
        unsigned.positive(UNSIGNED, warm_up, size),
        unsigned.nxdomain(UNSIGNED_NXDOMAIN, warm_up, size),
        signed.cached(CACHED, 5 * size),
    ]


def _report(costs: Costs, names: list[str]) -> Iterator[Item]:
    titles = list(dict.fromkeys(title for title, _ in costs))
    medians = {pair: spread(samples) for pair, samples in costs.items()}
    signed = [title for title in titles if title not in _LEVEL]
    series = {name: [medians.get((title, name)) for title in signed] for name in names}
    yield Bars("CPU per validated answer", "µs of CPU; shorter is better", signed, series)
    tables = [_against_stock(costs), _nsec5(costs), _against_peers(costs, names), _level(costs)]
    yield from (table for table in tables if table.rows)
    rows = [[title, *(medians.get((title, name)) for name in names)] for title in titles]
    yield Table("CPU per answer, µs", ["Workload", *names], rows)


def _ratio(costs: Costs, above: tuple[str, str], below: tuple[str, str]) -> Spread | None:
    return ratio(costs[above], costs[below]) if above in costs and below in costs else None


def _against_stock(costs: Costs) -> Table:
    rows: list[list[Cell]] = [
        [title, gain]
        for title in _CLASSICAL
        if (gain := _ratio(costs, (title, STOCK), (title, PQ5)))
    ]
    return Table("pq5 against stock Unbound", ["Workload", "Times cheaper"], rows)


def _nsec5(costs: Costs) -> Table:
    rows: list[list[Cell]] = []
    for title in _NSEC5:
        own = _ratio(costs, (title, PQ5), (WHITE_LIES, PQ5))
        share = _ratio(costs, (title, PQ5), (WHITE_LIES, STOCK))
        if own:
            rows.append([title, share, own])
    columns = ["NXDOMAIN in pq5", "÷ stock's white lies", "÷ pq5's white lies"]
    note = (
        "These are ratios of the whole resolver's CPU. The NSEC5 paper's 2.4 is a ratio of"
        " validation times alone, and the experiment nsec5 has ours to set beside it."
    )
    return Table("The cost of NSEC5 against white lies", columns, rows, note)


def _against_peers(costs: Costs, names: list[str]) -> Table:
    peers = [name for name in names if name not in (PQ5, STOCK)]
    rows: list[list[Cell]] = []
    for title in _CLASSICAL:
        if gains := [
            gain for peer in peers if (gain := _ratio(costs, (title, peer), (title, PQ5)))
        ]:
            rows.append([title, *gains])
    return Table("pq5 against other resolvers: times cheaper", ["Workload", *peers], rows)


def _level(costs: Costs) -> Table:
    rows: list[list[Cell]] = []
    for title in _LEVEL:
        control = _ratio(costs, (title, _TWIN), (title, STOCK))
        if control and (share := _ratio(costs, (title, PQ5), (title, STOCK))):
            rows.append([title, share, control])
    columns = ["Workload", "pq5 ÷ stock", "Control: stock ÷ stock"]
    note = "The control sets two processes of one binary against each other, and shows the noise."
    return Table("Answers that need no cryptography", columns, rows, note)
