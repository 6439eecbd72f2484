"""Rearranging a table so that it has a row for each trial and a column for each result."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_

import numpy as np
import polars as pl

from tuiexp.comparison.rows import WEIGHT
from tuiexp.errors import input_error
from tuiexp.importers.factor_columns import EMPTY
from tuiexp.importers.headings import counter_kind, words_of
from tuiexp.importers.options import ImportOptions
from tuiexp.importers.tables.column_contents import instance_column
from tuiexp.importers.tables.result_table import ResultTable
from tuiexp.importers.tables.rival_columns import Groups, rival_columns
from tuiexp.importers.tables.statuses import EMPTY_CELL
from tuiexp.importers.tables.summaries import (
    is_statistic,
    summaries_only,
    summary_columns,
    without_summary_rows,
)
from tuiexp.options import option
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable
from tuiexp.store.spreadsheet_csv.size_limit import require_room
from tuiexp.store.spreadsheet_csv.status_words import NO_VALUE
from tuiexp.text import counted, listing

_NAME_HEADINGS = {"metric", "indicator", "measure", "measurement"}
_MOST_INDICATORS = 100


def as_row_per_trial(found: ResultTable, options: ImportOptions, *, alone: bool) -> None:
    """Rearrange the table where it needs that. `alone` is false for one of several files."""
    table = found.table
    found.roles = {table.find(name) or name: role for name, role in options.roles.items()}
    found.wanted = list(options.indicators)
    found.drop_ignored()
    table = found.table
    _require_trials(table)
    repeats = _repeat_columns(found, options)
    rivals = {} if repeats else rival_columns(found, options, alone=alone)
    found.table = without_summary_rows(table, found.notes, wide=bool(rivals))
    if repeats:
        _stack(found, "trial", repeats, options)
        found.notes.append(f"Read as repeats of one trial: {listing(_headings(repeats))}.")
    elif rivals:
        _stack_rivals(found, rivals, options)
    else:
        _spread_indicators(found)


def _require_trials(table: CsvTable) -> None:
    if not (table.cells and len(table)):
        raise input_error(
            table.where, "there are no trials below the header", "Add a row for each."
        )
    if not any(map(counter_kind, table.cells)) and (columns := summary_columns(table)):
        raise summaries_only(table.where, columns)
    if table.find(WEIGHT):
        what = f"trials with a {WEIGHT} can't be averaged without their design"
        raise input_error(table.where, what, "Open the run folder that they came from.")


def _repeat_columns(found: ResultTable, options: ImportOptions) -> Groups:
    """Columns such as run1, run2 and run3. The means and deviations beside them are left out."""
    table = found.table
    names = [name for name in found.undecided if counter_kind(name) and re.search(r"\d", name)]
    if len(names) < 2 or options.rivals or any(map(table.find, ("trial", *options.indicators))):
        return {}
    found.roles |= dict.fromkeys(filter(is_statistic, found.undecided), "ignore")
    result = (*options.indicators, "value")[0]
    return {str(number): {result: name} for number, name in enumerate(names, 1)}


def _stack_rivals(found: ResultTable, rivals: Groups, options: ImportOptions) -> None:
    table = found.table
    heading = next(name for name in ("solver", "algorithm", "rival") if not table.find(name))
    others = [name for name in found.undecided if name not in _headings(rivals)]
    instances = instance_column(table, others, or_first=True)
    if instances and not found.with_role("instance"):
        found.roles[instances] = "instance"
    # The other columns have one value for all the rivals, so they describe the instance.
    described = [name for name in others if name != instances and not counter_kind(name)]
    found.table = table.with_cells({name: table.cells[name].fill_null(EMPTY) for name in described})
    found.roles |= {**dict.fromkeys(described, "factor"), heading: "rival"}
    results = _stack(found, heading, rivals, options)
    found.notes.append(
        f"Each of {listing(list(rivals), 12)} is read as one {heading}, with its "
        f"{listing(results)}. To choose other columns, give {option('rivals')}; to name what they "
        f"hold, {option('indicators')}."
    )


def _headings(groups: Groups) -> list[str]:
    return [name for columns in groups.values() for name in columns.values()]


def _stack(found: ResultTable, heading: str, groups: Groups, options: ImportOptions) -> list[str]:
    """Give each group of columns its own rows, named under `heading`. Returns its results."""
    table, stacked = found.table, _headings(groups)
    results = list(dict.fromkeys(name for columns in groups.values() for name in columns))
    others = [name for name in table.cells if name not in stacked]
    for name in set(results) & {*others, heading}:
        what = f"'{name}' is the name of another column"
        raise input_error(table.where, what, f"Name the results with {option('indicators')}.")
    require_room(table.where, len(table) * len(groups) * (len(others) + len(results) + 1))
    rows = np.repeat(np.arange(len(table)), len(groups))
    group = np.tile(np.arange(len(groups)), len(table))
    cells = {name: table.cells[name].gather(rows) for name in others}
    cells[heading] = pl.Series(list(groups)).gather(group)
    for name in results:
        cells[name] = _joined(table, name, list(groups.values())).gather(group * len(table) + rows)
    found.table = CsvTable(table.where, table.separator, cells, table.lines.gather(rows))
    for name in results:
        found.roles.setdefault(name, "status" if name.casefold() == "status" else "result")
    found.has_all_results = True
    result_of = {old: new for columns in groups.values() for new, old in columns.items()}
    wanted = (result_of.get(table.find(word) or word, word) for word in found.wanted)
    found.wanted = list(dict.fromkeys(wanted))
    if len(results) > 1 and not options.meanings.keys() & {*NO_VALUE, EMPTY_CELL}:
        _drop_blank_rows(found, results)  # a rival that was not run has no status either
    return results


def _drop_blank_rows(found: ResultTable, results: Sequence[str]) -> None:
    cells = (found.table.cells[name].str.to_lowercase() for name in results)
    blank = reduce(and_, (column.is_in(NO_VALUE).fill_null(True) for column in cells))
    found.table = found.table.filtered(~blank)
    if blank.any():
        found.notes.append(f"Left out, as not run: {counted(int(blank.sum()), 'trial')}.")


def _joined(table: CsvTable, result: str, groups: Sequence[Mapping[str, str]]) -> pl.Series:
    """One result's cells, group after group. A group without a status has always finished."""
    nothing = pl.Series(
        ["ok" if result.casefold() == "status" else None] * len(table), dtype=pl.String
    )
    return pl.concat([table.cells[own[result]] if result in own else nothing for own in groups])


