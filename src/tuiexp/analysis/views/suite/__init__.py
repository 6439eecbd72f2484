"""The suite view: rivals over a set of benchmarks."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Axis, Column, Plot, Series
from tuiexp.analysis.compute.comparisons import baseline_of
from tuiexp.analysis.compute.penalty import penalty_of
from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import (
    MORE_TRIALS,
    floor_notes,
    listing,
    loss_notes,
    size_notes,
)
from tuiexp.analysis.formatting.plots import (
    MAX_CATEGORIES,
    MAX_SERIES,
    point_plot,
    series_names,
    spread_over,
    value_axis,
)
from tuiexp.analysis.formatting.values import level_name
from tuiexp.analysis.views import Request
from tuiexp.analysis.views.suite.scores import SuiteScores, suite_scores
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.stats.verdicts import holm
from tuiexp.store.trials import Trials
from tuiexp.text import counted, label


def answer(trials: Trials, request: Request) -> Answer:
    selection = select_trials(trials, request)
    scores = suite_scores(selection)
    if not scores.whole.any():
        what = (
            f"no rival finished any benchmark: {selection.losses() or 'there are too few trials'}"
        )
        raise input_error("", what, selection.remedies() or "Run more trials.")
    baseline = baseline_of(selection, scores.factor)
    base = 0 if baseline is None else scores.rivals.index(baseline)
    fields, count = _fields(scores, base), scores.points.shape[1]
    ranked = {name: values[scores.order] for name, values in fields.items()}
    points = scores.points[scores.order, 0]
    over = counted(count, "benchmark")
    if not scores.whole.all():
        over = f"the {scores.common.shape[1]:,} of {over} that every rival finished"
    noise = "; intervals cover only the trials' noise" * bool(selection.means.df.max() > 0)
    return Answer(
        _sentence(scores, ranked),
        f"The {scores.mean_name} mean, as suits a {scores.kind}, over {over}{noise}; p is a "
        "Holm-adjusted sign test against the leader, with the benchmarks as a sample",
        tables.table_by_levels(selection, points, [scores.factor], ranked, _columns(scores, base)),
        _plots(scores, ranked),
        tuple(_notes(scores, ranked)),
    )


def _fields(scores: SuiteScores, base: int) -> dict[str, Any]:
    from scipy.special import bdtr

    selection, score, (rivals, count) = scores.selection, scores.score, scores.points.shape
    each, leader, one = np.arange(rivals), scores.order[0], np.ones(rivals)
    half = scores.noise(each[:, None], one[:, None]).half_width(selection.alpha)

    def log_reach(other: Any, alpha: float) -> Floats:
        """The half-width of the log of each rival's score over another's."""
        pairs = np.column_stack([each, np.full(rivals, other)])
        return np.array(scores.noise(pairs, [1, -1] / score[pairs]).half_width(alpha))

    positive = (score > 0) & (score[base] > 0)
    speedup = np.where(positive, score / score[base], np.nan) ** (1 if scores.higher_wins else -1)
    reach = np.exp(np.where(each == base, np.nan, log_reach(base, selection.alpha)))
    gaps = scores.noise(np.column_stack([each, np.full(rivals, leader)]), np.array([1.0, -1.0]))
    losses = scores.losses
    won, lost = (losses < losses[leader]).sum(axis=1), (losses > losses[leader]).sum(axis=1)
    p = np.full(rivals, np.nan)
    p[each != leader] = holm(2 * bdtr(np.minimum(won, lost), won + lost, 0.5)[each != leader])
    return {
        "rank": np.argsort(scores.order) + 1,
        "benchmarks": np.full(rivals, count),
        "finished": scores.whole.sum(axis=1),
        "wins": ((losses == losses.min(axis=0)) & scores.whole).sum(axis=1),
        "par": scores.penalised.mean(axis=1),
        "mean_kind": np.full(rivals, scores.mean_name),
        "mean": score,
        "ci_low": score - half,
        "ci_high": score + half,
        "total": scores.mean("arithmetic") * scores.common.shape[1],
        **{f"{name}_mean": scores.mean(name) for name in ("arithmetic", "harmonic", "geometric")},
        "speedup": speedup,
        "speedup_low": speedup / reach,
        "speedup_high": speedup * reach,
        "relative_change": speedup - 1,
        "p": p,
        "within_noise": (each != leader)
        & (
            np.abs(score - score[leader])
            <= np.fmax(gaps.half_width(selection.alpha / (rivals - 1)), 0)
        ),
    }


def _columns(scores: SuiteScores, base: int) -> list[Column]:
    selection, unit = scores.selection, scores.selection.indicator.unit
    replicated, whole = bool(selection.means.df.max() > 0), bool(scores.whole.all())
    gain = "speedup" if scores.kind in ("time", "rate") else "gain"
    return [
        *[Column("finished", lambda row: f"{row['finished']:,}/{row['benchmarks']:,}")]
        * (not whole),
        *[tables.numbers(f"PAR{penalty_of(selection):g}", "par", unit=unit)] * scores.by_penalty,
        tables.estimates("mean" if whole else "common mean", "mean", unit),
        *[tables.intervals(f"{selection.confidence} CI", unit, 3, symmetric=True)] * replicated,
        *[tables.numbers("total", "total", 5, unit)] * (scores.mean_name == "arithmetic"),
        *[tables.numbers("geometric", "geometric_mean", 2, unit)] * (scores.kind != "ratio"),
        tables.decimals(f"{gain} on {label(scores.rivals[base])[:12]}", "speedup", 1, "#.3g"),
        tables.numbers("wins", "wins"),
        tables.p_values("p", "p", 4),
    ]


def _names(scores: SuiteScores) -> list[str]:
    return [level_name(scores.factor, scores.rivals[rival]) for rival in scores.order]


def _plots(scores: SuiteScores, ranked: Mapping[str, Any]) -> tuple[Plot, ...]:
    selection, indicator = scores.selection, scores.selection.indicator
    shown = scores.order[:MAX_CATEGORIES]
    what = f"PAR{penalty_of(selection):g}" if scores.by_penalty else f"{scores.mean_name} mean"
    keys = ("par",) if scores.by_penalty else ("mean", "ci_low", "ci_high")
    y_axis = Axis(indicator.name, indicator.unit)
    if not (scores.by_penalty or scores.whole.all()):
        what, keys, y_axis = "benchmarks finished", ("finished",), Axis("finished")
    y, *ends = (ranked[key][: len(shown)].tolist() for key in keys)
    low, high = ends or ((), ())
    bars = Series("", range(len(shown)), y, low, high, "bars")
    x_axis = Axis(scores.factor, categories=tuple(label(scores.rivals[i]) for i in shown))
    plots = [Plot(f"{indicator.name}: {what}", x_axis, y_axis, (bars,))]
    if along := selection.along(scores.factor):
        points = scores.points[scores.whole]
        means, names = scores.values[points], series_names(selection, points, along)
        title, axis = f"{indicator.name} on each benchmark", value_axis(selection, means)
        plots.append(point_plot(selection, title, along, axis, points, names, [means]))
    return (*plots, *_profile(scores))


def _profile(scores: SuiteScores) -> list[Plot]:
    """Dolan and More's performance profile."""
    values = scores.values[scores.points]
    if not (values[scores.whole] > 0).all():
        return []
    costs = np.where(scores.whole, 1 / values if scores.higher_wins else values, np.inf)
    factors, series = np.sort(costs / costs.min(axis=0), axis=1), []
    for rival, name in zip(scores.order[:MAX_SERIES], _names(scores), strict=False):
        ranks = spread_over(int(np.isfinite(factors[rival]).sum()))
        shares = 100 * (ranks + 1) / factors.shape[1]
        series.append(Series(name, factors[rival, ranks].tolist(), shares.tolist(), style="steps"))
    axes = Axis("factor from the best rival", log=True), Axis("benchmarks", "%")
    return [Plot("Benchmarks done within a factor of the best", *axes, tuple(series))]


