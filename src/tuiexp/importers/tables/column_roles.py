"""Which of a table's columns are factors and which are results, by their names and values."""

import math
from collections.abc import Sequence

import polars as pl

from tuiexp.errors import input_error
from tuiexp.importers.headings import (
    counter_kind,
    names_instances,
    names_quantity,
    names_rivals,
    sounds_measured,
)
from tuiexp.importers.options import Unclear
from tuiexp.importers.tables.column_contents import (
    holds_numbers,
    instance_column,
    names_result,
    recurs,
)
from tuiexp.importers.tables.result_table import ResultTable
from tuiexp.importers.tables.row_key import RowKey
from tuiexp.importers.tables.statuses import is_yes_or_no
from tuiexp.options import option
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable
from tuiexp.text import listing


class ColumnRoles:
    """Decides the roles of a table's undecided columns.

    A factor is set by the experimenter, so its levels recur in a regular pattern and tell the rows
    apart. A result varies freely.
    """

    def __init__(self, found: ResultTable, table: CsvTable) -> None:
        """In this `table`, columns of numbers have lost their words such as TIMEOUT."""
        self._table, self._free = table, found.undecided
        self._given = found.with_role("factor", "rival", "instance")
        self._factors = [name for name in table.cells if name in (*self._given, *self._free)]
        measurable = (name for name in self._free if counter_kind(name) != "seed")
        self.numeric = [name for name in measurable if holds_numbers(table, name)]
        self._trial = table.find("trial")
        rivals = [*found.with_role("rival"), *filter(names_rivals, self._factors)]
        self.rival = max(rivals, key=lambda name: table.cells[name].n_unique() > 1, default=None)
        others = [name for name in self._factors if name != self.rival]
        self.instance = next(iter(found.with_role("instance")), instance_column(table, others))
        self._row_key = RowKey(
            table, self.rival, self.instance, self._trial, self._given, self.numeric
        )

    def evident_indicators(self, given: Sequence[str]) -> list[str]:
        """The columns of numbers that were measured, with the `given` ones. An error may ask."""
        table, numeric = self._table, self.numeric
        if not (numeric or given):
            what = f"no column holds numbers: {', '.join(self._free)}"
            remedy = "Give each trial a row, and each measured value a column of plain numbers."
            raise input_error(table.where, what, remedy)
        rules = (
            self._after_status,
            self._outside_grid,
            self._beside_key,
            self._unlike_between_rivals,
        )
        for rule in rules[2:] if given else rules:
            if found := [name for name in rule() if name in numeric]:
                return sorted([*given, *found], key=self._is_minor)
        if given:
            return list(given)
        likely = self._likely_indicators()
        remedy = f"Name all the measured ones, as in {option('indicators', ','.join(likely))}"
        unknown = [name for name in likely if not names_quantity(name)]
        if len(unknown) > 1 and not self.rival:
            remedy += f" or, if each is one rival's results, {option('rivals', ','.join(unknown))}"
        what = (
            f"it is not clear which of {listing(numeric, 12)} were measured and which are factors"
        )
        raise input_error(table.where, what, remedy)

    def about_single_trials(self, indicators: Sequence[str], *, ask: bool) -> list[str]:
        """The other columns that are no factors, such as a date or an answer.

        They tell no rows apart, and as factors they would split a design point's trials. One
        whose levels are equally common may be a factor in random order: it is one, unless we `ask`.
        """
        table = self._table
        if after := self._after_status():
            factors = [name for name in self._factors if name not in (*after, *indicators)]
            others = (name for name in after if name not in indicators)
            return [name for name in others if not table.follows(name, factors)]
        if not self._key(indicators):
            return self._splitting_unevenly(indicators, ask=ask)
        found = [name for name in self._beside_key(indicators) if name not in indicators]
        even = [name for name in found if self._trial and not self.instance and self._is_even(name)]
        if ask and even:
            what = f"'{even[0]}' varies between trials, and each of its values is equally common"
            raise Unclear(table.where, what, "column", even[0], ("result", "factor"))
        return [name for name in found if name not in even]

    def _splitting_unevenly(self, indicators: Sequence[str], *, ask: bool) -> list[str]:
        """A yes-or-no column that splits points of equally many rows into unequal parts."""
        table, factors = self._table, [name for name in self._factors if name not in indicators]
        for name in factors:
            if name not in self._free or not is_yes_or_no(table.cells[name]):
                continue
            others = [other for other in factors if other != name]
            points, parts = table.group_sizes(others), table.group_sizes(factors)
            if points.n_unique() > 1 or parts.n_unique() == 1 or table.follows(name, others):
                continue
            # Had somebody chosen its values, every point would be split alike.
            split_alike = parts.n_unique() == 2 and len(parts) == 2 * len(points)
            if not split_alike or table.group_sizes([name]).n_unique() == 1:
                return [name]
            if ask:
                what = f"'{name}' is unevenly true and false, so it may be a result"
                raise Unclear(table.where, what, "column", name, ("result", "factor"))
        return []

    def _after_status(self) -> list[str]:
        """The last part, if the columns are in tuiexp's order: factors, trial, status, results."""
        table, trial = self._table, self._trial
        names, status = list(table.cells), table.find("status")
        if not (trial and status) or names.index(status) != names.index(trial) + 1:
            return []
        after = [name for name in names[names.index(trial) :] if name in self._free]
        words = [name for name in after if name not in self.numeric]
        # Where `trial` merely numbers the rows, words after it may well be levels.
        if words and (table.tells_rows_apart([trial]) or any(map(names_rivals, words))):
            return []
        return (
            after if self._counts_repeats_of([n for n in self._factors if n not in after]) else []
        )

    def _outside_grid(self) -> list[str]:
        """The columns that vary freely, if all the others form a balanced full factorial."""
        table, numeric = self._table, self.numeric
        if len(numeric) == 1:
            return numeric
        measured = [name for name in numeric if not recurs(self._table, name)]
        factors = [name for name in self._factors if name not in measured]
        if set(factors) & set(numeric):
            sizes = table.group_sizes(factors)
            full = len(sizes) == math.prod(table.cells[name].n_unique() for name in factors)
            if not full or sizes.n_unique() > 1 or any(map(sounds_measured, factors)):
                return []
        # A whole number that differs in every row may as well be a size or a seed.
        fractional = len(measured) == 1 and table.numerals(measured[0]).marks
        repeated = len(factors) > 0 and self._counts_repeats_of(factors)
        clear = fractional or repeated or all(map(names_result, measured))
        return measured if clear else []

    def _beside_key(self, indicators: Sequence[str] = ()) -> list[str]:
        """The columns that are not needed to tell the rows apart, and describe no factor."""
        if not (key := self._key(indicators)):
            return []
        beside = [name for name in self._free if name not in key]
        named = [] if indicators else list(filter(names_result, self.numeric))
        return [
            name
            for name in beside
            if name in named or not self._row_key.describes_a_factor(name, key)
        ]

    def _key(self, indicators: Sequence[str]) -> list[str]:
        candidates = [name for name in self._free if name not in indicators]
        return self._row_key.find(candidates, any_numbers=bool(indicators))

    def _unlike_between_rivals(self) -> list[str]:
        """The last columns, if only those before them have the same values for the rivals."""
        table, numeric = self._table, self.numeric
        if not self.rival or table.cells[self.rival].n_unique() < 2:
            return []
        settings = 0
        while settings < len(numeric) and self._is_shared(numeric[settings], self.rival):
            settings += 1
        results = numeric[settings:]
        if not results or any(self._is_shared(name, self.rival) for name in results):
            return []
        # A whole number before the first sure result may be a setting that only some rivals have.
        first = results[0]
        return results if len(results) == 1 or names_result(first) else []

    def _is_shared(self, name: str, rival: str) -> bool:
        """Whether most of its values occur with several rivals, and equally often with each."""
        rows = pl.DataFrame({"value": self._table.cells[name], "rival": self._table.cells[rival]})
        counts = rows.group_by("value", "rival").len().group_by("value").agg(pl.col("len"))["len"]
        alike = (counts.list.len() > 1) & (counts.list.n_unique() == 1)
        return not sounds_measured(name) and 2 * alike.sum() > len(alike)

    def _is_minor(self, name: str) -> bool:
        """Whether a result can't be the main one, as when it is the same for all rivals."""
        others = [f for f in self._factors if f != self.rival and f not in self.numeric]
        others += filter(None, [self._trial])
        table = self._table
        return (
            is_yes_or_no(table.cells[name])
            or bool(counter_kind(name))
            or (
                bool(self.rival)
                and not table.tells_rows_apart(others)
                and table.follows(name, others)
            )
        )

    def _likely_indicators(self) -> list[str]:
        """A guess for the advice. A measured column that it missed would be taken for a factor."""
        numeric = self.numeric
        keys = [name for name in self._factors if name not in numeric or names_instances(name)]
        keys += filter(None, [self._trial])
        likely: list[str] = []
        for name in (name for name in numeric if name not in keys):
            needed = not self._table.tells_rows_apart(keys) and (
                recurs(self._table, name) or name == numeric[0]
            )
            needed &= self._table.group_sizes([*keys, name]).n_unique() <= 3
            if needed and not sounds_measured(name) and (likely or name != numeric[-1]):
                keys.append(name)
            else:
                likely.append(name)
        return likely or numeric[-1:]

    def _counts_repeats_of(self, factors: Sequence[str]) -> bool:
        """Whether `trial` counts the repeats of these factors' points, and not just the rows."""
        table, trial = self._table, self._trial
        if not trial or not table.tells_rows_apart([*factors, trial]):
            return False
        return not table.tells_rows_apart([trial]) or len(table.group_sizes(factors)) == 1

    def _is_even(self, name: str) -> bool:
        """Whether its values recur, and each is equally common with each rival."""
        sizes = self._table.group_sizes([name, *filter(None, [self.rival])])
        return sizes.n_unique() == 1 and sizes[0] > 1 and not self._table.cells[name].has_nulls()
