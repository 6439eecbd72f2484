"""The first and last lines of every screen. Both can be clicked."""

from collections.abc import Sequence

from rich.cells import cell_len
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from tuiexp.text import printable
from tuiexp.tui.actions import Action

TABS = ("Design", "Run", "Analysis")


def clickable(content: Content, action: str) -> Content:
    return content.stylize(Style.from_meta({"@click": action}))


def tail(text: str, width: int) -> str:
    """The end of the text, which is the telling part of a path."""
    if cell_len(text) <= width:
        return text
    text = text[-width:]
    while text and cell_len(text) > width - 3:
        text = text[1:]
    return f"...{text}" if text else ""


class Bar(Widget):
    """One line across the screen."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Bar { height: 1; background: $panel; text-wrap: nowrap; }"

    def on_mount(self) -> None:
        self.auto_links = False


class HeaderLine(Bar):
    """The first line: the tabs, and what the screen shows."""

    DEFAULT_CSS = "HeaderLine { dock: top; }"

    def __init__(self, tab: str) -> None:
        super().__init__()
        self._tab = tab

    def render(self) -> Content:
        line = clickable(Content.styled(" tuiexp ", "bold $accent"), "app.start")
        for digit, tab in enumerate(TABS, 1):
            if tab == self._tab:
                shown = Content.styled(f" {digit} {tab} ", "bold reverse $primary")
            else:
                shown = Content.assemble((f" {digit} ", "bold $primary"), (f"{tab} ", "$muted"))
            line += clickable(shown, f"app.{tab.lower()}")
        room = self.size.width - line.cell_length - 1
        subject = tail(printable(self.screen.sub_title or ""), room - 2)
        return line + " " * (room - cell_len(subject)) + subject


class KeyLine(Bar):
    """The last line: as many of the screen's keys as fit."""

    DEFAULT_CSS = "KeyLine { dock: bottom; }"

    def __init__(self, left: Sequence[Action] = (), right: Sequence[Action] = ()) -> None:
        super().__init__()
        self._left, self._right = left, right

    def show(self, left: Sequence[Action], right: Sequence[Action]) -> None:
        if (left, right) != (self._left, self._right):
            self._left, self._right = left, right
            self.refresh()

    def render(self) -> Content:
        right = Content().join(map(_hint, self._right))
        room = self.size.width - right.cell_length
        left = Content()
        for hint in map(_hint, self._left):
            if left.cell_length + hint.cell_length <= room:
                left += hint
        return left + " " * (room - left.cell_length) + right


def _hint(action: Action) -> Content:
    hint = Content.assemble((f" {action.key} ", "bold $accent"), f"{action.label} ")
    return clickable(hint, action.name if "." in action.name else f"screen.{action.name}")
