"""The file of known failures: a case's name on each line, or a pattern of names."""

import dataclasses
import fnmatch
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from pq5lab.check.model import Run, Status
from pq5lab.errors import LabError

_ENTRY = re.compile(r"[-\w*?\[\]!]+/[-\w*?\[\]!/:+.]+", re.ASCII)


@dataclasses.dataclass(frozen=True)
class Listing:
    lines: Sequence[str] = ("# The cases that pq5-check is known to fail this resolver on.",)
    entries: Sequence[str] = ()


def read(path: Path) -> Listing:
    entries = []
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeError:
        raise LabError(f"{path}: not UTF-8 text") from None
    for number, line in enumerate(lines, 1):
        if entry := line.partition("#")[0].strip().lower():
            if not _ENTRY.fullmatch(entry):
                raise LabError(f"{path}:{number}: {entry[:80]!r} is not the name of a case")
            entries.append(entry)
    return Listing(lines, entries)


def allow(run: Run, entries: Sequence[str], catalogue: Collection[str]) -> Run:
    """Mark the failures that are listed, and note the entries that are no longer needed."""
    statuses = {result.name.lower(): result.status for result in run.results}
    listed: set[str] = set()
    passing, gone = [], []
    for entry in entries:
        names = fnmatch.filter(statuses, entry)
        listed.update(names)
        seen = {statuses[name] for name in names} - {Status.SKIP}
        if seen and Status.FAIL not in seen:
            passing.append(entry)
        elif not names and not fnmatch.filter(map(str.lower, catalogue), entry):
            gone.append(entry)
    notes = [
        "\n  ".join([title, *names])
        for title, names in (
            ("Known failures that now pass:", passing),
            ("Known failures that name no case:", gone),
        )
        if names
    ]
    results = [
        dataclasses.replace(
            result, known=result.status == Status.FAIL and result.name.lower() in listed
        )
        for result in run.results
    ]
    return dataclasses.replace(run, results=results, notes=(*run.notes, *notes))


def write(path: Path, run: Run, earlier: Listing) -> None:
    """The earlier lines stay, for cases that fail only now and then."""
    lines = [*earlier.lines, *sorted(result.name for result in run.new_failures())]
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
