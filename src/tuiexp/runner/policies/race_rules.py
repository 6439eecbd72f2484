"""The goals "race" and "regression": all points run together until one question is answered."""

from dataclasses import replace

import numpy as np

from tuiexp.comparison.gate import GateResult, gate_result
from tuiexp.comparison.racing import unsettled
from tuiexp.runner.policies.interface import Policy
from tuiexp.stats.sequences import SEQUENCE_FROM
from tuiexp.store.running_stats import RunningStats

PRECISION = 0.05


class RaceRules(Policy):
    """Ends the run once every comparison is decided and every mean is precise enough."""

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        block, self.min_rounds = self._design.variance.block, self._design.stop.min_trials or 0
        self.checkpoint = block * max(SEQUENCE_FROM, -(-self.min_rounds // block))

    @property
    def ending(self) -> str:
        return "" if len(self.active) else "the question was answered"

    def has_fixed_size(self, planned: int) -> bool:
        """A run that ends before the first checkpoint was never tested along the way."""
        return self.start == 0

    def decide(self) -> None:
        if self._answered():
            self._stop(np.ones(len(self._stats.points), bool))
        self._advance()

    def _answered(self) -> bool:
        means = self._stats.point_estimates(self._stats.watched).capped
        low, high = means.interval()
        reach = np.maximum(means.mean - low, high - means.mean)
        if (reach > (self._design.stop.precision or PRECISION) * np.abs(means.mean)).any():
            return False
        if not (comparison := self._stats.watched_comparison()):
            return True
        conclusive = comparison.conclusive
        return not (unsettled(conclusive) & ~conclusive.verdicts.tied).any()


class RegressionGate(RaceRules):
    """Ends the run once a rival is shown to be worse than the first, or none can be."""

    def _answered(self) -> bool:
        if not (comparison := self._stats.watched_comparison()):
            return True
        comparison = replace(comparison, baseline=0)
        without_baseline = not comparison.estimates.points.may_win[comparison.pairs.b].all()
        return without_baseline or gate_result(comparison) != GateResult.UNDECIDED
