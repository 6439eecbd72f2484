"""`stop.best`: race the rivals, and give no more trials to one that is beaten."""

import math

import numpy as np

from tuiexp.comparison.contenders import of_design_points, still_in, unbeaten, unsettled
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.roles import MIN_INSTANCES
from tuiexp.stats.groups import Indexes
from tuiexp.stats.sequences import SEQUENCE_FROM
from tuiexp.strategies.policy import GROWTH, Policy
from tuiexp.strategies.precision.policy import MIN_TRIALS
from tuiexp.strategies.shuffling import shuffled

_UNEQUAL_ROUNDS = "Dropped rivals ran fewer rounds, so go by the verdicts and not by the means."
_FIRST_LOOK = 10
"""No verdict that is watched can come sooner."""


class BestRivalPolicy(Policy):
    """Runs the unbeaten rivals, until one is left or the others are within the margin of the best.

    With enough instances, the first round goes instance by instance, in a shuffled order.
    """

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        self._turn = _instance_turns(stats)
        self._seen = MIN_INSTANCES
        """The points whose turn is under this have been reached."""
        self._choose(np.flatnonzero(self._turn < self._seen))
        self.checkpoint = self._design.variance.block * (1 if self._turn.any() else _FIRST_LOOK)
        self._contending = np.ones(len(stats.points), bool)

    @property
    def ending(self) -> str:
        if self._contenders().any():
            return "the cap on trials was reached before the best was found"
        return "the race is over"

    @staticmethod
    def headline(comparison: Comparison, verdict: str, *, live: bool) -> str:
        rivals, count = comparison.rivals, len(comparison.rivals.names)
        left = np.unique(rivals.rival[still_in(comparison)]).tolist()
        if len(left) == 1 and not live:
            return verdict
        if len(left) in (0, count):
            return f"{'All' if left else 'None of the'} {count:,} rivals are still in. {verdict}"
        return f"Still in, of {count:,} rivals: {rivals.listed(left, most=6)}. {verdict}"

    @staticmethod
    def cautions(comparison: Comparison) -> tuple[str, ...]:
        unequal = comparison.pairs.paired.any() and np.ptp(comparison.estimates.points.trials)
        return (_UNEQUAL_ROUNDS,) if unequal else ()

    @staticmethod
    def still_in(comparison: Comparison) -> Flags:
        return still_in(comparison)

    def trials_left(self) -> int:
        return int((self._design.trials - self._stats.trials[self._contending]).clip(min=0).sum())

    def decide(self) -> None:
        self._contending = self._contenders()
        waiting = self._contending & (self._stats.trials == 0)
        if waiting.any():
            if not (waiting & (self._turn < self._seen)).any():
                self._seen = max(math.ceil(self._seen * GROWTH), self._turn[waiting].min() + 1)
            self._choose(np.flatnonzero(waiting & (self._turn < self._seen)))
            self.start, self.checkpoint = 0, self._design.variance.block
        else:
            self._choose(np.flatnonzero(self._contending))
            self.start = self.checkpoint = self._stats.last_round
            self._advance(SEQUENCE_FROM)

    def _contenders(self) -> Flags:
        """Each setting's leader with the unbeaten points that it is not yet equivalent to."""
        if not (watched := self._stats.watched_comparison()):
            return np.zeros(len(self._stats.points), bool)
        comparison = watched.conclusive
        verdicts, setting = comparison.verdicts, comparison.rivals.setting
        left = unbeaten(comparison)
        order = np.lexsort((comparison.ranking.rank, ~left, setting))
        leading = np.zeros(len(left), bool)
        leading[order[np.unique(setting[order], return_index=True)[1]]] = True
        a, b = verdicts.a, verdicts.b
        alike = verdicts.tied & (self._stats.last_round >= MIN_TRIALS)
        deciding = unsettled(comparison) & ~alike & left[a] & left[b] & (leading[a] | leading[b])
        found = np.isin(np.arange(len(left)), [a[deciding], b[deciding]])
        found = of_design_points(comparison, found)
        if comparison.sample and comparison.sample.score.limit:
            # A timeout on an instance still to come can cost the leader its place in the score,
            # and so bring back a rival that it has beaten.
            found |= of_design_points(comparison, leading & left) & (self._stats.trials == 0)
        return found


def _instance_turns(stats: RunningStats) -> Indexes:
    """For each point, when its instance is first run. All are 0 if there are too few instances."""
    design, levels = stats.design, stats.design.instance_levels
    if not design.roles.instances or len(levels) < MIN_INSTANCES:
        return np.zeros(len(stats.points), np.intp)
    turns = {level: turn for turn, level in enumerate(shuffled(levels, f"{design.seed} race"))}
    column = design.factor_names.index(design.roles.instances)
    return np.array([turns[point[column]] for point in stats.points], np.intp)
