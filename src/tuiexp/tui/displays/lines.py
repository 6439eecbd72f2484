"""Lines of text that are sent to the terminal only when they change."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from textual.content import Content
from textual.widget import Widget

from tuiexp.text import plain
from tuiexp.tui.bars import clickable


class Steady(Widget):
    DEFAULT_CSS = "Steady { height: 1; }"

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._content = Content()

    def show(self, content: Content) -> None:
        if not content.is_same(self._content):
            self._content = content
            self.refresh(layout=self.styles.auto_dimensions)

    def render(self) -> Content:
        return self._content


def paragraphs(parts: Iterable[tuple[str, str]]) -> Content:
    """Texts and their styles, with an empty line between."""
    return Content("\n\n").join(Content.styled(plain(text), style) for text, style in parts if text)


def fitted(text: str, width: int, lines: int) -> str:
    """Wrapped, and cut with dots where it needs more lines than there are."""
    wrapped = [line.plain.rstrip() for line in Content(plain(text)).wrap(max(width, 8))]
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [Content(wrapped[lines - 1]).truncate(width - 4).plain + " ..."]
    return "\n".join(wrapped)


def titled_rule(title: str, aside: str, width: int) -> Content:
    line = Content.styled("──", "$frame")
    if title:
        line += Content.styled(f" {fitted(title, width - len(aside) - 9, 1)} ", "bold")
    return _ruled_off(line, _tail(aside), width)


def _tail(aside: str) -> Content:
    return Content.assemble((f" {aside} ", "$muted"), ("──", "$frame")) if aside else Content()


def _ruled_off(line: Content, tail: Content, width: int) -> Content:
    return (
        line + Content.styled("─" * (width - line.cell_length - tail.cell_length), "$frame") + tail
    )


def tab_rule(names: Sequence[str], current: str, action: str, aside: str, width: int) -> Content:
    """A line across that holds tabs, as many as fit around the current one, and a remark."""
    at = names.index(current) if current in names else 0
    if sum(cell_len(name) + 2 for name in names[at : at + 3]) + len(aside) + 8 > width:
        aside = ""
    tail = _tail(aside)
    first, last = 0, len(names)
    while (
        sum(cell_len(name) + 2 for name in names[first:last]) + 3 + tail.cell_length > width
        and last - first > 1
    ):
        first, last = (first, last - 1) if last - 1 - at > at - first else (first + 1, last)
    line = Content.styled(" ‹", "$muted") if first else Content.styled("──", "$frame")
    for name in names[first:last]:
        tab = Content.styled(f" {name} ", "bold reverse $accent" if name == current else "$muted")
        line += clickable(tab, f"screen.{action}('{name}')")
    if last < len(names):
        line += Content.styled("›", "$muted")
    return _ruled_off(line, tail, width)
