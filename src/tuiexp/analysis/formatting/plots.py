"""Plots of a value at each design point, with a bounded number of marks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from tuiexp.analysis.answer import Axis, Plot, Series
from tuiexp.comparison.estimates import PLAIN_MEAN
from tuiexp.design.conditions import dependents
from tuiexp.design.model import ABSENT
from tuiexp.design.points import describe_levels
from tuiexp.design.roles import merged_with
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.text import label

if TYPE_CHECKING:  # it loads polars, which the live screen starts without
    from tuiexp.analysis.compute.selection import Selection

MAX_SERIES = MAX_PANELS = 12
"""There are so many markers."""
_FEW_SERIES = 4
"""Up to so many combinations of levels share one panel."""
MAX_MARKS = 250
"""In one series."""
MAX_CATEGORIES = 40


def spread_over(count: int, most: int = MAX_MARKS) -> Indexes:
    """Up to `most` evenly spaced indexes, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def geometric(levels: Any) -> bool:
    """Whether these numbers are spaced more evenly on a log scale than on a plain one."""
    x = np.unique(np.asarray(levels, float))
    if len(x) < 3 or x[0] <= 0:
        return False
    plain, logs = np.diff(x), np.diff(np.log(x))
    return bool(logs.std() / logs.mean() < 0.5 * plain.std() / plain.mean())


def value_axis(selection: Selection, values: Floats) -> Axis:
    """For the indicator itself: logarithmic as the design asks, or over a very wide range."""
    log, shown = selection.design.outputs.log_y, values[np.isfinite(values)]
    positive = bool(len(shown) and shown.min() > 0)
    wide = positive and bool(shown.max() > 200 * shown.min())
    return Axis(
        selection.indicator.name,
        selection.indicator.unit,
        wide if log is None else log and positive,
    )


def factor_axis(selection: Selection, name: str | None) -> tuple[Axis, Floats]:
    """The axis, and each point's place on it. Categories past the limit have none."""
    if name is None:
        return Axis("", categories=("",)), np.zeros(len(selection.trials.points))
    factor = selection.design.factor(name)
    levels = [level for level in factor.levels if level != ABSENT]
    if factor.numeric_where_present and len(levels) > 1:
        log = selection.design.outputs.log_x
        log = geometric(levels) if log is None else log and min(map(float, levels)) > 0
        return Axis(name, log=log), selection.numbers(name)
    shown = levels[:MAX_CATEGORIES]
    place = {level: index for index, level in enumerate(shown)}
    title = f"{name} (first {len(shown)} of {len(levels):,})" if shown != levels else name
    x = np.array([place.get(level, np.nan) for level in selection.levels(name)], float)
    return Axis(title, categories=tuple(map(label, shown))), x


def point_plot(
    selection: Selection,
    title: str,
    along: str | None,
    y_axis: Axis,
    points: Sequence[int] | Indexes,
    names: Sequence[str],
    marks: Sequence[Floats] | Floats,
    y_rules: tuple[float, ...] = (),
) -> Plot:
    """A mark for each of `points`, in the series it names. `marks` is y, or y, low and high."""
    x_axis, places = factor_axis(selection, along)
    x = places[points]
    panels = panel_titles(selection, points, list(zip(names, x.tolist(), strict=True)))
    members: dict[tuple[str, str], list[int]] = {}
    for index in np.flatnonzero(np.isfinite(x) & np.isfinite(marks[0])).tolist():
        members.setdefault((names[index], panels[index]), []).append(index)
    distinct = list(dict.fromkeys(name for name, _ in members))
    series = []
    for (name, panel), indexes in members.items():
        if name in distinct[:MAX_SERIES]:
            chosen = np.array(indexes)[np.argsort(x[indexes])][spread_over(len(indexes))]
            y, *ends = (values[chosen].tolist() for values in marks)
            low, high = ends or ((), ())
            joined = not x_axis.categories and len(set(x[chosen])) == len(chosen)
            style: Literal["line", "points"] = "line" if joined else "points"
            series.append(Series(name, x[chosen].tolist(), y, low, high, style, panel=panel))
    return Plot(
        title + series_remark(len(distinct)), x_axis, y_axis, tuple(series), y_rules=y_rules
    )


def series_remark(count: int) -> str:
    """What a title must add, if only the first MAX_SERIES of so many series are drawn."""
    return f" ({MAX_SERIES} of {count:,} series)" if count > MAX_SERIES else ""


def series_names(
    selection: Selection, points: Sequence[int] | Indexes, *taken: str | None
) -> list[str]:
    """Each point's levels of the remaining factors or, if those are many, its rival alone."""
    others, rivals = selection.others(*taken), selection.rivals()
    names = selection.names(points, others)
    if any(names) and not all(names):  # one of the rivals has no parameter of its own
        names = selection.names(points, [*filter(None, taken), *others])
    own = merged_with(selection.design, rivals) if rivals in others and rivals else ()
    own = (*own, *dependents(selection.design.factors, own))
    if len(set(names)) > (_FEW_SERIES if own else MAX_SERIES) and any(taken):
        return selection.names(points, own)
    return names


def panel_titles(
    selection: Selection, points: Sequence[int] | Indexes, keys: Sequence[object]
) -> list[str]:
    """Each point's panel: its levels of the factors that differ among points with the same key.

    The titles are empty if that would make too many panels.
    """
    count = len(set(keys))
    if count == len(keys):
        return [""] * len(keys)
    apart = [
        name
        for name in selection.varied
        if len(set(zip(keys, selection.levels(name, points), strict=True))) > count
    ]
    rows = zip(*(selection.levels(name, points) for name in apart), strict=True)
    titles = [describe_levels(apart, row) for row in rows]
    return titles if 0 < len(set(titles)) <= MAX_PANELS else [""] * len(keys)


def marked(names: Sequence[str], mean_is: NDArray[np.str_]) -> list[str]:
    """A mean that is not the plain one of all its trials goes in a series that says so."""
    kinds = zip(names, mean_is.tolist(), strict=True)
    return [name if kind == PLAIN_MEAN else f"{name} ({kind})".strip() for name, kind in kinds]
