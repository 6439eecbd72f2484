"""A plot as lines of text."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from tuiexp.analysis.answer import Axis, Heatmap, Plot
from tuiexp.render.plotting.canvas import Canvas
from tuiexp.render.plotting.frame import (
    axis_across,
    axis_title,
    gutter_width,
    heading,
    with_upright_axis,
)
from tuiexp.render.plotting.grids import draw_heatmap, draw_map
from tuiexp.render.plotting.marks import (
    Marks,
    by_panel,
    dodged_series,
    fill_of,
    is_map,
    marked_places,
    marks_of,
    spans_the_axis,
)
from tuiexp.render.plotting.painter import Painter
from tuiexp.render.plotting.scales import Scale, Span, coordinates, fit_scale
from tuiexp.render.style import DrawingStyle
from tuiexp.render.text_fitting import clipped, name_shortener, rule
from tuiexp.stats.estimate import Floats

_FEW_LEVELS = 40
_MOST_ROWS = 120
_LEAST_PANEL, _USUAL_PANEL_HEIGHT = (38, 9), 14


@dataclass(frozen=True)
class Window:
    """The part of a plot that is looked at. The y axis fits whatever is inside."""

    zoom: int = 1
    centre: float = 0.5
    """As a share of the x axis."""
    focus: tuple[float, float] | None = None
    """The x and y of a mark to highlight, which is then the centre."""
    fill: bool = False
    """On a screen: use every line, and show only the categories whose names can be read."""
    panel: str = ""
    """The panel that the focus is in. It stays in sight where not all have room."""


def draw_plot(
    plot: Plot | Heatmap,
    width: int,
    height: int,
    drawing: DrawingStyle,
    window: Window | None = None,
) -> list[Text]:
    """At most `height` lines, none wider than `width`, whatever the plot holds."""
    plot = replace(
        plot,
        x=_with_short_names(plot.x, width, drawing),
        y=_with_short_names(plot.y, width, drawing),
    )
    if width < 16 or height < 5:
        lines = [rule(plot.title, width, drawing), Text(" Too small to plot.", drawing.muted)]
    elif isinstance(plot, Heatmap):
        lines = draw_heatmap(plot, width, height, drawing)
    elif is_map(plot):
        lines = draw_map(
            plot, _legend(marks_of(plot), Window(), width, drawing), width, height, drawing
        )
    else:
        lines = _draw(plot, width, height, drawing, window or Window())
    for line in lines:
        line.truncate(width)
    return lines[:height]


def height_for(plot: Plot | Heatmap, width: int, usual: int) -> int:
    """On a page that can grow: the lines it takes to name every category down the side."""
    if isinstance(plot, Heatmap) or plot.y.categories:
        rows = len(plot.y.categories)
    elif (panels := len({series.panel for series in plot.series})) > 1:
        return 2 + _USUAL_PANEL_HEIGHT * math.ceil(panels / max(width // _LEAST_PANEL[0], 1))
    elif _can_be_sideways(plot, series := marks_of(plot)) and _names_cut(
        plot, len(plot.x.categories), width
    ):
        rows = len(plot.x.categories) * max(len(dodged_series(series)), 1)
    else:
        return usual
    return max(usual, rows + 6) if rows <= _MOST_ROWS else usual


def _with_short_names(axis: Axis, width: int, drawing: DrawingStyle) -> Axis:
    room = width // 3 - 1
    if all(len(name) <= room for name in axis.categories):
        return axis
    shorten = name_shortener(axis.categories, drawing)
    return replace(axis, categories=tuple(shorten(name, room) for name in axis.categories))


def _draw(plot: Plot, width: int, height: int, drawing: DrawingStyle, window: Window) -> list[Text]:
    series = marks_of(plot)
    legend = _legend(series, window, width, drawing)
    if not any(len(marks.x) for marks in series):
        reason = (
            "Nothing here is above zero, as a log axis needs." if series else "No values to plot."
        )
        blank = [Text()] * (height // 2 - 1)
        return [rule(plot.title, width, drawing), *blank, Text(reason.center(width), drawing.muted)]
    if len(by_panel(series)) > 1:
        return _draw_panels(plot, series, legend, (width, height), drawing, window)
    title = "; ".join(filter(None, (plot.title, series[0].panel)))
    legend_rows = min(max((height - 4) // 2, 1), 6)

    def top(upright: Axis, remarks: list[Text]) -> list[Text]:
        return heading(title, upright, [*legend, *remarks], width, legend_rows, drawing)

    return _draw_axes(plot, series, series, top, (width, height), drawing, window)


def _draw_panels(
    plot: Plot,
    series: Sequence[Marks],
    legend: list[Text],
    size: tuple[int, int],
    drawing: DrawingStyle,
    window: Window,
) -> list[Text]:
    """As many panels as have room, under one title and legend."""
    (width, height), panels = size, by_panel(series)
    names = list(panels)
    columns = min(max(width // _LEAST_PANEL[0], 1), len(names))
    rows = min(max((height - 2) // _LEAST_PANEL[1], 1), math.ceil(len(names) / columns))
    start = names.index(window.panel) if window.panel in names else 0
    shown = names[start - start % (columns * rows) :][: columns * rows]
    if len(shown) < len(names):
        legend = [*legend, Text(f"{len(shown)} of {len(names)} panels, up/down", drawing.muted)]
    columns = math.ceil(min(len(names), columns * rows) / rows)
    lines = heading(plot.title, plot.y, legend, width, 2, drawing)
    wide, tall = width // columns, (height - len(lines)) // rows

    def panel(name: str) -> list[Text]:
        def top(_: Axis, remarks: list[Text]) -> list[Text]:
            return [rule(name, wide - 1, drawing, *remarks)]

        own = (
            window
            if name == window.panel
            else replace(window, focus=window.focus and (window.focus[0], math.nan))
        )
        drawn = _draw_axes(plot, panels[name], series, top, (wide - 1, tall), drawing, own)
        return [*drawn, *(Text() for _ in range(tall))][:tall]

    for first in range(0, len(shown), columns):
        for parts in zip(*map(panel, shown[first : first + columns]), strict=True):
            for part in parts:
                part.truncate(wide, pad=True)
            lines.append(Text().join(parts))
    return lines


def _draw_axes(
    plot: Plot,
    series: Sequence[Marks],
    every_series: Sequence[Marks],
    heading_for: Callable[[Axis, list[Text]], list[Text]],
    size: tuple[int, int],
    drawing: DrawingStyle,
    window: Window,
) -> list[Text]:
    """The series, along an x axis that spans `every_series`. Rows are too few to share y too.

    `heading_for` gives the lines above them, from the upright axis and any remarks.
    """
    (width, height), remarks = size, []
    x_span = _x_span(plot, every_series, window)
    sideways = _better_sideways(plot, series, x_span, height - 4)
    if (
        window.fill
        and not sideways
        and (part := _legible_part(plot, series, x_span, window, width, height - 4))
    ):
        remarks.append(
            Text(f"{_categories(part)} of {_categories(x_span)}, up/down", drawing.muted)
        )
        x_span, sideways = part, True
    y_span = _y_span(plot, series, x_span)
    if sideways:  # a spare row must not show a neighbour, which would have no name
        series = [marks.within(x_span.low, x_span.high) for marks in series]
    tall, wide = (x_span, y_span) if sideways else (y_span, x_span)
    top = heading_for(tall.axis, remarks)
    dodge_count = max(len(dodged_series(series)), 1)
    margin = 1 if sideways else _margin(series, x_span, dodge_count, width)
    # The axes' sizes depend on each other's labels, and settle in a second pass.
    bottom_rows = 2
    for _ in range(3):
        rows = max(height - len(top) - bottom_rows, 1)
        if sideways and not window.fill:
            rows = min(rows, _categories(x_span) * (dodge_count + 2))
        upright = fit_scale(tall, rows, upright=True)
        gutter = gutter_width(upright.ticks, axis_title(wide.axis), width)
        across = fit_scale(wide, width - gutter - 3, upright=False, margin=margin)
        bottom = axis_across(across.ticks, axis_title(wide.axis), gutter, across.cells, drawing)
        if len(bottom) <= bottom_rows:
            break
        bottom_rows = len(bottom)
    x, y = (upright, across) if sideways else (across, upright)
    canvas = Canvas(across.cells, rows, drawing, sideways=sideways)
    _rules(canvas, plot, x, y)
    zero = 0.0 if plot.y.log else float(y.place(np.zeros(1))[0])
    Painter(canvas, series, x, y, binned=not plot.x.categories).paint(zero, _focus(plot, window))
    labels = {cell if sideways else rows - 1 - cell: text for cell, text in upright.ticks}
    return [*top, *with_upright_axis(canvas.rows(), labels, gutter, drawing), *bottom]


def _legend(
    series: Sequence[Marks], window: Window, width: int, drawing: DrawingStyle
) -> list[Text]:
    entries: dict[str, Text] = {}
    series = [marks for marks in series if not marks.guide]
    some_marked = any(marks.marked for marks in series)
    for marks in series:
        sample = fill_of(marks, drawing) if marks.style == "bars" else drawing.marker(marks.number)
        if not marks.marked and (some_marked or len(series) == 1):
            sample = ".." if drawing.style == "ascii" else drawing.glyphs.across * 2
        if marks.name and (marks.name not in entries or marks.marked):
            name = clipped(marks.name, max(width // 2, 10), drawing)
            entries[marks.name] = Text.assemble(
                (marks.symbol or sample, drawing.colour_of(marks.colour)), " ", name
            )
    remarks = [f"zoom x{window.zoom}"] if window.zoom > 1 else []
    if dropped := sum(marks.dropped for marks in series):
        remarks.append(f"{dropped:,} not above 0, not shown")
    return [*entries.values(), *(Text(remark, drawing.muted) for remark in remarks)]


def _focus(plot: Plot, window: Window) -> tuple[float, float] | None:
    if window.focus is None:
        return None
    x, y = coordinates(window.focus[:1], plot.x)[0], coordinates(window.focus[1:], plot.y)[0]
    return (float(x), float(y)) if np.isfinite(x) else None


def _finite(*parts: Floats) -> Floats:
    values = np.concatenate([part.ravel() for part in parts])
    return np.extract(np.isfinite(values), values)


def _x_span(plot: Plot, series: Sequence[Marks], window: Window) -> Span:
    places = np.unique(_finite(*(marks.x for marks in series)))
    reach = _finite(places, coordinates(plot.x_rules, plot.x))
    low, high = float(reach.min()), float(reach.max())
    if plot.x.categories:
        low, high = 0.0, len(plot.x.categories) - 1.0
    if window.zoom > 1:
        focus = _focus(plot, window)
        centre = focus[0] if focus else low + (high - low) * window.centre
        size = (high - low) / window.zoom
        low = max(min(centre - size / 2, high - size), low)
        high = low + size
    marked = marked_places(series)
    levels = marked[(marked >= low) & (marked <= high)]
    few = len(levels) <= _FEW_LEVELS and all(marks.style != "bars" for marks in series)
    values = 10**levels if plot.x.log else levels
    tidy = few and all(abs(v - float(f"{v:.4g}")) <= abs(v) * 1e-9 or v > 999 for v in values)
    whole = not plot.x.log and high - low >= 1 and bool((places % 1 == 0).all())
    return Span(plot.x, low, high, tuple(levels.tolist()) if tidy else (), whole)


def _y_span(plot: Plot, series: Sequence[Marks], x: Span) -> Span:
    from_zero = not plot.y.log and any(marks.style == "bars" for marks in series)
    slack = (x.high - x.low) * 1e-9
    parts = []
    for marks in series:
        inside = (marks.x >= x.low - slack) & (marks.x <= x.high + slack)
        parts += [marks.y[inside], marks.bounds[:, inside]]
    if not len(seen := _finite(*parts)):
        seen = _finite(*(marks.y for marks in series))
    values = _finite(seen, coordinates(plot.y_rules, plot.y), np.zeros(int(from_zero)))
    if plot.y.categories:
        return Span(plot.y, 0, len(plot.y.categories) - 1)
    low, high = float(values.min()), float(values.max())
    whole = high - low >= 1 and bool((values % 1 == 0).all())
    return Span(plot.y, low, high, whole=whole, from_zero=from_zero)


def _categories(span: Span) -> int:
    return int(span.high - span.low) + 1


def _better_sideways(plot: Plot, series: Sequence[Marks], x: Span, rows: int) -> bool:
    """Categories read best down the side, where intervals get the whole width."""
    return (
        _can_be_sideways(plot, series)
        and _categories(x) * max(len(dodged_series(series)), 1) <= rows
    )


def _can_be_sideways(plot: Plot, series: Sequence[Marks]) -> bool:
    return bool(plot.x.categories) and all(m.style in ("points", "bars", "boxes") for m in series)


def _names_cut(plot: Plot, count: int, width: int) -> bool:
    """Whether the names of so many categories would be cut, even staggered over two rows."""
    return max(map(cell_len, plot.x.categories)) >= 2 * width // count


def _legible_part(
    plot: Plot, series: Sequence[Marks], x: Span, window: Window, width: int, rows: int
) -> Span | None:
    """As many categories as fit down the side, if their names would be cut to pieces across."""
    count, shown = _categories(x), rows // max(len(dodged_series(series)), 1)
    if (
        not (_can_be_sideways(plot, series) and _names_cut(plot, count, width))
        or shown < 3
        or count > 5 * shown
    ):
        return None
    centre = window.focus[0] if window.focus else x.low
    low = max(min(centre - shown // 2, x.high - shown + 1), x.low)
    return replace(x, low=float(np.ceil(low)), high=float(np.ceil(low)) + shown - 1)


def _margin(series: Sequence[Marks], x: Span, dodge_count: int, width: int) -> int:
    """Columns at each end for marks that stand beside, or spread around, their x."""
    if spans_the_axis(series):
        return 0
    bins = max((len(marks.x) for marks in series if marks.style == "bars"), default=0)
    places = np.unique(_finite(*(marks.x for marks in series)))
    crowded = ((places >= x.low) & (places <= x.high)).sum() * dodge_count > width
    beside = 2 if crowded else dodge_count + 1
    return max(beside, min(width // (2 * bins), 4 * dodge_count) + 1 if bins else 0)


def _rules(canvas: Canvas, plot: Plot, x: Scale, y: Scale) -> None:
    along_x, along_y = tuple(canvas.drawing.glyphs.rules)[:: -1 if canvas.sideways else 1]
    for value in _finite(coordinates(plot.y_rules, plot.y)):
        level = y.cell(value)
        for cell in range(x.cells):
            canvas.put(cell, level, along_x, canvas.drawing.faint)
    for value in _finite(coordinates(plot.x_rules, plot.x)):
        canvas.fill(x.cell(value), 0, y.cells, along_y, canvas.drawing.muted)
