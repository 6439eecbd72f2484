"""One of the start screen's lists. Its items can be marked."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from rich.cells import cell_len, set_cell_size
from textual.binding import Binding
from textual.content import Content

from tuiexp.text import printable
from tuiexp.tui.menu import Menu, MenuLine
from tuiexp.tui.start.items import Item

_TAG_COLOURS = {
    "running": "$primary",
    "queued": "$secondary",
    "failed": "$error",
    "not TOML": "$error",
    **dict.fromkeys(("paused", "stopped", "interrupted", "unsaved"), "$warning"),
}
_BAR, _NAME = 16, 36


def _line(item: Item, order: int, names: int, tags: int, width: int) -> Content:
    """An item's line. `names` and `tags` are the widths of those columns."""
    mark = Content.styled(f"{'+' if order > 9 else order or ' '} ", "bold $accent")
    names = min(names, max(width // 3, 12))
    name = _shortened(_name(item), names)
    line = mark + Content(name).truncate(names, pad=True)
    colour = _TAG_COLOURS.get(item.tag, "dim not bold")
    if tags:
        line += Content.styled(f"  {item.tag:<{tags}}", colour)
    if item.done is not None:
        filled = int(item.done * _BAR)
        line += Content.assemble("  ", ("━" * filled, colour), ("·" * (_BAR - filled), "dim"))
    if item.change:
        change = Content.styled(f"  {printable(item.change)}:", "$secondary not bold")
        line += change.truncate((width - line.cell_length) // 2, ellipsis=True)
    room = max(width - line.cell_length - 1, 0)
    note = Content.styled(item.note and f'  "{printable(item.note)}"', "$accent not bold")
    note = note.truncate(room // 2, ellipsis=True)
    style_of_summary = "not bold" if item.kind == "run" else "dim not bold"
    summary = Content.styled(f"  {printable(item.summary[:300])}", style_of_summary)
    line += summary.truncate(room - note.cell_length, ellipsis=True, pad=True) + note
    return line.truncate(width)


def _name(item: Item) -> str:
    return f"  {printable(item.name)}" if item.has_later else printable(item.name)


def _shortened(name: str, width: int) -> str:
    """The name without its middle, since its end tells the runs of one design apart."""
    if cell_len(name) <= width:
        return name
    end = name[-(width // 3) :]
    return f"{set_cell_size(name, max(width - cell_len(end) - 1, 0))}…{end}"


class ItemList(Menu):
    """A titled list of designs or runs."""

    DEFAULT_CSS = """
    ItemList, ItemList:focus {
        border-top: solid $frame; border-title-color: $primary; border-title-style: bold;
    }
    ItemList:focus { border-title-color: $accent; }
    ItemList:blur > .option-list--option-highlighted {
        background: transparent; color: $foreground; text-style: none;
    }
    """
    BINDINGS: ClassVar = [Binding("j", "cursor_down"), Binding("k", "cursor_up")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title, self.display = title, False
        self.items: Sequence[Item] = ()
        self.marked: list[str] = []
        """Targets, in the order in which they were marked."""

    @property
    def item(self) -> Item | None:
        return self.items[self.highlighted] if self.items and self.highlighted is not None else None

    @property
    def chosen(self) -> list[Item]:
        """The marked items or, without any, the highlighted one."""
        by_target = {item.target: item for item in self.items}
        return [by_target[target] for target in self.marked] or [*filter(None, [self.item])]

    @property
    def in_sight(self) -> list[str]:
        """The targets of the items that are in sight."""
        top = int(self.scroll_y)
        return [item.target for item in self.items[top : top + self.app.size.height]]

    def set_items(self, items: Sequence[Item]) -> None:
        if items != self.items:
            current, targets = self.item, [item.target for item in items]
            nearest = min(self.highlighted or 0, len(items) - 1)
            self.items = items
            self.marked = [target for target in self.marked if target in targets]
            self._draw(
                targets.index(current.target) if current and current.target in targets else nearest
            )

    def go_to(self, target: str) -> None:
        """Give the list the focus, with the cursor on this item."""
        targets = [item.target for item in self.items]
        if target in targets:
            self.highlighted = targets.index(target)
            self.screen.set_focus(self, scroll_visible=False)

    def mark(self) -> None:
        if self.item and self.highlighted is not None:
            target = self.item.target
            others = [other for other in self.marked if other != target]
            self.marked = others if target in self.marked else [*others, target]
            self._draw(min(self.highlighted + 1, len(self.items) - 1))

    def unmark(self) -> None:
        self.marked = []
        self._draw(self.highlighted or 0)

    def action_cursor_down(self) -> None:
        if self.highlighted == len(self.items) - 1:
            self.screen.focus_next()
        else:
            super().action_cursor_down()

    def action_cursor_up(self) -> None:
        if self.highlighted == 0:
            self.screen.focus_previous()
        else:
            super().action_cursor_up()

    def _draw(self, highlighted: int) -> None:
        self.can_focus = self.display = bool(self.items)
        marks = f": {len(self.marked)} marked" if self.marked else ""
        self.border_title = f" {self.title}{marks} "
        if not self.items:
            self.clear_options()
            return
        names = min(max(cell_len(item.name) + 2 * item.has_later for item in self.items), _NAME)
        tags = max(len(item.tag) for item in self.items)
        scrolled = self.scroll_y
        orders = {target: order for order, target in enumerate(self.marked, 1)}
        self.set_options(
            MenuLine(partial(_line, i, orders.get(i.target, 0), names, tags)) for i in self.items
        )
        self.scroll_y, self.highlighted = scrolled, highlighted
