"""Numbers as spreadsheets spell them: 1234.5, 1,234.5, 1.234,5 or 1 234,5."""

import re

import polars as pl

POINT, COMMA = ".", ","
_GAPS = " '\u2019\u00a0\u202f\u2009"


def other_mark(mark: str) -> str:
    return COMMA if mark == POINT else POINT


def _pattern(mark: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other_mark(mark)}{_GAPS}][0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    return rf"^[+\-\u2212]?{digits}(?:[eE][+-]?[0-9]+)?$"


_PATTERNS = {mark: _pattern(mark) for mark in (POINT, COMMA)}


def is_numeral(text: str) -> bool:
    return any(re.match(pattern, text) for pattern in _PATTERNS.values())


def readings(text: str) -> set[float]:
    """What a cell may mean: nothing for a word, and two numbers for 1,234."""
    if not is_numeral(text):
        return set()
    column = NumberCells(pl.Series([text]))
    return {float(spelled) for mark in _PATTERNS if (spelled := column.plain(mark)[0])}


class NumberCells:
    """A column's cells, each of which fits a decimal point, a decimal comma, both or neither."""

    def __init__(self, cells: pl.Series) -> None:
        self._cells = cells
        self._fits = {
            mark: cells.str.contains(pattern).fill_null(False)
            for mark, pattern in _PATTERNS.items()
        }
        self.is_number = self._fits[POINT] | self._fits[COMMA]
        self.marks = {mark for mark in _PATTERNS if self.proves(mark).any()}
        """The decimal marks that some cell can't be read without."""

    @property
    def mostly(self) -> bool:
        """Whether this is a column of numbers, if perhaps with some stray words."""
        return 2 * self.is_number.sum() > self._cells.count()

    def proves(self, mark: str) -> pl.Series:
        return self._fits[mark] & ~self._fits[other_mark(mark)]

    def holds(self, mark: str) -> pl.Series:
        return self.is_number & self._cells.str.contains(mark, literal=True).fill_null(False)

    def plain(self, mark: str) -> pl.Series:
        """The numbers as a program spells them, given the decimal mark. Words become null."""
        cells = self._cells.set(~self._fits[mark], None)
        changes = dict.fromkeys(other_mark(mark) + _GAPS, "") | {"\u2212": "-", mark: POINT}
        return cells.str.replace_many(changes)
