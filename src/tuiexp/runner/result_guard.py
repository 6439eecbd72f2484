"""The check that every result passes before it is recorded, and the repeat of those that fail."""

import numpy as np

from tuiexp.errors import RunError
from tuiexp.runner.control import RunControl
from tuiexp.runner.input_watch import InputWatch
from tuiexp.runner.shared_writes import SharedWrites
from tuiexp.runner.workers.pool import Pool
from tuiexp.runner.workers.task import NO_TASK, Task, TaskResult

_TICK = 0.1


class ResultGuard:
    """Holds back trials that may have used a changed input, or shared a file with each other."""

    def __init__(
        self, control: RunControl, pool: Pool, inputs: InputWatch, writes: SharedWrites | None
    ) -> None:
        """Without `writes`, trials run side by side whatever they write."""
        self._control, self._pool, self._inputs, self._writes = control, pool, inputs, writes
        self._discarding = False

    @property
    def note(self) -> str:
        """Why trials run one at a time, if that was not asked for."""
        if not (self._writes and self._writes.reason):
            return ""
        return f"the trials run one at a time, because {self._writes.reason}"

    def probing(self) -> bool:
        """Whether the next task is to be a single trial, run alone."""
        return bool(self._writes and self._writes.probing())

    def allows(self, result: TaskResult) -> bool:
        """Whether the result may be kept. If not, `discard` it. Raises RunError at a change."""
        if self._discarding or not len(result.rows):
            return not self._discarding
        self._inputs.note_imports(dict(self._pool.imported))
        self._discarding = True  # also if an error is raised
        unchanged = self._inputs.allows_result(result.rows.point, self._pool.pending)
        unshared = not self._writes or self._writes.allows_result()
        self._discarding = not (unchanged and unshared)
        return not self._discarding

    def allows_last(self, result: TaskResult) -> bool:
        """As `allows`, for a run that is ending anyway."""
        try:
            return self.allows(result)
        except RunError:
            return False

    def save(self) -> None:
        """Record in environment.toml what has been learnt about the run's files."""
        self._inputs.save()

    def discard(self, result: TaskResult) -> Task:
        """Drop this result and all that are under way, and give their trials, to be run again."""
        waiting = sum(self._pool.recall(), NO_TASK)
        results = [result, *self._collect_pending()]
        tasks = [Task(found.rows.point, found.rows.trial) for found in results]
        if self._inputs.suspects:
            self._inputs.settle_suspects(lambda: self._repeat(tasks))
        if self._writes and not self._writes.reason:
            self._writes.probe(sum(map(len, tasks)))
        self._discarding = bool(self._pool.pending or self._inputs.suspects)
        trials = sum([*tasks, *(found.rest for found in results)], waiting)
        order = np.argsort(trials.trial, kind="stable")
        return Task(trials.point[order], trials.trial[order])

    def _collect_pending(self) -> list[TaskResult]:
        results = []
        while self._pool.pending and not self._control.stopping():
            if result := self._pool.collect(_TICK):
                results.append(result)
        return results

    def _repeat(self, tasks: list[Task]) -> bool:
        """Run these trials again for their effect on files. False if the run was stopped first."""
        while any(tasks) and not self._control.stopping():
            for task in filter(None, tasks):
                self._pool.submit(task)
            tasks = [result.rest for result in self._collect_pending()]
        return not self._control.stopping()
