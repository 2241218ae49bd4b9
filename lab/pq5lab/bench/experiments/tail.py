"""The long tail: many zones, keys that are seen once, and keys that an attacker rotates."""

import collections
import dataclasses
import random
from collections.abc import Iterator

from pq5lab.bench.session import Session
from pq5lab.bench.setups import contenders
from pq5lab.bench.setups.contenders import PQ5, STOCK, Costs
from pq5lab.bench.setups.sites import P256
from pq5lab.bench.setups.small_zones import SmallZones
from pq5lab.bench.traffic.load import Expected
from pq5lab.bench.traffic.workloads import Workload, in_batches
from pq5lab.figures.results import Cell, Item, Lines, Table
from pq5lab.figures.rounds import ratio, spread
from pq5lab.server.hierarchy import Hierarchy

TITLE = "Many zones and short-lived keys"
ORDER = 20
SECONDS = (12, 110)

# Room for every zone's keys and delegation, which Unbound's defaults do not have.
_ROOMY = "key-cache-size: 64m\nrrset-cache-size: 256m\nmsg-cache-size: 128m\n"
_ROOMY += "infra-cache-numhosts: 100000\n"
_FORGETFUL = "pq5, keeping no keys"
_SEEN_ONCE = {
    "P-256": P256,
    "Ed25519": "ed25519",
    "P-384": "ecdsap384sha384",
    "RSA-2048": "rsasha256",
}


def run(session: Session) -> Iterator[Item]:
    if not (session.peer("nsd", "nsd") and session.stock()):
        return
    lifetimes = session.size([4, 15, 60], [2, 4, 8, 12, 15, 24, 48, 120, 240])
    session.plan(4 + len(_SEEN_ONCE) + len(lifetimes))
    tree = Hierarchy(session.lab)
    rows = [_row(_zipf(session, tree))]
    rows += [_row(_seen_once(session, tree, name)) for name in _SEEN_ONCE]
    yield Table(
        "CPU per uncached answer",
        ["Workload", f"{PQ5}, µs", f"{STOCK}, µs", "pq5 ÷ stock"],
        rows,
        "Every zone has its own KSK and ZSK. In the Zipf run the zone of rank r gets a share 1/r of"
        " the questions, after one question to every zone. For keys seen once, each question goes"
        " to a new zone with its own trust anchor: two keys verify one signature each, and no hot"
        " key of a parent helps.",
    )
    yield from _rotation({uses: _rotated(session, tree, uses) for uses in lifetimes})


def _zipf(session: Session, tree: Hierarchy) -> Costs:
    count, rounds, size = session.size(1000, 10_000), session.rounds(5, 21), session.size(200, 1000)
    title = f"{count:,} P-256 zones, Zipf"
    session.step(f"{title}, signing", 3)
    chance = random.Random(count)
    weights = [1 / rank for rank in range(1, count + 1)]
    warm_up = count + 5 * size
    draws = chance.sample(range(count), count)
    draws += chance.choices(range(count), weights, k=(5 + rounds) * size)
    zones, demand = SmallZones(tree, "zipf."), collections.Counter(draws)
    unasked = [iter(zones.add(demand[zone])) for zone in range(count)]
    zones.serve()
    names = [next(unasked[zone]) for zone in draws]
    workload = Workload(title, Expected(), in_batches(names, warm_up, size))
    return _compare(session, tree, workload, [], rounds)


def _seen_once(session: Session, tree: Hierarchy, name: str) -> Costs:
    rounds, size = session.rounds(5, 21), session.size(16, 32)
    zones = SmallZones(tree, f"{_SEEN_ONCE[name]}.", _SEEN_ONCE[name])
    names = [zones.add(1)[0] for _ in range((1 + rounds) * size)]
    zones.serve()
    workload = Workload(f"Keys seen once, {name}", Expected(), in_batches(names, size, size))
    return _compare(session, tree, workload, zones.anchors, rounds)


def _rotated(session: Session, tree: Hierarchy, uses: int) -> dict[str, list[float]]:
    rounds, size = session.rounds(5, 15), session.size(60, 240)
    zones = SmallZones(tree, f"uses{uses}.")
    names = [name for _ in range((1 + rounds) * size // uses) for name in zones.add(uses)]
    zones.serve()
    workload = Workload(f"Keys used {uses} times", Expected(), in_batches(names, size, size))
    costs = _compare(session, tree, workload, zones.anchors, rounds, forgetful=True)
    return {name: samples for (_, name), samples in costs.items()}


def _compare(
    session: Session,
    tree: Hierarchy,
    workload: Workload,
    anchors: list[str],
    rounds: int,
    forgetful: bool = False,
) -> Costs:
    """On fresh resolvers, so that no earlier workload has paid for this one's tables."""
    world = tree.world()
    world = dataclasses.replace(world, anchors=anchors or world.anchors)
    entrants = [contenders.pq5(session, world, _ROOMY), *contenders.stock(session, world, _ROOMY)]
    if forgetful:
        entrants.append(
            contenders.pq5(session, world, f"{_ROOMY}val-key-cache-size: 0", _FORGETFUL)
        )
    costs = contenders.compare(session, {workload: entrants}, rounds)
    for entrant in entrants:
        entrant.resolver.stop()
    return costs


def _row(costs: Costs) -> list[Cell]:
    title, _ = next(iter(costs))
    ours, theirs = costs[title, PQ5], costs[title, STOCK]
    return [title, spread(ours), spread(theirs), ratio(ours, theirs)]


def _rotation(costs: dict[int, dict[str, list[float]]]) -> Iterator[Item]:
    names = [PQ5, STOCK, _FORGETFUL]
    rows: list[list[Cell]] = []
    for uses, cost in costs.items():
        share = ratio(cost[PQ5], cost[_FORGETFUL])
        rows.append([uses, *(spread(cost[name]) for name in names), share])
    yield Table(
        "An attacker who rotates P-256 keys",
        ["Answers per key", *(f"{n}, µs" for n in names), "Keeping ÷ not keeping"],
        rows,
        "Each key signs so many answers and is never seen again. Had its tables cost more than they"
        " saved, pq5 would be dearer than with its store of keys switched off.",
    )
    series = {n: [(uses, spread(cost[n]).median) for uses, cost in costs.items()] for n in names}
    yield Lines("CPU per answer as keys live longer", "Answers per key", "µs", series, log_x=True)
