"""Noticing a trial that runs far longer than the others, as in an endless loop."""

import threading
from contextvars import ContextVar

_LEAST_SECONDS, _FACTOR = 5.0, 20
"""A trial is overdue after these seconds, and after this many times the longest finished one."""
_FIRST_SECONDS = 15.0
"""While no trial has finished, one is overdue after these seconds."""

Trial = tuple[int, int]
"""A point's index, and a trial's number."""


class LongTrials:
    """How long the trials of one pool have been running. Each worker's thread reports its own."""

    def __init__(self) -> None:
        self.any_finished = False
        self._longest = 0.0
        self._running: dict[int, tuple[Trial | None, float]] = {}

    def report(self, trial: Trial | None, seconds: float) -> None:
        before, lasted = self._running.get(threading.get_ident(), (None, 0.0))
        if trial != before:
            self._longest = max(self._longest, lasted)
        self.any_finished |= trial is None or before not in (None, trial)
        self._running[threading.get_ident()] = trial, seconds

    def overdue(self) -> Trial | None:
        least = _LEAST_SECONDS if self.any_finished else _FIRST_SECONDS
        limit = max(least, _FACTOR * self._longest)
        running = list(self._running.values())
        return min((trial for trial, seconds in running if trial and seconds > limit), default=None)


POOLS_TRIALS: ContextVar[LongTrials | None] = ContextVar("long_trials", default=None)
"""Those of the pool that this thread works for."""


def report_trial(trial: Trial | None, seconds: float = 0.0) -> None:
    """This thread's trial has run for so long. With None, its last one has ended."""
    if trials := POOLS_TRIALS.get():
        trials.report(trial, seconds)
