"""`stop.crossover`: add levels around each crossing, until its interval is as narrow as asked."""

import math

import numpy as np

from tuiexp.comparison.crossings import RivalCurve, along_curves, levels_of, rival_curves
from tuiexp.comparison.engine import Comparison
from tuiexp.design.model import Point, Value
from tuiexp.runner.policies.bracket import Bracket
from tuiexp.runner.policies.interface import GROWTH, Policy
from tuiexp.runner.policies.stopping_rules import MIN_TRIALS
from tuiexp.stats.sequences import SEQUENCE_FROM
from tuiexp.store.running_stats import RunningStats


class NarrowCrossover(Policy):
    """Runs the undecided levels until the rivals are seen to cross, and then closes in.

    The interval of a crossing runs between levels that are decided either way. A new level gets
    only rounds that come after it was chosen, so the choice can't bias its verdict.
    """

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        design = self._design
        self._along, self._share = design.roles.size or "", design.stop.crossover or 0.0
        self._whole = all(isinstance(level, int) for level in design.factor(self._along).levels)
        self.checkpoint = SEQUENCE_FROM * design.variance.block
        self._cap = design.trials
        self._narrow: list[bool] = []
        """For each crossing, whether it is known as closely as asked, or to one whole number."""

    @property
    def cap(self) -> int:
        return self._cap

    @property
    def ending(self) -> str:
        within = f"within {100 * self._share:g}%"
        if len(self.active):
            return f"the cap on trials was reached before a crossover was known to {within}"
        if not self._narrow:
            return "the rivals don't cross at these levels"
        if all(self._narrow):
            return "the crossover is known as closely as asked"
        return f"the rivals are too alike near the crossover to place it {within}"

    def trials_left(self) -> int:
        """Those of this stage, since nobody knows how many levels will follow."""
        return len(self.active) * (min(self.checkpoint, self._cap) - self.start)

    def decide(self) -> None:
        comparison, wanted, steps = self._stats.watched_comparison(), list[Point](), list[float]()
        self._narrow = []
        if comparison:
            comparison = along_curves(comparison)
            for curve in rival_curves(comparison, self._along):
                for level, needed in self._next_levels(comparison, curve):
                    wanted += self._points_at(comparison, curve, level)
                    steps.append(needed * (GROWTH - 1))
        self._choose_levels(wanted)
        if wanted:
            step = max(math.ceil(min(steps)), SEQUENCE_FROM)
            self.checkpoint += step * self._design.variance.block
            most = int(self._stats.trials[self.active].max())
            self._cap = self.start + self._design.trials - most

    def _next_levels(self, comparison: Comparison, curve: RivalCurve) -> list[tuple[float, float]]:
        """The levels to run next, each with about the number of rounds that it will have had."""
        verdicts, counts = comparison.verdicts, comparison.pairs.difference.count
        x = levels_of(comparison, self._along)
        undecided = verdicts.open & ~(verdicts.tied & (counts >= MIN_TRIALS))
        outside, found = [pair for pair in curve.pairs if undecided[pair]], []
        for crossing in curve.crossings:
            first, last = curve.pairs.index(crossing.before), curve.pairs.index(crossing.after)
            pairs = np.array(curve.pairs[first : last + 1])
            outside = [pair for pair in outside if pair not in pairs]
            bracket = Bracket(comparison, pairs, x[pairs], undecided[pairs], whole=self._whole)
            self._narrow.append(bracket.is_within(self._share))
            if not self._narrow[-1]:
                found += bracket.next_levels(self._share)
        if found or not curve.crossings:  # another crossing may hide among the undecided levels
            found += [(x[pair], counts[pair]) for pair in outside]
        return found

    def _points_at(self, comparison: Comparison, curve: RivalCurve, x: float) -> list[Point]:
        column, pair = self._design.factor_names.index(self._along), curve.pairs[0]
        designed = self._design.factor(self._along).levels
        new: Value = round(x) if self._whole else float(x)
        level = next((own for own in designed if own == x), new)
        rivals = (
            self._stats.points[side[pair]] for side in (comparison.pairs.a, comparison.pairs.b)
        )
        return [(*point[:column], level, *point[column + 1 :]) for point in rivals]
