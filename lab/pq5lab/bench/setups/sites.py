"""Zones on real name servers under one signed root, and the workloads that ask them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import dns.rcode
import dns.rdatatype

from pq5lab.bench.session import Session
from pq5lab.bench.setups.powerdns import WhiteLies
from pq5lab.bench.traffic import workloads
from pq5lab.bench.traffic.load import Expected, questions
from pq5lab.bench.traffic.workloads import Workload
from pq5lab.programs import zonetools
from pq5lab.programs.authorities import Nsd, Pq5Serve
from pq5lab.programs.daemon import Daemon
from pq5lab.programs.zonetools import Signing
from pq5lab.server.hierarchy import Hierarchy

NSD_OPTIONS = "minimal-responses: yes\n"
DENIAL_ZONE_NAMES = 1000

P256 = "ecdsap256sha256"


@dataclass(frozen=True)
class Site:
    origin: str
    names: list[str]
    server: Daemon
    missing: Iterator[str]
    signed: bool = True
    chained: bool = False  # whether its denials come from a chain that was signed in advance

    def positive(self, title: str, warm_up: int, size: int) -> Workload:
        batches = workloads.in_batches(self.names, warm_up, size)
        return Workload(title, Expected(ad=self.signed), batches)

    def cached(self, title: str, size: int) -> Workload:
        return Workload(title, Expected(ad=self.signed), workloads.repeated(self.names[:100], size))

    def nxdomain(self, title: str, warm_up: int, size: int) -> Workload:
        batches = workloads.never_repeated(self.missing, warm_up, size)
        # A NODATA for each name leaves the chain in the cache, as a long run of NXDOMAINs would.
        chain = questions(self.names, dns.rdatatype.AAAA), Expected(nodata=True)
        expected = Expected(dns.rcode.NXDOMAIN, self.signed)
        return Workload(title, expected, batches, chain if self.chained else None)


class Sites:
    """Each method starts a server for one more zone, or gives None if that peer is missing."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.lab = session.lab
        self.tree = Hierarchy(self.lab)
        self._count = 0

    def on_nsd(self, signing: Signing | None, count: int = DENIAL_ZONE_NAMES) -> Site | None:
        if not self.session.peer("nsd", "nsd"):
            return None
        origin, names, body = self._next_zone(count)
        endpoint, ds = self.lab.endpoint(), ""
        text = zonetools.zone_text(origin, endpoint, body)
        if signing:
            zone = signing.sign(self.lab.folder("zone"), origin, text)
            text, ds = zone.file.read_text(), zone.ds
        server = Nsd(self.lab, {origin: text}, endpoint, NSD_OPTIONS)
        return self._delegate(origin, names, server, ds, chained=bool(signing))

    def white_lies(self) -> Site | None:
        if not self.session.peer("pdns_server", "pdns-server and pdns-backend-bind"):
            return None
        origin, names, body = self._next_zone(DENIAL_ZONE_NAMES)
        server = WhiteLies(self.lab, origin, body)
        return self._delegate(origin, names, server, server.ds, chained=False)

    def nsec5(self, scheme: str, vrf: str) -> Site:
        return self._on_pq5_serve(Signing(scheme, vrf), DENIAL_ZONE_NAMES, cacheable=True)

    def uncacheable(self, signing: Signing, count: int) -> Site:
        """Its answers and denials have a TTL of 0, and its keys the usual one."""
        return self._on_pq5_serve(signing, count, cacheable=False)

    def _on_pq5_serve(self, signing: Signing, count: int, cacheable: bool) -> Site:
        origin, names, body = self._next_zone(count)
        endpoint = self.lab.endpoint()
        text = zonetools.zone_text(origin, endpoint, body)
        if not cacheable:
            text = text.replace(" 86400 A ", " 0 A ")
            text = re.sub(r"( SOA .* )\d+$", r"\g<1>0", text, flags=re.MULTILINE)
        zone = signing.sign(self.lab.folder("zone"), origin, text)
        server = Pq5Serve(
            self.lab, ["--threads", "1", *zonetools.serve_arguments([zone])], endpoint
        )
        return self._delegate(origin, names, server, zone.ds, chained=cacheable)

    def _next_zone(self, count: int) -> tuple[str, list[str], str]:
        self._count += 1
        # As long as the paper's example.com, so that sizes compare.
        origin = f"benchmark{self._count:02}."
        names = [f"h{index}.{origin}" for index in range(count)]
        return origin, names, "\n".join(f"{name} 86400 A 192.0.2.1" for name in names)

    def _delegate(
        self, origin: str, names: list[str], server: Daemon, ds: str, chained: bool
    ) -> Site:
        self.tree.delegate(origin, server.endpoint, ds)
        return Site(origin, names, server, workloads.missing_names(origin), bool(ds), chained)
