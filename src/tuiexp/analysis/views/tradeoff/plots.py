"""The tradeoff view's plot: each rival with both intervals, and the front as a staircase."""

import numpy as np

from tuiexp.analysis.answer import GREY, Axis, Plot, Series
from tuiexp.analysis.formatting.plots import MAX_SERIES
from tuiexp.analysis.views.tradeoff.front import FRONT, UNFINISHED, Front, Measure
from tuiexp.stats.estimate import Floats

_WIDE_RANGE = 30


def front_plot(x: Measure, y: Measure, front: Front, points: list[int], setting: str) -> Plot:
    """Of the rivals at one setting. Where they are many, those off the front share one marker."""
    names, shown = (
        x.comparison.rivals,
        [p for p in points if np.isfinite(x.marks[0, p] + y.marks[0, p])],
    )
    on_front = sorted((p for p in shown if front.standing[p] == FRONT), key=lambda p: x.marks[0, p])
    series = [_staircase(x, y, on_front)] if len(on_front) > 1 else []
    named = shown if len(shown) <= MAX_SERIES else on_front if len(on_front) <= MAX_SERIES else []
    for point in shown:
        rival = names.name(point) if point in named else ""
        name = rival or ("on the front" if point in on_front else "the others")
        name += " (unfinished)" * (front.standing[point] == UNFINISHED)
        number = None if rival or point in on_front else GREY
        (across, left, right), (up, low, high) = x.marks[:, point], y.marks[:, point]
        series.append(
            Series(name, [across], [up], [low], [high], "points", number=number, rival=rival)
        )
        if right > left:
            series.append(Series("", [left, right], [up, up], style="curve", rival=rival))
    title = f"{y.title} against {x.title}: {x.selection.confidence} CIs and the front"
    axes = _axis(x, x.marks[:, shown]), _axis(y, y.marks[:, shown])
    return Plot("; ".join(filter(None, (title, setting))), *axes, tuple(series), name="front")


def _staircase(x: Measure, y: Measure, points: list[int]) -> Series:
    """The edge of what these rivals achieve. Each step turns on the worse side of x."""
    across, up = np.repeat(x.marks[0, points], 2), np.repeat(y.marks[0, points], 2)
    if x.selection.indicator.better == "higher":
        return Series("", across[:-1].tolist(), up[1:].tolist(), style="curve", number=GREY)
    return Series("", across[1:].tolist(), up[:-1].tolist(), style="curve", number=GREY)


def _axis(measure: Measure, marks: Floats) -> Axis:
    least, most = marks[0].min(initial=np.inf), marks[0].max(initial=0)
    return Axis(measure.title, measure.unit, log=bool(0 < _WIDE_RANGE * least < most))