def _spread_indicators(found: ResultTable) -> None:
    """Give each indicator a column, in a table whose rows hold a metric's name and its value."""
    table = found.table
    words = {name: words_of(name) for name in found.undecided}
    names = [
        n for n, w in words.items() if w[:1] and w[0] in _NAME_HEADINGS and w[1:] in ([], ["name"])
    ]
    values = [n for n, w in words.items() if w[-1:] == ["value"] and {*w[:-1]} <= _NAME_HEADINGS]
    if (
        not (names and values)
        or values[0] in map(table.find, found.wanted)
        or table.numerals(names[0]).mostly
    ):
        return
    metrics, _ = table.distinct(names[0])
    others = [name for name in table.cells if name not in (names[0], values[0], table.find("unit"))]
    if len(metrics) > _MOST_INDICATORS or {*metrics} & {*others} or not others:
        return
    keys = [str(place) for place in range(len(others))]
    rows = pl.DataFrame(dict(zip(keys, (table.cells[name] for name in others), strict=True)))
    rows = rows.with_columns(
        metric=table.cells[names[0]], value=table.cells[values[0]], line=table.lines
    )
    rows = rows.with_columns(repeat=pl.int_range(pl.len()).over(*keys, "metric"))
    own = (
        pl.col("value").filter(pl.col("metric") == m).first().alias(f"m{n}")
        for n, m in enumerate(metrics)
    )
    rows = rows.group_by(*keys, "repeat", maintain_order=True).agg(pl.col("line").first(), *own)
    cells = {name: rows[key] for name, key in zip(others, keys, strict=True)}
    headings = [_with_unit(table, names[0], metric) for metric in metrics]
    cells |= {heading: rows[f"m{n}"] for n, heading in enumerate(headings)}
    found.table = CsvTable(table.where, table.separator, cells, rows["line"])
    found.roles |= dict.fromkeys(headings, "result")
    found.has_all_results = True
    found.notes.append(f"Each value of '{names[0]}' is read as one indicator.")


def _with_unit(table: CsvTable, name: str, metric: str) -> str:
    if not (heading := table.find("unit")):
        return metric
    units = table.cells[heading].filter(table.cells[name] == metric).unique()
    if len(units) > 1:
        raise input_error(
            table.where, f"{metric} is given in several units", "Use one for each metric."
        )
    return f"{metric} ({units[0]})" if units[0] else metric
