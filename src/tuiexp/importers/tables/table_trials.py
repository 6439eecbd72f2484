"""A table of trials, from a CSV or ARFF file."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tuiexp.comparison.rows import HOST, ORDER, WEIGHT
from tuiexp.design.indicator import Indicator
from tuiexp.design.model import MAX_POINTS
from tuiexp.design.status import OK
from tuiexp.design.toml_fields import shown
from tuiexp.errors import input_error, require_name
from tuiexp.importers.factor_columns import FactorColumn, as_numbers, as_words, column_of
from tuiexp.importers.headings import indicator_named, names_rivals, names_summary, sounds_measured
from tuiexp.importers.measurements import Measurements, combinations, too_many_points
from tuiexp.importers.result_file import ImportOptions
from tuiexp.importers.tables import column_roles
from tuiexp.importers.tables.statuses import Endings, status_columns, without_status_words
from tuiexp.importers.tables.wide_table import as_long_table, rival_columns
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.store.csv_cells import unescape_formula
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable
from tuiexp.store.spreadsheet_csv.number_formats import COMMA, NumberCells
from tuiexp.store.spreadsheet_csv.trial_columns import check_once, measured, text_values, texts
from tuiexp.text import printable

BOOKKEEPING = ("trial", "status", ORDER, HOST)
_NO_NUMBER = "Write a plain number or, for a trial that did not finish, TIMEOUT or FAILED."


def read_table(table: CsvTable, options: ImportOptions) -> Measurements:
    """The trials in a table with a row for each, or with a column for each rival."""
    wanted = options.indicators
    _check_rows_are_trials(table)
    notes: list[str] = []
    table = _with_trial_heading(table, wanted)
    wide = rival_columns(table, options)
    table = _without_summary_rows(table, notes, wide=bool(wide))
    if wide:
        table, value = as_long_table(table, wide, options, notes)
        wanted = [value]
    filled = [name for name in table.cells if table.cells[name].count()]
    reserved = {name: spelled for name in BOOKKEEPING if (spelled := table.find(name))}
    own = {name: spelled for name, spelled in reserved.items() if spelled in filled}
    offered = [name for name in table.cells if name not in reserved.values()]
    names = [
        require_name(table.find(w) or w, offered, option("indicators"), "column") for w in wanted
    ]
    unclaimed = [
        name for name in filled if name not in names and name in (*offered, own.get("status"))
    ]
    statuses = {} if wide else status_columns(table, unclaimed)
    free = [name for name in filled if name in offered and name not in statuses]
    worded = [] if wide else [name for name in names if column_roles.holds_words(table, name)]
    statuses |= status_columns(table, worded)
    numeric = [name for name in names if name not in worded]
    values, endings = _results(table, free, numeric if names else None, list(statuses.values()))
    free = [name for name in free if name not in (*worded, *(one.name for one in values))]
    not_factors, finished = column_roles.about_single_trials(table, free), endings.status == OK
    if not names:
        worded = column_roles.evident_text_indicators(table, [*statuses, *not_factors], finished)
    for name in worded:
        values[_text_indicator(table, name)] = text_values(table, name, finished)
    if left_out := [name for name in not_factors if name not in worded]:
        notes.append(f"Left out, as they describe single trials: {', '.join(left_out)}.")
    factors = {name: _factor(table, name, notes) for name in free if name not in not_factors}
    unfinished = np.flatnonzero(endings.status != OK)
    found = Measurements(
        factors,
        values,
        endings.status,
        extras=_extras(table, own),
        messages=dict(zip(unfinished.tolist(), endings.words[unfinished], strict=True)),
        notes=notes,
    )
    if any(map(names_rivals, factors)):
        found.instances = column_roles.instance_column(table, list(factors), or_first=bool(wide))
    _number_trials(table, found, own.get("trial"))
    if unnamed := [name for name in statuses if name != own.get("status")]:
        notes.append(f"Read as each trial's status: {', '.join(unnamed)}.")
    if empty := [name for name in offered if name not in filled and name not in names]:
        notes.append(f"Left out, since they are empty: {', '.join(empty)}.")
    return found


def _with_trial_heading(table: CsvTable, wanted: Sequence[str]) -> CsvTable:
    """The table with `repetition`, which is ASlib's word, renamed to `trial`."""
    name = table.find("repetition")
    if not name or table.find("trial") or name in map(table.find, wanted):
        return table
    if not table.cells[name].str.contains(r"^[0-9]{1,9}([.,]0*)?$").fill_null(False).all():
        return table
    cells = {"trial" if heading == name else heading: c for heading, c in table.cells.items()}
    return CsvTable(table.where, table.separator, cells, table.lines)


def _results(
    table: CsvTable, free: Sequence[str], names: Sequence[str] | None, statuses: list[Endings]
) -> tuple[dict[Indicator, Floats], Endings]:
    """The values in the columns `names`, or else in the evident ones, and how each trial ended."""
    searched = free if names is None else names
    marked = {name: found for name in searched if (found := without_status_words(table, name))}
    # A factor may have a level such as "error". A column of results has numbers or a telling name.
    marked = {
        name: found
        for name, found in marked.items()
        if names or sounds_measured(name) or table.numerals(name).is_number.any()
    }
    numbers = table.with_cells({name: cells for name, (cells, _) in marked.items()})
    if names is None:
        names = column_roles.evident_indicators(numbers, free)
    in_cells = [marked[name][1] for name in names if name in marked]
    endings = reduce(Endings.joined, statuses + in_cells, Endings.all_ok(len(table)))
    finished = endings.status == OK
    return {indicator_named(n): measured(numbers, n, finished, _NO_NUMBER) for n in names}, endings


