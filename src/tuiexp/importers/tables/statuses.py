"""How the trials in a table ended, from status columns and from words in place of numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tuiexp.design.status import FAILED, MEMOUT, OK, TIMEOUT
from tuiexp.design.toml_fields import shown
from tuiexp.importers.exit_codes import exit_statuses
from tuiexp.importers.headings import indicator_named, names_instances, words_of
from tuiexp.importers.options import NOT_RUN, ImportOptions, Unclear
from tuiexp.importers.tables.result_table import ResultTable
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable, Mask
from tuiexp.store.spreadsheet_csv.status_words import NO_VALUE, is_only_a_status, status_of

EMPTY_CELL = "empty"
"""The word by which the user says what an empty cell means."""
_NOT_RUN_WORDS = ("not run", "not_run", "skipped")
_SUCCESSES = {"correct", "valid", "verified", "passed", "converged", "optimal", "feasible"}
_EXIT_HEADINGS = {"exitcode", "exitstatus", "returncode", "retcode"}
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


def status_columns(found: ResultTable, options: ImportOptions) -> dict[str, Endings]:
    """The columns that say how each trial ended, whatever their headings."""
    table, endings = found.table, {}
    unknown: dict[str, Mask] = {}
    candidates = [*found.with_role("status", "result"), *found.undecided]
    said = {*found.wanted, *map(table.find, options.roles)}
    unsaid = [name for name in (*found.with_role("result"), *found.undecided) if name not in said]
    for name in candidates:
        role, spellings = found.roles.get(name), _spellings(table.cells[name])
        may_be_flag = role == "status" or name in unsaid
        meanings = _flag(table, name, spellings, role == "status") if may_be_flag else {}
        meanings = {word: options.meanings.get(word.casefold(), m) for word, m in meanings.items()}
        if role == "status" and _is_exit_code(table, name):
            meanings = exit_statuses(spellings, table.where, options, found.notes)
        if not meanings and (words := _status_words(table, name, spellings, role, options)):
            meanings, unknown[name] = words
        if meanings or name in unknown:
            endings[name] = _endings(table.cells[name], meanings, options)
    for name, rows in unknown.items():  # a word doesn't matter where another column shows a failure
        open_rows = np.all([rows, *(one.status == OK for one in endings.values())], axis=0)
        for row in np.flatnonzero(open_rows)[:1].tolist():
            choices, advice = ("failed", "timeout", "ok", "skipped"), "Write ok, failed or timeout."
            raise unclear_word(table, name, row, "is not a status", choices, advice)
    _ask_about_successes(table, [] if found.wanted else unsaid)
    for name in () if endings else unsaid:
        if _is_exit_code(table, name):
            meanings = exit_statuses(
                _spellings(table.cells[name]), table.where, options, found.notes
            )
            endings[name] = _endings(table.cells[name], meanings, options)
    return endings


def without_status_words(
    table: CsvTable, name: str, options: ImportOptions
) -> tuple[pl.Series, Endings]:
    """A column of numbers without its TIMEOUT, NA and the like, and what those cells said.

    `>3600` is a timeout that keeps its number.
    """
    cells, meanings = table.cells[name], {}
    words = cells.filter(
        ~table.numerals(name).is_number
        | cells.is_in(list(options.meanings)) & cells.str.starts_with("-")
    )
    spellings = _spellings(words)
    if len(spellings) <= _MOST_WORDS:
        meanings = {word: status for word in spellings if (status := _meaning(word, options))}
    blanks = [*meanings, *(word for word in spellings if word.casefold() in NO_VALUE)]
    numbers = cells.set(cells.is_in(blanks).fill_null(False), None) if blanks else cells
    if bounds := words.filter(words.str.contains(rf"{_OVER}[0-9]")).unique().to_list():
        numbers = numbers.str.replace(_OVER, "")
    return numbers, _endings(
        cells, meanings | dict.fromkeys(bounds, TIMEOUT), options, numbers=True
    )


def unclear_word(
    table: CsvTable, name: str, row: int, what: str, choices: tuple[str, ...], advice: str
) -> Unclear:
    """The question of what a cell says about its trial."""
    word = table.cells[name][row]
    what = f"{shown(word)} in '{name}' {what}" if word else f"'{name}' is empty"
    return Unclear(table.place(row), what, "status", word or EMPTY_CELL, choices, advice)


def is_yes_or_no(cells: pl.Series) -> bool:
    return all(word.casefold() in (*_YES, *_NO) for word in _spellings(cells))


def _spellings(cells: pl.Series) -> list[str]:
    return cells.drop_nulls().unique(maintain_order=True).head(_MOST_WORDS + 1).to_list()


def _meaning(word: str, options: ImportOptions) -> int | None:
    usual = NOT_RUN if word.casefold() in _NOT_RUN_WORDS else status_of(word)
    return options.meanings.get(word.casefold(), usual)


def _endings(
    cells: pl.Series, meanings: dict[str, int], options: ImportOptions, *, numbers: bool = False
) -> Endings:
    said = options.meanings.get(EMPTY_CELL)
    if said is not None and (numbers or OK in meanings.values()):
        cells, meanings = cells.fill_null(EMPTY_CELL), {**meanings, EMPTY_CELL: said}
    if not any(meanings.values()):
        return Endings.all_ok(len(cells))
    status = cells.replace_strict(meanings, default=OK, return_dtype=pl.UInt8).to_numpy()
    words = np.full(len(cells), "", object)
    words[status != OK] = cells.filter(status != OK).to_list()
    return Endings(status, words)


def _ask_about_successes(table: CsvTable, names: list[str]) -> None:
    """A rival must not win by a quick wrong answer, but `found` may be a search's proper result."""
    for name in names:
        word, spellings = "".join(words_of(name)), _spellings(table.cells[name])
        doubtful = word in _SUCCESSES or (
            word == "found" and any(map(names_instances, table.cells))
        )
        mixed = len(spellings) > 1 and _flag(table, name, spellings, True)
        if doubtful and mixed and _is_timed(table) and not _is_crossed(table, name):
            what = (
                f"'{name}' may say whether a trial succeeded, and a failure's time must not count"
            )
            raise Unclear(table.where, what, "column", name, ("status", "result", "factor"))


