"""Running estimates of every point, and of the differences between rivals, in flat memory."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.indicator import Indicator
from tuiexp.design.margin import read_margin
from tuiexp.design.model import Design, Point
from tuiexp.design.rivals import rival_pairs
from tuiexp.design.status import OK, STATUS_WORDS, TIMEOUT
from tuiexp.stats.estimate import Estimate, Floats, welch
from tuiexp.stats.moments import Moments
from tuiexp.stats.verdicts import Verdicts, judge, withhold_if_incomplete
from tuiexp.store.rows import WEIGHT, Rows, joined, needed_columns, no_rows
from tuiexp.store.variance_reduction import variables

_DIGEST_ROWS = 100_000


class RunningStats:
    """Rows may come in any order. One waits here until its block and its rivals have come."""

    def __init__(self, design: Design, points: Sequence[Point]) -> None:
        self.design, self.points = design, points
        pairs = rival_pairs(design, points, design.rivals) if design.rivals else []
        self.a, self.b = np.array(pairs, np.intp).reshape(-1, 2).T
        self.statuses = np.zeros((len(points), len(STATUS_WORDS)), np.int64)
        self.last = np.full(len(points), np.iinfo(np.int64).max)
        """The last trial that each point will have, where that is known."""
        self._weights = np.zeros((2, len(points)))
        empty = no_rows(needed_columns(design))
        widths = {name: len(variables(design, empty, name)) for name in design.indicators}
        self._means = {name: Moments(len(points), width) for name, width in widths.items()}
        self._gaps = {name: Moments(len(pairs), 2 * width - 1) for name, width in widths.items()}
        self._uncensored = {name: np.zeros(len(points), bool) for name in widths}
        self._waiting: list[Rows] = []
        self._fresh: list[Rows] = []

    def add(self, rows: Rows) -> None:
        count = len(self.points)
        if (rows.status == OK).all():
            self.statuses[:, OK] += np.bincount(rows.point, minlength=count)
        else:
            np.add.at(self.statuses, (rows.point, rows.status), 1)
            for name, lacking in self._uncensored.items():
                lacking[rows.point[(rows.status == TIMEOUT) & np.isnan(rows.columns[name])]] = True
        if self.design.variance.importance:
            weights = rows.columns[WEIGHT]
            self._weights += [np.bincount(rows.point, w, count) for w in (weights, weights**2)]
        self._fresh.append(rows)
        if sum(map(len, self._fresh)) >= _DIGEST_ROWS:
            self._digest()

    def means(self, indicator: str) -> Estimate:
        """Of each point. It counts observations, which are blocks of trials."""
        self._digest()
        return self._means[indicator].estimate()

    def differences(self, indicator: str) -> Estimate:
        """a - b for each pair of rivals."""
        means = self.means(indicator)
        if self.design.paired:
            return self._gaps[indicator].estimate()
        return welch(means[self.a], means[self.b])

    def verdicts(self, indicator: Indicator, *, fixed_size: bool) -> Verdicts:
        outputs = self.design.outputs
        first = indicator.name == self.design.indicators[0]
        margin = read_margin(outputs.margin or 0, "").amount or None if first else None
        differences = self.differences(indicator.name)
        found = judge(differences, outputs.alpha, fixed_size=fixed_size, margin=margin)
        whole = self.statuses[:, OK] == self.statuses.sum(axis=1)
        verdict = withhold_if_incomplete(
            found.verdict, whole[self.a], whole[self.b], indicator.better
        )
        return Verdicts(verdict, found.low, found.high, found.p)

    def censored(self, indicator: str) -> NDArray[np.bool_]:
        """For each point, whether all its timeouts have a value of this indicator."""
        return ~self._uncensored[indicator]

    def effective_trials(self) -> Floats:
        """Kish's effective sample size under importance sampling; otherwise NaN."""
        total, squares = self._weights
        sizes = np.full(len(total), np.nan)
        np.divide(total**2, squares, out=sizes, where=squares > 0)
        return sizes

    def _digest(self) -> None:
        if not (fresh := sum(map(len, self._fresh))):
            return
        rows = joined([*self._waiting, *self._fresh])
        grid = _Grid(rows, len(self.points), self.design.variance.block, fresh)
        a, b = grid.place[self.a], grid.place[self.b]
        pairs = np.flatnonzero((a >= 0) & (b >= 0) & self.design.paired)
        a, b = a[pairs], b[pairs]
        for name in self.design.indicators:
            tables = [grid.spread(values) for values in variables(self.design, rows, name)]
            valid = ~np.isnan(sum(tables[1:], tables[0]))
            self._means[name].add(grid.points, tables, valid & grid.fresh)
            if len(pairs):
                controls = [table[side] for table in tables[1:] for side in (a, b)]
                new = valid[a] & valid[b] & (grid.fresh[a] | grid.fresh[b])
                self._gaps[name].add(pairs, [tables[0][a] - tables[0][b], *controls], new)
        rivals_wait = self.design.paired and len(self.a) > 0
        self._waiting = [rows[grid.unfinished(self.last if rivals_wait else None)]]
        self._fresh = []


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
            self._blocks, self._column = first + np.arange(span), blocks - first
        else:
            self._blocks, self._column = np.unique(blocks, return_inverse=True)
        self._shape = len(self.points), len(self._blocks)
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

    def unfinished(self, last: NDArray[np.int64] | None) -> NDArray[np.intp]:
        """The rows of blocks that lack a trial: at their own point or, given `last`, at any."""
        if last is None:
            return np.flatnonzero(self._arrived.reshape(-1)[self._cell] < self._block)
        ended = np.searchsorted(np.sort(last), (self._blocks + 1) * self._block)
        lacking = self._arrived.sum(axis=0) < (len(last) - ended) * self._block
        return np.flatnonzero(lacking[self._column])

    def _sum(self, values: Floats | None) -> Floats:
        total = np.bincount(self._cell, values, self._shape[0] * self._shape[1])
        return np.reshape(total, self._shape)
