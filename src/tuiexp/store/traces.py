"""traces.csv: the values that each trial reported as it ran.

A row holds the factors' levels, the trial's number, x and y. A trial's rows are adjacent, in the
order in which it reported them, and are written just before its row of trials.csv.
"""

import math
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tuiexp.comparison.rows import Rows
from tuiexp.design.model import Design
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import RunError
from tuiexp.files import replace_file
from tuiexp.store.csv_cells import csv_line, escape_formula
from tuiexp.store.csv_encoding import csv_bytes, joined_cells, number_cells
from tuiexp.store.folder import TRACES, Run
from tuiexp.store.line_file import LineFile
from tuiexp.store.spreadsheet_csv.csv_table import read_csv_table
from tuiexp.store.spreadsheet_csv.resaved_trials import find_headings, points_of_rows
from tuiexp.store.trial_reader import NotOriginalFile, PointFinder, TrialReader, level_codes
from tuiexp.text import label, size

_FIRST_DISK_CHECK = 1_000_000
"""The size of traces.csv from which its final size is predicted."""
TracePoints = NDArray[np.float64]
"""One trial's trace: a row for each point, with the columns x and y."""


@dataclass(frozen=True)
class Traces:
    """The points of some trials' traces. Each trial's are adjacent, and their x never falls."""

    point: NDArray[np.int32]
    """Indexes into the run's design points."""
    trial: NDArray[np.int64]
    x: NDArray[np.float64]
    y: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.point)

    def __getitem__(self, which: slice | NDArray[np.bool_] | NDArray[np.intp]) -> "Traces":
        return Traces(self.point[which], self.trial[which], self.x[which], self.y[which])

    def __add__(self, later: "Traces") -> "Traces":
        return Traces(
            np.append(self.point, later.point),
            np.append(self.trial, later.trial),
            np.append(self.x, later.x),
            np.append(self.y, later.y),
        )

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """Where each trial's points begin."""
        changes = np.diff(self.point, prepend=-1) | np.diff(self.trial, prepend=-1)
        return np.flatnonzero(changes)

    def by_trial(self) -> dict[tuple[int, int], TracePoints]:
        """Each trace, by its point's index and its trial's number."""
        trials = zip(
            self.point[self.starts].tolist(), self.trial[self.starts].tolist(), strict=True
        )
        traces = np.split(np.column_stack([self.x, self.y]), self.starts[1:])
        return dict(zip(trials, traces, strict=False))


NO_TRACES = Traces(np.empty(0, np.int32), np.empty(0, np.int64), np.empty(0), np.empty(0))


def read_traces(run: Run) -> Traces:
    """All of a run's traces, also from a file that a spreadsheet has saved again."""
    return TraceReader(run).read()


class TraceReader:
    """Follows traces.csv as it grows. Its last trace may be of a trial that trials.csv lacks."""

    def __init__(self, run: Run) -> None:
        self._run, self._path = run, run.path / TRACES
        self._traces, self._end, self._inode = NO_TRACES, 0, 0

    def read(self) -> Traces:
        """The traces so far. Only the lines that are new since the last call are parsed."""
        if not (self._run.design.trace and self._path.exists()):
            return NO_TRACES
        try:
            self._read_new_lines()
        except (NotOriginalFile, OSError):
            return _resaved_traces(self._run.current())
        return self._traces

    def _read_new_lines(self) -> None:
        header = csv_line(_columns(self._run.design)).encode()
        with self._path.open("rb") as file:
            status = os.fstat(file.fileno())
            if not header.startswith(file.read(len(header))):
                raise NotOriginalFile
            if status.st_ino != self._inode or status.st_size < self._end:
                self._traces, self._end, self._inode = NO_TRACES, len(header), status.st_ino
            file.seek(self._end)
            data = file.read()
        if not data.endswith(b"\n") and self._run.state().status == "finished":
            data += b"\n" if data else b""  # an editor may drop the last newline
        if lines := data[: data.rfind(b"\n") + 1]:
            self._run = self._run.current()
            self._traces = _in_order(self._traces + _parsed(self._run, lines))
            self._end += len(lines)


