"""The goal "bisect": trials go to the revisions that the search needs next."""

import numpy as np

from tuiexp.comparison.rows import Rows
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.stats.sequences import SEQUENCE_FROM
from tuiexp.store.trials import Trials
from tuiexp.strategies.bisection.search import CommitSearch, replayed
from tuiexp.strategies.bisection.sentence import METHOD, bisection_sentence
from tuiexp.strategies.policy import Finding, Policy

_DRIFT = "These means come from different steps of the search, so they may have drifted."
_PROBES = 3
"""The revisions that a step of the search times: both ends, and one between."""


class BisectionPolicy(Policy):
    """Follows a `CommitSearch`, stage by stage."""

    def __init__(self, stats: RunningStats) -> None:
        super().__init__(stats)
        self._search = CommitSearch(stats.design, stats.points, stats.indicators)
        self._follow()

    @property
    def ending(self) -> str:
        return "" if len(self.active) else "the search has ended"

    @staticmethod
    def finding(trials: Trials) -> Finding:
        search = replayed(trials.design, trials.points, trials.indicators, trials.rows)
        drifted = trials.design.timing.timed and search.steps_begun > 1
        found = [search.found.after] if search.found else []
        sentence = bisection_sentence(search, trials.design)
        return Finding(sentence, METHOD, found, (_DRIFT,) if drifted else ())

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
        self._search = self._search.following()
        self._follow()

    def _follow(self) -> None:
        search = self._search
        self._choose(np.array([] if search.ending else search.probes, np.intp))
        self.checkpoint = search.checkpoint
