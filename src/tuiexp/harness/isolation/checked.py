"""An untimed session that shares one process for as long as that changes no result.

Once the user's modules have changed, some trials are run again from the state after import. A
function that merely caches gives the same results, and goes on. Any other is isolated.
"""

import time
from collections import deque

from tuiexp.errors import RunError
from tuiexp.harness.batch import DEADLINE, DONE, STARTED, Batch, Outcome
from tuiexp.harness.isolation.module_state import ModuleState
from tuiexp.harness.isolation.trial import TrialByTrial, TrialResult, stored_result
from tuiexp.harness.session import Session

_FIRST_TRIALS, _FIRST_SECONDS = 16, 0.05
"""The first trials are checked one by one, until checking has taken this long."""
_SPARE_SECONDS, _CHECKING_SHARE = 0.15, 0.02
"""After that, a batch's last trial is checked while checks take no more than this."""
_REMEMBERED = 32
_AFFORDABLE_SLOWDOWN = 1.1


class CheckedSession(Session):
    """Runs trials in `session`, and checks them against `isolated`, which starts each afresh."""

    def __init__(self, session: Session, state: ModuleState, isolated: TrialByTrial) -> None:
        self._session, self._state, self._isolated = session, state, isolated
        self._changed = self._isolating = self._checked_a_repeat = False
        self._points: set[int] = set()
        self._trials, self._running_seconds, self._checking_seconds = 0, 0.0, 0.0
        self._unchecked: deque[tuple[Batch, TrialResult]] = deque(maxlen=_REMEMBERED)
        """Some trials that were handed over unchecked, after the state may have changed."""

    def run(self, batch: Batch, outcome: Outcome) -> None:
        progress = outcome.progress
        while (first := progress[DONE]) < len(batch) and not self.needs_new_worker:
            if first and time.monotonic_ns() > progress[DEADLINE]:
                return
            if self._isolating:
                self._isolated.run(batch, outcome)
                self.needs_new_worker = self._isolated.needs_new_worker
                return
            singly = self._trials < _FIRST_TRIALS and self._checking_seconds < _FIRST_SECONDS
            end = first + 1 if singly else len(batch)
            start = time.monotonic()
            self._session.run(batch[:end], outcome.first(end))
            seconds, done = time.monotonic() - start, progress[DONE]
            self._running_seconds += seconds
            self.needs_new_worker = self._session.needs_new_worker
            if done > first and not self.needs_new_worker:
                progress[DONE] = first  # they don't count if the worker is ended while checking
                valid = self._review(batch[first:done], outcome, first, seconds)
                progress[STARTED] = 0
                if valid:
                    progress[DONE] = done

    def close(self) -> None:
        self._isolated.close()

    def _review(self, trials: Batch, outcome: Outcome, first: int, seconds: float) -> bool:
        """Whether the results of the trials that have just run, from row `first`, can be kept."""
        start = time.monotonic()
        self._trials += len(trials)
        repeat = self._ends_with_repeat(trials)
        # The second trial is always checked, and so is the first return to a point.
        due = self._trials <= 2 or (repeat and not self._checked_a_repeat)
        allowed = _SPARE_SECONDS + _CHECKING_SHARE * self._running_seconds
        if not due and self._checking_seconds > allowed:
            self._unchecked.append(_finished(trials, len(trials) - 1, outcome, first))
            return True
        self._checked_a_repeat |= repeat
        # A lone trial that began from the state after import is right whatever it left.
        suspect = self._changed or len(trials) > 1 or bool(self._unchecked)
        self._changed = self._changed or self._state.changed()
        valid = True
        if not self._changed:
            self._unchecked.clear()
        elif suspect and self._isolated.can_start_afresh():
            valid = self._run_last_afresh(trials, outcome, first, seconds if repeat else 0)
        self._checking_seconds += time.monotonic() - start
        return valid

    def _ends_with_repeat(self, trials: Batch) -> bool:
        """Whether the last trial's point has run here before. In time, all are taken to have."""
        if self._checked_a_repeat:
            return True
        *earlier, last = trials.point
        self._points.update(earlier)
        repeat = last in self._points
        self._points.add(last)
        return repeat

    def _run_last_afresh(self, trials: Batch, outcome: Outcome, first: int, seconds: float) -> bool:
        """Whether the last trial gives the same result in isolation. If not, all are isolated.

        So they are if a lone trial takes little more than the `seconds` that it took here.
        """
        trial, shared = _finished(trials, len(trials) - 1, outcome, first)
        start = time.monotonic()
        valid = self._isolated.run_trial(trial, outcome).matches(shared)
        affordable = len(trials) == 1 and time.monotonic() - start < _AFFORDABLE_SLOWDOWN * seconds
        self._isolating = affordable or not valid
        self.needs_new_worker = self._isolated.needs_new_worker
        if not valid:
            self._require_earlier_trials_right(outcome)
        elif len(trials) > 1:
            self._unchecked.append(_finished(trials, len(trials) - 2, outcome, first))
        return valid

    def _require_earlier_trials_right(self, outcome: Outcome) -> None:
        for trial, kept in reversed(self._unchecked):
            if self._isolated.needs_new_worker:
                return
            fresh = self._isolated.run_trial(trial, outcome)
            # A function that is random in ways of its own never gives the same result twice.
            if not fresh.matches(kept) and fresh.matches(self._isolated.run_trial(trial, outcome)):
                raise RunError(
                    f"the result of trial {trial.trial[0]} depended on earlier trials, which "
                    "changed the function's module. Start a new run with 'timed = true' to "
                    "isolate each trial, or with 'keep_state = true' if they should share state."
                )


def _finished(trials: Batch, index: int, outcome: Outcome, first: int) -> tuple[Batch, TrialResult]:
    """One of the trials whose results begin at row `first`, with its result."""
    return trials[index : index + 1], stored_result(outcome, first + index)
