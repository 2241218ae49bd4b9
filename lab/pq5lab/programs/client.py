"""Asks one question and says what came back."""

import contextlib
import socket
from dataclasses import dataclass
from functools import cached_property

import dns.edns
import dns.flags
import dns.inet
import dns.message
import dns.rcode
import dns.rrset

from pq5lab.endpoint import Endpoint
from pq5lab.programs.process import PATIENCE
from pq5lab.records import NameLike, TypeLike, to_type

_SECTIONS = ("ANSWER", "AUTHORITY", "ADDITIONAL")


@dataclass
class Reply:
    wire: bytes
    transport: str

    @cached_property
    def message(self) -> dns.message.Message:
        return dns.message.from_wire(self.wire)

    @property
    def size(self) -> int:
        return len(self.wire)

    @property
    def rcode(self) -> str:
        return dns.rcode.to_text(self.message.rcode())

    @property
    def ad(self) -> bool:
        return bool(self.message.flags & dns.flags.AD)

    @property
    def verdict(self) -> str:
        """As a client sees it: secure, insecure, bogus for SERVFAIL, or another rcode's name."""
        if self.rcode in ("NOERROR", "NXDOMAIN"):
            return "secure" if self.ad else "insecure"
        return "bogus" if self.rcode == "SERVFAIL" else self.rcode.lower()

    @property
    def extended_errors(self) -> list[tuple[int, str]]:
        """The code and text of each RFC 8914 error."""
        options = self.message.options
        return [(int(o.code), o.text or "") for o in options if isinstance(o, dns.edns.EDEOption)]

    @property
    def reason(self) -> str:
        return "; ".join(text for _, text in self.extended_errors if text)

    def answers(self, rdtype: TypeLike = "A") -> list[str]:
        """The data of the answer section's records of one type."""
        wanted = to_type(rdtype)
        return [
            r.to_text() for rrset in self.message.answer if rrset.rdtype == wanted for r in rrset
        ]

    def authority(self, rdtype: TypeLike) -> list[dns.rrset.RRset]:
        return [rrset for rrset in self.message.authority if rrset.rdtype == to_type(rdtype)]

    def summary(self) -> str:
        flags = dns.flags.to_text(self.message.flags).lower()
        errors = "".join(f"; EDE {code} {text}".rstrip() for code, text in self.extended_errors)
        errors = errors.encode("unicode_escape").decode()
        return f"{self.verdict} ({self.rcode}; flags {flags}; {self.size} bytes{errors})"

    def records(self) -> str:
        """The sections after the question, with long records cut short."""
        lines = []
        for title, section in zip(_SECTIONS, self.message.sections[1:], strict=True):
            lines += [f";{title}"] if section else []
            lines += [line[:160] for rrset in section for line in rrset.to_text().splitlines()]
        return "\n".join(lines)

    def __str__(self) -> str:
        return "\n".join([self.summary(), *map(str, self.message.question), self.records()])


@dataclass(frozen=True)
class Client:
    """Asks with DO and RD, over UDP, and again over TCP if the reply is truncated.

    By default nothing is sent twice, so that counts are exact. Silence raises TimeoutError.
    """

    server: Endpoint
    do: bool = True
    cd: bool = False
    rd: bool = True
    tcp: bool = False
    tcp_fallback: bool = True
    payload: int = 1232
    source: str | None = None
    timeout: float = PATIENCE
    tries: int = 1  # over UDP, within the timeout

    def ask(self, name: NameLike, rdtype: TypeLike = "A") -> Reply:
        flags = (dns.flags.RD if self.rd else 0) | (dns.flags.CD if self.cd else 0)
        query = dns.message.make_query(
            name, to_type(rdtype), want_dnssec=self.do, payload=self.payload, flags=flags
        )
        return self.send(query.to_wire())

    def send(self, query: bytes) -> Reply:
        if not self.tcp:
            with self._connect(socket.SOCK_DGRAM) as link:
                wire = self._exchange(link, query)
            if not (self.tcp_fallback and int.from_bytes(wire[2:4]) & dns.flags.TC):
                return Reply(wire, "udp")
        with self._connect(socket.SOCK_STREAM) as link, link.makefile("rb") as stream:
            link.sendall(len(query).to_bytes(2) + query)
            size = int.from_bytes(stream.read(2))
            wire = stream.read(size)
        if not size or len(wire) < size:
            raise ConnectionResetError(f"{self.server} closed the connection")
        return Reply(wire, "tcp")

    def _exchange(self, link: socket.socket, query: bytes) -> bytes:
        link.settimeout(self.timeout / self.tries)
        for _ in range(self.tries - 1):
            link.send(query)
            with contextlib.suppress(TimeoutError):
                return link.recv(65535)
        link.send(query)
        return link.recv(65535)

    def _connect(self, kind: socket.SocketKind) -> socket.socket:
        link = socket.socket(dns.inet.af_for_address(self.server.host), kind)
        try:
            link.settimeout(self.timeout)
            if self.source:
                link.bind((self.source, 0))
            link.connect(self.server)
        except OSError:
            link.close()
            raise
        return link


def is_answering(server: Endpoint) -> bool:
    """Whether anything replies, to a question that makes no resolver recurse."""
    query = dns.message.make_query("version.bind.", "TXT", "CH").to_wire()
    try:
        Client(server, timeout=1).send(query)
    except OSError:
        return False
    return True
