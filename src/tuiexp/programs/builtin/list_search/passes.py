"""Sorting a round's points into passes, and the passes between the two kernels."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.list_search.layout import (
    SETTINGS,
    SHORT,
    TRANSPOSE,
    Job,
    Settings,
    workspace,
)
from tuiexp.programs.builtin.list_search.machine_code import bound

Indexes = NDArray[np.int64]
_SLIGHT_WORK = 100_000
"""Requests and list places so few that a vector's empty lanes cost less than a second compile."""


class Simulator:
    """The kernels, with room for lists of up to `capacity` keys."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.zipf, self.lists, self._lanes = workspace(capacity)

    def calls(
        self,
        settings: Settings,
        keys: NDArray[np.uint64],
        columns: Indexes,
        values: NDArray[np.float64],
    ) -> list[Callable[[], None]]:
        """Calls that between them fill `values[round, point]`.

        Points whose keys are equal in the first round must have equal keys in all.
        """
        n, m = settings["n"], settings["m"]
        together = (settings["rule"] <= TRANSPOSE) & (n <= SHORT)
        if (m + n)[together].sum() > _SLIGHT_WORK:
            # A pass of all the lanes costs about as much as this many single ones.
            together &= len(keys) > 6 + n // 8
        ranked = np.lexsort((m, keys[0], settings["skew"], n))
        calls = []
        for kernel, room, chosen in (
            ("lanes", self._lanes, together),
            ("single", self.lists, ~together),
        ):
            if len(stops := ranked[chosen[ranked]]):
                passes = _passes(settings[stops], keys[0, stops])
                job = Job(settings, stops, passes, keys, columns, values)
                calls.append(bound(kernel, (job, self.zipf, room)))
        return calls

    def one_trial(
        self, columns: Indexes, values: NDArray[np.float64]
    ) -> Callable[[np.void, np.uint64], None]:
        """A call that takes a trial's settings and key, and fills `values` with its costs."""
        settings, keys = np.zeros(1, SETTINGS), np.zeros((1, 1), np.uint64)
        passes = np.array([[0, 1, 0]])
        job = Job(settings, np.array([0]), passes, keys, columns, values.reshape(1, 1, -1))
        call = bound("single", (job, self.zipf, self.lists))

        def simulate(this: np.void, key: np.uint64) -> None:
            settings[0], keys[0, 0], passes[0, 2] = this, key, 1 << this["rule"]
            call()

        return simulate


def _passes(stops: Settings, keys: NDArray[np.uint64]) -> Indexes:
    """Neighbours with the same n, skew and key have the same requests."""
    apart = np.ones(len(stops), bool)
    apart[1:] = np.any([c[1:] != c[:-1] for c in (stops["n"], stops["skew"], keys)], axis=0)
    starts = np.flatnonzero(apart)
    rules = np.bitwise_or.reduceat(1 << stops["rule"], starts)
    return np.column_stack([starts, np.append(starts[1:], len(stops)), rules])
