"""A factor's levels, from a table's column."""

import numpy as np
import polars as pl

from tuiexp.design.model import MAX_POINTS
from tuiexp.design.toml_fields import shown
from tuiexp.importers.factor_columns import FactorColumn, as_numbers, as_words, column_of
from tuiexp.importers.measurements import too_many_points
from tuiexp.store.csv_cells import unescape_formula
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable
from tuiexp.store.spreadsheet_csv.number_formats import COMMA, NumberCells
from tuiexp.text import printable


def table_factor(table: CsvTable, name: str, notes: list[str]) -> FactorColumn:
    spellings, codes = table.distinct(name)
    if len(spellings) > MAX_POINTS:
        raise too_many_points(table.where, name)
    codes = codes.astype(np.int64)
    numerals = NumberCells(pl.Series(spellings))
    # Where commas separate the cells, "1,2" is a list, unless other numbers are spelled so too.
    listed = (
        table.separator == COMMA
        and numerals.marks == {COMMA}
        and not _has_decimal_commas(table, name)
    )
    if numerals.is_number.all() and not listed and len(numerals.marks) < 2:
        if numbers := as_numbers(numerals.plain(table.decimal_mark(name)).to_list()):
            return column_of(numbers, codes)
        notes.append(f"The levels of '{name}' stay text: as numbers they would lose digits.")
    column = column_of(as_words([printable(unescape_formula(word)) for word in spellings]), codes)
    _check_strays(table, name, column)
    return column


def _has_decimal_commas(table: CsvTable, name: str) -> bool:
    others = (table.numerals(other) for other in table.cells if other != name)
    return any(column.mostly and column.marks == {COMMA} for column in others)


def _check_strays(table: CsvTable, name: str, column: FactorColumn) -> None:
    """Refuse a likely typing error: a rare word among numbers, or a level in another case."""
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
            what, remedy = "is not a number", "Write a plain number."
        elif (alike := commonest[word.casefold()]) != word:
            what, remedy = f"is {shown(alike)} in other rows", "Spell each level in one way."
        else:
            continue
        row = int(np.argmax(column.codes == code))
        raise table.problem(row, f"{shown(word)} in '{name}' {what}", remedy)
