"""Asks many questions, a few at a time, and checks every reply. dnsperf cannot check AD."""

import socket
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import dns.flags
import dns.rcode
import dns.rdataclass
import dns.rdatatype

from pq5lab.endpoint import Endpoint
from pq5lab.errors import LabError
from pq5lab.programs.client import Reply
from pq5lab.programs.process import PATIENCE

WINDOW = 16
PAYLOAD = 4096

_HEADER = struct.pack("!5H", dns.flags.RD, 1, 0, 0, 1)
_OPT_WITH_DO = struct.pack("!BHHIH", 0, 41, PAYLOAD, dns.flags.DO, 0)
_CHECKED = int(dns.flags.QR | dns.flags.TC | dns.flags.AD) | 0xF


@dataclass(frozen=True)
class Expected:
    rcode: dns.rcode.Rcode = dns.rcode.NOERROR
    ad: bool = True
    nodata: bool = False

    @property
    def flags(self) -> int:
        return int(dns.flags.QR) | (int(dns.flags.AD) if self.ad else 0) | self.rcode

    def __str__(self) -> str:
        return f"{self.rcode.name} {'with' if self.ad else 'without'} AD"


def questions(names: Iterable[str], rdtype: int = dns.rdatatype.A) -> list[bytes]:
    """Queries with DO, less their IDs."""
    tail = struct.pack("!HH", rdtype, dns.rdataclass.IN) + _OPT_WITH_DO
    return [_HEADER + wire_name(name) + tail for name in names]


def without_signatures(query: bytes) -> bytes:
    """Asks for the AD bit alone, so that the reply fits a datagram whatever the scheme."""
    flags = int(dns.flags.RD | dns.flags.AD).to_bytes(2)
    return flags + query[2:-4] + bytes(4)


def wire_name(name: str) -> bytes:
    """Far faster than dnspython, for a name that ends in a dot and has no escapes."""
    return b"".join(bytes([len(label)]) + label for label in name.encode().lstrip(b".").split(b"."))


def ask_all(
    server: Endpoint, queries: Sequence[bytes], expected: Expected, window: int = WINDOW
) -> int:
    """Gives the bytes received. Raises unless every reply arrives and is as expected."""
    flags, sent, received = expected.flags, 0, 0
    needs_answer = expected.rcode == dns.rcode.NOERROR and not expected.nodata
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as link:
        link.settimeout(PATIENCE)
        link.connect(server)
        for answered in range(len(queries)):
            while sent < min(answered + window, len(queries)):
                link.send((sent & 0xFFFF).to_bytes(2) + queries[sent])
                sent += 1
            try:
                wire = link.recv(PAYLOAD)
            except OSError as error:
                raise LabError(f"{server} stopped after {answered} replies: {error}") from None
            is_empty = wire[6:8] == b"\0\0"
            if int.from_bytes(wire[2:4]) & _CHECKED != flags or (needs_answer and is_empty):
                raise LabError(f"expected {expected} from {server}, got {Reply(wire, 'udp')}")
            received += len(wire)
    return received
