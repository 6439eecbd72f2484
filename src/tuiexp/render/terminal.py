"""Printing an answer to standard output."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

from rich.text import Text

from tuiexp.analysis.answer import Answer, Heatmap, Plot, Table
from tuiexp.render.capabilities import colour_wanted, default_style
from tuiexp.render.style import DrawingStyle
from tuiexp.render.table import fit_columns, natural_widths
from tuiexp.render.text_fitting import rule
from tuiexp.text import printable

MAX_ROWS = 60
_WIDEST_PLOT = 120


def print_answer(
    answer: Answer,
    plots: Sequence[Plot | Heatmap] | None = None,
    *,
    style: str | None = None,
    whole: str = "--csv gives them all",
    fitted: bool = False,
) -> None:
    """Print an answer, by default with its first plot. `whole` says where to find cut rows.

    A file or a pipe gets every column of a table, unless that is `fitted` to the width too.
    """
    text = answer_text(
        answer, plots, style=style, whole=whole, fitted=fitted, terminal=sys.stdout.isatty()
    )
    encoding = sys.stdout.encoding or "utf-8"
    sys.stdout.write(text.encode(encoding, "replace").decode(encoding))
    sys.stdout.flush()


def answer_text(
    answer: Answer,
    plots: Sequence[Plot | Heatmap] | None = None,
    *,
    style: str | None = None,
    whole: str = "open the run",
    fitted: bool = False,
    terminal: bool = False,
) -> str:
    """What `print_answer` prints."""
    drawing = DrawingStyle(style or default_style(), colour=terminal and colour_wanted())
    size = shutil.get_terminal_size((100, 24))
    width, height = min(size.columns, _WIDEST_PLOT), min(max(size.lines - 6, 10), 20)
    lines: list[Text] = []
    for table in (answer.table, *answer.more_tables):
        room = size.columns if terminal or fitted else None
        lines += [*_table_lines(table, room, width, drawing, whole), Text()] if table.rows else []
    for plot in answer.plots[:1] if plots is None else plots:
        from tuiexp.render.plotting.plot import draw_plot, height_for

        lines += [*draw_plot(plot, width, height_for(plot, width, height), drawing), Text()]
    # The answer comes last, where it stays in sight.
    method = answer.method and f"{answer.method.rstrip('.')}."
    lines += _wrapped(method, size.columns, "dim", "Method: ")
    for note in answer.notes:
        lines += _wrapped(note, size.columns, "", "Note: ")
    lines += _wrapped(answer.sentence, size.columns if terminal else sys.maxsize, "bold")
    return _styled(lines, drawing) if terminal else "".join(f"{t.plain.rstrip()}\n" for t in lines)


def _table_lines(
    table: Table, room: int | None, width: int, drawing: DrawingStyle, whole: str
) -> list[Text]:
    rows = [table.rows[index] for index in range(min(len(table.rows), MAX_ROWS))]
    layout = fit_columns(table, natural_widths(table, rows), room and room - 1, drawing)
    lines = [rule(table.title, width, drawing)] if table.title else []
    lines += [Text(f" {layout.header()}", "bold"), *(Text(f" {layout.line(row)}") for row in rows)]
    if len(table.rows) > len(rows):
        lines.append(Text(f" ... and {len(table.rows) - len(rows):,} more rows; {whole}.", "dim"))
    return lines


def _wrapped(text: str, width: int, style: str, lead: str = "") -> list[Text]:
    if not text:
        return []
    lines = textwrap.wrap(
        lead + printable(text),
        max(width, 20),
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
    )
    return [Text(line, style) for line in lines]


def _styled(lines: Sequence[Text], drawing: DrawingStyle) -> str:
    from rich.console import Console

    console = Console(no_color=not drawing.colour)
    with console.capture() as captured:
        console.print(Text("\n").join(lines), soft_wrap=True)
    return captured.get()
