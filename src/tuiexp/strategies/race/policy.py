"""When a race ends."""

import numpy as np

from tuiexp.comparison.contenders import in_pairs, unsettled
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.revisions.revision import is_history
from tuiexp.design.roles import group_points
from tuiexp.stats.sequences import SEQUENCE_FROM
from tuiexp.strategies.policy import Policy
from tuiexp.strategies.precision import LEAST_TRIALS, PRECISION

_WITHIN, _HISTORY_WITHIN = 0.05, 0.01
"""How well every mean must be known: in a race, and in a range of commits."""


class RacePolicy(Policy):
    """Ends the run once every comparison is decided and every mean is precise enough.

    A range of commits ends on precision alone, since most of its neighbours don't differ.
    """

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        self._history = is_history(self._design.program.revisions)
        block, self.min_rounds = self._design.variance.block, LEAST_TRIALS.get(self._design) or 0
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
        if not (unanswered := self._unanswered()).any():
            self._stop(~unanswered)
        elif self._design.program.benchmarks:  # each has only the rounds that it needs
            groups = group_points(self._design, self._stats.points, self._design.roles.rivals)
            self._choose(np.concatenate([one for one in groups if unanswered[one].any()]))
        self._advance()

    def _unanswered(self) -> Flags:
        """For each point, whether it needs more rounds."""
        means = self._stats.point_estimates(self._stats.watched).capped
        wanted = PRECISION.get(self._design) or (_HISTORY_WITHIN if self._history else _WITHIN)
        found = np.array(~means.is_within(wanted) & (means.count > 1))
        if not self._history and (comparison := self._stats.watched_comparison()):
            conclusive = comparison.conclusive
            found |= in_pairs(conclusive, unsettled(conclusive) & ~conclusive.verdicts.tied)
        return found
