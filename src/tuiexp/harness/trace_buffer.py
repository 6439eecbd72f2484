"""The trace of the trial under way, in memory that outlives the process which runs the trial."""

import math
import mmap
import operator
from array import array
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, compress, count
from typing import Any, NamedTuple

WHOLE_POINTS = 1000
"""A trace of up to this many points is stored whole."""
MAX_POINTS = 20_000
"""The most points that are stored of one trial's trace."""
_CAPACITY = 2 * MAX_POINTS
_COUNT_BYTES = 8
BUFFER_BYTES = _COUNT_BYTES + 2 * _CAPACITY * 16


class Points(NamedTuple):
    """The points of a trace. The x never falls."""

    x: list[float]
    y: list[float]


class TraceBuffer:
    """A growing trace that is valid at every moment, so its writer may be killed.

    It has two halves. When one is full, its points are thinned into the other, and a single
    write of the header then switches to that.
    """

    def __init__(self, memory: Any = None) -> None:
        """Use `BUFFER_BYTES` of this memory, or else new memory that forks will share."""
        view = memoryview(mmap.mmap(-1, BUFFER_BYTES) if memory is None else memory)
        self._header = view[:_COUNT_BYTES].cast("q")
        """Twice the number of points, plus the number of the half that holds them."""
        cells = view[_COUNT_BYTES:].cast("d")
        self._x, self._y = cells[: 2 * _CAPACITY], cells[2 * _CAPACITY :]

    def append(self, x: float, y: float) -> None:
        size, half = divmod(self._header[0], 2)
        cell = half * _CAPACITY + size
        self._x[cell], self._y[cell] = x, y
        self._header[0] += 2
        if size + 1 == _CAPACITY:
            self.replace(self._points())

    def replace(self, points: Points) -> None:
        (x, y), other = thinned(points), 1 - self._header[0] % 2
        cells = slice(other * _CAPACITY, other * _CAPACITY + len(x))
        self._x[cells], self._y[cells] = array("d", x), array("d", y)
        self._header[0] = 2 * len(x) + other

    def clear(self) -> None:
        self._header[0] = 0

    def take(self) -> Points:
        """The points to store. The buffer is then empty."""
        points = self._points()
        self.clear()
        return thinned(points)

    def _points(self) -> Points:
        size, half = divmod(self._header[0], 2)
        cells = slice(half * _CAPACITY, half * _CAPACITY + size)
        return Points(list(self._x[cells]), list(self._y[cells]))


def thinned(points: Points) -> Points:
    """Of a long trace, the last point and those that show its best value so far.

    Those are the new lows and the new highs, since either may be better. If there are over
    `MAX_POINTS`, the ones that stay are evenly spaced in log x.
    """
    x, y = points
    if len(x) <= WHOLE_POINTS:
        return points
    few, many = sorted((_records(y, min), _records(y, max)), key=len)
    few = _spaced(few, x, MAX_POINTS // 2)
    many = _spaced(many, x, MAX_POINTS - 1 - len(few))
    kept = sorted({*few, *many, len(x) - 1})
    return Points([x[index] for index in kept], [y[index] for index in kept])


def _records(y: Sequence[float], better: Callable[[float, float], float]) -> list[int]:
    """The indexes of the values that are better than all before them."""
    best = list(accumulate(y, better))
    return [0, *compress(count(1), map(operator.ne, best, best[1:]))]


def _spaced(indexes: list[int], all_x: Sequence[float], most: int) -> list[int]:
    """At most so many of these indexes, with the first and the last.

    One is dropped only between two that stay and are close, so thinning again widens no gap.
    """
    if len(indexes) <= most:
        return indexes
    x = [all_x[index] for index in indexes]
    if x[0] <= 0:
        x = [value - x[0] for value in x]
        least = next(filter(None, x), 1)
        x = [value + least for value in x]
    logs = list(map(math.log, x))
    # Any two steps together are longer than this, which bounds the number of steps.
    step = (logs[-1] - logs[0]) / (most // 2 - 1)
    kept = [0]
    while (last := kept[-1]) < len(x) - 1:
        kept.append(max(bisect_right(logs, logs[last] + step) - 1, last + 1))
    return [indexes[place] for place in kept]