def _text_indicator(table: CsvTable, heading: str) -> Indicator:
    """Answers under `status`, which is a reserved name, become `answer`."""
    if heading == table.find("status"):
        heading = "status_word" if table.find("answer") else "answer"
    return Indicator(heading, kind="text")


def _number_trials(table: CsvTable, found: Measurements, heading: str | None) -> None:
    point = combinations(list(found.factors.values()), len(table))
    if heading:
        found.trial = table.whole_numbers(heading, 0)
        remedy = "Add the factor that tells them apart, or give them different trial numbers."
        check_once(table, point, found.trial, remedy)
        if found.trial.min() == 0:
            found.trial += 1
            found.notes.append("The file counts trials from 0; here they count from 1.")
    elif point.max() + 1 == len(table):
        names = [indicator.name for indicator in found.values]
        if all(map(column_roles.is_centre, names)):
            raise column_roles.summaries_only(table.where, names)
        if not found.instances:
            found.notes.append(
                "Each design point has one trial. If a factor only counts repeats, name it "
                f"'trial'; if one was measured, add it to {option('indicators')}."
            )


def _check_rows_are_trials(table: CsvTable) -> None:
    if not len(table):
        raise input_error(
            table.where, "there are no trials below the header", "Add a row for each."
        )
    if not table.find("trial") and (columns := column_roles.statistics(table)):
        raise column_roles.summaries_only(table.where, columns)
    if table.find(WEIGHT):
        what = f"trials with a {WEIGHT} can't be averaged without their design"
        raise input_error(table.where, what, "Open the run folder that they came from.")
    if all(map(table.find, ("name", "iterations", "real_time", "time_unit"))):
        what = "Google Benchmark's CSV mixes trials with summaries"
        raise input_error(table.where, what, "Import its JSON: --benchmark_out=FILE.json.")
    if table.find("score") and any(name.lower().startswith("score error") for name in table.cells):
        what = "JMH's CSV holds only means, not the scores of single forks"
        raise input_error(table.where, what, "Run JMH with -rf json, and import that file.")


def _without_summary_rows(table: CsvTable, notes: list[str], *, wide: bool) -> CsvTable:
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


def _extras(table: CsvTable, own: dict[str, str]) -> dict[str, NDArray[Any]]:
    extras: dict[str, NDArray[Any]] = {}
    if ORDER in own:
        extras[ORDER] = table.numbers(own[ORDER], table.cells[own[ORDER]].is_not_null().to_numpy())
    if HOST in own:
        extras[HOST] = texts(table, own[HOST])
    return extras


def _factor(table: CsvTable, name: str, notes: list[str]) -> FactorColumn:
    spellings, codes = table.distinct(name)
    if len(spellings) > MAX_POINTS:
        raise too_many_points(table.where, name)
    codes = codes.astype(np.int64)
    numerals = NumberCells(pl.Series(spellings))
    # Where commas separate the cells, "1,2" is a list, unless other numbers are spelled so too.
    listed = (
        table.separator == COMMA
        and numerals.marks == {COMMA}
        and not _has_decimal_commas(table, name)
    )
    if numerals.is_number.all() and not listed and len(numerals.marks) < 2:
        if numbers := as_numbers(numerals.plain(table.decimal_mark(name)).to_list()):
            return column_of(numbers, codes)
        notes.append(f"The levels of '{name}' stay text: as numbers they would lose digits.")
    column = column_of(as_words([printable(unescape_formula(word)) for word in spellings]), codes)
    _check_strays(table, name, column)
    return column


def _has_decimal_commas(table: CsvTable, name: str) -> bool:
    others = (table.numerals(other) for other in table.cells if other != name)
    return any(column.mostly and column.marks == {COMMA} for column in others)


def _check_strays(table: CsvTable, name: str, column: FactorColumn) -> None:
    """Refuse a likely typing error: a rare word among numbers, or a level in another case."""
    counts = np.bincount(column.codes)
    usual = float(np.median(counts[column.codes]))
    rare = (counts < usual) & (counts <= max(usual / 10, 1))
    words = [str(level) for level in column.levels]
    is_number = NumberCells(pl.Series(words)).is_number.to_numpy()
    commonest = {words[code].casefold(): words[code] for code in np.argsort(counts, kind="stable")}
    among_numbers = is_number[~rare].all()
    for code in np.flatnonzero(rare):
        word = words[code]
        if among_numbers and not is_number[code]:
            what, remedy = "is not a number", "Write a plain number."
        elif (alike := commonest[word.casefold()]) != word:
            what, remedy = f"is {shown(alike)} in other rows", "Spell each level in one way."
        else:
            continue
        row = int(np.argmax(column.codes == code))
        raise table.problem(row, f"{shown(word)} in '{name}' {what}", remedy)
