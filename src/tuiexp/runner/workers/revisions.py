"""A worker for each revision of a function, since one process can import only one of them."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tuiexp.comparison.rows import Rows
from tuiexp.design.model import Design, Point
from tuiexp.design.status import FAILED
from tuiexp.errors import RunError
from tuiexp.harness.batch import blank_outcome
from tuiexp.harness.job import UNFIT, UnfitPython
from tuiexp.options import as_flag
from tuiexp.programs.interface import Program
from tuiexp.programs.lookup import builds_of
from tuiexp.programs.outcome_columns import answer_column, indicator_columns
from tuiexp.runner.workers.draws import TrialDraws
from tuiexp.runner.workers.pool import Worker
from tuiexp.runner.workers.pythons import PythonSupervisors
from tuiexp.runner.workers.supervisor import ShouldStop, Supervisor
from tuiexp.runner.workers.task import SLICE, Task, TaskResult

if TYPE_CHECKING:
    from tuiexp.programs.revisions.builds import Builds


def start_supervisor(
    design: Design,
    points: Sequence[Point],
    program: Program,
    environment: Mapping[str, str] | None = None,
    *,
    foreground: bool = False,
    tracer: Sequence[str] = (),
) -> Worker:
    """A `Supervisor`, or one for each Python and revision of a function."""

    def supervise(
        design: Design, points: Sequence[Point], program: Program, variables: Mapping[str, str]
    ) -> Supervisor:
        own = {**(environment or os.environ), **variables}
        return Supervisor(design, points, program, own, foreground=foreground, tracer=tracer)

    builds = builds_of(design, program)

    def start(design: Design) -> Worker:
        if builds and design.function:
            return RevisionSupervisors(design, points, builds, supervise, traced=bool(tracer))
        supervisor = supervise(design, points, program, {})
        if builds:
            return BuildingSupervisor(points, builds, supervisor)
        return supervisor

    return PythonSupervisors(design, points, program, start) if program.pythons else start(design)


class BuildingSupervisor:
    """A command's supervisor, which has each revision built before its first trial."""

    def __init__(self, points: Sequence[Point], builds: "Builds", supervisor: Supervisor) -> None:
        self._points, self._builds, self._supervisor = points, builds, supervisor

    def run(self, task: Task, stopping: ShouldStop) -> TaskResult:
        names = {self._points[point][0] for point in task.point.tolist()}
        self._builds.build_named(names, stopping)
        return self._supervisor.run(task, stopping)

    def close(self) -> None:
        self._supervisor.close()


class RevisionSupervisors:
    """Hands each trial to the supervisor of its revision, which starts when it is first needed."""

    def __init__(
        self,
        design: Design,
        points: Sequence[Point],
        builds: "Builds",
        supervise: Callable[[Design, Sequence[Point], Program, Mapping[str, str]], Supervisor],
        *,
        traced: bool,
    ) -> None:
        self._design, self._points = design, points
        self._slice = 0 if traced else SLICE
        """A trace doesn't tell which revision opened a file, so it must hold only one's trials."""
        self._builds, self._supervise = builds, supervise
        self._commits = {revision.name: revision.commit for revision in design.program.revisions}
        self._supervisors: dict[str, Supervisor] = {}
        self._working: set[str] = set()
        """The revisions that could be imported. An error of theirs is one of the whole run."""
        self._unusable: dict[str, str] = {}
        """Why a revision can't be built or imported."""

    def run(self, task: Task, stopping: ShouldStop) -> TaskResult:
        """As many of the task's first trials as fit in a time slice."""
        result = last = self._run_first(task, stopping)
        while len(last.rows) and last.rest and result.seconds < self._slice and not last.cold:
            last = self._run_first(last.rest, stopping)
            result = result.followed_by(last)
        return result

    def close(self) -> None:
        for supervisor in self._supervisors.values():
            supervisor.close()

    def _run_first(self, task: Task, stopping: ShouldStop) -> TaskResult:
        """The task's first trials, as far as they are of one revision."""
        name, count = str(self._points[task.point[0]][0]), 1
        while count < len(task) and self._points[task.point[count]][0] == name:
            count += 1
        self._builds.build(self._commits[name], stopping)
        if stopping():
            return replace(self._failed(task[:0], ""), rest=task)
        result = self._run_revision(name, task[:count], stopping)
        return replace(result, rest=result.rest + task[count:])

    def _run_revision(self, name: str, task: Task, stopping: ShouldStop) -> TaskResult:
        from tuiexp.programs.revisions.builds import UnusableRevision

        if name in self._unusable:
            return self._failed(task, self._unusable[name])
        try:
            supervisor = self._supervisors.get(name) or self._start(name)
        except UnusableRevision as error:
            return self._failed(task, self._unusable.setdefault(name, str(error)))
        try:
            result = supervisor.run(task, stopping)
        except RunError as error:
            if name in self._working:
                raise
            message = self._builds.load_failure(self._commits[name], error.message(as_flag))
            failed = self._failed(task, self._unusable.setdefault(name, message))
            return replace(failed, facts=[(UNFIT, str(error))] * isinstance(error, UnfitPython))
        if result.cold:
            self._working.add(name)
        return result

    def _start(self, name: str) -> Supervisor:
        commit = self._commits[name]
        design, program = self._builds.at(commit, self._design.program.python)
        design = replace(design, timing=self._design.timing, other_keys=self._design.other_keys)
        levels, variables = [one[1:] for one in self._points], self._builds.variables(commit)
        self._supervisors[name] = self._supervise(design, levels, program, variables)
        return self._supervisors[name]

    def _failed(self, task: Task, message: str) -> TaskResult:
        design, count = self._design, len(task)
        blank = blank_outcome(count, len(design.indicators))
        columns = indicator_columns(design, blank) | answer_column(design, blank)
        columns |= TrialDraws(design, self._points).noise(task.point, task.trial)
        rows = Rows(task.point, task.trial, np.full(count, FAILED, np.uint8), columns)
        return TaskResult(rows, dict.fromkeys(range(count), message), task[:0], 0.0)
