"""Stopping rules that depend on the results: a precision reached, or a comparison decided.

They are checked only at fixed trial numbers, and no trial past one starts before its check. So
they stop at the same trial whatever the number of workers, and again when a run is replayed.
"""

import math

import numpy as np

from tuiexp.design.indicator import Indicator
from tuiexp.design.status import OK
from tuiexp.stats.verdicts import SEQUENCE_FROM, UNDECIDED
from tuiexp.store.rows import Rows
from tuiexp.store.running_stats import RunningStats

_GROWTH = 1.1
_LEAST, _LEAST_IF_ROUGH = 30, 100
"""Observations before a precision is believed; more for timings and few-valued counts."""
_FEW_VALUES = 10


class Stopping:
    def __init__(self, stats: RunningStats, indicator: Indicator) -> None:
        self._stats, self._indicator, self._rules = stats, indicator, stats.design.stop
        self._block = stats.design.variance.block
        self.active = np.arange(len(stats.points), dtype=np.int32)
        """The points that are not settled."""
        first = SEQUENCE_FROM if self._rules.decided else _LEAST
        watching = self._rules.decided or self._rules.precision
        self.checkpoint = first * self._block if watching else np.iinfo(np.int64).max
        self._values: list[set[float]] = [set() for _ in stats.points if self._rules.precision]

    @property
    def due(self) -> bool:
        counts = self._stats.statuses[self.active].sum(axis=1)
        return bool(len(counts) and counts.min() >= self.checkpoint)

    def note(self, rows: Rows) -> None:
        if self._values and self.checkpoint <= _LEAST_IF_ROUGH * self._block:
            finished = rows[rows.status == OK]
            values = finished.columns[self._indicator.name].tolist()
            for point, value in zip(finished.point.tolist(), values, strict=True):
                if len(self._values[point]) <= _FEW_VALUES:
                    self._values[point].add(value)

    def check(self) -> None:
        """Settle what can be settled at this checkpoint, and move to the next."""
        stats = self._stats
        settled = np.zeros(len(stats.points), bool)
        if self._rules.precision:
            means = stats.means(self._indicator.name)
            rough = np.array([len(values) <= _FEW_VALUES for values in self._values])
            least = np.where(rough | self._indicator.timed, _LEAST_IF_ROUGH, _LEAST)
            narrow = means.half_width() <= self._rules.precision * np.abs(means.mean)
            settled |= (means.count >= least) & (means.variance > 0) & narrow
        if self._rules.decided and len(stats.a):
            undecided = stats.verdicts(self._indicator, fixed_size=False).verdict == UNDECIDED
            contested = np.zeros_like(settled)
            contested[stats.a[undecided]] = contested[stats.b[undecided]] = True
            settled |= ~contested
        stats.last[self.active[settled[self.active]]] = self.checkpoint
        self.active = self.active[~settled[self.active]]
        observations = self.checkpoint // self._block
        ahead = [least for least in (_LEAST, _LEAST_IF_ROUGH) if least > observations]
        self.checkpoint = min([math.ceil(observations * _GROWTH), *ahead]) * self._block
