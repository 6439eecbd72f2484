"""Grids as lines of text: a heat map of values, and a map of markers."""

import math
from collections.abc import Callable

from rich.text import Text

from tuiexp.analysis.answer import Heatmap, Plot
from tuiexp.render.plotting.frame import (
    axis_across,
    axis_title,
    gutter_width,
    heading,
    with_upright_axis,
)
from tuiexp.render.plotting.marks import marks_of
from tuiexp.render.plotting.scales import SCALED_UNITS, compact
from tuiexp.render.style import DrawingStyle
from tuiexp.render.text_fitting import rule
from tuiexp.text import MISSING, printable

# From dark to light, so that the order survives in 16 colours and for colour-blind readers.
# All are among the 256 colours, which is what tmux and SSH often leave.
_RAMP = (
    *("#eeeeee on #00005f", "#eeeeee on #005f87", "#eeeeee on #008787", "#121212 on #00af87"),
    *("#121212 on #5fd75f", "#121212 on #afd75f", "#121212 on #d7ff5f", "#121212 on #ffff87"),
)


def shaded_by_log(low: float, high: float) -> bool:
    """Whether the range is so wide that all but the largest values would look alike."""
    return bool(0 < 200 * low < high)


def draw_heatmap(heatmap: Heatmap, width: int, height: int, drawing: DrawingStyle) -> list[Text]:
    """Cells show their values where there is room."""
    known = [v for row in heatmap.cells for v in row if v is not None and math.isfinite(v)]
    if not known or not heatmap.x.categories or not heatmap.y.categories:
        return [rule(heatmap.title, width, drawing), Text(" No values to plot.", drawing.muted)]
    low, high = min(known), max(known)
    log = shaded_by_log(low, high)
    depth = math.log if log else lambda value: value / 2  # halves, so that no difference overflows
    steps = len(_RAMP) if drawing.colour else len(drawing.glyphs.shades)

    def patch(step: int, size: int, text: str = "") -> tuple[str, str]:
        if drawing.colour:
            return text.center(size), _RAMP[step]
        return (f" {text} " if text else "").center(size, drawing.glyphs.shades[step]), ""

    def cell(row: int, column: int, size: int, labelled: bool) -> tuple[str, str]:
        found = heatmap.cells[row][column : column + 1] if row < len(heatmap.cells) else ()
        if not found or (value := found[0]) is None or not math.isfinite(value):
            return (MISSING if labelled else "").center(size), drawing.faint
        share = (depth(value) - depth(low)) / (depth(high) - depth(low) or 1)
        texts = (compact(value, heatmap.unit, digits) for digits in (4, 3, 2) if labelled)
        text = next((t for t in texts if len(t) + (2 if drawing.colour else 3) <= size), "")
        return patch(min(int(share * steps), steps - 1), size, text)

    least, most = (compact(end, heatmap.unit, 4) for end in (low, high))
    unit = "" if heatmap.unit in SCALED_UNITS else printable(heatmap.unit)
    most = " ".join(filter(None, (most, unit, "(log)" if log else "")))
    key = Text.assemble(least, " ", *(patch(step, 2) for step in range(steps)), " ", most)
    return _draw_grid(heatmap, cell, [key], (width, height), (40, 5), drawing)


def draw_map(
    plot: Plot, legend: list[Text], width: int, height: int, drawing: DrawingStyle
) -> list[Text]:
    """Each cell shows the marker of the series that has it."""
    owners = {
        (y, x): marks for marks in marks_of(plot) for x, y in zip(marks.x, marks.y, strict=True)
    }

    def cell(row: int, column: int, size: int, labelled: bool) -> tuple[str, str]:
        if not (labelled and (marks := owners.get((row, column)))):
            return " " * size, ""
        marker = marks.symbol or drawing.marker(marks.number)
        style = drawing.muted if marks.symbol else f"bold {drawing.colour_of(marks.colour)}"
        return (" " * (size // 2) + marker).ljust(size), style

    return _draw_grid(plot, cell, legend, (width, height), (12, 2), drawing)


def _draw_grid(
    grid: Heatmap | Plot,
    cell: Callable[[int, int, int, bool], tuple[str, str]],
    legend: list[Text],
    size: tuple[int, int],
    largest_cell: tuple[int, int],
    drawing: DrawingStyle,
) -> list[Text]:
    """`cell` gives a line's text and style from its row, column, width, and if it is central."""
    (width, height), (widest, tallest) = size, largest_cell
    x_name, y_names = axis_title(grid.x), grid.y.categories
    gutter = gutter_width(tuple(enumerate(y_names)), x_name, width)
    columns, wide = _divide_cells(len(grid.x.categories), width - gutter - 3, widest)
    ticks = tuple((i * wide + wide // 2, grid.x.categories[c]) for i, c in enumerate(columns))
    bottom = axis_across(ticks, x_name, gutter, len(columns) * wide, drawing)
    if len(y_names) > height - 2 - len(bottom) or len(columns) < len(grid.x.categories):
        legend.append(Text("some levels skipped", drawing.muted))
    top = heading(grid.title, grid.y, legend, width, 2, drawing)
    rows, tall = _divide_cells(len(y_names), max(height - len(top) - len(bottom), 1), tallest)
    lines = [
        Text.assemble(*(cell(row, column, wide, part == tall // 2) for column in columns))
        for row in rows
        for part in range(tall)
    ]
    labels = {i * tall + tall // 2: y_names[row] for i, row in enumerate(rows)}
    return [*top, *with_upright_axis(lines, labels, gutter, drawing), *bottom]


def _divide_cells(count: int, cells: int, most: int) -> tuple[range, int]:
    """The categories that can be shown, and the cells that each gets."""
    shown = range(0, count, math.ceil(count / cells))
    return shown, min(cells // len(shown), most)
