"""Which of a table's columns are indicators or instances, and whether its rows are trials."""

import math
from collections.abc import Sequence

from tuiexp.errors import InputError, input_error
from tuiexp.importers.headings import (
    names_instances,
    names_quantity,
    names_rivals,
    sounds_measured,
    words_of,
)
from tuiexp.options import option
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable, Mask
from tuiexp.store.spreadsheet_csv.status_words import is_only_a_status

MAX_WORDS = 10
"""A column with more distinct words than this is a text indicator only if the user says so."""
_CENTRES = {"mean", "avg", "average", "median"}
_SPREADS = {"stddev", "stdev", "std", "sd", "variance", "var", "stderr", "sem", "ci", "min", "max"}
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


def summaries_only(where: str, columns: Sequence[str]) -> InputError:
    return input_error(
        where,
        f"this file holds only summaries ({', '.join(columns)}), not single trials",
        "Import the trials behind them: a run's trials.csv, hyperfine's --export-json, or "
        "pytest's --benchmark-json. Add a column 'trial' only if each row is one independent run.",
    )


def is_centre(heading: str) -> bool:
    return bool({*words_of(heading)} & _CENTRES)


def statistics(table: CsvTable) -> list[str]:
    """The columns that show each row to be a summary of trials; none if it is not."""
    names = list(table.cells)
    spreads = [name for name in names if {*words_of(name)} & _SPREADS]
    centres = [name for name in names if is_centre(name)]
    if table.find("ci_low") and table.find("ci_high"):
        return centres + spreads
    # As a distribution's parameters, a mean and a variance would repeat from row to row.
    varied = any(2 * table.cells[name].n_unique() > len(table) for name in centres)
    return list(dict.fromkeys(centres + spreads)) if varied and spreads else []


def evident_indicators(table: CsvTable, free: Sequence[str]) -> list[str]:
    """The measured ones among the `free` columns: those but trial, status, run_order and host."""
    numeric = [name for name in free if holds_numbers(table, name)]
    if not numeric:
        remedy = "Give each trial a row, and each measured value a column of plain numbers."
        raise input_error(table.where, f"no column holds numbers: {', '.join(free)}", remedy)
    for rule in (_after_status, _outside_grid, _by_rival_and_instance):
        if found := rule(table, free, numeric):
            return found
    likely = _likely_indicators(table, free, numeric)
    remedy = f"Name all the measured ones, as in {option('indicators', ','.join(likely))}"
    if len(unknown := [name for name in likely if not names_quantity(name)]) > 1:
        remedy += f" or, if each is one rival's results, {option('rivals', ','.join(unknown))}"
    what = f"it is not clear which of {', '.join(numeric)} were measured and which are factors"
    raise input_error(table.where, what, remedy)


def _keys(table: CsvTable, free: Sequence[str], numeric: Sequence[str]) -> list[str]:
    """The columns that certainly help to tell rows apart: words, instances, `trial` and `seed`."""
    keys = [name for name in free if name not in numeric or names_instances(name)]
    return [*keys, *filter(None, map(table.find, ("trial", "seed")))]


def _by_rival_and_instance(
    table: CsvTable, free: Sequence[str], numeric: Sequence[str]
) -> list[str]:
    """In a table of solvers on instances, the numbers that describe neither of the two."""
    results = _beside_rival_and_instance(table, free, _keys(table, free, numeric))
    return [name for name in numeric if name in results]


def about_single_trials(table: CsvTable, factors: Sequence[str]) -> list[str]:
    """Those of these columns that are not factors after all, such as a date or an answer.

    They tell no rows apart, and as factors they would split a design point's trials.
    """
    return _varying_within_points(table, factors) or _beside_rival_and_instance(table, factors)


def _varying_within_points(table: CsvTable, factors: Sequence[str]) -> list[str]:
    """Columns of words after `trial,status` that vary between the trials of a design point."""
    words = _results_in_own_order(table, factors)
    words = [name for name in words if not holds_numbers(table, name)]
    others = [name for name in factors if name not in words]
    points = len(table.group_sizes(others))
    return [name for name in words if len(table.group_sizes([*others, name])) > points]


def _beside_rival_and_instance(
    table: CsvTable, names: Sequence[str], keys: Sequence[str] = ()
) -> list[str]:
    """In a table of solvers on instances, the columns that are no `keys` and describe neither."""
    rival, instance = next(filter(names_rivals, names), None), instance_column(table, names)
    if not (rival and instance):
        return []
    keys = [rival, instance, *keys, *filter(None, [table.find("trial")])]
    if not table.tells_rows_apart(keys):
        return []
    return [
        name
        for name in names
        if name not in keys
        and (sounds_measured(name) or not any(_describes(table, name, key) for key in keys[:2]))
    ]


