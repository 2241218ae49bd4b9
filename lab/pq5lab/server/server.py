"""An authoritative server inside this process, whose every response a hook can rewrite."""

import contextlib
import functools
import socket
import threading
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import dns.exception
import dns.flags
import dns.message
import dns.rcode
import dns.rdatatype
from dns.message import Message
from dns.name import Name
from dns.rrset import RRset

from pq5lab import records
from pq5lab.endpoint import Endpoint
from pq5lab.errors import LabError
from pq5lab.lab import Lab
from pq5lab.records import NameLike, TypeLike
from pq5lab.server import responder
from pq5lab.signer import Zone


@dataclass
class Exchange:
    """A query and its honest response. Hooks edit it in place, and the server's log keeps it."""

    query: Message
    response: Message
    zone: Zone | None
    transport: str
    drop: bool = False
    delay: float = 0.0

    @property
    def qname(self) -> Name:
        return self.query.question[0].name

    @property
    def qtype(self) -> dns.rdatatype.RdataType:
        return self.query.question[0].rdtype

    def asks(self, name: NameLike | None = None, rdtype: TypeLike | None = None) -> bool:
        """A name without a final dot is relative to the zone that answers."""
        resolve = self.zone.name if self.zone else records.to_name
        same_name = name is None or self.qname == resolve(name)
        return same_name and (rdtype is None or self.qtype == records.to_type(rdtype))

    def answer(self, answer: Iterable[RRset], authority: Iterable[RRset] = ()) -> None:
        """Replace the response with an authoritative one."""
        self.response.flags |= dns.flags.AA
        self.response.set_rcode(dns.rcode.NOERROR)
        self.response.sections[1:] = [list(answer), list(authority), []]

    def deny(self, rcode: str, evidence: Iterable[RRset]) -> None:
        """Replace the response with NXDOMAIN or NOERROR, the zone's SOA, and the evidence."""
        self.answer([], [*(self.zone.get("@", "SOA") if self.zone else []), *evidence])
        self.response.set_rcode(dns.rcode.from_text(rcode))

    def remove(self, rdtype: TypeLike, name: Name | None = None) -> None:
        """Take the RRsets of one type, with their RRSIGs, out of every section."""
        unwanted = records.to_type(rdtype)
        for section in self.response.sections[1:]:
            section[:] = [
                rrset
                for rrset in section
                if unwanted not in (rrset.rdtype, rrset.covers) or name not in (None, rrset.name)
            ]


class Server:
    """Serves UDP and TCP from the moment it is made. A zone's hook runs before the server's."""

    def __init__(self, lab: Lab, *zones: Zone, endpoint: Endpoint | None = None) -> None:
        self.endpoint = endpoint or lab.endpoint()
        self.zones = {zone.origin: zone for zone in zones}
        self.log: list[Exchange] = []
        self.hook: Callable[[Exchange], None] | None = None
        self.delay = 0.0  # seconds before each response
        self.max_udp_size = 1232
        self._faults: list[str] = []
        self._sockets: set[socket.socket] = set()
        self._stopping = False
        lab.adopt(self)
        self._listen()

    def add(self, zone: Zone) -> None:
        """Serve a zone, in place of any other with its origin."""
        self.zones[zone.origin] = zone

    def queries(
        self, name: NameLike | None = None, rdtype: TypeLike | None = None
    ) -> list[Exchange]:
        return [exchange for exchange in self.log if exchange.asks(name, rdtype)]

    def exchange(self, query: Message, transport: str = "tcp") -> Exchange:
        """Make the response without sending or logging it."""
        question = query.question[0]
        zone = self._zone_for(question.name, question.rdtype)
        response = dns.message.make_response(query, our_payload=self.max_udp_size)
        exchange = Exchange(query, response, zone, transport, delay=self.delay)
        dnssec = bool(query.ednsflags & dns.flags.DO)
        if dnssec:
            response.want_dnssec()
        if zone:
            with zone.lock:
                responder.respond(zone, response, dnssec)
                if zone.hook:
                    zone.hook(exchange)
        else:
            response.set_rcode(dns.rcode.REFUSED)
        if self.hook:
            self.hook(exchange)
        return exchange

    def check(self) -> None:
        """Raise what a hook raised."""
        faults, self._faults = self._faults, []
        if faults:
            raise LabError(f"the server at {self.endpoint} failed:\n{faults[0]}")

    def stop(self) -> None:
        self._stopping = True
        for link in list(self._sockets):
            with contextlib.suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)  # wakes the thread that waits on it
            link.close()
        self.check()

    def _zone_for(self, name: Name, rdtype: int) -> Zone | None:
        ancestors = [records.ancestor(name, length) for length in range(len(name), 0, -1)]
        if rdtype == dns.rdatatype.DS:
            ancestors.append(ancestors.pop(0))
        return next((self.zones[origin] for origin in ancestors if origin in self.zones), None)

    def _listen(self) -> None:
        udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._sockets.add(udp)
        try:
            udp.bind(self.endpoint)
            self._run(self._accept, socket.create_server(self.endpoint, backlog=256))
        except OSError as error:
            raise LabError(f"cannot listen on {self.endpoint}: {error.strerror}") from error
        self._run(self._serve_udp, udp)

    def _run(self, serve: Callable[[socket.socket], None], link: socket.socket) -> None:
        def serve_and_close() -> None:
            with link, contextlib.suppress(OSError):
                serve(link)
            self._sockets.discard(link)

        self._sockets.add(link)
        threading.Thread(target=serve_and_close, daemon=True).start()

    def _serve_udp(self, link: socket.socket) -> None:
        def send(peer: tuple[str, int], wire: bytes) -> None:
            link.sendto(wire, peer)

        while not self._stopping:
            wire, peer = link.recvfrom(65535)
            self._handle(wire, "udp", functools.partial(send, peer))

    def _accept(self, listener: socket.socket) -> None:
        while not self._stopping:
            self._run(self._serve_tcp, listener.accept()[0])

    def _serve_tcp(self, link: socket.socket) -> None:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with link.makefile("rb") as stream:
            while wire := stream.read(int.from_bytes(stream.read(2))):
                self._handle(
                    wire, "tcp", lambda reply: link.sendall(len(reply).to_bytes(2) + reply)
                )

    def _handle(self, wire: bytes, transport: str, send: Callable[[bytes], None]) -> None:
        try:
            query = dns.message.from_wire(wire)
        except dns.exception.DNSException:
            return
        if len(query.question) != 1 or query.flags & dns.flags.QR:
            return
        try:
            exchange = self.exchange(query, transport)
            reply = self._render(exchange)
        except Exception:  # a faulty hook must fail its test, not look like a dead server
            self._faults.append(traceback.format_exc())
            return
        self.log.append(exchange)

        def deliver() -> None:
            with contextlib.suppress(OSError):
                send(reply)

        if exchange.drop:
            return
        if exchange.delay:
            threading.Timer(exchange.delay, deliver).start()
        else:
            deliver()

    def _render(self, exchange: Exchange) -> bytes:
        response, offered = exchange.response, max(exchange.query.payload, 512)
        wire = response.to_wire(max_size=65535, want_shuffle=False)
        if exchange.transport == "tcp" or len(wire) <= min(offered, self.max_udp_size):
            return wire
        response.flags |= dns.flags.TC
        response.sections[1:] = [[], [], []]
        return response.to_wire()
