"""The goal "bisect": trials go to the revisions that the search needs next."""

import numpy as np

from tuiexp.runner.policies.interface import Policy
from tuiexp.stats.sequences import SEQUENCE_FROM
from tuiexp.store.bisection import Bisection
from tuiexp.store.rows import Rows
from tuiexp.store.running_stats import RunningStats

_PROBES = 3
"""The revisions that a step of the search times: both ends, and one between."""


class BisectionPolicy(Policy):
    """Follows a `Bisection`, stage by stage."""

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        self._search = Bisection(stats.design, stats.points, stats.indicators)
        self._follow()

    @property
    def ending(self) -> str:
        return "" if len(self.active) else "the search has ended"

    def has_fixed_size(self, planned: int) -> bool:
        return False

    def trials_left(self) -> int:
        """Those of this stage, and a guess for the steps that follow."""
        search, rounds = self._search, self._stats.last_round
        in_stage = max(self.checkpoint - rounds, 0) * len(self.active)
        each = _PROBES * max(rounds // search.steps_begun, SEQUENCE_FROM)
        return in_stage + search.steps_left * each

    def note(self, rows: Rows) -> None:
        self._search.add(rows)

    def decide(self) -> None:
        self._search.decide()
        self._follow()

    def _follow(self) -> None:
        search = self._search
        self._choose(np.array([] if search.ending else search.probes, np.intp))
        self.checkpoint = search.checkpoint
