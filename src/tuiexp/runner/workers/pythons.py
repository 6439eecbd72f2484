"""A worker for each Python of a design in which that is a factor."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tuiexp.design.model import PYTHON, Argument, Design, Point
from tuiexp.programs.function.interpreters import with_python
from tuiexp.programs.interface import Program
from tuiexp.runner.workers.pool import Worker
from tuiexp.runner.workers.task import Task, TaskResult


class PythonSupervisors:
    """Hands each trial to the supervisor of its Python."""

    def __init__(
        self,
        design: Design,
        points: Sequence[Point],
        program: Program,
        start: Callable[[Design], Worker],
    ) -> None:
        self._design, self._points, self._pythons = design, points, program.pythons
        self._start = start
        self._supervisors: dict[Argument, Worker] = {}

    def run(self, task: Task, stopping: Callable[[], bool]) -> TaskResult:
        """The task's trials that have the first one's Python. Timed ones keep their order."""
        name = self._name(task.point[0])
        same = [point for point in np.unique(task.point) if self._name(point) == name]
        chosen = np.isin(task.point, same)
        if self._design.timing.timed:
            chosen = np.logical_and.accumulate(chosen)
        if name not in self._supervisors:
            self._supervisors[name] = self._start(with_python(self._design, self._pythons[name]))
        result = self._supervisors[name].run(task[chosen], stopping)
        return replace(result, rest=result.rest + task[~chosen])

    def close(self) -> None:
        for supervisor in self._supervisors.values():
            supervisor.close()

    def _name(self, point: int) -> Argument:
        return self._design.settings(self._points[point])[PYTHON]
