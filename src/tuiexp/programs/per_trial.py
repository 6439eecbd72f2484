"""A session that calls a Python function for each trial."""

import os
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from tuiexp.design.indicator import CLOCKED, CPU_TIME, WALL_TIME
from tuiexp.design.model import Argument, Design
from tuiexp.programs.answers import as_answer
from tuiexp.programs.batch import DONE, STARTED, Batch, Outcome
from tuiexp.programs.compile_watch import CompileWatch
from tuiexp.programs.counters import COUNTER_NAMES, available_counters
from tuiexp.programs.exceeded import ExceededLimit, exceeded_limit, memout
from tuiexp.programs.generators import generator, generator_seeds
from tuiexp.programs.interface import Call, Session
from tuiexp.programs.processes import memory_status
from tuiexp.programs.results import PLAIN_NUMBERS, UNFILLED, FunctionOutputs, TrialError, lookup
from tuiexp.programs.stopwatch import Reading, Stopwatch, finish, is_lazy
from tuiexp.programs.tracing import FunctionTracer

Trial = Callable[[Mapping[str, Argument], np.random.Generator], Any]
_PACKAGE = str(Path(__file__).parent.parent)
_NOTHING_MEASURED: Mapping[str, float] = {}
_pid = cache(os.getpid)  # a system call would be a large part of a trivial trial's cost
os.register_at_fork(after_in_child=_pid.cache_clear)


