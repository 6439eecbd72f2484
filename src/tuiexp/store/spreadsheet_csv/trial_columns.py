"""The columns that any table of trials has, whether it is imported or was a run's own."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tuiexp.design.toml_fields import shown
from tuiexp.stats.estimate import Floats
from tuiexp.store.csv_cells import unescape_formula
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable, Mask
from tuiexp.store.spreadsheet_csv.status_words import NO_VALUE, status_of

_NEEDS_STATUS = "Write a plain number. A trial without one needs the status failed or timeout."
_BLANKS = (*NO_VALUE, "none", "inf", "-")


def statuses(table: CsvTable, name: str) -> NDArray[np.uint8]:
    """Each row's status, from a column that must hold one in every row."""
    spellings, codes = table.distinct(name)
    for word in (word for word in spellings if status_of(word) is None):
        what, row = f"{shown(word)} in '{name}' is not a status", table.first_row(name, word)
        raise table.problem(row, what, "Write ok, failed or timeout.")
    found: NDArray[np.uint8] = np.array(list(map(status_of, spellings)), np.uint8)
    return found.take(codes)


def measured(table: CsvTable, name: str, finished: Mask, remedy: str = _NEEDS_STATUS) -> Floats:
    """An indicator's values. Only a trial that did not finish may lack one."""
    needed = finished
    if not finished.all():
        cells = table.cells[name].str.to_lowercase()
        words = cells.filter(pl.Series(~finished) & ~table.numerals(name).is_number).drop_nulls()
        blanks = [w for w in words.unique() if w in _BLANKS or status_of(w) is not None]
        needed = finished | ~cells.is_in(blanks).fill_null(True).to_numpy()
    return table.numbers(name, needed, remedy)


def texts(table: CsvTable, name: str) -> NDArray[Any]:
    return np.array([unescape_formula(text or "") for text in table.cells[name].to_list()], object)


def text_values(table: CsvTable, name: str, finished: Mask) -> NDArray[Any]:
    """A text indicator's values. A trial that did not finish has none, and any other must."""
    values = np.where(finished, texts(table, name), "")
    for row in np.flatnonzero(finished & (values == ""))[:1]:
        remedy = "Fill it in. A trial without a value needs the status failed or timeout."
        raise table.problem(row, f"'{name}' is empty", remedy)
    return values


def check_once(table: CsvTable, point: NDArray[Any], trial: NDArray[np.int64], remedy: str) -> None:
    """Refuse a trial number that comes twice at one design point."""
    order = np.lexsort((trial, point))
    for place in np.flatnonzero((np.diff(point[order]) == 0) & (np.diff(trial[order]) == 0))[:1]:
        first, second = order[place : place + 2]
        what = f"line {table.lines[int(first)]} is also trial {trial[first]} at these levels"
        raise table.problem(second, what, remedy)
