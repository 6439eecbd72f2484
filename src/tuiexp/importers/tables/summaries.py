"""Telling trials from summaries of them, which give no tests and no intervals."""

from collections.abc import Sequence

import numpy as np

from tuiexp.errors import InputError, input_error
from tuiexp.importers.headings import names_summary, words_of
from tuiexp.importers.tables.column_contents import recurs
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable

_CENTRES = {"mean", "avg", "average", "median"}
_SPREADS = {"stddev", "stdev", "std", "sd", "variance", "var", "stderr", "sem", "ci", "min", "max"}


def summaries_only(where: str, columns: Sequence[str]) -> InputError:
    return input_error(
        where,
        f"this file holds only summaries ({', '.join(columns)}), not single trials",
        "Import the trials behind them: a run's trials.csv, hyperfine's --export-json, or "
        "pytest's --benchmark-json. Add a column 'trial' only if each row is one independent run.",
    )


def is_centre(heading: str) -> bool:
    return bool({*words_of(heading)} & _CENTRES)


def is_statistic(heading: str) -> bool:
    return bool({*words_of(heading)} & (_CENTRES | _SPREADS))


def summary_columns(table: CsvTable) -> list[str]:
    """The columns that show each row to be a summary of trials; none if it is not."""
    names = list(table.cells)
    spreads = [name for name in names if {*words_of(name)} & _SPREADS]
    centres = [name for name in names if is_centre(name)]
    if table.find("ci_low") and table.find("ci_high"):
        return centres + spreads
    # As a distribution's parameters, a mean and a variance would repeat from row to row.
    varied = any(not recurs(table, name) for name in centres)
    return list(dict.fromkeys(centres + spreads)) if varied and spreads else []


def without_summary_rows(table: CsvTable, notes: list[str], *, wide: bool) -> CsvTable:
    """Without the totals and means at its foot."""
    first, count = next(iter(table.cells.values())).fill_null(""), len(table)
    # Rivals may be named mean or median, but then each has as many rows as the others.
    uneven = wide or first.n_unique() < count or "total" in first[-1].casefold()
    while uneven and count > 1 and names_summary(word := first[count - 1]):
        if (first == word).sum() > 1:
            break
        count -= 1
    if count < len(table):
        notes.append(f"Left out, as summaries of the rows above: {', '.join(first[count:])}.")
    return table.filtered(np.arange(len(table)) < count)