class PerTrialSession(Session):
    """`trial(settings, rng)` returns its indicators by name, or the one that was asked for.

    The call is timed, unless the result has times of its own. An exception fails that trial.
    """

    def __init__(self, design: Design, trial: Trial, wanted: FunctionOutputs | None = None) -> None:
        self._design, self._trial = design, trial
        self._wanted = wanted or FunctionOutputs(design)
        self._keep_items = bool(self._wanted.reported or design.trace)
        counters = available_counters(name for name in design.indicators if name in COUNTER_NAMES)
        self._stopwatch = Stopwatch(counters, keep_items=self._keep_items)
        clocked = design.timing.timed or {*CLOCKED} & {*design.indicators}
        self._limited = bool(design.limits.cpu_limit or design.limits.memory_limit)
        self._measuring = bool(clocked or counters or design.trace or self._limited)
        self._compiling = CompileWatch()
        self._tracer = design.trace and FunctionTracer(design, design.trace, self._compiling)
        self._reading: Reading | None = None
        self._times_itself, self._pid = False, 0
        self._one_number = (
            len(design.indicators) == len(self._wanted.reported) == 1 and not design.checks.agree
        )

    def call(self, batch: Batch, row: int, rng_seed: bytes) -> "partial[Any]":
        """The row's trial, with everything done that shouldn't be timed."""
        return partial(self._trial, batch.settings(row), generator(rng_seed))

    def untimed_result(self, batch: Batch, row: int, rng_seed: bytes) -> Any:
        """What the row's `call` returns, without the cost of setting it apart for a clock."""
        return self._trial(batch.settings(row), generator(rng_seed))

    def run(self, batch: Batch, outcome: Outcome) -> None:
        seeds = generator_seeds(batch.key)
        measure = self._measure if self._measuring or batch.meter else self._count
        self._reading, self._pid = None, _pid()
        if self._tracer and outcome.trace:
            self._tracer.buffer = outcome.trace
        with self._compiling.watching(outcome):
            for row in outcome.rows():
                try:
                    measure(batch, row, seeds[row], outcome)
                except (Exception, SystemExit) as error:
                    if _pid() != self._pid:
                        _end_users_fork(error)
                    record_exception(self._design, error, outcome, row)
                    if isinstance(error, MemoryError):  # what it took may never be given back
                        self.needs_new_worker = True
                        outcome.progress[DONE], outcome.progress[STARTED] = row + 1, 0
                        return

    def last_call(self) -> Call | None:
        reading = self._reading
        return Call(reading.wall_seconds, reading.page_faults) if reading else None

    def _count(self, batch: Batch, row: int, rng_seed: bytes, outcome: Outcome) -> None:
        result = self.untimed_result(batch, row, rng_seed)
        if _pid() != self._pid:
            _end_users_fork(None)
        if self._one_number and type(result) in PLAIN_NUMBERS:
            self._wanted.store(outcome, row, 0, result)
            return
        if type(result) is not dict and is_lazy(result):
            result, _ = finish(result, keep_items=self._keep_items)
        self._store(self._outputs(result), _NOTHING_MEASURED, row, outcome)

    def _outputs(self, result: Any) -> Mapping[str, Any]:
        """What a call's result reports, by name."""
        return result if type(result) is dict else self._wanted.by_name(result)

    def _measure(self, batch: Batch, row: int, rng_seed: bytes, outcome: Outcome) -> None:
        compiling = self._compiling
        outputs, reading = self._timed_call(batch, row, rng_seed)
        # Compiling can be taken off only the times that are measured here.
        again = self._times_itself or self._design.timing.keep_state
        if compiling.wall_seconds and self._design.timing.timed and again:
            outcome.progress[STARTED] = time.monotonic_ns()
            outputs, reading = self._timed_call(batch, row, rng_seed)
        measured = {
            WALL_TIME.name: max(reading.wall_seconds - compiling.wall_seconds, 0),
            CPU_TIME.name: max(reading.cpu_seconds - compiling.cpu_seconds, 0),
            **reading.counts,
        }
        self._reading = reading
        if self._limited and (exceeded := self._exceeded(measured)):
            exceeded.record(self._design, outcome, row)
            return
        self._store(outputs, measured, row, outcome)
        if self._tracer:
            outcome.keep_trace(row, self._tracer.buffer.take())

    def _exceeded(self, measured: Mapping[str, float]) -> ExceededLimit | None:
        """The limit on CPU time that a finished call has passed between two samples, if any.

        For the limit on memory it raises MemoryError, since the process must then be replaced.
        """
        design = self._design
        if design.limits.memory_limit and memory_status(b"VmHWM")[0] > design.limits.memory_limit:
            raise MemoryError
        return exceeded_limit(design, measured[WALL_TIME.name], measured[CPU_TIME.name], 0)

    def _timed_call(
        self, batch: Batch, row: int, rng_seed: bytes
    ) -> tuple[Mapping[str, Any], Reading]:
        call = self.call(batch, row, rng_seed)
        if self._tracer:
            call = partial(self._tracer.follow, call)
        self._compiling.reset()
        self._stopwatch.prepare()
        with batch.metered():
            result, reading = self._stopwatch.time(call)
        if _pid() != self._pid:
            _end_users_fork(None)
        outputs = self._tracer.outputs(result) if self._tracer else self._outputs(result)
        self._times_itself = self._wanted.has_own_time(outputs)
        return outputs, reading

    def _store(
        self, outputs: Mapping[str, Any], measured: Mapping[str, float], row: int, outcome: Outcome
    ) -> None:
        wanted = self._wanted
        for column, name in enumerate(wanted.indicators):
            if (value := wanted.value(outputs, name, measured)) is not UNFILLED:
                wanted.store(outcome, row, column, value)
        if wanted.answer:
            outcome.answer(row, as_answer(lookup(outputs, wanted.answer)))


def _end_users_fork(error: BaseException | None) -> NoReturn:
    """End a process that the function forked, as Python would, before it can record a result."""
    code = error.code if isinstance(error, SystemExit) else error
    if not isinstance(code, int | None):
        print(code, file=sys.stderr)
    os._exit(code or 0 if isinstance(code, int | None) else 1)


def record_exception(design: Design, error: BaseException, outcome: Outcome, row: int) -> None:
    """Mark a trial failed or, if it lacked memory under a memory limit, a memout."""
    if design.limits.memory_limit and isinstance(error, MemoryError):
        memout(design.limits.memory_limit).record(design, outcome, row)
    else:
        outcome.fail(row, describe_exception(error))


def describe_exception(error: BaseException) -> str:
    """The exception on one line, then the frames of the user's code that led to it, each once."""
    if isinstance(error, TrialError):
        return str(error)
    frames = [
        f"{frame.filename}:{frame.lineno} in {frame.name}: {frame.line}"
        for frame in traceback.extract_tb(error.__traceback__, limit=-8)
        if not frame.filename.startswith((f"{_PACKAGE}/programs", "<"))
    ]
    return "\n".join(
        [f"{type(error).__name__}: {error}".removesuffix(": "), *dict.fromkeys(frames)]
    )
