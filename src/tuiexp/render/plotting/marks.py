"""Drawing a plot's series on a canvas: lines, intervals, markers, bars and boxes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tuiexp.analysis.answer import Plot
from tuiexp.render.plotting.canvas import Canvas
from tuiexp.render.plotting.scales import Scale, coordinates
from tuiexp.render.style import GREY, DrawingStyle
from tuiexp.stats.estimate import Floats

_CLOUD = 60
"""From this many points without intervals, a series is drawn as fine dots."""
_SIGNPOSTS = 14
"""Columns between the markers that tell apart lines too dense to mark at every point."""


@dataclass(frozen=True)
class Marks:
    """A series' drawable points: in the axes' coordinates or, once placed, in cells."""

    name: str
    style: str
    ink: int
    """Series with the same number share a colour and a marker."""
    x: Floats
    y: Floats
    bounds: Floats
    """Rows of low ends, high ends, lower and upper quartiles; NaN where there are none."""
    dropped: int
    """Points that a log axis can't show."""
    guide: bool = False
    """An unnamed curve among named series. It stays in the background."""

    @property
    def marked(self) -> bool:
        return self.style not in ("curve", "steps")

    @property
    def cloud(self) -> bool:
        bare = bool(np.isnan(self.bounds).all())
        return self.style == "points" and len(self.x) >= _CLOUD and bare

    def within(self, low: float, high: float) -> "Marks":
        kept = (self.x >= low) & (self.x <= high)
        return replace(self, x=self.x[kept], y=self.y[kept], bounds=self.bounds[:, kept])


def marks_of(plot: Plot) -> list[Marks]:
    """A series with nothing to draw is left out, but keeps its colour from the others."""
    found, inks = [], dict[str, int]()
    ink, named = GREY, any(series.name for series in plot.series)
    for series in plot.series:
        guide = named and not series.name and series.style == "curve"
        if series.name or not (inks or guide):
            ink = inks.setdefault(series.name, len(inks))
        count = min(len(series.x), len(series.y))
        x, y = coordinates(series.x[:count], plot.x), coordinates(series.y[:count], plot.y)
        bounds = np.full((4, count), np.nan)
        quartiles = np.array(series.quartiles, float).reshape(-1, 2).T
        for row, values in zip(bounds, (series.low, series.high, *quartiles), strict=True):
            row[: len(values)] = coordinates(values[:count], plot.y)
        kept = np.isfinite(x) & np.isfinite(y)
        dropped = int((~kept & ~np.isnan(x) & ~np.isnan(y)).sum())
        if kept.any() or dropped:
            points = x[kept], y[kept], bounds[:, kept]
            found.append(Marks(series.name, series.style, ink, *points, dropped, guide))
    return found


def marked_places(series: Sequence[Marks]) -> Floats:
    """Every x at which a mark stands, in ascending order."""
    return np.unique(np.concatenate([[], *(marks.x for marks in series if marks.marked)]))


def lanes(series: Sequence[Marks]) -> list[int]:
    """The inks that stand side by side, because they have marks at the same x."""
    marked = [marks for marks in series if marks.marked and len(marks.x)]
    places = [np.unique(marks.x) for marks in marked]
    shared = marked and len(np.unique(np.concatenate(places))) < sum(map(len, places))
    return sorted({marks.ink for marks in marked}) if shared else []


