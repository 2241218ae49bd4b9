"""Builds the hierarchy for a choice of cases, and runs them against a resolver."""

import dataclasses
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

from pq5lab import records
from pq5lab.check import cases as catalogue
from pq5lab.check.examiner import Examiner
from pq5lab.check.model import (
    ADDRESS,
    CONTROL,
    INSECURE,
    SUPPORT_RULE,
    Case,
    Change,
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
from pq5lab.check.site import TOP, Site, label_of
from pq5lab.errors import LabError
from pq5lab.lab import Lab
from pq5lab.programs.client import Client
from pq5lab.server.hierarchy import Hierarchy, World
from pq5lab.server.server import Server

_IN_FLIGHT = 4
# RFC 8624 demands RSA with SHA-1 and SHA-512 too, which no validator has without these.
_MANDATORY = ("ecdsap256sha256", "rsasha256")

T = TypeVar("T")
R = TypeVar("R")


class Suite:
    """One suite can examine several resolvers in turn, which spares signing again."""

    def __init__(self, lab: Lab, selection: Selection) -> None:
        self.tree = Hierarchy(lab, flat=lab.port != 53)
        self.site = top = Site(self.tree, TOP, selection.numbers)
        parent = top.zone("")
        unsigned = top.below("unsigned").zone(f"www A {ADDRESS}", keys=[])
        self.unsigned = Trial(Question(unsigned.name("www")), (INSECURE,))
        mandatory = [f for f in catalogue.features(selection.numbers) if f.name in _MANDATORY]
        self._probes = {
            feature.name: feature.build(top.below(feature.name))
            for feature in (*selection.features, *mandatory)
            if feature.build
        }
        needs = {need for case in selection.cases for need in case.needs}
        self._premises = {
            name: premise.build(top.below(name))
            for name, premise in catalogue.PREMISES.items()
            if name in needs
        }
        self.trials: dict[str, Trial] = {}
        # Most zones are built once it is known that their case will run. Their names must
        # exist from the start, or a denial that the resolver has cached would cover them.
        servers = records.parse("@ NS ns", TOP)[0]
        names = (top.below(label_of(case.name)).origin for case in selection.cases)
        parent.add([records.renamed(servers, name) for name in names])
        self.build([case for case in selection.cases if self._premises.keys() & case.needs])

    def build(self, cases: Collection[Case]) -> None:
        for case in tqdm(cases, "building", leave=False, disable=None):
            if case.name not in self.trials:
                self.trials[case.name] = case.build(self.site.below(label_of(case.name)))

    def world(self) -> World:
        """For a resolver about to start, which must find each changing zone at its first stage."""
        for trial in self.trials.values():
            if trial.before and isinstance(trial.before[0], Change):
                trial.before[0].apply()
        world = self.tree.world()
        world.anchors += self.site.islands
        world.managed = self.site.managed
        return world

    def servers(self) -> list[Server]:
        """From the root's down."""
        return list(dict.fromkeys(map(self.tree.server, self.tree.zones)))

    def run(self, resolver: str, client: Client, selection: Selection) -> Run:
        """Run what the suite was built for, or a part of it."""
        started = time.monotonic()
        examiner = Examiner(client)
        if not (control := examiner.attempt(self.unsigned)).passed:
            raise LabError(
                f"the resolver does not resolve the unsigned control, {control.question}: "
                f"expected {control.expected}, received {control.received}"
            )
        features = selection.features
        probes = [trial for feature in features for trial in self._probes.get(feature.name, ())]
        _each("signing", self._sign_ahead, probes)
        probed = _each("probing", lambda feature: self._probe(examiner, feature), features)
        matrix, results = [support for support, _ in probed], [result for _, result in probed]
        results += self._mandatory(examiner)
        results += [_requirement(s) for s in matrix if s.feature.name in selection.required]
        results += self._cases(examiner, selection.cases, self._lacks(examiner, matrix))
        return Run(resolver, matrix, results, time.monotonic() - started)

    def _sign_ahead(self, trial: Trial) -> None:
        """Zones sign on demand, and a hash-based signature can outlast a resolver's time-out."""
        zone = self.tree.zone_of(trial.question.name)
        if any(key.scheme.signs_slowly for key in zone.keys):
            control = [Question(trial.control)] if trial.control else []
            for asked in (Question(zone.origin, "DNSKEY"), *control, trial.question):
                self.tree.server(zone).exchange(asked.message())

    def _probe(self, examiner: Examiner, feature: Feature) -> tuple[Support, Result]:
        """Validated or not, the resolver must be consistent about the two signed names."""
        name = feature.case_name
        if not feature.build:
            skip = Result(name, SUPPORT_RULE, Status.SKIP, feature.missing)
            return Support(feature, State.UNTESTED), skip
        state, trials = State.VALIDATED, list(self._probes[feature.name])
        attempts = [examiner.attempt(trial) for trial in trials]
        verdict = attempts[0].verdict
        if verdict == "insecure" or (verdict == "bogus" and feature.name not in _MANDATORY):
            state, unsigned = State.UNSUPPORTED, (trials[0].accepted[0].insecure,)
            trials = [Trial(trial.question, unsigned) for trial in trials]
            attempts = [examiner.attempt(trial) for trial in trials]
        verdicts = ("insecure", attempts[0].verdict, attempts[1].verdict)
        for trial, attempt in zip(trials, attempts, strict=True):
            if not attempt.passed:
                self.trials[name] = trial
                return Support(feature, State.BROKEN, verdicts), attempt.result(name, SUPPORT_RULE)
        result = dataclasses.replace(attempts[0].result(name, SUPPORT_RULE), message=state)
        return Support(feature, state, verdicts), result

    def _mandatory(self, examiner: Examiner) -> list[Result]:
        """A failure or nothing, whichever cases were chosen."""
        name, failures = "support/mandatory", []
        for probes in filter(None, map(self._probes.get, _MANDATORY)):
            attempts = ((trial, examiner.attempt(trial)) for trial in probes)
            if not (failure := next((pair for pair in attempts if not pair[1].passed), None)):
                return []
            failures.append(failure)
        self.trials[name], attempt = failures[0]
        message = "the resolver validates no mandatory algorithm"
        return [dataclasses.replace(attempt.result(name, "RFC 8624 section 3.1"), message=message)]

    def _lacks(self, examiner: Examiner, matrix: list[Support]) -> dict[str, str]:
        """For each need that is not met, the reason for skipping its cases."""
        lacks = {
            row.feature.name: row.feature.missing
            or f"the resolver does not validate {row.feature.name}"
            for row in matrix
            if row.state != State.VALIDATED
        }
        for name, trial in self._premises.items():
            if examiner.attempt(trial).verdict == "insecure":
                lacks[name] = catalogue.PREMISES[name].unmet
        return lacks

    def _cases(
        self, examiner: Examiner, cases: list[Case], lacks: Mapping[str, str]
    ) -> list[Result]:
        def examine(case: Case) -> Result:
            if reasons := [lacks[need] for need in case.needs if need in lacks]:
                return Result(case.name, case.rule, Status.SKIP, reasons[0], policy=case.policy)
            attempt = examiner.attempt(self.trials[case.name])
            return attempt.result(case.name, case.rule, case.policy)

        runnable = [case for case in cases if lacks.keys().isdisjoint(case.needs)]
        self.build(runnable)
        _each("signing", self._sign_ahead, [self.trials[case.name] for case in runnable])
        # Cases that wait for TTLs do so side by side, while the others run.
        waiting = {case.name: case for case in runnable if self.trials[case.name].waits}
        pool = ThreadPoolExecutor(len(waiting) + 1)
        try:
            pending = [pool.submit(examine, case) for case in waiting.values()]
            results = _each("testing", examine, [c for c in cases if c.name not in waiting])
            by_name = {r.name: r for r in (*results, *(future.result() for future in pending))}
            # On a busy machine a resolver can give up on the servers for a moment.
            unreached = [case for case in cases if by_name[case.name].message.endswith(CONTROL)]
            by_name |= {result.name: result for result in _each("retrying", examine, unreached)}
        finally:
            examiner.interrupt()
            pool.shutdown()
        return [by_name[case.name] for case in cases]


def _each(doing: str, work: Callable[[T], R], items: Collection[T]) -> list[R]:
    """A few at a time, with a progress bar on a terminal."""
    pool = ThreadPoolExecutor(_IN_FLIGHT)
    try:
        return list(tqdm(pool.map(work, items), doing, len(items), leave=False, disable=None))
    finally:
        pool.shutdown(cancel_futures=True)


def _requirement(support: Support) -> Result:
    name, state = support.feature.name, support.state
    status = Status.PASS if state == State.VALIDATED else Status.FAIL
    message = ": ".join(
        filter(None, (f"{name} is required, and is {state}", support.feature.missing))
    )
    return Result(f"require/{name}", "--require", status, message, "", State.VALIDATED, state)
