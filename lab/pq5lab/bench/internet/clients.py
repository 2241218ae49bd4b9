"""Stub resolvers that ask at a fixed rate, whatever comes back, and never ask twice."""

import contextlib
import select
import socket
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass

import dns.flags

from pq5lab.bench.internet.zones import Question
from pq5lab.bench.traffic import flood
from pq5lab.endpoint import Endpoint

PATIENCE = 2.0  # seconds; Unbound discards an answer that takes 1.9

_CLIENTS = 16
_TICK = 0.001
_RCODE_AND_AD = int(dns.flags.AD) | 0xF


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
        answered = self.answered
        return statistics.quantiles(answered, n=100)[percent - 1] if len(answered) > 1 else None


def ask_at_rate(
    resolver: Endpoint,
    questions: Sequence[Question],
    rate: float,
    patience: float = PATIENCE,
    awaited: int | None = None,
) -> Outcome:
    """Ends `patience` seconds after the last question, or once `awaited` answers are secure."""
    queries = [
        (index // _CLIENTS).to_bytes(2) + flood.question(question.name)
        for index, question in enumerate(questions)
    ]
    sent_at: list[float] = []
    delays: list[float | None] = [None] * len(queries)
    with contextlib.ExitStack() as stack:
        links = [stack.enter_context(_client(number, resolver)) for number in range(_CLIENTS)]
        replies, secure, started = 0, 0, time.time()
        while replies < len(queries) and secure != awaited:
            now = time.time()
            if len(sent_at) == len(queries) and now > sent_at[-1] + patience:
                break
            for index in range(len(sent_at), min(int((now - started) * rate) + 1, len(queries))):
                links[index % _CLIENTS].send(queries[index])
                sent_at.append(now)
            time.sleep(_TICK)
            for link in select.select(links, [], [], 0)[0]:
                number, now = links.index(link), time.time()
                with contextlib.suppress(BlockingIOError):
                    while reply := link.recv(4):
                        index = int.from_bytes(reply[:2]) * _CLIENTS + number
                        replies += 1
                        expected = int(dns.flags.AD) | questions[index].rcode
                        if int.from_bytes(reply[2:]) & _RCODE_AND_AD == expected:
                            delays[index] = 1000 * (now - sent_at[index])
                            secure += 1
    return Outcome(delays, max(sent_at[-1] - started, len(queries) / rate))


def _client(number: int, resolver: Endpoint) -> socket.socket:
    link = socket.socket(type=socket.SOCK_DGRAM)
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
    link.bind((f"127.3.{number}.1", 0))
    link.connect(resolver)
    link.setblocking(False)
    return link