class Painter:
    def __init__(
        self, canvas: Canvas, series: Sequence[Marks], x: Scale, y: Scale, *, binned: bool
    ) -> None:
        """Where x is `binned`, bars are a histogram's."""
        self._canvas, self._drawing, self._glyphs = canvas, canvas.drawing, canvas.drawing.glyphs
        self._x, self._y, self._binned = x, y, binned
        places = x.place(marked_places(series))
        gaps = np.diff(places[(places >= 0) & (places < x.cells)])
        self._slot = float(np.median(gaps)) if len(gaps) else min(x.cells / 2, 12.0)
        beside = lanes(series)
        self._lanes = beside if self._slot + 1e-6 >= len(beside) else []
        roomy = int((self._slot - 1) / max(len(self._lanes), 1))
        if any(marks.style == "bars" for marks in series):
            self._pitch = (min(roomy // 2, 3) | 1) if canvas.sideways else max(min(roomy, 8), 1)
        else:
            joined = any(marks.style == "line" for marks in series)
            self._pitch = 1 if joined else max(min(roomy // 4, 2), 1)
        self._series = [self._placed(marks) for marks in series if len(marks.x)]
        clouds = sum(marks.cloud for marks in series)
        cells = sum(len(np.unique(np.floor(m.x) + 1j * np.floor(m.y))) for m in self._series)
        # Fine dots differ only in colour, and a few of them are easily missed.
        distinct = clouds == 1 or bool(self._lanes and self._drawing.colour)
        self._dots = self._drawing.style != "ascii" and distinct and cells >= _CLOUD

    def paint(self, zero: float, focus: tuple[float, float] | None) -> None:
        """Markers go over intervals, and those over lines. `zero` is where bars stand."""
        sparse = self._slot >= 2 or self._canvas.sideways
        for marks in self._series:
            if marks.style == "bars":
                self._bars(marks, zero)
            elif not sparse or not marks.marked:
                self._intervals(marks, "dim")
        for marks in sorted(self._series, key=lambda marks: not marks.guide):
            self._line(marks)
        for marks in self._series:
            if marks.marked and (sparse or marks.style == "bars"):
                self._intervals(marks, "")
        proper = [marks for marks in self._series if not marks.guide]
        lines_alone = not any(marks.marked for marks in proper)
        for marks in proper:
            if lines_alone or (marks.style == "line" and not sparse):
                if len(proper) > 1:
                    self._signposts(marks)
            elif marks.cloud and self._dots:
                # Trials at one level spread over their cell, which shows where they crowd.
                spread = np.floor(marks.x) + np.arange(len(marks.x)) * 0.618 % 1
                x = spread if self._lanes or self._canvas.sideways else marks.x
                self._canvas.trace(x, marks.y, self._drawing.ink(marks.ink), joined=False)
            elif marks.marked and marks.style != "bars":
                self._markers(marks, marks.x, marks.y)
        if focus:
            self._highlight(*focus)

    def _shift(self, marks: Marks) -> int:
        if marks.ink not in self._lanes or not marks.marked:
            return 0
        lane = self._lanes.index(marks.ink)
        return lane * self._pitch - (len(self._lanes) - 1) * self._pitch // 2

    def _placed(self, marks: Marks) -> Marks:
        x = self._x.place(marks.x) + self._shift(marks)
        return replace(marks, x=x, y=self._y.place(marks.y), bounds=self._y.place(marks.bounds))

    def _line(self, marks: Marks) -> None:
        # Where markers stand at most a cell aside, lines keep their true x, and so their crossing.
        x, y = marks.x - self._shift(marks) * (len(self._lanes) <= 3), marks.y
        if marks.style == "steps":
            x, y = np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]
        if marks.style in ("line", "curve", "steps"):
            faded = " dim" * (marks.guide and marks.ink != GREY)
            self._canvas.trace(x, y, self._drawing.ink(marks.ink) + faded)

    def _markers(self, marks: Marks, x: Floats, y: Floats, style: str = "") -> None:
        marker, ink = self._drawing.marker(marks.ink), self._drawing.ink(marks.ink)
        cells = np.unique(np.floor(x) + 1j * np.floor(y))
        for cell in cells[(cells.real >= 0) & (cells.real < self._x.cells)].tolist():
            self._canvas.put(int(cell.real), int(cell.imag), marker, f"bold {ink} {style}")

    def _signposts(self, marks: Marks) -> None:
        wanted = np.arange(3 + marks.ink * 5 % _SIGNPOSTS, self._x.cells, _SIGNPOSTS)
        nearest = np.abs(marks.x[:, None] - wanted).argmin(axis=0) if len(wanted) else [0]
        self._markers(marks, marks.x[nearest], marks.y[nearest])

    def _highlight(self, x: float, y: float) -> None:
        for marks in self._series:
            column = self._x.place(np.array(x)) + self._shift(marks)
            at = (marks.x == column) & (marks.y == self._y.place(np.array(y)))
            if at.any() and not marks.guide:
                self._markers(marks, marks.x[at], marks.y[at], "reverse")
                return

    def _intervals(self, marks: Marks, style: str) -> None:
        canvas, glyphs = self._canvas, self._glyphs
        ink = "" if marks.style == "bars" else f"{self._drawing.ink(marks.ink)} {style}"
        shaft = glyphs.across if canvas.sideways else glyphs.upright
        ends = glyphs.across_ends if canvas.sideways else glyphs.upright_ends
        for x, low, high in self._by_column(marks.x, *marks.bounds[:2]):
            first, last = math.floor(low), math.floor(high)
            if first < last and high - low > 0.6:  # a shorter one hides behind its marker
                canvas.run(x, first, last, shaft, ink)
                if canvas.sideways or low - first >= 0.5:
                    canvas.put(x, first, ends[0], ink)
                if canvas.sideways or high - last < 0.5:
                    canvas.put(x, last, ends[1], ink)
        for x, low, high in self._by_column(marks.x, *marks.bounds[2:]):
            canvas.run(x, math.floor(low), math.floor(high), glyphs.box, ink)

    def _by_column(self, x: Floats, low: Floats, high: Floats) -> list[tuple[int, float, float]]:
        """Each interval with its column or, of a great many, the reach of all in each column."""
        shown = (x >= 0) & (x < self._x.cells) & (low <= high)
        if shown.sum() <= 4 * self._x.cells:
            columns = x[shown].astype(int).tolist()
            return list(zip(columns, low[shown].tolist(), high[shown].tolist(), strict=True))
        lows, highs = np.full(self._x.cells, np.inf), np.full(self._x.cells, -np.inf)
        np.minimum.at(lows, x[shown].astype(int), low[shown])
        np.maximum.at(highs, x[shown].astype(int), high[shown])
        return [
            (int(at), float(lows[at]), float(highs[at])) for at in np.flatnonzero(lows <= highs)
        ]

    def _bars(self, marks: Marks, zero: float) -> None:
        canvas, ink = self._canvas, self._drawing.ink(marks.ink)
        fill = fill_of(marks, self._drawing)
        tips = self._glyphs.widening if canvas.sideways else self._glyphs.rising
        # A histogram's bars touch. Those of categories, or of several series, stand apart.
        alone = self._binned and not self._lanes
        half = max(self._slot if alone else self._pitch, 1) / 2
        ground = round(zero)
        for x, low, high in self._by_column(marks.x, *np.sort([marks.y, marks.y * 0 + zero], 0)):
            centre = marks.x[np.abs(marks.x - x - 0.5).argmin()] if alone else x + 0.5
            for column in range(math.floor(centre - half + 0.5), math.floor(centre + half + 0.5)):
                canvas.run(column, min(round(low), ground - (low < zero)), ground - 1, fill, ink)
                canvas.run(column, ground, math.floor(high) - 1, fill, ink)
                if high > zero:
                    # However low a bar is, it differs from none.
                    tip = tips[int(high % 1 * len(tips))].strip() or (high < ground + 1) * tips[1:2]
                    if marks.ink % len(self._glyphs.fills) and high % 1 >= 0.5:
                        tip = fill
                    canvas.put(column, math.floor(high), tip or " ", ink)


def fill_of(marks: Marks, drawing: DrawingStyle) -> str:
    return drawing.glyphs.fills[marks.ink % len(drawing.glyphs.fills)]
