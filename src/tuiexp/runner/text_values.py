"""Telling text indicators from numeric ones, by the first values that a run's trials give."""

import math
from dataclasses import replace

import numpy as np

from tuiexp.design.status import FAILED, OK
from tuiexp.design.toml_fields import shown
from tuiexp.runner.workers.task import TaskResult
from tuiexp.store.folder import Run
from tuiexp.store.rows import Rows


def mark_text_indicators(run: Run, first: Rows) -> None:
    """Record as text each indicator for which these first finished trials gave only words."""
    finished = first[first.status == OK]
    for name, indicator in run.indicators.items():
        if all(isinstance(value, str) for value in finished.columns[name]):
            run.indicators[name] = replace(indicator, kind="text")
            run.write_indicators()


def with_one_type(run: Run, result: TaskResult) -> TaskResult:
    """The result with each indicator's column all text or all numbers.

    A trial that gives a word for a numeric indicator fails.
    """
    rows, messages = result.rows, dict(result.messages)
    columns, status = {}, rows.status
    for name, indicator in run.indicators.items():
        values = rows.columns[name]
        if indicator.kind == "text":
            columns[name] = np.array([_as_text(value) for value in values.tolist()], object)
        elif values.dtype == object:
            words = np.array([isinstance(value, str) for value in values])
            for row in np.flatnonzero(words).tolist():
                messages[row] = f"'{name}' is {shown(values[row])}, not a number as in other trials"
            columns[name] = np.where(words, np.nan, values).astype(float)
            status = np.where(words, FAILED, status).astype(np.uint8)
    if not columns:
        return result
    rows = replace(rows.with_columns(columns), status=status)
    rows = rows.with_columns({name: rows.values(name) for name in run.indicators})
    return replace(result, rows=rows, messages=messages)


def _as_text(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return "" if math.isnan(value) else repr(value).removesuffix(".0")
