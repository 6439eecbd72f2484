"""Traces as progress: each trial's best value so far, and when it first reached a target."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rows import Rows
from tuiexp.design.indicator import WALL_TIME, Indicator
from tuiexp.design.model import Design
from tuiexp.design.status import TIMEOUT, is_failure
from tuiexp.stats.estimate import Floats
from tuiexp.stats.quantiles import quantile
from tuiexp.store.traces import TracePoints, Traces

TRACE = "\0trace"
"""The column in which each row holds its trace. No indicator has this name."""
_EMPTY = np.empty((0, 2))


def with_traces(rows: Rows, traces: Traces) -> Rows:
    """The rows with their traces. What a failed trial reported does not count."""
    known, column = traces.by_trial(), np.empty(len(rows), object)
    keys = zip(rows.point.tolist(), rows.trial.tolist(), strict=True)
    for row, (key, failed) in enumerate(zip(keys, is_failure(rows.status), strict=True)):
        column[row] = _EMPTY if failed else known.get(key, _EMPTY)
    return rows.with_columns({TRACE: column})


def higher_is_better(indicator: Indicator, rows: Rows) -> bool:
    """As the indicator says. Where it doesn't, whether more traces end above their start."""
    if indicator.better:
        return indicator.better == "higher"
    traces = filter(len, rows.columns[TRACE])
    return bool(sum(np.sign(trace[-1, 1] - trace[0, 1]) for trace in traces) > 0)


@dataclass(frozen=True)
class Progress:
    """Some trials' traces. A trial that has no value yet is infinitely bad."""

    design: Design
    rows: Rows
    """With the column `TRACE`."""
    higher: bool

    def __getitem__(self, which: slice | NDArray[Any]) -> "Progress":
        return Progress(self.design, self.rows[which], self.higher)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def sign(self) -> int:
        """Values times this are costs, which are better when lower."""
        return -1 if self.higher else 1

    @property
    def traces(self) -> Sequence[TracePoints]:
        return list(self.rows.columns[TRACE])

    @cached_property
    def final_costs(self) -> Floats:
        return np.array([(self.sign * trace[:, 1]).min(initial=np.inf) for trace in self.traces])

    @cached_property
    def lengths(self) -> Floats:
        """How far along x each trial ran. One without a trace is charged the longest."""
        design, rows = self.design, self.rows
        found = np.array([trace[-1, 0] if len(trace) else np.nan for trace in self.traces])
        if design.trace and design.trace.x is None:  # a trial goes on after its last report
            timed = np.where(is_failure(rows.status), np.nan, rows.columns.get(WALL_TIME.name, 0))
            limit = np.where(rows.status == TIMEOUT, design.time_limit(WALL_TIME.name) or 0, 0)
            ran = np.fmax(timed, limit)
            found = np.fmax(found, np.where(ran > 0, ran, np.nan))
        return np.where(np.isnan(found), np.fmax.reduce(found, initial=0), found)

    def first_reaching(self, target: float) -> Floats:
        """The x at which each trial first was at least as good as the target; else infinity."""
        goal = self.sign * target
        return np.array(
            [t[self.sign * t[:, 1] <= goal, 0].min(initial=np.inf) for t in self.traces]
        )

    def quartiles(self, x: Floats) -> Floats:
        """Rows of the median, the lower and the upper quartile of the best values up to each x.

        A trial that has ended keeps its best value.
        """
        costs = np.empty((len(x), len(self)))
        for column, trace in enumerate(self.traces):
            best = np.minimum.accumulate(np.append(np.inf, self.sign * trace[:, 1]))
            costs[:, column] = best[np.searchsorted(trace[:, 0], x, "right")]
        costs.sort(axis=1)
        shares = (0.5, 0.75, 0.25) if self.higher else (0.5, 0.25, 0.75)
        return self.sign * np.array([quantile(costs, share) for share in shares])
