"""Puts one trial to a resolver and judges the replies."""

import dataclasses
import time
from dataclasses import dataclass

import dns.exception

from pq5lab.check.model import SECURE, Outcome, Question, Result, Status, Trial
from pq5lab.programs.client import Client

_CONTROL = "the untampered control question"
_TRIES = 3


@dataclass
class Attempt:
    """The first reply that was wrong, or else the last one."""

    step: str
    question: Question
    expected: str
    passed: bool = False
    verdict: str = "none"
    received: str = ""
    response: str = ""
    seconds: float = 0.0

    def result(self, name: str, rule: str, policy: bool = False) -> Result:
        # A policy may accept or refuse; silence or a failed control is a fault under any.
        differs = policy and self.step != _CONTROL and self.verdict == "secure"
        return Result(
            name,
            rule,
            Status.PASS if self.passed else Status.DIFFERS if differs else Status.FAIL,
            "" if self.passed else f"wrong reply to {self.step}",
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

    def attempt(self, trial: Trial) -> Attempt:
        """Ask the control, then the question twice: the second reply comes from the cache."""
        started = time.monotonic()
        steps = [(_CONTROL, Question(trial.control), (SECURE,))] if trial.control else []
        for step, question, accepted in (
            *steps,
            ("the first query", trial.question, trial.accepted),
            ("the repeated query", trial.question, trial.accepted),
        ):
            attempt = self._ask(step, question, accepted)
            if not attempt.passed:
                break
        attempt.seconds = time.monotonic() - started
        return attempt

    def _ask(self, step: str, question: Question, accepted: tuple[Outcome, ...]) -> Attempt:
        attempt = Attempt(step, question, " or ".join(map(str, accepted)))
        try:
            reply = self._client.ask(question.name, question.rdtype)
            attempt.verdict, attempt.received = reply.verdict, reply.summary()
        except (OSError, dns.exception.DNSException) as error:
            attempt.received = f"no usable reply ({error})"
            return attempt
        attempt.passed = any(outcome.matches(reply, question.rdtype) for outcome in accepted)
        if not attempt.passed:
            attempt.response = reply.records()
        return attempt
