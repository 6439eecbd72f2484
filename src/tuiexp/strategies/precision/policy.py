"""The stopping rules of [stop]: a precision reached, or a comparison decided."""

import numpy as np

from tuiexp.comparison.contenders import of_design_points, unsettled
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags, PointEstimates
from tuiexp.comparison.hypotheses.results import judge_running
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.stats.sequences import SEQUENCE_FROM
from tuiexp.strategies.policy import Policy
from tuiexp.strategies.precision import DECIDED, LEAST_TRIALS, PRECISION

MIN_TRIALS = 300
"""So many trials show a spike that comes once in a hundred, with a chance of 95%."""


class PrecisionPolicy(Policy):
    """Stops a point once its first indicator is precise enough, or its comparisons are decided."""

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        design, block = self._design, self._design.variance.block
        self._share, self._decided = PRECISION.get(design), DECIDED.of(design)
        self._least = max(-(-(LEAST_TRIALS.get(design) or MIN_TRIALS) // block), 2)
        """The observations that `precision` waits for."""
        firsts = (SEQUENCE_FROM, self._decided), (self._least, self._share)
        self.checkpoint = block * min(first for first, asked in firsts if asked)

    def has_fixed_size(self, planned: int) -> bool:
        return not self._decided and super().has_fixed_size(planned)

    def decide(self) -> None:
        name = self._stats.watched
        points = self._stats.point_estimates(name)
        if self._share:
            self._stop(self._precise(points, self._share))
        if self._decided and self._design.hypotheses:
            self._stop(~self._needed_by_hypotheses())
        elif self._decided and (
            found := self._stats.comparison(name, fixed_size=False, points=points)
        ):
            self._stop(~contested(found))
        self._advance(self._least, SEQUENCE_FROM)

    def _needed_by_hypotheses(self) -> Flags:
        """The points of every hypothesis go on while any is open, since a verdict may lapse."""
        results, needed = judge_running(self._stats), np.zeros(len(self._stats.points), bool)
        if any(result.open for result in results):
            needed[[p for result in results for case in result.cases for p in case.points]] = True
        return needed

    def _precise(self, points: PointEstimates, precision: float) -> Flags:
        means = points.means
        low, high = means.interval()
        return np.array((means.count >= self._least) & (high > low) & means.is_within(precision))


def contested(comparison: Comparison) -> Flags:
    """For each design point, whether it is part of a comparison that needs more trials."""
    conclusive = comparison.conclusive
    verdicts, pairs = conclusive.verdicts, unsettled(conclusive)
    found = np.zeros(len(conclusive.rivals.points), bool)
    found[verdicts.a[pairs]] = found[verdicts.b[pairs]] = True
    return of_design_points(conclusive, found)
