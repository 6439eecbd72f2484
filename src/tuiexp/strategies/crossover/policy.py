"""`stop.crossover`: add levels around each crossing, until its interval is as narrow as asked."""

import math
from itertools import pairwise

import numpy as np

from tuiexp.comparison.crossings import RivalCurve, along_curves, levels_of, rival_curves
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.model import Point, Value
from tuiexp.stats.estimate import Floats
from tuiexp.stats.sequences import SEQUENCE_FROM
from tuiexp.strategies.crossover import CROSSOVER
from tuiexp.strategies.crossover.bracket import Bracket, rounded
from tuiexp.strategies.crossover.sentence import crossings_sentence
from tuiexp.strategies.policy import GROWTH, Policy
from tuiexp.strategies.precision.policy import MIN_TRIALS

_BESIDE_A_TIE = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4)
"""Where levels are tried between a tie and a decided level, as shares of the way."""


class CrossoverPolicy(Policy):
    """Runs the undecided levels until the rivals are seen to cross, and then closes in.

    The interval of a crossing runs between levels that are decided either way. A new level gets
    only rounds that come after it was chosen, so the choice can't bias its verdict.
    """

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        design = self._design
        self._along, self._share = design.roles.size or "", CROSSOVER.of(design)
        self._designed = design.factor(self._along).levels
        self._whole = all(isinstance(level, int) for level in self._designed)
        self.checkpoint = SEQUENCE_FROM * design.variance.block
        self._cap = design.trials
        self._expected = len(stats.points) * self.checkpoint
        """The run's trials once the present levels are decided. More levels may follow."""

    @property
    def cap(self) -> int:
        return self._cap

    @property
    def ending(self) -> str:
        within, (wanted, narrow) = f"within {100 * self._share:g}%", self._review()
        if wanted:
            return f"the cap on trials was reached before a crossover was known to {within}"
        if not narrow:
            return "the rivals don't cross at these levels"
        if all(narrow):
            return "the crossover is known as closely as asked"
        return f"the rivals are too alike near the crossover to place it {within}"

    @staticmethod
    def headline(comparison: Comparison, verdict: str, *, live: bool) -> str:
        along = comparison.rivals.layout.size
        return (along and crossings_sentence(along_curves(comparison), along)) or verdict

    def trials_left(self) -> int:
        return max(self._expected - int(self._stats.trials.sum()), len(self.active))

    def decide(self) -> None:
        wanted, _ = self._review()
        points, block = self._choose_levels(list(wanted)), self._design.variance.block
        if wanted:
            step = block * max(math.ceil(min(wanted.values()) * (GROWTH - 1)), SEQUENCE_FROM)
            counts = self._stats.trials
            self.checkpoint += step
            self._cap = self.start + self._design.trials - int(counts[points].max())
            needed = np.minimum(block * np.array(list(wanted.values())), self._design.trials)
            self._expected = int(counts.sum() + (needed - counts[points]).clip(min=step).sum())

    def _review(self) -> tuple[dict[Point, float], list[bool]]:
        """The points to run next, with about the rounds that each will have had when it is decided.

        Also, for each crossing, whether it is known closely enough.
        """
        wanted, narrow = dict[Point, float](), list[bool]()
        if not (comparison := self._stats.watched_comparison()):
            return wanted, narrow
        comparison = along_curves(comparison)
        verdicts, counts = comparison.verdicts, comparison.pairs.difference.count
        x = levels_of(comparison, self._along)
        undecided = verdicts.open & ~(verdicts.tied & (counts >= MIN_TRIALS))
        for curve in rival_curves(comparison, self._along):
            outside, levels = [pair for pair in curve.pairs if undecided[pair]], []
            for crossing in curve.crossings:
                first, last = map(curve.pairs.index, (crossing.before, crossing.after))
                pairs = np.array(curve.pairs[first : last + 1])
                outside = [pair for pair in outside if pair not in pairs]
                bracket = Bracket(comparison, pairs, x[pairs], undecided[pairs], whole=self._whole)
                narrow.append(bracket.is_within(self._share))
                if not narrow[-1]:
                    levels += bracket.next_levels(self._share)
            if not curve.crossings:
                levels = self._hiding_places(curve, x, counts, undecided)
            elif levels:  # another crossing may hide among the undecided levels
                levels += [(x[pair], counts[pair]) for pair in outside]
            for level, rounds in levels:
                wanted |= dict.fromkeys(self._points_at(comparison, curve, level), rounds)
        return wanted, narrow

    def _hiding_places(
        self, curve: RivalCurve, x: Floats, rounds: Floats, undecided: Flags
    ) -> list[tuple[float, float]]:
        """The levels to run for rivals that have not been seen to cross, with their rounds so far.

        They are the design's undecided levels, and some between a tie and a decided level, since a
        tie doesn't show who leads beside it. Those get a limited time, as they may be ties too.
        """
        designed = [pair for pair in curve.pairs if x[pair] in self._designed]
        tied = {pair for pair in designed if not undecided[pair] or rounds[pair] >= MIN_TRIALS}
        tied -= set(curve.decided)
        found = [(x[pair], rounds[pair]) for pair in designed if undecided[pair]]
        pair_at = {x[pair]: pair for pair in curve.pairs}
        for tie, lead in (*pairwise(designed), *pairwise(reversed(designed))):
            if tie in tied and lead in curve.decided:
                for level in self._between(x[tie], x[lead]):
                    if (pair := pair_at.get(level)) is None:
                        found.append((level, 0))
                    elif undecided[pair] and rounds[pair] < MIN_TRIALS:
                        found.append((level, rounds[pair]))
        return found

    def _between(self, tie: float, lead: float) -> list[float]:
        """Levels from a tie towards a decided level, closer together near the tie."""
        width = abs(lead - tie) * min(_BESIDE_A_TIE)
        levels = (tie + share * (lead - tie) for share in _BESIDE_A_TIE)
        return [rounded(level, width, whole=self._whole) for level in levels]

    def _points_at(self, comparison: Comparison, curve: RivalCurve, x: float) -> list[Point]:
        column, pair = self._design.factor_names.index(self._along), curve.pairs[0]
        new: Value = round(x) if self._whole else float(x)
        level = next((own for own in self._designed if own == x), new)
        rivals = (
            self._stats.points[side[pair]] for side in (comparison.pairs.a, comparison.pairs.b)
        )
        return [(*point[:column], level, *point[column + 1 :]) for point in rivals]
