"""The columns that tell a table's rows apart, and what follows for the others."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tuiexp.importers.headings import sounds_measured, words_of
from tuiexp.importers.tables.column_contents import recurs
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable


@dataclass(frozen=True)
class RowKey:
    """Finds the fewest columns that tell all the rows apart, starting from those that are known."""

    table: CsvTable
    rival: str | None
    instance: str | None
    trial: str | None
    given: Sequence[str]
    """The other columns that are known to be factors."""
    numeric: Collection[str]

    def find(self, candidates: Sequence[str], *, any_numbers: bool) -> list[str]:
        """The key, or none. Unless `any_numbers` will do, a numeric factor must be regular."""
        table, named = self.table, (self.rival, self.instance, self.trial, *self.given)
        known = list(dict.fromkeys(filter(None, named)))
        counters = filter(None, (self.instance, self.trial))
        has_rounds = any(not table.tells_rows_apart([name]) for name in counters)
        if not (has_rounds or (self.rival and self.instance)):
            return []
        # People put what they set before what they noted, so the last columns are dropped first.
        spare = [
            name for name in reversed(candidates) if name not in known and self._may_be_set(name)
        ]
        if not table.tells_rows_apart([*known, *spare]):
            return []
        crossed = {name: self._crossed_share(name, known) for name in spare}
        irregular = [name for name in spare if crossed[name] < 0.5]
        irregular.sort(key=lambda name: name not in self.numeric)
        regular = sorted((name for name in spare if name not in irregular), key=crossed.__getitem__)
        for name in (*irregular, *regular):
            if table.tells_rows_apart([*known, *(other for other in spare if other != name)]):
                spare.remove(name)
        unclear = {*spare} & {*irregular} & {*self.numeric}
        return [] if unclear and not any_numbers else [*known, *spare]

    def describes_a_factor(self, name: str, key: Sequence[str]) -> bool:
        """Whether the column belongs to factors' levels, as a family does to an instance."""
        table, is_number = self.table, name in self.numeric
        factors = [factor for factor in key if factor != self.trial]
        is_label = {*words_of(name)} & {"version", "year"} or not (is_number or self.instance)
        if is_label and table.follows(name, factors):
            return True
        if self.trial and self._changes_in_blocks(name, self.trial):
            return True
        owners = [[factor] for factor in factors] + [[f for f in factors if f != self.rival]]
        if is_number:  # if no level has two rows, any number would seem to belong to it
            owners = [owner for owner in owners if not table.tells_rows_apart(owner)]
        return any(table.follows(name, owner) for owner in owners)

    def _may_be_set(self, name: str) -> bool:
        return name not in self.numeric or (recurs(self.table, name) and not sounds_measured(name))

    def _crossed_share(self, name: str, known: Sequence[str]) -> float:
        """The share of its values that each setting of the known columns has: 1 for a factor."""
        table = self.table
        each = len(table.group_sizes([*known, name])) / len(table.group_sizes(known))
        return each / table.cells[name].n_unique()

    def _changes_in_blocks(self, name: str, trial: str) -> bool:
        """Whether the trial numbers run on through its values, as through a series of sizes."""
        table = self.table
        if not table.follows(name, [trial]):
            return False
        order = table.whole_numbers(trial, 0).argsort(kind="stable")
        values = table.cells[name].gather(order).rle().struct.field("value")
        if values.n_unique() < len(values):
            return False
        rising = (values.cast(float, strict=False).diff().slice(1) > 0).fill_null(False)
        return 2 * len(values) <= table.cells[trial].n_unique() or (
            name in self.numeric and rising.all()
        )
