"""Bars and lines as SVG."""

import io
import itertools
import math
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from pq5lab.figures.output.cells import number
from pq5lab.figures.results import Bars, Lines, Report
from pq5lab.figures.rounds import Spread, spread

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#777777", "#000000"]
_MARKERS = "osD^vPX*"
_GRID = "#e4e4e4"
_WIDTH = 9.5
_BAR_INCHES = 0.165
_GROUP_GAP = 0.7


def svg(plot: Bars | Lines) -> bytes:
    with matplotlib.rc_context({"font.size": 9.5, "text.parse_math": False, "svg.hashsalt": "pq5"}):
        figure = Figure(figsize=(_WIDTH, 4.2), layout="constrained")
        axes = figure.add_subplot()
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
        if isinstance(plot, Bars):
            figure.set_figheight(1.0 + _BAR_INCHES * _draw_bars(axes, plot))
        else:
            _draw_lines(axes, plot)
        if len(plot.series) > 1:
            columns = 5 if sum(map(len, plot.series)) < 80 else 3
            axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=columns, frameon=False)
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
    return image.getvalue()


def _draw_bars(axes: Axes, plot: Bars) -> float:
    """Gives the height, in bars. An absent figure leaves no gap."""
    placed: dict[str, dict[float, Spread]] = {name: {} for name in plot.series}
    middles, top = [], 0.0
    for group in range(len(plot.groups)):
        present = [(n, one) for n, row in plot.series.items() if (one := row[group]) is not None]
        for index, (name, one) in enumerate(present):
            placed[name][top + index] = one if isinstance(one, Spread) else spread([one])
        count = max(len(present), 1)
        middles.append(top + (count - 1) / 2)
        top += count + _GROUP_GAP
    for (name, bars), colour in zip(placed.items(), itertools.cycle(_COLOURS)):
        medians = [bar.median for bar in bars.values()]
        axes.barh(list(bars), medians, 0.9, label=name, color=colour)
        for y, bar in bars.items():
            axes.plot([bar.low, bar.high], [y, y], color="#222222", linewidth=0.9)
            text, end = number(bar.median), (bar.high, y)
            axes.annotate(text, end, (4, 0), textcoords="offset points", va="center", size=8)
    axes.set_yticks(middles, plot.groups)
    axes.set_ylim(top - _GROUP_GAP, -1)
    axes.tick_params(axis="y", length=0)
    axes.set(xlabel=plot.unit, xscale="log" if plot.log else "linear", xmargin=0.08)
    if plot.log:
        axes.set_xlim(left=10 ** math.floor(math.log10(axes.get_xlim()[0])))
    axes.grid(axis="x", color=_GRID)
    _plain_numbers(axes.xaxis)
    return top


def _draw_lines(axes: Axes, plot: Lines) -> None:
    styles = itertools.cycle(zip(_COLOURS, _MARKERS, strict=True))
    for (name, points), (colour, marker) in zip(plot.series.items(), styles, strict=False):
        x, y = [point[0] for point in points], [point[1] for point in points]
        axes.plot(x, y, label=name, color=colour, marker=marker if len(x) < 30 else "", ms=4)
    axes.set(xlabel=plot.x_label, xscale="log" if plot.log_x else "linear")
    axes.set(ylabel=plot.y_label, yscale="log" if plot.log_y else "linear")
    if not plot.log_y:
        axes.set_ylim(bottom=min(0, axes.dataLim.ymin))
    axes.grid(color=_GRID)
    _plain_numbers(axes.xaxis)
    _plain_numbers(axes.yaxis)


def _plain_numbers(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    if axis.get_scale() == "log" and high < 2000 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def write_all(report: Report, folder: Path) -> None:
    """As EXPERIMENT-1.svg and so on."""
    for section in report.sections:
        drawn = [item for item in section.items if isinstance(item, Bars | Lines)]
        for index, plot in enumerate(drawn, 1):
            (folder / f"{Path(section.name).name}-{index}.svg").write_bytes(svg(plot))
