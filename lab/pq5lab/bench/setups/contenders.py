"""The resolvers under measurement, each with one worker thread."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence

from pq5lab.bench.probes.cpu import CpuClock, taking_turns
from pq5lab.bench.session import Session
from pq5lab.bench.traffic.load import PAYLOAD, ask_all
from pq5lab.bench.traffic.workloads import Batch, Workload
from pq5lab.errors import LabError
from pq5lab.lab import Lab
from pq5lab.programs.daemon import Daemon
from pq5lab.programs.resolvers.bind import Bind
from pq5lab.programs.resolvers.knot import Knot
from pq5lab.programs.resolvers.powerdns import PowerDnsRecursor
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, PQ5_OPTIONS, Unbound
from pq5lab.server.hierarchy import World

PQ5 = "pq5"
STOCK = "Stock Unbound"

# The lab turns on logging and statistics that Unbound's defaults leave off.
_UNBOUND_OPTIONS = f"{PATIENT_OPTIONS}val-log-level: 0\nextended-statistics: no\n"
_UNBOUND_OPTIONS += f"max-udp-size: {PAYLOAD}\n"

_PEERS: dict[str, tuple[str, str, Callable[[Lab, World], Daemon]]] = {
    "BIND": ("named", "bind9", Bind),
    "Knot Resolver": ("kresd", "knot-resolver", Knot),
    "PowerDNS Recursor": ("pdns_recursor", "pdns-recursor", PowerDnsRecursor),
}


class Contender:
    def __init__(self, name: str, resolver: Daemon) -> None:
        self.name = name
        self.resolver = resolver
        self._clock = CpuClock(resolver.process.pid)
        self._streams: dict[Workload, Iterator[Batch]] = {}
        self._charged = 0.0

    def warm_up(self, workload: Workload) -> None:
        if workload.priming:
            ask_all(self.resolver.endpoint, *workload.priming)
        self._streams[workload] = workload.batches()
        self.measure(workload)

    def measure(self, workload: Workload) -> float:
        """Microseconds of CPU per answer of the next batch.

        The time since the last batch counts too, so that work left to a timer is not lost.
        """
        batch = next(self._streams[workload])
        try:
            ask_all(self.resolver.endpoint, batch, workload.expected)
        except LabError as error:
            raise LabError(f"{self.name}, {workload.title}: {error}") from None
        before, self._charged = self._charged, self._clock.microseconds()
        return (self._charged - before) / max(len(batch), 1)


def pq5(session: Session, world: World, options: str = "", name: str = PQ5) -> Contender:
    return Contender(name, Unbound(session.lab, world, _UNBOUND_OPTIONS + PQ5_OPTIONS + options))


def stock(session: Session, world: World, options: str = "", name: str = STOCK) -> list[Contender]:
    """One contender, or none where stock Unbound has not been built."""
    binary = session.stock()
    if not binary:
        return []
    return [Contender(name, Unbound(session.lab, world, _UNBOUND_OPTIONS + options, binary))]


def peers(session: Session, world: World) -> list[Contender]:
    return [
        Contender(name, launch(session.lab, world))
        for name, (program, package, launch) in _PEERS.items()
        if session.peer(program, package)
    ]


Costs = dict[tuple[str, str], list[float]]


def compare(
    session: Session, entries: Mapping[Workload, Sequence[Contender]], rounds: int
) -> Costs:
    """Each round's cost by workload title and contender name. This is one step of the session."""
    trials = {}
    with taking_turns():
        for workload, contenders in entries.items():
            session.step(f"{workload.title}, warming up", 0)
            for one in contenders:
                one.warm_up(workload)
                trials[workload.title, one.name] = functools.partial(one.measure, workload)
        return session.interleave(next(iter(entries)).title, trials, rounds)
