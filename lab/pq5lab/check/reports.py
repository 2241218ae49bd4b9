"""A run as a readable summary, JUnit XML, TAP and JSON."""

import collections
import dataclasses
import json
import textwrap
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree

from pq5lab.check.model import Result, Run, State, Status
from pq5lab.table import table

JSON_VERSION = 1


def summary(run: Run, verbose: bool = False) -> str:
    parts = [f"Resolver: {run.resolver}", _matrix(run), _groups(run)]
    if verbose:
        rows = [(result.status, result.name, result.message) for result in run.results]
        parts.append(table(("result", "case", "note"), rows))
    differences, known = run.having(Status.DIFFERS), [r for r in run.results if r.known]
    for title, results, in_full in (
        ("Differences where the standards leave a choice:", differences, verbose),
        ("Known failures:", known, verbose),
        ("Failures:", run.new_failures(), True),
    ):  # fmt: skip
        if results and in_full:
            parts += [title, *(f"{r.name}\n{_indented(_details(r, verbose))}" for r in results)]
        elif results:
            parts.append("\n  ".join([title, *map(_brief, results)]))
    parts += [*_missing(run), *run.notes]
    failed_all = any(result.name == "support/mandatory" for result in run.results)
    if failed_all and not any(support.state == State.VALIDATED for support in run.matrix):
        parts.append("The resolver validated nothing. Is validation on, with this trust anchor?")
    passed, failed, skipped, differing = _counts(run.results)
    failures = f"{failed} failed ({len(known)} known)" if known else f"{failed} failed"
    parts.append(
        f"{passed} passed, {failures}, {skipped} skipped, {differing} differ ({run.seconds:.0f} s)"
    )
    return "\n\n".join(parts) + "\n"


def junit(run: Run) -> str:
    """A difference or a known failure is a skipped test. Local policy has a suite of its own."""
    root = ElementTree.Element("testsuites", _totals("pq5-check", run.results))
    for name, policy in (("protocol", False), ("policy", True)):
        results = [result for result in run.results if result.policy == policy]
        suite = ElementTree.SubElement(root, "testsuite", _totals(name, results))
        for result in results:
            group = f"{name}.{result.name.partition('/')[0]}"
            case = ElementTree.SubElement(
                suite, "testcase", classname=group, name=result.name, time=f"{result.seconds:.3f}"
            )
            if result.status != Status.PASS:
                tag = "failure" if result.status == Status.FAIL and not result.known else "skipped"
                message = f"known failure: {result.message}" if result.known else result.message
                ElementTree.SubElement(case, tag, message=message).text = _details(result)
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode", xml_declaration=True) + "\n"


def tap(run: Run) -> str:
    """A difference or a known failure is a TODO, which TAP does not count as a failure."""
    lines = ["TAP version 13", f"1..{len(run.results)}"]
    for number, result in enumerate(run.results, 1):
        ok = result.status in (Status.PASS, Status.SKIP)
        notes = {
            Status.SKIP: f" # SKIP {result.message}",
            Status.DIFFERS: " # TODO local policy" if result.policy else " # TODO left open",
            Status.FAIL: " # TODO known failure" if result.known else "",
        }
        word = "ok" if ok else "not ok"
        lines.append(f"{word} {number} - {result.name}{notes.get(result.status, '')}")
        if not ok:
            lines.append(textwrap.indent(_details(result), "# "))
    return "\n".join(lines) + "\n"


def as_json(run: Run) -> str:
    matrix = [
        {"feature": row.feature.name, "number": row.feature.number, "state": row.state}
        | dict(zip(("unsigned", "valid", "invalid"), row.verdicts, strict=True))
        for row in run.matrix
    ]
    document = {
        "version": JSON_VERSION,
        "resolver": run.resolver,
        "seconds": round(run.seconds, 3),
        "counts": dict(zip(Status, _counts(run.results), strict=True)),
        "matrix": matrix,
        "cases": [dataclasses.asdict(r) | {"seconds": round(r.seconds, 3)} for r in run.results],
    }
    return json.dumps(document, indent=2) + "\n"


def _brief(result: Result) -> str:
    received = result.received.partition(";")[0] + ")" * ("(" in result.received)
    return f"{result.name}: {received}, not {result.expected}"


def _missing(run: Run) -> list[str]:
    remedies = collections.defaultdict(list)
    for row in run.matrix:
        if row.state == State.UNTESTED:
            remedies[row.feature.missing].append(row.feature.name)
    return [f"Untested: {', '.join(names)}\n  {remedy}" for remedy, names in remedies.items()]


def _matrix(run: Run) -> str:
    rows = [(s.feature.name, s.feature.number, *s.verdicts, s.state) for s in run.matrix]
    return table(("algorithm", "number", "unsigned", "valid", "invalid", "state"), rows)


def _groups(run: Run) -> str:
    groups = collections.defaultdict(list)
    for result in run.results:
        groups[result.name.partition("/")[0]].append(result)
    rows = [(name, *_counts(results)) for name, results in groups.items()]
    return table(("cases", "passed", "failed", "skipped", "differ"), rows)


def _counts(results: Iterable[Result]) -> list[int]:
    counted = collections.Counter(result.status for result in results)
    return [counted[status] for status in Status]


def _totals(name: str, results: Sequence[Result]) -> dict[str, str]:
    _, failed, skipped, differing = _counts(results)
    known = sum(result.known for result in results)
    return {
        "name": name,
        "tests": str(len(results)),
        "failures": str(failed - known),
        "errors": "0",
        "skipped": str(skipped + differing + known),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }


def _details(result: Result, response: bool = True) -> str:
    fields = {
        "problem": result.message,
        "rule": result.rule,
        "question": result.question,
        "expected": result.expected,
        "received": result.received,
    }
    lines = [f"{label + ':':10}{text}" for label, text in fields.items() if text]
    if response and result.response:
        lines.append(_indented(result.response))
    for title, text in (("the servers sent:", result.sent), ("the resolver's log:", result.log)):
        lines += [title, _indented(text)] if text else []
    return "\n".join(lines)


def _indented(text: str) -> str:
    return textwrap.indent(text, "  ")
