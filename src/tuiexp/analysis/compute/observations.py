"""Stored trials as observations, and the estimates that the comparison engine takes from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.accumulators import MeanAccumulator, PairAccumulator
from tuiexp.comparison.estimates import Flags, PairEstimates
from tuiexp.comparison.variance_reduction import block_variables
from tuiexp.design.margin import Margin
from tuiexp.design.model import Design
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Groups, Indexes
from tuiexp.stats.moments import controlled
from tuiexp.store.trials import Trials

_CHUNK = 500_000


@dataclass(frozen=True)
class Observations:
    """For each point, independent values whose mean estimates its own.

    Without variance reduction they are the trials' own values.
    """

    design: Design
    variables: list[Groups]
    """The values, then any controls."""
    rounds: NDArray[np.int64]
    """Each value's trial number, or its block's. They ascend within a point."""

    @cached_property
    def groups(self) -> Groups:
        """Values whose plain means and standard errors already reflect the controls."""
        values, *controls = self.variables
        if not controls:
            return values
        points = range(len(values))
        return Groups.of([controlled(values[p], [c[p] for c in controls])[0] for p in points])

    @cached_property
    def means(self) -> Estimate:
        found = MeanAccumulator(self.design, len(self.variables[0]), len(self.variables))
        rounds = Groups(self.rounds, self.variables[0].starts)
        layouts = zip(rounds.matrices(), *(one.matrices() for one in self.variables), strict=True)
        for (points, numbers), *tables in layouts:
            everywhere = np.broadcast_to(True, numbers.shape)
            found.add(points, [table for _, table in tables], everywhere, numbers)
        return found.estimate()

    def pairs(self, a: Indexes, b: Indexes, paired: Flags, margin: Margin) -> PairEstimates:
        found = PairAccumulator(a, b, paired, len(self.variables), margin)
        chunks = 1 + int(self.variables[0].sizes[a].sum()) // _CHUNK
        for chunk in np.array_split(np.arange(len(a)), chunks):
            places = [self._shared_rounds(a[pair], b[pair]) for pair in chunk.tolist()]
            sides = [
                Groups.of([variable.values[both[side]] for both in places]).matrices()
                for side in (0, 1)
                for variable in self.variables
            ]
            for layout in zip(*sides, strict=True):
                tables, width = [table for _, table in layout], len(self.variables)
                everywhere = np.broadcast_to(True, tables[0].shape)
                found.add(chunk[layout[0][0]], tables[:width], tables[width:], everywhere)
        return found.estimates(self.means)

    def samples(self, a: int, b: int, *, paired: bool) -> tuple[Floats, Floats]:
        """The values of two points: if they are paired, those of the rounds that both have."""
        groups = self.groups
        first, second = self._shared_rounds(a, b) if paired else (groups.span(a), groups.span(b))
        return groups.values[first], groups.values[second]

    def _shared_rounds(self, a: int, b: int) -> tuple[Any, Any]:
        """Where, among all the values, those of the rounds that both points have stand."""
        first, second = self.variables[0].span(a), self.variables[0].span(b)
        mine, theirs = self.rounds[first], self.rounds[second]
        if len(mine) == len(theirs) and (mine == theirs).all():
            return first, second
        _, here, there = np.intersect1d(mine, theirs, assume_unique=True, return_indices=True)
        return first.start + here, second.start + there


def observations_of(trials: Trials, indicator: str) -> Observations:
    """From a column of the trials' rows, in which NaN marks a trial that has no value."""
    design, rows = trials.design, trials.rows
    if not design.variance.in_use:  # the same result, without a loop over the points
        values = Groups(rows.columns[indicator], trials.starts)
        known = ~np.isnan(values.values)
        rounds = rows.trial if known.all() else rows.trial[known]
        return Observations(design, [values.kept(known)], rounds)
    found = [block_variables(design, trials.at(p), indicator) for p in range(len(trials.points))]
    variables = [Groups.of(each) for each in zip(*(own for _, own in found), strict=True)]
    return Observations(design, variables, np.concatenate([rounds for rounds, _ in found]))
