"""The interface's colours, and its frames in ASCII."""

import re
from dataclasses import replace

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import BUILTIN_THEMES, Theme

WIDE, TALL = 120, 20
"""From these sizes on, panels stand side by side, and help gets its full room."""

FULL_COLOUR = Theme(
    name="tuiexp",
    primary="#5fafff",
    secondary="#5fd7d7",
    accent="#ffd75f",
    success="#87d787",
    warning="#ffaf5f",
    error="#ff8787",
    foreground="#dadada",
    background="#121212",
    surface="#1c1c1c",
    panel="#262626",
    variables={
        "muted": "#949494",
        "frame": "#4e4e4e",
        "border": "#5fafff",
        "block-cursor-background": "#005f87",
        "block-cursor-foreground": "#ffffff",
        "block-cursor-text-style": "bold",
        "block-cursor-blurred-background": "#303030",
        "input-selection-background": "#005f87",
        "scrollbar": "#585858",
        "scrollbar-hover": "#808080",
        "scrollbar-background": "#1c1c1c",
    },
)
"""Every colour is one of the 256, so that tmux and SSH show what a true-colour terminal does."""

FEW_COLOURS = replace(
    BUILTIN_THEMES["ansi-dark"],
    name="tuiexp-16",
    primary="ansi_cyan",
    accent="ansi_yellow",
    variables={
        **BUILTIN_THEMES["ansi-dark"].variables,
        "muted": "ansi_default",
        "frame": "ansi_default",
        "border": "ansi_cyan",
        "block-cursor-background": "ansi_default",
        "block-cursor-foreground": "ansi_default",
        "block-cursor-text-style": "reverse",
        "block-cursor-blurred-text-style": "bold",
        "ansi-background": "ansi_default",
        "ansi-foreground": "ansi_default",
        "scrollbar": "ansi_cyan",
        "scrollbar-background": "ansi_default",
    },
)
"""The terminal's own colours. Cursors are in reverse video, which NO_COLOR leaves alone."""

_ASCII_FOR = {
    "-": "─╌╍┄┈╴╶╸╺▔▁–—",
    "|": "│┃║╎┆▏▎▍▌▋▊▉▐▕",
    "+": "┌┐└┘├┤┬┴┼╭╮╰╯┏┓┗┛┣┫┳┻╋",
    "#": "█▀▄▂▃▅▆▇▓■",
    "=": "━═",
    ".": "░▒·",
    "~": "…",
    "*": "●•◆✓",
    "o": "○",
    "x": "×✗",
    ">": "▶▸›→",
    "<": "◀‹←",
    "^": "▲↑",
    "v": "▼▾↓",
}
_ASCII = str.maketrans({glyph: like for like, glyphs in _ASCII_FOR.items() for glyph in glyphs})


class AsciiFrames(LineFilter):
    """Redraws frames, bars and marks in ASCII, whichever widget drew them."""

    def __init__(self, *, letters: bool) -> None:
        """With `letters`, the terminal can show other characters, such as those in a question."""
        super().__init__()
        self._letters = letters

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(self._redrawn(text), style, control) for text, style, control in segments]

    def _redrawn(self, text: str) -> str:
        text = text.translate(_ASCII)
        if self._letters:
            return text
        return re.sub(r"[^\x00-\x7f]+", lambda found: "?" * cell_len(found[0]), text)
