"""Runs pq5-check's default cases against an Unbound with each check removed in turn.

A first run, with none removed, records which cases make each check matter. Only those can catch its
removal, so only those are asked, until one fails.
"""

import collections
import dataclasses
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import source

from pq5lab.check.examiner import Examiner
from pq5lab.check.model import State, Status
from pq5lab.check.selection import select
from pq5lab.check.suite import Suite
from pq5lab.command_line import run_program
from pq5lab.errors import LabError
from pq5lab.lab import Lab
from pq5lab.programs.client import Client
from pq5lab.programs.resolvers.unbound import SLOW_SERVERS, Unbound
from pq5lab.signer.schemes import SCHEMES

# A restart would ask the same server again, and get the same response.
OPTIONS = f"{SLOW_SERVERS}val-max-restart: 0\nval-log-level: 0\n"
TIMEOUT = 30
LEAST_SHARE = 0.95


class Bench:
    def __init__(self, lab, binary):
        self.lab, self.binary = lab, binary
        every = select()
        classical = [f for f in every.features if f.name in SCHEMES and f.number < 18]
        self.selection = dataclasses.replace(every, features=classical)
        self.suite = Suite(lab, self.selection)
        self.differing = set()  # the cases that differ with no check removed
        self.reach = collections.defaultdict(list)  # groups of cases, by a check's number

    def start(self, number):
        os.environ["PQ5_MUTANT"] = str(number)
        for server in self.suite.servers():
            server.log.clear()
        return Unbound(self.lab, self.suite.world(), OPTIONS, self.binary)

    def ask(self, resolver, group):
        """The cases that do not pass. Those of one group run side by side."""
        examiner = Examiner(Client(resolver.endpoint, timeout=TIMEOUT))
        with ThreadPoolExecutor(len(group)) as pool:
            attempts = pool.map(examiner.attempt, (self.suite.trials[name] for name in group))
            return {name: a for name, a in zip(group, attempts, strict=True) if not a.passed}

    def trace(self):
        resolver = self.start(0)
        probes = dataclasses.replace(self.selection, cases=[])
        matrix = self.suite.run("", Client(resolver.endpoint), probes).matrix
        resolver.stop()
        met = {
            "islands",
            "managed",
            *(r.feature.name for r in matrix if r.state == State.VALIDATED),
        }
        cases = [case for case in self.selection.cases if met.issuperset(case.needs)]
        self.suite.build(cases)
        waiting = [case.name for case in cases if self.suite.trials[case.name].waits]
        resolver = self.start(0)
        with (resolver.directory / "output.log").open() as log:
            for group in (waiting, *([case.name] for case in cases if case.name not in waiting)):
                for name, attempt in self.ask(resolver, group).items():
                    if attempt.status == Status.FAIL:
                        raise LabError(f"{name} fails with no check removed: {attempt.received}")
                    self.differing.add(name)
                for number in set(source.TRACE.findall(log.read())):
                    self.reach[int(number)].append(group)
        resolver.stop()

    def judge(self, check):
        """The outcome, and the case or the reason behind it."""
        words = set(check.name.split("-"))

        def cost(group):
            return len(group), -len(words & set(re.split("[/-]", group[0])))

        groups = sorted(self.reach[check.number], key=cost)
        resolver, noticed = self.start(check.number), ""
        for group in groups:
            for name, attempt in self.ask(resolver, group).items():
                if attempt.verdict == "none":  # a crash or a stall is no verdict
                    resolver.process.check()
                    raise LabError(f"{name} got no reply without {check.name}")
                if attempt.status == Status.FAIL:
                    resolver.stop()
                    return "fails", name
                # The cases on extended errors differ where the verdict is the same.
                if name not in self.differing and not name.startswith("ede/"):
                    noticed = noticed or name
        resolver.stop()
        if noticed:
            return "differs", noticed
        if check.no_verdict:
            return "no verdict", check.no_verdict
        return "missed", f"{sum(map(len, groups))} cases reach it"


def main():
    binary, *patterns = sys.argv[1:]
    checks = [c for c in source.read() if not patterns or any(p in c.name for p in patterns)]
    if not checks:
        raise LabError(f"no check in {source.CHECKS} has such a name")
    counts = collections.Counter()
    with Lab() as lab:
        bench = Bench(lab, Path(binary))
        bench.trace()
        for check in checks:
            outcome, detail = bench.judge(check)
            counts[outcome] += 1
            print(f"{check.name:40}{outcome:12}{detail}", flush=True)
    caught = counts["fails"] + counts["differs"]
    share = caught / max(caught + counts["missed"], 1)
    print(
        f"\n{len(checks)} checks, of which {caught + counts['missed']} change a verdict. "
        f"Caught: {caught} ({share:.1%}), {counts['differs']} of them only as a difference."
    )
    return 0 if share >= LEAST_SHARE else 1


if __name__ == "__main__":
    run_program("mutants", main)
