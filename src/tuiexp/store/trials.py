"""All of a run's trials, loaded for analysis."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rows import SITTING, Rows, joined, no_rows
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.indicator import Indicator
from tuiexp.design.model import Design, Point
from tuiexp.design.points import describe_point
from tuiexp.errors import input_error
from tuiexp.store.call_record import CallRecord, read_call_record
from tuiexp.store.folder import TRIALS, Run
from tuiexp.store.health import health_warning
from tuiexp.store.reuse_record import read_origins
from tuiexp.store.state import State
from tuiexp.store.traces import NO_TRACES, Traces, read_traces
from tuiexp.store.trial_reader import NotOriginalFile, TrialReader


@dataclass(frozen=True)
class Trials:
    """A run's rows in memory, with the design and the points that they belong to."""

    design: Design
    points: Sequence[Point]
    indicators: Mapping[str, Indicator]
    rows: Rows
    """Sorted by point, then by trial."""
    fixed_size: bool = True
    """Whether the run ended at the size planned at its start, so fixed-size tests are valid."""
    notes: tuple[str, ...] = ()
    """What anyone reading an answer from these trials must be told."""
    state: State = State()  # noqa: RUF009 - it is frozen
    inputs: tuple[int, ...] = ()
    """Points with the same number here got the same input in each round. If it is empty, the
    design says whether all points did, or none."""
    calls: CallRecord = field(default=CallRecord(), kw_only=True)
    reference_seconds: tuple[float, ...] = field(default=(), kw_only=True)
    """If the rows have the column `sitting`, the machine's speed in each run; 0 if unknown."""
    read_traces: Callable[[], Traces] = field(default=lambda: NO_TRACES, kw_only=True)
    """Reads the traces. Their points are indexes into the run's own."""

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """Point p has the rows from starts[p] up to starts[p + 1]."""
        return np.searchsorted(self.rows.point, np.arange(len(self.points) + 1, dtype=np.int32))

    def require_rows(self) -> None:
        if not len(self.rows):
            raise input_error("", "this run has no trials yet", "Wait for it, or resume it.")

    def at(self, point: int) -> Rows:
        return self.rows[self.starts[point] : self.starts[point + 1]]

    def running_stats(self) -> RunningStats:
        """The estimates that the runner would have, for the design's own indicators."""
        stats = RunningStats(self.design, self.points, self.indicators)
        stats.add(self.rows)
        return stats


def in_order(rows: Rows, points: int) -> Rows:
    """Sorted by point, then by trial."""
    # A stable sort of 16-bit numbers is a radix sort, and files are nearly in trial order.
    order = np.argsort(
        rows.point.astype(np.uint16) if points < 2**16 else rows.point, kind="stable"
    )
    point, trial = rows.point[order], rows.trial[order]
    if ((np.diff(trial) < 0) & (np.diff(point) == 0)).any():
        if int(trial.max()) < 2**45:
            order = order[np.argsort(point.astype(np.int64) << 45 | trial, kind="stable")]
        else:
            order = order[np.lexsort((trial, point))]
    return rows[order]


def read_rows(run: Run) -> Rows:
    """In the file's order. Their points are among those that `run.current()` has afterwards."""
    try:
        scanner = TrialReader(run)
        return joined(list(scanner.chunks()) or [no_rows(scanner.columns)])
    except NotOriginalFile:
        from tuiexp.store.spreadsheet_csv.resaved_trials import resaved_rows

        return resaved_rows(run.current())


def load_trials(run: Run) -> Trials:
    state = run.state()
    rows = read_rows(run)
    run = run.current()  # points are added before their trials, so now every row has its point
    rows = in_order(rows, len(run.points))
    repeats = np.flatnonzero((np.diff(rows.trial) == 0) & (np.diff(rows.point) == 0))
    if len(repeats):
        point = describe_point(run.design, run.points[rows.point[repeats[0]]])
        what = f"trial {rows.trial[repeats[0]]} of {point} is there twice"
        raise input_error(str(run.path / TRIALS), what, "Delete one of the two rows.")
    if state.done and not len(rows):
        what = f"this is missing or empty, though {state.done:,} trials were run"
        raise input_error(str(run.path / TRIALS), what, "Restore it, or resume the run.")
    calls = read_call_record(run)
    notes = [*filter(None, [health_warning(state, run.indicators[run.design.indicators[0]])])]
    notes += calls.notes
    if len(rows) < state.done:
        notes.append(
            f"{TRIALS} holds {len(rows):,} of the {state.done:,} trials that were run: it was cut "
            "short, as a spreadsheet does to a long file. Restore it, or resume the run."
        )
    if state.status == "failed":
        notes.append(f"The run failed: {state.message}")
    fixed_size = state.fixed_size and len(rows) == state.done
    origins = read_origins(run) if run.design.timing.timed and SITTING in rows.columns else ()
    return Trials(
        run.design,
        run.points,
        run.indicators,
        rows,
        fixed_size,
        tuple(notes),
        state,
        calls=calls,
        reference_seconds=tuple(origin.reference_seconds for origin in origins),
        read_traces=partial(read_traces, run),
    )
