"""The distribution of a measurement within each group of timing records."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

STATISTICS = ("median", "p90", "p99", "max", "mean", "sum")

# A record is packed into 64 bits, group first, so that one sort in place orders them all.
VALUE_BITS = 44

Group = tuple[str | None, ...]

_VALUE_MASK = np.uint64((1 << VALUE_BITS) - 1)


@dataclass(frozen=True)
class Distribution:
    group: Group
    packed: NDArray[np.uint64]  # in order
    tcp_share: float | None  # of the answers that came from a server

    @property
    def count(self) -> int:
        return len(self.packed)

    @property
    def total(self) -> int:
        """Taken modulo 2^64, which needs no copy of the values."""
        group_bits = int(self.packed[0] & ~_VALUE_MASK)
        return (int(self.packed.sum()) - self.count * group_bits) % 2**64

    def quantiles(self, shares: ArrayLike) -> NDArray[np.float64]:
        """Exact, interpolating between neighbours as NumPy and R do by default."""
        positions = np.asarray(shares, np.float64) * (self.count - 1)
        below = self.packed[np.floor(positions).astype(np.int64)] & _VALUE_MASK
        above = self.packed[np.ceil(positions).astype(np.int64)] & _VALUE_MASK
        return np.asarray(below + (above - below) * (positions % 1), np.float64)

    def statistics(self) -> list[float]:
        total = self.total
        return [*map(float, self.quantiles([0.5, 0.9, 0.99, 1])), total / self.count, total]


@dataclass(frozen=True)
class Summary:
    measure: str
    groups: Sequence[Group]
    packed: NDArray[np.uint64]
    transports: Mapping[tuple[int, str | None], int]  # counts by the group's number

    def largest(self, limit: int | None = None) -> Iterator[Distribution]:
        """The groups, those with the most records first."""
        first_values = np.arange(len(self.groups) + 1, dtype=np.uint64) << np.uint64(VALUE_BITS)
        starts = np.searchsorted(self.packed, first_values)
        counts = np.diff(starts)
        for number in np.argsort(-counts, kind="stable")[:limit]:
            if counts[number]:
                values = self.packed[starts[number] : starts[number + 1]]
                fetched = len(values) - self.transports.get((number, None), 0)
                by_tcp = self.transports.get((number, "tcp"), 0)
                yield Distribution(
                    self.groups[number], values, by_tcp / fetched if fetched else None
                )
