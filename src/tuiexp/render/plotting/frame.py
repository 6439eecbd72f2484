"""What surrounds a plot's canvas: the title, the legend and the labelled axes."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rich.cells import cell_len
from rich.text import Text

from tuiexp.analysis.answer import Axis
from tuiexp.render.plotting.scales import SCALED_UNITS, Ticks
from tuiexp.render.style import DrawingStyle
from tuiexp.render.text_fitting import clipped, has_room, padded, rule, short_paths
from tuiexp.text import printable

_GAP, _WIDE_GAP = Text("  "), Text("   ")


def axis_title(axis: Axis) -> str:
    """Its label, with whatever the ticks don't say."""
    unit = "" if axis.unit in SCALED_UNITS or axis.label.endswith(f"({axis.unit})") else axis.unit
    remarks = ", ".join(filter(None, (unit, "log" if axis.log and not axis.categories else "")))
    return printable(f"{axis.label} ({remarks})" if remarks else axis.label).strip()


def heading(
    title: str, upright: Axis, legend: Sequence[Text], width: int, most: int, drawing: DrawingStyle
) -> list[Text]:
    """The title and up to `most` rows of legend. One of the two names the upright axis."""
    entries, title = list(legend), printable(title)
    if name := axis_title(upright):
        word = re.compile(rf"(?<!\w){re.escape(printable(upright.label))}(?!\w)", re.IGNORECASE)
        rest = name.removeprefix(printable(upright.label).strip())
        title, named = word.subn(lambda found: found[0] + rest, title, count=1)
        if not named:
            entries.insert(0, Text(clipped(f"y: {name}", width - 2, drawing), drawing.muted))
    if has_room(title, whole := _WIDE_GAP.join(entries), width):
        return [rule(title, width, drawing, whole)]
    gap = _WIDE_GAP if whole.cell_len < width else _GAP
    rows: list[list[Text]] = [[]]
    for entry in entries:
        if rows[-1] and gap.join([*rows[-1], entry]).cell_len >= width:
            rows.append([])
        rows[-1].append(entry)
    if left_out := sum(map(len, rows[most:])):
        rows = rows[:most]
        while len(rows[-1]) > 1 and gap.join(rows[-1]).cell_len + 11 > width:
            rows[-1].pop()
            left_out += 1
        rows[-1].append(Text(f"+{left_out} more", drawing.muted))
    return [rule(title, width, drawing), *(Text(" ") + gap.join(row) for row in rows if row)]


def gutter_width(ticks: Ticks, across: str, width: int) -> int:
    """Columns for the upright axis's labels. A short name of the other axis goes there too."""
    widest = max((cell_len(printable(text)) for _, text in ticks), default=0)
    name = cell_len(across) if cell_len(across) <= max(8, width // 6) else 0
    return min(max(widest, name, 3) + 1, width // 3)


def with_upright_axis(
    rows: Sequence[Text], labels: dict[int, str], gutter: int, drawing: DrawingStyle
) -> list[Text]:
    """`labels` are by row, from the top."""
    glyphs = drawing.glyphs
    return [
        Text.assemble(
            (
                padded(clipped(labels.get(at, ""), gutter - 1, drawing), gutter, right=True),
                drawing.muted,
            ),
            (" " + (glyphs.y_tick if at in labels else glyphs.upright), drawing.faint),
            row,
        )
        for at, row in enumerate(rows)
    ]


def axis_across(
    ticks: Ticks, name: str, gutter: int, cells: int, drawing: DrawingStyle
) -> list[Text]:
    """The axis, its labels on one row or staggered over two, and its name."""
    glyphs = drawing.glyphs
    if _collide(ticks):
        places, names = zip(*ticks, strict=True)
        ticks = tuple(zip(places, short_paths(names, 2 * cells // len(ticks) - 2), strict=True))
    if tight := _collide(ticks):
        apart = min(right - left for (left, _), (right, _) in pairwise(ticks))
        ticks = ticks[:: -(-4 // max(apart, 1))]
    marked = {cell for cell, _ in ticks}
    line = "".join(glyphs.x_tick if cell in marked else glyphs.across for cell in range(cells))
    in_gutter = cell_len(name) < gutter
    lead = padded(name if in_gutter else "", gutter, right=True)
    rows = [Text(f"{' ' * gutter} {glyphs.corner}{line}", drawing.faint)]
    for part in (ticks[::2], ticks[1::2]) if tight else (ticks,):
        labels = _spread(part, cells + 1, drawing)
        rows.append(Text.assemble((lead, "bold"), " ", (labels, drawing.muted)))
        lead = " " * gutter
    if not in_gutter:
        name = clipped(name, cells, drawing)
        rows.append(Text(" " * (gutter + 2 + (cells - cell_len(name)) // 2) + name, "bold"))
    return rows


def _collide(ticks: Ticks) -> bool:
    """Whether any two labels would touch on one row."""
    return any(
        (cell_len(printable(a)) + cell_len(printable(b)) + 1) // 2 >= right - left
        for (left, a), (right, b) in pairwise(ticks)
    )


def _spread(ticks: Ticks, width: int, drawing: DrawingStyle) -> str:
    """Each label centred under its tick. The line starts one cell left of the canvas."""
    apart = min((right - left for (left, _), (right, _) in pairwise(ticks)), default=width)
    room = apart - 1 if _collide(ticks) else width
    line = ""
    for cell, text in ticks:
        text = clipped(text, room, drawing)
        size, used = cell_len(text), cell_len(line)
        start = min(max(cell + 1 - (size - 1) // 2, used + bool(line)), width - size)
        if start >= used + bool(line):
            line += " " * (start - used) + text
    return line
