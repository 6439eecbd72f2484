"""Pooling over instances: each rival's result on each benchmark, and its score over them all."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from tuiexp.comparison.accumulators import PairAccumulator
from tuiexp.comparison.estimates import Estimates, Flags, PairEstimates, PointEstimates
from tuiexp.comparison.ranking import Ranking
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.score import Mean, Score, from_scale, suited_mean, to_scale
from tuiexp.design.margin import Margin
from tuiexp.design.roles import MIN_INSTANCES
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.ranks import column_ranks

_REPEAT_NAME = re.compile(
    r"(.*[_ ])?(seed|rep|repeat|repetition|replicate|replication|run|trial)s?([_ ]?(id|no|number))?"
)


def instance_factors(rivals: Rivals) -> list[str]:
    """The factor of instances, and those that only describe it, such as an instance's family."""
    name = rivals.layout.instances
    if name is None or name not in rivals.others:
        return []
    return [other for other in rivals.layout.determined_by(name) if other in rivals.others]


def repeat_factors(rivals: Rivals) -> list[str]:
    """The factors that only count repetitions, such as a seed. They give trials, not instances."""
    layout = rivals.layout
    named = (name for name in rivals.others if _REPEAT_NAME.fullmatch(name.casefold()))
    return [name for name in named if layout.factor(name).numeric and name != layout.instances]


