"""Plots as figures for a paper, with the optional matplotlib. They also read in greyscale."""

import io
import math
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.textpath import TextPath
from matplotlib.ticker import Formatter, LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import Affine2D

from tuiexp.analysis.answer import GREY, Axis, Heatmap, Plot
from tuiexp.errors import input_error
from tuiexp.render.figure_labels import separate_labels, short_names, short_text, wrap_title
from tuiexp.render.plotting.grids import shaded_by_log
from tuiexp.render.plotting.marks import (
    Marks,
    by_panel,
    dodged_series,
    is_map,
    marked_places,
    marks_of,
    spans_the_axis,
)
from tuiexp.render.plotting.scales import coordinates, level_labels
from tuiexp.stats.estimate import Floats
from tuiexp.text import number, printable, scale_for

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
_MARKERS = "o^sDvPX*<>ph"
_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "----")
_DASHES = ("-", "--", "-.", ":")
_SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "hatch.linewidth": 0.5,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "savefig.dpi": 200,
    "text.parse_math": False,  # a user's $ is not TeX
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
}
_NARROW_SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "legend.fontsize": 7,
    "lines.markersize": 3,
}
_NARROW_INCHES = 3.9
"""A narrower figure is for one column of two, and gets smaller text."""
_USUAL_SIZE, _PANEL_INCHES = (6.0, 3.6), 1.6
_LEGEND_CHARACTERS_PER_INCH = 14
_MOST_LABELS, _MOST_SERIES = 60, 16
_DRAWING = threading.RLock()  # the settings are global


@contextmanager
def _settings() -> Iterator[None]:
    with _DRAWING, matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about missing glyphs and crowded layouts
        yield


class _PaperFigure(Figure):
    """A figure that keeps our settings wherever it is saved, and that a notebook can show."""

    def draw(self, renderer: Any) -> None:
        with _settings():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _settings():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(data := io.BytesIO(), format="png", dpi=110)
        return data.getvalue()


def draw_figure(plot: Plot | Heatmap) -> Figure:
    """A figure of the plot's size, in which no two labels of an axis overlap."""
    with _settings():
        panels = [] if isinstance(plot, Heatmap) else [*by_panel(marks_of(plot))]
        columns = 2 if len(panels) in (2, 4) else min(max(len(panels), 1), 3)
        rows = max(math.ceil(len(panels) / columns), 1)
        usual = _USUAL_SIZE[0], max(_USUAL_SIZE[1], 1 + _PANEL_INCHES * rows)
        figure = _PaperFigure(figsize=plot.size or usual, layout="constrained")
        if figure.get_figwidth() / columns < _NARROW_INCHES:
            matplotlib.rcParams.update(_NARROW_SETTINGS)  # until `_settings` ends
        grid = [*figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).flat]
        if len(panels) > 1:
            title = figure.suptitle(short_text(plot.title, 140), x=0.01, ha="left")
        else:
            text = "; ".join(filter(None, (plot.title, *panels)))
            title = grid[0].set_title(short_text(text, 140), loc="left")
        try:
            if isinstance(plot, Heatmap):
                _heatmap(figure, grid[0], plot)
            else:
                _plot(figure, grid, plot, columns)
            wrap_title(figure, title)
            separate_labels(figure, [axes for axes in grid if axes.get_visible()])
        except (ValueError, OverflowError) as error:
            what = f"matplotlib can't draw these values ({error})"
            raise input_error(plot.title, what, "Save the plot as .txt.") from None
    return figure


def figure_bytes(plot: Plot | Heatmap, suffix: str) -> bytes:
    """The file of a plot's figure. `suffix` is pdf, png or svg."""
    draw_figure(plot).savefig(data := io.BytesIO(), format=suffix)
    return data.getvalue()


