"""What an experiment is given: a lab, the size of the run, the progress bar, and its peers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pq5lab.errors import LabError
from pq5lab.lab import Lab
from pq5lab.programs import locations

K = TypeVar("K")
T = TypeVar("T")

ADDED_NUMBERS = range(200, 250)


@dataclass(frozen=True)
class Choices:
    """What the user wants in place of an experiment's own schemes, delays and datagram sizes."""

    only: Sequence[str] = ()
    delays_ms: Sequence[int] = ()
    datagram_size: int | None = None


class Session:
    """`progress` is told what is being done, and the share of the experiment that is behind it."""

    def __init__(
        self,
        lab: Lab,
        quick: bool = False,
        rounds: int | None = None,
        progress: Callable[[str, float], None] = lambda doing, share: None,
        schemes: Sequence[str] = (),
        choices: Choices | None = None,
    ) -> None:
        self.choices = choices or Choices()
        self.added = dict(zip(schemes, ADDED_NUMBERS, strict=False))  # the user's, with numbers
        self.added_options = "".join(f"val-algorithm: {n} {s}\n" for s, n in self.added.items())
        self.lab = lab
        self.quick = quick
        self.missing: list[str] = []
        self._rounds = rounds
        self._progress = progress
        self._planned = 1
        self._done = 0.0

    def schemes(self, usual: Sequence[str], baseline: str) -> list[str]:
        """The baseline, the usual ones unless the user chose others, and the user's additions."""
        names = [baseline, *(self.choices.only or usual), *self.added]
        return list({name.lower(): name for name in names}.values())

    def size(self, quick: T, full: T) -> T:
        return quick if self.quick else full

    def rounds(self, quick: int, full: int) -> int:
        return self._rounds or self.size(quick, full)

    def plan(self, steps: int) -> None:
        """Say how many calls of step and interleave are to come."""
        self._planned, self._done = steps, 0

    def step(self, doing: str, weight: float = 1) -> None:
        self._progress(doing, min(self._done / self._planned, 1))
        self._done += weight

    def interleave(
        self, doing: str, contenders: Mapping[K, Callable[[], T]], rounds: int
    ) -> dict[K, list[T]]:
        """Call each contender once a round. Another one goes first each time."""
        order = list(contenders)
        samples: dict[K, list[T]] = {name: [] for name in order}
        for _ in range(rounds):
            self.step(doing, 1 / rounds)
            for name in order:
                samples[name].append(contenders[name]())
            order = order[1:] + order[:1]
        self.lab.check()
        return samples

    def peer(self, program: str, package: str) -> Path | None:
        """Someone else's program. Where it is missing, the report says so."""
        remedy = f"{program} (Debian's {package})"
        return self._find(lambda: locations.system(program), remedy)

    def stock(self) -> Path | None:
        """Unmodified Unbound. Where it is missing, the report says so."""
        return self._find(
            lambda: locations.stock("unbound"), "stock Unbound (scripts/build --stock)"
        )

    def _find(self, locate: Callable[[], Path], name: str) -> Path | None:
        try:
            return locate()
        except LabError:
            if name not in self.missing:
                self.missing.append(name)
            return None
