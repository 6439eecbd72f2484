"""Reading attributes from a user's CSV file, whose first column holds a factor's levels."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING

from tuiexp.design.attributes import UNKNOWN, add_attributes, typed_words
from tuiexp.design.model import Attribute, Design, Factor, Value
from tuiexp.design.parameters import RESULT_COLUMNS
from tuiexp.design.toml_fields import shown
from tuiexp.errors import InputError, input_error
from tuiexp.files import resolve_path
from tuiexp.store.csv_cells import unescape_formula
from tuiexp.store.spreadsheet_csv.status_words import NO_VALUE
from tuiexp.text import counted, label

if TYPE_CHECKING:
    from tuiexp.store.spreadsheet_csv.csv_table import CsvTable

_NO_VALUE = (*NO_VALUE, "", "-", UNKNOWN)


def with_attribute_files(design: Design) -> Design:
    """The design with the values from its CSV files of attributes, which it then needs no more."""
    for factor, file in design.attribute_files:
        try:
            attributes = _read(design, design.factor(factor), file)
        except InputError as error:
            # The design's field comes first, so that a form can show the problem beside it.
            field = f"attributes.{factor}"
            moved = (replace(p, where=field, what=f"{p.where}: {p.what}") for p in error.problems)
            raise InputError(*moved) from None
        design = add_attributes(design, attributes, RESULT_COLUMNS)
    return replace(design, attribute_files=())


def _read(design: Design, factor: Factor, file: str) -> dict[str, Attribute]:
    from tuiexp.store.spreadsheet_csv.csv_table import read_csv_table

    table = read_csv_table(resolve_path(file, design.directory), [factor.name], file)
    if len(table.cells) < 2:
        remedy = f"Put the levels of {factor.name} first, then a column for each attribute."
        raise input_error(file, "there is only one column", remedy)
    key, rows = _key_column(table, factor, design)
    found = {}
    for name in (name for name in table.cells if name != key):
        values = _values(table, name, sorted(set(rows.values())))
        known = {level: values[row] for level, row in rows.items() if row in values}
        found[name] = Attribute(factor.name, known)
    return found


def _key_column(table: CsvTable, factor: Factor, design: Design) -> tuple[str, dict[str, int]]:
    """The first column that holds every level, and their rows. Else the first's error."""
    errors = []
    for key in table.cells:
        try:
            return key, _rows(table, key, factor, design)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _rows(table: CsvTable, key: str, factor: Factor, design: Design) -> dict[str, int]:
    """Each level's row. Rows for other instances are allowed, since a study may use only some."""
    listed: dict[str, list[int]] = {}
    for row, cell in enumerate(table.cells[key]):
        if cell:
            path = os.path.normpath(unescape_formula(cell).replace("\\", "/"))
            listed.setdefault(path, []).append(row)
    folded = {name.casefold(): name for name in listed}
    rows, missing, taken = {}, [], dict[int, str]()
    for level in factor.levels:
        spellings = [label(level), *_spellings(label(factor.argument(level)), design)]
        matches = [name for name in spellings if name in listed]
        matches += [folded[name.casefold()] for name in spellings if name.casefold() in folded]
        if not matches:
            missing.append(label(level))
            continue
        row, *repeats = listed[matches[0]]
        for repeat in repeats:
            if any(cells[row] != cells[repeat] for cells in table.cells.values()):
                what = f"{shown(matches[0])} is listed again, with other values"
                raise table.problem(repeat, what, "Keep one row.")
        if (other := taken.setdefault(row, label(level))) != label(level):
            what = f"{shown(matches[0])} may be {shown(other)} or {shown(level)}"
            raise table.problem(row, what, "Give each a row, with its folder.")
        rows[label(level)] = row
    if missing:
        what = f"its first column, '{key}', has no row for {shown(missing[0])}"
        if len(missing) > 1:
            what += f" and {counted(len(missing) - 1, 'other level')} of {factor.name}"
        raise input_error(table.where, what, "Add a row for each. Its other cells may be empty.")
    return rows


def _spellings(level: str, design: Design) -> Iterator[str]:
    """A file's whole path, then ever shorter ends of it, each also without its suffixes."""
    parts = PurePath(os.path.normpath(os.path.join(design.directory, level))).parts
    yield os.path.normpath(level)
    for start in range(len(parts)):
        name, suffix = os.path.join(*parts[start:]), "."
        while suffix:
            yield name
            name, suffix = os.path.splitext(name)


def _values(table: CsvTable, name: str, rows: list[int]) -> dict[int, Value]:
    """The column's values in those of these rows that have one."""
    cells = table.cells[name].to_list()
    rows = [row for row in rows if (cells[row] or "").casefold() not in _NO_VALUE]
    words = [unescape_formula(cells[row]) for row in rows]
    numerals = table.numerals(name)
    strays = [row for row, number in zip(rows, numerals.is_number[rows], strict=True) if not number]
    # Plain words among numbers may be meant, as in a family named 2019 beside one named crafted.
    typos = [row for row in strays if re.search(r"[\d#]", cells[row])]
    if typos and 2 * len(strays) < len(rows):
        what = f"{shown(cells[typos[0]])} in '{name}' is not a number, as most of the column is"
        raise table.problem(typos[0], what, "Write a number, or leave the cell empty.")
    if rows and not strays:
        words = numerals.plain(table.decimal_mark(name))[rows].to_list()
        if all(re.fullmatch(r"[^.e]+(\.0*)?", word.lower()) for word in words):
            words = [word.partition(".")[0] for word in words]  # 12.0, as pandas writes 12
    else:
        first: dict[str, str] = {}
        words = [first.setdefault(word.casefold(), word) for word in words]
    return dict(zip(rows, typed_words(words), strict=True))
