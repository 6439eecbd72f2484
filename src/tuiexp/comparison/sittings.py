"""Comparing times that were measured in different sittings, such as separate runs.

The machine's speed changes between sittings. So such times are never paired, and the change in
speed is added to the margin.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.rules import margin_of, stated_margin
from tuiexp.design.indicator import Indicator
from tuiexp.design.margin import Margin
from tuiexp.design.model import Design
from tuiexp.stats.groups import Indexes

UNMEASURED_SHIFT = Margin(share=0.1)
"""The margin between sittings when it is not known how the machine's speed changed."""


class SittingCounts:
    """How many of each point's trials were timed in each sitting."""

    def __init__(self) -> None:
        self._counts = np.zeros((0, 0), np.intp)

    def add(self, points: int, point: NDArray[Any], sitting: NDArray[Any]) -> None:
        """Count some trials of a run that has so many `points`. Sittings are numbered from 1."""
        column = np.nan_to_num(sitting, nan=1).clip(1).astype(np.intp) - 1
        self._make_room(points, int(column.max(initial=0)) + 1)
        np.add.at(self._counts, (point, column), 1)

    @property
    def used(self) -> list[int]:
        """The places of the sittings that have trials. Later ones may have replaced them all."""
        return list(np.flatnonzero(self._counts.any(axis=0)).tolist())

    def apart(self, a: Indexes, b: Indexes) -> Flags:
        """For each pair, whether the rounds that both points have were timed in other sittings."""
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
        """The share by which the machine's speed differed; None unless each sitting measured it."""
        seconds = [reference_seconds[at] if at < len(reference_seconds) else 0 for at in self.used]
        return max(seconds) / min(seconds) - 1 if all(seconds) else None

    def _make_room(self, points: int, sittings: int) -> None:
        more = np.maximum(np.subtract((points, sittings), self._counts.shape), 0)
        if more.any():
            self._counts = np.pad(self._counts, [(0, more[0]), (0, more[1])])


def widened_margin(usual: Margin, shift: float | None, *, stated: bool) -> Margin:
    """The margin between sittings. `stated` is whether the user chose the usual one."""
    if shift is None:
        return usual if stated else UNMEASURED_SHIFT
    return replace(usual, share=usual.share + shift)


def design_margin(design: Design, indicator: Indicator, shift: float | None) -> Margin:
    """The design's own margin, widened for this shift."""
    stated = stated_margin(design, indicator) is not None
    return widened_margin(margin_of(design, indicator), shift, stated=stated)
