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
from tuiexp.errors import pick, refusal
from tuiexp.importers import column_roles
from tuiexp.importers.factor_columns import Column, as_numbers, as_words, column_of
from tuiexp.importers.measurements import (
    Imported,
    Measurements,
    combinations,
    too_many_points,
)
from tuiexp.store.csv_cells import unguarded
from tuiexp.store.rows import HOST, ORDER, WEIGHT
from tuiexp.store.spreadsheet_csv.csv_table import Sheet, parse_sheet
from tuiexp.store.spreadsheet_csv.number_formats import COMMA, Numerals
from tuiexp.store.spreadsheet_csv.trial_columns import check_once, measured, statuses, texts
from tuiexp.text import plain

_BOOKKEEPING = ("trial", "status", ORDER, HOST)
_TOTALS = ("total", "totals", "grand total")
_STATISTICS = ("sum", "mean", "average", "median")


def read_table(text: str, path: Path, wanted: Sequence[str]) -> Imported:
    sheet = parse_sheet(text, str(path), [*_BOOKKEEPING, *wanted])
    _check_rows_are_trials(sheet)
    filled = [name for name in sheet.cells if sheet.cells[name].count()]
    headings = {name: spelled for name in _BOOKKEEPING if (spelled := sheet.find(name))}
    own = {name: spelled for name, spelled in headings.items() if spelled in filled}
    free = [name for name in filled if name not in own.values()]
    offered = [name for name in sheet.cells if name not in headings.values()]
    names = [sheet.find(w) or w for w in wanted] or column_roles.evident_indicators(sheet, free)
    names = [pick(name, offered, "--indicators", "column") for name in names]
    status = statuses(sheet, own["status"]) if "status" in own else np.zeros(len(sheet), np.uint8)
    values = {
        column_roles.indicator_named(name): measured(sheet, name, status == OK) for name in names
    }
    notes: list[str] = []
    factors = {name: _factor(sheet, name, notes) for name in free if name not in names}
    found = Measurements(path, factors, values, status, extras=_extras(sheet, own), notes=notes)
    point = combinations(list(factors.values()), len(sheet))
    if "trial" in own:
        found.trial = sheet.whole_numbers(own["trial"], 0)
        check_once(
            sheet, point, found.trial, "Delete one, or add the factor that tells them apart."
        )
        if found.trial.min() == 0:
            found.trial += 1
            notes.append("The file counts trials from 0; here they count from 1.")
    elif point.max() + 1 == len(sheet):
        if all(map(column_roles.is_centre, names)):
            raise column_roles.summaries_only(sheet.where, names)
        notes.append(
            "Each design point has one trial. If a factor only counts repeats, name it 'trial'; "
            "if one was measured, add it to --indicators."
        )
    if empty := [name for name in offered if name not in filled and name not in names]:
        notes.append(f"Left out, since they are empty: {', '.join(empty)}.")
    return found.imported("CSV")


def _check_rows_are_trials(sheet: Sheet) -> None:
    if not len(sheet):
        raise refusal(sheet.where, "there are no trials below the header", "Add a row for each.")
    if not sheet.find("trial") and (columns := column_roles.statistics(sheet)):
        raise column_roles.summaries_only(sheet.where, columns)
    if sheet.find(WEIGHT):
        what = f"trials with a {WEIGHT} can't be averaged without their design"
        raise refusal(sheet.where, what, "Open the run folder that they came from.")
    if all(map(sheet.find, ("name", "iterations", "real_time", "time_unit"))):
        what = "Google Benchmark's CSV mixes trials with summaries"
        raise refusal(sheet.where, what, "Import its JSON: --benchmark_out=FILE.json.")
    first = next(iter(sheet.cells.values()))
    word = (first[-1] or "").casefold().rstrip(":")
    # Rivals may be named mean or median, but then each has as few rows.
    odd = word in _TOTALS or (word in _STATISTICS and first.n_unique() < len(first))
    if odd and (first == first[-1]).sum() == 1:
        what = f"{shown(first[-1])} starts a summary of the rows above, not a trial"
        raise sheet.problem(len(sheet) - 1, what, "Delete this row.")


def _extras(sheet: Sheet, own: dict[str, str]) -> dict[str, NDArray[Any]]:
    extras: dict[str, NDArray[Any]] = {}
    if ORDER in own:
        extras[ORDER] = sheet.numbers(own[ORDER], sheet.cells[own[ORDER]].is_not_null().to_numpy())
    if HOST in own:
        extras[HOST] = texts(sheet, own[HOST])
    return extras


def _factor(sheet: Sheet, name: str, notes: list[str]) -> Column:
    spellings, codes = sheet.distinct(name)
    if len(spellings) > MAX_POINTS:
        raise too_many_points(sheet.where, name)
    codes = codes.astype(np.int64)
    numerals = Numerals(pl.Series(spellings))
    # Where commas separate the cells, "1,2" is a list, unless other numbers are spelled so too.
    listed = sheet.separator == COMMA and numerals.marks == {COMMA} and not _commas(sheet, name)
    if numerals.is_number.all() and not listed and len(numerals.marks) < 2:
        if numbers := as_numbers(numerals.plain(sheet.decimal_mark(name)).to_list()):
            return column_of(numbers, codes)
        notes.append(f"The levels of '{name}' stay text: as numbers they would lose digits.")
    column = column_of(as_words([plain(unguarded(word)) for word in spellings]), codes)
    _check_strays(sheet, name, column)
    return column


def _commas(sheet: Sheet, name: str) -> bool:
    others = (sheet.numerals(other) for other in sheet.cells if other != name)
    return any(column.mostly and column.marks == {COMMA} for column in others)


def _check_strays(sheet: Sheet, name: str, column: Column) -> None:
    """A word that is rare where levels repeat is a slip, if it is among numbers or a respelling."""
    counts = np.bincount(column.codes)
    usual = float(np.median(counts[column.codes]))
    rare = (counts < usual) & (counts <= max(usual / 10, 1))
    words = [str(level) for level in column.levels]
    is_number = Numerals(pl.Series(words)).is_number.to_numpy()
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
        raise sheet.problem(row, f"{shown(word)} in '{name}' {what}", remedy)
