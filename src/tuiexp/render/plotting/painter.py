"""Drawing a plot's series on a canvas: lines, intervals, markers, bars and boxes."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuiexp.analysis.answer import GREY
from tuiexp.render.plotting.canvas import Canvas
from tuiexp.render.plotting.marks import CLOUD_POINTS, Marks, dodged_series, fill_of, marked_places
from tuiexp.render.plotting.scales import Scale
from tuiexp.stats.estimate import Floats

_MARKER_SPACING = 14
"""Columns between the markers that tell apart lines too dense to mark at every point."""
_GOLDEN_RATIO = 0.618
"""Its multiples, less their whole parts, spread evenly between 0 and 1."""
_SHORTEST_INTERVAL = 0.6
"""In cells. A shorter interval hides behind its marker."""


class Painter:
    """Draws the series of one plot. Marks of one category are dodged: put side by side."""

    def __init__(
        self, canvas: Canvas, series: Sequence[Marks], x: Scale, y: Scale, *, binned: bool
    ) -> None:
        """Where x is `binned`, bars are a histogram's."""
        self._canvas, self._drawing, self._glyphs = canvas, canvas.drawing, canvas.drawing.glyphs
        self._x, self._y, self._binned = x, y, binned
        self._slot = _slot_width(series, x)
        dodged = dodged_series(series)
        self._dodged = dodged if self._slot + 1e-6 >= len(dodged) else []
        self._dodge_step = self._choose_dodge_step(series)
        self._series = [self._in_cells(marks) for marks in series if len(marks.x)]
        self._clouds_as_dots = self._dots_are_legible(series)

    def _choose_dodge_step(self, series: Sequence[Marks]) -> int:
        """The cells from one dodged series to the next, which is also the width of a bar."""
        room = int((self._slot - 1) / max(len(self._dodged), 1))
        styles = {marks.style for marks in series}
        if "bars" in styles and self._canvas.sideways:
            return 3 if room >= 4 else 1  # odd, so that a bar has a middle row for its label
        if "bars" in styles:
            return max(min(room, 8), 1)
        return 2 if room >= 8 else 1

    def _dots_are_legible(self, series: Sequence[Marks]) -> bool:
        """Fine dots differ only in colour, and a few of them are easily missed."""
        one_cloud = sum(marks.cloud for marks in series) == 1
        distinct = one_cloud or bool(self._dodged and self._drawing.colour)
        covered = sum(len(_cells(marks.x, marks.y)) for marks in self._series)
        return self._drawing.style != "ascii" and distinct and covered >= CLOUD_POINTS

    def paint(self, zero: float, focus: tuple[float, float] | None) -> None:
        """Draw in layers: bars, lines, intervals, then markers. `zero` is where bars stand."""
        sparse = self._slot >= 2 or self._canvas.sideways
        for marks in self._series:
            if marks.style == "bars":
                self._intervals(marks, "")  # behind the bar, which must reach its value
                self._bars(marks, zero)
            elif marks.style == "band":
                self._band(marks)
            elif not (sparse and marks.marked):
                self._intervals(marks, "dim")  # crowded intervals make a band behind the line
        for marks in sorted(self._series, key=lambda marks: not marks.guide):
            self._line(marks)
        for marks in self._series:
            if marks.marked and sparse and marks.style != "bars":
                self._intervals(marks, "")
        self._all_markers(sparse)
        if focus:
            self._highlight(*focus)

    def _all_markers(self, sparse: bool) -> None:
        series = [marks for marks in self._series if not marks.guide]
        lines_alone = not any(marks.marked for marks in series)
        wanted: dict[tuple[int, int], list[Marks]] = {}
        for marks in series:
            if lines_alone or (marks.style == "line" and not sparse):
                if len(series) > 1:
                    self._spaced_markers(marks)
            elif marks.cloud and self._clouds_as_dots:
                self._dots(marks)
            elif marks.marked and marks.style != "bars":
                for cell in _cells(marks.x, marks.y):
                    wanted.setdefault(cell, []).append(marks)
        # Series that share cells take turns, so that none is hidden throughout.
        turns: Counter[tuple[int, ...]] = Counter()
        for cell, sharing in sorted(wanted.items()):
            numbers = tuple(marks.number for marks in sharing)
            self._marker(sharing[turns[numbers] % len(sharing)], *cell)
            turns[numbers] += 1

    def _dodge(self, marks: Marks) -> int:
        """The cells by which a series stands aside from its true x."""
        if marks.number not in self._dodged or not marks.marked:
            return 0
        width = (len(self._dodged) - 1) * self._dodge_step
        return self._dodged.index(marks.number) * self._dodge_step - width // 2

    def _in_cells(self, marks: Marks) -> Marks:
        x = self._x.place(marks.x) + self._dodge(marks)
        return replace(marks, x=x, y=self._y.place(marks.y), bounds=self._y.place(marks.bounds))

    def _line(self, marks: Marks) -> None:
        if marks.style not in ("line", "curve", "steps", "band"):
            return
        x, y, style = marks.x, marks.y, self._drawing.colour_of(marks.colour)
        if marks.style in ("steps", "band"):
            x, y = np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]
        if marks.guide and marks.number != GREY:
            style += " dim"
        self._canvas.trace(x, y, style)

    def _band(self, marks: Marks) -> None:
        """Shade each column between the ends that hold there, as a step lasts until the next."""
        style = f"{self._drawing.colour_of(marks.colour)} dim"
        columns = np.arange(self._x.cells)
        columns = columns[(columns + 1 > marks.x[0]) & (columns <= marks.x[-1])]
        step = np.maximum(np.searchsorted(marks.x, columns + 0.5, "right") - 1, 0)
        for column, low, high in zip(columns.tolist(), *marks.bounds[:2, step], strict=True):
            if high - low > _SHORTEST_INTERVAL:
                self._canvas.fill(column, round(low), round(high) - 1, self._glyphs.band, style)

    def _dots(self, marks: Marks) -> None:
        x = marks.x
        if self._dodged or self._canvas.sideways:
            # Trials at one level spread over their cell, which shows where they crowd.
            x = np.floor(x) + np.arange(len(x)) * _GOLDEN_RATIO % 1
        self._canvas.trace(x, marks.y, self._drawing.colour_of(marks.colour), joined=False)

    def _markers(self, marks: Marks, x: Floats, y: Floats, style: str = "") -> None:
        for column, row in _cells(x, y):
            self._marker(marks, column, row, style)

    def _marker(self, marks: Marks, column: int, row: int, style: str = "") -> None:
        marker, colour = self._drawing.marker(marks.number), self._drawing.colour_of(marks.colour)
        self._canvas.put(column, row, marker, f"bold {colour} {style}")

    def _spaced_markers(self, marks: Marks) -> None:
        """Mark a dense line now and then. Each series starts at another column."""
        first = 3 + marks.number * 5 % _MARKER_SPACING
        columns = np.arange(first, self._x.cells, _MARKER_SPACING)
        nearest = np.abs(marks.x[:, None] - columns).argmin(axis=0) if len(columns) else [0]
        self._markers(marks, marks.x[nearest], marks.y[nearest])

    def _highlight(self, x: float, y: float) -> None:
        for marks in self._series:
            column = self._x.place(np.array(x)) + self._dodge(marks)
            at = (marks.x == column) & (marks.y == self._y.place(np.array(y)))
            if at.any() and not marks.guide:
                self._markers(marks, marks.x[at], marks.y[at], "reverse")
                return

    def _intervals(self, marks: Marks, extra_style: str) -> None:
        """Draw each interval as a line with two ends, and each pair of quartiles as a box."""
        canvas, glyphs = self._canvas, self._glyphs
        colour = self._drawing.colour_of(marks.colour)
        style = "" if marks.style == "bars" else f"{colour} {extra_style}"
        shaft = glyphs.across if canvas.sideways else glyphs.upright
        ends = glyphs.across_ends if canvas.sideways else glyphs.upright_ends
        lows, highs, lower_quartiles, upper_quartiles = marks.bounds
        for x, low, high in self._by_column(marks.x, lows, highs):
            first, last = math.floor(low), math.floor(high)
            if first < last and high - low > _SHORTEST_INTERVAL:
                canvas.fill(x, first, last, shaft, style)
                # An upright end is half a cell long, for an interval that covers less than half.
                if canvas.sideways or low - first >= 0.5:
                    canvas.put(x, first, ends[0], style)
                if canvas.sideways or high - last < 0.5:
                    canvas.put(x, last, ends[1], style)
        for x, low, high in self._by_column(marks.x, lower_quartiles, upper_quartiles):
            canvas.fill(x, math.floor(low), math.floor(high), glyphs.box, style)

    def _by_column(self, x: Floats, low: Floats, high: Floats) -> list[tuple[int, float, float]]:
        """Each interval with its column or, of a great many, the range of all in each column."""
        shown = (x >= 0) & (x < self._x.cells) & (low <= high)
        columns, low, high = x[shown].astype(int), low[shown], high[shown]
        if len(columns) > 4 * self._x.cells:
            lows, highs = np.full(self._x.cells, np.inf), np.full(self._x.cells, -np.inf)
            np.minimum.at(lows, columns, low)
            np.maximum.at(highs, columns, high)
            columns = np.flatnonzero(lows <= highs)
            low, high = lows[columns], highs[columns]
        return list(zip(columns.tolist(), low.tolist(), high.tolist(), strict=True))

    def _bars(self, marks: Marks, zero: float) -> None:
        # A histogram's bars touch. Those of categories, or of several series, stand apart.
        touching = self._binned and not self._dodged
        half_width = max(self._slot if touching else self._dodge_step, 1) / 2
        lows, highs = np.minimum(marks.y, zero), np.maximum(marks.y, zero)
        for x, low, high in self._by_column(marks.x, lows, highs):
            centre = marks.x[np.abs(marks.x - x - 0.5).argmin()] if touching else x + 0.5
            left, right = (math.floor(centre + side + 0.5) for side in (-half_width, half_width))
            for column in range(left, right):
                self._bar_column(marks, column, low, zero, high)

    def _bar_column(self, marks: Marks, column: int, low: float, zero: float, high: float) -> None:
        """Draw one column of a bar. However short a bar is, it differs from none."""
        fill, colour = fill_of(marks, self._drawing), self._drawing.colour_of(marks.colour)
        base = round(zero)
        if low < zero:
            self._canvas.fill(column, min(round(low), base - 1), base - 1, fill, colour)
        if high > zero:
            top = math.floor(high)
            self._canvas.fill(column, base, top - 1, fill, colour)
            self._canvas.put(column, top, self._bar_tip(fill, high % 1, top <= base), colour)

    def _bar_tip(self, fill: str, share: float, only_cell: bool) -> str:
        """The character for a bar's last cell, of which it covers this share."""
        tips = self._glyphs.widening if self._canvas.sideways else self._glyphs.rising
        if fill != self._glyphs.fills[0] and share >= 0.5:
            return fill  # the partial characters are solid, so they match only the first fill
        step = int(share * len(tips))
        if only_cell:
            step = max(step, 1)
        return tips[min(step, len(tips) - 1)]


def _slot_width(series: Sequence[Marks], x: Scale) -> float:
    """The usual number of cells from one marked x to the next."""
    places = x.place(marked_places(series))
    gaps = np.diff(places[(places >= 0) & (places < x.cells)])
    return float(np.median(gaps)) if len(gaps) else min(x.cells / 2, 12.0)


def _cells(x: Floats, y: Floats) -> list[tuple[int, int]]:
    """The distinct cells that these points fall in."""
    # As complex numbers, pairs are sorted many times faster than as rows.
    cells = np.unique(np.floor(x) + 1j * np.floor(y)).tolist()
    return [(int(cell.real), int(cell.imag)) for cell in cells]
