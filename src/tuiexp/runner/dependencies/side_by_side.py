"""Noticing that trials disturb each other, and then letting only one task run at a time."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from tuiexp.design.indicator import MEASURED_BY_NAME
from tuiexp.runner.dependencies.attempts import Attempt
from tuiexp.runner.dependencies.call_log import Trace
from tuiexp.runner.dependencies.known_files import KnownFiles
from tuiexp.runner.dependencies.user_files import UserFiles
from tuiexp.runner.workers.task import TaskResult

CHECKED_TOGETHER = 4
_CHECKED_TRIALS, _CHECKING_SECONDS, _LONGEST_CHECKED_SECONDS = 12, 1.0, 30.0


class SideBySide:
    """Whether untimed trials may still run at the same time, and whose turn it is."""

    def __init__(self, files: UserFiles, known: KnownFiles, *, enabled: bool) -> None:
        self._files, self._known, self._enabled = files, known, enabled
        self.reason = ""
        """Why the trials run one at a time for the rest of the run, if they do."""
        self.workers: set[object] = set()
        """Those that have been given trials."""
        self._replaced: set[str] = set()
        self._trials_to_check, self._seconds_to_check = _CHECKED_TRIALS, _CHECKING_SECONDS
        self._turns = threading.Condition()
        self._running = self._waiting_alone = 0
        self._alone = False

    @property
    def checking(self) -> bool:
        """Whether trials that ran beside others are still to be repeated alone."""
        left = self._trials_to_check > 0 and self._seconds_to_check > 0
        return self._enabled and left and len(self.workers) > 1 and not self.reason

    def wants_check(self, result: TaskResult) -> bool:
        """Whether to repeat these trials, which ran beside others. If so, they are counted."""
        if not (self.checking and len(result.rows)):
            return False
        self._trials_to_check -= len(result.rows)
        self._seconds_to_check -= 0 if result.cold else result.seconds
        return result.seconds < _LONGEST_CHECKED_SECONDS

    def stop_checking(self) -> None:
        self._trials_to_check = 0

    @contextmanager
    def turn(self, *, alone: bool = False) -> Iterator[None]:
        """Wait until a task may run. One that is to run `alone` goes before the others."""
        with self._turns:
            self._waiting_alone += alone
            self._turns.wait_for(lambda: self._is_free(alone))
            self._waiting_alone -= alone
            self._running, self._alone = self._running + 1, alone
        try:
            yield
        finally:
            with self._turns:
                self._running, self._alone = self._running - 1, False
                self._turns.notify_all()

    def is_disturbed(self, attempt: Attempt, others: Sequence[Trace], *, can_trace: bool) -> bool:
        """Whether an attempt may have shared a file with `others`, which are under way."""
        if self._enabled and not self.reason:
            shared = self._shared(attempt, others) if can_trace else attempt.written
            if paths := sorted(filter(self._files.is_own, shared)):
                self.reason = f"they write to {self._known.states.name(paths[0])}"
        return bool(self.reason) and attempt.overlapped

    def _is_free(self, alone: bool) -> bool:
        if alone or self.reason:
            return not self._running
        return not (self._alone or self._waiting_alone)

    def _shared(self, attempt: Attempt, others: Sequence[Trace]) -> set[str]:
        """The files that two trials replace, or that one replaces while another uses them."""
        trace, shared = attempt.trace, set[str]()
        for uses in () if attempt.repeats else trace.trials:
            shared |= self._replaced & uses.replaced
            self._replaced |= uses.replaced
        (mine, used), (theirs, used_by_them) = (
            _replaced_and_used([trace]),
            _replaced_and_used(others),
        )
        return shared | (mine & used_by_them) | (theirs & used)


def _replaced_and_used(traces: Sequence[Trace]) -> tuple[set[str], set[str]]:
    trials = [uses for trace in traces for uses in trace.trials]
    replaced = set[str]().union(*(uses.replaced for uses in trials))
    return replaced, replaced.union(*(uses.opened for uses in trials))


def same_results(first: TaskResult, second: TaskResult) -> bool:
    """Whether the trials that both have run ended alike, with the same values."""
    count = min(len(first.rows), len(second.rows))
    one, other = first.rows[:count], second.rows[:count]
    return np.array_equal(one.status, other.status) and all(
        list(map(repr, cells.tolist())) == list(map(repr, other.columns[name].tolist()))
        for name, cells in one.columns.items()
        if name not in MEASURED_BY_NAME
    )
