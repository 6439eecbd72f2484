"""The goals "race" and "regression": all points run together until one question is answered."""

from dataclasses import replace

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.gate import GateResult, gate_result
from tuiexp.comparison.racing import unsettled
from tuiexp.design.revisions import is_history
from tuiexp.runner.policies.interface import Policy
from tuiexp.stats.sequences import SEQUENCE_FROM
from tuiexp.store.running_stats import RunningStats

PRECISION, HISTORY_PRECISION = 0.05, 0.01
"""How well every mean must be known: in a race, and in a range of commits."""


class RaceRules(Policy):
    """Ends the run once every comparison is decided and every mean is precise enough.

    A range of commits ends on precision alone, since most of its neighbours don't differ.
    """

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        self._history = is_history(self._design.program.revisions)
        block, self.min_rounds = self._design.variance.block, self._design.stop.min_trials or 0
        self.checkpoint = block * max(SEQUENCE_FROM, -(-self.min_rounds // block))

    @property
    def ending(self) -> str:
        if len(self.active):
            return ""
        return "every mean is precise enough" if self._history else "the race is decided"

    def has_fixed_size(self, planned: int) -> bool:
        """Whether something other than its verdicts ended the run, such as the time.

        This is the rule of Haybittle and Peto: the looks along the way use a confidence sequence,
        which is so strict that they add little to the error rate of the last, ordinary test.
        """
        return self._history or len(self.active) > 0

    def decide(self) -> None:
        if self._answered():
            self._stop(np.ones(len(self._stats.points), bool))
        self._advance()

    def _answered(self) -> bool:
        means = self._stats.point_estimates(self._stats.watched).capped
        low, high = means.interval()
        reach = np.maximum(means.mean - low, high - means.mean)
        wanted = self._design.stop.precision or (HISTORY_PRECISION if self._history else PRECISION)
        if (reach > wanted * np.abs(means.mean)).any():
            return False
        if self._history or not (comparison := self._stats.watched_comparison()):
            return True
        conclusive = comparison.conclusive
        return not (unsettled(conclusive) & ~conclusive.verdicts.tied).any()


class RegressionGate(RaceRules):
    """Ends the run once a rival is shown to be worse than the first, or none can be."""

    def has_fixed_size(self, planned: int) -> bool:
        """Only a run that ended before its first look, so that running out of time never passes."""
        return self.start == 0

    @property
    def ending(self) -> str:
        if len(self.active) or not (comparison := self._against_first()):
            return ""
        margin = comparison.estimates.margin.describe(comparison.estimates.indicator.unit)
        return {
            GateResult.PASSED: f"no regression: no rival is over {margin} worse than the first",
            GateResult.REGRESSION: "a regression: a rival is worse than the first",
            GateResult.UNDECIDED: "a regression was neither shown nor excluded",
        }[gate_result(comparison)]

    def _against_first(self) -> Comparison | None:
        comparison = self._stats.watched_comparison()
        return replace(comparison, baseline=0) if comparison else None

    def _answered(self) -> bool:
        if not (comparison := self._against_first()):
            return True
        without_baseline = not comparison.estimates.points.may_win[comparison.pairs.b].all()
        return without_baseline or gate_result(comparison) != GateResult.UNDECIDED