def _sentence(scores: SuiteScores, ranked: Mapping[str, Any]) -> str:
    indicator, (first, second, *_) = scores.selection.indicator, _names(scores)
    count, done = scores.points.shape[1], ranked["finished"]
    finishing = f"finishing {done[0]:,} of {counted(count, 'benchmark')}"
    if scores.by_penalty:
        best, next_best = (indicator.show(value) for value in ranked["par"][:2])
        par = f"PAR{penalty_of(scores.selection):g}"
        if ranked["par"][0] == ranked["par"][1]:
            return f"Undecided: {first} and {second} tie, with a {par} of {best}."
        return f"{first} leads, {finishing} with a {par} of {best}; {second} has {next_best}."
    least, then = scores.unfinished[scores.order[:2]]
    if least < then:
        return f"{first} leads by {finishing}; {second} finishes {done[1]:,}."
    if not scores.common.size:
        return f"Undecided: {first} and {second} finish equally often, and no benchmark is common."
    over = f"Over {counted(scores.common.shape[1], 'benchmark')}"
    over += " that all finished" * (not scores.whole.all())
    subject = f"{'highest' if scores.higher_wins else 'lowest'} {scores.mean_name} mean"
    best, next_best = (indicator.show(value) for value in ranked["mean"][:2])
    if ranked["within_noise"][1]:
        close = [n for n, near in zip(_names(scores), ranked["within_noise"], strict=True) if near]
        return (
            f"Undecided: {first} has the {subject} of {indicator.name}, {best}, but can't be told "
            f"from {listing(close)}."
        )
    text = f"{over}, {first} has the {subject} of {indicator.name}, {best}"
    return f"{text}; {second} is next with {next_best}."


