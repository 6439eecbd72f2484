"""A piece of a run on its way to a worker, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rows import Rows, joined
from tuiexp.harness.call_plan import CallPlan

MAX_ROWS = 1 << 18
SLICE = 0.2
"""Seconds after which a worker hands back what it has, so that results stream."""
REPLACED = "replaced"
"""The kind of the fact that trials replaced the user's files, with their paths."""
IMPORTED = "imported"
"""The kind of the fact that lists the user's modules which a worker has loaded."""


@dataclass(frozen=True)
class Task:
    """Trials in execution order."""

    point: NDArray[np.int32]
    trial: NDArray[np.int64]
    """0 asks only that the point be loaded and warmed up."""
    plan: CallPlan | None = None
    """How functions are timed, once the run has settled that."""
    caps: Mapping[int, float] = field(default_factory=dict)
    """As in `Policy`."""
    recorded: bool = True
    """False if only its pace is wanted, so that its results need no checking."""

    @classmethod
    def of(cls, point: int, trial: int, plan: CallPlan | None = None) -> "Task":
        """The task of one trial."""
        return cls(np.array([point], np.int32), np.array([trial], np.int64), plan)

    def __len__(self) -> int:
        return len(self.point)

    def __getitem__(self, which: slice | NDArray[np.bool_]) -> "Task":
        return replace(self, point=self.point[which], trial=self.trial[which])

    def __add__(self, other: "Task") -> "Task":
        if not (self and other):
            return self or other
        point, trial = np.append(self.point, other.point), np.append(self.trial, other.trial)
        return Task(point, trial, self.plan or other.plan)


NO_TASK = Task(np.empty(0, np.int32), np.empty(0, np.int64))


@dataclass(frozen=True)
class TaskResult:
    """The trials of a task that were run, and those that were not."""

    rows: Rows
    messages: Mapping[int, str]
    """By row, why a trial is not OK."""
    rest: Task
    """The trials that were not run."""
    seconds: float
    cold: bool = False
    """Whether these were its worker's first trials, which may have had to compile."""
    outputs: Mapping[int, tuple[bytes, bytes]] = field(default_factory=dict)
    """By row, the compressed standard output and standard error that are to be kept."""
    traces: Mapping[int, NDArray[np.float64]] = field(default_factory=dict)
    """By row, the points of a trial's trace: an array with the columns x and y."""
    facts: Sequence[tuple[str, Any]] = ()
    """What the worker learnt about the run as a whole, each with its kind."""

    def followed_by(self, later: "TaskResult") -> "TaskResult":
        """With the result of its `rest`."""

        def both(own: Mapping[int, Any], other: Mapping[int, Any]) -> dict[int, Any]:
            return {**own, **{len(self.rows) + row: value for row, value in other.items()}}

        return TaskResult(
            joined([self.rows, later.rows]),
            both(self.messages, later.messages),
            later.rest,
            self.seconds + later.seconds,
            self.cold or later.cold,
            both(self.outputs, later.outputs),
            both(self.traces, later.traces),
            [*self.facts, *later.facts],
        )
