"""Trials, summaries and answers' tables as polars frames, with the columns of the CSV files."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from tuiexp.analysis.answer import Table
from tuiexp.analysis.live.reading import RunReading
from tuiexp.comparison.rows import ORDER
from tuiexp.design.model import ABSENT
from tuiexp.design.status import STATUS_WORDS
from tuiexp.store.folder import Run
from tuiexp.store.headings import factor_heading
from tuiexp.store.summary_columns import SUMMARY_COLUMNS
from tuiexp.store.trials import read_rows
from tuiexp.text import label


def trials_frame(run: Run) -> pl.DataFrame:
    """The rows of trials.csv, in its order. Empty cells are null."""
    design, rows = run.design, read_rows(run)
    columns = [levels.gather(rows.point) for levels in _levels(run.current())]
    columns.append(pl.Series("trial", rows.trial))
    columns.append(pl.Series("status", STATUS_WORDS).gather(rows.status))
    for name, values in rows.columns.items():
        if values.dtype == object:
            columns.append(pl.Series(name, [text or None for text in values], pl.String))
            continue
        column = pl.Series(name, values, nan_to_null=True)
        if name in design.noise and (choices := design.sampled(name).choices):
            column = _series(name, choices).gather(column.cast(pl.UInt32))
        columns.append(column.cast(pl.Int64) if name == ORDER else column)
    return pl.DataFrame(columns)


def summary_frame(run: Run) -> pl.DataFrame:
    """The rows of summary.csv: one for each indicator and design point."""
    reading = RunReading(run, run.state())
    found = [(name, row) for name in run.indicators for row in reading.summaries(name)]
    points = np.array([row.point for _, row in found], int)
    columns = [
        levels.gather(points).alias(factor_heading(levels.name, SUMMARY_COLUMNS))
        for levels in _levels(reading.run)
    ]
    columns.append(_series("indicator", [name for name, _ in found]))
    columns += [_series(c, [getattr(row, c) for _, row in found]) for c in SUMMARY_COLUMNS[1:]]
    return pl.DataFrame(columns)


def table_frame(table: Table) -> pl.DataFrame:
    """An answer's table, as `analyze --csv` prints it."""
    rows = list(table.rows)
    return pl.DataFrame([_series(name, [row.get(name) for row in rows]) for name in table.fields])


def stacked(frames: Sequence[pl.DataFrame], runs: Sequence[Run]) -> pl.DataFrame:
    """The frame of each run. Those of several are stacked, behind a first column `run`."""
    if len(frames) == 1:
        return frames[0]
    names = [run.name for run in runs]
    if len(set(names)) < len(names):
        names = [str(run.path) for run in runs]
    heading = "run"
    while any(heading in frame.columns for frame in frames):
        heading += "_"
    named = (
        frame.select(pl.Series(heading, [name] * len(frame), pl.String), pl.all())
        for name, frame in zip(names, frames, strict=True)
    )
    return pl.concat(named, how="diagonal_relaxed")


def _levels(run: Run) -> list[pl.Series]:
    """For each factor, its level at each design point."""
    by_factor = zip(*run.points, strict=True)
    return list(map(_series, run.design.factor_names, by_factor))


def _series(name: str, values: Sequence[Any]) -> pl.Series:
    """A column of the type that holds all the values: booleans, integers, floats or text."""
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    values = [None if value == ABSENT else value for value in values]
    given = [value for value in values if value is not None]
    if given and all(isinstance(value, bool) for value in given):
        return pl.Series(name, values, pl.Boolean)
    if given and all(type(value) is int and abs(value) < 2**63 for value in given):
        return pl.Series(name, values, pl.Int64)
    if all(isinstance(value, Real) and not isinstance(value, bool) for value in given):
        return pl.Series(name, [None if v is None else float(v) for v in values], pl.Float64)
    return pl.Series(name, [None if v is None else label(v) for v in values], pl.String)
