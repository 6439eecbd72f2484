"""A CSV file with a row for each trial."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tuiexp.design.model import MAX_POINTS
from tuiexp.design.status import OK
from tuiexp.design.toml_fields import shown
from tuiexp.errors import input_error, require_name
from tuiexp.importers import column_roles
from tuiexp.importers.factor_columns import FactorColumn, as_numbers, as_words, column_of
from tuiexp.importers.measurements import (
    ImportedTrials,
    Measurements,
    combinations,
    too_many_points,
)
from tuiexp.options import option
from tuiexp.store.csv_cells import unescape_formula
from tuiexp.store.rows import HOST, ORDER, WEIGHT
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable, parse_table
from tuiexp.store.spreadsheet_csv.number_formats import COMMA, NumberCells
from tuiexp.store.spreadsheet_csv.trial_columns import check_once, measured, statuses, texts
from tuiexp.text import printable

_BOOKKEEPING = ("trial", "status", ORDER, HOST)
_TOTALS = ("total", "totals", "grand total")
_STATISTICS = ("sum", "mean", "average", "median")


def read_table(text: str, path: Path, wanted: Sequence[str]) -> ImportedTrials:
    table = parse_table(text, str(path), [*_BOOKKEEPING, *wanted])
    _check_rows_are_trials(table)
    filled = [name for name in table.cells if table.cells[name].count()]
    headings = {name: spelled for name in _BOOKKEEPING if (spelled := table.find(name))}
    own = {name: spelled for name, spelled in headings.items() if spelled in filled}
    free = [name for name in filled if name not in own.values()]
    offered = [name for name in table.cells if name not in headings.values()]
    names = [table.find(w) or w for w in wanted] or column_roles.evident_indicators(table, free)
    names = [require_name(name, offered, option("indicators"), "column") for name in names]
    status = statuses(table, own["status"]) if "status" in own else np.zeros(len(table), np.uint8)
    values = {
        column_roles.indicator_named(name): measured(table, name, status == OK) for name in names
    }
    notes: list[str] = []
    factors = {name: _factor(table, name, notes) for name in free if name not in names}
    found = Measurements(path, factors, values, status, extras=_extras(table, own), notes=notes)
    point = combinations(list(factors.values()), len(table))
    if "trial" in own:
        found.trial = table.whole_numbers(own["trial"], 0)
        check_once(
            table, point, found.trial, "Delete one, or add the factor that tells them apart."
        )
        if found.trial.min() == 0:
            found.trial += 1
            notes.append("The file counts trials from 0; here they count from 1.")
    elif point.max() + 1 == len(table):
        if all(map(column_roles.is_centre, names)):
            raise column_roles.summaries_only(table.where, names)
        notes.append(
            "Each design point has one trial. If a factor only counts repeats, name it 'trial'; "
            f"if one was measured, add it to {option('indicators')}."
        )
    if empty := [name for name in offered if name not in filled and name not in names]:
        notes.append(f"Left out, since they are empty: {', '.join(empty)}.")
    return found.imported("CSV")


def _check_rows_are_trials(table: CsvTable) -> None:
    if not len(table):
        raise input_error(
            table.where, "there are no trials below the header", "Add a row for each."
        )
    if not table.find("trial") and (columns := column_roles.statistics(table)):
        raise column_roles.summaries_only(table.where, columns)
    if table.find(WEIGHT):
        what = f"trials with a {WEIGHT} can't be averaged without their design"
        raise input_error(table.where, what, "Open the run folder that they came from.")
    if all(map(table.find, ("name", "iterations", "real_time", "time_unit"))):
        what = "Google Benchmark's CSV mixes trials with summaries"
        raise input_error(table.where, what, "Import its JSON: --benchmark_out=FILE.json.")
    first = next(iter(table.cells.values()))
    word = (first[-1] or "").casefold().rstrip(":")
    # Rivals may be named mean or median, but then each has as few rows.
    odd = word in _TOTALS or (word in _STATISTICS and first.n_unique() < len(first))
    if odd and (first == first[-1]).sum() == 1:
        what = f"{shown(first[-1])} starts a summary of the rows above, not a trial"
        raise table.problem(len(table) - 1, what, "Delete this row.")


def _extras(table: CsvTable, own: dict[str, str]) -> dict[str, NDArray[Any]]:
    extras: dict[str, NDArray[Any]] = {}
    if ORDER in own:
        extras[ORDER] = table.numbers(own[ORDER], table.cells[own[ORDER]].is_not_null().to_numpy())
    if HOST in own:
        extras[HOST] = texts(table, own[HOST])
    return extras


def _factor(table: CsvTable, name: str, notes: list[str]) -> FactorColumn:
    spellings, codes = table.distinct(name)
    if len(spellings) > MAX_POINTS:
        raise too_many_points(table.where, name)
    codes = codes.astype(np.int64)
    numerals = NumberCells(pl.Series(spellings))
    # Where commas separate the cells, "1,2" is a list, unless other numbers are spelled so too.
    listed = table.separator == COMMA and numerals.marks == {COMMA} and not _commas(table, name)
    if numerals.is_number.all() and not listed and len(numerals.marks) < 2:
        if numbers := as_numbers(numerals.plain(table.decimal_mark(name)).to_list()):
            return column_of(numbers, codes)
        notes.append(f"The levels of '{name}' stay text: as numbers they would lose digits.")
    column = column_of(as_words([printable(unescape_formula(word)) for word in spellings]), codes)
    _check_strays(table, name, column)
    return column


def _commas(table: CsvTable, name: str) -> bool:
    others = (table.numerals(other) for other in table.cells if other != name)
    return any(column.mostly and column.marks == {COMMA} for column in others)


def _check_strays(table: CsvTable, name: str, column: FactorColumn) -> None:
    """A word that is rare where levels repeat is a slip, if it is among numbers or a respelling."""
    counts = np.bincount(column.codes)
    usual = float(np.median(counts[column.codes]))
    rare = (counts < usual) & (counts <= max(usual / 10, 1))
    words = [str(level) for level in column.levels]
    is_number = NumberCells(pl.Series(words)).is_number.to_numpy()
    commonest = {words[code].casefold(): words[code] for code in np.argsort(counts, kind="stable")}
    among_numbers = is_number[~rare].all()
    for code in np.flatnonzero(rare):
        word = words[code]
        if among_numbers and not is_number[code]:
            what, remedy = "is not a number", "Write a plain number, or delete the row."
        elif (alike := commonest[word.casefold()]) != word:
            what, remedy = f"is {shown(alike)} in other rows", "Spell each level in one way."
        else:
            continue
        row = int(np.argmax(column.codes == code))
        raise table.problem(row, f"{shown(word)} in '{name}' {what}", remedy)
