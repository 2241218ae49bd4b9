"""Draws distributions and the capacity model."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from pq5lab.logs.summary import Distribution
from pq5lab.report import summary_output, tables
from pq5lab.report.capacity import Model
from pq5lab.report.forecast import Scenario

_COLOURS = 10
_DASHES = ("-", "--", ":", "-.")
MAX_GROUPS = _COLOURS * len(_DASHES)

_LABEL_SIZE = 48
_PLAIN = FuncFormatter(lambda value, _: f"{value:,.10g}")


def distributions(groups: Mapping[str, Sequence[Distribution]], left_out: int, path: Path) -> None:
    """Side by side for each measure."""
    rows = len(next(iter(groups.values())))
    figure = Figure(figsize=(4 + 6 * len(groups), 5 + 0.32 * rows), layout="constrained")
    grid = figure.subplots(
        2,
        len(groups),
        sharex="col",
        sharey="row",
        squeeze=False,
        height_ratios=[4, 0.6 + 0.32 * rows],
    )
    for (measure, column), (curves, boxes) in zip(groups.items(), grid.T, strict=True):
        _draw_measure(curves, boxes, column, measure)
    if left_out:
        figure.suptitle(f"The {rows} largest of {rows + left_out:,} groups")
    _save(figure, path)


def _draw_measure(curves: Axes, boxes: Axes, groups: Sequence[Distribution], measure: str) -> None:
    label, divisor = summary_output.unit(measure)
    shares = np.linspace(0, 1, 2001)
    for row, one in enumerate(groups):
        colour, dashes = f"C{row % _COLOURS}", _DASHES[row // _COLOURS]
        curves.plot(one.quantiles(shares) / divisor, shares, color=colour, linestyle=dashes)
        least, low, median, high, p99, most = one.quantiles([0, 0.25, 0.5, 0.75, 0.99, 1]) / divisor
        boxes.hlines(row, least, p99, color=colour, linestyle=dashes)
        boxes.hlines(row, low, high, color=colour, linewidth=11)
        boxes.plot(median, row, "k|", most, row, "kx", markersize=8)
    boxes.set_yticks(range(len(groups)), [_name(one) for one in groups], parse_math=False)
    boxes.set(xlabel=label, ylim=(len(groups) - 0.4, -0.6))
    boxes.set_title("Minimum to p99, with quartiles, median (|) and maximum (×)", size=10)
    curves.set(ylabel="share at or below", title="Cumulative distribution")
    curves.yaxis.set_major_formatter(PercentFormatter(1))
    least, most = np.transpose([one.quantiles([0, 1]) for one in groups])
    if least.min() > 0 and most.max() > 20 * least.min():
        _logarithmic(boxes, most.max() / least.min())
    for axes in (curves, boxes):
        axes.grid(color="#e4e4e4")
        axes.set_axisbelow(True)


def capacity(
    model: Model, scenarios: Sequence[Scenario], costs: Mapping[str, float], path: Path
) -> None:
    figure = Figure(figsize=(12, 4.5 + 0.25 * len(costs)), layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=[3, 1.5 + 0.25 * len(costs)])
    above, below = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    for index, (axes, line) in enumerate(zip(above.subplots(1, 4), model.lines, strict=True)):
        x = model.rates[:, index]
        axes.scatter(x, model.rates[:, index + 1], s=8, alpha=0.5)
        axes.plot([x.min(), x.max()], [line(x.min()), line(x.max())], "k", linewidth=1)
        quality = "" if line.r_squared is None else f", R² {line.r_squared:.3f}"
        axes.set(xlabel=f"{line.x}/s", ylabel=f"{line.y}/s")
        axes.set_title(f"slope {line.slope:.3f}{quality}", size=10)

    axes = below.subplots()
    names = sorted(costs, key=costs.__getitem__, reverse=True)
    for one in scenarios:
        shares = [100 * one.core_share(costs[name]) for name in names]
        axes.plot(shares, range(len(names)), "o", label=one.name)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.axvline(100, color="k", linewidth=1)
    axes.set(xlabel="percent of one core")
    _logarithmic(axes, np.inf)
    axes.grid(color="#e4e4e4")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    _save(figure, path)


def _name(one: Distribution) -> str:
    name = ", ".join(map(tables.harmless, one.group))
    return f"{name if len(name) <= _LABEL_SIZE else '…' + name[-_LABEL_SIZE:]} ({one.count:,})"


def _logarithmic(axes: Axes, span: float) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=[1, 2, 5] if span < 3000 else [1]))
    axes.xaxis.set_major_formatter(_PLAIN)
    axes.xaxis.set_minor_formatter(NullFormatter())


def _save(figure: Figure, path: Path) -> None:
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower(), dpi=110)
    path.write_bytes(image.getvalue())
