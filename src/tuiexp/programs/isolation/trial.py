"""One trial, in the process that runs it: the warm-up, the call, and the loop for a short one."""

import gc
import mmap
import time
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.indicator import CLOCKED, LOOPS, MAX_RSS
from tuiexp.design.model import Design
from tuiexp.design.status import OK
from tuiexp.programs.batch import DEADLINE, DONE, STARTED, Batch, Outcome, blank_outcome
from tuiexp.programs.interface import Call, Session
from tuiexp.programs.isolation.module_state import ModuleState
from tuiexp.programs.processes import memory_status
from tuiexp.programs.trace_buffer import Points, TraceBuffer
from tuiexp.programs.words import HOLDS_WORD

LOOP_SECONDS = 0.002
"""A shorter call is repeated until the calls together take about this long.

A new process is slower for its first millisecond, until the caches and branch predictor are warm.
"""
_MAX_CALIBRATION_LOOPS = 1000


@dataclass(frozen=True)
class TrialResult:
    """One row of an `Outcome`."""

    values: NDArray[np.float64]
    words: NDArray[np.bytes_]
    status: int
    answer: bytes
    message: str
    call: Call
    trace: Points | None = None

    def store(self, outcome: Outcome, row: int) -> None:
        outcome.values[row], outcome.status[row] = self.values, self.status
        outcome.words[row], outcome.answers[row] = self.words, self.answer
        if self.status != OK:
            outcome.explain(row, self.message)
        if self.trace is not None:
            outcome.keep_trace(row, self.trace)

    def matches(self, other: "TrialResult") -> bool:
        same_values = np.array_equal(self.values, other.values, equal_nan=True)
        same_words = np.array_equal(self.words, other.words)
        return (
            same_values
            and same_words
            and (self.status, self.answer) == (other.status, other.answer)
        )


def stored_result(outcome: Outcome, row: int) -> TrialResult:
    """A copy of what an outcome's arrays hold of a row."""
    values, status = outcome.values[row].copy(), int(outcome.status[row])
    words = np.where(values == HOLDS_WORD, outcome.words[row], b"")
    return TrialResult(values, words, status, bytes(outcome.answers[row]), "", Call(0.0))


class TrialRunner:
    """Runs batches of one trial in a session."""

    def __init__(self, design: Design, session: Session) -> None:
        self._design, self._session = design, session
        self.progress: NDArray[np.int64] = np.frombuffer(mmap.mmap(-1, 64), np.int64)
        """Where the session says when a call began. Forks share it with their parent."""
        self.trace = TraceBuffer() if design.trace else None
        """Where the call's trace grows. Forks share this too."""
        self.columns = {name: column for column, name in enumerate(design.indicators)}

    def once(self, trial: Batch) -> TrialResult:
        start = time.monotonic()
        result = self.result_of(partial(self._session.run, trial))
        return replace(result, call=self._session.last_call() or Call(time.monotonic() - start))

    def result_of(self, fill: Callable[[Outcome], None]) -> TrialResult:
        """What `fill` puts into an outcome of one row."""
        messages: dict[int, str] = {}
        traces: dict[int, Points] = {}
        blank = blank_outcome(1, len(self.columns), messages.__setitem__)
        self.progress[DONE], self.progress[DEADLINE] = 0, blank.progress[DEADLINE]
        fill(
            replace(blank, progress=self.progress, trace=self.trace, keep_trace=traces.__setitem__)
        )
        return replace(stored_result(blank, 0), message=messages.get(0, ""), trace=traces.get(0))

    def report_to(self, outcome: Outcome) -> None:
        """Let the process that watches this outcome time the calls out, and keep their traces."""
        self.progress, self.trace = outcome.nested_progress(), outcome.trace

    def single(self, trial: Batch) -> TrialResult:
        """The trial's own call, from which all but a looped time is taken."""
        if not self._design.timing.keep_state:
            gc.collect()  # the garbage of the warm-up is not this call's to collect
        result = self.once(trial)
        if self.lacks(result, MAX_RSS.name):
            self.fill(result, MAX_RSS.name, *memory_status(b"VmHWM"))
        return result

    def looped(self, trial: Batch, single: TrialResult, changed: Callable[[], bool]) -> TrialResult:
        """The result with the time of one call in a loop, if the call is short and repeatable.

        `changed` tells whether the single call changed the user's modules.
        """
        design, loops = self._design, 1
        short = (
            design.timing.loops > 1
            if design.timing.loops
            else single.call.seconds < LOOP_SECONDS / 2
        )
        if (
            design.timing.timed
            and short
            and single.status == OK
            and (most := self._session.most_loops()) > 1
        ):
            forced = design.timing.keep_state and design.timing.loops
            if forced or not changed():
                loops = design.timing.loops or self._calibrated(trial, single, most)
        if loops > 1:
            repeated = self.once(replace(trial, loops=loops))
            if repeated.status == OK:
                clocks = [self.columns[name] for name in CLOCKED if name in self.columns]
                single.values[clocks] = repeated.values[clocks]
            else:
                loops = 1
        self.fill(single, LOOPS.name, loops)
        return single

    def fill(self, result: TrialResult, name: str, value: float) -> None:
        """Record a measurement, unless the program has reported its own under that name."""
        if self.lacks(result, name):
            result.values[self.columns[name]] = value

    def lacks(self, result: TrialResult, name: str) -> bool:
        asked = name in self.columns and result.status == OK
        return asked and bool(np.isnan(result.values[self.columns[name]]))

    def _calibrated(self, trial: Batch, single: TrialResult, most: int) -> int:
        """The number of calls to loop. A first call is slow, so an untimed loop comes first."""

        def fitting(call: Call) -> int:
            return min(max(int(LOOP_SECONDS / max(call.seconds, 1e-9)), 1), most)

        loops = min(fitting(single.call), _MAX_CALIBRATION_LOOPS)
        pilot = self.once(replace(trial, loops=max(loops, 2)))
        if pilot.status == OK and fitting(pilot.call) > _MAX_CALIBRATION_LOOPS:
            # That loop was too short to warm the process.
            pilot = self.once(replace(trial, loops=fitting(pilot.call)))
        worthwhile = pilot.status == OK and pilot.call.seconds <= self._session.longest_looped
        return fitting(pilot.call) if worthwhile else 1


class TrialByTrial(Session):
    """A session that runs another's trials one at a time, each in a way of its own."""

    def __init__(self, design: Design, session: Session, state: ModuleState) -> None:
        self._design, self._session, self._state = design, session, state
        self._runner = TrialRunner(design, session)
        self.imported = session.imported

    def run(self, batch: Batch, outcome: Outcome) -> None:
        for row in outcome.rows():
            outcome.progress[STARTED] = 0  # the timeout is for calls, not for what lies between
            run = self.warm_up if batch.trial[row] == 0 else self.run_trial
            run(batch[row : row + 1], outcome).store(outcome, row)
            if self.needs_new_worker:
                outcome.progress[DONE] = row + 1
                return

    @abstractmethod
    def run_trial(self, trial: Batch, outcome: Outcome) -> TrialResult:
        """The result of a batch of one trial. `outcome` is that of the whole batch."""

    def warm_up(self, trial: Batch, outcome: Outcome) -> TrialResult:
        return self.run_trial(trial, outcome)

    def can_start_afresh(self) -> bool:
        """Whether a trial run now would find the modules as they were after import."""
        return True

    def close(self) -> None:
        self._session.close()
