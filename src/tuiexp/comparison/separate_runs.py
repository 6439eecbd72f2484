"""Comparing times that were measured in separate runs: runs opened together, or reused trials.

The machine's speed changes between runs. So such times are never paired, and the change in speed
is added to the margin. A trial's origin is the run that measured it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.rules import usual_margin
from tuiexp.design.indicator import Indicator
from tuiexp.design.margin import Margin
from tuiexp.stats.groups import Indexes

UNMEASURED_SHIFT = Margin(share=0.1)
"""The margin between runs when it is not known how the machine's speed changed."""


class TrialsByOrigin:
    """How many of each point's trials were timed in each run."""

    def __init__(self) -> None:
        self._counts = np.zeros((0, 0), np.intp)

    def add(self, points: int, point: NDArray[Any], origin: NDArray[Any]) -> None:
        """Count some trials of a run that has so many `points`. Origins are numbered from 1."""
        column = np.nan_to_num(origin, nan=1).clip(1).astype(np.intp) - 1
        self._make_room(points, int(column.max(initial=0)) + 1)
        np.add.at(self._counts, (point, column), 1)

    @property
    def used(self) -> list[int]:
        """The indexes of the runs that have trials. Later ones may have replaced them all."""
        return list(np.flatnonzero(self._counts.any(axis=0)).tolist())

    def apart(self, a: Indexes, b: Indexes) -> Flags:
        """For each pair, whether the rounds that both points have were timed in other runs."""
        self._make_room(int(max(a.max(initial=0), b.max(initial=0))) + 1, 1)
        first, second = (self._counts[side].cumsum(axis=1) for side in (a, b))
        shared = np.minimum(first, second)[:, -1:]
        return np.array((np.minimum(first, shared) != np.minimum(second, shared)).any(axis=1))

    def divide(self, rivals: Rivals) -> bool:
        """Whether any two rivals were timed apart."""
        if self._counts.shape[1] < 2:
            return False
        self._make_room(len(rivals.points), 1)
        # Points that each agree with the longest one at their setting agree with each other.
        return bool(self.apart(*rivals.pairs_with_leaders(-self._counts.sum(axis=1))).any())

    def speed_shift(self, reference_seconds: Sequence[float]) -> float | None:
        """The share by which the machine's speed differed; None unless each run measured it."""
        seconds = [reference_seconds[at] if at < len(reference_seconds) else 0 for at in self.used]
        return max(seconds) / min(seconds) - 1 if all(seconds) else None

    def _make_room(self, points: int, runs: int) -> None:
        more = np.maximum(np.subtract((points, runs), self._counts.shape), 0)
        if more.any():
            self._counts = np.pad(self._counts, [(0, more[0]), (0, more[1])])


def widened_margin(indicator: Indicator, stated: Margin | None, shift: float | None) -> Margin:
    """The margin between runs, from the one that the user has `stated`, if any."""
    if shift is None:
        return UNMEASURED_SHIFT if stated is None else stated
    usual = usual_margin(indicator, stated)
    return replace(usual, share=usual.share + shift)
