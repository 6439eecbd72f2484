"""The seconds that a trial would take in a long run, estimated from a run of any length.

Handing a task to a worker takes as long as hundreds of quick trials. A long run hardly notices,
since its tasks are large, but a pilot's time is mostly that.
"""

import numpy as np

from tuiexp.runner.workers.pool import Pool
from tuiexp.runner.workers.task import MAX_ROWS, Task, TaskResult

_MOST_HANDOVER = 0.0005
"""The seconds of a task that may be put down to handing it over."""
_ENOUGH = 0.1
"""Tasks that took this many seconds together show the pace well enough."""
_LOADING = 3.0
"""A worker's first task that took longer than this may have held a slow trial."""
_SAMPLE_SECONDS, _FIRST_SAMPLE, _GROWTH = 0.02, 2048, 8


class Pace:
    """The time of the tasks that workers ran after loading and compiling."""

    def __init__(self) -> None:
        self._tasks, self._rows, self._seconds = 0, 0, 0.0
        self._handover, self._workers = _MOST_HANDOVER, 1
        self._longest = 0.0

    def add(self, result: TaskResult, workers: int) -> None:
        self._longest = max(self._longest, result.seconds)
        if result.cold or not len(result.rows):
            return
        self._tasks += 1
        self._rows += len(result.rows)
        self._seconds += result.seconds
        self._handover = min(self._handover, result.seconds)
        self._workers = max(self._workers, workers)

    @property
    def seconds(self) -> float:
        """For one trial, with all workers busy; 0 while that is unknown."""
        if not self._rows:
            return 0.0
        # One task's time always stays, since the quickest task held trials too.
        working = self._seconds - (self._tasks - 1) * self._handover
        return working / self._rows / self._workers

    @property
    def is_rough(self) -> bool:
        """Whether the trials were all quick, and too few to show their pace."""
        return 0 < self._seconds < _ENOUGH and self._longest < _LOADING


def sampled_pace(pool: Pool, points: int) -> Pace | None:
    """The pace of one large task, whose results are thrown away. The pool must be idle.

    This is only for built-in programs. A user's code may have effects beyond its results.
    """
    rows = _FIRST_SAMPLE
    while True:
        trial, point = np.divmod(np.arange(max(rows // points, 1) * points), points)
        pool.submit(Task(point.astype(np.int32), trial + 1))
        result = None
        while not result:  # a task left in the pool would be recorded when that closes
            result = pool.collect(_LOADING)
        if result.cold:
            return None
        if result.seconds >= _SAMPLE_SECONDS or rows >= MAX_ROWS:
            pace = Pace()
            pace.add(result, pool.workers)
            return pace
        rows = min(rows * _GROWTH, MAX_ROWS)
