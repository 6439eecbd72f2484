"""Running estimates of every point, and of the differences between rivals, in flat memory."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.accumulators import MeanAccumulator, PairAccumulator, present
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Estimates, Flags, PairEstimates, PointEstimates
from tuiexp.comparison.rivals import MAX_ALL_PAIRS, Rivals, rivals_of
from tuiexp.comparison.rows import SITTING, WEIGHT, Rows, joined, needed_columns, no_rows
from tuiexp.comparison.rules import (
    capped_values,
    margin_of,
    measured_values,
    needs_every_pair,
    rules_of,
    stated_margin,
)
from tuiexp.comparison.separate_runs import TrialsByOrigin, widened_margin
from tuiexp.comparison.variance_reduction import effective_trials, variables
from tuiexp.design.indicator import Indicator
from tuiexp.design.margin import Margin
from tuiexp.design.model import Design, Point
from tuiexp.design.status import CAPPED, FAILURE_STATUSES, MEMOUT, OK, STATUS_WORDS, TIMEOUT, WRONG
from tuiexp.design.strategy import strategy_of
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.moments import extended

_DIGEST_ROWS = 100_000
_MAX_RIVALS, _MAX_PAIRS = 100, 200_000
"""Beyond these, following every pair would slow the run, so the rivals count as unpaired."""
_CHUNK_CELLS = 200_000


def numeric_names(indicators: Mapping[str, Indicator]) -> list[str]:
    """The names of the indicators that are not text."""
    return [name for name, indicator in indicators.items() if indicator.kind != "text"]


def checked_names(indicators: Mapping[str, Indicator]) -> list[str]:
    """The indicators that a regression check covers: the numeric ones that were asked for."""
    return [name for name in numeric_names(indicators) if not indicators[name].automatic]


def watched_name(indicators: Mapping[str, Indicator]) -> str:
    """The indicator that policies follow: the first that is not text."""
    return (*numeric_names(indicators), *indicators)[0]


def follows_pairs(design: Design, rivals: Rivals) -> bool:
    """Whether running statistics keep every pair's differences."""
    count = len(rivals.names)
    if needs_every_pair(rivals, drops_rivals=strategy_of(design).compares_every_pair):
        return True
    return count <= MAX_ALL_PAIRS or (count <= _MAX_RIVALS and rivals.pair_count <= _MAX_PAIRS)


