"""What experiments yield and reports show. All of it is plain data, so that JSON can hold it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pq5lab.figures.rounds import Spread

Figure = float | Spread | None
Cell = str | Figure


@dataclass(frozen=True)
class Table:
    """Units go in the title or the columns. A float shows three digits, an int all of them."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


@dataclass(frozen=True)
class Bars:
    """Each series has one figure, or None, for each group."""

    title: str
    unit: str
    groups: Sequence[str]
    series: Mapping[str, Sequence[Figure]]
    log: bool = False


@dataclass(frozen=True)
class Lines:
    """Each series is a list of (x, y)."""

    title: str
    x_label: str
    y_label: str
    series: Mapping[str, Sequence[Sequence[float]]]
    log_x: bool = False
    log_y: bool = False


Item = str | Table | Bars | Lines  # a str is a paragraph


@dataclass
class Section:
    """One experiment's results."""

    name: str
    title: str
    items: list[Item] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    error: str = ""
    seconds: float = 0.0


@dataclass
class Report:
    started: str
    quick: bool
    machine: dict[str, str]
    sections: list[Section] = field(default_factory=list)