def _describes(table: CsvTable, name: str, factor: str) -> bool:
    """Whether the column has one value for each of the factor's levels."""
    return len(table.group_sizes([factor, name])) == table.cells[factor].n_unique() < len(table)


def _likely_indicators(table: CsvTable, free: Sequence[str], numeric: Sequence[str]) -> list[str]:
    """A guess for the advice. A measured column that it missed would be taken for a factor."""
    keys = _keys(table, free, numeric)
    likely: list[str] = []
    for name in (name for name in numeric if name not in keys):
        repeats = 2 * table.cells[name].n_unique() <= len(table)
        needed = not table.tells_rows_apart(keys) and (repeats or name == numeric[0])
        if needed and not sounds_measured(name) and (likely or name != numeric[-1]):
            keys.append(name)
        else:
            likely.append(name)
    return likely or list(numeric[-1:])


def _after_status(table: CsvTable, free: Sequence[str], numeric: Sequence[str]) -> list[str]:
    return [name for name in _results_in_own_order(table, free) if name in numeric]


def _results_in_own_order(table: CsvTable, free: Sequence[str]) -> list[str]:
    """The last part, if the columns are in tuiexp's order: factors, trial, status, indicators."""
    names, trial, status = list(table.cells), table.find("trial"), table.find("status")
    if not (trial and status) or names.index(status) != names.index(trial) + 1:
        return []
    before = [name for name in names[: names.index(trial)] if name in free]
    after = [name for name in free if name not in before]
    words = [name for name in after if not holds_numbers(table, name)]
    # Where `trial` merely numbers the rows, words after it may well be levels.
    if words and (table.cells[trial].n_unique() == len(table) or any(map(names_rivals, words))):
        return []
    return after if _trial_counts_repeats(table, before) else []


def _outside_grid(table: CsvTable, free: Sequence[str], numeric: Sequence[str]) -> list[str]:
    """The columns that vary freely, if all the others form a balanced full factorial."""
    if len(numeric) == 1:
        return list(numeric)
    cells = table.cells
    measured = [name for name in numeric if 2 * cells[name].n_unique() > len(table)]
    factors = [name for name in free if name not in measured]
    if set(factors) & set(numeric):
        sizes = table.group_sizes(factors)
        full = len(sizes) == math.prod(cells[name].n_unique() for name in factors)
        if not full or sizes.n_unique() > 1 or any(map(sounds_measured, factors)):
            return []
    # A whole number that differs in every row may as well be a size or a seed.
    fractional = len(measured) == 1 and table.numerals(measured[0]).marks
    repeated = len(factors) > 0 and _trial_counts_repeats(table, factors)
    clear = fractional or repeated or all(map(sounds_measured, measured))
    return measured if clear else []


def _trial_counts_repeats(table: CsvTable, factors: Sequence[str]) -> bool:
    """Whether `trial` counts the repeats of these factors' points, and not just the rows."""
    cells, trial = table.cells, table.find("trial")
    if not trial or not table.tells_rows_apart([*factors, trial]):
        return False
    return cells[trial].n_unique() < len(table) or all(cells[f].n_unique() == 1 for f in factors)


def holds_numbers(table: CsvTable, name: str) -> bool:
    """Whether the column is meant to hold numbers, even if some are badly written."""
    column = table.numerals(name)
    if not table.cells[name].count():
        return True  # it held only words such as TIMEOUT
    if column.mostly or (sounds_measured(name) and column.is_number.any()):
        return True
    # Were "1.5 ms" taken for a level, a size beside it would pass for the indicator.
    cells = table.cells[name]
    return 2 * cells.n_unique() > len(table) and cells.str.contains(_QUANTITY).all()


def holds_words(table: CsvTable, name: str) -> bool:
    """Whether an indicator in this column is text, and not numbers that were badly written."""
    return not (sounds_measured(name) or holds_numbers(table, name))


def evident_text_indicators(table: CsvTable, names: Sequence[str], finished: Mask) -> list[str]:
    """Of columns about single trials, those with a few words, which say more than "ok"."""
    found = []
    for name in names:
        cells = table.cells[name].filter(finished)
        few = cells.n_unique() <= MAX_WORDS and not cells.has_nulls()
        if few and holds_words(table, name) and not all(map(is_only_a_status, cells.unique())):
            found.append(name)
    return found