class RunningStats:
    """The estimates of a run, kept up to date as its rows come.

    Rows may come in any order. One waits here until its block and its rivals have come.
    """

    def __init__(
        self,
        design: Design,
        points: Sequence[Point],
        indicators: Mapping[str, Indicator],
    ) -> None:
        self.design, self.points, self.indicators = design, list(points), indicators
        self.rivals = rivals_of(design, points, design.rivals)
        self._a = self._b = np.empty(0, np.intp)
        if self.rivals and follows_pairs(design, self.rivals):
            self._a, self._b = self.rivals.all_pairs()
        self.statuses = np.zeros((len(points), len(STATUS_WORDS)), np.intp)
        """For each point, how many trials ended in each way."""
        self.last_round = 0
        self._expected = len(points)
        """How many points take part in each round that is under way."""
        self._weights = np.zeros((len(points), 2))
        self._series = {
            name: _IndicatorStats(design, indicator, len(points), self._a, self._b)
            for name, indicator in indicators.items()
        }
        self._origins = TrialsByOrigin()
        self._timed_rows: list[Rows] = []
        """Kept only if some times are reused, since their margin is not known in advance."""
        self._waiting: list[Rows] = []
        self._fresh: list[Rows] = []

    @property
    def numeric(self) -> list[str]:
        """The indicators that have means, as text has none."""
        return numeric_names(self.indicators)

    @property
    def watched(self) -> str:
        return watched_name(self.indicators)

    @property
    def trials(self) -> Indexes:
        """Each point's number of trials, however they ended."""
        return np.array(self.statuses.sum(axis=1))

    @cached_property
    def _numbers(self) -> dict[Point, int]:
        return {point: number for number, point in enumerate(self.points)}

    def add_points(self, points: Sequence[Point]) -> Indexes:
        """The numbers of these points. Any that are new are appended, and followed from now on."""
        self._digest()
        before, numbers = len(self.points), self._numbers
        if new := [point for point in dict.fromkeys(points) if point not in numbers]:
            numbers.update({point: number for number, point in enumerate(new, before)})
            self.points += new
            self.statuses = extended(self.statuses, len(new))
            self._weights = extended(self._weights, len(new))
            self.rivals = rivals_of(self.design, self.points, self.design.rivals)
            a, b = self.rivals.all_pairs() if self.rivals and len(self._a) else (self._a, self._b)
            a, b = (side[np.maximum(a, b) >= before] for side in (a, b))
            self._a, self._b = np.append(self._a, a), np.append(self._b, b)
            for series in self._series.values():
                series.extend(len(new), a, b)
        return np.array([numbers[point] for point in points], np.intp)

    def expect(self, points: NDArray[np.int32]) -> None:
        """The rounds so far are whole, and only these points take part in the next ones."""
        self._digest()
        self._waiting, self._expected = [], len(points)

    def add(self, rows: Rows) -> None:
        count = len(self.points)
        self.last_round = max(self.last_round, int(rows.trial.max(initial=0)))
        if text := self.indicators.keys() - self.numeric:
            rows = rows.with_columns(dict.fromkeys(text, np.full(len(rows), np.nan)))
        if (rows.status == OK).all():
            self.statuses[:, OK] += np.bincount(rows.point, minlength=count)
        else:
            np.add.at(self.statuses, (rows.point, rows.status), 1)
            rows = rows.with_columns(
                {name: measured_values(one.indicator, rows) for name, one in self._series.items()}
            )
            for series in self._series.values():
                series.count_timeouts(rows)
        if self.design.variance.importance:
            weights = rows.columns[WEIGHT]
            sums = [np.bincount(rows.point, w, count) for w in (weights, weights**2)]
            self._weights += np.transpose(sums)
        if (
            self.design.timing.timed
            and SITTING in rows.columns
            and SITTING not in self.design.names
        ):
            self._origins.add(count, rows.point, rows.columns[SITTING])
            self._timed_rows.append(rows)
        self._fresh.append(rows)
        if sum(map(len, self._fresh)) >= _DIGEST_ROWS:
            self._digest()

    def point_estimates(self, indicator: str) -> PointEstimates:
        self._digest()
        series = self._series[indicator]
        means = series.means.estimate()
        return PointEstimates(
            means=means,
            capped=series.capped.estimate() if series.capped else means,
            ok=self.statuses[:, OK].copy(),
            failed=self.statuses[:, FAILURE_STATUSES].sum(axis=1),
            timeouts=self.statuses[:, TIMEOUT] + self.statuses[:, CAPPED],
            memouts=self.statuses[:, MEMOUT].copy(),
            wrong=self.statuses[:, WRONG].copy(),
            unrecorded=series.unrecorded.copy(),
            uncapped=series.uncapped.copy(),
            limit=np.where(series.limit > 0, series.limit, np.nan),
            effective_trials=effective_trials(*self._weights.T),
        )

    def pair_estimates(self, indicator: str, a: Indexes, b: Indexes) -> PairEstimates:
        return self._series[indicator].pair_estimates(self.point_estimates(indicator).capped, a, b)

    def comparison(
        self,
        indicator: str,
        *,
        fixed_size: bool,
        points: PointEstimates | None = None,
        reference_seconds: Sequence[float] = (),
    ) -> Comparison | None:
        """Of the design's rivals, if it has any. It must be used before more rows are added.

        `reference_seconds` is the machine's speed in each run. Policies leave it out, since a
        resumed run must repeat their decisions.
        """
        if not self.rivals:
            return None
        points, series = points or self.point_estimates(indicator), self._series[indicator]
        if series.indicator.timed and self._origins.divide(self.rivals):
            series = self._across_runs(series.indicator, reference_seconds)
        pairs = partial(series.pair_estimates, points.capped)
        rules = replace(rules_of(self.design, series.indicator, points.limit), margin=series.margin)
        estimates = Estimates(self.rivals, series.indicator, rules, points, pairs, fixed_size)
        return Comparison(estimates, self.design.outputs.alpha)

    def watched_comparison(self) -> Comparison | None:
        """That of the watched indicator, with verdicts that may be looked at again and again."""
        return self.comparison(self.watched, fixed_size=False)

    def _across_runs(
        self, indicator: Indicator, reference_seconds: Sequence[float]
    ) -> "_IndicatorStats":
        """The pairs counted again at the wider margin, and unpaired if they were timed apart."""
        design, count, a, b = self.design, len(self.points), self._a, self._b
        shift = self._origins.speed_shift(reference_seconds)
        margin = widened_margin(indicator, stated_margin(design, indicator), shift)
        series = _IndicatorStats(design, indicator, count, a, b, margin, self._origins.apart(a, b))
        self._timed_rows = [rows := joined(self._timed_rows)]
        series.count_timeouts(rows)
        series.add(rows, _Grid(rows, count, design.variance.block, len(rows)))
        return series

    def _digest(self) -> None:
        if not (fresh := sum(map(len, self._fresh))):
            return
        rows = joined([*self._waiting, *self._fresh])
        grid = _Grid(rows, len(self.points), self.design.variance.block, fresh)
        for series in self._series.values():
            series.add(rows, grid)
        self._waiting = [rows[grid.unfinished(self._expected if len(self._a) else None)]]
        self._fresh = []


