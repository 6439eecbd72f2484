"""A table as LaTeX with booktabs' rules, in which users' text stays text."""

import math
import re
from dataclasses import replace

from tuiexp.analysis.answer import Column, Row, Table
from tuiexp.render.style import DrawingStyle
from tuiexp.render.table import fit_columns, natural_widths
from tuiexp.text import MISSING, printable, scale_for

_PAGE_CHARACTERS = 90
"""About the width of a page's text, at 10 points with margins of an inch."""
_DIGITS, _MOST_DECIMALS = 3, 6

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
    """A `tabular` to \\input, with the best values in bold.

    If it would be wider than a page, its lesser columns go, as they do on a terminal.
    """
    table = _in_one_unit(table)
    # Only the choice of columns is taken from the layout: no cell is ever cut short.
    widths = [(full, full) for full, _ in natural_widths(table, list(table.rows))]
    layout = fit_columns(table, widths, _PAGE_CHARACTERS, DrawingStyle())
    kept = {(column.title, column.spare) for column, _ in layout.columns}
    left_out = [
        column.title for column in table.columns if (column.title, column.spare) not in kept
    ]
    table = replace(table, columns=tuple(c for c in table.columns if (c.title, c.spare) in kept))
    sides = "".join("r" if column.numeric else "l" for column in table.columns)
    lines = [f"% {printable(table.title)}"] if table.title else []
    if left_out:
        lines.append(f"% Left out to fit the page (.md has them): {printable(', '.join(left_out))}")
    lines += [r"% Needs \usepackage{booktabs}.", rf"\begin{{tabular}}{{{sides}}}", r"\toprule"]
    lines += [_line([escaped(column.title) for column in table.columns]), r"\midrule"]
    before: Row | None = None
    for row in table.rows:
        cells = [_cell(column, row) for column in table.columns]
        if table.subset_field and before is not None:
            if row[table.subset_field] == before[table.subset_field]:
                cells[0] = ""
            else:
                lines.append(r"\midrule")
        lines.append(_line(cells))
        before = row
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _in_one_unit(table: Table) -> Table:
    """The table with the unit of its plain times or sizes in their titles, and even decimals."""
    sizes = {
        column.plain: [abs(row[column.plain[0]]) for row in table.rows if row[column.plain[0]]]
        for column in table.columns
        if column.plain and column.plain[1]
    }

    def converted(column: Column) -> Column:
        if not (column.plain and sizes.get(column.plain)):
            return column
        key, unit = column.plain
        largest = max(max(own, default=0) for (_, other), own in sizes.items() if other == unit)
        divisor, shown = scale_for(unit, largest)
        decimals = max(_DIGITS - 1 - math.floor(math.log10(min(sizes[key, unit]) / divisor)), 0)
        if decimals > _MOST_DECIMALS:
            return column
        return replace(
            column,
            title=f"{column.title} ({shown})",
            show=lambda row: MISSING if row[key] is None else f"{row[key] / divisor:,.{decimals}f}",
        )

    return replace(table, columns=tuple(map(converted, table.columns)))


def _cell(column: Column, row: Row) -> str:
    shown = column.show(row)
    text = escaped(shown)
    if shown == MISSING:
        text = "--"
    elif column.numeric:
        text = _MINUS.sub("$-$", text)
    return rf"\textbf{{{text}}}" if column.is_best and column.is_best(row) else text


def _line(cells: list[str]) -> str:
    return rf"{' & '.join(cells)} \\"
