"""How the trials in a table ended, from status columns and from words in place of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tuiexp.design.status import FAILED, MEMOUT, OK, TIMEOUT
from tuiexp.importers.headings import words_of
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable
from tuiexp.store.spreadsheet_csv.status_words import is_only_a_status, status_of
from tuiexp.store.spreadsheet_csv.trial_columns import require_status_words

_MOST_WORDS = 1000
"""A column with more distinct words than this is not searched for statuses."""
_STATUS_HEADINGS = {"status", "runstatus", "result", "outcome", "verdict", "answer"}
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")
_FLAGS = {
    **dict.fromkeys(("timeout", "timedout", "censored"), (TIMEOUT, OK)),
    **dict.fromkeys(("failed", "error", "crashed"), (FAILED, OK)),
    "memout": (MEMOUT, OK),
    **dict.fromkeys(("solved", "finished", "success", "ok"), (OK, FAILED)),
}
"""Headings of yes-or-no columns, with the status that yes stands for, and then no."""
_OVER = r"^(?:>=?|≥)\s*"


@dataclass(frozen=True)
class Endings:
    """Each row's status, and the file's own word for it where it is not ok."""

    status: NDArray[np.uint8]
    words: NDArray[Any]

    @classmethod
    def all_ok(cls, rows: int) -> "Endings":
        return cls(np.full(rows, OK, np.uint8), np.full(rows, "", object))

    def joined(self, other: "Endings") -> "Endings":
        """The ending by both. A timeout explains why the other says "unknown" or "unsolved"."""
        own = (self.status == TIMEOUT) | ((self.status != OK) & (other.status != TIMEOUT))
        return Endings(
            np.where(own, self.status, other.status), np.where(own, self.words, other.words)
        )


def status_columns(table: CsvTable, names: Sequence[str]) -> dict[str, Endings]:
    """Those of these columns that say how each trial ended, whatever their headings."""
    found = {}
    for name in names:
        cells = table.cells[name]
        spellings = cells.drop_nulls().unique(maintain_order=True).head(_MOST_WORDS + 1).to_list()
        meanings = _flag(table, name, spellings) or _status_words(table, name, spellings)
        if meanings:
            found[name] = _endings(cells, meanings)
    return found


def without_status_words(table: CsvTable, name: str) -> tuple[pl.Series, Endings] | None:
    """A column of numbers with its TIMEOUT and the like taken out, and what those said.

    `>3600` is a timeout that keeps its number. None if the column has no such cell.
    """
    cells = table.cells[name]
    spellings = cells.filter(~table.numerals(name).is_number).drop_nulls().unique()
    if len(spellings) > _MOST_WORDS:
        return None
    unfinished = {word: status for word in spellings if (status := status_of(word))}
    bounds = spellings.filter(spellings.str.contains(rf"{_OVER}[0-9]")).to_list()
    if not (unfinished or bounds):
        return None
    numbers = cells.set(cells.is_in(list(unfinished)).fill_null(False), None).str.replace(_OVER, "")
    return numbers, _endings(cells, unfinished | dict.fromkeys(bounds, TIMEOUT))


def _endings(cells: pl.Series, meanings: dict[str, int]) -> Endings:
    status = cells.replace_strict(meanings, default=OK, return_dtype=pl.UInt8).to_numpy()
    words = np.full(len(cells), "", object)
    words[status != OK] = cells.filter(pl.Series(status != OK)).to_list()
    return Endings(status, words)


def _flag(table: CsvTable, name: str, spellings: list[str]) -> dict[str, int]:
    """The meanings of a yes-or-no column such as `timed_out`."""
    statuses = _FLAGS.get("".join(words_of(name)))
    if not statuses or not all(word.casefold() in (*_YES, *_NO) for word in spellings):
        return {}
    # A share of 0 and 1 may be the indicator, and a timeout of 1 a setting.
    digits = {word for word in spellings if word.isdigit()}
    if digits and (statuses[0] != TIMEOUT or "0" not in digits or table.find("status")):
        return {}
    return {} if _is_crossed(table, name) else {w: statuses[w.casefold() in _NO] for w in spellings}


def _status_words(table: CsvTable, name: str, spellings: list[str]) -> dict[str, int]:
    cells = table.cells[name]
    known = {word: status for word in spellings if (status := status_of(word)) is not None}
    if name != table.find("status"):
        if table.numerals(name).is_number.any() or not _are_statuses(name, cells, known):
            return {}
        if _is_crossed(table, name):
            return {}
    if cells.has_nulls() and (OK in known.values() or name == table.find("status")):
        table.distinct(name)  # refuses the empty cell
    require_status_words(table, name, spellings)
    return known


def _are_statuses(heading: str, cells: pl.Series, known: dict[str, int]) -> bool:
    """Whether a column with these status words is about trials, and is not a factor."""
    words = set(words_of(heading))
    if not known or "expected" in words:
        return False
    certain = {status for word, status in known.items() if is_only_a_status(word)}
    if 2 * cells.is_in(list(known)).sum() <= cells.count():
        # A timeout among other words must not pass for a level, unless all are equally common.
        uneven = cells.drop_nulls().unique_counts().n_unique() > 1
        spelled_out = any(len(word) > 3 for word in known if known[word] == TIMEOUT)
        return bool(certain and words & _STATUS_HEADINGS) or (spelled_out and uneven)
    if words & _STATUS_HEADINGS:
        return True
    if certain - {OK}:
        return cells.has_nulls() or OK in known.values()
    return all(word.casefold() in ("ok", "success") for word in known)


def _is_crossed(table: CsvTable, name: str) -> bool:
    """Whether each of several trial numbers has each word equally often, as a factor's would."""
    trial = table.find("trial")
    if not trial or min(table.cells[trial].n_unique(), table.cells[name].n_unique()) < 2:
        return False
    sizes = table.group_sizes([trial, name])
    every = table.cells[trial].n_unique() * table.cells[name].n_unique()
    return (
        len(sizes) == every and sizes.n_unique() == 1 and not {*words_of(name)} & _STATUS_HEADINGS
    )
