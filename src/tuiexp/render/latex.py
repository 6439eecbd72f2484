"""A table as LaTeX with booktabs' rules, in which users' text stays text."""

import re

from tuiexp.analysis.answer import Column, Row, Table
from tuiexp.text import MISSING, printable

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",  # the default font has no straight quote, and babel's is active
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
    }
)
_LIGATURE = re.compile(r"([-,])(?=\1)")
_MINUS = re.compile(r"(?<![\w}-])-(?=\d)")


def escaped(text: object) -> str:
    """One line that prints as typed."""
    line = _LIGATURE.sub(r"\1{}", printable(text).strip().translate(_ESCAPES))
    # At the start of a row, these would be read as arguments of the line break before it.
    return f"{{}}{line}" if line.startswith(("[", "*")) else line


def latex_table(table: Table) -> str:
    """A `tabular` to \\input, with the best values in bold."""
    sides = "".join("r" if column.numeric else "l" for column in table.columns)
    lines = [f"% {printable(table.title)}"] if table.title else []
    lines += [r"% Needs \usepackage{booktabs}.", rf"\begin{{tabular}}{{{sides}}}", r"\toprule"]
    lines += [_line([escaped(column.title) for column in table.columns]), r"\midrule"]
    before: Row | None = None
    for row in table.rows:
        cells = [_cell(column, row) for column in table.columns]
        if table.blocks and before is not None:
            if row[table.blocks] == before[table.blocks]:
                cells[0] = ""
            else:
                lines.append(r"\midrule")
        lines.append(_line(cells))
        before = row
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _cell(column: Column, row: Row) -> str:
    shown = column.show(row)
    text = escaped(shown)
    if column.numeric:
        text = "--" if shown == MISSING else _MINUS.sub("$-$", text)
    return rf"\textbf{{{text}}}" if column.is_best and column.is_best(row) else text


def _line(cells: list[str]) -> str:
    return rf"{' & '.join(cells)} \\"
