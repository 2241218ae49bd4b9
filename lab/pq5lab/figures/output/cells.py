"""How figures read in tables and plots."""

import math

from pq5lab.figures.results import Cell, Report, Section, Table
from pq5lab.figures.rounds import Spread

SPREAD_NOTE = "Figures are medians over interleaved rounds, with the quartiles in brackets."


def number(value: float, like: float | None = None) -> str:
    """Three significant digits, or as many decimals as `like` has for its three."""
    size = abs(value if like is None else like)
    if isinstance(value, int) or not size or not math.isfinite(size):
        return f"{value:,.0f}"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(size)))}f}"


def parts(cell: Cell) -> tuple[str, str]:
    """The cell's text, and its spread if it has one."""
    if isinstance(cell, Spread):
        low, high = number(cell.low, cell.median), number(cell.high, cell.median)
        return number(cell.median), f"({low}–{high})" if len(cell.samples) > 1 else ""
    if isinstance(cell, int | float):
        return number(cell), ""
    return "" if cell is None else str(cell), ""


def numeric_columns(table: Table) -> list[bool]:
    return [
        any(isinstance(row[index], int | float | Spread) for row in table.rows)
        for index in range(len(table.columns))
    ]


def load_warning(report: Report) -> list[str]:
    load, cores = (float(report.machine.get(key, 0)) for key in ("Load at the start", "Cores"))
    text = f"The machine was busy (load {load:g}): CPU times are noisy, and rates and delays wrong."
    return [text] if load > cores else []


def warnings(section: Section) -> list[str]:
    missing = f"Not installed, so left out: {'; '.join(section.missing)}."
    return [missing] * bool(section.missing) + [f"Failed: {section.error}"] * bool(section.error)
