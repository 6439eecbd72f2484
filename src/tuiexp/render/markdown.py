"""Pieces of Markdown in which users' text stays text."""

import re
from collections.abc import Container, Iterable, Sequence

from tuiexp.analysis.answer import Table
from tuiexp.text import printable

# An underscore inside a word, and a bracket that opens no link, mean nothing and stay readable.
_MEANINGFUL = re.compile(
    r"[\\`*<|#&~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[:]|^[-+>=\[]|:(?=//)|(?<=www)\."
)
_NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")


def escaped(text: object) -> str:
    """One line that shows as typed."""
    return _NUMBERED.sub(r"\1\\\2", _MEANINGFUL.sub(r"\\\g<0>", printable(text).strip()))


def fenced(text: str, language: str = "text") -> str:
    """A code block that no run of backticks inside can close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return "\n".join([fence + language, *map(printable, text.rstrip().split("\n")), fence])


def table(
    titles: Sequence[str],
    rows: Iterable[Sequence[str]],
    right: Sequence[bool] = (),
    bold: Container[tuple[int, int]] = (),
) -> str:
    """A Markdown table, padded so that it reads in an editor too. `bold` has rows and columns."""
    # A cell doesn't start a line, so what would begin a list or a quotation there is harmless.
    cells = [[escaped(f". {cell}")[2:] for cell in row] for row in (titles, *rows)]
    for row, line in enumerate(cells[1:]):
        line[:] = [f"**{cell}**" if (row, at) in bold else cell for at, cell in enumerate(line)]
    widths = [min(max(3, *map(len, column)), 40) for column in zip(*cells, strict=True)]
    sides = list(zip(widths, right or [False] * len(widths), strict=True))
    lines = [
        [(c.rjust if r else c.ljust)(width) for c, (width, r) in zip(row, sides, strict=True)]
        for row in cells
    ]
    lines.insert(1, ["-" * (width - 1) + (":" if r else "-") for width, r in sides])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def answer_table(shown: Table, most_rows: int | None = None) -> str:
    """An answer's table, or its first rows, with the best values in bold."""
    rows, columns = [shown.rows[i] for i in range(len(shown.rows))[:most_rows]], shown.columns
    bold = {
        (number, at)
        for at, column in enumerate(columns)
        for number, row in enumerate(rows)
        if column.is_best and column.is_best(row)
    }
    cells = ([column.show(row) for column in columns] for row in rows)
    return table([c.title for c in columns], cells, [c.numeric for c in columns], bold)
