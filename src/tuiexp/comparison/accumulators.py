"""Turning observations into estimates, a batch at a time and in flat memory.

A batch is a set of tables with a row for each point or pair and a column for each round. NaN marks
an observation that is missing. The first table holds the values, and any others their controls.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.estimates import Flags, PairEstimates
from tuiexp.design.margin import Margin
from tuiexp.design.model import Design
from tuiexp.stats.estimate import (
    ROUNDING,
    Estimate,
    Floats,
    either,
    equal_but_for_rounding,
    sample_skewness,
    welch,
)
from tuiexp.stats.groups import Indexes
from tuiexp.stats.moments import Moments, extended, pseudo_values

_JACKKNIFED_ROUNDS = 500
"""Under control variates, the observations of so many first rounds are kept for the jackknife."""


def present(tables: Sequence[Floats]) -> Flags:
    """Where an observation has its value and all its controls."""
    return ~np.isnan(sum(tables[1:], tables[0]))


class MeanAccumulator:
    """The means of many points, with what their intervals need."""

    def __init__(self, design: Design, points: int, variables: int) -> None:
        self._textbook = design.outputs.interval == "t"
        self._moments = Moments(points, variables, skewness=not self._textbook)
        self._binary = not (self._textbook or design.variance.in_use)
        self._jackknifed = variables > 1 and not self._textbook
        self._first: dict[int, list[Floats]] = {}

    def extend(self, points: int) -> None:
        """Make room for so many more points."""
        self._moments.extend(points)

    def add(
        self, points: Indexes, tables: Sequence[Floats], valid: Flags, rounds: NDArray[Any]
    ) -> None:
        """Add the `valid` observations. `rounds` numbers them, from 1."""
        self._moments.add(points, tables, valid)
        if self._binary:
            self._binary = not (valid & (tables[0] != 0) & (tables[0] != 1)).any()
        if self._jackknifed:
            early = valid & (rounds <= _JACKKNIFED_ROUNDS)
            for row in np.flatnonzero(early.any(axis=1)).tolist():
                part = np.column_stack([table[row, early[row]] for table in tables])
                self._first.setdefault(int(points[row]), []).append(part)

    def estimate(self) -> Estimate:
        found = self._moments.estimate()
        for point, parts in self._first.items():
            if found.df[point] < found.count[point] - 1:  # the controls are in use
                self._jackknife(found, point, np.concatenate(parts))
        return replace(found, proportion=self._binary)

    @staticmethod
    def _jackknife(found: Estimate, point: int, table: Floats) -> None:
        """The regression's own variance is too low in a small sample, and knows no skew."""
        if len(table) < 3:
            return
        pseudo = pseudo_values(table)
        pseudo -= pseudo.mean()
        found.skewness[point] = sample_skewness(len(pseudo), pseudo @ pseudo, (pseudo**3).sum())
        if len(pseudo) == found.count[point] and found.variance[point] > 0:
            found.variance[point] = max(found.variance[point], pseudo.var(ddof=1))


class PairAccumulator:
    """The differences within many pairs of points, and who won their rounds."""

    def __init__(self, a: Indexes, b: Indexes, paired: Flags, variables: int, margin: Margin):
        self.a, self.b, self._paired, self._margin = a, b, paired, margin
        self._controlled = variables > 1
        self._gaps = Moments(len(a), 2 * variables - 1)
        self._sides = Moments(len(a)), Moments(len(a))
        self._sums = np.zeros((len(a), 6))
        """The last fields of `PairEstimates`, from `rounds` on."""

    def extend(self, a: Indexes, b: Indexes, paired: Flags) -> None:
        """Follow these pairs too."""
        self.a, self.b = np.append(self.a, a), np.append(self.b, b)
        self._paired = np.append(self._paired, paired)
        for moments in (self._gaps, *self._sides):
            moments.extend(len(a))
        self._sums = extended(self._sums, len(a))

    def add(
        self, pairs: Indexes, first: Sequence[Floats], second: Sequence[Floats], valid: Flags
    ) -> None:
        """Add the `valid` rounds of these pairs, from the tables of their a and of their b."""
        a, b = first[0], second[0]
        gaps = a - b
        gaps[np.abs(gaps) < ROUNDING * np.abs(b)] = 0
        if self._paired[pairs].any():
            self._gaps.add(pairs, [gaps, *first[1:], *second[1:]], valid)
            for moments, values in zip(self._sides, (a, b), strict=True):
                moments.add(pairs, [values], valid)
        margin = self._margin.at(np.minimum(np.abs(a), np.abs(b))) if self._margin else 0.0
        outcomes = valid, valid & (gaps < 0), valid & (gaps > 0)
        counts = [np.count_nonzero(rounds, axis=1) for rounds in outcomes]
        won = (valid & (gaps < -margin), valid & (gaps > margin)) if self._margin else ()
        counts += [np.count_nonzero(rounds, axis=1) for rounds in won] or counts[1:]
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            logs = np.log(a / b)
            logs[b <= 0] = np.nan
            self._sums[pairs] += np.transpose([*counts, np.where(valid, logs, 0).sum(axis=1)])

    def estimates(self, means: Estimate) -> PairEstimates:
        """`means` are the points' own, from which those that are not paired are compared."""
        first, second = means[self.a], means[self.b]
        gaps = either(self._paired, self._gaps.estimate(), welch(first, second))
        own_sides = self._paired & (not self._controlled)
        first = either(own_sides, self._sides[0].estimate(), first)
        second = either(own_sides, self._sides[1].estimate(), second)
        gaps.mean[equal_but_for_rounding(first.mean, second.mean)] = 0
        return PairEstimates(
            self.a, self.b, self._paired, gaps, first, second, *self._sums.T.copy()
        )
