"""What val-timing-log adds to the resolver's CPU time."""

from collections.abc import Iterator

from pq5lab.bench.probes import timing_log
from pq5lab.bench.session import Session
from pq5lab.bench.setups import contenders
from pq5lab.bench.setups.contenders import PQ5
from pq5lab.bench.setups.sites import P256, Sites
from pq5lab.bench.traffic.load import Expected
from pq5lab.bench.traffic.workloads import Workload, repeated
from pq5lab.errors import LabError
from pq5lab.figures.results import Cell, Item, Table
from pq5lab.figures.rounds import ratio, spread
from pq5lab.programs.zonetools import Signing
from pq5lab.server.hierarchy import World

TITLE = "The cost of val-timing-log"
ORDER = 45
SECONDS = (3, 25)

_ZONES = {
    "Positive, P-256": Signing(P256),
    "Positive, RSA-2048": Signing("rsasha256"),
    "Positive, unsigned": None,
}
# A batch is long enough to make the log write, and too long for these caches to hold.
_BATCH = 600
_SMALL_CACHES = "msg-cache-size: 32k\nrrset-cache-size: 64k\n"
_LOGGING = "pq5 with the log"


def run(session: Session) -> Iterator[Item]:
    session.plan(len(_ZONES))
    sites = Sites(session)
    rows: list[list[Cell]] = []
    for title, signing in _ZONES.items():
        if not (site := sites.on_nsd(signing, _BATCH)):
            return
        workload = Workload(title, Expected(ad=site.signed), repeated(site.names, _BATCH))
        off, on = _measure(session, sites.tree.world(), workload)
        rows.append([title, spread(off), spread(on), ratio(on, off)])
    yield Table(
        "CPU per uncached answer",
        ["Workload", "Log off, µs", "Log on, µs", "On ÷ off"],
        rows,
        "The log goes to a file, and writing it is counted. Unsigned answers are the worst case:"
        " they get a record too, and otherwise cost least.",
    )


def _measure(session: Session, world: World, workload: Workload) -> tuple[list[float], list[float]]:
    rounds = session.rounds(9, 151)
    plain = contenders.pq5(session, world, _SMALL_CACHES)
    logging = contenders.pq5(session, world, _SMALL_CACHES + timing_log.OPTION, _LOGGING)
    costs = contenders.compare(session, {workload: [plain, logging]}, rounds)
    plain.resolver.stop()
    logged, asked = len(timing_log.finish(logging)), (1 + rounds) * _BATCH
    if logged < asked:
        raise LabError(f"{workload.title}: {logged} records for {asked} answers")
    return costs[workload.title, PQ5], costs[workload.title, _LOGGING]
