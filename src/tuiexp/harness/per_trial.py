"""A session that calls a Python function for each trial."""

import os
import reprlib
import sys
from collections.abc import Callable, Mapping
from functools import partial
from time import monotonic_ns
from typing import Any, NoReturn

from tuiexp.harness.answers import as_answer
from tuiexp.harness.batch import DEADLINE, DONE, STARTED, Batch, Outcome, Settings
from tuiexp.harness.compile_watch import CompileWatch
from tuiexp.harness.counters import available_counters
from tuiexp.harness.exceeded import ExceededLimit, exceeded_limit, memout
from tuiexp.harness.job import Job
from tuiexp.harness.measured import CLOCKS, CPU, WALL
from tuiexp.harness.processes import flush, memory_status
from tuiexp.harness.results import EXACT_LIMIT, UNFILLED, Outputs, lookup
from tuiexp.harness.session import Call, Session
from tuiexp.harness.stopwatch import Reading, Stopwatch, finish, is_lazy
from tuiexp.harness.tracebacks import describe_exception
from tuiexp.harness.tracing import FunctionTracer

Trial = Callable[[Settings, Any], Any]
_NOTHING_MEASURED: Mapping[str, float] = {}
_pids = [os.getpid()]
"""It ends with this process's. A system call would be a large part of a trivial trial's cost."""
os.register_at_fork(after_in_child=lambda: _pids.append(os.getpid()))


