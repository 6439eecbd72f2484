"""The trace of the trial under way, in memory that outlives the process which runs the trial."""

import math
import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_POINTS = 1000
"""The most points that are stored of one trial's trace."""
_CAPACITY = 8 * MAX_POINTS
_COUNT_BYTES = 8
BUFFER_BYTES = _COUNT_BYTES + 2 * _CAPACITY * 16

Points = NDArray[np.float64]
"""A row for each point, with the columns x and y. The x never falls."""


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
        self._cells = view[_COUNT_BYTES:].cast("d")
        self._halves = np.asarray(self._cells).reshape(2, _CAPACITY, 2)

    def append(self, x: float, y: float) -> None:
        count, half = divmod(self._header[0], 2)
        cell = 2 * (half * _CAPACITY + count)
        self._cells[cell], self._cells[cell + 1] = x, y
        self._header[0] += 2
        if count + 1 == _CAPACITY:
            self.replace(self._halves[half])

    def replace(self, points: Points) -> None:
        kept, other = thinned(points), 1 - self._header[0] % 2
        self._halves[other, : len(kept)] = kept
        self._header[0] = 2 * len(kept) + other

    def clear(self) -> None:
        self._header[0] = 0

    def take(self) -> Points:
        """The points to store. The buffer is then empty."""
        count, half = divmod(self._header[0], 2)
        self.clear()
        return thinned(self._halves[half, :count]).copy()


def thinned(points: Points) -> Points:
    """At most `MAX_POINTS` of a trace: the last, and those that show its best value so far.

    Those are the new lows and the new highs, since either may be better. If there are too many,
    the ones that stay are evenly spaced in log x.
    """
    if len(points) <= MAX_POINTS:
        return points
    x, y = points.T
    few, many = sorted((_new_lows(y), _new_lows(-y)), key=len)
    few = few[_spaced(x[few], MAX_POINTS // 2)]
    many = many[_spaced(x[many], MAX_POINTS - 1 - len(few))]
    return points.take(np.unique([*few, *many, len(points) - 1]), axis=0)


def _new_lows(y: NDArray[np.float64]) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(np.minimum.accumulate(y), prepend=math.inf))


def _spaced(x: NDArray[np.float64], most: int) -> list[int]:
    """The indexes of at most so many of these, with the first and the last.

    One is dropped only between two that stay and are close, so thinning again widens no gap.
    """
    if len(x) <= most:
        return list(range(len(x)))
    if x[0] <= 0:
        x = x - x[0]
        x += x[x > 0].min(initial=max(x[-1], 1))
    logs = np.log(x)
    # Any two steps together are longer than this, which bounds the number of steps.
    step = (logs[-1] - logs[0]) / (most // 2 - 1)
    furthest = np.searchsorted(logs, logs + step, side="right") - 1
    kept = [0]
    while (last := kept[-1]) < len(x) - 1:
        kept.append(max(furthest.item(last), last + 1))
    return kept
