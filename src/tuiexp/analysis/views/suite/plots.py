"""The suite view's plots: the scores, each benchmark, a profile, a cactus plot and a scatter."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tuiexp.analysis.answer import GREY, Axis, Plot, Series
from tuiexp.analysis.compute.comparisons import rival_named
from tuiexp.analysis.formatting.plots import (
    MAX_CATEGORIES,
    MAX_SERIES,
    point_plot,
    series_names,
    series_remark,
    spread_over,
    value_axis,
)
from tuiexp.analysis.views.suite.critical_difference import critical_difference_plot
from tuiexp.analysis.views.suite.scores import SuiteScores
from tuiexp.analysis.views.suite.virtual_best import virtual_name
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.text import counted, label

_SQUARE = 4.0, 4.2
"""The size of a figure whose axes are about equally long."""


def suite_plots(scores: SuiteScores, ranked: Mapping[str, Any]) -> tuple[Plot, ...]:
    plots = [_scores(scores, ranked)]
    by_rank = scores.score.kind == "rank" and scores.table.is_sample
    if by_rank and scores.ranking.may_win.any() and not scores.comparison.against_leaders:
        plots = [critical_difference_plot(scores)]
    if along := scores.selection.along(*scores.rivals.factors):
        plots.append(_each_benchmark(scores, along))
    return (*plots, *_profile(scores), *_cactus(scores), *_scatter(scores))


def _scores(scores: SuiteScores, ranked: Mapping[str, Any]) -> Plot:
    """A bar for each rival. Where some have no score, it counts the benchmarks that they finish."""
    name, what = scores.selection.indicator.name, scores.score_title
    keys: tuple[str, ...] = ("score",)
    y_axis = Axis(what, scores.score_unit)
    if np.isnan(ranked["score"]).any():
        what, keys, y_axis = "benchmarks finished", ("finished",), Axis("finished")
    elif scores.score_heading == "mean" and scores.finished.all():
        keys, y_axis = ("score", "ci_low", "ci_high"), Axis(name, scores.score_unit)
    y, *ends = (ranked[key][:MAX_CATEGORIES].tolist() for key in keys)
    low, high = ends or ((), ())
    levels = scores.rivals.levels_of(scores.order[:MAX_CATEGORIES])
    x_axis = Axis(scores.rivals.factor, categories=tuple(map(label, levels)))
    bars = Series("", range(len(y)), y, low, high, "bars")
    return Plot(f"{name}: {what}", x_axis, y_axis, (bars,))


def _each_benchmark(scores: SuiteScores, along: str) -> Plot:
    """What a rival did not finish stands on a line at the limit."""
    selection, points = scores.selection, scores.points[:, scores.shared].ravel()
    limit = _limit(scores)
    means = np.where(scores.finished, scores.values, limit).ravel()
    names = series_names(selection, points, along, *scores.rivals.merged[1:])
    title = f"{selection.indicator.name} on each benchmark{_remark(scores)}"
    rules = () if scores.finished.all() else (limit,)
    axis = value_axis(selection, means)
    return point_plot(selection, title, along, axis, points, names, [means], rules)


def _limit(scores: SuiteScores) -> float:
    """Where unfinished benchmarks are drawn: at the time limit, or else beyond every value."""
    values = scores.values[scores.finished]
    if not len(values):
        values = np.ones(1)
    if scores.score.sign < 0:
        return float(values.min() - abs(values.min()) / 3)
    limit = scores.score.limit or np.nan
    if scores.finished.any() and not limit >= values.max():
        return float(values.max() + abs(values.max()) / 2)
    return limit if np.isfinite(limit) else 1.0


def _remark(scores: SuiteScores) -> str:
    return "" if scores.finished.all() else "; unfinished on the dotted line"


def _profile(scores: SuiteScores) -> list[Plot]:
    """Dolan and More's performance profile. Every curve runs from one edge to the other."""
    values = scores.values
    if not (scores.finished.any() and (values[scores.finished] > 0).all()):
        return []
    costs = np.where(scores.finished, 1 / values if scores.score.sign < 0 else values, np.inf)
    factors, series = np.sort(costs / costs.min(axis=0), axis=1), []
    edge = 1.2 * float(factors[np.isfinite(factors)].max(initial=1))
    for rival, name in zip(scores.order[:MAX_SERIES], scores.ranked_names, strict=False):
        own = factors[rival][np.isfinite(factors[rival])]
        x = np.unique([1.0, *own[spread_over(len(own))], edge])
        shares = 100 * np.searchsorted(own, x, "right") / factors.shape[1]
        series.append(Series(name, x.tolist(), shares.tolist(), style="steps"))
    best = "best" if scores.ranking.indicator.better else "lowest"
    axes = Axis(f"factor from the {best} rival", log=True), Axis("benchmarks", "%")
    title = f"Benchmarks done within a factor of the {best}{series_remark(len(costs))}"
    return [Plot(title, *axes, tuple(series), y_rules=(100.0,), name="profile")]


