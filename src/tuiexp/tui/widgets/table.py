"""A table of any length. It formats only the rows in sight."""

from itertools import zip_longest
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.binding import Binding
from textual.geometry import Region, clamp
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from tuiexp.analysis.answer import Table
from tuiexp.render.table import Widths, fit_columns, natural_widths, sampled
from tuiexp.tui.widgets.style import drawing_style_of


class TableView(Widget, can_focus=True):
    """A table with a row cursor, which scrolls down and sideways."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar = {"table--header", "table--cursor"}
    DEFAULT_CSS = """
    TableView { width: 1fr; height: 1fr; }
    TableView > .table--header { background: $panel; color: $primary; text-style: bold; }
    TableView > .table--cursor {
        color: $block-cursor-foreground; background: $block-cursor-background;
        text-style: $block-cursor-text-style;
    }
    """
    BINDINGS: ClassVar = [
        Binding("down,j", "step(1)"),
        Binding("up,k", "step(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("pageup", "page(-1)"),
        Binding("end", "step(1_000_000_000)"),
        Binding("home", "step(-1_000_000_000)"),
        Binding("shift+right,right_square_bracket", "shift(1)"),
        Binding("shift+left,left_square_bracket", "shift(-1)"),
    ]

    class Moved(Message):
        """The user has selected another row, or other columns."""

    class Resized(Message):
        """The table has another size, and so perhaps other columns in sight."""

    def __init__(self) -> None:
        super().__init__()
        self.table = Table((), (), ())
        self.cursor = self._top = self._left = self._hidden = 0
        self._cut = False
        self._widths: Widths = []
        self._lines: list[tuple[str, str]] = []

    @property
    def place(self) -> str:
        """Where the cursor is, if the table is longer than its box; how to see other columns."""
        count = len(self.table.rows)
        parts = [f"row {self.cursor + 1:,} of {count:,}"] if count >= self.size.height > 0 else []
        return ", ".join([*parts, "] more columns"] if self._cut else parts)

    def show(self, table: Table, cursor: int = 0) -> None:
        """Show a table. The same columns only ever widen, so that live numbers don't jitter."""
        if [c.title for c in table.columns] != [c.title for c in self.table.columns]:
            self._widths, self._left = [], 0
        self.table, self.cursor = table, cursor
        self._widen(sampled(table))  # so that scrolling seldom moves the columns
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()
        self.post_message(self.Resized())

    def redraw(self) -> None:
        rows, (width, height) = self.table.rows, self.size
        room = max(height - 1, 1)
        self.cursor = clamp(self.cursor, 0, max(len(rows) - 1, 0))
        self._top = clamp(self._top, self.cursor - room + 1, self.cursor)
        self._top = clamp(self._top, 0, max(len(rows) - room, 0))
        visible = range(self._top, min(self._top + room, len(rows)))
        self._widen(visible)
        fitted = fit_columns(self.table, self._widths, width - 2, drawing_style_of(self))
        whole = fit_columns(self.table, self._widths, None, drawing_style_of(self))
        layout = (whole if self._left else fitted).part(self._left, width - 2)
        self._hidden = len(whole.columns) - len(layout.columns) - self._left if rows else 0
        # Spare columns can be scrolled to as well, but their absence needs no remark.
        self._cut = bool(self._hidden and (self._left or layout != fitted))
        lines = [(layout.header(), "table--header")] if rows else []
        for index in visible:
            lines.append(
                (layout.line(rows[index]), "table--cursor" if index == self.cursor else "")
            )
        before, self._lines = self._lines, lines
        for y, (old, new) in enumerate(zip_longest(before, lines)):
            if old != new:
                self.refresh(Region(0, y, width, 1))

    def _widen(self, indexes: range) -> None:
        found = natural_widths(self.table, [self.table.rows[index] for index in indexes])
        pairs = zip_longest(found, self._widths, fillvalue=(0, 0))
        self._widths = [(max(new[0], old[0]), max(new[1], old[1])) for new, old in pairs]

    def render_line(self, y: int) -> Strip:
        if y >= len(self._lines):
            return Strip.blank(self.size.width, self.rich_style)
        text, kind = self._lines[y]
        style = self.get_component_rich_style(kind) if kind else self.rich_style
        return Strip([Segment(f" {text}", style)]).adjust_cell_length(self.size.width, style)

    def select(self, row: int) -> None:
        before, self.cursor = self.cursor, row
        self.redraw()
        if self.cursor != before:
            self.post_message(self.Moved())

    def action_step(self, rows: int) -> None:
        self.select(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max(self.size.height - 2, 1))

    def action_shift(self, direction: int) -> None:
        if self._hidden if direction > 0 else self._left:
            self._left += direction
            self.redraw()
            self.post_message(self.Moved())

    def on_click(self, event: events.Click) -> None:
        if event.y:
            self.select(self._top + event.y - 1)

    def on_mouse_scroll_down(self) -> None:
        self.action_step(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_step(-1)
