"""Grouping a round's points into passes, and giving each pass to the kernel that suits it."""

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.list_search import scalar_kernel, vector_kernel
from tuiexp.programs.builtin.list_search.arrays import (
    MAX_SHORT,
    TRANSPOSE,
    Job,
    Settings,
    workspace,
)

Indexes = NDArray[np.int64]
_LITTLE_WORK = 100_000
"""Requests and list places so few that a vector's empty lanes cost less than a second compile."""


class Simulator:
    """The kernels, with room for lists of up to `capacity` keys."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.zipf, self.lists, self._vector_lists = workspace(capacity)

    def run(
        self,
        settings: Settings,
        keys: NDArray[np.uint64],
        columns: Indexes,
        values: NDArray[np.float64],
    ) -> None:
        """Fill `values[round, point]`.

        Points whose keys are equal in the first round must have equal keys in all.
        """
        n, m = settings["n"], settings["m"]
        vectorised = (settings["rule"] <= TRANSPOSE) & (n <= MAX_SHORT)
        if (m + n)[vectorised].sum() > _LITTLE_WORK:
            # A vector pass costs about as much as this many scalar ones.
            vectorised &= len(keys) > 6 + n // 8
        order = np.lexsort((m, keys[0], settings["skew"], n))

        def job(chosen: NDArray[np.bool_]) -> Job:
            points = order[chosen[order]]
            passes = _passes(settings[points], keys[0, points])
            return Job(settings, points, passes, keys, columns, values)

        if vectorised.any():
            vector_kernel.simulate(job(vectorised), self.zipf, self._vector_lists)
        if not vectorised.all():
            scalar_kernel.simulate(job(~vectorised), self.zipf, self.lists)


def _passes(pass_points: Settings, keys: NDArray[np.uint64]) -> Indexes:
    """The `passes` of a job: a pass is a stretch of points with the same n, skew and key."""
    starts_pass = np.ones(len(pass_points), bool)
    starts_pass[1:] = np.any(
        [c[1:] != c[:-1] for c in (pass_points["n"], pass_points["skew"], keys)], axis=0
    )
    starts = np.flatnonzero(starts_pass)
    rules = np.bitwise_or.reduceat(1 << pass_points["rule"], starts)
    return np.column_stack([starts, np.append(starts[1:], len(pass_points)), rules])
