"""Sorting a table's columns into factors, results and statuses."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from tuiexp.comparison.rows import HOST, ORDER
from tuiexp.errors import require_name
from tuiexp.importers.headings import sounds_measured, words_of
from tuiexp.importers.options import MAX_SECONDS, ImportOptions
from tuiexp.importers.tables.column_contents import holds_words
from tuiexp.importers.tables.column_roles import ColumnRoles
from tuiexp.importers.tables.result_table import ResultTable
from tuiexp.importers.tables.statuses import (
    Endings,
    status_columns,
    without_status_words,
)
from tuiexp.importers.tables.trial_numbers import name_trial_column
from tuiexp.options import option
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable

_RESERVED = {"trial": "trial", "status": "status", ORDER: "extra", HOST: "extra"}
_LIMIT_HEADINGS = {"timeout", "timelimit", "cutoff", "cutofftime"}


@dataclass(frozen=True)
class SortedColumns:
    """The headings of a table's columns, by what they hold."""

    factors: list[str]
    rival: str | None
    instance: str | None
    numeric: list[str]
    """The results that are numbers."""
    worded: list[str]
    """The results that are known to be words."""
    per_trial: list[str]
    """What else varies between a design point's trials."""
    statuses: list[str]
    numbers: CsvTable
    """The table without the words, such as TIMEOUT, that stand among its numbers."""
    endings: Endings


def sort_columns(found: ResultTable, options: ImportOptions) -> SortedColumns:
    _take_given_roles(found)
    name_trial_column(found)
    statuses = status_columns(found, options)
    for name in statuses:
        found.roles.setdefault(name, "status")
    _take_time_limit(found, options)
    numbers, in_cells = _without_words(found, options)
    roles = ColumnRoles(found, numbers)

    results = found.wanted or found.with_role("result")
    worded = [name for name in results if name in statuses or holds_words(numbers, name)]
    numeric = [name for name in results if name not in worded]
    if not (found.wanted or found.has_all_results):
        numeric = roles.evident_indicators(numeric)
    per_trial = roles.about_single_trials(numeric, ask=not found.wanted)
    if not found.wanted:
        numeric += [name for name in per_trial if name in roles.numeric]
        per_trial = [name for name in per_trial if name not in numeric]
    factors = {*found.with_role("factor", "rival", "instance"), *found.undecided}
    factors -= {*numeric, *per_trial}
    endings = [*statuses.values(), *(in_cells[name] for name in numeric)]
    return SortedColumns(
        [name for name in numbers.cells if name in factors],
        roles.rival,
        roles.instance,
        numeric,
        worded,
        per_trial,
        list(statuses),
        numbers,
        reduce(Endings.joined, endings, Endings.all_ok(len(numbers))),
    )


def _take_given_roles(found: ResultTable) -> None:
    """Note the roles that the reserved headings and the wanted indicators give."""
    table = found.table
    for name, role in _RESERVED.items():
        if heading := table.find(name):
            found.roles.setdefault(heading, role if table.cells[heading].count() else "ignore")
    found.drop_ignored()
    offered = [name for name in found.table.cells if found.roles.get(name, "result") == "result"]
    wanted = [table.find(word) or word for word in found.wanted]
    found.wanted = [require_name(name, offered, option("indicators"), "column") for name in wanted]
    found.roles |= dict.fromkeys(found.wanted, "result")


def _take_time_limit(found: ResultTable, options: ImportOptions) -> None:
    """A column such as `time_limit` is a setting. With one value, it is the limit."""
    for name in found.undecided:
        words, table = words_of(name), found.table
        stem = "".join(words[:-1] if words[-1:] in (["s"], ["sec"], ["seconds"]) else words)
        if stem in _LIMIT_HEADINGS and table.numerals(name).is_number.all():
            found.roles[name] = "factor"
            limits = np.unique(table.numbers(name))
            if len(limits) > 1:
                remedy = f"Compare the trials of one limit at a time, with {option('by', name)}."
                found.notes.append(f"The trials ran with different values of '{name}'. {remedy}")
            if (
                len(limits) == 1
                and stem != "cutoff"
                and 0 < limits[0] < MAX_SECONDS
                and not options.timeout
            ):
                found.timeout = float(limits[0])
                found.notes.append(f"The time limit is {limits[0]:,.10g} s, as '{name}' says.")


def _without_words(
    found: ResultTable, options: ImportOptions
) -> tuple[CsvTable, dict[str, Endings]]:
    """The table without the words in its columns of results, and what those words said."""
    table, given = found.table, found.with_role("result")
    # A factor may have a level such as "error". A column of results has numbers or a telling name.
    cleaned = {
        name: without_status_words(table, name, options)
        for name in (*given, *found.undecided)
        if name in given or sounds_measured(name) or table.numerals(name).is_number.any()
    }
    changed = {
        name: cells for name, (cells, _) in cleaned.items() if cells is not table.cells[name]
    }
    return table.with_cells(changed), {name: endings for name, (_, endings) in cleaned.items()}
