"""The ranking: one table of points, from which every view takes who is first."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuiexp.comparison.estimates import Flags, PointEstimates
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.score import Score
from tuiexp.design.indicator import Indicator
from tuiexp.stats.estimate import Floats, equal_but_for_rounding
from tuiexp.stats.groups import Indexes
from tuiexp.stats.ranks import run_starts


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rivals in order at each setting. Each array has an entry for each point.

    It orders the estimates. Whether a lead is real is for the verdicts to say.
    """

    rivals: Rivals
    indicator: Indicator
    points: PointEstimates
    """The means, and the counts of unfinished trials."""
    score: Floats
    cost: Floats
    """The score on a scale on which lower is better. NaN comes last."""
    left_out: Floats
    """The share of trials that the score can't count, plus 1 for a rival that answered wrongly."""
    shortfall: Indexes
    """Where rivals are dropped, how many benchmarks it missed. Those dropped sooner stand later."""

    @property
    def may_win(self) -> Flags:
        """Leaving out bad trials would flatter a rival, so it stands after all the others."""
        return np.array(self.left_out == 0)

    @cached_property
    def order(self) -> Indexes:
        """The points, setting by setting, with the best first."""
        keys = self.rivals.rival, self.cost, self.shortfall, self.left_out, self.rivals.setting
        return np.lexsort(keys)

    @cached_property
    def rank(self) -> Indexes:
        """From 1 at each setting. Equal scores share a rank."""
        order, cost = self.order, self.cost[self.order]
        same_setting = np.diff(self.rivals.setting[order]) == 0
        alike = (np.diff(self.left_out[order]) == 0) & (np.diff(self.shortfall[order]) == 0)
        tied = same_setting & alike & equal_but_for_rounding(cost[1:], cost[:-1])
        rank = np.empty(len(order), np.intp)
        rank[order] = run_starts(tied) - run_starts(same_setting) + 1
        return rank

    @cached_property
    def first(self) -> Indexes:
        """For each point, the one that comes first at its setting."""
        setting = self.rivals.setting
        return np.array(self.order[np.searchsorted(setting[self.order], setting)])

    @property
    def best(self) -> Flags:
        """The points to mark as the best. None is, without a direction or where all tie."""
        setting = self.rivals.setting
        differ = np.bincount(setting, self.rank > 1)[setting] > 0
        valid = self.may_win & (self.points.ok > 0) & np.isfinite(self.cost)
        return np.array((self.rank == 1) & differ & valid & (self.indicator.better is not None))

    def in_order(self, a: Indexes, b: Indexes, a_lower: Flags) -> tuple[Indexes, Indexes]:
        """Of each pair, the point that is ahead and the other. Without a direction, lower leads."""
        a_ahead = a_lower != (self.indicator.better == "higher")
        return np.where(a_ahead, a, b), np.where(a_ahead, b, a)

    def may_beat(self, a: Indexes, b: Indexes) -> Flags:
        """Where it is not known which way is better, leaving out trials may flatter either."""
        return np.array(self.may_win[a] & (self.may_win[b] | (self.indicator.better is not None)))

    def behind(self, a: Indexes | int, b: Indexes | int) -> Flags:
        """Whether each a is known to have no better score than its b.

        A rival that was dropped has its score on fewer benchmarks, which may be the easy ones. That
        counts against an a only if it has unfinished trials, which the other may not have met.
        """
        own, other = self.cost[a], self.cost[b]
        comparable = (self.shortfall[a] == self.shortfall[b]) | ~self.points.complete[a]
        return np.array(comparable & ((own > other) | equal_but_for_rounding(own, other)))

    @property
    def ratios(self) -> Floats:
        """Each mean over that of the first at its setting."""
        return ratios_of_means(self.indicator, self.points, self.first)


def ratios_of_means(indicator: Indicator, points: PointEstimates, reference: Indexes) -> Floats:
    """Each mean over its reference's; NaN unless both are positive and all trials finished."""
    means = np.where(points.complete, points.means.mean, np.nan)
    smaller = np.minimum(means, means[reference])
    resolved = (smaller > 0) & (smaller >= indicator.resolution)
    return np.array(means / np.where(resolved, means[reference], np.nan))


def rank_points(
    rivals: Rivals, indicator: Indicator, points: PointEstimates, score: Score
) -> Ranking:
    """The ranking of design points, by their means with any penalty for unfinished trials."""
    means = points.penalised(score.limit, score.penalty)
    left_out = (points.failed + points.uncapped) / np.maximum(points.trials, 1)
    none = np.zeros(len(means), np.intp)
    return Ranking(rivals, indicator, points, means, score.sign * means, left_out, none)
