"""What one column holds, judged by itself."""

from collections.abc import Sequence

from tuiexp.importers.headings import (
    indicator_named,
    names_instances,
    names_rivals,
    sounds_measured,
)
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable

_QUANTITY = r"^\W?[0-9][0-9.,]*\s*\D{0,7}$"
_PATH = r"/|\.[A-Za-z]\w{0,4}$"


def instance_column(table: CsvTable, names: Sequence[str], *, or_first: bool = False) -> str | None:
    """The one of these columns that names instances, by its heading or as paths.

    With `or_first`, the first column is taken for it otherwise, if it holds words.
    """
    names = [name for name in names if not names_rivals(name) and table.cells[name].count()]
    found = [name for name in names if names_instances(name)]
    found = found or [name for name in names if table.cells[name].str.contains(_PATH).all()]
    if found:
        return max(found, key=lambda name: table.cells[name].n_unique())
    return names[0] if or_first and names and not table.numerals(names[0]).mostly else None


def names_result(heading: str) -> bool:
    return sounds_measured(heading) or indicator_named(heading).better is not None


def holds_numbers(table: CsvTable, name: str) -> bool:
    """Whether the column is meant to hold numbers, even if some are badly written."""
    column = table.numerals(name)
    if not table.cells[name].count():
        return True  # it held only words such as TIMEOUT
    if column.mostly or (sounds_measured(name) and column.is_number.any()):
        return True
    # Were "1.5 ms" taken for a level, a size beside it would pass for the indicator.
    return not recurs(table, name) and table.cells[name].str.contains(_QUANTITY).all()


def holds_words(table: CsvTable, name: str) -> bool:
    """Whether an indicator in this column is text, and not numbers that were badly written."""
    return not (sounds_measured(name) or holds_numbers(table, name))


def recurs(table: CsvTable, name: str) -> bool:
    """Whether its values stand in two or more rows on average, as a factor's levels do."""
    return 2 * table.cells[name].n_unique() <= len(table)
