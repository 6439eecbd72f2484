"""A table with a row for each instance and a column for each rival, as papers print them."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from tuiexp.design.status import TIMEOUT
from tuiexp.errors import input_error, require_name
from tuiexp.importers import headings
from tuiexp.importers.result_file import ImportOptions
from tuiexp.importers.tables.column_roles import instance_column
from tuiexp.importers.tables.statuses import status_columns, without_status_words
from tuiexp.options import option
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable
from tuiexp.store.spreadsheet_csv.number_formats import NumberCells
from tuiexp.store.spreadsheet_csv.status_words import NO_VALUE
from tuiexp.text import counted

_UNIT_AT_END = re.compile(r"([ _](run)?time)?([ _]([mun]?s|sec(ond)?s)| ?[(\[][^()\[\]]*[)\]])?$")


def rival_columns(table: CsvTable, options: ImportOptions) -> list[str]:
    """The columns that each hold one rival's results; none if each row is one trial."""
    if options.rivals:
        named = [table.find(word) or word for word in options.rivals]
        return [*{require_name(name, table.cells, option("rivals"), "column"): 0 for name in named}]
    if table.find("status") or any(map(headings.names_rivals, table.cells)):
        return []
    if not (instances := instance_column(table, list(table.cells), or_first=True)):
        return []
    free = [name for name in table.cells if name not in (instances, table.find("trial"))]
    named = [heading for word in options.indicators if (heading := table.find(word))]
    results = _result_columns(table, named or free, chosen=bool(named))
    others = [name for name in table.cells if name not in results]
    if len(results) < 2 or not table.tells_rows_apart(others):
        return []
    if len(set(map(headings.sounds_measured, results))) > 1 or status_columns(table, others):
        return []
    if any(without_status_words(table, name) for name in results):
        return results
    # Without a TIMEOUT or the like, two columns of numbers may as well be two indicators.
    if named or any(map(headings.sounds_measured, free)) or not instance_column(table, [instances]):
        return []
    one_row_each = table.cells[instances].n_unique() == len(table)
    return results if one_row_each and (options.timeout or _has_decimals(table, results[0])) else []


def _result_columns(table: CsvTable, names: Sequence[str], *, chosen: bool) -> list[str]:
    """Those of these columns that could be rivals' results. The user may have `chosen` them."""
    numeric = [name for name in names if _holds_results(table, name)]
    marked = {name for name in numeric if without_status_words(table, name)}
    results = {name for name in numeric if not headings.names_quantity(name)}
    if len(results) > 1 and results & marked:
        results |= marked  # a TIMEOUT among its numbers shows that even "search" is a solver
    decimals = {name for name in results if _has_decimals(table, name)}
    if decimals and not chosen:  # whole numbers beside them count the instance's parts
        results &= marked | decimals
    return [name for name in numeric if name in results]


def as_long_table(
    table: CsvTable, rivals: Sequence[str], options: ImportOptions, notes: list[str]
) -> tuple[CsvTable, str]:
    """The same results with a row for each, and the heading of their column."""
    others = [name for name in table.cells if name not in rivals and table.cells[name].count()]
    instances = instance_column(table, others, or_first=True)
    levels, suffix = _rival_names(rivals)
    value = _value_heading(table, rivals, suffix, options)
    rival = next(name for name in ("solver", "algorithm", "rival") if not table.find(name))
    if value in (*others, rival):
        what = f"'{value}' is the name of another column"
        raise input_error(table.where, what, f"Name the results with {option('indicators')}.")
    rows = np.repeat(np.arange(len(table)), len(rivals))
    column = np.tile(np.arange(len(rivals)), len(table))
    results = pl.concat([table.cells[name] for name in rivals]).gather(column * len(table) + rows)
    cells = {name: table.cells[name].gather(rows) for name in others}
    for name in set(others) - {instances, table.find("trial")}:
        cells[name] = cells[name].fill_null("(empty)")
    cells |= {rival: pl.Series(levels).gather(column), value: results}
    ran = ~results.str.to_lowercase().is_in(NO_VALUE).fill_null(True)
    if not ran.any():
        raise input_error(table.where, "every cell of results is empty", "Check the file.")
    notes.append(
        f"Each of {', '.join(rivals)} is read as one {rival}'s {value}. To choose other columns, "
        f"give {option('rivals')}; to name what they hold, {option('indicators')}."
    )
    if missing := int((~ran).sum()):
        notes.append(f"Left out, as not run: {counted(missing, 'cell')} without a value.")
    long = CsvTable(table.where, table.separator, cells, table.lines.gather(rows))
    return long.filtered(ran), value


def _numbers(table: CsvTable, name: str) -> pl.Series:
    """The column's cells, without those that say that a trial did not finish or was not run."""
    found = without_status_words(table, name)
    cells = found[0] if found else table.cells[name]
    return cells.set(cells.str.to_lowercase().is_in(NO_VALUE).fill_null(False), None)


def _holds_results(table: CsvTable, name: str) -> bool:
    cells = _numbers(table, name)
    if not cells.count():
        return without_status_words(table, name) is not None and not table.cells[name].has_nulls()
    return 2 * NumberCells(cells).is_number.sum() >= cells.count()


def _has_decimals(table: CsvTable, name: str) -> bool:
    """Whether some number has a fraction. 1,234 and 1.234 count only if no number is longer."""
    numbers = table.numerals(name)
    cells = table.cells[name].filter(numbers.is_number)
    grouped = cells.str.contains(r"^[0-9]{1,3}([.,][0-9]{3})*$").all()
    return bool(cells.str.contains(r"^0?[.,]|\.[0-9]{3}$" if grouped else r"[.,][0-9]").any())


def _rival_names(rivals: Sequence[str]) -> tuple[list[str], str]:
    """The rivals' names without an ending that they share, such as "_time" or " (ms)", and that."""
    endings = {found[0] if (found := _UNIT_AT_END.search(name, 1)) else "" for name in rivals}
    suffix = endings.pop() if len(endings) == 1 else ""
    return [name.removesuffix(suffix) for name in rivals], suffix


def _value_heading(
    table: CsvTable, rivals: Sequence[str], suffix: str, options: ImportOptions
) -> str:
    if given := [word for word in options.indicators if table.find(word) not in rivals]:
        if len(options.indicators) > 1:
            what = "a table with a column for each rival holds one indicator"
            remedy = f"Give its name alone, and the columns with {option('rivals')}."
            raise input_error(option("indicators"), what, remedy)
        return given[0]
    if suffix and headings.sounds_measured(f"x{suffix}"):
        return suffix.strip(" _") if "time" in suffix else f"time{suffix}"
    endings = filter(None, (without_status_words(table, name) for name in rivals))
    timed = options.timeout or any((ending.status == TIMEOUT).any() for _, ending in endings)
    return "time" if timed and not suffix else f"value{suffix}"
