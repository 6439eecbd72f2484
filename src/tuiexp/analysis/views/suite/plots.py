"""The suite view's plots: the scores, each benchmark, and the performance profile."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Axis, Plot, Series
from tuiexp.analysis.compute.penalty import penalty_of
from tuiexp.analysis.formatting.plots import (
    MAX_CATEGORIES,
    MAX_SERIES,
    point_plot,
    series_names,
    spread_over,
    value_axis,
)
from tuiexp.analysis.views.suite.scores import SuiteScores
from tuiexp.text import label


def suite_plots(scores: SuiteScores, ranked: Mapping[str, Any]) -> tuple[Plot, ...]:
    selection, indicator = scores.selection, scores.selection.indicator
    shown = scores.order[:MAX_CATEGORIES]
    what = f"PAR{penalty_of(selection):g}" if scores.by_penalty else f"{scores.mean_name} mean"
    keys = ("par",) if scores.by_penalty else ("mean", "ci_low", "ci_high")
    y_axis = Axis(indicator.name, indicator.unit)
    if not (scores.by_penalty or scores.complete.all()):
        what, keys, y_axis = "benchmarks finished", ("finished",), Axis("finished")
    y, *ends = (ranked[key][: len(shown)].tolist() for key in keys)
    low, high = ends or ((), ())
    bars = Series("", range(len(shown)), y, low, high, "bars")
    x_axis = Axis(
        scores.rivals.factor, categories=tuple(label(scores.rivals.levels[i]) for i in shown)
    )
    plots = [Plot(f"{indicator.name}: {what}", x_axis, y_axis, (bars,))]
    if along := selection.along(*scores.rivals.factors):
        points = scores.points[scores.complete]
        means, names = (
            scores.values[points],
            series_names(selection, points, along, *scores.rivals.factors[1:]),
        )
        title, axis = f"{indicator.name} on each benchmark", value_axis(selection, means)
        plots.append(point_plot(selection, title, along, axis, points, names, [means]))
    return (*plots, *_profile(scores))


def _profile(scores: SuiteScores) -> list[Plot]:
    """Dolan and More's performance profile."""
    values = scores.values[scores.points]
    if not (values[scores.complete] > 0).all():
        return []
    costs = np.where(scores.complete, 1 / values if scores.higher_wins else values, np.inf)
    factors, series = np.sort(costs / costs.min(axis=0), axis=1), []
    for rival, name in zip(scores.order[:MAX_SERIES], scores.ranked_names, strict=False):
        ranks = spread_over(int(np.isfinite(factors[rival]).sum()))
        shares = 100 * (ranks + 1) / factors.shape[1]
        series.append(Series(name, factors[rival, ranks].tolist(), shares.tolist(), style="steps"))
    axes = Axis("factor from the best rival", log=True), Axis("benchmarks", "%")
    return [Plot("Benchmarks done within a factor of the best", *axes, tuple(series))]
