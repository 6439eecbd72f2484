"""Text of several lines for a panel or dialog. A terminal can obey none of it."""

import re
from collections.abc import Iterable

from textual.content import Content

from tuiexp.text import printable
from tuiexp.tui.actions import Action

_MAX_LINES, _MAX_LENGTH = 300, 1000
_TOKENS = (
    r"""(?P<key>^[\w."-]+(?= *=))|(?P<table>^\[.*?\]+)|(?P<text>"(?:\\.|[^"\\\n])*"|'.*?')"""
    r"|(?P<comment>#.*)"
)
_TOKEN_STYLES = {
    "key": "$primary",
    "table": "bold $accent",
    "text": "$success",
    "comment": "$muted",
}


def lines(text: str) -> Content:
    return Content("\n".join(printable(line.expandtabs(4)) for line in text.splitlines()))


def highlighted_toml(toml: str) -> Content:
    """The start of a TOML file, in colour."""
    shown = lines("\n".join(line[:_MAX_LENGTH] for line in toml.split("\n")[:_MAX_LINES]))
    for token in re.finditer(_TOKENS, shown.plain, re.MULTILINE):
        shown = shown.stylize(_TOKEN_STYLES[str(token.lastgroup)], *token.span())
    return shown


def key_table(actions: Iterable[Action]) -> Content:
    rows = (Content.assemble((f"{a.key:>6}  ", "bold $accent"), a.help) for a in actions)
    return Content("\n").join(rows)
