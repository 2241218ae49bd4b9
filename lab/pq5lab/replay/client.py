"""Asks the questions, a few at a time, as a stub resolver does."""

import array
import collections
import socket
import struct
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import dns.flags
import dns.rcode

from pq5lab.endpoint import Endpoint
from pq5lab.programs.client import Reply

PAYLOAD = 4096
PATIENCE_NS = 60 * 10**9

_HEADER = struct.pack("!5H", dns.flags.RD | dns.flags.AD, 1, 0, 0, 1)
_TRAILER = struct.pack("!HBHHIH", 1, 0, 41, PAYLOAD, 0, 0)
_AD = int(dns.flags.AD)
_BOGUS = range(5, 13)  # extended errors


@dataclass
class Replies:
    verdicts: collections.Counter[str] = field(default_factory=collections.Counter)
    latencies_ns: "array.array[int]" = field(default_factory=lambda: array.array("Q"))


def ask_all(
    server: Endpoint, questions: Iterable[bytes], window: int, check: Callable[[], None]
) -> Replies:
    """`check` is called after a second of silence, and raises if a server has died."""
    replies, waiting = Replies(), iter(questions)
    # An ID goes to the back of the queue when it is free, so a late reply is not mistaken.
    free = collections.deque(number.to_bytes(2) for number in range(1 << 16))
    sent_ns: dict[bytes, int] = {}
    with socket.socket(type=socket.SOCK_DGRAM) as link:
        link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
        link.settimeout(1)
        link.connect(server)
        while True:
            while len(sent_ns) < window and (question := next(waiting, None)):
                identifier = free.popleft()
                sent_ns[identifier] = time.perf_counter_ns()
                link.send(identifier + _HEADER + question + _TRAILER)
            if not sent_ns:
                return replies
            try:
                wire = link.recv(PAYLOAD)
            except (TimeoutError, ConnectionRefusedError):
                check()
                wire = b""
            now_ns = time.perf_counter_ns()
            if wire[:2] in sent_ns:
                replies.latencies_ns.append(now_ns - sent_ns.pop(wire[:2]))
                replies.verdicts[_verdict(wire)] += 1
                free.append(wire[:2])
            while sent_ns and now_ns - sent_ns[oldest := next(iter(sent_ns))] > PATIENCE_NS:
                del sent_ns[oldest]
                replies.verdicts["failed"] += 1
                free.append(oldest)


def _verdict(wire: bytes) -> str:
    flags = int.from_bytes(wire[2:4])
    if flags & 0xF in (dns.rcode.NOERROR, dns.rcode.NXDOMAIN):
        return "secure" if flags & _AD else "insecure"
    errors = Reply(wire, "udp").extended_errors
    return "bogus" if any(code in _BOGUS for code, _ in errors) else "failed"
