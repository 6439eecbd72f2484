"""Running tasks in one worker, so that a crash or an endless loop costs only its own trial."""

import mmap
import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rows import Rows
from tuiexp.design.model import Design, Point
from tuiexp.design.status import FAILED, MEMOUT, OK
from tuiexp.errors import RunError
from tuiexp.files import memory_file
from tuiexp.harness.batch import (
    DEADLINE,
    DONE,
    MEMORY_SLOTS,
    STARTED,
    Outcome,
    outcome_bytes,
    outcome_in,
)
from tuiexp.harness.call_plan import FINDING, CallPlan, Finding
from tuiexp.harness.call_watch import CallWatch
from tuiexp.harness.interpreter import INTERPRETER
from tuiexp.harness.job import COMPILED, UNFIT, TrialLimits, UnfitPython
from tuiexp.harness.measured import PEAK, RESIDENT
from tuiexp.harness.shared_blocks import SharedBlocks
from tuiexp.harness.start import TOO_OLD
from tuiexp.harness.total_memory import CallSampler
from tuiexp.harness.trace_buffer import Points
from tuiexp.options import as_flag, option
from tuiexp.programs.function.interpreters import describe_python
from tuiexp.programs.interface import Program
from tuiexp.programs.loading import (
    edited_during_run,
    loading_job,
    process_environment,
    source_hash,
)
from tuiexp.programs.lookup import DesignSource
from tuiexp.programs.outcome_columns import answer_column, batch_of, indicator_columns
from tuiexp.runner.workers.draws import TrialDraws
from tuiexp.runner.workers.long_trials import report_trial
from tuiexp.runner.workers.memory_guard import MemoryGuard
from tuiexp.runner.workers.process import WorkerProcess
from tuiexp.runner.workers.spares import take_spare
from tuiexp.runner.workers.task import IMPORTED, MAX_ROWS, NO_TASK, SLICE, Task, TaskResult

ShouldStop = Callable[[], bool]

_POLL = 0.05
_MISSING_PACKAGE = "No module named '"
_CLOSING_SECONDS = 2
_MAX_VALUES = 4_000_000
_KILLS = 3
"""A trial is blamed once its worker has been killed from outside this many times."""
_WORTH_REWARMING = 1.0
"""After a crash, warm-ups are repeated only at points where they took fewer seconds."""