def _cactus(scores: SuiteScores) -> list[Plot]:
    """Each rival's finished benchmarks, from its best to its worst, counted along x."""
    if not scores.finished.any():
        return []
    sign = scores.score.sign
    costs = np.where(scores.finished, sign * scores.values, np.inf)
    curves = [(scores.rivals.name(rival), costs[rival]) for rival in scores.order[:MAX_SERIES]]
    series = []
    for name, own in (*curves, (virtual_name(scores), costs.min(axis=0))):
        ordered = sign * np.sort(own[np.isfinite(own)])
        ranks = spread_over(len(ordered))
        series.append(Series(name, (ranks + 1).tolist(), ordered[ranks].tolist()))
    series[-1] = replace(series[-1], style="curve", number=GREY)
    count, limit = costs.shape[1], scores.score.limit or np.nan
    title = f"Cactus plot of {counted(count, 'instance')}"
    if len(curves) < len(costs):
        title += f" (the first {len(curves)} of {len(costs):,} rivals)"
    y_axis = value_axis(scores.selection, sign * costs[scores.finished])
    rules = (limit,) if np.isfinite(limit) and not scores.finished.all() else ()
    x_axis = Axis("instances solved")
    return [Plot(title, x_axis, y_axis, tuple(series), (float(count),), rules, name="cactus")]


def _scatter(scores: SuiteScores) -> list[Plot]:
    """One rival against another, with a mark for each benchmark, on axes of the same range."""
    pair, indicator = _scattered_pair(scores), scores.selection.indicator
    done, limit = scores.finished[pair], _limit(scores)
    values = np.where(done, scores.values[pair], limit)
    log = bool(values.min() >= 0 and values.max() > 0)
    if log:  # a time under the clock's resolution reads 0, and stands on the near border
        values = np.where(values > 0, values, values[values > 0].min() / 2)
    ends, both = [float(values.min()), float(values.max())], done.all(axis=0)
    series = [Series("", ends, ends, style="curve")]
    for name, chosen in (("both finished", both), ("unfinished", ~both)):
        if chosen.any():
            x, y = values[:, chosen].tolist()
            series.append(Series(f"{name} ({len(x):,})", x, y, style="points"))
    across, upright = (scores.rivals.name(rival) for rival in pair)
    x_axis, y_axis = (Axis(name, indicator.unit, log) for name in (across, upright))
    rules = () if both.all() else (limit,)
    title = f"{indicator.name}: {upright} against {across}"
    return [Plot(title, x_axis, y_axis, tuple(series), rules, rules, name="scatter", size=_SQUARE)]


def _scattered_pair(scores: SuiteScores) -> list[int]:
    """The baseline and the rival that is set against it. Where not named, they go by rank."""
    selection, rivals = scores.selection, scores.rivals
    words = {"baseline": selection.request.baseline, "versus": selection.request.text("versus")}
    rows = np.argsort(rivals.rival).tolist()
    asked = [
        rows[rival_named(rivals, word, option(key))] if word else None
        for key, word in words.items()
    ]
    if asked[0] is not None and asked[0] == asked[1]:
        raise input_error(option("versus"), "this is the baseline", "Name another rival.")
    free = (rival for rival in scores.order.tolist() if rival not in asked)
    return [next(free) if rival is None else rival for rival in asked]