def _is_timed(table: CsvTable) -> bool:
    return any(indicator_named(name).timed for name in table.cells)


def _is_exit_code(table: CsvTable, name: str) -> bool:
    named = "".join(words_of(name)) in _EXIT_HEADINGS
    return named and table.cells[name].str.contains(r"^-?[0-9]{1,10}$").all()


def _flag(table: CsvTable, name: str, spellings: list[str], given: bool) -> dict[str, int]:
    """The meanings of a yes-or-no column such as `timed_out`. The user may have `given` it."""
    statuses = _FLAGS.get("".join(words_of(name)))
    if given and not statuses and name != table.find("status"):
        statuses = OK, FAILED
    if not statuses or not is_yes_or_no(table.cells[name]):
        return {}
    if not given and _is_crossed(table, name):
        return {}
    if not given and (digits := {word for word in spellings if word.isdigit()}):
        # A timeout of 1 may be a setting. Without a time, a share of 0 and 1 may be the indicator.
        is_status = "0" in digits if statuses[0] == TIMEOUT else _is_timed(table)
        if table.find("status") or not is_status:
            return {}
    return {word: statuses[word.casefold() in _NO] for word in spellings}


def _status_words(
    table: CsvTable, name: str, spellings: list[str], role: str | None, options: ImportOptions
) -> tuple[dict[str, int], Mask] | None:
    """The meanings of a status column's words, and the rows that have none. None for any other."""
    cells = table.cells[name]
    known = {word: m for word in spellings if (m := _meaning(word, options)) is not None}
    if role != "status" and (
        table.numerals(name).is_number.any()
        or not _are_statuses(name, cells, known)
        or _is_crossed(table, name)
    ):
        return None
    unknown = cells.is_not_null() & ~cells.is_in(list(known))
    if (OK in known.values() or role == "status") and EMPTY_CELL not in options.meanings:
        unknown |= cells.is_null()
    return known, unknown.to_numpy()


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
