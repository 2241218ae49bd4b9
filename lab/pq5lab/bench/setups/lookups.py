"""One resolver and one name server with a slow link between them, and what a lookup costs there."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

from pq5lab.bench.setups.link import Link
from pq5lab.endpoint import Endpoint
from pq5lab.errors import LabError
from pq5lab.lab import Lab
from pq5lab.programs import locations, zonetools
from pq5lab.programs.daemon import Daemon
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, PQ5_OPTIONS, Unbound
from pq5lab.server.hierarchy import World

_OPTIONS = PQ5_OPTIONS + PATIENT_OPTIONS + "aggressive-nsec: no\n"
_SETTLING_SECONDS = 0.06  # for a delayed ACK, and for replies that were not needed


@dataclass(frozen=True)
class Mode:
    """A way to fetch large answers. `lessons` is how many it must see to know their size."""

    name: str
    options: str
    lessons: int = 0
    udp_size: int = 1232


@dataclass(frozen=True)
class Lookup:
    milliseconds: float
    size: int


class _FarServer(Daemon):
    def __init__(self, lab: Lab, link: Link, zones: list[zonetools.SignedZone]) -> None:
        super().__init__(lab, "pq5-serve", Endpoint(link.far_address))
        serve = ["--listen", str(self.endpoint), "--arrf", *zonetools.serve_arguments(zones)]
        self.command = [*link.far, locations.staged("pq5-serve"), *map(str, serve)]
        self.start()


class FarSite:
    """`zones` maps each origin to its signed zone."""

    def __init__(
        self,
        lab: Lab,
        link: Link,
        zones: Mapping[str, zonetools.SignedZone],
        mode: Mode,
        options: str = "",
    ) -> None:
        self.link, self.mode = link, mode
        self.server = _FarServer(lab, link, list(zones.values()))
        anchors = [" ".join(zone.ds.split()) for zone in zones.values()]
        world = World(self.server.endpoint, anchors, dict.fromkeys(zones, self.server.endpoint))
        size = f"edns-buffer-size: {mode.udp_size}\n"
        self.resolver = Unbound(lab, world, _OPTIONS + size + options + mode.options)

    def look_up(self, name: str, rcode: str) -> Lookup:
        before, started = self.link.bytes_carried(), time.perf_counter()
        reply = self.resolver.ask(name, tcp=True)
        milliseconds = 1000 * (time.perf_counter() - started)
        time.sleep(_SETTLING_SECONDS)
        size = self.link.bytes_carried() - before
        if (reply.verdict, reply.rcode) != ("secure", rcode) or size == 0:
            raise LabError(f"{self.mode.name}: no fresh, secure {rcode} for {name}: {reply}")
        return Lookup(milliseconds, size)

    def finish(self) -> None:
        """Raises if the figures are not those of the mode."""
        if self.resolver.stats()["num.arrf.fallbacks"]:
            raise LabError(f"{self.mode.name} fell back to TCP")
        self.resolver.stop()
        self.server.stop()