class _UniformLabels(Formatter):
    """Labels the ticks of an axis in one notation."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return level_labels([x], "", 6)[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        low, high = sorted(self.axis.get_view_interval()) if self.axis else (0.0, math.inf)
        shown = [value for value in values if low <= value <= high]
        labels = dict(zip(shown, level_labels(shown, "", 6), strict=True))
        return [labels.get(value, "") for value in values]


class _Units:
    """Converts an axis's coordinates to the values that a figure shows."""

    def __init__(self, axis: Axis, parts: Sequence[Floats]) -> None:
        self.axis, self.log, self._divisor = axis, axis.log and not axis.categories, 1.0
        size = max((float(np.abs(self(part)).max(initial=0)) for part in parts), default=0.0)
        self._divisor, self.unit = scale_for(axis.unit, size)
        self._whole = size > 1 and not any((self(part) % 1).any() for part in parts)

    def __call__(self, coordinates: Floats) -> Floats:
        return (10**coordinates if self.log else coordinates) / self._divisor

    def shown(self, value: float) -> float:
        return value / self._divisor

    def label_axis(self, drawn: Any) -> None:
        """Give a matplotlib axis its name, unit and tick labels."""
        name = short_text(self.axis.label.removesuffix(f" ({self.axis.unit})"), 60)
        drawn.set_label_text(f"{name} ({printable(self.unit)})" if self.unit else name)
        if names := short_names(self.axis.categories, 24):
            shown = range(0, len(names), math.ceil(len(names) / _MOST_LABELS))
            drawn.set_ticks(list(shown), [names[index] for index in shown])
        elif self.log:
            low, high = drawn.get_view_interval()
            drawn.set_major_formatter(_UniformLabels())
            drawn.set_minor_formatter(NullFormatter())
            # Within two powers of ten, those alone would be too few labels.
            if high < 100 * low:
                drawn.set_major_locator(LogLocator(subs=(1, 2, 5) if high >= 8 * low else "all"))
        elif self._whole:
            drawn.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def _plot(figure: Figure, grid: Sequence[Axes], plot: Plot, columns: int) -> None:
    series = [marks for marks in marks_of(plot) if len(marks.x)]
    x = _Units(plot.x, [coordinates(plot.x_rules, plot.x), *(marks.x for marks in series)])
    y = _Units(plot.y, [coordinates(plot.y_rules, plot.y), *(marks.y for marks in series)])
    panels, legend = by_panel(series) or {"": []}, dict[str, Any]()
    for place, (name, own) in enumerate(panels.items()):
        _panel(axes := grid[place], plot, own, (x, y), legend)
        if len(panels) > 1:
            axes.set_title(short_text(name, 100 // columns), loc="left")
    for place, axes in enumerate(grid):
        axes.set_visible(place < len(panels))
        x.label_axis(axes.xaxis)
        y.label_axis(axes.yaxis)
        axes.tick_params(labelbottom=(lowest := place + columns >= len(panels)))
        axes.xaxis.label.set_visible(lowest)
        axes.yaxis.label.set_visible(place % columns == 0)
    if legend:
        names = short_names(list(legend)[:_MOST_SERIES], 40)
        room = int(max(figure.get_figwidth(), _NARROW_INCHES) * _LEGEND_CHARACTERS_PER_INCH)
        each = sum(sorted(map(len, names))[-3:]) // min(len(names), 3) + 5
        rows = math.ceil(len(names) / max(room // each, 1))
        columns = math.ceil(len(names) / rows)
        figure.legend(
            list(legend.values())[:_MOST_SERIES], names, loc="outside lower center", ncols=columns
        )


def _panel(
    axes: Axes,
    plot: Plot,
    series: Sequence[Marks],
    units: tuple[_Units, _Units],
    legend: dict[str, Any],
) -> None:
    """Draw the series, and add each named one to the legend's handles."""
    x, y = units
    axes.set_xscale("log" if x.log else "linear")
    axes.set_yscale("log" if y.log else "linear")
    axes.grid(axis="y", color="0.92", linewidth=0.6)
    dodged = dodged_series(series)
    places = marked_places(series)
    slot = float(np.median(np.diff(places))) if len(places) > 1 else 1.0
    for marks in series:
        share = 0.7 if plot.x.categories else 0.3
        share = 1.0 if marks.style == "bars" and not plot.x.categories else share
        width = slot * share / max(len(dodged), 1)
        offset = dodged.index(marks.number) - (len(dodged) - 1) / 2 if marks.number in dodged else 0
        centre = marks.x + offset * width if marks.marked else marks.x
        drawn = _series(axes, marks, x(centre), x(centre + width / 2) - x(centre - width / 2), y)
        if marks.name and (marks.name not in legend or marks.marked):
            legend[marks.name] = drawn
    for unit, draw, rules in ((x, axes.axvline, plot.x_rules), (y, axes.axhline, plot.y_rules)):
        for value in rules:
            draw(unit.shown(value), color="0.4", linewidth=0.7, linestyle=":")
    if plot.x.categories:
        axes.set_xlim(-0.5, len(plot.x.categories) - 0.5)
    if spans_the_axis(series):
        axes.set_xlim(*x(series[0].x[[0, -1]]))
    if is_map(plot):
        axes.set_ylim(len(plot.y.categories) - 0.5, -0.5)


def _series(axes: Axes, marks: Marks, x: Floats, widths: Floats, units: _Units) -> Any:
    """Draw a series, and return the handle that stands for it in the legend."""
    colour, y = _COLOURS[marks.colour % len(_COLOURS)], units(marks.y)
    if marks.guide:
        return axes.plot(x, y, color="0.6" if marks.number == GREY else colour, linewidth=0.6)[0]
    if marks.style == "cells":
        return _cells(axes, marks, colour)
    low, high, lower_quartile, upper_quartile = units(marks.bounds)
    dense = len(x) > 60
    stepped = marks.style in ("steps", "band")
    if marks.style == "band" or (dense and marks.style != "points"):
        step: Any = "post" if stepped else None
        axes.fill_between(x, low, high, step=step, color=colour, alpha=0.2, linewidth=0)
    else:
        axes.vlines(x, low, high, "0.2" if marks.style == "bars" else colour, linewidth=0.9)
    if marks.style == "bars":
        hatch = _HATCHES[marks.number % len(_HATCHES)] if marks.name else ""
        return axes.bar(
            x, y, widths, color=colour, alpha=0.8, edgecolor="white", linewidth=0.3, hatch=hatch
        )
    if marks.style == "boxes":
        heights = upper_quartile - lower_quartile
        axes.bar(
            x, heights, 0.8 * widths, lower_quartile, color="white", edgecolor=colour, zorder=2
        )
        axes.use_sticky_edges = False
    overlapping = marks.style == "points" and not marks.categorical and np.isnan(low).all()
    unjoined, background = marks.style in ("points", "boxes"), marks.number == GREY
    # On a dense line, a marker now and then still tells it from the others.
    spacing = math.ceil(len(x) / 40) if marks.style == "line" else 1
    return axes.plot(
        x,
        y,
        color=colour,
        linestyle="" if unjoined else "-" if background else _DASHES[marks.number % len(_DASHES)],
        zorder=1.9 if background else 2,
        drawstyle="steps-post" if stepped else "default",
        marker=_MARKERS[marks.number % len(_MARKERS)] if marks.marked else "",
        markevery=slice((len(x) - 1) % spacing, None, spacing),
        markersize=2 if len(x) > 500 else 3 if marks.cloud else None,
        markerfacecolor="none" if overlapping else colour,
        alpha=0.6 if marks.cloud else 1,
    )[0]


def _cells(axes: Axes, marks: Marks, colour: str) -> Any:
    marker: Any = _MARKERS[marks.number % len(_MARKERS)]
    if marks.symbol:
        outline = TextPath((0, 0), marks.symbol)
        middle = outline.get_extents().get_points().mean(axis=0)
        marker, colour = outline.transformed(Affine2D().translate(*-middle)), "0.4"
    return axes.plot(
        marks.x, marks.y, linestyle="", marker=marker, color=colour, markersize=8, markeredgewidth=0
    )[0]


def _heatmap(figure: Figure, axes: Axes, heatmap: Heatmap) -> None:
    cells = np.ma.masked_invalid(np.array(heatmap.cells, float))
    divisor, unit = scale_for(heatmap.unit, float(np.abs(cells.filled(0)).max(initial=0)))
    log = shaded_by_log(cells.min(), cells.max())
    norm = "log" if log else "linear"
    image = axes.imshow(cells / divisor, norm=norm, aspect="auto", interpolation="nearest")
    bar = figure.colorbar(image, label=printable(unit))
    if log:  # matplotlib's own labels would be TeX
        bar.ax.yaxis.set_major_formatter(_UniformLabels())
        bar.ax.yaxis.set_minor_formatter(NullFormatter())
    _Units(heatmap.x, []).label_axis(axes.xaxis)
    _Units(heatmap.y, []).label_axis(axes.yaxis)
    for row, column in np.argwhere(~np.ma.getmaskarray(cells)) if max(cells.shape) < 10 else ():
        value = cells[row, column]
        text_colour = "black" if np.asarray(image.norm(value / divisor)) > 0.5 else "white"
        axes.text(
            column,
            row,
            number(value / divisor),
            ha="center",
            va="center",
            color=text_colour,
            size=7,
        )