class TraceWriter:
    """A run's open traces.csv. Opening it drops the traces of trials that trials.csv lacks."""

    def __init__(self, run: Run) -> None:
        self._run, self._levels = run, joined_cells(run.points)
        path, header = run.path / TRACES, csv_line(_columns(run.design))
        kept = header.encode() + self._lines(_of_recorded_trials(run, read_traces(run)))
        replace_file(path, kept)
        self._file = LineFile(path, header, len(kept))
        self._next_check = _FIRST_DISK_CHECK

    def append(self, rows: Rows, traces: Mapping[int, TracePoints]) -> None:
        """Add the traces of some of these trials, which are given by row."""
        if present := [row for row in sorted(traces) if row < len(rows)]:
            each = np.repeat(present, [len(traces[row]) for row in present])
            x, y = np.concatenate([traces[row] for row in present]).T
            self._require_room(int(rows.trial.max()))
            self._file.append(self._lines(Traces(rows.point[each], rows.trial[each], x, y)))

    def sync(self) -> None:
        self._file.sync()

    def close(self) -> None:
        self._file.close()

    def _require_room(self, rounds: int) -> None:
        """Stop the run early if its traces will not fit. Only its trials show how long they are."""
        design, written = self._run.design, self._file.size
        if written < self._next_check or rounds < 2 or strategy_of(design).stops_early:
            return
        self._next_check = 2 * written
        needed = written * (design.trials - rounds) / rounds
        if needed > (free := shutil.disk_usage(self._run.path).free):
            raise RunError(
                f"the remaining traces need about {size(needed)} of disk, and {size(free)} is "
                "free. Make room and resume, or run fewer trials."
            )

    def _lines(self, traces: Traces) -> bytes:
        if added := self._run.points[len(self._levels) :]:
            self._levels.extend(joined_cells(added))
        levels = [self._levels.gather(traces.point)] if self._run.design.factors else []
        numbers = pl.Series(traces.trial), number_cells(traces.x), number_cells(traces.y)
        return csv_bytes([*levels, *numbers])


def _columns(design: Design) -> list[str]:
    assert design.trace
    return [*design.factor_names, "trial", design.trace.x_name, design.trace.y]


def _parsed(run: Run, lines: bytes) -> Traces:
    """The traces in whole lines as tuiexp wrote them. Raises NotOriginalFile for any others."""
    levels = ([escape_formula(label(level)) for level in f.levels] for f in run.design.factors)
    types = [*map(pl.Enum, levels), pl.Int64(), pl.Float64(), pl.Float64()]
    schema = {str(place): kind for place, kind in enumerate(types)}
    try:
        # A line goes first, or polars would take a level such as x^2 for compressed data.
        frame = pl.read_csv(b"-\n" + lines, has_header=False, skip_lines=1, schema=schema)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise NotOriginalFile from None
    cells = frame.get_columns()
    if any(column.has_nulls() for column in cells[-3:]):
        raise NotOriginalFile
    codes = list(map(level_codes, cells[:-3], run.design.factors))
    trial, x, y = (column.to_numpy() for column in cells[-3:])
    point = PointFinder(run).find(codes, frame.height)
    if point.min() < 0 or trial.min() < 1 or not np.isfinite([x, y]).all():
        raise NotOriginalFile
    return Traces(point, trial, x, y)


def _resaved_traces(run: Run) -> Traces:
    names = _columns(run.design)
    table = read_csv_table(run.path / TRACES, names, most=math.inf)
    headings = find_headings(table, names)
    if not len(table):
        return NO_TRACES
    x, y = (table.numbers(headings[name]) for name in names[-2:])
    trial = table.whole_numbers(headings["trial"], 1)
    return _in_order(Traces(points_of_rows(run, table, headings), trial, x, y))


def _in_order(traces: Traces) -> Traces:
    """The traces with each trial's points together again, if their rows were sorted otherwise."""
    firsts = traces[traces.starts]
    falls = np.diff(traces.x, prepend=-np.inf) < 0
    falls[traces.starts] = False
    if not falls.any() and len(np.unique(_keys(firsts.point, firsts.trial))) == len(firsts):
        return traces
    return traces[np.lexsort((traces.x, traces.point, traces.trial))]


def _of_recorded_trials(run: Run, traces: Traces) -> Traces:
    recorded = np.zeros(len(traces), bool)
    for rows in TrialReader(run).chunks() if len(traces) else ():
        recorded |= np.isin(_keys(traces.point, traces.trial), _keys(rows.point, rows.trial))
    return traces[recorded]


def _keys(point: NDArray[np.int32], trial: NDArray[np.int64]) -> NDArray[np.int64]:
    """A number for each trial. A run has fewer than 2^23 points, and 2^40 trials of each."""
    return trial << 23 | point
