"""The growth view's plots: means with their intervals, and the curves fitted to them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tuiexp.analysis.answer import Axis, Plot, Series
from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.formatting.plots import (
    MAX_SERIES,
    geometric,
    panel_titles,
    series_names,
    series_remark,
    spread_over,
)
from tuiexp.analysis.views.growth.curves import Curves
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes, group_numbers
from tuiexp.text import number

_CURVE_STEPS = 100


class PlottedCurve(NamedTuple):
    """Some design points in order of size, and the model to draw through them, if there is one."""

    name: str
    points: Indexes
    sizes: Floats
    predict: Callable[[Floats], Floats] | None
    panel: str = ""


def growth_plots(selection: Selection, curves: Curves, size: float | None) -> tuple[Plot, ...]:
    """The means with any predictions at this size, the residuals, and the means over the size."""
    along, indicator = curves.along, selection.indicator
    plotted, residuals, predicted = [], [], []
    drawn = [curve for curve in curves.each if len(curve.points)]
    labels, remark = curve_labels(selection, [curve.first for curve in drawn], along)
    for curve, (name, panel) in ((drawn[place], label) for place, label in labels.items()):
        points = curve.points[spread_over(len(curve.points))]
        sizes, law = curves.sizes[points], curve.laws[0].predict if curve.laws else None
        plotted.append(PlottedCurve(name, points, sizes, law, panel))
        if size and not curve.prediction.withheld:
            value, low, high = curve.prediction[:3]
            predicted.append(Series(name, [size], [value], [low], [high], "points", panel=panel))
        if curve.ranking:
            means = _means(selection, points)
            shares, lows, highs = (
                100 * (means - curve.ranking[0].predict(sizes)) / means[0]
            ).tolist()
            residuals.append(Series(name, sizes.tolist(), shares, lows, highs, panel=panel))
    per_size = Axis(f"{indicator.name}/{along}", indicator.unit)
    cost = fit_plot(
        selection, along, plotted, Axis(indicator.name, indicator.unit, log=True), remark
    )
    if size and predicted:
        title = f"{cost.title}; predicted at {number(size)}"
        x = replace(cost.x, log=True)
        cost = replace(cost, title=title, x=x, series=(*cost.series, *predicted))
    title = f"Residuals of each curve's closest law, and {selection.confidence} CI{remark}"
    return (
        cost,
        Plot(title, cost.x, Axis("residual", "%"), tuple(residuals), y_rules=(0.0,)),
        fit_plot(selection, along, plotted, per_size, remark, divided_by_size=True),
    )


def curve_labels(
    selection: Selection, firsts: Sequence[int], along: str
) -> tuple[dict[int, tuple[str, str]], str]:
    """The name and panel of each curve that is drawn, by its place, and a remark on the others."""
    names = series_names(selection, firsts, along)
    labels = list(zip(names, panel_titles(selection, firsts, names), strict=True))
    if len(set(labels)) == len(labels) and len(set(names)) <= MAX_SERIES:
        return dict(enumerate(labels)), ""
    # Setting by setting, so that the curves that are drawn include every rival.
    others = selection.others(along)
    settings = group_numbers(selection.names(firsts, selection.others(along, selection.rivals())))
    shown = np.argsort(settings, kind="stable")[:MAX_SERIES].tolist()
    drawn = {at: (selection.name(firsts[at], others), "") for at in shown}
    return drawn, series_remark(len(firsts))


def fit_plot(
    selection: Selection,
    along: str,
    curves: Sequence[PlottedCurve],
    y_axis: Axis,
    remark: str,
    *,
    divided_by_size: bool = False,
) -> Plot:
    """Each curve's means as marks, with its model as a line. Without one, the marks are joined."""
    every_size = np.concatenate([curve.sizes for curve in curves])
    log_x = selection.design.outputs.log_x
    log_x = geometric(every_size) if log_x is None else log_x and bool(every_size.min() > 0)
    series = []
    for name, points, sizes, predict, panel in curves:
        means = _means(selection, points) / (sizes if divided_by_size else 1)
        mean, low, high = means.tolist()
        series.append(
            Series(
                name, sizes.tolist(), mean, low, high, "points" if predict else "line", panel=panel
            )
        )
        if predict:
            x = (np.geomspace if log_x else np.linspace)(sizes[0], sizes[-1], _CURVE_STEPS)
            y = predict(x) / (x if divided_by_size else 1)
            series.append(Series(name, x.tolist(), y.tolist(), style="curve", panel=panel))
    title = f"{y_axis.label}: mean and {selection.confidence} CI"
    if any(curve.predict for curve in curves):
        title = f"{y_axis.label}: mean, {selection.confidence} CI and fitted curve"
    return Plot(title + remark, Axis(along, log=log_x), y_axis, tuple(series))


def _means(selection: Selection, points: Indexes) -> Floats:
    """Three rows: the means, and the ends of their intervals."""
    means = selection.means[points]
    return np.array([means.mean, *means.interval(selection.alpha)])
