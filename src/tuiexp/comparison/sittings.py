"""Comparing times that were measured in different sittings, such as separate runs.

The machine's speed changes between sittings. So such times are never paired, and the change in
speed is added to the margin.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.estimates import Estimates, Flags, PairEstimates, RoundsWon
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.rules import margin_of, stated_margin
from tuiexp.design.indicator import Indicator
from tuiexp.design.margin import Margin
from tuiexp.design.model import Design
from tuiexp.stats.estimate import either, welch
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
        return bool(self.apart(*rivals.pairs_with_leaders(-1.0 * self._counts.sum(axis=1))).any())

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


def across_sittings(
    estimates: Estimates, counts: SittingCounts, reference_seconds: Sequence[float]
) -> Estimates:
    """Running estimates, corrected for rivals that were timed apart.

    Their rounds were counted at the usual margin, so only their means can decide them.
    """
    design, indicator = estimates.rivals.design, estimates.indicator
    if not (indicator.timed and counts.divide(estimates.rivals)):
        return estimates

    def pairs(a: Indexes, b: Indexes) -> PairEstimates:
        found, apart, means = estimates.pairs(a, b), counts.apart(a, b), estimates.points.capped
        a_won, b_won = (
            RoundsWon(np.where(apart, 0, won.count), won.log_ratio)
            for won in (found.a_won, found.b_won)
        )
        return replace(
            found,
            paired=found.paired & ~apart,
            difference=either(apart, welch(means[a], means[b]), found.difference),
            first=either(apart, means[a], found.first),
            second=either(apart, means[b], found.second),
            a_won=a_won,
            b_won=b_won,
        )

    shift, stated = counts.speed_shift(reference_seconds), stated_margin(design, indicator)
    margin = widened_margin(margin_of(design, indicator), shift, stated=stated is not None)
    return replace(estimates, margin=margin, pairs=pairs)
