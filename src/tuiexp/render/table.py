"""A table as lines of text. Only the rows that are asked for are ever formatted."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from rich.cells import cell_len

from tuiexp.analysis.answer import Column, Row, Table
from tuiexp.render.style import DrawingStyle
from tuiexp.render.text_fitting import clipped, name_shortener, padded
from tuiexp.text import printable

_NARROWEST = 12
"""Text columns are not cut below this. Numbers are never cut."""
_SAMPLED = 24
"""Rows from all over a table that stand for the rest."""

Widths = list[tuple[int, int]]
"""What each column needs: in full, and in its brief form."""


@dataclass(frozen=True)
class ColumnLayout:
    """The columns that are shown, each with its width."""

    columns: tuple[tuple[Column, int], ...]
    gap: int
    drawing: DrawingStyle

    @property
    def width(self) -> int:
        return sum(width + self.gap for _, width in self.columns) - self.gap

    def header(self) -> str:
        return self._line(column.title for column, _ in self.columns)

    def line(self, row: Row) -> str:
        return self._line(column.show(row) for column, _ in self.columns)

    def part(self, skipped: int, room: int) -> "ColumnLayout":
        """The whole columns that fit, after so many are skipped."""
        shown = replace(self, columns=self.columns[skipped:])
        while shown.width > room and len(shown.columns) > 1:
            shown = replace(shown, columns=shown.columns[:-1])
        return shown

    def _line(self, cells: Iterable[str]) -> str:
        return (" " * self.gap).join(
            padded(printable(text), width, right=True)
            if column.numeric
            else padded(clipped(text, width, self.drawing), width)
            for text, (column, width) in zip(cells, self.columns, strict=True)
        )


def sampled(table: Table) -> range:
    return range(0, len(table.rows), len(table.rows) // _SAMPLED + 1)


def natural_widths(table: Table, rows: Sequence[Row]) -> Widths:
    def widest(title: str, show: Callable[[Row], str]) -> int:
        return max(cell_len(printable(text)) for text in (title, *map(show, rows)))

    full = [widest(column.title, column.show) for column in table.columns]
    return [
        (
            width,
            min(widest(column.title, column.brief), width) if column.brief else width,
        )
        for column, width in zip(table.columns, full, strict=True)
    ]


def fit_columns(
    table: Table, widths: Widths, room: int | None, drawing: DrawingStyle
) -> ColumnLayout:
    """Use brief forms, drop spare columns, then cut long text, as far as there is too little room.

    What still doesn't fit is left to scroll or wrap.
    """
    columns = table.columns
    if room is None:
        return ColumnLayout(
            tuple(zip(columns, (full for full, _ in widths), strict=True)), 3, drawing
        )
    # Very long names give way before any column does.
    longest = max(room // 2, _NARROWEST)
    kept = {at: w if columns[at].numeric else min(w, longest) for at, (_, w) in enumerate(widths)}

    def free() -> int:
        return room - sum(kept.values()) - 2 * (len(kept) - 1)

    def free_in_full() -> int:
        return free() - sum(full - brief for full, brief in map(widths.__getitem__, kept))

    while free_in_full() < 0 and (extras := [at for at in kept if columns[at].extra]):
        del kept[max(extras, key=lambda at: columns[at].spare)]
    while free() < 0 and any(columns[at].spare for at in kept):
        del kept[max(kept, key=lambda at: (columns[at].spare, at))]
    for at, width in kept.items():
        full, brief = widths[at]
        if full - width <= free():
            kept[at] = full
        elif not columns[at].numeric:
            kept[at] = min(brief, width + max(free(), 0))
    while free() < 0 and (
        cuttable := [at for at in kept if not columns[at].numeric and kept[at] > _NARROWEST]
    ):
        kept[max(cuttable, key=kept.__getitem__)] -= 1
    forms = {at: _full_or_brief(columns[at], width < widths[at][0]) for at, width in kept.items()}
    cut = [at for at in kept if kept[at] < widths[at][1]]
    # Evenly spaced rows may all be of one rival, so the first rows are taken too.
    rows = [*sampled(table), *range(len(table.rows))[:_SAMPLED]]
    shorten = name_shortener((forms[at].show(table.rows[i]) for at in cut for i in rows), drawing)
    for at in cut:
        forms[at] = _shortened(forms[at], kept[at], shorten)
    shown = tuple((forms[at], width) for at, width in kept.items())
    return ColumnLayout(shown, 3 if free() >= len(kept) else 2, drawing)


def _shortened(column: Column, width: int, shorten: Callable[[str, int], str]) -> Column:
    return replace(column, show=lambda row: shorten(column.show(row), width))


def _full_or_brief(column: Column, narrow: bool) -> Column:
    return replace(column, show=column.brief) if narrow and column.brief else column
