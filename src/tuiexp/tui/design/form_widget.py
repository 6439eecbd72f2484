"""The widget that draws the form's rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.style import Style
from textual.visual import Visual
from textual.widget import Widget

from tuiexp.options import as_field
from tuiexp.text import printable
from tuiexp.tui.design.row import Checkbox, FormRow
from tuiexp.tui.messages import capitalised

if TYPE_CHECKING:
    from tuiexp.tui.design.field import FieldInput

_LABEL = 18
"""The least width of the column of labels."""
_GROUPS = ("Factors", "Trials")
_MAX_TEXT, _MAX_LINES = 1000, 3


class FormLines(Widget):
    """Lines of text. Only those that change are drawn again."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._lines: Sequence[Content] = ()

    def show(self, lines: Sequence[Content]) -> None:
        former, self._lines = self._lines, lines
        self.styles.height = len(lines)
        for y, line in enumerate(lines):
            if y >= len(former) or not line.is_same(former[y]):
                self.refresh(Region(0, y, self.size.width, 1))

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        line = (self._lines[y] if y < len(self._lines) else Content()).truncate(width, pad=True)
        return Visual.to_strips(self, line, width, 1, self.visual_style)[0]


class FormWidget(VerticalScroll, can_focus=False, inherit_bindings=False):
    @dataclass
    class Pressed(Message):
        row: int
        tick: int | None

    def __init__(self) -> None:
        super().__init__()
        self._page = FormLines()
        self._owners: list[int] = []
        """The row that each line belongs to."""
        self._rows: Sequence[FormRow] = ()
        self._cursor = self._tick = 0
        self._insist = self._typing = False
        self._indent = _LABEL
        self._drawn_for = Size()

    def compose(self) -> ComposeResult:
        yield self._page

    @cached_property
    def field(self) -> "FieldInput":
        """It is made when first needed, so that the first frame doesn't wait for it."""
        from tuiexp.tui.design.field import FieldInput

        self.mount(field := FieldInput())
        return field

    def show(
        self, rows: Sequence[FormRow], cursor: int, tick: int, *, insist: bool, typing: bool
    ) -> None:
        """Only with `insist` does a row that merely waits for a value show its problem."""
        self._rows, self._cursor, self._tick = rows, cursor, tick
        self._insist, self._typing = insist, typing
        self._draw()

    def on_resize(self) -> None:
        if self.size != self._drawn_for:
            self._draw()

    def on_click(self, event: events.Click) -> None:
        place = event.get_content_offset(self._page)
        in_field = self._typing and event.widget is self.field
        if place is not None and not in_field and place.y < len(self._owners):
            self.post_message(self.Pressed(self._owners[place.y], event.style.meta.get("tick")))

    def _draw(self) -> None:
        if not self._rows:
            return
        # Before the first layout this is a guess, which on most screens saves drawing twice.
        width, height = self._drawn_for = self.size or self.app.size - (2, 9)
        longest = max(cell_len(_words(row)) for row in self._rows) + 3
        self._indent = max(min(longest, width // 3), _LABEL)
        room = max(width - self._indent - 2, 12)  # the last column is the scroll bar's
        blocks = [list(self._lines(index, row, room)) for index, row in enumerate(self._rows)]
        gaps = _gaps(self._rows, height - sum(map(len, blocks)))
        lines: list[Content] = []
        self._owners = []
        for index, (block, gap) in enumerate(zip(blocks, gaps, strict=True)):
            if index == self._cursor:
                top = len(lines) + gap
            lines += [Content()] * gap + block
            self._owners += [index] * (len(block) + gap)
        self._page.show(lines)
        if self._typing:
            self.field.styles.offset = (self._indent, top)
            self.field.styles.width = max(room - _aside(self._rows[self._cursor]).cell_length, 1)
        below = height // 2 if self._rows[self._cursor].opened else 1  # show what has opened
        around = Region(0, max(top - 1, 0), 1, min(len(blocks[self._cursor]) + 1 + below, height))
        self.call_after_refresh(self.scroll_to_region, around, animate=False, immediate=True)

    def _lines(self, index: int, row: FormRow, room: int) -> Iterator[Content]:
        focused = index == self._cursor
        typing = focused and self._typing
        shown = row.problems if self._insist or not row.needed else []
        aside, blank = _aside(row), Content(" " * self._indent)
        inner = max(room - aside.cell_length, 1)
        if typing:
            values = [Content()]
        elif row.ticks:
            values = list(self._ticks(row, inner, focused))
        else:
            values = self._text(row, inner)
        for number, value in enumerate(values):
            label = blank if number else _label(row, self._indent, focused, bool(shown))
            line = label + value.truncate(inner, ellipsis=True, pad=True)
            line += Content(" " * aside.cell_length) if number else aside
            yield line.stylize_before("on $panel") if focused else line
        remarks = [(problem.advice(as_field), "$error") for problem in shown]
        for remark, colour in (*remarks, *((note, "$muted") for note in row.notes)):
            text = Content.styled(printable(capitalised(remark[:_MAX_TEXT])), colour)
            for part in text.wrap(room):
                yield blank + part

    def _text(self, row: FormRow, room: int) -> list[Content]:
        text, few_colours = Content(printable(row.text[:_MAX_TEXT])), self.app.current_theme.ansi
        if not row.text:
            text = Content.styled(printable(row.placeholder), "dim" if few_colours else "$muted")
        parts = text.wrap(room) or [Content()]
        last = _MAX_LINES - 1 if row.opened is None else 0  # a section's rows tell the rest
        return [*parts[:last], *([Content(" ").join(parts[last:])] if parts[last:] else [])]

    def _ticks(self, row: FormRow, room: int, focused: bool) -> Iterator[Content]:
        line = Content()
        for place, tick in enumerate(row.ticks):
            item = _tick(tick, row.one_of).stylize(Style.from_meta({"tick": place}))
            if focused and place == self._tick:
                item = item.stylize("reverse $accent")
            if line and line.cell_length + item.cell_length > room:
                yield line
                line = Content()
            line += item + ("  " if line.cell_length + item.cell_length + 2 <= room else "")
        yield line


def _gaps(rows: Sequence[FormRow], spare: int) -> list[bool]:
    """Which rows get an empty line above them: as many of the parts as there is room for."""
    parts = [index > 0 and not row.depth for index, row in enumerate(rows)]
    groups = [part and row.label in _GROUPS for part, row in zip(parts, rows, strict=True)]
    return next((gaps for gaps in (parts, groups) if sum(gaps) <= spare), [False] * len(rows))


def _aside(row: FormRow) -> Content:
    if row.needed and row.problems:
        return Content.styled(" needed", "$warning")
    colour = "$success" if row.aside.endswith(("levels", "points")) else "$muted"
    return Content.styled(row.aside and f" {row.aside:>9}", colour)


def _words(row: FormRow) -> str:
    fold = "" if row.opened is None else " ▾" if row.opened else " ▸"
    return f"{'  ' * row.depth * (not row.heading)}{printable(row.label)}{fold}"


def _label(row: FormRow, width: int, focused: bool, faulty: bool) -> Content:
    if cell_len(words := _words(row)) > width - 3:
        words = f"{set_cell_size(words, width - 4)}…"
    style = "bold $primary" if not row.depth else "$secondary" if row.heading else ""
    return Content.assemble(
        ("> " if focused else "! " if faulty else "  ", "bold $accent" if focused else "$error"),
        (set_cell_size(words, width - 2), "bold $accent" if focused else style),
    )


def _tick(tick: Checkbox, one_of: bool) -> Content:
    if tick.change is None:
        return Content.styled(f"+ {tick.label}", "$muted")
    off, on = ("( )", "(•)") if one_of else ("[ ]", "[x]")
    if tick.on:
        return Content.assemble((on, "bold $success"), f" {printable(tick.label)}")
    return Content.styled(f"{off} {printable(tick.label)}", "$muted")
