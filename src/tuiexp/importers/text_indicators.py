"""Columns of words that are results, such as a solver's SAT or UNSAT."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from numpy.typing import NDArray

from tuiexp.design.indicator import Indicator
from tuiexp.importers.column_roles import holds_numbers
from tuiexp.importers.headings import sounds_measured
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable, Mask
from tuiexp.store.spreadsheet_csv.status_words import is_only_a_status
from tuiexp.store.spreadsheet_csv.trial_columns import text_values

MAX_WORDS = 10
"""A column with more distinct words than this is a text indicator only if the user says so."""


def holds_words(table: CsvTable, name: str) -> bool:
    """Whether an indicator in this column is text, and not numbers that were badly written."""
    return not (sounds_measured(name) or holds_numbers(table, name))


def evident_text_indicators(table: CsvTable, names: Sequence[str], finished: Mask) -> list[str]:
    """Of columns about single trials, those with a few words, which say more than "ok"."""
    found = []
    for name in names:
        cells = table.cells[name].filter(pl.Series(finished))
        few = cells.n_unique() <= MAX_WORDS and not cells.has_nulls()
        if few and holds_words(table, name) and not all(map(is_only_a_status, cells.unique())):
            found.append(name)
    return found


def text_indicators(
    table: CsvTable, names: Sequence[str], finished: Mask
) -> dict[Indicator, NDArray[Any]]:
    """The values in these columns. Answers under `status`, a reserved name, become `answer`."""
    found = {}
    for heading in names:
        name = heading
        if heading == table.find("status"):
            name = "status_word" if table.find("answer") else "answer"
        found[Indicator(name, kind="text")] = text_values(table, heading, finished)
    return found
