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
from tuiexp.tui.error_text import capitalised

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
    """The form's rows, laid out as labels, values and remarks in a scrolling box."""

    @dataclass
    class Pressed(Message):
        """A click on a row, and perhaps on one of its boxes."""

        row: int
        box: int | None

    def __init__(self) -> None:
        super().__init__()
        self._page = FormLines()
        self._row_of_line: list[int] = []
        """The row that each line belongs to."""
        self._rows: Sequence[FormRow] = ()
        self._cursor = self._box = 0
        self._run_tried = self._typing = False
        self._indent = _LABEL
        self._drawn_for = Size()

    def compose(self) -> ComposeResult:
        yield self._page

    @cached_property
    def field(self) -> "FieldInput":
        """The line for typing. It is made on first use, so the first frame doesn't wait."""
        from tuiexp.tui.design.field import FieldInput

        self.mount(field := FieldInput())
        return field

    def show(
        self, rows: Sequence[FormRow], cursor: int, box: int, *, run_tried: bool, typing: bool
    ) -> None:
        """Draw the rows. An empty row shows its problem only once a run was tried."""
        self._rows, self._cursor, self._box = rows, cursor, box
        self._run_tried, self._typing = run_tried, typing
        self._draw()

    def on_resize(self) -> None:
        if self.size != self._drawn_for:
            self._draw()

    def on_click(self, event: events.Click) -> None:
        place = event.get_content_offset(self._page)
        in_field = self._typing and event.widget is self.field
        if place is not None and not in_field and place.y < len(self._row_of_line):
            self.post_message(self.Pressed(self._row_of_line[place.y], event.style.meta.get("box")))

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
        self._row_of_line = []
        for index, (block, gap) in enumerate(zip(blocks, gaps, strict=True)):
            if index == self._cursor:
                top = len(lines) + gap
            lines += [Content(), *block] if gap else block
            self._row_of_line += [index] * (len(block) + gap)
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
        shown = row.problems if self._run_tried or not row.needed else []
        aside, blank = _aside(row), Content(" " * self._indent)
        inner = max(room - aside.cell_length, 1)
        if typing:
            values = [Content()]
        elif row.boxes:
            values = list(self._boxes(row, inner, focused))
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

    def _boxes(self, row: FormRow, room: int, focused: bool) -> Iterator[Content]:
        line = Content()
        for place, box in enumerate(row.boxes):
            item = _box(box, row.one_of).stylize(Style.from_meta({"box": place}))
            if focused and place == self._box:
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
    colour = "$success" if row.aside_is_count else "$muted"
    return Content.styled(row.aside and f" {row.aside:>9}", colour)


def _words(row: FormRow) -> str:
    """The text of a row's label, with its indent and whatever follows it."""
    indent = "" if row.heading else "  " * row.depth
    fold = "" if row.opened is None else " ▾" if row.opened else " ▸"
    return f"{indent}{printable(row.label)}{_role(row)}{fold}"


def _role(row: FormRow) -> str:
    return f" ({row.role})" if row.role else ""


def _label(row: FormRow, width: int, focused: bool, invalid: bool) -> Content:
    role = _role(row)
    name, room = _words(row).removesuffix(role), width - 3
    if cell_len(name) + len(role) > room:
        role = role if room - len(role) >= 8 else ""  # the name matters more
        if cell_len(name) + len(role) > room:
            name = f"{set_cell_size(name, room - len(role) - 1)}…"
    style = "bold $primary" if not row.depth else "$secondary" if row.heading else ""
    return Content.assemble(
        ("> " if focused else "! " if invalid else "  ", "bold $accent" if focused else "$error"),
        (name, "bold $accent" if focused else style),
        (role, "$secondary"),
    ).truncate(width, pad=True)


def _box(box: Checkbox, one_of: bool) -> Content:
    if box.change is None:
        return Content.styled(f"+ {box.label}", "$muted")
    off, on = ("( )", "(•)") if one_of else ("[ ]", "[x]")
    if box.on:
        return Content.assemble((on, "bold $success"), f" {printable(box.label)}")
    return Content.styled(f"{off} {printable(box.label)}", "$muted")
