"""The line for typing that lies over a row of the form."""

from typing import ClassVar

from textual.binding import Binding

from tuiexp.tui.text_input import TextInput


class FieldInput(TextInput):
    """A text input whose Tab, arrows and Esc accept or cancel the row."""

    DEFAULT_CSS = """
    FieldInput, FieldInput:focus { position: absolute; padding: 0; background: $panel-lighten-1; }
    FieldInput:ansi { text-style: underline; }
    """
    BINDINGS: ClassVar = [
        Binding("tab", "screen.accept(1, True)"),
        Binding("shift+tab", "screen.accept(-1, True)"),
        Binding("down", "screen.accept(1)"),
        Binding("up", "screen.accept(-1)"),
        Binding("escape", "screen.cancel"),
    ]
