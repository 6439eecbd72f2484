"""CSV as people really save it, read as cells that remember their lines."""

import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tuiexp.design.toml_fields import shown
from tuiexp.errors import InputError, input_error, match_name
from tuiexp.stats.estimate import Floats
from tuiexp.store.csv_cells import unescape_formula
from tuiexp.store.spreadsheet_csv.number_formats import COMMA, POINT, NumberCells, other_mark
from tuiexp.store.spreadsheet_csv.size_limit import MAX_MEMORY, read_bytes, require_room
from tuiexp.store.spreadsheet_csv.table_detection import TableLocation, find_table, records

MAX_COLUMNS = 1000
Mask = NDArray[np.bool_]
_CUSTOMARY_MARK = {";": COMMA}
_LINE = "line"
_PLAIN = "Write a plain number."


def decoded(data: bytes, where: str) -> str:
    """Text whose lines all end in "\\n"."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        remedy = "Save it as UTF-8 text ('CSV UTF-8' in a spreadsheet), uncompressed."
        raise input_error(f"{where}, line {line}", "this is not UTF-8 text", remedy) from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (place := text.find("\0")) >= 0:
        line = text.count("\n", 0, place) + 1
        what = "there are NUL bytes here, so the file is damaged or is not UTF-8 text"
        raise input_error(f"{where}, line {line}", what, "Restore the file, or fix that line.")
    return text


class CsvTable:
    """A table of text. Cells are stripped, empty ones are null, and empty rows are gone."""

    def __init__(
        self, where: str, separator: str, cells: Mapping[str, pl.Series], lines: pl.Series
    ) -> None:
        """`cells` is no DataFrame, since polars would take a heading such as * for a pattern."""
        self.where, self.separator, self.cells, self.lines = where, separator, cells, lines
        self._numerals: dict[str, NumberCells] = {}
        self._group_sizes: dict[frozenset[str], pl.Series] = {}

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> str | None:
        """The heading that spells this name, in any letter case: run_order may be Run Order."""
        alike = [heading for heading in self.cells if _letters(heading) == _letters(name)]
        return match_name(name, self.cells) or (alike[0] if len(alike) == 1 else None)

    def filtered(self, rows: Mask | pl.Series) -> "CsvTable":
        if (kept := pl.Series(rows)).all():
            return self
        cells = {name: column.filter(kept) for name, column in self.cells.items()}
        return CsvTable(self.where, self.separator, cells, self.lines.filter(kept))

    def with_cells(self, changed: Mapping[str, pl.Series]) -> "CsvTable":
        """The table with some columns replaced."""
        if not changed:
            return self
        table = CsvTable(self.where, self.separator, {**self.cells, **changed}, self.lines)
        table._numerals = {name: n for name, n in self._numerals.items() if name not in changed}
        return table

    def with_columns(self, sources: Mapping[str, str]) -> "CsvTable":
        """The table of just these columns, each given by its new heading and its present one."""
        cells = {new: self.cells[old] for new, old in sources.items()}
        return CsvTable(self.where, self.separator, cells, self.lines)

    def group_sizes(self, names: Sequence[str]) -> pl.Series:
        """How many rows have each combination of these columns' cells."""
        if not names:
            return pl.Series([len(self)])
        if (key := frozenset(names)) not in self._group_sizes:
            frame = pl.DataFrame({str(place): self.cells[name] for place, name in enumerate(key)})
            self._group_sizes[key] = frame.group_by(frame.columns).len()["len"]
        return self._group_sizes[key]

    def tells_rows_apart(self, names: Sequence[str]) -> bool:
        return len(self.group_sizes(names)) == len(self)

    def follows(self, name: str, others: Sequence[str]) -> bool:
        """Whether the column has one value wherever those others have the same ones."""
        return len(self.group_sizes([*others, name])) == len(self.group_sizes(others))

    def first_row(self, name: str, text: str) -> int:
        return int((self.cells[name] == text).arg_true()[0])

    def problem(self, row: int, what: str, remedy: str) -> InputError:
        return input_error(self.place(row), what, remedy)

    def place(self, row: int) -> str:
        return f"{self.where}, line {self.lines[int(row)]}"

    def distinct(self, name: str, *, may_be_empty: bool = False) -> tuple[list[str], NDArray[Any]]:
        """A column's spellings in order of appearance, and each row's index among them."""
        cells = self.cells[name].fill_null("") if may_be_empty else self.cells[name]
        if cells.has_nulls():
            remedy = "Fill it in. Delete the row only if it is not a trial."
            raise self.problem(cells.is_null().arg_true()[0], f"'{name}' is empty", remedy)
        spellings = cells.unique(maintain_order=True)
        return spellings.to_list(), cells.cast(pl.Enum(spellings)).to_physical().to_numpy()

    def numerals(self, name: str) -> NumberCells:
        if name not in self._numerals:
            self._numerals[name] = NumberCells(self.cells[name])
        return self._numerals[name]

    def numbers(self, name: str, needed: Mask | None = None, remedy: str = _PLAIN) -> Floats:
        """Finite numbers. Rows that are not `needed` may lack one, and are then NaN."""
        return self._checked(name, self.decimal_mark(name), needed, remedy)

    def whole_numbers(self, name: str, least: int) -> NDArray[np.int64]:
        column = self.numerals(name)
        grouping = [mark for mark in (POINT, COMMA) if 0 < column.holds(mark).sum() < len(self)]
        # Beside a plain 999, a count of 1.000 is a thousand.
        mark = other_mark(grouping[0]) if grouping and not column.marks else self.decimal_mark(name)
        values = self._checked(name, mark, None, _PLAIN)
        for row in np.flatnonzero((values % 1 != 0) | (values < least) | (values >= 2.0**53))[:1]:
            what = f"'{name}' is {shown(self.cells[name][int(row)])}"
            raise self.problem(row, what, f"Write a whole number from {least}, of up to 15 digits.")
        return values.astype(np.int64)

    def decimal_mark(self, name: str) -> str:
        """The column's decimal mark. For the likes of 1,234, the rest of the file decides."""
        column, cells = self.numerals(name), self.cells[name]
        if len(column.marks) == 1:
            return next(iter(column.marks))
        if column.marks:
            usual, odd = sorted(map(column.proves, (POINT, COMMA)), key=lambda rows: -rows.sum())
            row, example = odd.arg_true()[0], cells[usual.arg_true()[0]]
            what = f"'{name}' mixes decimal marks, as in {shown(cells[row])} and {shown(example)}"
            raise self.problem(row, what, "Use one of them throughout.")
        held = [mark for mark in (POINT, COMMA) if column.holds(mark).any()]
        if not held:
            return POINT
        customary = _CUSTOMARY_MARK.get(self.separator, POINT)
        proven = self._proven_marks or {customary} & set(held)
        # Other columns may hold versions or lists, so thousands need the separator's word too.
        if customary in proven and (held == [customary] or len(proven) == 1):
            return customary
        # Nobody writes 45.000 beside a plain 90 and means decimals.
        padded = cells.filter(column.holds(held[0])).str.ends_with("00").any()
        grouped = padded and column.holds(held[0]).sum() < column.is_number.sum()
        if proven == set(held) and len(held) == 1 and not (grouped and customary == COMMA):
            return held[0]
        if self.separator == "\t" and len(proven) == 1:
            return next(iter(proven))
        row = column.holds(held[0]).arg_true()[0]
        what = f"{shown(cells[row])} in '{name}' is ambiguous: it may have decimals or thousands"
        remedy = f"Save it without thousands separators or, for decimals, write {cells[row]}0 here."
        raise self.problem(row, what, remedy)

    @cached_property
    def _proven_marks(self) -> set[str]:
        columns = map(self.numerals, self.cells)
        return {mark for column in columns if column.mostly for mark in column.marks}

    def _checked(self, name: str, mark: str, needed: Mask | None, remedy: str) -> Floats:
        values = self.numerals(name).plain(mark).cast(pl.Float64).to_numpy()
        lacking = ~np.isfinite(values)
        for row in np.flatnonzero(lacking if needed is None else lacking & needed)[:1]:
            text = self.cells[name][int(row)]
            what = f"{shown(text)} in '{name}' is not a number" if text else f"'{name}' is empty"
            raise self.problem(row, what, remedy)
        return np.where(lacking, np.nan, values)


