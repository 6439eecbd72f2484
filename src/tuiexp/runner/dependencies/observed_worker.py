"""A worker whose trials are observed. It has a traced process and an ordinary one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.model import Design
from tuiexp.design.status import TIMEOUT, is_failure
from tuiexp.design.strategy import strategy_of
from tuiexp.files import file_time
from tuiexp.harness.call_plan import CallPlan, Finding
from tuiexp.runner.dependencies.attempts import Attempt
from tuiexp.runner.dependencies.call_log import CallLog
from tuiexp.runner.dependencies.observer import Observer
from tuiexp.runner.dependencies.side_by_side import CHECKED_TOGETHER, same_results
from tuiexp.runner.workers.pool import Worker
from tuiexp.runner.workers.spares import take_log
from tuiexp.runner.workers.task import IMPORTED, REPLACED, Task, TaskResult

Stopping = Callable[[], bool]
StartWorker = Callable[[Design, Sequence[str]], Worker]
"""Starts a worker for a design, with a launcher's words before its command line."""
_AGREEING_REPEATS = 3
"""Results count as repeatable if this many runs alone agree."""


class ObservedWorker:
    """Gives only trials that ran on unchanged files. No recorded time is of a traced trial."""

    def __init__(self, design: Design, observer: Observer, start: StartWorker) -> None:
        self._design, self._observer, self._start = design, observer, start
        self._log = take_log() or CallLog(marked=observer.is_command)
        self._workers: dict[bool, Worker] = {}
        """By whether they are traced."""
        self._started: dict[bool, int] = {}
        """The file time at which each was started, until its first task."""
        self._generation = observer.generation
        self._traced_kinds: set[object] = set()
        self._warm: set[int] = set()
        self._kinds: dict[int, object] = {}
        timing = design.timing
        self._traces_warm_ups = bool(timing.timed) and (
            not observer.traces_one_point or strategy_of(design).adds_points
        )
        if observer.can_trace and (self._traces_warm_ups or not timing.timed):
            self._worker(traced=True)
            observer.can_trace = self._log.read().complete
        if timing.timed or not observer.can_trace:
            self._worker(traced=False)

    def run(self, task: Task, stopping: Stopping) -> TaskResult:
        side_by_side = self._observer.side_by_side
        if task:
            side_by_side.workers.add(self)
        if own_code := self._observer.own_code:  # now, so that its folder can be watched
            names = (own_code.revision(point).name for point in self._points(task.point))
            own_code.builds.build_named(names, stopping)
        rest = task[:0]
        checking = side_by_side.checking and task.recorded
        if most := CHECKED_TOGETHER if checking else self._observer.most_trials():
            task, rest = task[:most], task[most:]
        if self._traces_warm_ups:
            self._trace_warm_ups(task, stopping)
        if self._observer.is_command and not task.trial.any():  # any other warm-ups come later
            task, rest = task[:0], rest[:0]
        result, overlapped = self._observed(task, stopping)
        if overlapped and side_by_side.wants_check(result):
            result = self._checked_alone(result, task, stopping)
        return replace(result, rest=result.rest + rest)

    def close(self) -> None:
        self._close_workers()
        self._log.close()

    def _trace_warm_ups(self, task: Task, stopping: Stopping) -> None:
        """Run one unrecorded trial under the tracer, for each new kind of point."""
        kinds = {self._kind(point): point for point in reversed(task.point.tolist())}
        new = [point for kind, point in reversed(kinds.items()) if kind not in self._traced_kinds]
        self._traced_kinds.update(kinds)
        # It is not known yet whether a call can be repeated, and it might hang.
        # For a function, the number 0 would only ask for warm-ups, which it has none of.
        warm_ups = [Task.of(p, 1, CallPlan(findings={p: Finding(repeats="fail")})) for p in new]
        if self._observer.is_command:  # the log tells its trials apart
            warm_ups = [Task(np.array(new, np.int32), np.zeros(len(new), np.int64))]
        for warm_up in warm_ups:
            while warm_up and self._observer.can_trace and not stopping():
                warm_up = self._observed(warm_up, stopping, warm_up=True)[0].rest
        points = range(len(self._observer.points))
        # A server that `prepare` has started would end with the worker.
        may_close = not (command := self._design.program.command) or not command.prepare
        if new and may_close and all(self._kind(point) in self._traced_kinds for point in points):
            self._close_workers(True)

    def _kind(self, point: int) -> object:
        """A command is traced at each point, and a function for each choice of code."""
        observer = self._observer
        if observer.is_command:
            return None if observer.traces_one_point else point
        if point not in self._kinds:
            levels, folder = observer.points[point], self._design.directory
            words = (level for level in levels if isinstance(level, str))
            named = observer.named(point)
            self._kinds[point] = tuple(word for word in words if str(folder / word) not in named)
        return self._kinds[point]

    def _observed(
        self, task: Task, stopping: Stopping, *, warm_up: bool = False, alone: bool = False
    ) -> tuple[TaskResult, bool]:
        """Repeat a task until it may be kept. Also gives whether it ran beside another."""
        observer, timed = self._observer, self._design.timing.timed
        suspects, points = set[str](), self._points(task.point)
        facts: list[tuple[str, Any]] = []
        may_trace, repeats = True, alone
        while True:
            wanted = warm_up or (not timed and observer.wants_tracing(points))
            with observer.side_by_side.turn(alone=alone):
                traced = wanted and may_trace and observer.can_trace
                result, attempt = self._attempt(task, points, stopping, suspects, traced=traced)
                attempt.must_be_plain, attempt.repeats = not may_trace, repeats
                kept = observer.end(attempt)
            if replaced := observer.replaced_by(attempt):
                facts.append((REPLACED, replaced))
            result = replace(result, facts=(facts := [*facts, *result.facts]))  # each is told once
            interrupted = attempt.trace.interrupted and TIMEOUT not in result.rows.status
            if kept and interrupted and not warm_up:
                may_trace = False
            elif kept:
                return result, attempt.overlapped
            if stopping():
                return _nothing(result, task), False
            suspects, repeats = suspects | attempt.new_suspects, True

    def _attempt(
        self, task: Task, points: set[int], stopping: Stopping, suspects: set[str], *, traced: bool
    ) -> tuple[TaskResult, Attempt]:
        observer = self._observer
        if self._generation != observer.generation:
            self._generation = observer.generation
            self._close_workers()
        worker = self._worker(traced=traced)
        loaded = self._started.pop(traced, 0) * (not observer.is_command)
        log = self._log if traced else None
        attempt = observer.begin(points, log, loaded, suspects)
        result = worker.run(task, stopping)
        rows = result.rows
        attempt.generation, attempt.seconds = self._generation, result.seconds
        attempt.loads = bool(loaded)
        ran = points if len(rows) == len(task) else self._points(rows.point)
        # The trial that was cut short may have used files too.
        attempt.points = frozenset(ran or task.point[:1].tolist())
        attempt.imported = [
            path for kind, paths in result.facts if kind == IMPORTED for path in paths
        ]
        if self._design.timing.warmup and not traced:  # it has warmed all of the task's points up
            attempt.points |= (cold := points - self._warm)
            self._warm |= cold
        for row in np.flatnonzero(is_failure(rows.status)).tolist() if result.messages else ():
            attempt.failures[rows.point.item(row)] = result.messages.get(row, "")
        return result, attempt

    def _points(self, rows: NDArray[np.int32]) -> set[int]:
        """The distinct ones. A long task has every point in its first rounds, as a rule."""
        count = len(self._observer.points)
        if len(first := set(rows[: 2 * count].tolist())) == count or len(rows) <= 2 * count:
            return first
        return set(np.flatnonzero(np.bincount(rows)).tolist())

    def _checked_alone(self, result: TaskResult, task: Task, stopping: Stopping) -> TaskResult:
        """The result, unless its trials give other results each time that they run alone."""
        side_by_side, done = self._observer.side_by_side, task[: len(result.rows)]
        alone = self._observed(done, stopping, alone=True)[0]
        if stopping():
            return _nothing(result, task)
        if same_results(result, alone):
            return result
        for _ in range(_AGREEING_REPEATS - 1):
            if not same_results(alone, self._observed(done, stopping, alone=True)[0]):
                side_by_side.stop_checking()  # they vary by themselves
                return result
        side_by_side.reason = side_by_side.reason or "they give other results side by side"
        return replace(alone, rest=alone.rest + result.rest, facts=result.facts)

    def _worker(self, *, traced: bool) -> Worker:
        if traced not in self._workers:
            design, warm_ups = self._design, self._design.timing.warmup or 0
            if self._traces_warm_ups and traced:
                warm_ups = 0
            elif self._traces_warm_ups and self._observer.is_command and self._observer.can_trace:
                warm_ups = max(warm_ups - 1, 0)  # the traced trial was the first
            design = replace(design, timing=replace(design.timing, warmup=warm_ups))
            self._started[traced] = file_time()
            self._workers[traced] = self._start(design, self._log.launcher if traced else ())
        return self._workers[traced]

    def _close_workers(self, *which: bool) -> None:
        for traced in which or tuple(self._workers):
            if worker := self._workers.pop(traced, None):
                worker.close()
        self._log.clear()


def _nothing(result: TaskResult, task: Task) -> TaskResult:
    return TaskResult(result.rows[:0], {}, task, result.seconds, facts=result.facts)
