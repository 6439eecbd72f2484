"""A plot's series as points that can be drawn, in text or in a figure."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tuiexp.analysis.answer import GREY, Plot, Series
from tuiexp.render.plotting.scales import coordinates
from tuiexp.render.style import DrawingStyle
from tuiexp.stats.estimate import Floats

CLOUD_POINTS = 60
"""From this many points without intervals, a series is drawn as fine dots."""
_STRIP_POINTS = 10
"""With so many points at each x, a series is strips of trials, which would hide each other."""


@dataclass(frozen=True)
class Marks:
    """A series' drawable points: in the axes' coordinates or, once placed, in cells."""

    name: str
    style: str
    number: int
    """Series with the same number share a marker, and stand in one place."""
    colour: int
    x: Floats
    y: Floats
    bounds: Floats
    """Rows of low ends, high ends, lower and upper quartiles; NaN where there are none."""
    dropped: int
    """Points that a log axis can't show."""
    guide: bool = False
    """An unnamed curve among named series. It stays in the background."""
    categorical: bool = False
    """Whether x counts categories."""
    panel: str = ""
    symbol: str = ""

    @property
    def marked(self) -> bool:
        return self.style not in ("curve", "steps", "band")

    @property
    def cloud(self) -> bool:
        bare = bool(np.isnan(self.bounds).all())
        return self.style == "points" and len(self.x) >= CLOUD_POINTS and bare

    def within(self, low: float, high: float) -> "Marks":
        kept = (self.x >= low) & (self.x <= high)
        return replace(self, x=self.x[kept], y=self.y[kept], bounds=self.bounds[:, kept])


def marks_of(plot: Plot) -> list[Marks]:
    """The marks of each series. One with nothing to draw is left out, but keeps its colour."""
    found, numbers = list[Marks](), dict[str, int]()
    number, any_named = GREY, any(series.name for series in plot.series)
    free = itertools.count(
        max((s.number + 1 for s in plot.series if s.number is not None), default=0)
    )
    for series in plot.series:
        guide = any_named and not series.name and series.style == "curve"
        # An unnamed series belongs to the one before it, and takes its colour.
        if series.number is not None:
            number = numbers[series.name] = series.number
        elif series.name or not (numbers or guide):
            if series.name not in numbers:
                numbers[series.name] = next(free)
            number = numbers[series.name]
        marks = _drawable(plot, series, number, guide)
        if guide and found and found[-1].number == number:
            marks = replace(marks, colour=found[-1].colour)
        if len(marks.x) or marks.dropped:
            found.append(marks)
    return found


def _drawable(plot: Plot, series: Series, number: int, guide: bool) -> Marks:
    count = min(len(series.x), len(series.y))
    x, y = coordinates(series.x[:count], plot.x), coordinates(series.y[:count], plot.y)
    bounds = np.full((4, count), np.nan)
    quartiles = np.array(series.quartiles, float).reshape(-1, 2).T
    for row, values in zip(bounds, (series.low, series.high, *quartiles), strict=True):
        row[: len(values)] = coordinates(values[:count], plot.y)
    kept, missing = np.isfinite(x) & np.isfinite(y), np.isnan(x) | np.isnan(y)
    # A band has many steps, so the one at x = 0 is not missed on a log axis.
    missing |= np.isinf(x) & (series.style == "band")
    dropped = int((~kept & ~missing).sum())
    colour = number if series.colour is None else series.colour
    points = x[kept], y[kept], bounds[:, kept]
    identity = series.name, series.style, number, colour
    return Marks(
        *identity, *points, dropped, guide, bool(plot.x.categories), series.panel, series.symbol
    )


def by_panel(series: Sequence[Marks]) -> dict[str, list[Marks]]:
    """The series of each panel, by its title."""
    panels: dict[str, list[Marks]] = {}
    for marks in (marks for marks in series if len(marks.x)):
        panels.setdefault(marks.panel, []).append(marks)
    return panels


def is_map(plot: Plot) -> bool:
    has_grid = bool(plot.x.categories and plot.y.categories)
    return has_grid and any(series.style == "cells" for series in plot.series)


def marked_places(series: Sequence[Marks]) -> Floats:
    """Every x at which a mark stands, in ascending order."""
    return np.unique(np.concatenate([[], *(marks.x for marks in series if marks.marked)]))


def spans_the_axis(series: Sequence[Marks]) -> bool:
    """Whether the series are steps with the same two ends, which are then the plot's edges."""
    ends = {(marks.x[0], marks.x[-1]) for marks in series if len(marks.x)}
    return len(series) > len(ends) == 1 and all(marks.style == "steps" for marks in series)


def dodged_series(series: Sequence[Marks]) -> list[int]:
    """The numbers of the series that stand side by side, because they have marks at the same x.

    A marker stays on its line, and on a numeric axis at its true x, or it would read as another.
    """
    marked = [marks for marks in series if marks.marked and len(marks.x)]
    if not all(map(_may_stand_aside, marked)):
        return []
    places_of_each = sum(len(np.unique(marks.x)) for marks in marked)
    overlapping = len(marked_places(marked)) < places_of_each
    return list(dict.fromkeys(marks.number for marks in marked)) if overlapping else []


def _may_stand_aside(marks: Marks) -> bool:
    if marks.style == "points" and not marks.categorical:
        return len(marks.x) >= _STRIP_POINTS * len(np.unique(marks.x))
    return marks.style != "line"


def fill_of(marks: Marks, drawing: DrawingStyle) -> str:
    """The character that fills a series' bars."""
    if not marks.name:  # its place on the axis names it
        return drawing.glyphs.fills[0]
    return drawing.glyphs.fills[marks.number % len(drawing.glyphs.fills)]
