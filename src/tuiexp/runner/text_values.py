"""Telling text indicators from numeric ones, by the first values that a run's trials give."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rows import Rows
from tuiexp.design.status import FAILED, OK, WRONG
from tuiexp.design.toml_fields import shown
from tuiexp.runner.workers.task import TaskResult
from tuiexp.store.folder import Run


class TextValues:
    """Gives each indicator one type: text if its first values are all words, and else numbers."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._unseen = set(run.indicators)
        """The indicators that no trial has given a value yet."""

    def note(self, rows: Rows) -> None:
        """See trials that the run holds, whose indicators' types are settled."""
        self._unseen = {name for name in self._unseen if not len(_given(rows, name))}

    def with_one_type(self, result: TaskResult) -> TaskResult:
        """The result with each indicator's column all text or all numbers.

        A trial that gives a word for a numeric indicator fails.
        """
        self._mark_text(result.rows)
        rows, messages = result.rows, dict(result.messages)
        columns, status = {}, rows.status
        for name, indicator in self._run.indicators.items():
            values = rows.columns[name]
            if indicator.kind == "text":
                columns[name] = np.array([_as_text(value) for value in values.tolist()], object)
            elif values.dtype == object:
                words = np.array([isinstance(value, str) for value in values])
                for row in np.flatnonzero(words & has_value(values)).tolist():
                    what = f"'{name}' is {shown(values[row])}"
                    messages[row] = f"{what}, not a number as in other trials"
                status = np.where(words & has_value(values), FAILED, status).astype(np.uint8)
                columns[name] = np.where(words, np.nan, values).astype(float)
        if not columns:
            return result
        rows = replace(rows.with_columns(columns), status=status)
        # A wrong trial keeps its values, to show what it answered.
        masked = replace(rows, status=np.where(status == WRONG, OK, status).astype(np.uint8))
        rows = rows.with_columns({name: masked.values(name) for name in self._run.indicators})
        return replace(result, rows=rows, messages=messages)

    def _mark_text(self, rows: Rows) -> None:
        for name in self._unseen:
            if len(given := _given(rows, name)) and all(isinstance(v, str) for v in given):
                self._run.indicators[name] = replace(self._run.indicators[name], kind="text")
                self._run.write_indicators()


def has_value(column: NDArray[Any]) -> NDArray[np.bool_]:
    """Which cells of an indicator's column hold a number or a word."""
    if column.dtype != object:
        return np.asarray(~np.isnan(column))
    return np.array([bool(v) if isinstance(v, str) else not math.isnan(v) for v in column], bool)


def _given(rows: Rows, name: str) -> NDArray[Any]:
    """The values that the trials which ran to their end gave for an indicator."""
    column = rows.columns[name]
    return column.compress(((rows.status == OK) | (rows.status == WRONG)) & has_value(column))


def _as_text(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return "" if math.isnan(value) else repr(value).removesuffix(".0")
