"""Finding the column that counts a design point's repeats."""

import numpy as np
import polars as pl

from tuiexp.importers.headings import counter_kind, sounds_measured
from tuiexp.importers.options import Unclear
from tuiexp.importers.tables.column_contents import recurs
from tuiexp.importers.tables.result_table import ResultTable
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable

_KINDS = ("sure", "likely", "perhaps", "seed")
"""Of two columns that could count repeats, the earlier kind does, and the other stays a factor."""
_WHOLE = r"^([0-9]{1,15})(?:[.,]0*)?$"
_LEAST_STEPS = 8


def name_trial_column(found: ResultTable) -> None:
    """Give the heading `trial` to the column that counts repeats, if there is one."""
    table = found.table
    named = [name for kind in _KINDS for name in found.undecided if counter_kind(name) == kind]
    counters = (name for name in named if _counts_repeats(found, name))
    if not (name := next(iter(found.with_role("trial")), None) or next(counters, None)):
        return
    if name != table.find("trial"):
        if counter_kind(name) == "seed" or not _is_count(_numbers(table, name)):
            table = table.with_cells({name: _numbered(table, name)})
        if not found.with_role("trial") and name != table.find("repetition"):
            found.notes.append(f"Read as the trial's number, since it counts repeats: {name}.")
    kept = (old for old in table.cells if old == name or old != table.find("trial"))
    found.table = table.with_columns({"trial" if old == name else old: old for old in kept})
    found.roles["trial"] = "trial"


def _counts_repeats(found: ResultTable, name: str) -> bool:
    table, kind = found.table, counter_kind(name)
    numbers = _numbers(table, name)
    if table.cells[name].has_nulls() or not (kind == "seed" or _is_count(numbers)):
        return name == table.find("repetition") and not numbers.has_nulls()
    if kind == "sure":
        return True
    others = [
        other for other in table.cells if other != name and found.roles.get(other) != "result"
    ]
    settings = [other for other in others if _may_be_a_factor(table, other)]
    if not table.tells_rows_apart([name, *settings]):
        return False
    if kind == "seed":
        return True
    # A result such as the number of rounds needed is not counted up at each point.
    counted = table.group_sizes([name]).n_unique() == 1 or _counts_up(numbers)
    if counted and kind == "perhaps" and (moving := _moves_with(table, name)):
        what = f"'{moving}' moves one way as '{name}' grows, which may count steps, not repeats"
        raise Unclear(table.where, what, "column", name, ("factor", "trial"))
    return bool(counted)


def _may_be_a_factor(table: CsvTable, name: str) -> bool:
    return not table.numerals(name).mostly or (recurs(table, name) and not sounds_measured(name))


def _numbers(table: CsvTable, name: str) -> pl.Series:
    return table.cells[name].str.extract(_WHOLE).cast(pl.Int64)


def _is_count(numbers: pl.Series) -> bool:
    """Whether these run from 0 or 1, with few gaps."""
    values = np.unique(numbers.drop_nulls().to_numpy())
    return not numbers.has_nulls() and bool(values[0] <= 1 and 0.8 * values[-1] <= len(values))


def _numbered(table: CsvTable, name: str) -> pl.Series:
    """The column with 1 for its first value, 2 for its second, and so on."""
    numbers = _numbers(table, name)
    order = pl.Series(table.distinct(name)[1]) if numbers.has_nulls() else numbers
    return order.rank("dense").cast(pl.String)


def _counts_up(numbers: pl.Series) -> bool:
    """Whether most changes from one row to the next are steps of one."""
    steps = np.diff(numbers.to_numpy())
    return bool(2 * (steps == 1).sum() >= (steps != 0).sum())


def _moves_with(table: CsvTable, name: str) -> str | None:
    """A column that only rises, or only falls, from each count to the next."""
    onward = np.diff(_numbers(table, name).to_numpy()) == 1
    for other in table.cells:
        if other != name and (column := table.numerals(other)).is_number.all():
            changes = np.diff(
                column.plain(next(iter(column.marks), ".")).cast(pl.Float64).to_numpy()
            )[onward]
            signs = np.sign(changes[changes != 0])
            if abs(signs.sum()) == len(signs) >= _LEAST_STEPS and not _is_count(
                _numbers(table, other)
            ):
                return other
    return None
