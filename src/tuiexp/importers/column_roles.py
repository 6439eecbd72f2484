"""Which of a table's columns are indicators, and whether its rows are trials at all."""

import math
import re
from collections.abc import Sequence

import polars as pl

from tuiexp.design.indicator import MEASURED, Indicator, infer_indicator
from tuiexp.errors import InputError, input_error
from tuiexp.options import option
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable

_CENTRES = {"mean", "avg", "average", "median"}
_SPREADS = {"stddev", "stdev", "std", "sd", "variance", "var", "stderr", "sem", "ci", "min", "max"}
_BRACKETED_UNIT = re.compile(r"[(\[]\s*([^()\[\]]{1,12}?)\s*[)\]]$")
_TRAILING_UNIT = re.compile(r"(?:^|[_ ])(ms|us|ns|(?<=time[_ ])s)$", re.IGNORECASE)
_QUANTITY = r"^\W?[0-9][0-9.,]*\s*\D{0,7}$"
_UNITS = {"sec": "s", "secs": "s", "seconds": "s", "µs": "us", "μs": "us", "bytes": "B"}


def indicator_named(heading: str) -> Indicator:
    """Values stay in the unit that the heading gives, as in time_ms or "time (ms)"."""
    common = {one.name: one for one in MEASURED}
    if found := common.get(heading.casefold().replace(" ", "_")):
        return Indicator(heading, found.unit, found.help, found.kind, found.better)
    if bracketed := _BRACKETED_UNIT.search(heading):
        return infer_indicator(heading, _UNITS.get(bracketed[1], bracketed[1]))
    trailing, by_name = _TRAILING_UNIT.search(heading), infer_indicator(heading)
    if trailing and by_name.kind == "time" and "per" not in _words(heading):
        return infer_indicator(heading, trailing[1].lower())
    return by_name


def summaries_only(where: str, columns: Sequence[str]) -> InputError:
    return input_error(
        where,
        f"this file holds only summaries ({', '.join(columns)}), not single trials",
        "Import the trials behind them: a run's trials.csv, or hyperfine's --export-json. "
        "If each row is one trial after all, add a column 'trial'.",
    )


def is_centre(heading: str) -> bool:
    return bool(_words(heading) & _CENTRES)


def statistics(table: CsvTable) -> list[str]:
    """The columns that show each row to be a summary of trials; none if it is not."""
    names = list(table.cells)
    spreads = [name for name in names if _words(name) & _SPREADS]
    centres = [name for name in names if is_centre(name)]
    if table.find("ci_low") and table.find("ci_high"):
        return centres + spreads
    # As a distribution's parameters, a mean and a variance would repeat from row to row.
    varied = any(2 * table.cells[name].n_unique() > len(table) for name in centres)
    return list(dict.fromkeys(centres + spreads)) if varied and spreads else []


def evident_indicators(table: CsvTable, free: Sequence[str]) -> list[str]:
    """Among the `free` columns, which are not trial, status, run_order or host."""
    numeric = [name for name in free if _holds_numbers(table, name)]
    if not numeric:
        remedy = "Give each trial a row, and each measured value a column of plain numbers."
        raise input_error(table.where, f"no column holds numbers: {', '.join(free)}", remedy)
    if found := _after_status(table, free, numeric) or _outside_grid(table, free, numeric):
        return found
    likely = [name for name in numeric if _sounds_measured(name)] or numeric[-1:]
    raise input_error(
        table.where,
        f"it is not clear which of {', '.join(numeric)} were measured and which are factors",
        f"Name the measured ones, as in {option('indicators', ','.join(likely))}",
    )


def _after_status(table: CsvTable, free: Sequence[str], numeric: Sequence[str]) -> list[str]:
    """tuiexp's own order: the factors, trial, status, the indicators."""
    names, trial, status = list(table.cells), table.find("trial"), table.find("status")
    if not (trial and status) or names.index(status) != names.index(trial) + 1:
        return []
    before = [name for name in names[: names.index(trial)] if name in free]
    after = [name for name in free if name not in before]
    return after if set(after) <= set(numeric) and _numbers_repeats(table, before) else []


def _outside_grid(table: CsvTable, free: Sequence[str], numeric: Sequence[str]) -> list[str]:
    """The columns that vary freely, if all the others form a balanced full factorial."""
    if len(numeric) == 1:
        return list(numeric)
    cells = table.cells
    measured = [name for name in numeric if 2 * cells[name].n_unique() > len(table)]
    factors = [name for name in free if name not in measured]
    if set(factors) & set(numeric):
        sizes = _group_sizes(table, factors)
        full = len(sizes) == math.prod(cells[name].n_unique() for name in factors)
        if not full or sizes.n_unique() > 1 or any(map(_sounds_measured, factors)):
            return []
    # A whole number that differs in every row may as well be a size or a seed.
    fractional = len(measured) == 1 and table.numerals(measured[0]).marks
    repeated = len(factors) > 0 and _numbers_repeats(table, factors)
    clear = fractional or repeated or all(map(_sounds_measured, measured))
    return measured if clear else []


def _numbers_repeats(table: CsvTable, factors: Sequence[str]) -> bool:
    """Whether `trial` counts the repeats of these factors' points, and not just the rows."""
    cells, trial = table.cells, table.find("trial")
    if not trial or len(_group_sizes(table, [*factors, trial])) < len(table):
        return False
    return cells[trial].n_unique() < len(table) or all(cells[f].n_unique() == 1 for f in factors)


def _group_sizes(table: CsvTable, names: Sequence[str]) -> pl.Series:
    frame = pl.DataFrame({str(place): table.cells[name] for place, name in enumerate(names)})
    return frame.group_by(frame.columns).len()["len"]


def _holds_numbers(table: CsvTable, name: str) -> bool:
    column = table.numerals(name)
    if column.mostly or (_sounds_measured(name) and column.is_number.any()):
        return True
    # Were "1.5 ms" taken for a level, a size beside it would pass for the indicator.
    cells = table.cells[name]
    return 2 * cells.n_unique() > len(table) and cells.str.contains(_QUANTITY).all()


def _sounds_measured(heading: str) -> bool:
    return indicator_named(heading).kind != "count"


def _words(heading: str) -> set[str]:
    return set(re.findall(r"[a-z]+", heading.casefold()))
