"""The trials of a search, as costs that can be compared across problems.

A group is the trials of one problem in one round. They get the same random numbers, and a trial is
compared only with its group, so neither a hard instance nor an unlucky seed misleads the search.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.rows import Rows
from tuiexp.comparison.score import Score
from tuiexp.design.model import ABSENT, Point
from tuiexp.design.status import CAPPED, OK, is_failure
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.ranks import column_ranks
from tuiexp.strategies.tuning.plan import TuningPlan
from tuiexp.strategies.tuning.space import Space

_BEYOND_THE_CAP = 2.0
"""A capped trial is taken to have needed this many times its cap."""


@dataclass(frozen=True)
class Round:
    """The trials of one round of the search, in the order of their points."""

    points: Sequence[Point]
    configurations: Sequence[Point]
    positions: Floats
    """A row for each trial, with each parameter's position from 0 to 1; NaN if it has none."""
    inside: Flags
    """Whether the configuration lies within the ranges, as a baseline need not."""
    group: Indexes
    values: Floats
    costs: Floats
    """By the study's score. They are infinite for a failure, and in a group where none finished."""
    finished: Flags


def usable_score(score: Score, values: Floats) -> Score:
    """The score, or the arithmetic mean where negative values allow no other."""
    return (
        replace(score, kind="arithmetic")
        if score.mean != "arithmetic" and (values < 0).any()
        else score
    )


def read_round(
    plan: TuningPlan, score: Score, points: Sequence[Point], rows: Rows, values: Floats
) -> Round:
    """The round of these rows, which have these `values`. `points` are those of the run."""
    order = np.argsort(rows.point)
    own, status = [points[point] for point in rows.point[order]], rows.status[order]
    values = values[order]
    configurations, numbers = [point[plan.width :] for point in own], dict[Point, int]()
    group = np.array([numbers.setdefault(point[: plan.width], len(numbers)) for point in own])
    positions = np.array(list(map(plan.space.positions, configurations)))
    absent = np.array([[value == ABSENT for value in one] for one in configurations])
    capped, finished = status == CAPPED, status == OK
    assumed = np.minimum(_BEYOND_THE_CAP * values, score.limit or np.inf)
    score = usable_score(score, values)
    costs = score.costs(np.where(capped, assumed, values), np.where(capped, OK, status))
    costs[is_failure(status) | (np.bincount(group, finished)[group] == 0)] = np.inf
    if np.isfinite(costs).any():  # the log of a zero is as good as the best of the others
        costs = costs.clip(min=costs[np.isfinite(costs)].min())
    inside = (absent | ~np.isnan(positions)).all(axis=1)
    return Round(own, configurations, positions, inside, group, values, costs, finished)


class History:
    """Some rounds of a search, with their trials side by side."""

    def __init__(self, rounds: Sequence[Round], score: Score) -> None:
        self.score = score
        self.configurations = [one for own in rounds for one in own.configurations]
        self.positions, self.inside, self.costs, self.finished = (
            np.concatenate([getattr(own, name) for own in rounds])
            for name in ("positions", "inside", "costs", "finished")
        )
        self.round = np.repeat(np.arange(len(rounds)), [len(own.costs) for own in rounds])
        firsts = np.cumsum([0, *(own.group.max() + 1 for own in rounds)])
        self.group = np.concatenate([own.group for own in rounds]) + firsts[self.round]
        self.known: Flags = np.isfinite(self.costs)

    @cached_property
    def sign(self) -> int:
        """The sign that all costs share, if they can be compared by their ratios; otherwise 0."""
        costs = self.costs[self.known]
        if self.score.kind in ("geometric", "rank", "solved"):
            return 0
        return int((costs > 0).any()) - int((costs < 0).any())

    @cached_property
    def relative(self) -> Floats:
        """Each trial against its group's median: the log of the ratio, or else the difference."""
        scaled = self.costs
        if self.sign:
            sizes = np.abs(self.costs)
            offset = sizes[sizes > 0].min() / 2 if (sizes == 0).any() else 0
            scaled = self.sign * np.log(sizes + offset)
        relative = np.full(len(scaled), np.inf)
        known = np.flatnonzero(self.known)
        known = known[np.argsort(self.group[known], kind="stable")]
        for members in np.split(known, np.flatnonzero(np.diff(self.group[known])) + 1):
            own = scaled[members]
            if self.score.kind == "rank":
                own = column_ranks(own[:, None])[:, 0] / max(len(own), 1)
            relative[members] = own - (np.median(own) if len(own) else 0)
        return relative


def squared_distances(positions: Floats, to: Floats, space: Space) -> Floats:
    """From each row of positions to one more. Two choices are as far apart as a range's ends."""
    gaps = np.nan_to_num(np.abs(positions - to))
    categorical = [dimension.categorical for dimension in space.dimensions]
    return np.array((np.where(categorical, gaps > 0, gaps) ** 2).sum(axis=1))