class PerTrialSession(Session):
    """`trial(settings, rng)` returns its indicators by name, or the one that was asked for.

    The call is timed, unless the result has times of its own. An exception fails that trial.
    """

    def __init__(self, job: Job, trial: Trial, wanted: Outputs) -> None:
        self._job, self._trial, self._wanted = job, trial, wanted
        self.counts = [name for name in wanted.reported if name in job.indicators]
        self._keep_items = bool(wanted.reported or job.trace)
        counters = available_counters(job.indicators)
        self._stopwatch = Stopwatch(counters, keep_items=self._keep_items)
        clocked = job.timed or {*CLOCKS} & {*job.indicators}
        self._limited = bool(job.limits.cpu_limit or job.limits.memory_limit)
        self._measuring = bool(clocked or counters or job.trace or self._limited)
        self._compiling = CompileWatch()
        self._tracer = job.trace and FunctionTracer(job.trace, wanted, self._compiling)
        self._reading: Reading | None = None
        self._times_itself, self._pid = False, 0

    def call(self, batch: Batch, row: int) -> "partial[Any]":
        """The row's trial, with everything done that shouldn't be timed."""
        from tuiexp.harness.generators import new_generator

        return partial(self._trial, batch.settings(row), new_generator(batch.key[row]))

    def untimed_calls(self, batch: Batch) -> Callable[[int], Any]:
        """A function that makes a row's `call`, without the cost of preparing it for a clock."""
        from tuiexp.harness.generators import row_generators

        trial, generator = self._trial, row_generators(batch.key)
        return lambda row: trial(batch.settings(row), generator(row))

    def run(self, batch: Batch, outcome: Outcome) -> None:
        self._reading, self._pid, progress = None, _pids[-1], outcome.progress
        if self._tracer and outcome.trace:
            self._tracer.buffer = outcome.trace
        run_rows: Callable[[Outcome], None] = partial(self._measure_rows, batch)
        if not (self._measuring or batch.meter or self.echo):
            run_rows = partial(self._count_rows, self.untimed_calls(batch))
        with self._compiling.watching(outcome):
            while True:
                try:
                    return run_rows(outcome)
                except (Exception, SystemExit) as error:
                    self._end_if_forked(error)
                    record_exception(self._job, error, outcome, progress[DONE])
                    progress[DONE], progress[STARTED] = progress[DONE] + 1, 0
                    if isinstance(error, MemoryError):  # what it took may never be given back
                        self.needs_new_worker = True
                        return None

    def last_call(self) -> Call | None:
        if not (reading := self._reading):
            return None
        return Call(*self._less_compiling(reading), reading.page_faults)

    def _count_rows(self, call: Callable[[int], Any], outcome: Outcome) -> None:
        wanted, pid, values = self._wanted, self._pid, outcome.values
        one_number = len(wanted.indicators) == len(wanted.reported) == 1 and not wanted.agree
        numbers, lowest = (float, int) if one_number else (), -EXACT_LIMIT
        progress, clock, deadline = outcome.progress, monotonic_ns, outcome.progress[DEADLINE]
        # This is `outcome.rows()` written out, since a generator would be felt in a trivial trial.
        for row in range(progress[DONE], len(outcome.status)):
            progress[STARTED] = now = clock()
            if now > deadline and row:
                break
            result = call(row)
            if _pids[-1] != pid:
                _end_users_fork(None)
            if type(result) in numbers and lowest <= result <= EXACT_LIMIT:
                values[row] = result
            else:
                if type(result) is not dict and is_lazy(result):
                    result, _ = finish(result, keep_items=self._keep_items)
                self._store(self._outputs(result), _NOTHING_MEASURED, row, outcome)
            progress[DONE] = row + 1
        progress[STARTED] = 0

    def _outputs(self, result: Any) -> Mapping[str, Any]:
        """What a call's result reports, by name."""
        return result if type(result) is dict else self._wanted.by_name(result)

    def _measure_rows(self, batch: Batch, outcome: Outcome) -> None:
        job = self._job
        for row in outcome.rows():
            outputs, reading = self._timed_call(batch, row)
            # Compiling can be taken off only the times that are measured here.
            if (
                self._compiling.wall_seconds
                and job.timed
                and (self._times_itself or job.keep_state)
            ):
                outcome.progress[STARTED] = monotonic_ns()
                outputs, reading = self._timed_call(batch, row)
            self._reading = reading
            wall, cpu = self._less_compiling(reading)
            if self._limited and (exceeded := self._exceeded(wall, cpu)):
                exceeded.record(job.indicators, outcome, row)
                continue
            self._store(outputs, {WALL: wall, CPU: cpu, **reading.counts}, row, outcome)
            if self._tracer:
                outcome.keep_trace(row, self._tracer.buffer.take())

    def _less_compiling(self, reading: Reading) -> tuple[float, float]:
        return (
            max(reading.wall_seconds - self._compiling.wall_seconds, 0),
            max(reading.cpu_seconds - self._compiling.cpu_seconds, 0),
        )

    def _exceeded(self, wall: float, cpu: float) -> ExceededLimit | None:
        """The limit on CPU time that a finished call has passed between two samples, if any.

        For the limit on memory it raises MemoryError, since the process must then be replaced.
        """
        limits = self._job.limits
        if limits.memory_limit and memory_status(b"VmHWM")[0] > limits.memory_limit:
            raise MemoryError
        return exceeded_limit(limits, wall, cpu, 0)

    def _timed_call(self, batch: Batch, row: int) -> tuple[Mapping[str, Any], Reading]:
        call = self.call(batch, row)
        if self._tracer:
            call = partial(self._tracer.follow, call)
        self._compiling.reset()
        self._stopwatch.prepare()
        with batch.metered():
            result, reading = self._stopwatch.time(
                batch.meter.around(call) if batch.meter else call
            )
        self._end_if_forked()
        if self.echo and self._job.users_code:
            flush([sys.stdout])
            print("returned", _abridged(result), file=sys.stderr)
        outputs = self._tracer.outputs(result) if self._tracer else self._outputs(result)
        self._times_itself = self._wanted.has_own_time(outputs)
        return outputs, reading

    def _end_if_forked(self, error: BaseException | None = None) -> None:
        if _pids[-1] != self._pid:
            _end_users_fork(error)

    def _store(
        self, outputs: Mapping[str, Any], measured: Mapping[str, float], row: int, outcome: Outcome
    ) -> None:
        wanted = self._wanted
        for column, name in enumerate(wanted.indicators):
            if (value := wanted.value(outputs, name, measured)) is not UNFILLED:
                wanted.store(outcome, row, column, value)
        if wanted.answer:
            outcome.answer(row, as_answer(lookup(outputs, wanted.answer)), wanted.tolerance)


def _end_users_fork(error: BaseException | None) -> NoReturn:
    """End a process that the function forked, as Python would, before it can record a result."""
    code = error.code if isinstance(error, SystemExit) else error
    if not isinstance(code, int | None):
        print(code, file=sys.stderr)
    os._exit(code or 0 if isinstance(code, int | None) else 1)


def record_exception(job: Job, error: BaseException, outcome: Outcome, row: int) -> None:
    """Mark a trial failed or, if it lacked memory under a memory limit, a memout."""
    if job.limits.memory_limit and isinstance(error, MemoryError):
        memout(job.limits).record(job.indicators, outcome, row)
    else:
        outcome.fail(row, describe_exception(error))


def _abridged(result: object) -> str:
    """A result as a short text. numba's dicts would show their type in place of their entries."""
    short = reprlib.Repr()
    short.maxdict, short.maxother = 10, 200
    return short.repr(dict(result) if isinstance(result, Mapping) else result)