def read_csv_table(
    path: Path, expected: Collection[str], where: str = "", most: float = MAX_MEMORY
) -> CsvTable:
    """The table in a file. Messages call the file `where`, if that is given."""
    where = where or str(path)
    return parse_table(decoded(read_bytes(path, most), where), where, expected, most)


def parse_table(
    text: str, where: str, expected: Collection[str] = (), most: float = MAX_MEMORY
) -> CsvTable:
    """The table in `decoded` text. `expected` names help to find its header.

    It is refused if it would take more than the `most` bytes of memory.
    """
    # Files joined end to end have a byte-order mark at each seam.
    location = find_table(text.replace("\ufeff", ""), where, expected)
    headings = [unescape_formula(" ".join(cell.split())) for cell in location.header.cells]
    while not headings[-1]:
        headings.pop()
    if len(headings) > MAX_COLUMNS:
        raise input_error(
            where, f"over {MAX_COLUMNS:,} columns", "Give each trial a row of its own."
        )
    require_room(where, len(headings) * location.body.count("\n"), most)
    # One more column than the header has takes whatever lies beyond it.
    places = [str(place) for place in range(len(headings) + 1)]
    frame = pl.concat(_split(location, places, where))
    frame = frame.with_columns(pl.col(places).str.strip_chars().replace("", None))
    frame = frame.filter(pl.any_horizontal(pl.col(places).is_not_null()))
    lines = frame[_LINE] + location.header.last_line
    columns: dict[str, pl.Series] = {}
    for place, heading in zip(places, [*headings, ""], strict=True):
        cells = frame[place]
        if heading in columns:
            what = f"two columns are named '{heading}'"
            raise input_error(
                f"{where}, line {location.header.line}", what, "Rename or delete one."
            )
        if heading:
            columns[heading] = cells
        elif cells.count() and not (place == "0" and _is_row_numbers(cells)):
            row = cells.is_not_null().arg_true()[0]
            what = f"{shown(cells[row])} is in column {int(place) + 1}, which has no name"
            remedy = (
                f"Name the column, or put quotes around cells that hold {location.separator!r}."
            )
            raise input_error(f"{where}, line {lines[row]}", what, remedy)
    return CsvTable(where, location.separator, columns, lines)


