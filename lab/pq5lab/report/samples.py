"""Turns repeated output of unbound-control stats_noreset into rates."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from pq5lab.errors import LabError
from pq5lab.logs import source

QUANTITIES = ("queries", "responses", "signed", "signatures", "verified")

_COUNTERS = [f"num.upstream.{name}" for name in QUANTITIES]
_NOW, _SINCE_RESET = "time.now", "time.elapsed"
_NEEDED = {_NOW, _SINCE_RESET, *_COUNTERS}

Sample = dict[str, float]


def rates(paths: Iterable[str], warn: Callable[[str], None]) -> NDArray[np.float64]:
    """A row for each interval between two samples: the five quantities, per second."""
    by_time = {sample[_NOW]: sample for path in paths for sample in _read(path, warn)}
    rows = []
    for earlier, later in itertools.pairwise(by_time[time] for time in sorted(by_time)):
        seconds = later[_NOW] - earlier[_NOW]
        row = [(later[name] - earlier[name]) / seconds for name in _COUNTERS]
        was_reset = later[_SINCE_RESET] - earlier[_SINCE_RESET] < seconds - 0.001
        if not was_reset and min(row) >= 0:
            rows.append(row)
    if left_out := max(len(by_time) - 1, 0) - len(rows):
        warn(f"left out {left_out} interval(s) in which the counters were reset")
    return np.array(rows, np.float64).reshape(-1, len(QUANTITIES))


def _read(path: str, warn: Callable[[str], None]) -> Iterator[Sample]:
    """A sample starts at its time.now, which Unbound prints before the counters that we need."""
    sample: Sample = {}
    complete = 0
    for name, value in _values(path):
        if name == _NOW:
            sample = {}
        sample[name] = value
        if sample.keys() == _NEEDED:
            complete += 1
            yield sample
            sample = {}
    if not complete:
        raise LabError(
            f"{path}: no sample has {_COUNTERS[0]} and its companions; collect the output of"
            " unbound-control stats_noreset from pq5 with extended-statistics: yes"
        )
    if sample:
        warn(f"{path}: the last sample is cut off; skipped")


def _values(path: str) -> Iterator[tuple[str, float]]:
    for batch in source.batches(path):
        for place, line in batch.numbered():
            name, _, text = line.partition("=")
            if name.strip() not in _NEEDED or batch.unterminated:
                continue
            try:
                value = float(text)
            except ValueError:
                value = math.nan
            if not math.isfinite(value):
                raise LabError(f"{place}: {name} is not a number")
            yield name.strip(), value
