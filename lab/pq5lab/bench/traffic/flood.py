"""A flood of new names, sent at a fixed rate, whatever comes back."""

import os
import socket
import struct
import time
from collections.abc import Sequence

import dns.flags

from pq5lab.bench.traffic.load import wire_name
from pq5lab.endpoint import Endpoint

_IP_PKTINFO = 8
_TICK = 0.001
_MAX_BURST = 64

# AD and not DO, as a stub resolver asks, so that no answer to the client needs TCP.
_HEADER = struct.pack("!5H", dns.flags.RD | dns.flags.AD, 1, 0, 0, 1)
_TRAILER = struct.pack("!HH", 1, 1) + struct.pack("!BHHIH", 0, 41, 1232, 0, 0)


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
