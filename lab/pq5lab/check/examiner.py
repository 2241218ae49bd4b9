"""Puts one trial to a resolver and judges the replies."""

import dataclasses
import threading
import time
from dataclasses import dataclass

import dns.exception

from pq5lab.check.model import Ask, Change, Outcome, Question, Result, Status, Trial
from pq5lab.programs.client import Client

_TRIES = 3


@dataclass
class Attempt:
    """The first reply that was wrong, or else one that differs, or else the last one."""

    step: str
    question: Question
    expected: str
    status: Status = Status.FAIL
    verdict: str = "none"
    received: str = ""
    response: str = ""
    seconds: float = 0.0

    @property
    def passed(self) -> bool:
        return self.status == Status.PASS

    def result(self, name: str, rule: str, policy: bool = False) -> Result:
        problems = {Status.FAIL: "wrong reply to", Status.DIFFERS: "another reply to"}
        return Result(
            name,
            rule,
            self.status,
            "" if self.passed else f"{problems[self.status]} {self.step}",
            str(self.question),
            self.expected,
            self.received,
            self.response,
            policy,
            self.seconds,
        )


class Examiner:
    def __init__(self, client: Client) -> None:
        # Resolvers drop replies that have become old, and count on being asked again.
        self._client = dataclasses.replace(client, tries=_TRIES)
        self._interrupted = threading.Event()

    def interrupt(self) -> None:
        """Cut all waits short, so that a run can end at once."""
        self._interrupted.set()

    def attempt(self, trial: Trial) -> Attempt:
        started = time.monotonic()
        attempts: list[Attempt] = []
        for step in trial.steps():
            if isinstance(step, Change):
                step.apply()
                self._interrupted.wait(step.wait)
                continue
            attempts.append(self._ask(step))
            if attempts[-1].status == Status.FAIL:
                break
        order = (Status.FAIL, Status.DIFFERS, Status.PASS)
        worst = min(reversed(attempts), key=lambda attempt: order.index(attempt.status))
        worst.seconds = time.monotonic() - started
        return worst

    def _ask(self, step: Ask) -> Attempt:
        question = step.question
        attempt = Attempt(step.role, question, " or ".join(map(str, step.accepted)) or "a reply")
        try:
            reply = self._client.send(question.message().to_wire())
            attempt.verdict, attempt.received = reply.verdict, reply.summary()
        except (OSError, dns.exception.DNSException) as error:
            attempt.received = f"no usable reply ({error})"
            return attempt

        def is_among(outcomes: tuple[Outcome, ...]) -> bool:
            return any(outcome.matches(reply, question.rdtype) for outcome in outcomes)

        if not step.accepted or is_among(step.accepted):
            attempt.status = Status.PASS
        else:
            attempt.status = Status.DIFFERS if is_among(step.tolerated) else Status.FAIL
            attempt.response = reply.records()
        return attempt
