"""Stub resolvers that ask at a fixed rate, whatever comes back, and never ask twice."""

import contextlib
import select
import socket
import struct
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import dns.flags
import dns.rcode

from pq5lab.bench.traffic import flood
from pq5lab.endpoint import Endpoint

PATIENCE = 2.0  # seconds; Unbound discards an answer that takes 1.9
SOURCES = tuple(f"127.3.{number}.1" for number in range(16))

_SO_TIMESTAMPNS = 35
_TIMESPEC = struct.Struct("ll")
_STAMP_SPACE = socket.CMSG_SPACE(_TIMESPEC.size)
_TICK = 0.001
_AD = int(dns.flags.AD)
_RCODE_AND_AD = _AD | 0xF


@dataclass(frozen=True)
class Question:
    name: str
    rcode: dns.rcode.Rcode = dns.rcode.NOERROR


@dataclass(frozen=True)
class Outcome:
    """For each question, the milliseconds until its secure answer, or None."""

    delays: Sequence[float | None]
    seconds: float  # that asking them took

    @property
    def answered(self) -> list[float]:
        return [delay for delay in self.delays if delay is not None]

    @property
    def share(self) -> float:
        return len(self.answered) / len(self.delays)

    @property
    def steady_rate(self) -> float:
        """Secure answers a second to the later half, which meets queues that have filled."""
        later = self.delays[len(self.delays) // 2 :]
        return sum(delay is not None for delay in later) / (self.seconds / 2)

    def percentile(self, percent: int) -> float | None:
        """Of the questions that were answered."""
        answered = sorted(self.answered)
        return answered[percent * (len(answered) - 1) // 100] if answered else None

    def within(self, seconds: float) -> "Outcome":
        """With later answers taken as lost."""
        timely = [None if ms is None or ms >= 1000 * seconds else ms for ms in self.delays]
        return Outcome(timely, self.seconds)


def ask_at_rate(
    resolver: Endpoint,
    questions: Sequence[Question],
    rate: float,
    patience: float = PATIENCE,
    awaited: int | None = None,
    sources: Sequence[str] = SOURCES,
) -> Outcome:
    """Ends `patience` seconds after the last question, or once `awaited` answers are secure."""
    queries = [
        (index // len(sources)).to_bytes(2) + flood.question(question.name)
        for index, question in enumerate(questions)
    ]
    sent_at: list[float] = []
    delays: list[float | None] = [None] * len(queries)
    per_tick = max(int(rate * _TICK), 1)
    with contextlib.ExitStack() as stack:
        links = [stack.enter_context(_client(source, resolver)) for source in sources]
        replies, secure, started = 0, 0, time.time()
        while replies < len(queries) and secure != awaited:
            wait = 0.0
            if len(sent_at) < len(queries):
                time.sleep(max(started + (len(sent_at) + per_tick - 1) / rate - time.time(), 0))
                due = min(int((time.time() - started) * rate) + 1, len(queries))
                for index in range(len(sent_at), due):
                    sent_at.append(time.time())
                    links[index % len(links)].send(queries[index])
            elif (wait := sent_at[-1] + patience - time.time()) < 0:
                break
            for link in select.select(links, [], [], wait)[0]:
                number = links.index(link)
                for serial, flags, arrived in _replies(link):
                    index = serial * len(links) + number
                    replies += 1
                    if flags & _RCODE_AND_AD == _AD | questions[index].rcode:
                        delays[index] = 1000 * (arrived - sent_at[index])
                        secure += 1
    return Outcome(delays, max(sent_at[-1] - started, len(queries) / rate))


def _client(source: str, resolver: Endpoint) -> socket.socket:
    link = socket.socket(type=socket.SOCK_DGRAM)
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
    link.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
    link.bind((source, 0))
    link.connect(resolver)
    link.setblocking(False)
    return link


def _replies(link: socket.socket) -> Iterator[tuple[int, int, float]]:
    """ID, flags and the kernel's time of arrival, which leaves out our own wait for a core."""
    with contextlib.suppress(BlockingIOError):
        while True:
            head, ((_, _, stamp),), _, _ = link.recvmsg(4, _STAMP_SPACE)
            seconds, nanoseconds = _TIMESPEC.unpack(stamp)
            yield int.from_bytes(head[:2]), int.from_bytes(head[2:]), seconds + nanoseconds / 1e9
