"""One of the start screen's lists. Its items can be marked."""

from collections.abc import Sequence
from typing import ClassVar

from rich.cells import cell_len
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from tuiexp.text import plain
from tuiexp.tui.start.shelves import Item

_TAG_COLOURS = {
    "running": "$primary",
    "queued": "$secondary",
    "finished": "$success",
    "failed": "$error",
    "not TOML": "$error",
    "yours": "$secondary",
}
_BAR, _NAME = 10, 36


class Shelf(OptionList):
    DEFAULT_CSS = """
    Shelf, Shelf:focus {
        height: 100%; padding: 0; background: transparent; background-tint: transparent;
        text-wrap: nowrap; text-overflow: ellipsis;
        border: round $frame; border-title-color: $primary; border-title-style: bold;
        border-subtitle-color: $accent;
        & > .option-list--option-disabled { color: $muted; }
    }
    Shelf:focus { border: round $primary; border-title-color: $accent; }
    Shelf:blur > .option-list--option-highlighted {
        background: transparent; color: $foreground; text-style: none;
    }
    """
    BINDINGS: ClassVar = [Binding("j", "cursor_down"), Binding("k", "cursor_up")]

    def __init__(self, title: str, when_empty: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self.border_title, self._when_empty = title, when_empty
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

    def stock(self, items: Sequence[Item]) -> None:
        if items != self.items:
            current, targets = self.item, [item.target for item in items]
            self.items = items
            self.marked = [target for target in self.marked if target in targets]
            self._draw(
                targets.index(current.target) if current and current.target in targets else 0
            )

    def mark(self) -> None:
        if self.item and self.highlighted is not None:
            target = self.item.target
            others = [other for other in self.marked if other != target]
            self.marked = others if target in self.marked else [*others, target]
            self._draw(min(self.highlighted + 1, len(self.items) - 1))

    def unmark(self) -> None:
        self.marked = []
        self._draw(self.highlighted or 0)

    def on_resize(self) -> None:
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
        self.can_focus = bool(self.items)
        self.border_subtitle = f"{len(self.marked)} marked" if self.marked else ""
        if not self.items:
            self.set_options([Option(f"  {self._when_empty}", disabled=True)])
            return
        names = min(max(cell_len(plain(item.name)) for item in self.items), _NAME)
        tags = max(len(item.tag) for item in self.items)
        scrolled = self.scroll_y
        self.set_options(self._line(item, names, tags) for item in self.items)
        self.scroll_y, self.highlighted = scrolled, highlighted

    def _line(self, item: Item, names: int, tags: int) -> Content:
        order = self.marked.index(item.target) + 1 if item.target in self.marked else 0
        mark = Content.styled(
            f"{order if 0 < order < 10 else '+' if order else ' '} ", "bold $accent"
        )
        colour = _TAG_COLOURS.get(item.tag, "$warning")
        right = Content.styled(item.tag and f" {item.tag:>{tags}}", colour)
        if item.done is not None:
            filled = int(item.done * _BAR)
            right += Content.assemble(
                " ", ("━" * filled, colour), ("·" * (_BAR - filled), "$muted")
            )
        room = max(self.size.width - 4 - right.cell_length, 8)
        left = Content(plain(item.name))
        left = left.pad_right(max(names - left.cell_length, 0))
        if item.note and room - names > 10:
            left += Content.styled(f"  {plain(item.note[:300])}", "dim not bold")
        return mark + left.truncate(room, ellipsis=True, pad=True) + right