class _IndicatorStats:
    """The accumulators of one indicator."""

    def __init__(
        self,
        design: Design,
        indicator: Indicator,
        points: int,
        a: Indexes,
        b: Indexes,
        margin: Margin | None = None,
        apart: Flags | bool = False,
    ) -> None:
        """By default it has the design's margin. Pairs that were timed `apart` are not paired."""
        self._design, self.indicator = design, indicator
        self.margin = margin_of(design, indicator) if margin is None else margin
        self._width = len(variables(design, no_rows(needed_columns(design)), indicator.name))
        self.means = MeanAccumulator(design, points, self._width)
        self.capped: MeanAccumulator | None = None
        """Until the first timeout, the capped means are the plain ones."""
        self.unrecorded, self.uncapped = np.zeros((2, points), np.intp)
        self.limit = np.zeros(points)
        paired = np.full(len(a), design.paired) & np.logical_not(apart)
        self._pairs = PairAccumulator(a, b, paired, self._width, self.margin)

    def extend(self, points: int, a: Indexes, b: Indexes) -> None:
        """Follow so many more points, and these pairs."""
        for means in filter(None, (self.means, self.capped)):
            means.extend(points)
        self.unrecorded = extended(self.unrecorded, points)
        self.uncapped, self.limit = extended(self.uncapped, points), extended(self.limit, points)
        self._pairs.extend(a, b, np.full(len(a), self._design.paired))

    def count_timeouts(self, rows: Rows) -> None:
        ran_out = rows.status == TIMEOUT
        recorded, capped = rows.columns[self.indicator.name], self._capped_values(rows)
        np.add.at(self.unrecorded, rows.point[ran_out & np.isnan(recorded)], 1)
        np.add.at(self.uncapped, rows.point[ran_out & np.isnan(capped)], 1)
        np.fmax.at(self.limit, rows.point[ran_out], capped[ran_out])
        if ran_out.any() and not self.capped:
            self.capped = copy.deepcopy(self.means)

    def add(self, rows: Rows, grid: "_Grid") -> None:
        name, rounds = self.indicator.name, grid.blocks + 1
        tables = [grid.spread(values) for values in variables(self._design, rows, name)]
        valid = present(tables)
        self.means.add(grid.points, tables, valid & grid.fresh, rounds)
        if self.capped:
            rows = rows.with_columns({name: self._capped_values(rows)})
            tables = [grid.spread(values) for values in variables(self._design, rows, name)]
            valid = present(tables)
            self.capped.add(grid.points, tables, valid & grid.fresh, rounds)
        firsts, seconds = grid.place[self._pairs.a], grid.place[self._pairs.b]
        met = np.flatnonzero((firsts >= 0) & (seconds >= 0))
        step = max(_CHUNK_CELLS // len(rounds), 1)
        for start in range(0, len(met), step):
            pairs = met[start : start + step]
            a, b = firsts[pairs], seconds[pairs]
            new = valid[a] & valid[b] & (grid.fresh[a] | grid.fresh[b])
            self._pairs.add(pairs, [t[a] for t in tables], [t[b] for t in tables], new)

    def pair_estimates(self, means: Estimate, a: Indexes, b: Indexes) -> PairEstimates:
        if len(self._pairs.a):
            return self._pairs.estimates(means).select(a, b)
        unpaired = np.zeros(len(a), bool)
        return PairAccumulator(a, b, unpaired, self._width, self.margin).estimates(means)

    def _capped_values(self, rows: Rows) -> Floats:
        values = rows.columns[self.indicator.name]
        return capped_values(self._design, self.indicator, values, rows.status)


class _Grid:
    """Rows laid out with a line for each point among them and a column for each block."""

    def __init__(self, rows: Rows, points: int, block: int, fresh: int) -> None:
        """The last `fresh` rows are new."""
        self._block = block
        self.points = np.flatnonzero(np.bincount(rows.point, minlength=points))
        self.place = np.full(points, -1)
        self.place[self.points] = np.arange(len(self.points))
        blocks = rows.trial - 1 if block == 1 else (rows.trial - 1) // block
        first, span = blocks.min(), int(np.ptp(blocks)) + 1
        if span * len(self.points) <= 4 * len(rows):
            self.blocks, self._column = first + np.arange(span), blocks - first
        else:
            self.blocks, self._column = np.unique(blocks, return_inverse=True)
        self._shape = len(self.points), len(self.blocks)
        self._cell = self.place[rows.point] * self._shape[1] + self._column
        self._arrived = self._sum(None)
        self.fresh = np.zeros(self._shape, bool)
        self.fresh.reshape(-1)[self._cell[-fresh:]] = True

    def spread(self, values: Floats) -> Floats:
        """Each block's mean; NaN where a trial has no value or has not come yet."""
        if self._block > 1:
            return np.where(self._arrived == self._block, self._sum(values) / self._block, np.nan)
        table = np.full(self._shape, np.nan)
        table.reshape(-1)[self._cell] = values
        return table

    def unfinished(self, points: int | None) -> NDArray[np.intp]:
        """The rows of blocks that lack a trial: at their own point, or at any of so many points."""
        if points is None:
            return np.flatnonzero(self._arrived.reshape(-1)[self._cell] < self._block)
        lacking = self._arrived.sum(axis=0) < points * self._block
        return np.flatnonzero(lacking[self._column])

    def _sum(self, values: Floats | None) -> Floats:
        total = np.bincount(self._cell, values, self._shape[0] * self._shape[1])
        return np.reshape(total, self._shape)
