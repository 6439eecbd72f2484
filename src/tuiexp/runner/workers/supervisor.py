"""Running tasks in one worker, so that a crash or an endless loop costs only its own trial."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rows import Rows
from tuiexp.design.model import Design, Limits, Point
from tuiexp.design.status import FAILED, MEMOUT, OK
from tuiexp.errors import RunError
from tuiexp.programs.answers import answer_column
from tuiexp.programs.batch import DEADLINE, DONE, STARTED, Outcome
from tuiexp.programs.call_watch import CallWatch
from tuiexp.programs.interface import Program
from tuiexp.programs.loading import edited_during_run, process_environment, source_hash
from tuiexp.programs.trace_buffer import Points
from tuiexp.runner.workers.draws import TrialDraws
from tuiexp.runner.workers.memory_guard import MemoryGuard
from tuiexp.runner.workers.process import WorkerProcess
from tuiexp.runner.workers.shared_memory import SharedResults
from tuiexp.runner.workers.task import MAX_ROWS, NO_TASK, SLICE, Task, TaskResult

ShouldStop = Callable[[], bool]

_POLL = 0.05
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
        imported: dict[Path, str],
        environment: Mapping[str, str] | None = None,
    ) -> None:
        """`imported` gathers the hashes of the code that only loading the program reveals.

        `environment` is what the worker inherits; by default, that of this process.
        `points` is the run's own list, to which more may be appended between tasks.
        """
        self._imported = imported
        self._environment = process_environment(design, environment)
        self._design, self._sources = design, source_hash(program.sources())
        self._limits = design
        """The design with those of its limits that are enforced here."""
        if program.enforces_limits:
            self._limits = replace(design, limits=Limits())
        self._guard = MemoryGuard()
        self._run_points, self._points = points, list(points)
        self._points_sent = 0
        self._draws = TrialDraws(design, self._points)
        width = len(design.indicators)
        self._shared = SharedResults(min(MAX_ROWS, _MAX_VALUES // width), width)
        self._warm, self._slow = np.zeros((2, len(self._points)), bool)
        self._kills: dict[tuple[int, int], int] = {}
        self._worker: WorkerProcess | None = None
        self._ready = False
        self._start()

    def run(self, task: Task, stopping: ShouldStop) -> TaskResult:
        """As many of the task's first trials as fit in a time slice; perhaps none."""
        if added := self._run_points[len(self._points) :]:
            self._points += added
            self._draws.add_points(added)
            self._warm, self._slow = np.pad([self._warm, self._slow], [(0, 0), (0, len(added))])
        if self._design.timing.warmup:
            self._warm_up(task, self._design.timing.warmup, stopping)
        return self._attempt(task, stopping)

    def close(self) -> None:
        if self._worker:
            self._worker.close(grace=_CLOSING_SECONDS if self._ready else 0)
        self._shared.close()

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

    def _start(self) -> WorkerProcess:
        self._worker = WorkerProcess(self._shared.descriptor, self._environment)
        self._worker.send((self._design, self._points, self._sources, self._shared.rows))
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
                case ("ready", hashes, forks_trials):
                    if forks_trials:  # it limits each fork, without the memory that it holds itself
                        limits = replace(self._limits.limits, memory_limit=None)
                        self._limits = replace(self._limits, limits=limits)
                    for path, digest in hashes.items():
                        if self._imported.setdefault(path, digest) != digest:
                            raise edited_during_run(str(path))
                    self._ready = True
                case ("error", message):
                    raise RunError(message)
                case ("died",):
                    deaths += 1
                    if deaths == _KILLS or not worker.death().killed_from_outside:
                        raise RunError(
                            f"while loading the program, {worker.death().message('the worker')}"
                        )
                    self._discard()
        return self._worker if self._ready else None

    def _attempt(self, whole: Task, stopping: ShouldStop) -> TaskResult:
        task = whole[: self._shared.rows]
        messages: dict[int, str] = {}
        outputs: dict[int, tuple[bytes, bytes]] = {}
        traces: dict[int, Points] = {}
        outcome = self._shared.outcome(
            len(task), messages.__setitem__, outputs.__setitem__, traces.__setitem__
        )
        outcome.progress[:] = outcome.status[:] = 0
        outcome.values[:] = np.nan
        if self._design.checks.agree:
            outcome.answers[:] = b""
        noise = self._draws.noise(task.point, task.trial)
        keys = self._draws.keys(task.point, task.trial)
        cold = not self._ready
        worker = self._loaded(stopping)
        start = time.monotonic_ns()
        if worker and not stopping():
            outcome.progress[DEADLINE] = start + int(SLICE * 1e9)
            added, self._points_sent = self._points[self._points_sent :], len(self._points)
            worker.send((added, task.point, task.trial, keys, self._draws.arguments(noise)))
            self._watch(worker, task, outcome, stopping)
        done = int(outcome.progress[DONE])
        rows = self._rows(task[:done], outcome, noise)
        reasons = {
            row: why for row, why in messages.items() if row < done and outcome.status[row] != OK
        }
        seconds = (time.monotonic_ns() - start) / 1e9
        traces = {row: traces[row] for row in traces if outcome.status[row] not in (FAILED, MEMOUT)}
        return TaskResult(rows, reasons, whole[done:], seconds, cold, outputs, traces)

    def _watch(
        self, worker: WorkerProcess, task: Task, outcome: Outcome, stopping: ShouldStop
    ) -> None:
        progress = outcome.progress
        watch = CallWatch(self._limits, worker.pid, lambda: int(progress[STARTED]))
        while True:
            match worker.receive(min(watch.pause, self._guard.pause)):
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
            row = int(progress[DONE])
            if exceeded := self._guard.check(worker.memory) or watch.check():
                worker.kill()
                same_call = exceeded.status == MEMOUT or progress[STARTED] == watch.call
                if same_call and progress[DONE] == row < len(task):
                    exceeded.record(self._design, outcome, row)
                    progress[DONE] = row + 1
                break
        self._discard()

    def _blame(self, worker: WorkerProcess, task: Task, outcome: Outcome) -> None:
        if (row := int(outcome.progress[DONE])) == len(task):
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
        columns = {name: finished.column(index) for index, name in enumerate(design.indicators)}
        columns |= answer_column(design, outcome.answers[:done])
        columns |= {name: draws[:done] for name, draws in noise.items()}
        return Rows(task.point, task.trial, outcome.status[:done].copy(), columns)
