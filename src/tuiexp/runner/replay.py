"""Running single trials in the foreground, where a debugger and their output can be seen."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from tuiexp.design.model import Design, Point, Value
from tuiexp.design.points import describe_point
from tuiexp.design.status import STATUS_WORDS
from tuiexp.design.writing import to_document
from tuiexp.errors import input_error, require_name
from tuiexp.harness.job import UnfitPython
from tuiexp.options import option
from tuiexp.programs.function.interpreters import default_python, with_python
from tuiexp.programs.lookup import program_of
from tuiexp.runner.checked_trials import checking_worker, smallest_points
from tuiexp.runner.expected_answers import with_wrong_answers
from tuiexp.runner.pace import sampled_pace
from tuiexp.runner.preflight import CheckedDesign, check_design
from tuiexp.runner.provenance import relocated_design
from tuiexp.runner.python_record import recorded_python
from tuiexp.runner.workers.pool import Pool, Worker
from tuiexp.runner.workers.revisions import start_supervisor
from tuiexp.runner.workers.task import Task
from tuiexp.store.folder import Run
from tuiexp.text import label

_LONG_SECONDS = 3.0
"""Compiling is a small part of a tried trial that takes this long."""


@dataclass(frozen=True)
class ReplayResult:
    """How a replayed trial ended, and what it gave."""

    status: str
    values: Mapping[str, float]
    """NaN for an indicator without a number."""
    message: str
    words: Mapping[str, str]
    """The indicators whose values are words."""
    levels: Mapping[str, Value]
    seconds: float
    """The time that it took, with any compiling."""


def find_point(run: Run, assignments: Sequence[str]) -> int:
    """The one point with these NAME=LEVEL."""
    design, matching = run.design, list(range(len(run.points)))
    for assignment in assignments:
        word, _, level = assignment.partition("=")
        column = design.factor_names.index(
            require_name(word, design.factor_names, option("at"), "factor")
        )
        level = require_name(
            level, map(label, design.factors[column].levels), option("at", word), "level"
        )
        matching = [index for index in matching if label(run.points[index][column]) == level]
    if not matching:
        raise input_error(
            option("at"), "no design point has these levels", "See summary.csv for the points."
        )
    if len(matching) > 1:
        example = describe_point(design, run.points[matching[0]])
        what = f"{len(matching):,} design points fit, such as {example}"
        raise input_error(option("at"), what, f"Give {option('at', 'NAME=LEVEL')} for each factor.")
    return matching[0]


def replay(run: Run, point: int, trial: int) -> ReplayResult:
    """Run a trial with the program as it is now, so that a fix can be tried on a failure."""
    design = relocated_design(run).untimed
    program = check_design(to_document(design), run.path, None).require_valid()
    design = with_python(design, recorded_python(run.environment()))
    with (
        program.set_up(design, lambda: False),
        closing(checking_worker(design, run.points, program, foreground=True)) as worker,
    ):
        return _run_trial(worker, design, run.points, Task.of(point, trial))


class TrialRuns:
    """Tries a design that has no run yet, in the Python that a run would choose."""

    def __init__(self, checked: CheckedDesign) -> None:
        self._program, self._points = checked.require_valid(), checked.points
        self._design = replace(checked.design, seed=checked.design.seed or 0)
        self._tried = smallest_points(self._design, self._points)

    def each_rival(self, announce: Callable[[int], object] = str) -> Iterator[ReplayResult]:
        """One checked trial of each rival. `announce` is told each point before its trial."""
        design = self._design
        if not design.function or self._program.pythons:
            yield from self._trials(announce)
            return
        try:
            yield from self._trials(announce, default_python(design))
        except UnfitPython as error:
            if design.program.python or default_python(design) == sys.executable:
                raise
            try:
                yield from self._trials(announce, sys.executable)
            except UnfitPython:
                raise error from None

    def seconds_per_trial(self, results: Sequence[ReplayResult]) -> float:
        """For the tried points, on one worker. Quick functions are timed without the checks."""
        design, program = self._design, self._program
        seconds = sum(result.seconds for result in results) / len(results)
        if design.program.command or seconds > _LONG_SECONDS:
            return seconds
        with program.set_up(design, lambda: False), closing(Pool()) as pool:
            pool.add(lambda: start_supervisor(design, self._points, program))
            pace = sampled_pace(pool, self._tried, 1)
        return pace.seconds if pace else seconds

    def _trials(
        self, announce: Callable[[int], object], python: str = ""
    ) -> Iterator[ReplayResult]:
        if python:
            self._design = with_python(self._design, python)
            self._program = program_of(self._design)
        design, program, points = self._design, self._program, self._points
        with (
            program.set_up(design, lambda: False),
            closing(checking_worker(design, points, program, foreground=True)) as worker,
        ):
            for point in self._tried:
                announce(point)
                yield _run_trial(worker, design, points, Task.of(point, 1))


def _run_trial(worker: Worker, design: Design, points: Sequence[Point], task: Task) -> ReplayResult:
    while (result := worker.run(task, lambda: False)).rest:
        pass  # its worker was killed from outside
    result = with_wrong_answers(design, points, result)
    cells = {name: result.rows.columns[name].item() for name in design.indicators}
    words = {name: cell for name, cell in cells.items() if isinstance(cell, str)}
    values = {name: cell for name, cell in cells.items() if name not in words}
    levels = dict(zip(design.factor_names, points[task.point[0]], strict=True))
    status, message = STATUS_WORDS[result.rows.status[0]], result.messages.get(0, "")
    return ReplayResult(status, values, message, words, levels, result.seconds)
