"""Keeping a figure's labels short, distinct and clear of each other."""

import math
import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from tuiexp.render.style import DrawingStyle
from tuiexp.render.text_fitting import clipped, name_shortener

_STYLE = DrawingStyle()
_ACROSS: tuple[dict[str, Any], ...] = (
    {"labelrotation": 35, "labelrotation_mode": "xtick"},
    {"labelsize": 7},
    {"labelrotation": 90, "labelrotation_mode": "default", "labelsize": 6},
)
_UPRIGHT: tuple[dict[str, Any], ...] = ({"labelsize": 7}, {"labelsize": 6})
"""What is tried, in turn, to make room for an axis's labels."""


def short_text(text: str, width: int) -> str:
    return clipped(text, width, _STYLE)


def short_names(names: Sequence[str], width: int) -> list[str]:
    """The names, cut to about this width. Any that would then look alike are numbered."""
    shorten = name_shortener(names, _STYLE)
    short = [shorten(name, width) for name in names]
    counts = Counter(short)
    return [f"{name} ({n})" if counts[name] > 1 else name for n, name in enumerate(short, 1)]


def wrap_title(figure: Figure, title: Text) -> None:
    """Break the title into lines that fit. matplotlib's own wrapping reads dollar signs as TeX."""
    figure.draw_without_rendering()
    text = title.get_text()
    for width in range(len(text) - 1, 10, -2):
        if title.get_window_extent().x1 <= figure.bbox.x1:
            break
        title.set_text(textwrap.fill(text, width))


def separate_labels(figure: Figure, panels: Sequence[Axes]) -> None:
    """Slant, shrink and at last thin out the tick labels, until no two overlap."""
    figure.draw_without_rendering()
    across: list[Any] = [axes.xaxis for axes in panels]
    upright: list[Any] = [axes.yaxis for axes in panels]
    for alike, remedies in ((across, _ACROSS), (upright, _UPRIGHT)):
        for remedy in remedies:
            if not any(map(labels_overlap, alike)):
                break
            for axis in alike:
                axis.set_tick_params(which="both", **remedy)
            figure.draw_without_rendering()
    for axis in (*across, *upright):
        while labels_overlap(axis):
            kept = _shown_labels(axis)[::2]
            axis.set_ticks([place for place, _ in kept], [text.get_text() for _, text in kept])
            axis.set_ticks([], minor=True)
            figure.draw_without_rendering()


def labels_overlap(axis: Any) -> bool:
    """Whether two neighbouring labels of an axis touch. The figure must have been laid out."""
    for (place, text), (next_place, next_text) in pairwise(_shown_labels(axis)):
        if 0 < (angle := text.get_rotation()) < 90:
            # Slanted labels lie side by side, so their boxes overlap long before they do.
            ends = axis.axes.transData.transform([(place, 1), (next_place, 1)])[:, 0]
            line_height = 1.1 * text.get_fontsize() * axis.figure.dpi / 72
            if abs(ends[1] - ends[0]) * math.sin(math.radians(angle)) < line_height:
                return True
            continue
        gap = 3 if axis.axis_name == "x" and not angle else 0
        if text.get_window_extent().padded(gap, 0).overlaps(next_text.get_window_extent()):
            return True
    return False


def _shown_labels(axis: Any) -> list[tuple[float, Any]]:
    """The place and text of each label that is in view, in order."""
    low, high = sorted(axis.get_view_interval())
    ticks = [*axis.get_major_ticks(), *axis.get_minor_ticks()]
    ticks = [tick for tick in ticks if tick.label1.get_visible()]
    shown = [t for t in ticks if t.label1.get_text() and low <= t.get_loc() <= high]
    return sorted(((tick.get_loc(), tick.label1) for tick in shown), key=lambda pair: pair[0])
