"""A table as lines of text. Only the rows that are asked for are ever formatted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len

from tuiexp.analysis.answer import Column, Row, Table
from tuiexp.render.lines import clipped, padded
from tuiexp.render.look import Look
from tuiexp.text import plain

_NARROWEST = 12
"""Text columns are not cut below this. Numbers are never cut."""


@dataclass(frozen=True)
class Layout:
    columns: tuple[tuple[Column, int], ...]
    gap: int
    look: Look

    @property
    def width(self) -> int:
        return sum(width + self.gap for _, width in self.columns) - self.gap

    def header(self) -> str:
        return self._line(column.title for column, _ in self.columns)

    def line(self, row: Row) -> str:
        return self._line(column.show(row) for column, _ in self.columns)

    def _line(self, cells: Iterable[str]) -> str:
        return (" " * self.gap).join(
            padded(plain(text), width, right=True)
            if column.numeric
            else padded(clipped(text, width, self.look), width)
            for text, (column, width) in zip(cells, self.columns, strict=True)
        )


def natural_widths(table: Table, rows: Sequence[Row]) -> list[int]:
    return [
        max(cell_len(plain(text)) for text in (column.title, *map(column.show, rows)))
        for column in table.columns
    ]


def fit_columns(table: Table, widths: Sequence[int], room: int, look: Look) -> Layout:
    """Drop spare columns, then cut long text. What still doesn't fit is left to scroll or wrap."""
    # Very long names give way before any column does.
    kept = [
        (column, width if column.numeric else min(width, max(room // 2, _NARROWEST)))
        for column, width in zip(table.columns, widths, strict=True)
    ]

    def excess() -> int:
        return Layout(tuple(kept), 2, look).width - room

    while excess() > 0 and any(column.spare for column, _ in kept):
        del kept[max(range(len(kept)), key=lambda i: (kept[i][0].spare, i))]
    natural = {id(column): width for column, width in zip(table.columns, widths, strict=True)}
    for index, (column, width) in enumerate(kept):
        kept[index] = column, min(natural[id(column)], width + max(-excess(), 0))
    while excess() > 0:
        cuttable = [i for i, (c, width) in enumerate(kept) if not c.numeric and width > _NARROWEST]
        if not cuttable:
            break
        widest = max(cuttable, key=lambda i: kept[i][1])
        kept[widest] = kept[widest][0], kept[widest][1] - 1
    return Layout(tuple(kept), 3 if -excess() >= len(kept) else 2, look)
