"""The stopping rules of a format-1 run, which resumes to the rows that its release would add."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from tuiexp.comparison.estimates import Flags
from tuiexp.design.roles import group_points
from tuiexp.design.status import OK
from tuiexp.runner.policies.interface import Policy
from tuiexp.stats.groups import Indexes
from tuiexp.stats.sequences import SEQUENCE_FROM, sequence_factor, sequence_p
from tuiexp.store.format_1 import rivals_factor
from tuiexp.store.rows import Rows
from tuiexp.store.running_stats import RunningStats

_LEAST, _LEAST_IF_ROUGH = 30, 100
"""Observations before a precision is believed; more for timings and few-valued counts."""
_FEW_VALUES = 10
_MAX_ALL_PAIRS = 8


class Format1Rules(Policy):
    """Student's intervals for `precision`, and the plain confidence sequence for `decided`."""

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        design = self._design
        self._indicator = stats.indicators[design.indicators[0]]
        self.checkpoint = (SEQUENCE_FROM if design.stop.decided else _LEAST) * design.variance.block
        self._values: list[set[float]] = [set() for _ in stats.points]
        self._a, self._b = self._pairs()
        textbook = replace(design, outputs=replace(design.outputs, interval="t"))
        own = {self._indicator.name: self._indicator}
        self._textbook = RunningStats(textbook, stats.points, own, (self._a, self._b))

    def note(self, rows: Rows) -> None:
        # Format 1 took a timeout's value as it was recorded, so none is marked for capping.
        self._textbook.add(replace(rows, status=np.full_like(rows.status, OK)))
        if self.checkpoint <= _LEAST_IF_ROUGH * self._design.variance.block:
            finished = rows[rows.status == OK]
            values = finished.columns[self._indicator.name].tolist()
            for point, value in zip(finished.point.tolist(), values, strict=True):
                if len(self._values[point]) <= _FEW_VALUES:
                    self._values[point].add(value)

    def decide(self) -> None:
        rules = self._design.stop
        if rules.precision:
            self._stop(self._precise(rules.precision))
        if rules.decided and len(self._a):
            undecided, contested = ~self._decided(), np.zeros(len(self._values), bool)
            contested[self._a[undecided]] = contested[self._b[undecided]] = True
            self._stop(~contested)
        self._advance(_LEAST, _LEAST_IF_ROUGH)
        self._textbook.expect(self.active)

    def _precise(self, precision: float) -> Flags:
        means = self._textbook.point_estimates(self._indicator.name).means
        rough = np.array([len(values) <= _FEW_VALUES for values in self._values])
        least = np.where(rough | self._indicator.timed, _LEAST_IF_ROUGH, _LEAST)
        narrow = means.half_width() <= precision * np.abs(means.mean)
        return np.array((means.count >= least) & (means.variance > 0) & narrow)

    def _decided(self) -> Flags:
        """For each pair, whether it is won or equivalent, and by rivals whose trials all ended."""
        outputs, a, b = self._design.outputs, self._a, self._b
        complete = self._stats.point_estimates(self._indicator.name).complete
        gaps = self._textbook.pair_estimates(self._indicator.name, a, b).difference
        alpha, size, constant = outputs.alpha / len(a), np.abs(gaps.mean), gaps.error == 0
        unanimous = 2.0 ** (1 - np.minimum(gaps.count, 1000)) < alpha
        with np.errstate(all="ignore"):
            significant = sequence_p(size / gaps.error, gaps.count, alpha) < alpha
        won = (
            np.where(constant, unanimous, significant) & (size > 0) & (gaps.count >= SEQUENCE_FROM)
        )
        equivalent = np.zeros(len(a), bool)
        if isinstance(outputs.margin, int | float):
            reach = gaps.error * sequence_factor(gaps.count, alpha)
            equivalent = (size + reach < outputs.margin) & (~constant | unanimous)
        both_complete = complete[a] & complete[b]
        winner = np.where((gaps.mean < 0) == (self._indicator.better == "lower"), a, b)
        winner_complete = complete[winner] & (self._indicator.better is not None)
        return np.array(
            np.where(equivalent, both_complete, won & (both_complete | winner_complete))
        )

    def _pairs(self) -> tuple[Indexes, Indexes]:
        """All pairs that differ in one factor or, of many rivals, each with the first."""
        design, points = self._design, self._stats.points
        pairs: list[tuple[int, int]] = []
        if factor := rivals_factor(design):
            column, levels = design.factor_names.index(factor), design.factor(factor).levels
            for group in group_points(design, points, [factor]):
                if len(levels) <= _MAX_ALL_PAIRS:
                    pairs += combinations(group, 2)
                else:
                    firsts = [point for point in group if points[point][column] == levels[0]]
                    pairs += [(a, b) for b in firsts for a in group if a != b]
        a, b = np.array(pairs, np.intp).reshape(-1, 2).T
        return a, b