class Supervisor:
    """The owner of one worker process: it sends tasks, enforces limits and replaces it."""

    def __init__(
        self,
        design: Design,
        points: Sequence[Point],
        program: Program,
        environment: Mapping[str, str] | None = None,
        *,
        foreground: bool = False,
        tracer: Sequence[str] = (),
    ) -> None:
        """`environment` is what the worker inherits; by default, that of this process.
        `points` is the run's own list, to which more may be appended between tasks.
        In the `foreground`, trials share this process's terminal, and are not isolated.
        """
        self._tracer = tracer
        self._environment = process_environment(design, environment)
        self._design, self._program = design, program
        self._sources = source_hash(program.sources())
        self._source = program.worker_source(design) or DesignSource(design)
        self._job = loading_job(design, program)
        self._limits = TrialLimits() if program.enforces_limits or foreground else self._job.limits
        """Those of the design's limits that are enforced here."""
        if foreground:
            self._job = replace(self._job, foreground=True, isolated=False)
        self._plan = CallPlan()
        self._caps: Mapping[int, float] = {}
        self._findings: dict[int, Finding] = {}
        self._facts: list[tuple[str, Any]] = []
        self._python = design.program.python or sys.executable
        self._guard = MemoryGuard()
        self._blocks = SharedBlocks() if self._limits else None
        self._run_points, self._points = points, list(points)
        self._points_sent = 0
        self._draws = TrialDraws(design, self._points)
        width = len(design.indicators)
        self._capacity = min(MAX_ROWS, _MAX_VALUES // width)
        # The results lie in memory that outlives the worker's crash. Unused pages cost nothing.
        spare = take_spare(self._python, self._environment, list(tracer))
        self._memory = spare.memory if spare else memory_file("tuiexp-results")
        size = outcome_bytes(self._capacity, width)
        os.ftruncate(self._memory, size)
        self._shared = outcome_in(mmap.mmap(self._memory, size), self._capacity, width)
        self._warm, self._slow = np.zeros((2, len(self._points)), bool)
        self._kills: dict[tuple[int, int], int] = {}
        self._worker: WorkerProcess | None = None
        self._ready = self._forks_trials = False
        self._start(spare.process if spare else None)

    def run(self, task: Task, stopping: ShouldStop) -> TaskResult:
        """As many of the task's first trials as fit in a time slice; perhaps none."""
        if added := self._run_points[len(self._points) :]:
            self._points += added
            self._draws.add_points(added)
            self._warm, self._slow = np.pad([self._warm, self._slow], [(0, 0), (0, len(added))])
        self._plan, self._caps = task.plan or self._plan, task.caps
        cold = not self._ready
        if self._design.timing.warmup:
            self._warm_up(task, self._design.timing.warmup, stopping)
        only_warming = self._design.timing.warmup and len(task) and not task.trial.any()
        result = self._attempt(NO_TASK if only_warming else task, stopping)
        facts, self._facts = self._facts, []
        cold = cold or any(kind == COMPILED for kind, _ in facts)
        return replace(result, facts=facts, cold=cold)

    def close(self) -> None:
        if self._worker:
            self._worker.close(grace=_CLOSING_SECONDS if self._ready else 0)
        os.close(self._memory)
        if self._blocks:
            self._blocks.close()

    def _warm_up(self, task: Task, trials: int, stopping: ShouldStop) -> None:
        """Run the warm-up trials of the task's points that have had none in this worker.

        A crash leaves the new worker cold, so its point is marked slow and not tried again.
        """
        while not (self._warm[task.point].all() or stopping()):
            point = task.point[self._warm[task.point].argmin()]
            rest = Task(np.full(trials, point), np.zeros(trials, np.int64))
            while rest and not stopping():
                result = self._attempt(rest, stopping)
                failed = (result.rows.status != OK).any()
                self._slow[point] |= failed or result.seconds > _WORTH_REWARMING
                rest = NO_TASK if failed else result.rest
            self._warm[point] = not rest

    def _start(self, started: WorkerProcess | None = None) -> WorkerProcess:
        try:
            self._worker = started or WorkerProcess(
                self._python,
                self._memory,
                self._environment,
                foreground=self._job.foreground,
                tracer=self._tracer,
            )
        except OSError as error:
            if error.filename != self._python:
                raise
            raise self._unfit(f"Python can't be started: {error.strerror}") from None
        settings = list(map(self._design.settings, self._points))
        self._worker.send((self._source, self._job, settings, self._capacity))
        self._points_sent = len(self._points)
        return self._worker

    def _discard(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker, self._ready = None, False
        self._warm &= self._slow

    def _loaded(self, stopping: ShouldStop) -> WorkerProcess | None:
        deaths = 0
        while not self._ready and not stopping():
            worker = self._worker or self._start()
            if exceeded := self._guard.check(worker.memory):
                worker.kill()
                raise RunError(f"loading the program was ended: {exceeded.message}.")
            match worker.receive(min(_POLL, self._guard.pause)):
                case ("ready", imported, forks_trials):
                    if forks_trials:  # it limits each fork, without the memory that it holds itself
                        self._limits = replace(self._limits, memory_limit=None)
                    self._require_same_code()
                    self._note(IMPORTED, imported)
                    self._ready, self._forks_trials = True, forks_trials
                case ("fact", kind, value):
                    self._note(kind, value)
                case ("unfit", message):
                    self._require_same_code()
                    raise self._unfit(message)
                case ("error", message):
                    raise RunError(message)
                case ("died",):
                    if (death := worker.death()).code == TOO_OLD:
                        version = death.errors.decode(errors="replace")
                        raise self._unfit(
                            f"Python {version} is too old: CPython 3.10 or later is needed."
                        )
                    deaths += 1
                    if deaths == _KILLS or not death.killed_from_outside:
                        raise self._unfit(
                            f"while loading the program, {death.message('the worker')}"
                        )
                    self._discard()
        return self._worker if self._ready else None

    def _require_same_code(self) -> None:
        if source_hash(self._program.sources()) != self._sources:
            raise edited_during_run(self._program.name)

    def _unfit(self, message: str) -> RunError:
        """Why the program can't be loaded. For a function, it names the environment."""
        if not self._design.function:
            return RunError(message)
        remedy = f"Choose another with {option('python')}."
        if _MISSING_PACKAGE in message:
            remedy = f"Install what is missing there, or choose another with {option('python')}."
        elif self._python == sys.executable:
            return UnfitPython(message)
        return UnfitPython(f"{message}\nThat was in {describe_python(self._python)}. {remedy}")

    def _note(self, kind: str, value: Any) -> None:
        if kind == INTERPRETER:
            value = self._design.program.python, value
        self._facts.append((kind, value))
        if kind == FINDING:
            self._findings.setdefault(*value)

    def _plan_for(self, task: Task) -> CallPlan:
        """The run's plan, with the findings at the task's points. The run's own come first."""
        points = np.unique(task.point).tolist() if self._job.timed else []
        found = ((p, self._plan.findings.get(p) or self._findings.get(p)) for p in points)
        return replace(self._plan, findings={point: one for point, one in found if one})

    def _attempt(self, whole: Task, stopping: ShouldStop) -> TaskResult:
        task = whole[: self._capacity]
        messages: dict[int, str] = {}
        outputs: dict[int, tuple[bytes, bytes]] = {}
        traces: dict[int, Points] = {}
        outcome = replace(
            self._shared.first(len(task)),
            explain=messages.__setitem__,
            keep=outputs.__setitem__,
            keep_trace=traces.__setitem__,
        )
        outcome.clear()
        outcome.progress[STARTED] = 0
        if self._design.checks.agree:
            outcome.answers[:] = bytes(len(outcome.answers))
        noise = self._draws.noise(task.point, task.trial)
        keys = self._draws.keys(task.point, task.trial)
        worker = self._loaded(stopping)
        start = time.monotonic_ns()
        if worker and task and not stopping():
            outcome.progress[DEADLINE] = start + int(SLICE * 1e9)
            added, self._points_sent = self._points[self._points_sent :], len(self._points)
            settings = list(map(self._design.settings, added))
            batch = batch_of(settings, task.point, task.trial, keys, self._draws.arguments(noise))
            worker.send(replace(batch, plan=self._plan_for(task), caps=self._caps))
            self._watch(worker, task, outcome, stopping)
            report_trial(None)
        done = outcome.progress[DONE]
        rows = self._rows(task[:done], outcome, noise)
        reasons = {
            row: why for row, why in messages.items() if row < done and outcome.status[row] != OK
        }
        for row, why in reasons.items() if self._design.function else ():
            if _MISSING_PACKAGE in why:  # the function imports it only when it is called
                reasons[row] = self._unfit(why).message(as_flag)
                self._note(UNFIT, why)
        seconds = (time.monotonic_ns() - start) / 1e9
        kept = {
            row: np.column_stack(points)
            for row, points in traces.items()
            if outcome.status[row] not in (FAILED, MEMOUT)
        }
        return TaskResult(rows, reasons, whole[done:], seconds, outputs=outputs, traces=kept)

    def _watch(
        self, worker: WorkerProcess, task: Task, outcome: Outcome, stopping: ShouldStop
    ) -> None:
        progress = outcome.progress
        watch = CallWatch(self._limits, worker.pid, lambda: progress[STARTED])
        memory = None
        if self._job.isolated and {RESIDENT, PEAK} & {*self._job.indicators}:
            memory = CallSampler(progress[MEMORY_SLOTS], timed=self._job.timed)
        if self._blocks:
            self._blocks.update()
        row, since = -1, 0.0
        while True:
            match worker.receive(min(one.pause for one in (watch, self._guard, memory) if one)):
                case ("done", needs_new_worker):
                    if needs_new_worker:
                        # Warming up again could need a new worker again, without end.
                        worker.close(grace=_CLOSING_SECONDS)
                        self._worker, self._ready = None, False
                    return
                case ("explain", row, message):
                    outcome.explain(row, message)
                    continue
                case ("keep", row, streams):
                    outcome.keep(row, streams)
                    continue
                case ("fact", kind, value):
                    self._note(kind, value)
                    continue
                case ("trace", row, points):
                    outcome.keep_trace(row, points)
                    continue
                case ("error", message):
                    raise RunError(message)
                case ("died",):
                    self._blame(worker, task, outcome)
                    break
            if stopping():
                break
            if memory:
                memory.sample()
            # Outside a fork, it shows when the time goes on compiling or on making the input.
            if row != progress[DONE] or not (progress[STARTED] or self._forks_trials):
                row, since = progress[DONE], time.monotonic()
            if row < len(task):
                report_trial((task.point.item(row), task.trial.item(row)), time.monotonic() - since)
            if exceeded := self._guard.check(worker.memory) or watch.check():
                worker.kill(self._blocks)
                same_call = exceeded.status == MEMOUT or progress[STARTED] == watch.call
                if same_call and progress[DONE] == row < len(task):
                    exceeded.record(self._job.indicators, outcome, row)
                    progress[DONE] = row + 1
                break
        self._discard()

    def _blame(self, worker: WorkerProcess, task: Task, outcome: Outcome) -> None:
        if (row := outcome.progress[DONE]) == len(task):
            return
        trial = int(task.point[row]), int(task.trial[row])
        if worker.death().killed_from_outside:
            self._kills[trial] = self._kills.get(trial, 0) + 1
            if self._kills[trial] < _KILLS:
                return
        outcome.fail(row, worker.death().message("the worker"))
        outcome.progress[DONE] = row + 1

    def _rows(self, task: Task, outcome: Outcome, noise: dict[str, NDArray[Any]]) -> Rows:
        design, done = self._design, len(task)
        finished = outcome.first(done)
        columns = indicator_columns(design, finished) | answer_column(design, finished)
        columns |= {name: draws[:done] for name, draws in noise.items()}
        return Rows(task.point, task.trial, np.array(finished.status, np.uint8), columns)
