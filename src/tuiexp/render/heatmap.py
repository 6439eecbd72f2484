"""A heat map as lines of text. Cells show their values where there is room."""

import math

from rich.text import Text

from tuiexp.analysis.answer import Heatmap
from tuiexp.render.frame import axis_across, axis_title, gutter_width, heading, with_upright_axis
from tuiexp.render.lines import rule
from tuiexp.render.look import Look
from tuiexp.text import MISSING, plain, quantity

# From dark to light, so that the order survives in 16 colours and for colour-blind readers.
_RAMP = (
    *("#e8e8e8 on #30306c", "#e8e8e8 on #2f4f87", "#e8e8e8 on #2a6f8e", "#101010 on #26908c"),
    *("#101010 on #35b07c", "#101010 on #74cc58", "#101010 on #bcdd3a", "#101010 on #f8e640"),
)


def draw_heatmap(heatmap: Heatmap, width: int, height: int, look: Look) -> list[Text]:
    values = [value for row in heatmap.cells for value in row if _usable(value)]
    known = [value for value in values if value is not None]
    if not known or not heatmap.x.categories or not heatmap.y.categories:
        return [rule(heatmap.title, width, look), Text(" No values yet.", look.muted)]
    low, high = min(known), max(known)
    steps = len(_RAMP) if look.colour else len(look.glyphs.shades)

    def patch(step: int, size: int, text: str = "") -> tuple[str, str]:
        if look.colour:
            return text.center(size), _RAMP[step]
        return (f" {text} " if text else "").center(size, look.glyphs.shades[step]), ""

    def cell(row: int, column: int, size: int, labelled: bool) -> tuple[str, str]:
        found = heatmap.cells[row][column : column + 1] if row < len(heatmap.cells) else ()
        if not found or (value := found[0]) is None or not _usable(value):
            return (MISSING if labelled else "").center(size), look.faint
        share = (value / 2 - low / 2) / (high / 2 - low / 2 or 1)
        text = _shown(value, heatmap.unit)
        fits = labelled and len(text) + (1 if look.colour else 3) <= size
        return patch(min(int(share * steps), steps - 1), size, text if fits else "")

    ends = _shown(low, heatmap.unit), _shown(high, heatmap.unit)
    key = Text.assemble(ends[0], " ", *(patch(step, 2) for step in range(steps)), " ", ends[1])
    x_name, y_names = axis_title(heatmap.x), heatmap.y.categories
    gutter = gutter_width(tuple(enumerate(y_names)), x_name, width)
    columns, wide = _shared(len(heatmap.x.categories), width - gutter - 3, 16)
    ticks = tuple((i * wide + wide // 2, heatmap.x.categories[c]) for i, c in enumerate(columns))
    bottom = axis_across(ticks, x_name, gutter, len(columns) * wide, look)
    rows, tall = _shared(len(y_names), max(height - 2 - len(bottom), 1), 3)
    legend = [key]
    if len(rows) < len(y_names) or len(columns) < len(heatmap.x.categories):
        legend.append(Text("some levels skipped", look.muted))
    lines = [
        Text.assemble(*(cell(row, column, wide, part == tall // 2) for column in columns))
        for row in rows
        for part in range(tall)
    ]
    labels = {i * tall + tall // 2: y_names[row] for i, row in enumerate(rows)}
    top = heading(heatmap.title, heatmap.y, legend, width, 1, look)
    return [*top, *with_upright_axis(lines, labels, gutter, look), *bottom]


def _usable(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def _shown(value: float, unit: str) -> str:
    return plain(quantity(float(f"{value:.4g}"), unit))


def _shared(count: int, cells: int, most: int) -> tuple[range, int]:
    """The categories that can be shown, and the cells that each gets."""
    shown = range(0, count, math.ceil(count / cells))
    return shown, min(cells // len(shown), most)
