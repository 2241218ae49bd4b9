"""Summaries of measurements that were repeated in rounds."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Spread:
    """The median of some samples, and the quartiles between which half of them lie."""

    median: float
    low: float
    high: float
    samples: list[float]


def spread(values: Iterable[float]) -> Spread:
    samples = list(values)
    if len(samples) == 1:
        return Spread(samples[0], samples[0], samples[0], samples)
    low, median, high = statistics.quantiles(samples, n=4, method="inclusive")
    return Spread(median, low, high, samples)


def ratio(above: Sequence[float], below: Sequence[float]) -> Spread:
    """Divides round by round, so that a slow spell of the machine cancels out."""
    return spread(a / b for a, b in zip(above, below, strict=True))
