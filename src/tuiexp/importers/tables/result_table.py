"""A table of results, with what is known of its columns before their values are studied."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tuiexp.design.indicator import Indicator
from tuiexp.store.spreadsheet_csv.csv_table import CsvTable


@dataclass
class ResultTable:
    """What the reader of a table's format returns. Finding its trials is the same for all."""

    table: CsvTable
    roles: dict[str, str] = field(default_factory=dict)
    """By heading, those that the user gave or that follow from the table's layout."""
    wanted: list[str] = field(default_factory=list)
    """The indicators that the user asked for, if they did."""
    has_all_results: bool = False
    """Whether the layout shows every result, so that none need be looked for."""
    indicators: Mapping[str, Indicator] = field(default_factory=dict)
    """By heading, those that the source describes."""
    timeout: float | None = None
    notes: list[str] = field(default_factory=list)

    def drop_ignored(self) -> None:
        kept = [name for name in self.table.cells if self.roles.get(name) != "ignore"]
        self.table = self.table.with_columns({name: name for name in kept})

    def with_role(self, *roles: str) -> list[str]:
        return [
            name for name, role in self.roles.items() if role in roles and name in self.table.cells
        ]

    @property
    def undecided(self) -> list[str]:
        """The columns that have no role yet, and are not empty."""
        cells = self.table.cells
        return [name for name in cells if name not in self.roles and cells[name].count()]
