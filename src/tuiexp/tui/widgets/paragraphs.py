"""Paragraphs and rules that are fitted to the screen, and a widget that shows them."""

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from textual.content import Content
from textual.widget import Widget

from tuiexp.text import counted, printable
from tuiexp.tui.header_footer import clickable

StyledText = tuple[str, str]
"""Text, and its style."""
_NO_BREAK = "\ue000"
_HEADLINE_LINES, _MORE = 2, f" (t:{_NO_BREAK}more)"
_LEAD = re.compile(r", (?:(?!, )[^;])+ than the next(?:, but [^;]*[^;.])?(?=[;.])")
"""By how much a winner leads, or trails elsewhere. Of several, where each wins matters more."""
_FAILURE = re.compile(r"failed|not finish|wrongly|have unfinished|timed out")
"""A clause that speaks against a rival is the last to be left out."""


class QuietText(Widget):
    """Text that is drawn again only when it has changed."""

    DEFAULT_CSS = "QuietText { height: 1; }"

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


def method_paragraph(method: str) -> StyledText:
    return f"Method: {method.rstrip('.')}." if method else "", "$muted"


def wrapped(text: str, width: int) -> list[str]:
    """The text as printable lines. A line never breaks inside "n = 50" or "5 ms"."""
    joined = re.sub(
        r" (?== )|(?<= =) |(?<=[\d\]]) (?=[num]?s\b|[kKMG]i?B\b)", _NO_BREAK, printable(text)
    )
    lines = Content(joined).wrap(max(width, 8)) if joined else []
    return [line.plain.rstrip().replace(_NO_BREAK, " ") for line in lines]


def fit_paragraphs(
    parts: Iterable[StyledText], width: int, most: int, key: str, *, apart: bool = False
) -> Content:
    """The paragraphs in at most so many lines. If cut, they name the `key` that shows all."""
    lines: list[StyledText] = []
    for text, style in parts:
        if apart and lines and text:
            lines.append(("", ""))
        lines += [(line, style) for line in wrapped(text, width)]
    if len(lines) > (most := max(most, 1)):
        lines = lines[:most]
        text, style = lines.pop()
        more = f" ... (press {key})" if key else " ..."
        lines.append(("".join(wrapped(text, width - len(more))[:1]) + more, style))
    return Content("\n").join(Content.styled(text, style) for text, style in lines)


def fit_headline(sentence: str, width: int, room: int = _HEADLINE_LINES) -> Content:
    """An answer in two lines. A longer one loses its details, and then its last clauses."""

    def count_lines(text: str) -> int:
        return len(wrapped(text, width))

    if count_lines(sentence) > _HEADLINE_LINES:
        bare = re.sub(r" \([^()]*\)\.$", ".", sentence)
        if count_lines(bare + _MORE) > _HEADLINE_LINES:
            bare = re.sub(r" \([^()]* [^()]*\)", "", bare)
        if count_lines(bare + _MORE) > _HEADLINE_LINES and len(_LEAD.findall(bare)) > 1:
            bare = _LEAD.sub("", bare)
        first, *clauses = re.split(r"(?=[;.] )", bare.removesuffix("."))
        spare = sorted(clauses, key=lambda clause: not _FAILURE.search(clause))
        while (
            count_lines(short := f"{first}{''.join(clauses)}.{_MORE}") > _HEADLINE_LINES and spare
        ):
            clauses.remove(spare.pop())
        # What is left may be a mere preamble, which says less than the whole does when cut.
        sentence = short if count_lines(short) == _HEADLINE_LINES else bare
    return fit_paragraphs([(sentence, "bold")], width, min(room, _HEADLINE_LINES), "t")


def whole_paragraphs(notes: Sequence[StyledText], width: int, most: int) -> Content:
    """As many whole notes as fit in so many lines, and then how many more the key t shows."""
    lines: list[StyledText] = []
    shown = 0
    for text, style in notes:
        own = wrapped(text, width)
        if len(lines) + len(own) > most:
            break
        lines += [(line, style) for line in own]
        shown += 1
    if not shown:
        return fit_paragraphs(notes, width, most, "t")
    whole = Content("\n").join(Content.styled(text, style) for text, style in lines)
    if shown == len(notes):
        return whole
    more = f"Press t for {counted(len(notes) - shown, 'more note')}."
    gap = " " if cell_len(lines[-1][0]) + len(more) < width else "\n"
    return whole + Content.styled(gap + more, "$muted")


def titled_rule(title: str, aside: str, width: int) -> Content:
    line = Content.styled("──", "$frame")
    if title:
        aside = aside if cell_len(title) + len(aside) + 9 <= width or len(aside) < width / 2 else ""
        line += " " + fit_paragraphs([(title, "bold")], width - len(aside) - 9, 1, "") + " "
    return _fill_with_rule(line, _tail(aside), width)


def _tail(aside: str) -> Content:
    return Content.assemble((f" {aside} ", "$muted"), ("──", "$frame")) if aside else Content()


def _fill_with_rule(line: Content, tail: Content, width: int) -> Content:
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
        sum(cell_len(name) + 2 for name in names[first:last]) + 4 + tail.cell_length > width
        and last - first > 1
    ):
        first, last = (first, last - 1) if last - 1 - at > at - first else (first + 1, last)
    line = Content.styled(" ‹", "$muted") if first else Content.styled("──", "$frame")
    for name in names[first:last]:
        tab = Content.styled(f" {name} ", "bold reverse $accent" if name == current else "$muted")
        line += clickable(tab, f"screen.{action}('{name}')")
    if last < len(names):
        line += Content.styled("› ", "$muted")
    return _fill_with_rule(line, tail, width)
