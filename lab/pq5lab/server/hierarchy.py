"""A signed root on loopback, and the zones delegated from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import dns.name
from dns.name import Name
from dns.rrset import RRset

from pq5lab import records
from pq5lab.endpoint import Endpoint
from pq5lab.lab import Lab
from pq5lab.records import NameLike
from pq5lab.server.server import Server
from pq5lab.signer import Zone


@dataclass
class World:
    """What a resolver must be told. Off port 53 referrals lead nowhere, so it needs the stubs."""

    root: Endpoint
    anchors: list[str] = field(default_factory=list)  # DS or DNSKEY records, one to a line
    stubs: dict[str, Endpoint] = field(default_factory=dict)
    managed: dict[str, list[str]] = field(default_factory=dict)  # DNSKEYs for RFC 5011, by zone

    @property
    def hints(self) -> str:
        return f". 3600 IN NS ns.\nns. 3600 IN A {self.root.host}\n"


class Hierarchy:
    """Add parents before their children. Zones of one depth share a server unless told otherwise.

    In a flat hierarchy all zones share one, so that a resolver need only forward the root to it.
    """

    def __init__(self, lab: Lab, root: Zone | None = None, flat: bool = False) -> None:
        self.lab = lab
        self._flat = flat
        self.root = root or Zone(".")
        self.zones: dict[Name, Zone] = {}
        self._servers: dict[Name, Server] = {}
        self._by_depth: dict[int, Server] = {}
        self._endpoints: dict[Name, Endpoint] = {}
        self.add(self.root)

    def add(
        self, zone: Zone, server: Server | None = None, ds: str | Iterable[RRset] | None = None
    ) -> Zone:
        """Serve and delegate a zone, or swap it for the one with its origin. ds=[] gives no DS."""
        server = server or self._servers.get(zone.origin) or self._shared_server(len(zone.origin))
        zone.add(f"ns A {server.endpoint.host}")
        server.add(zone)
        self.zones[zone.origin], self._servers[zone.origin] = zone, server
        if zone.origin != dns.name.root:
            self.delegate(zone.origin, server.endpoint, zone.ds() if ds is None else ds)
        return zone

    def delegate(self, origin: NameLike, server: Endpoint, ds: str | Iterable[RRset] = ()) -> None:
        """Refer to any server. The child's own NS must be `ns`, with that server's address."""
        origin = records.to_name(origin)
        parent = self.parent(origin)
        with parent.lock:
            parent.remove(origin)
            parent.remove(records.child(b"ns", origin))
            parent.add(records.parse(f"@ NS ns\nns A {server.host}", origin, parent.ttl))
            parent.add(ds)
        self._endpoints[origin] = server

    def parent(self, origin: Name) -> Zone:
        return self.zone_of(origin.parent())

    def zone_of(self, name: Name) -> Zone:
        return self.zones.get(name) or self.parent(name)

    def server(self, zone: Zone | NameLike) -> Server:
        return self._servers[zone.origin if isinstance(zone, Zone) else records.to_name(zone)]

    def world(self) -> World:
        anchors = [line for rrset in self.root.ds() for line in rrset.to_text().splitlines()]
        root = self.server(self.root).endpoint
        stubs = {
            str(name): at for name, at in self._endpoints.items() if at.port != 53 and at != root
        }
        return World(root, anchors, stubs)

    def _shared_server(self, depth: int) -> Server:
        depth = 0 if self._flat else depth
        if depth not in self._by_depth:
            self._by_depth[depth] = Server(self.lab)
        return self._by_depth[depth]
