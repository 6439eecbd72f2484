"""Text in CSV files: quoted where it must be, and never a spreadsheet's formula."""

import re
from collections.abc import Iterable

from tuiexp.text import label

_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def escape_formula(text: str) -> str:
    """The text with an apostrophe first if a spreadsheet would take it for a formula.

    Text that already looks escaped is escaped too, so that reading it back is exact.
    """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and escape_formula(text[1:]) == text else text


def cell(value: object) -> str:
    """A value as a CSV field. Floats read back bit for bit; None is empty."""
    if value is None:
        return ""
    text = escape_formula(value) if isinstance(value, str) else label(value)
    # Semicolons and tabs separate fields too, in some countries' spreadsheets.
    return '"' + text.replace('"', '""') + '"' if re.search('[",;\t\r\n]', text) else text


def csv_line(values: Iterable[object]) -> str:
    return ",".join(map(cell, values)) + "\n"
