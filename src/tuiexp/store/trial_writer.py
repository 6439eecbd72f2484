"""Appending to trials.csv and the files beside it, so that a crash tears at most the last line."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from tuiexp.comparison.rows import Rows
from tuiexp.design.status import STATUS_WORDS
from tuiexp.store.csv_cells import cell, csv_line
from tuiexp.store.csv_encoding import csv_bytes, joined_cells, number_cells
from tuiexp.store.failures import FAILURE_COLUMNS, MAX_FAILURE_BYTES, failure_cause, one_line
from tuiexp.store.folder import FAILURES, TRIALS, Run
from tuiexp.store.kept_output import OutputWriter, Streams
from tuiexp.store.line_file import LineFile
from tuiexp.store.traces import TracePoints, TraceWriter


class TrialWriter:
    """A run's open trials.csv, failures.csv and traces.csv."""

    def __init__(self, run: Run, columns: Sequence[str], keep: int = 0) -> None:
        """`columns` follow `status`. `keep` is the length of the whole lines already there."""
        self._run, self._columns = run, columns
        design = run.design
        self._levels = joined_cells(run.points)
        self._statuses = pl.Series(STATUS_WORDS)
        self._choices = {
            name: joined_cells((choice,) for choice in design.sampled(name).choices)
            for name in design.noise
            if design.sampled(name).choices
        }
        header = csv_line([*design.factor_names, "trial", "status", *columns])
        self._trials = LineFile(run.path / TRIALS, header, keep)
        self._failures: LineFile | None = None
        self._outputs: OutputWriter | None = None
        self._traces = TraceWriter(run) if design.trace else None
        self._causes: set[tuple[int, str, str]] = set()
        """Each point, status and cause that has been written to failures.csv."""

    @property
    def size(self) -> int:
        return self._trials.size

    def keep_output(self, rows: Rows, outputs: Mapping[int, Streams]) -> None:
        """Store what these trials printed, by row. Do so before they are appended."""
        for row, streams in outputs.items():
            if row < len(rows):
                self._outputs = self._outputs or OutputWriter(self._run)
                self._outputs.write(int(rows.point[row]), int(rows.trial[row]), streams)

    def keep_traces(self, rows: Rows, traces: Mapping[int, TracePoints]) -> None:
        """Store these trials' traces, by row. Do so before they are appended."""
        if self._traces and traces:
            self._traces.append(rows, traces)

    def append(self, rows: Rows, messages: Mapping[int, str]) -> None:
        """`messages` say, by row, why a trial is not OK."""
        if messages:
            self.require_same_file()
            self._explain(rows, messages)
        if added := self._run.points[len(self._levels) :]:
            self._levels.extend(joined_cells(added))
        cells = [self._levels.gather(rows.point)] if self._run.design.factors else []
        cells += [pl.Series(rows.trial), self._statuses.gather(rows.status)]
        for name in self._columns:
            column = rows.columns[name]
            if name in self._choices:
                cells.append(self._choices[name].gather(column.astype(np.int32)))
            elif column.dtype == object:
                cells.append(pl.Series([cell(text) for text in column], dtype=pl.String))
            else:
                cells.append(number_cells(column))
        self._trials.append(csv_bytes(cells))

    def require_same_file(self) -> None:
        """Raise RunError if trials.csv is no longer as this writer left it."""
        self._trials.require_same_file()

    def sync(self) -> None:
        if self._traces:
            self._traces.sync()
        self._trials.sync()

    def close(self) -> None:
        self._trials.close()
        for file in (self._failures, self._traces):
            if file:
                file.close()

    def _explain(self, rows: Rows, messages: Mapping[int, str]) -> None:
        run = self._run
        if self._failures is None:
            path = run.path / FAILURES
            keep = path.read_bytes().rfind(b"\n") + 1 if path.exists() else 0
            self._failures = LineFile(
                path, csv_line([*run.design.factor_names, *FAILURE_COLUMNS]), keep
            )
        lines = []
        room = MAX_FAILURE_BYTES - self._failures.size
        for row, message in messages.items():
            point, status = int(rows.point[row]), STATUS_WORDS[rows.status[row]]
            cause = point, status, failure_cause(message)
            if room > 0 or (cause not in self._causes and room > -MAX_FAILURE_BYTES):
                self._causes.add(cause)
                fields = [*run.points[point], int(rows.trial[row]), status, one_line(message)]
                lines.append(csv_line(fields).encode())
                room -= len(lines[-1])
        self._failures.append(b"".join(lines))
