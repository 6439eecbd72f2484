"""Trials that are run with bounds checked, in a worker of their own, and never recorded."""

import os
from collections.abc import Sequence
from dataclasses import replace

from tuiexp.design.model import Design, Point
from tuiexp.design.points import describe_point
from tuiexp.design.status import FAILED
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import RunError
from tuiexp.harness.job import CHECK_BOUNDS, COMPILED
from tuiexp.harness.tracebacks import CANT_COMPILE, UNCHECKED, users_frame, with_levels
from tuiexp.programs.interface import Program
from tuiexp.runner.control import FailedCheck, RunControl
from tuiexp.runner.workers.pool import Pool, Worker
from tuiexp.runner.workers.revisions import start_supervisor
from tuiexp.runner.workers.task import Task, TaskResult
from tuiexp.store.failures import failure_cause

_LONGEST = 10.0
"""A checked trial is ended after this many seconds, and has then passed."""
_TICK = 0.02
_MOST_CAUSES = 5
"""The line is looked for in this many different failures of a run."""
_FIRST_SECONDS = 1.0
"""An untimed run's check begins after this long, if its first interval has not come yet."""


def smallest_points(design: Design, points: Sequence[Point]) -> list[int]:
    """For each rival, the first of its points that have the smallest size."""
    names = design.factor_names
    rivals = [n for n, name in enumerate(names) if name in (*design.roles.rivals, "program")]
    size = names.index(design.roles.size) if design.roles.size else None
    order = sorted(range(len(points)), key=lambda n: size is not None and (points[n][size] or 0))
    found: dict[Point, int] = {}
    for index in order:
        found.setdefault(tuple(points[index][column] for column in rivals), index)
    return sorted(found.values())


def checking_worker(
    design: Design, points: Sequence[Point], program: Program, *, foreground: bool = False
) -> Worker:
    """A worker that checks the indices of the user's compiled code, and says where it fails."""
    environment = {**os.environ, **(CHECK_BOUNDS if design.function else {})}
    return start_supervisor(design.untimed, points, program, environment, foreground=foreground)


class CompiledCodeCheck:
    """Checks a run's functions, once a worker reports that they are compiled.

    It runs one trial of each rival, and repeats a trial whose failure names no line. Code that
    can't be compiled, or that uses an index out of bounds, stops the run.
    """

    def __init__(self, control: RunControl, design: Design, program: Program) -> None:
        timeout = min(design.limits.timeout or _LONGEST, _LONGEST)
        self._design = replace(design, limits=replace(design.limits, timeout=timeout))
        self._control, self._program, self._points = control, program, control.run.points
        self._pool, self._timed = Pool(), design.timing.timed
        self._compiled = self._begun = False
        # In a bisection, an old commit's mistake must not end the search.
        self._enabled = not strategy_of(design).follows_history
        self._causes: set[str] = set()

    def note(self, result: TaskResult) -> TaskResult:
        """The result, with the user's line added to its failures. Raises RunError."""
        self._compiled |= self._enabled and any(kind == COMPILED for kind, _ in result.facts)
        if not self._compiled:
            return result
        messages = dict(result.messages)
        for row, message in result.messages.items():
            point, trial = result.rows.point.item(row), result.rows.trial.item(row)
            self._require_valid(message, point, RunError)
            failed = result.rows.status[row] == FAILED and not users_frame(message)
            if failed and len(self._causes) < _MOST_CAUSES:
                messages[row] = self._located(message, point, trial)
        state = self._control.state
        if self._timed:
            self.finish()  # so that no timed trial runs beside it
        elif state.done >= 2 * len(self._points) or state.seconds > _FIRST_SECONDS:
            self.begin()
            self._collect(0)
        if self._begun and not (self._pool.pending or self._causes):
            self._pool.close()  # a later failure is rare, and starts another worker
            self._pool = Pool()
        return replace(result, messages=messages)

    def finish(self) -> None:
        """Wait until each rival has been checked, or the run is stopped. Raises FailedCheck."""
        if self._compiled:
            self.begin()
        while self._pool.pending and not self._control.stopping():
            self._control.update(message="checking bounds", seconds_left=-1.0)
            self._collect(_TICK)

    def close(self) -> None:
        self._pool.close()

    def begin(self) -> None:
        """Start the checked trials. Their results count once the code is known to be compiled."""
        if self._enabled and not self._begun:
            self._begun = True
            for point in smallest_points(self._design, self._points):
                self._submit(point, 1)

    def _submit(self, point: int, trial: int) -> None:
        if not self._pool.workers:
            self._pool.add(lambda: checking_worker(self._design, self._points, self._program))
        self._pool.submit(Task.of(point, trial))

    def _collect(self, seconds: float) -> None:
        while result := self._pool.collect(seconds):
            for message in result.messages.values():
                self._require_valid(message, result.rows.point.item(), FailedCheck)
            seconds = 0

    def _located(self, message: str, point: int, trial: int) -> str:
        """The message of a checked repeat of the trial, if that fails in the same way."""
        if (cause := failure_cause(message)) in self._causes:
            return message
        self._causes.add(cause)
        self.finish()
        self._submit(point, trial)
        while not (result := self._pool.collect(_TICK)):
            if self._control.stopping():
                return message
        again = result.messages.get(0, "")
        self._require_valid(again, point, RunError)
        return again if failure_cause(again) == cause else message

    def _require_valid(self, message: str, point: int, error: type[RunError]) -> None:
        if message.startswith(CANT_COMPILE) or UNCHECKED in message:
            levels = describe_point(self._design, self._points[point])
            raise error(with_levels(message, levels if self._design.factors else ""))
