"""Builds the hierarchy for a choice of cases, and runs them against a resolver."""

import dataclasses
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import dns.message
import dns.name
from tqdm import tqdm

from pq5lab.check.examiner import Examiner
from pq5lab.check.model import (
    ADDRESS,
    INSECURE,
    SUPPORT_RULE,
    Case,
    Feature,
    Question,
    Result,
    Run,
    State,
    Status,
    Support,
    Trial,
)
from pq5lab.check.selection import Selection
from pq5lab.check.site import Site
from pq5lab.errors import LabError
from pq5lab.lab import Lab
from pq5lab.programs.client import Client
from pq5lab.server.hierarchy import Hierarchy

# Unlike test., example. is not a name that resolvers answer themselves (RFC 6761).
_TOP = dns.name.from_text("example.")
_IN_FLIGHT = 4

T = TypeVar("T")
R = TypeVar("R")


class Suite:
    """One suite can examine several resolvers, which spares signing again."""

    def __init__(self, lab: Lab, selection: Selection) -> None:
        features, cases = selection.features, selection.cases
        self.tree = Hierarchy(lab, flat=lab.port != 53)
        top = Site(self.tree, _TOP, selection.numbers)
        top.zone("")
        unsigned = top.below("unsigned").zone(f"www A {ADDRESS}", keys=[])
        self.unsigned = Trial(Question(unsigned.name("www")), (INSECURE,))
        self._probes = {f.name: f.build(top.below(f.name)) if f.build else None for f in features}
        self._trials = {
            case.name: case.build(top.below(f"case{n}")) for n, case in enumerate(cases)
        }

    def run(self, resolver: str, client: Client, selection: Selection) -> Run:
        """Run what the suite was built for, or a part of it."""
        features, cases = selection.features, selection.cases
        started = time.monotonic()
        examiner = Examiner(client)
        if not (control := examiner.attempt(self.unsigned)).passed:
            raise LabError(
                f"the resolver does not resolve the unsigned control, {control.question}: "
                f"expected {control.expected}, received {control.received}"
            )
        probes = [trial for feature in features for trial in self._probes[feature.name] or ()]
        _each("signing", self._sign_ahead, probes)
        probed = _each("probing", lambda feature: self._probe(examiner, feature), features)
        matrix, results = [support for support, _ in probed], [result for _, result in probed]
        states = {support.feature.name: support.state for support in matrix}
        results += [_requirement(name, states[name]) for name in selection.required]
        runnable = [self._trials[case.name] for case in cases if not _lacks(case, states)]
        _each("signing", self._sign_ahead, runnable)
        results += _each("testing", lambda case: self._case(examiner, case, states), cases)
        return Run(resolver, matrix, results, time.monotonic() - started)

    def _sign_ahead(self, trial: Trial) -> None:
        """Zones sign on demand, and a hash-based signature can outlast a resolver's time-out."""
        zone = self.tree.zone_of(trial.question.name)
        if any(key.scheme.signs_slowly for key in zone.keys):
            control = [Question(trial.control)] if trial.control else []
            for asked in (Question(zone.origin, "DNSKEY"), *control, trial.question):
                query = dns.message.make_query(asked.name, asked.rdtype, want_dnssec=True)
                self.tree.server(zone).exchange(query)

    def _probe(self, examiner: Examiner, feature: Feature) -> tuple[Support, Result]:
        """Validated or not, the resolver must be consistent about the two signed names."""
        name, trials = feature.case_name, self._probes[feature.name]
        if trials is None:
            skip = Result(name, SUPPORT_RULE, Status.SKIP, "no library here can sign with it")
            return Support(feature, State.UNTESTED), skip
        state = State.VALIDATED
        attempts = [examiner.attempt(trial) for trial in trials]
        if attempts[0].verdict == "insecure":
            state = State.UNSUPPORTED
            unsigned = (dataclasses.replace(trials[0].accepted[0], verdict="insecure"),)
            attempts = [examiner.attempt(Trial(trial.question, unsigned)) for trial in trials]
        failed = [attempt for attempt in attempts if not attempt.passed]
        verdicts = ("insecure", attempts[0].verdict, attempts[1].verdict)
        if failed:
            return Support(feature, State.BROKEN, verdicts), failed[0].result(name, SUPPORT_RULE)
        result = dataclasses.replace(attempts[0].result(name, SUPPORT_RULE), message=state)
        return Support(feature, state, verdicts), result

    def _case(self, examiner: Examiner, case: Case, states: Mapping[str, State]) -> Result:
        if lacking := _lacks(case, states):
            message = f"the resolver does not validate {lacking}"
            return Result(case.name, case.rule, Status.SKIP, message, policy=case.policy)
        return examiner.attempt(self._trials[case.name]).result(case.name, case.rule, case.policy)


def _each(doing: str, work: Callable[[T], R], items: Collection[T]) -> list[R]:
    """A few at a time, with a progress bar on a terminal."""
    pool = ThreadPoolExecutor(_IN_FLIGHT)
    try:
        return list(tqdm(pool.map(work, items), doing, len(items), leave=False, disable=None))
    finally:
        pool.shutdown(cancel_futures=True)


def _lacks(case: Case, states: Mapping[str, State]) -> str:
    return " or ".join(need for need in case.needs if states[need] != State.VALIDATED)


def _requirement(name: str, state: State) -> Result:
    status = Status.PASS if state == State.VALIDATED else Status.FAIL
    message = f"{name} is required, and is {state}"
    return Result(f"require/{name}", "--require", status, message, "", State.VALIDATED, state)
