"""Running one trial in this process, and its result."""

import gc
import math
import mmap
import time
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from tuiexp.harness.batch import (
    DEADLINE,
    DONE,
    MEMORY_SLOTS,
    NO_DEADLINE,
    PROGRESS_BYTES,
    STARTED,
    Batch,
    Cell,
    Outcome,
    blank_outcome,
)
from tuiexp.harness.call_plan import PROFILE, REPEATED
from tuiexp.harness.isolation.module_state import ModuleState
from tuiexp.harness.job import Job
from tuiexp.harness.measured import RESIDENT
from tuiexp.harness.processes import memory_status
from tuiexp.harness.session import Call, Session
from tuiexp.harness.status import OK
from tuiexp.harness.total_memory import CallMemory
from tuiexp.harness.trace_buffer import Points, TraceBuffer

if TYPE_CHECKING:
    from tuiexp.harness.profiler import FunctionCost


@dataclass(frozen=True)
class TrialResult:
    """One row of an `Outcome`."""

    cells: list[Cell]
    status: int
    answer: bytes
    message: str
    call: Call
    trace: Points | None = None
    profile: "list[FunctionCost] | None" = None

    def store(self, outcome: Outcome, row: int) -> None:
        outcome.put_row(row, self.cells)
        outcome.status[row], outcome.answer_of(row)[:] = self.status, self.answer
        if self.status != OK:
            outcome.explain(row, self.message)
        if self.trace is not None:
            outcome.keep_trace(row, self.trace)
        if self.profile:
            outcome.report(PROFILE, self.profile)

    def matches(self, other: "TrialResult") -> bool:
        # Compared as text, NaN equals NaN.
        same_cells = repr(self.cells) == repr(other.cells)
        return same_cells and (self.status, self.answer) == (other.status, other.answer)


def stored_result(outcome: Outcome, row: int) -> TrialResult:
    """A copy of what an outcome holds of a row."""
    answer = bytes(outcome.answer_of(row))
    return TrialResult(outcome.cells(row), outcome.status[row], answer, "", Call(0.0))


class TrialRunner:
    """Runs batches of one trial in a session."""

    def __init__(self, job: Job, session: Session) -> None:
        self.job, self.session = job, session
        self.progress = memoryview(mmap.mmap(-1, PROGRESS_BYTES)).cast("q")
        """Where the session says when a call began. Forks share it with their parent."""
        self.trace = TraceBuffer() if job.trace else None
        """Where the call's trace grows. Forks share this too."""
        self.memory = CallMemory(self.progress[MEMORY_SLOTS])
        self.columns = {name: column for column, name in enumerate(job.indicators)}

    def once(self, trial: Batch) -> TrialResult:
        start = time.monotonic()
        result = self.result_of(partial(self.session.run, trial))
        return replace(result, call=self.session.last_call() or Call(time.monotonic() - start))

    def result_of(self, fill: Callable[[Outcome], None]) -> TrialResult:
        """What `fill` puts into an outcome of one row."""
        messages: dict[int, str] = {}
        traces: dict[int, Points] = {}
        blank = blank_outcome(1, len(self.columns), messages.__setitem__)
        self.progress[DONE], self.progress[DEADLINE] = 0, NO_DEADLINE
        fill(
            replace(blank, progress=self.progress, trace=self.trace, keep_trace=traces.__setitem__)
        )
        return replace(stored_result(blank, 0), message=messages.get(0, ""), trace=traces.get(0))

    def report_to(self, outcome: Outcome) -> None:
        """Let the process that watches this outcome time the calls out, and keep their traces."""
        self.progress, self.trace = outcome.nested_progress(), outcome.trace

    def first_call(self, trial: Batch) -> TrialResult:
        """The trial's own call, from which everything but a repeated call's time is taken."""
        if not self.job.keep_state:
            gc.collect()  # the garbage of the warm-up is not this call's to collect
        if trial.plan.profile:
            return self._profiled_call(trial)
        self.memory.begin()
        result = self.once(trial)
        if self.lacks(result, RESIDENT):
            peaks = *memory_status(b"VmHWM"), self.memory.peak(), self.memory.largest_child()
            self.fill(result, RESIDENT, max(peaks))
        self.memory.end()
        return result

    def _profiled_call(self, trial: Batch) -> TrialResult:
        from tuiexp.harness.profiler import Profiler

        if trial.plan.calls == REPEATED:
            self.once(trial)
        profiler = Profiler(self.job.directory)
        return replace(self.once(replace(trial, meter=profiler)), profile=profiler.costs())

    def counts(self, result: TrialResult) -> list[Cell]:
        """The indicators that the function reported itself."""
        return [result.cells[self.columns[name]] for name in self.session.counts]

    def fill(self, result: TrialResult, name: str, value: float) -> None:
        """Record a measurement, unless the program has reported its own under that name."""
        if self.lacks(result, name):
            result.cells[self.columns[name]] = value

    def lacks(self, result: TrialResult, name: str) -> bool:
        if name not in self.columns or result.status != OK:
            return False
        return isinstance(cell := result.cells[self.columns[name]], float) and math.isnan(cell)


class TrialByTrial(Session):
    """A session that runs another's trials one at a time, each in a way of its own."""

    def __init__(self, job: Job, session: Session, state: ModuleState) -> None:
        self._job, self._session, self._state = job, session, state
        self._runner = TrialRunner(job, session)

    def run(self, batch: Batch, outcome: Outcome) -> None:
        self._runner.memory = CallMemory(outcome.progress[MEMORY_SLOTS])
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