def _notes(scores: SuiteScores, ranked: Mapping[str, Any]) -> list[str]:
    selection, names = scores.selection, _names(scores)
    k = f"{penalty_of(selection):g}"
    rule = (
        f"PAR{k}, which charges each {k} time limits" if scores.by_penalty else "the share finished"
    )
    notes = floor_notes(selection) + loss_notes(selection, f"Rivals are ranked by {rule}.")
    sign = -1 if scores.higher_wins else 1
    own, geometric = sign * ranked["mean"], sign * ranked["geometric_mean"]
    order = np.argsort(own, kind="stable")
    falls = np.diff(geometric[order]) < -1e-9 * np.abs(geometric[order][1:])
    if len(turns := np.flatnonzero(falls & (np.diff(own[order]) > 0))):
        ahead, behind = order[turns[0]], order[turns[0] + 1 :]
        favoured = names[behind[geometric[behind].argmin()]]
        total = "the total" if scores.kind == "count" else "total time"
        notes.append(
            f"The geometric mean ranks against {total}: it puts {favoured} ahead of "
            f"{names[ahead]}. It weights every benchmark alike, while the total follows the "
            "largest. Say which you report."
        )
    if selection.indicator.better is None and selection.request.kind not in ("time", "rate"):
        notes.append(
            f"Which way {selection.indicator.name} is better isn't known, so the lowest ranks "
            f"first. Say which with {option('better')}."
        )
    if scores.skipped:
        notes.append(f"Left out: {counted(scores.skipped, 'benchmark')} that some rival never ran.")
    if ranked["within_noise"][1] and scores.whole.all():
        notes.append(MORE_TRIALS)
    elif not ranked["p"][1] < selection.alpha and scores.points.shape[1] > 1:
        notes.append(
            f"{names[0]} does not beat {names[1]} on enough benchmarks to say that it would on "
            "others like them. Run more benchmarks."
        )
    return notes + size_notes(selection)
