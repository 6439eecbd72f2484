"""Which trials run next: round by round, over every point that still needs them."""

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.model import Design
from tuiexp.harness.trial_keys import mix
from tuiexp.programs.random_streams import digest, trial_keys
from tuiexp.runner.workers.task import NO_TASK, Task


class CompletedTrials:
    """The trials that a folder already holds. Workers finish out of order, so there are gaps."""

    def __init__(self, points: int) -> None:
        self.through = np.zeros(points, np.int64)
        """Each point has every trial up to this one."""
        self._beyond = NO_TASK

    def add(self, done: Task) -> bool:
        """False if a trial is there twice."""
        done = self._beyond + done
        order = np.lexsort((done.trial, done.point))
        point, trial = done.point[order], done.trial[order]
        starts = np.searchsorted(point, np.arange(len(self.through)))
        expected = self.through[point] + np.arange(len(point)) - starts[point] + 1
        repeated = (trial < expected).any() or ((np.diff(trial) == 0) & (np.diff(point) == 0)).any()
        self.through += np.bincount(point[trial == expected], minlength=len(self.through))
        self._beyond = Task(point, trial)[trial > expected]
        return not repeated

    def make_room(self, points: int) -> None:
        self.through = np.pad(self.through, (0, points - len(self.through)))

    def lacking(self, task: Task) -> Task:
        """The task without the trials that are there already."""
        if task and task.trial[0] <= self.through.max():
            task = task[task.trial > self.through[task.point]]
        if task and self._beyond and task.trial[0] <= self._beyond.trial.max():
            held = self._beyond.trial * len(self.through) + self._beyond.point
            task = task[~np.isin(task.trial * len(self.through) + task.point, held)]
        return task


class Schedule:
    """The source of tasks: the trials not yet run, in the order in which they are to run."""

    def __init__(self, design: Design, completed: CompletedTrials) -> None:
        self._completed, self._shuffled = completed, design.timing.timed
        self._salt = digest(design.seed, "order")
        self._backlog = NO_TASK
        self._round = 0
        """The last round that has gone into the backlog."""
        self.begun = 0
        """The last round that any task has reached."""

    def take(self, size: int, active: NDArray[np.int32], limit: int, *, whole_rounds: bool) -> Task:
        """About `size` trials of the active points, from rounds up to `limit`."""
        if self._backlog and self._round > limit:
            self._backlog = self._backlog[self._backlog.trial <= limit]
        while len(self._backlog) < size and len(active):
            self._round = max(self._round, int(self._completed.through[active].min()))
            if self._round >= limit:
                break
            count = min(-(-size // len(active)), limit - self._round)
            self._backlog += self._completed.lacking(self._rounds(active, self._round + 1, count))
            self._round += count
        trial = self._backlog.trial
        if size < len(trial) and (whole_rounds or size >= len(active)):
            later = trial[size:] != trial[size - 1]
            size += int(later.argmax()) if later.any() else len(later)
        task, self._backlog = self._backlog[:size], self._backlog[size:]
        self.begun = max(self.begun, int(task.trial.max(initial=0)))
        return task

    def start_stage(self, start: int) -> None:
        """Go on from the round after this one. Nothing is left of the stage before."""
        self._round = self.begun = start

    def give_back(self, task: Task) -> None:
        self._backlog = task + self._backlog

    def _rounds(self, active: NDArray[np.int32], first: int, count: int) -> Task:
        trials = np.arange(first, first + count)
        if self._shuffled:
            rounds = trial_keys(np.full(count, self._salt), trials)
            point = active[mix(rounds[:, None] + active.astype(np.uint64)).argsort(axis=1)].ravel()
        else:
            point = np.tile(active, count)
        return Task(point, np.repeat(trials, len(active)))