def _letters(name: str) -> str:
    return "".join(name.casefold().replace("_", "").split())


def _is_row_numbers(cells: pl.Series) -> bool:
    return cells.cast(pl.UInt64, strict=False).drop_nulls().n_unique() == len(cells)


def _split(location: TableLocation, places: list[str], where: str) -> Iterator[pl.DataFrame]:
    """Frames of cells, with their lines counted from the header."""
    body, separator, width = location.body, location.separator, len(places) - 1
    if '"' not in body:
        # An empty line stands for the header, or polars would take x^2 for the start of zlib data.
        lines = pl.read_lines(io.BytesIO(f"\n{body}".encode())).to_series()
        frame = lines.str.splitn(separator, width + 1).struct.rename_fields(places).struct.unnest()
        beyond = pl.col(places[-1]).str.strip_chars(f"{separator} ")
        yield frame.with_columns(beyond).with_row_index(_LINE)
        return
    # polars takes neither padding around quotes nor a quote within a cell, as in 5" disk.
    found = records(body + "\n\n", separator)
    while batch := list(islice(found, 2_000)):
        for record in batch:
            if record.last_line > record.line:
                what = "a cell runs on past the end of this line"
                remedy = "Close its quotes, or take the line break out of it."
                raise input_error(
                    f"{where}, line {record.line + location.header.last_line}", what, remedy
                )
            if len(record.cells) > width + 1:
                record.cells[width:] = ["".join(record.cells[width:])]
            record.cells.extend([""] * (width + 1 - len(record.cells)))
        columns = zip(*(record.cells for record in batch), strict=True)
        frame = pl.DataFrame(dict(zip(places, columns, strict=True)))
        yield frame.with_row_index(_LINE, batch[0].line)
