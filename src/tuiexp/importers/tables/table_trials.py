"""The trials in a table that has a row for each."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tuiexp.comparison.rows import HOST, ORDER
from tuiexp.design.indicator import Indicator
from tuiexp.design.status import OK, TIMEOUT
from tuiexp.errors import input_error
from tuiexp.importers.factor_columns import EMPTY
from tuiexp.importers.headings import indicator_named, names_quantity
from tuiexp.importers.measurements import Measurements, combinations
from tuiexp.importers.options import NOT_RUN, ImportOptions
from tuiexp.importers.tables.column_contents import holds_words
from tuiexp.importers.tables.result_table import ResultTable
from tuiexp.importers.tables.sorted_columns import SortedColumns, sort_columns
from tuiexp.importers.tables.statuses import (
    EMPTY_CELL,
    unclear_word,
)
from tuiexp.importers.tables.summaries import is_centre, summaries_only
from tuiexp.importers.tables.table_factors import table_factor
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable, Mask
from tuiexp.store.spreadsheet_csv.status_words import is_only_a_status, status_of
from tuiexp.store.spreadsheet_csv.trial_columns import check_once, measured, text_values, texts
from tuiexp.text import counted, listing

MAX_WORDS = 10
"""A column with more distinct words than this is a text indicator only if the user says so."""
_NO_NUMBER = "Write a plain number or, for a trial that did not finish, TIMEOUT or FAILED."


def table_trials(found: ResultTable, options: ImportOptions) -> Measurements:
    columns, notes = sort_columns(found, options), found.notes
    ran = _rows_that_ran(found, columns)
    table, numbers = found.table.filtered(ran), columns.numbers.filtered(ran)
    table = _with_empty_levels(table, columns)
    status, words = columns.endings.status[ran], columns.endings.words[ran]
    finished = status == OK

    values = _numeric_values(found, table, numbers, columns.numeric, finished)
    worded = columns.worded if found.wanted else _text_columns(table, columns, finished)
    for name in worded:
        values[_text_indicator(table, name)] = text_values(table, name, finished)
    if not values:
        raise input_error(table.where, "no column holds results", "Check the file.")
    measurements = Measurements(
        {name: table_factor(table, name, notes) for name in columns.factors},
        values,
        status,
        extras=_extras(table, found.with_role("extra")),
        messages=dict(zip(np.flatnonzero(~finished).tolist(), words[~finished], strict=True)),
        notes=notes,
        rivals=columns.rival,
        instances=columns.instance if columns.rival else None,
        timeout=found.timeout,
    )
    _number_trials(table, measurements, bool(columns.instance))
    main = next(iter(values))
    if main.kind in ("count", "ratio") and np.isfinite(values[main][status == TIMEOUT]).any():
        word = words[int(np.argmax(status == TIMEOUT))]
        notes.append(
            f"The {main.name} of a trial that timed out does not count. If it is that trial's "
            f"result, give {option('status', f'{word}=ok')}."
        )
    times = [one.name for one in values if one.kind == "time" and not names_quantity(one.name)]
    if columns.instance and not columns.rival and len(times) > 1:
        notes.append(f"If those times are rivals', give {option('rivals', ','.join(times))}.")
    remarks = {
        "Left out, as they describe single trials": [
            n for n in columns.per_trial if n not in worded
        ],
        "Read as each trial's status": [n for n in columns.statuses if n != table.find("status")],
        "Left out, since they are empty": [
            n for n in table.cells if n not in (*found.roles, *found.undecided)
        ],
    }
    notes += [f"{remark}: {listing(names, 12)}." for remark, names in remarks.items() if names]
    return measurements


def _rows_that_ran(found: ResultTable, columns: SortedColumns) -> Mask:
    """Unless it has a status, a row without any value is no trial."""
    status, results = columns.endings.status, [*columns.numeric, *columns.worded]
    blank = np.all([columns.numbers.cells[name].is_null().to_numpy() for name in results], axis=0)
    blank &= (status == OK) & (not columns.statuses)
    ran: Mask = ~blank & (status != NOT_RUN)
    if not ran.any():
        raise input_error(found.table.where, "every cell of results is empty", "Check the file.")
    if not ran.all():
        note = f"Left out, as not run: {counted(int((~ran).sum()), 'trial')}."
        if blank.any():
            word = found.table.cells[results[0]][int(blank.argmax())] or EMPTY_CELL
            note += f" If they timed out, give {option('status', f'{word}=timeout')}."
        found.notes.append(note)
    return ran


def _with_empty_levels(table: CsvTable, columns: SortedColumns) -> CsvTable:
    """An empty cell is a level where it belongs to a rival or an instance. Others are refused."""
    owners = [name for name in (columns.rival, columns.instance) if name]
    for name in (name for name in columns.factors if table.cells[name].has_nulls()):
        empty = table.with_cells({name: table.cells[name].is_null().cast(pl.String)})
        others = [
            other for other in table.cells if other in (*columns.factors, "trial") and other != name
        ]
        spare = columns.instance and table.tells_rows_apart(others)
        if name not in owners and (spare or any(empty.follows(name, [one]) for one in owners)):
            table = table.with_cells({name: table.cells[name].fill_null(EMPTY)})
    return table


def _numeric_values(
    found: ResultTable, table: CsvTable, numbers: CsvTable, names: Sequence[str], finished: Mask
) -> dict[Indicator, Floats]:
    """Every finished trial needs the main result, which is the first time if there is one."""
    indicators = [found.indicators.get(name) or indicator_named(name) for name in names]
    main = min(indicators, key=lambda one: one.kind != "time", default=None)
    values = {}
    for one in indicators:
        cells = numbers.cells[one.name]
        lacking = (cells.is_null() | cells.str.contains(r"(?i)^[+-]?inf(inity)?$")).to_numpy()
        odd = (
            cells.str.contains(r"^\D*$|^-1([.,]0*)?$" if one.kind == "time" else r"^\D*$")
            .fill_null(True)
            .to_numpy()
        )
        for row in np.flatnonzero(finished & (odd if one == main else odd & ~lacking))[:1].tolist():
            what = "is not a time" if table.numerals(one.name).is_number[row] else "is not a number"
            raise unclear_word(
                table, one.name, row, what, ("timeout", "failed", "skipped"), _NO_NUMBER
            )
        present = (
            numbers.with_cells({one.name: cells.set(pl.Series(lacking), None)})
            if lacking.any()
            else numbers
        )
        values[one] = measured(present, one.name, finished & ~lacking, _NO_NUMBER)
    return values


def _text_columns(table: CsvTable, columns: SortedColumns, finished: Mask) -> list[str]:
    """The text indicators: columns with a few words, which say more than that a trial finished."""
    found = [name for name in columns.worded if name not in columns.statuses]
    for name in (*columns.statuses, *columns.per_trial):
        words = table.cells[name].filter(finished).unique()
        if len(words) <= MAX_WORDS and not words.has_nulls() and holds_words(table, name):
            # Of a status column only answers such as SAT count, and not a yes or no.
            known = [w for w in words if name not in columns.statuses or status_of(w) is not None]
            found += [] if all(map(is_only_a_status, known)) else [name]
    return found


def _text_indicator(table: CsvTable, heading: str) -> Indicator:
    """Answers under `status`, which is a reserved name, become `answer`."""
    if heading == table.find("status"):
        heading = "status_word" if table.find("answer") else "answer"
    return Indicator(heading, kind="text")


def _number_trials(table: CsvTable, found: Measurements, has_instances: bool) -> None:
    point = combinations(list(found.factors.values()), len(table))
    if table.find("trial") == "trial":
        found.trial = table.whole_numbers("trial", 0)
        remedy = "Add the factor that tells them apart, or give them different trial numbers."
        check_once(table, point, found.trial, remedy)
        if found.trial.min() == 0:
            found.trial += 1
            found.notes.append("The file counts trials from 0; here they count from 1.")
    elif point.max() + 1 == len(table):
        names = [indicator.name for indicator in found.values]
        if all(map(is_centre, names)):
            raise summaries_only(table.where, names)
        if not has_instances and not found.instances:
            found.notes.append(
                "Each design point has one trial. If a factor only counts repeats, give "
                f"{option('column', 'NAME=trial')}; if one was measured, add it to "
                f"{option('indicators')}."
            )


def _extras(table: CsvTable, headings: Sequence[str]) -> Mapping[str, NDArray[Any]]:
    extras: dict[str, NDArray[Any]] = {}
    if (order := table.find(ORDER)) and order in headings:
        extras[ORDER] = table.numbers(order, table.cells[order].is_not_null().to_numpy())
    if (host := table.find(HOST)) and host in headings:
        extras[HOST] = texts(table, host)
    return extras
