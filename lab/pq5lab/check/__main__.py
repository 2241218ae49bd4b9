"""pq5-check: tests a resolver from outside."""

import argparse
import dataclasses
import os
import sys
from pathlib import Path

from pq5lab.check import arguments, evidence, keeping, known, reports, saving, targets
from pq5lab.check.model import SUPPORT_RULE, Run, Status
from pq5lab.check.selection import Selection, select
from pq5lab.check.suite import Suite
from pq5lab.command_line import run_program
from pq5lab.lab import Lab
from pq5lab.programs import locations
from pq5lab.programs.client import Client
from pq5lab.table import table

_WRITERS = {"junit": reports.junit, "tap": reports.tap, "json": reports.as_json}
_UNPRIVILEGED_PORT = 5300
_USER_NAMESPACE = "/proc/self/ns/user"


def main() -> int:
    options = arguments.parse()
    selection = select(
        options.patterns, options.exclude, options.require, options.algorithm, options.extra
    )
    for pattern in selection.idle_exclusions:
        print(f"pq5-check: warning: --exclude '{pattern}' matches no case", file=sys.stderr)
    if options.list:
        rows = [(feature.case_name, SUPPORT_RULE) for feature in selection.features]
        print(table(("case", "rule"), rows + [(c.name, c.rule) for c in selection.cases]))
        return 0
    listing = known.read(options.known_failures) if options.known_failures else known.Listing()
    users = os.readlink(_USER_NAMESPACE)
    with Lab(_port(options)) as lab:
        suite = Suite(lab, selection)
        target = _target(suite, selection, options)
        client = Client(target.endpoint, timeout=options.timeout)
        run = suite.run(target.description, client, selection)
        if options.strict_policy:
            run = _strictly(run)
        run = evidence.explain(run, suite, target.log())
        run = known.allow(run, listing.entries, selection.catalogue)
        # Before the lab closes, which raises if the resolver has crashed.
        _report(run, options)
        lab.check()
        if options.write_known_failures:
            known.write(options.write_known_failures, run, listing)
        if options.save:
            saving.save(options.save, run, suite)
        if options.keep:
            keeping.keep(run, suite, target.endpoint, users != os.readlink(_USER_NAMESPACE))
    return 1 if run.new_failures() else 0


def _port(options: argparse.Namespace) -> int | None:
    """None asks for a namespace, which a resolver that the user starts could not reach."""
    if options.port is None and options.address and not options.start:
        return 53 if os.geteuid() == 0 else _UNPRIVILEGED_PORT
    port: int | None = options.port
    return port


def _target(suite: Suite, selection: Selection, options: argparse.Namespace) -> targets.Target:
    if options.start:
        return targets.start(suite, options.start, options.address)
    if options.address:
        return targets.await_user(suite, options.address, options.export, options.wait)
    name = next(name for name in targets.PRODUCTS if getattr(options, name) is not None)
    binary, lines = locations.system(getattr(options, name)), "\n".join(options.option)
    return targets.launch(suite, targets.PRODUCTS[name], binary, lines, selection.numbers)


def _strictly(run: Run) -> Run:
    results = [
        dataclasses.replace(result, status=Status.FAIL)
        if result.status == Status.DIFFERS and result.policy
        else result
        for result in run.results
    ]
    return dataclasses.replace(run, results=results)


def _report(run: Run, options: argparse.Namespace) -> None:
    files = {file: write for name, write in _WRITERS.items() if (file := getattr(options, name))}
    (sys.stderr if "-" in files else sys.stdout).write(reports.summary(run, options.verbose))
    for file, write in files.items():
        if file == "-":
            sys.stdout.write(write(run))
        else:
            Path(file).write_text(write(run), encoding="utf-8")


if __name__ == "__main__":
    run_program("pq5-check", main)
