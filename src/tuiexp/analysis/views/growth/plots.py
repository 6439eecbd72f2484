"""The growth view's plots: means with their intervals, and the curves fitted to them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tuiexp.analysis.answer import Axis, Plot, Series
from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.formatting.plots import MAX_SERIES, geometric, spread_over
from tuiexp.analysis.views.growth.curves import Curves
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.text import number

_CURVE_STEPS = 100


class PlottedCurve(NamedTuple):
    """Some design points in order of size, and the model to draw through them, if there is one."""

    name: str
    points: Indexes
    sizes: Floats
    predict: Callable[[Floats], Floats] | None


def growth_plots(selection: Selection, curves: Curves, size: float | None) -> tuple[Plot, ...]:
    """The means with any predictions at this size, the residuals, and the means over the size."""
    along, indicator = curves.along, selection.indicator
    plotted, residuals, predicted = [], [], []
    for curve in (curve for curve in curves.each if len(curve.points)):
        name = selection.name(curve.first, selection.others(along))
        points = curve.points[spread_over(len(curve.points))]
        sizes, law = curves.sizes[points], curve.laws[0].predict if curve.laws else None
        plotted.append(PlottedCurve(name, points, sizes, law))
        if size and not curve.prediction.withheld and len(plotted) <= MAX_SERIES:
            value, low, high = curve.prediction[:3]
            predicted.append(Series(name, [size], [value], [low], [high], "points"))
        if curve.ranking and len(plotted) <= MAX_SERIES:
            means = _means(selection, points)
            percent = 100 * (means - curve.ranking[0].predict(sizes)) / means[0]
            residuals.append(Series(name, sizes.tolist(), *percent.tolist()))
    per_size = Axis(f"{indicator.name}/{along}", indicator.unit)
    cost = fit_plot(selection, along, plotted, Axis(indicator.name, indicator.unit, log=True))
    if size and predicted:
        title = f"{cost.title}; predicted at {number(size)}"
        x = replace(cost.x, log=True)
        cost = replace(cost, title=title, x=x, series=(*cost.series, *predicted))
    title = f"Residuals of each curve's closest law, and {selection.confidence} CI"
    return (
        cost,
        Plot(title, cost.x, Axis("residual", "%"), tuple(residuals), y_rules=(0.0,)),
        fit_plot(selection, along, plotted, per_size, divided_by_size=True),
    )


def fit_plot(
    selection: Selection,
    along: str,
    curves: Sequence[PlottedCurve],
    y_axis: Axis,
    *,
    divided_by_size: bool = False,
) -> Plot:
    """Each curve's means as marks, with its model as a line. Without one, the marks are joined."""
    shown = curves[:MAX_SERIES]
    every_size = np.concatenate([curve.sizes for curve in shown])
    log_x = selection.design.outputs.log_x
    log_x = geometric(every_size) if log_x is None else log_x and bool(every_size.min() > 0)
    series = []
    for name, points, sizes, predict in shown:
        means = _means(selection, points) / (sizes if divided_by_size else 1)
        mean, low, high = means.tolist()
        series.append(
            Series(name, sizes.tolist(), mean, low, high, "points" if predict else "line")
        )
        if predict:
            x = (np.geomspace if log_x else np.linspace)(sizes[0], sizes[-1], _CURVE_STEPS)
            y = predict(x) / (x if divided_by_size else 1)
            series.append(Series(name, x.tolist(), y.tolist(), style="curve"))
    title = f"{y_axis.label}: mean and {selection.confidence} CI"
    if any(curve.predict for curve in shown):
        title = f"{y_axis.label}: mean, {selection.confidence} CI and fitted curve"
    if len(curves) > len(shown):
        title += f" ({len(shown)} of {len(curves):,} series)"
    return Plot(title, Axis(along, log=log_x), y_axis, tuple(series))


def _means(selection: Selection, points: Indexes) -> Floats:
    """Three rows: the means, and the ends of their intervals."""
    means = selection.means[points]
    return np.array([means.mean, *means.interval(selection.alpha)])
