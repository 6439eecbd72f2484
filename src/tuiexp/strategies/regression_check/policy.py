"""When a regression check ends, and what it has shown."""

import numpy as np

from tuiexp.comparison.contenders import in_pairs
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.gate import (
    GateResult,
    checked_comparisons,
    conflicts,
    gate_result,
    undecided,
)
from tuiexp.comparison.running_stats import RunningStats, checked_names
from tuiexp.stats.sequences import LAST_LOOK_FROM
from tuiexp.strategies.race.policy import RacePolicy
from tuiexp.text import listing

_EARLY_LOOK = 6
"""The rounds after which a baseline that has finished none is not waited for."""
_AFTER_REGRESSION = 2
"""Once one benchmark is shown to be worse, the others get this many times its rounds in all."""


class RegressionPolicy(RacePolicy):
    """Ends the run once a rival is shown to be worse than the first, or none can be."""

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        if self._design.program.benchmarks:
            self.checkpoint = self._design.variance.block * max(LAST_LOOK_FROM, self.min_rounds)
        self._first_look, self._final_look = self.checkpoint, 0
        if self._design.has_limits:  # a baseline that hangs takes its whole limit in each round
            self.checkpoint = self._design.variance.block * max(_EARLY_LOOK, self.min_rounds)

    def decide(self) -> None:
        if self.start >= self._first_look or (
            self._baseline_hangs() and not self._unanswered().any()
        ):
            super().decide()
        else:
            self.checkpoint = self._first_look

    def _baseline_hangs(self) -> bool:
        checked = self._against_first()
        return bool(checked) and not checked[0].estimates.points.ok[checked[0].pairs.b].any()

    def has_fixed_size(self, planned: int) -> bool:
        """Only a run that ended before its first look, so that running out of time never passes."""
        return self.start < self._first_look

    @property
    def ending(self) -> str:
        if len(self.active) or not (checked := self._against_first()):
            return ""
        margin = checked[0].estimates.margin.describe(checked[0].estimates.indicator.unit)
        within = f"no rival is over {margin} worse than the first"
        passed = f"no regression: {within}"
        if files := listing(self.ambiguous_files, 3):
            passed = f"a regression is not excluded: {within}, but {files} may be the benchmark "
            passed += "and has changed. Say which it is, in benchmark_files or tested_files"
        return {
            GateResult.PASSED: passed,
            GateResult.REGRESSION: "a regression: a rival is worse than the first",
            GateResult.UNDECIDED: "a regression was neither shown nor excluded",
        }[gate_result(*checked)]

    def _against_first(self, *, baseline_ran: bool = False) -> list[Comparison]:
        """A comparison for each indicator that is checked."""
        names = checked_names(self._stats.indicators)
        each = (self._stats.comparison(name, fixed_size=False) for name in names)
        return checked_comparisons(each, baseline_ran=baseline_ran)

    def _unanswered(self) -> Flags:
        nothing = np.zeros(len(self._stats.points), bool)
        # More rounds would not help a baseline that always fails, whatever the cause.
        if not (checked := self._against_first(baseline_ran=True)) or conflicts(*checked):
            return nothing
        first = checked[0].conclusive
        rival, base, may_win = first.pairs.a, first.pairs.b, first.ranking.may_win
        compared = first.verdicts.blocked & (first.estimates.points.ok[base] > 0)
        hopeless = ~may_win[base] & (compared | ~may_win[rival])
        result = gate_result(*checked)
        if not self._design.program.benchmarks:
            return ~nothing if result == GateResult.UNDECIDED and not hopeless.any() else nothing
        if result == GateResult.REGRESSION:
            self._final_look = self._final_look or _AFTER_REGRESSION * self.start
            if self.start >= self._final_look:
                return nothing
        return in_pairs(first, undecided(*checked) & ~hopeless)
