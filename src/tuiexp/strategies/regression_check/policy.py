"""When a regression check ends, and what it has shown."""

from dataclasses import replace

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.gate import GateResult, gate_result
from tuiexp.strategies.race.policy import RacePolicy


class RegressionPolicy(RacePolicy):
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
