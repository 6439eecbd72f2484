"""A heat map as lines of text. Cells show their values where there is room."""

import math

from rich.text import Text

from tuiexp.analysis.answer import Heatmap
from tuiexp.render.plotting.frame import (
    axis_across,
    axis_title,
    gutter_width,
    heading,
    with_upright_axis,
)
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
    x_name, y_names = axis_title(heatmap.x), heatmap.y.categories
    gutter = gutter_width(tuple(enumerate(y_names)), x_name, width)
    columns, wide = _divide_cells(len(heatmap.x.categories), width - gutter - 3, 40)
    ticks = tuple((i * wide + wide // 2, heatmap.x.categories[c]) for i, c in enumerate(columns))
    bottom = axis_across(ticks, x_name, gutter, len(columns) * wide, drawing)
    legend = [key]
    if len(y_names) > height - 2 - len(bottom) or len(columns) < len(heatmap.x.categories):
        legend.append(Text("some levels skipped", drawing.muted))
    top = heading(heatmap.title, heatmap.y, legend, width, 2, drawing)
    rows, tall = _divide_cells(len(y_names), max(height - len(top) - len(bottom), 1), 5)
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
