"""The seconds that a trial would take in a long run, estimated from a run of any length.

Handing a task to a worker takes as long as hundreds of quick trials. A long run hardly notices,
since its tasks are large, but a pilot's time is mostly that.
"""

import math
from collections.abc import Sequence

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
_MOST_LOADS = 3
"""Sampling gives up after this many tasks that had to load or compile."""


class Pace:
    """The time of the tasks that workers ran after loading and compiling."""

    def __init__(self) -> None:
        self._tasks, self._rows, self._seconds = 0, 0, 0.0
        self._handover, self._workers = _MOST_HANDOVER, 1
        self._longest, self._quickest_trial = 0.0, math.inf

    def add(self, result: TaskResult, workers: int) -> None:
        self._longest = max(self._longest, result.seconds)
        if result.cold:  # the trials before it may have run without a compiled loop
            self._tasks, self._rows, self._seconds = 0, 0, 0.0
        if result.cold or not len(result.rows):
            return
        self._quickest_trial = min(self._quickest_trial, result.seconds / len(result.rows))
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
        quick = self._quickest_trial < _MOST_HANDOVER and self._longest < _LOADING
        return quick and self._seconds < _ENOUGH


def sampled_pace(pool: Pool, points: Sequence[int], rounds: int) -> Pace | None:
    """The pace of one large task, whose results are thrown away. The pool must be idle.

    It repeats the first `rounds` trials of these points, which are known to end.
    """
    rows, loads = _FIRST_SAMPLE, 0
    while loads <= _MOST_LOADS:
        trial, place = np.divmod(np.arange(max(rows // len(points), 1) * len(points)), len(points))
        pool.submit(Task(np.array(points, np.int32)[place], trial % rounds + 1, recorded=False))
        result = None
        while not result:  # a task left in the pool would be recorded when that closes
            result = pool.collect(_LOADING)
        if result.cold:
            loads += 1
        elif result.seconds >= _SAMPLE_SECONDS or rows >= MAX_ROWS:
            pace = Pace()
            pace.add(result, pool.workers)
            return pace
        else:
            rows = min(rows * _GROWTH, MAX_ROWS)
    return None
