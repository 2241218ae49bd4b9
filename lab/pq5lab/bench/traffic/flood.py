"""The clients of the flood experiment. Each sends at a fixed rate, whatever comes back."""

import contextlib
import os
import select
import socket
import struct
import time
from collections.abc import Sequence
from dataclasses import dataclass

import dns.flags

from pq5lab.bench.traffic.load import wire_name
from pq5lab.endpoint import Endpoint

BYSTANDER, LIGHT_CLIENT = "127.1.0.1", "127.3.0.1"
LOST_AFTER = 1.0  # seconds

_IP_PKTINFO = 8
_SO_TIMESTAMPNS = 35
_TIMESPEC = struct.Struct("ll")
_TICK = 0.001
_MAX_BURST = 64

# AD and not DO, as a stub resolver asks, so that no answer to the client needs TCP.
_HEADER = struct.pack("!5H", dns.flags.RD | dns.flags.AD, 1, 0, 0, 1)
_TRAILER = struct.pack("!HH", 1, 1) + struct.pack("!BHHIH", 0, 41, 1232, 0, 0)
_RCODE_AND_AD = int(dns.flags.AD) | 0xF


def question(name: str) -> bytes:
    """A query less its ID."""
    return _HEADER + wire_name(name) + _TRAILER


def flood(
    server: Endpoint, zone: str, sources: Sequence[str], rate: float, seconds: float
) -> float:
    """Asks for names that nobody has asked for, and reads no reply. Gives the rate achieved."""
    before, after = (
        b"\0\0" + _HEADER + b"\20" + os.urandom(4).hex().encode(),
        wire_name(zone) + _TRAILER,
    )
    origins = [
        [(socket.IPPROTO_IP, _IP_PKTINFO, bytes(4) + socket.inet_aton(source) + bytes(4))]
        for source in sources
    ]
    sent, started = 0, time.monotonic()
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as link:
        link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 0)
        while (elapsed := time.monotonic() - started) < seconds:
            due = min(int(elapsed * rate) - sent, _MAX_BURST)
            for count in range(sent, sent + due):
                query = b"%b%08x%b" % (before, count, after)
                link.sendmsg([query], origins[count % len(origins)], 0, server)
            sent += due
            if due < _MAX_BURST:
                time.sleep(_TICK)
    return sent / seconds


@dataclass(frozen=True)
class Service:
    """For each query, the milliseconds until its secure answer, or None."""

    delays: list[float | None]

    @property
    def lost(self) -> float:
        return self.delays.count(None) / len(self.delays)

    def percentile(self, share: float) -> float | None:
        """Of the queries that were answered."""
        answered = sorted(delay for delay in self.delays if delay is not None)
        return answered[int(share * (len(answered) - 1))] if answered else None


def bystander(
    server: Endpoint, names: Sequence[str], rate: float, source: str = BYSTANDER
) -> Service:
    """The kernel's arrival times keep this process's own wait for a core out of the delays."""
    queries = [index.to_bytes(2) + question(name) for index, name in enumerate(names)]
    sent_at: list[float] = []
    delays: list[float | None] = [None] * len(queries)
    replies, started = 0, time.time()
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as link:
        link.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
        link.bind((source, 0))
        link.connect(server)
        link.setblocking(False)
        while replies < len(queries):
            sending = len(sent_at) < len(queries)
            due = started + len(sent_at) / rate if sending else sent_at[-1] + LOST_AFTER
            if time.time() < due:
                select.select([] if sending else [link], [], [], max(due - time.time(), 0))
            elif sending:
                sent_at.append(time.time())
                link.send(queries[len(sent_at) - 1])
            else:
                break
            with contextlib.suppress(BlockingIOError):
                while True:
                    index, secure, arrived = _receive(link)
                    replies += 1
                    if secure and arrived - sent_at[index] < LOST_AFTER:
                        delays[index] = 1000 * (arrived - sent_at[index])
    return Service(delays)


def _receive(link: socket.socket) -> tuple[int, bool, float]:
    wire, ((_, _, stamp),), _, _ = link.recvmsg(1232, socket.CMSG_SPACE(_TIMESPEC.size))
    seconds, nanoseconds = _TIMESPEC.unpack(stamp)
    index, flags = struct.unpack_from("!HH", wire)
    return index, flags & _RCODE_AND_AD == dns.flags.AD, seconds + nanoseconds / 1e9
