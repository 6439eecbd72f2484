"""Reading a trials.csv that another program saved again, or naming what is damaged in it."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rows import ORDER, Rows, is_text, needed_columns, no_rows, optional_columns
from tuiexp.design.model import ABSENT, Value
from tuiexp.design.status import OK, STATUS_WORDS
from tuiexp.design.toml_fields import shown
from tuiexp.errors import input_error
from tuiexp.store.csv_cells import escape_formula
from tuiexp.store.folder import DESIGN, TRIALS, Run
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable, decoded, parse_table
from tuiexp.store.spreadsheet_csv.number_formats import readings
from tuiexp.store.spreadsheet_csv.size_limit import read_bytes
from tuiexp.store.spreadsheet_csv.trial_columns import (
    check_once,
    measured,
    statuses,
    text_values,
    texts,
)
from tuiexp.store.state import State, recorded_state
from tuiexp.store.trial_reader import PointFinder
from tuiexp.text import label

_RESTORE = "Fix it, or restore the file."


def resaved_rows(run: Run) -> Rows:
    """The trials in the file's order, whatever the order of its rows and columns."""
    design, state, path = run.design, run.state(), run.path / TRIALS
    # An interrupted run's rows are recounted from the file, in which a torn line may look whole.
    state = replace(state, done=recorded_state(run.path).done)
    names = [*design.factor_names, "trial", "status", *needed_columns(design)]
    data = read_bytes(path, math.inf)  # a run's own file may be as large as the memory allows
    unended = not data.endswith((b"\n", b"\r"))
    torn = unended and (state.live or state.status == "interrupted")
    if torn:
        data = data[: max(data.rfind(b"\n"), data.rfind(b"\r")) + 1]
        if not data:
            raise input_error(f"{path}, line 1", "this is not the header of trials", _RESTORE)
    table = parse_table(decoded(data, str(path)), str(path), names, math.inf)
    headings = find_headings(table, names, optional_columns(design))
    suspect = not torn and _may_end_in_half_a_line(state, len(table))
    if unended and not torn and 0 < len(table) < state.done:
        table = table.filtered(table.lines < table.lines[-1])  # a copy that was cut short
    elif suspect and (row := _unfinished_row(table, headings)) is not None:
        table, suspect = table.filtered(np.arange(len(table)) != row), False
    if not len(table):
        return no_rows(needed_columns(design))
    rows = _rows(run, table, headings)
    return _without_last_written(rows, state.done) if suspect else rows


def find_headings(
    table: CsvTable, needed: list[str], optional: Sequence[str] = ()
) -> dict[str, str]:
    """The table's spellings of these columns' names."""
    headings = {name: found for name in (*needed, *optional) if (found := table.find(name))}
    for name in needed:
        # Of factors n and N, one that is gone must not be read from the other's column.
        if name not in headings or (headings[name] != name and headings[name] in needed):
            raise input_error(table.where, f"the column '{name}' is missing", _RESTORE)
    return headings


def _may_end_in_half_a_line(state: State, rows: int) -> bool:
    """Whether a crash may have left half a line, which looks whole once a spreadsheet ends it."""
    return state.status == "interrupted" and state.updated > 0 and rows > state.done


def _unfinished_row(table: CsvTable, headings: dict[str, str]) -> int | None:
    """The row that ends before its last column, although its trial did not fail."""
    last = table.cells[list(headings.values())[-1]]
    failed = table.cells[headings["status"]].str.to_lowercase().is_in(STATUS_WORDS[OK + 1 :])
    rows = (last.is_null() & ~failed.fill_null(False)).arg_true()
    return int(rows[0]) if len(rows) == 1 else None


def _without_last_written(rows: Rows, counted: int) -> Rows:
    """The rows without the one that was written last, whose last number may lack digits."""
    if ORDER in rows.columns:
        return rows  # the last column is then no measurement
    order = np.lexsort((rows.point, rows.trial))
    last = len(rows) - 1
    if order[-1] == last:
        return rows[:last]
    # It is last in the file if workers finished out of turn, and in the last rounds if re-sorted.
    return rows[np.sort(order[order != last][: min(counted, last - 1)])]


def points_of_rows(run: Run, table: CsvTable, headings: dict[str, str]) -> NDArray[np.int32]:
    """Each row's design point. `headings` are the table's spellings of the factors' names."""
    codes = [_codes(table, headings[factor.name], factor.levels) for factor in run.design.factors]
    point = PointFinder(run).find(codes, len(table))
    for row in np.flatnonzero(point < 0)[:1]:
        raise table.problem(row, f"these levels make no design point of {DESIGN}", _RESTORE)
    return point


def _rows(run: Run, table: CsvTable, headings: dict[str, str]) -> Rows:
    design, point = run.design, points_of_rows(run, table, headings)
    trial = table.whole_numbers(headings["trial"], 1)
    status = statuses(table, headings["status"])
    columns = {
        name: _column(run, table, name, headings[name], status)
        for name in needed_columns(design) + optional_columns(design)
        if name in headings
    }
    check_once(table, point, trial, "Delete it if it is a copy. Otherwise restore the file.")
    return Rows(point, trial, status, columns)


def _column(
    run: Run, table: CsvTable, name: str, heading: str, status: NDArray[np.uint8]
) -> NDArray[Any]:
    design = run.design
    if name in design.indicators:
        if name in design.checks.optional and run.indicators[name].kind == "text":
            return texts(table, heading)
        read = text_values if run.indicators[name].kind == "text" else measured
        return read(table, heading, (status == OK) & (name not in design.checks.optional))
    if is_text(design, name):
        return texts(table, heading)
    if name == ORDER:
        return measured(table, heading, np.zeros(len(table), bool))
    if name in design.noise and (choices := design.sampled(name).choices):
        return _codes(table, heading, choices).astype(float)
    return table.numbers(heading)


def _codes(table: CsvTable, heading: str, levels: Sequence[Value]) -> NDArray[np.int64]:
    """Each row's index among the levels, by the closest spelling that fits."""
    known: dict[object, set[int]] = {}
    for code, level in enumerate(levels):
        for text in (label(level), escape_formula(label(level))):
            for key in set().union(*_spellings(text.strip())):
                known.setdefault(key, set()).add(code)
    spellings, rows = table.distinct(heading, may_be_empty=ABSENT in levels)
    codes = []
    for text in spellings:
        fits = (set().union(*(known.get(key, ()) for key in keys)) for keys in _spellings(text))
        found = sorted(next(filter(None, fits), set()))
        if len(found) != 1:
            what = f"is not a level of '{heading}' in {DESIGN}"
            if found:
                what = f"may be level {' or '.join(shown(levels[c]) for c in found)} of '{heading}'"
            raise table.problem(table.first_row(heading, text), f"{shown(text)} {what}", _RESTORE)
        codes += found
    return np.array(codes, np.int64).take(rows)


def _spellings(text: str) -> list[set[object]]:
    """Ever looser keys: as it is, in any case, as a number, to a spreadsheet's 15 digits."""
    numbers = readings(text)
    return [
        {("exact", text)},
        {("case", unicodedata.normalize("NFC", text).casefold())},
        {("number", number) for number in numbers},
        {("rounded", f"{number:.15g}") for number in numbers},
    ]
