"""A line for typing. Its cursor doesn't blink, so that a still screen sends nothing."""

import glob
import os
from itertools import islice
from typing import ClassVar

from textual.binding import Binding
from textual.widgets import Input

from tuiexp.text import printable


class TextInput(Input):
    """A one-line input, which can complete the names of files."""

    DEFAULT_CSS = """
    TextInput, TextInput:focus { background: $panel; padding: 0 1; }
    TextInput > .input--placeholder { color: $muted; }
    TextInput:ansi > .input--cursor, TextInput:ansi > .input--selection {
        color: ansi_default; background: ansi_default; text-style: reverse;
    }
    """
    BINDINGS: ClassVar = [Binding("tab", "complete")]

    def __init__(self, value: str = "", placeholder: str = "", *, paths: bool = False) -> None:
        super().__init__(value, placeholder, compact=True)
        self.cursor_blink = False
        self._paths = paths

    def validate_value(self, value: str) -> str:
        return printable(value)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._paths or action != "complete"

    def action_complete(self) -> None:
        """Extend the path as far as the files that begin with it agree."""
        typed = os.path.expanduser(self.value)
        found = list(islice(glob.iglob(f"{glob.escape(typed)}*"), 10_000))
        slash = "/" if len(found) == 1 and os.path.isdir(found[0]) else ""
        self.value = os.path.commonprefix(found) + slash or self.value  # noqa: RUF071
        self.action_end()