class InstanceTable:
    """A row for each rival at each setting that is left, and a column for each benchmark.

    A cell pools the trials of its design points. It is NaN where the rival was not run.
    """

    def __init__(self, source: Estimates, instances: Sequence[str], within: Sequence[str] = ()):
        """An instance is a combination of levels of the factors `instances`.

        The factors `within` make several benchmarks of each instance, but no more instances.
        """
        self._source, layout = source, source.rivals.layout
        repeats = repeat_factors(source.rivals)
        instances, within = ([n for n in own if n not in repeats] for own in (instances, within))
        pooled, self.row = layout.without({*instances, *within, *repeats})
        self.column = layout.numbered_by([*instances, *within])
        self.repeat = layout.numbered_by(repeats)
        """These three give each design point's cell, and its place among the cell's repetitions."""
        self.rivals = Rivals(pooled, source.rivals.factor)
        self.shape = len(pooled.points), int(self.column.max()) + 1
        self._instance = np.empty(self.shape[1], np.intp)
        self._instance[self.column] = layout.numbered_by(instances)
        self.count = int(self._instance.max()) + 1
        """The number of instances."""
        points = source.points
        self._trials, self.ok = self.sums(points.trials), self.sums(points.ok)
        # A trial may finish without a value, if its indicator is optional.
        self.ran: Flags = (self.ok < self._trials) | (self.sums(points.means.count) > 0)
        self.finished: Flags = self.ran & (self.ok == self._trials)

    @property
    def is_sample(self) -> bool:
        """Whether the instances are enough to stand for others like them."""
        return self.count >= MIN_INSTANCES

    def sums(self, by_point: Any) -> Floats:
        """For each cell, the sum of a value over its design points."""
        cells = self.row * self.shape[1] + self.column
        sums = np.bincount(cells, by_point, self.shape[0] * self.shape[1])
        return sums.astype(float).reshape(self.shape)

    def penalised(self, penalty: float) -> Floats:
        """The cells' means, with an unfinished trial as so many time limits, or else NaN."""
        source, limit = self._source, self._source.rules.score.limit
        if source.suited_means is not None:
            return self._pooled(source.suited_means, suited_mean(source.indicator))
        return self._pooled(source.points.penalised(limit, penalty), "arithmetic")

    def _pooled(self, means: Floats, mean: Mean) -> Floats:
        trials = self._source.points.trials
        totals = self.sums(np.where(trials > 0, to_scale(means, mean) * trials, 0))
        known = self.ran if self._source.rules.score.limit else self.finished
        return np.array(from_scale(totals / np.where(known, self._trials, np.nan), mean))

    @cached_property
    def values(self) -> Floats:
        """The cells' means, with an unfinished trial at the time limit."""
        return self.penalised(1)

    @cached_property
    def logs(self) -> Floats:
        """The logs of the values; all NaN if any is negative.

        On a benchmark where some value is under the clock's step, half a step is added to all.
        Where the step is not known, the least positive value stands for it.
        """
        values = self.values
        least = np.fmin.reduce(values[values > 0], initial=np.nan)
        if (values < 0).any() or np.isnan(least):
            return np.full(self.shape, np.nan)
        step = self._source.indicator.resolution or least
        return np.array(np.log(values + np.where((values < step).any(axis=0), step / 2, 0)))

    @cached_property
    def score(self) -> Score:
        """The study's score.

        It is the arithmetic mean if the values allow no other, or there is nothing to penalise.
        """
        score = self._source.rules.score
        arithmetic = {
            "harmonic": (self.values <= 0).any(),
            "geometric": score.kind == "geometric" and np.isnan(self.logs).all(),
            "par": self._source.points.complete.all(),
        }
        return replace(score, kind="arithmetic") if arithmetic.get(score.kind) else score

    @cached_property
    def results(self) -> Floats:
        """What rivals are ordered by on one benchmark: lower is better, and unfinished is worst."""
        results = self.score.sign * self.penalised(self.score.penalty)
        return np.where(self.ran & np.isnan(results), np.inf, results)

    @cached_property
    def ranks(self) -> Floats:
        """The rivals' ranks on each benchmark, from 1 for the best."""
        ranks = np.empty(self.shape)
        for rows in self.rivals.members:
            ranks[rows] = column_ranks(self.results[rows])
        return ranks

    @cached_property
    def costs(self) -> Floats:
        """What the score averages: lower is better, and NaN is what it can't count."""
        score = self.score
        if score.kind == "solved":
            return np.where(self.ran, ~self.finished, np.nan)
        if score.kind == "rank":
            return self.ranks
        if score.kind == "geometric":
            return score.sign * self.logs
        return np.array(score.sign * to_scale(self.penalised(score.penalty), score.mean))

    @cached_property
    def counted(self) -> Flags:
        """The cells that count: those of the benchmarks that every rival was run on.

        Where rivals are dropped, or no benchmark is common, each row has its own.
        """
        if self._source.rules.drops_rivals:
            return self.ran
        common = self._common(self.ran, self.ran.sum(axis=1) > 0)
        return np.where(common.any(axis=1, keepdims=True), common, True) & self.ran

    @cached_property
    def ranking(self) -> Ranking:
        """By the score, over the counted benchmarks on which every rival that can win has one."""
        left_out, known = self._left_out(), ~np.isnan(self.costs) | ~self.ran
        contending, setting = left_out == 0, self.rivals.setting
        contending |= np.bincount(setting, contending)[setting] == 0  # if none can win, all count
        scored = self.counted & self._common(known, contending & (self.ok.sum(axis=1) > 0))
        cost = row_means(self.costs, scored)
        score = self.score.value(cost, scored.sum(axis=1))
        shortfall = (~self.ran).sum(axis=1) * self._source.rules.drops_rivals
        indicator, points = self._source.indicator, self._points()
        return Ranking(self.rivals, indicator, points, score, cost, left_out, shortfall)

    def _common(self, cells: Flags, rows: Flags) -> Flags:
        """For each row, the columns in which all of these `rows` at its setting have a cell."""
        lacking = np.zeros((len(self.rivals.members), self.shape[1]), bool)
        np.logical_or.at(lacking, self.rivals.setting[rows], ~cells[rows])
        return np.array(~lacking[self.rivals.setting])

    def _left_out(self) -> Floats:
        """Under a time limit a failure is charged like a timeout, so it leaves nothing out."""
        points, lost = self._source.points, self._trials - self.ok
        if self.score.kind in ("solved", "rank"):
            lost = np.zeros(self.shape)
        elif self.score.limit:
            lost = self.sums(points.uncapped)
        share = np.nan_to_num(row_means(lost / self._trials, self.ran))
        return np.array(share + self.sums(points.wrong).any(axis=1))

    def _points(self) -> PointEstimates:
        """Each row's counts of trials, and the mean of its values."""
        own, nothing = self._source.points, np.full(self.shape[0], np.nan)
        known = ~np.isnan(self.values)
        means = Estimate(known.sum(axis=1), row_means(self.values, known), nothing, nothing)
        names = "ok", "failed", "timeouts", "unrecorded", "uncapped", "memouts", "wrong"
        counts = {n: np.bincount(self.row, getattr(own, n)).astype(np.intp) for n in names}
        return PointEstimates(means, means, limit=nothing, effective_trials=nothing, **counts)

    def estimates(self) -> Estimates:
        """Of the rows. Their pairs are of what the score averages, and their rounds instances."""
        source, scaled = self._source, self.score.sign * self.costs
        return Estimates(
            self.rivals,
            source.indicator,
            replace(source.rules, score=self.score),
            self.ranking.points,
            lambda a, b: self.paired(scaled, a, b),
            fixed_size=True,
        )

    def paired(self, table: Floats, a: Indexes, b: Indexes, usable: Any = True) -> PairEstimates:
        """The differences between rows of a table, over the instances that both have."""
        shared = ~np.isnan(table[a] + table[b]) & usable
        first, second = (self.by_instance(table[side], shared) for side in (a, b))
        found = PairAccumulator(a, b, np.ones(len(a), bool), 1, Margin())
        found.add(np.arange(len(a)), [first], [second], ~np.isnan(first))
        return found.estimates(self.ranking.points.means)

    def by_instance(self, rows: Floats, usable: Flags) -> Floats:
        """The rows with a column for each instance: the mean of its usable benchmarks."""
        if self.count == self.shape[1]:
            return np.where(usable, rows, np.nan)
        totals, counts = np.zeros((2, self.count, len(rows)))
        np.add.at(totals, self._instance, np.where(usable, rows, 0).T)
        np.add.at(counts, self._instance, usable.T)
        return np.array((totals / np.where(counts > 0, counts, np.nan)).T)


def row_means(table: Floats, cells: Flags) -> Floats:
    """Each row's mean over these cells; NaN if it has none."""
    counts = cells.sum(axis=1)
    return np.array(np.where(cells, table, 0).sum(axis=1) / np.where(counts > 0, counts, np.nan))
