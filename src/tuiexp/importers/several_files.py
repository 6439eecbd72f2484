"""Several files as one set of trials, with the file as the factor `source`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from tuiexp.design.model import Value
from tuiexp.errors import input_error
from tuiexp.importers.factor_columns import ABSENT, as_words, column_of
from tuiexp.importers.headings import names_rivals
from tuiexp.importers.measurements import Measurements, combinations
from tuiexp.importers.tables.result_table import ResultTable
from tuiexp.options import option
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable
from tuiexp.store.spreadsheet_csv.size_limit import require_room
from tuiexp.text import listing, printable

SOURCE = "source"


def source_names(paths: Sequence[Path]) -> list[str]:
    """Each file's name without its suffix or, if two are alike, its folder or its path."""
    wholes = [Path(os.path.abspath(path)) for path in paths]
    if len({path.resolve() for path in wholes}) < len(paths):
        raise input_error("", "a file is given twice", "Give each file once.")
    stems = [Path(path.name.removesuffix(".gz")).stem for path in wholes]
    top = os.path.commonpath(wholes)
    folders = [path.parent.name for path in wholes]
    below = [os.path.relpath(path, top) for path in wholes]
    names = next(names for names in (stems, folders, below) if len(set(names)) == len(paths))
    return list(map(printable, names))


def stacked_tables(parts: Sequence[ResultTable], names: Sequence[str]) -> ResultTable:
    """The tables' rows as one table, so that a column has the same role in all of them."""
    first, tables = parts[0], [part.table for part in parts]
    owners = {heading: table for table in tables for heading in table.cells}
    for table in tables:
        for heading, other in owners.items():
            if not table.find(heading):
                remedy = f"Add it, or leave it out with {option('column', f'{heading}=ignore')}."
                raise input_error(
                    table.where, f"it has no column '{heading}', which {other.where} has", remedy
                )
    where = listing([table.where for table in tables])
    require_room(where, sum(len(table) * len(table.cells) for table in tables))
    alike = len({table.separator for table in tables}) == 1
    cells = {
        name: pl.concat([_cells(table, name, alike) for table in tables])
        for name in first.table.cells
    }
    source = _free_name(list(cells))
    levels = pl.Series(names).gather(np.repeat(np.arange(len(names)), list(map(len, tables))))
    lines = pl.concat([table.lines.cast(pl.String) + f" of {table.where}" for table in tables])
    table = CsvTable(
        where, first.table.separator if alike else ",", {source: levels, **cells}, lines
    )
    rivals = [*first.with_role("rival"), *filter(names_rivals, cells)]
    has_rivals = any(table.cells[name].n_unique() > 1 for name in rivals)
    roles = {**first.roles, source: "factor" if has_rivals else "rival"}
    notes = [note for part in parts for note in part.notes]
    return replace(
        first,
        table=table,
        roles=roles,
        timeout=_shared_limit(parts, where),
        notes=list(dict.fromkeys(notes)),
    )


def joined_measurements(parts: Sequence[Measurements], names: Sequence[str]) -> Measurements:
    """The trials of several tools' files. They keep the indicators that all of them have."""
    first, counts = parts[0], [len(part.status) for part in parts]
    by_name = [
        {(one.name, one.unit): column for one, column in part.values.items()} for part in parts
    ]
    values = {
        one: np.concatenate([own[one.name, one.unit] for own in by_name])
        for one in first.values
        if all((one.name, one.unit) in own for own in by_name)
    }
    if not values:
        held = "; ".join(
            f"{name} has {listing([one.name for one in part.values])}"
            for name, part in zip(names, parts, strict=True)
        )
        raise input_error(
            "", f"these files share no indicator: {held}", "Import them one at a time."
        )
    headings = list(dict.fromkeys(name for part in parts for name in part.factors))
    factors = {
        name: column_of([level for part in parts for level in _levels(part, name)])
        for name in headings
    }
    source, file = _free_name(headings), np.repeat(np.arange(len(parts)), counts)
    point = combinations(list(factors.values()), len(file))
    shared = len(np.unique(point * len(parts) + file)) > point.max() + 1
    starts = np.cumsum(counts) - counts
    return replace(
        first,
        factors={source: column_of(as_words(names), file), **factors},
        values=values,
        status=np.concatenate([part.status for part in parts]),
        extras={},
        messages={
            start + row: words
            for start, part in zip(starts, parts, strict=True)
            for row, words in part.messages.items()
        },
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
        rivals=source if shared else None,
        source=source,
        environment=first.environment
        if all(part.environment == first.environment for part in parts)
        else {},
    )


def _free_name(taken: Sequence[str]) -> str:
    name = SOURCE
    while name in map(str.casefold, taken):
        name += "_file"
    return name


def _cells(table: CsvTable, name: str, alike: bool) -> pl.Series:
    """A column's cells. Unless the files are `alike`, each may spell numbers in its own way."""
    heading = table.find(name) or name
    if alike or not table.numerals(heading).mostly:
        return table.cells[heading]
    return (
        table.numerals(heading).plain(table.decimal_mark(heading)).fill_null(table.cells[heading])
    )


def _shared_limit(parts: Sequence[ResultTable], where: str) -> float | None:
    if len({part.timeout for part in parts}) > 1:
        raise input_error(
            where,
            "these trials ran with different time limits",
            f"Give the lowest with {option('timeout')}.",
        )
    return parts[0].timeout


def _levels(part: Measurements, name: str) -> list[Value]:
    if name not in part.factors:
        return [ABSENT] * len(part.status)
    column = part.factors[name]
    return [column.levels[code] for code in column.codes.tolist()]
