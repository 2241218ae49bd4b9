"""Reads timing records, keeping of each only its group and the measurements that were asked for."""

import array
import collections
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pq5lab.errors import LabError
from pq5lab.logs import source
from pq5lab.logs.summary import VALUE_BITS, Group, Summary

FORMAT_VERSION = 1

# What a user may group by, and the record's field for it.
GROUPINGS = {
    "scheme": "algorithm",
    **{
        name: name
        for name in ("denial", "verdict", "reason", "zone", "transport", "qtype", "rcode", "file")
    },
    "role": "role",
    "key": "key",
}
MEASURES = (
    *("validate_ns", "sig_ns", "vrf_ns", "sig_checks", "vrf_checks", "bytes"),
    *("lookup_bytes", "lookup_responses", "lookup_tcp_responses"),
)
CHECK_MEASURE = "ns"

MAX_GROUPS = 250_000
OTHER = "(other)"


def counts_checks(by: Sequence[str]) -> bool:
    """Whether these groups hold single checks, and not whole records."""
    return "role" in by or "key" in by


@dataclass
class _Rows:
    """What some lines add, if all of them turn out to be good."""

    groups: list[int] = field(default_factory=list)
    transports: list[str | None] = field(default_factory=list)
    values: list[list[int]] = field(default_factory=list)  # by measure
    failed: int = 0
    unlisted: int = 0


class Collector:
    """`warn` is told what was skipped. Lookups that failed before they had a verdict are only
    counted, unless the verdict is among the groupings."""

    def __init__(
        self,
        by: Sequence[str],
        measures: Sequence[str],
        warn: Callable[[str], None],
        skip_bad: bool = False,
    ) -> None:
        self.records = self.bad_lines = self.failed = self.unlisted_checks = 0
        self._by, self._measures, self._warn, self._skip_bad = by, measures, warn, skip_bad
        self._fields = [GROUPINGS[name] for name in by]
        self._groups: dict[Group, int] = {}
        self._packed = [array.array("Q") for _ in measures]
        self._transports: collections.Counter[tuple[int, str | None]] = collections.Counter()

    def read(self, path: str, progress: Callable[[int], object] = lambda size: None) -> None:
        for batch in source.batches(path, progress):
            try:
                # One call for the whole batch takes half the time of one for each line.
                records = json.loads(f"[{','.join(batch.lines)}]")
                if len(records) == len(batch.lines):
                    self._add(records, path)
                    continue
            except (ValueError, RecursionError):
                pass
            for place, line in batch.numbered():
                self._add_line(place, line, batch)

    def finish(self) -> list[Summary]:
        """One for each measure."""
        summaries = []
        for measure, values in zip(self._measures, self._packed, strict=True):
            packed = np.frombuffer(values, np.uint64)
            packed.sort()
            summaries.append(Summary(measure, list(self._groups), packed, self._transports))
        return summaries

    def _add_line(self, place: str, line: str, batch: source.Batch) -> None:
        try:
            self._add([json.loads(line)], batch.path)
            return
        except (json.JSONDecodeError, RecursionError):
            if batch.unterminated and line.startswith("{"):
                self._warn(f"{place}: the last line is cut off; skipped")
                return
            problem = "not JSON"
            if line.startswith(("thread0.", "total.")):
                problem = "this is output of unbound-control stats, which needs --capacity"
        except ValueError as error:
            problem = str(error)
        if not self._skip_bad:
            raise LabError(f"{place}: {problem}")
        self.bad_lines += 1

    def _add(self, records: list[Any], path: str) -> None:
        try:
            rows = self._rows(records, path)
            transports = collections.Counter(zip(rows.groups, rows.transports, strict=True))
        except KeyError as error:
            raise ValueError(f"the record lacks the field {error}") from None
        except (TypeError, AttributeError):
            raise ValueError("not a timing record") from None
        for packed, values in zip(self._packed, rows.values, strict=True):
            packed.extend([n << VALUE_BITS | v for n, v in zip(rows.groups, values, strict=True)])
        self._transports.update(transports)
        self.records += len(records)
        self.failed += rows.failed
        self.unlisted_checks += rows.unlisted

    def _rows(self, records: list[Any], path: str) -> _Rows:
        for record in records:
            if record.get("version", FORMAT_VERSION) != FORMAT_VERSION:
                raise ValueError(f"format version {record['version']!r} is not supported")
            record["file"] = path
        judged = [record for record in records if record.get("verdict") != "failed"]
        rows = _Rows(failed=len(records) - len(judged))
        if counts_checks(self._by):
            made = sum(record["sig_checks"] + record["vrf_checks"] for record in records)
            records = [
                {**record, **check, "algorithm": check["scheme"]}
                for record in records
                for check in record.get("checks") or ()
            ]
            rows.unlisted = max(int(made) - len(records), 0)
        elif "verdict" not in self._by:
            records = judged
        rows.values = [_whole(name, (one[name] for one in records)) for name in self._measures]
        rows.transports = [None if "role" in one else one.get("transport") for one in records]
        columns = [[record[name] for record in records] for name in self._fields]
        known = self._groups
        rows.groups = [
            known[group] if group in known else self._new_group(group)
            for group in (zip(*columns, strict=True) if columns else [()] * len(records))
        ]
        return rows

    def _new_group(self, group: Group) -> int:
        if not all(isinstance(part, str | None) for part in group):
            raise TypeError
        if len(self._groups) >= MAX_GROUPS:
            group = (OTHER,) * len(group)
            if group not in self._groups:
                self._warn(f"more than {MAX_GROUPS} groups; the rest count as {OTHER}")
        return self._groups.setdefault(group, len(self._groups))


def _whole(name: str, values: Iterable[object]) -> list[int]:
    numbers = []
    for value in values:
        if type(value) is float and value.is_integer():  # as pandas writes a column with gaps
            value = int(value)
        if type(value) is not int or value >> VALUE_BITS:
            raise ValueError(f"{name} is not a whole number from 0 to 2^44")
        numbers.append(value)
    return numbers
