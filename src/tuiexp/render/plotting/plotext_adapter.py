"""The one adapter to plotext, which turns lines and dots into braille, block or ASCII cells.

plotext aborts the process on a NaN, and takes gigabytes for a point far outside its limits. So it
is given only finite points inside the canvas, and no more of them than the canvas can show.
"""

import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from tuiexp.start_up import import_core
from tuiexp.stats.estimate import Floats

_FIGURE = threading.Lock()  # plotext has one figure, for the whole process
_INSIDE = 1e-3
_DOTS = 2, 4
"""The dots across and up a braille cell, which is the finest grain."""

Stroke = list[tuple[float, float]]


@cache
def load() -> Any:
    """plotext is slow to import, most of all its help. A caller may do that ahead of time."""
    return import_core("plotext", "_kernel.api")


def line_cells(x: Floats, y: Floats, width: int, height: int, marker: str) -> list[str]:
    """Rows, from the top, of a line through points given in cells from the bottom left."""
    x, y = _finite(x, y)
    if len(x) > 4 * width:
        x, y = _envelope(x, y, width)
    points = list(zip(x.tolist(), y.tolist(), strict=True))
    return _drawn(list(_clipped(points, width, height)), width, height, marker)


def dot_cells(x: Floats, y: Floats, width: int, height: int, marker: str) -> list[str]:
    """Like `line_cells`, for points that are not joined."""
    x, y = _finite(x, y)
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    dots = np.unique(np.floor(x[inside] * 2) * 4 * height + np.floor(y[inside] * 4))
    across, up = np.divmod(dots, 4 * height)
    centres = zip(((across + 0.5) / 2).tolist(), ((up + 0.5) / 4).tolist(), strict=True)
    return _drawn([[centre] for centre in centres], width, height, marker)


def _finite(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    usable = np.isfinite(x) & np.isfinite(y)
    return x[usable], y[usable]


def _envelope(x: Floats, y: Floats, width: int) -> tuple[Floats, Floats]:
    """The lowest and highest point of each half column, so that no spike is thinned away."""
    column = np.clip(np.floor(x * 2), -1, 2 * width)
    order = np.lexsort((y, column))
    starts = np.flatnonzero(np.diff(column[order], prepend=-2))
    kept = np.unique(order[np.concatenate([starts, starts - 1])])
    return x[kept], y[kept]


def _clipped(points: Stroke, width: int, height: int) -> Iterator[Stroke]:
    """The parts of a line that lie inside the canvas, by Liang and Barsky's method."""
    stroke: Stroke = []
    for (x, y), (next_x, next_y) in zip(points, points[1:] or points, strict=False):
        dx, dy, enter, leave = next_x - x, next_y - y, 0.0, 1.0
        for towards, room in ((-dx, x), (dx, width - x), (-dy, y), (dy, height - y)):
            if towards < 0:
                enter = max(enter, room / towards)
            elif towards > 0:
                leave = min(leave, room / towards)
            elif room < 0:
                leave = -1.0
        if enter <= leave:
            stroke = stroke or [(x + enter * dx, y + enter * dy)]
            stroke.append((x + leave * dx, y + leave * dy))
        if stroke and leave < 1:
            yield stroke
            stroke = []
    if stroke:
        yield stroke


def _drawn(strokes: list[Stroke], width: int, height: int, marker: str) -> list[str]:
    if not strokes:
        return []
    size = np.array([width, height])
    points = np.array([point for stroke in strokes for point in stroke])
    # plotext may round a point on a cell's edge into the other cell than its marker is in.
    dots = np.floor(np.clip(points, 0, size - _INSIDE) * _DOTS)
    x, y = ((dots + 0.5) / _DOTS / size).T.tolist()
    plotext = load()
    with _FIGURE:
        plotext.terminal.limit(False, False)
        figure = plotext.figure
        figure.clear()
        figure.plot_size(width, height)
        figure.axes(False)
        for axis in ("x", "y"):
            ruler = figure.ruler(axis)
            ruler.ticks([])
            ruler.lim(0, 1)
            ruler.alignment(lim="edge")
        signal, start = figure.signal(x, y, marker=marker), 0
        for stroke in strokes:
            for index in range(start + 1, start + len(stroke)):
                signal.line(index)
            start += len(stroke)
        figure.draw(signal)
        rows: list[str] = figure.build().string(colorless=True).splitlines()
    return rows
