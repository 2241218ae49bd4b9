"""Asks the questions, and judges each reply by what was going on while it was under way."""

import contextlib
import math
import threading
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pq5lab.endpoint import Endpoint
from pq5lab.programs.client import Client, Reply
from pq5lab.soak.questions import KILLED, Question

_TIMEOUT = 30


@dataclass
class _Span:
    start: float
    end: float = math.inf


class Disturbance:
    """When something went on, each time with the `grace` in seconds that recovery may take."""

    def __init__(self, grace: float) -> None:
        self._grace = grace
        self.spans: list[_Span] = []

    @contextlib.contextmanager
    def going_on(self) -> Iterator[None]:
        span = _Span(time.monotonic())
        self.spans.append(span)
        yield
        span.end = time.monotonic() + self._grace

    def overlaps(self, start: float, end: float) -> bool:
        return any(span.start <= end and start <= span.end for span in self.spans)


class Referee:
    """A disturbance excuses silence or SERVFAIL, and never a wrong answer or a missing AD bit."""

    def __init__(self, resolver: Endpoint) -> None:
        self._client = Client(resolver, timeout=_TIMEOUT)
        self._start = time.monotonic()
        self._lock = threading.Lock()
        # A reload drops the queries under way. Unbound remembers a failure for five seconds.
        self.reloads = Disturbance(grace=0)
        self.outages = Disturbance(grace=20)
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []

    def ask(self, question: Question) -> None:
        start = time.monotonic()
        try:
            reply = self._client.ask(question.name, question.rdtype)
            right, seen = question.is_answered_by(reply), reply.summary()
        except Exception as error:  # a reply that does not parse must count, too
            reply, right, seen = None, False, repr(error)
            if not isinstance(error, OSError):
                self._record("wrong", f"{question}: {seen}")
                return
        outcome = f"right, {question.verdict}" if right else self._excuse(question, reply, start)
        self._record(outcome, f"{question}: {seen}")

    def _excuse(self, question: Question, reply: Reply | None, start: float) -> str:
        if reply and reply.rcode != "SERVFAIL":
            return "wrong"
        span = (start, time.monotonic())
        if question.zone in KILLED and self.outages.overlaps(*span):
            return "failed while its server was down"
        return "dropped by a reload" if not reply and self.reloads.overlaps(*span) else "wrong"

    def _record(self, outcome: str, story: str) -> None:
        with self._lock:
            self.counts[outcome] += 1
            if outcome == "wrong":
                self.faults.append(f"second {time.monotonic() - self._start:.1f}: {story}")
