"""The suite view's answer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Column
from tuiexp.analysis.compute.comparisons import baseline_of
from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.suite.plots import suite_plots
from tuiexp.analysis.views.suite.scores import SuiteScores, suite_scores
from tuiexp.analysis.views.suite.sentence import suite_notes, suite_sentence
from tuiexp.analysis.views.suite.virtual_best import scores_by, virtual_best_table
from tuiexp.comparison.engine import Comparison
from tuiexp.design.model import Value
from tuiexp.errors import input_error
from tuiexp.stats.estimate import Floats
from tuiexp.stats.significance import holm, sign_p
from tuiexp.store.trials import Trials
from tuiexp.text import counted, label


def answer(trials: Trials, request: Request) -> Answer:
    selection = select_trials(trials, request)
    scores = suite_scores(selection)
    if not (scores.complete.any() or request.by):  # a subset that is too hard stays in sight
        what = (
            f"no rival finished any benchmark: {selection.losses() or 'there are too few trials'}"
        )
        raise input_error("", what, selection.remedies() or "Run more trials.")
    if scores.kind != "time" or scores.higher_wins:
        selection.refuse("penalty", "only times are penalised")
    base, over = baseline_of(selection, scores.rivals) or 0, scores.over_benchmarks()
    fields = _fields(scores, base)
    if over:
        fields |= _over_instances(scores, over, base)
    ranked = {name: values[scores.order] for name, values in fields.items()}
    points, columns = (
        scores.points[scores.order, 0],
        _columns(scores, fields, base, sampled=bool(over)),
    )
    return Answer(
        suite_sentence(scores, ranked, over),
        _method(scores, sampled=bool(over)),
        tables.table_by_levels(selection, points, scores.rivals.factors, ranked, columns),
        suite_plots(scores, ranked),
        tuple(suite_notes(scores, ranked, over)),
        (virtual_best_table(scores),),
    )


def overview(
    name: str, trials: Trials, request: Request, subsets: Mapping[Value, Answer], joined: Answer
) -> Answer:
    """The subsets' joined answer, with a table and a plot that set their scores side by side."""
    table, plot = scores_by(name, suite_scores(select_trials(trials, request)), subsets)
    return replace(joined, plots=(plot, *joined.plots), more_tables=(*joined.more_tables, table))


def _fields(scores: SuiteScores, base: int) -> dict[str, Any]:
    """A value for each rival. Intervals cover the trials' noise on just these benchmarks."""
    alpha, score, (rivals, count) = scores.selection.alpha, scores.score, scores.points.shape
    each, leader = np.arange(rivals), scores.order[0]
    half = scores.noise(each[:, None], np.ones((rivals, 1))).half_width(alpha)
    with_base, with_leader = (np.column_stack([each, np.full(rivals, b)]) for b in (base, leader))
    ratio = np.where((score > 0) & (score[base] > 0), score / score[base], np.nan)
    speedup = ratio if scores.higher_wins else 1 / ratio
    log_reach = scores.noise(with_base, [1, -1] / score[with_base]).half_width(alpha)
    reach = np.exp(np.where(each == base, np.nan, log_reach))
    gap_reach = scores.noise(with_leader, np.array([1.0, -1.0])).half_width(alpha / (rivals - 1))
    gap_reach, estimates = np.fmax(gap_reach, 0), scores.comparison.estimates
    if estimates.margin_note:  # the machine's change of speed is noise too
        gap_reach += estimates.margin.at(np.minimum(score, score[leader]))
    losses, others = scores.losses, each != leader
    won, lost = (losses < losses[leader]).sum(axis=1), (losses > losses[leader]).sum(axis=1)
    p = np.full(rivals, np.nan)
    p[others] = holm(sign_p(np.maximum(won, lost), won + lost)[others])
    return {
        "rank": np.argsort(scores.order) + 1,
        "benchmarks": np.full(rivals, count),
        "finished": scores.complete.sum(axis=1),
        "wins": scores.wins,
        "par": scores.penalised.mean(axis=1),
        "mean_kind": np.full(rivals, scores.mean_name),
        "mean": score,
        "ci_low": score - half,
        "ci_high": score + half,
        "total": scores.mean("arithmetic") * scores.common.shape[1],
        **{f"{name}_mean": scores.mean(name) for name in ("arithmetic", "harmonic", "geometric")},
        **_speedups(np.array([speedup, speedup / reach, speedup * reach])),
        "p": p,
        "within_noise": others & (np.abs(score - score[leader]) <= gap_reach),
        "p_favours": _favoured(scores, won - lost),
    }


def _over_instances(scores: SuiteScores, over: Comparison, base: int) -> dict[str, Any]:
    """The fields that change where the benchmarks are enough to stand for others like them."""
    count, leader = len(scores.rivals.names), int(scores.order[0])
    ratio, with_base = np.full((3, count), np.nan), replace(over, baseline=base)
    ratio[0, base] = 1
    ratio[:, over.rivals.rival[with_base.pairs.a]] = with_base.verdicts.ratio
    with_leader = replace(over, baseline=leader)
    others, gaps = over.rivals.rival[with_leader.pairs.a], with_leader.pairs.difference.mean
    p, advantage, close = np.full(count, np.nan), np.zeros(count), np.zeros(count, bool)
    p[others], close[others] = with_leader.verdicts.p, with_leader.verdicts.winner < 0
    advantage[others] = np.nan_to_num(gaps if scores.higher_wins else -gaps)
    return {
        **_speedups(ratio if scores.higher_wins else 1 / ratio[[0, 2, 1]]),
        "p": p,
        "within_noise": close,
        "p_favours": _favoured(scores, advantage),
    }


def _speedups(marks: Floats) -> dict[str, Floats]:
    speedup, low, high = marks
    return {
        "speedup": speedup,
        "speedup_low": low,
        "speedup_high": high,
        "relative_change": speedup - 1,
    }


def _favoured(scores: SuiteScores, advantage: Any) -> Any:
    """For each rival's test against the first in rank, the one that it points to."""
    levels = np.array(scores.rivals.levels, object)
    favoured = np.where(advantage > 0, levels, levels[scores.order[0]])
    return np.where(advantage == 0, np.array(None), favoured)


def _columns(
    scores: SuiteScores, fields: Mapping[str, Any], base: int, *, sampled: bool
) -> list[Column]:
    selection, unit = scores.selection, scores.selection.indicator.unit
    whole, confidence = not scores.shows_losses, f"{selection.confidence} CI"
    columns = []

    def add(column: Column, key: str, *, highest: bool = scores.higher_wins) -> None:
        columns.append(tables.with_best(column, key, fields[key], highest=highest))

    if not whole:
        finished = Column("finished", lambda row: f"{row['finished']:,}/{row['benchmarks']:,}")
        add(finished, "finished", highest=True)
    if scores.shows_penalty:
        add(tables.numbers(scores.penalty_name, "par", unit=unit), "par")
    mean = tables.estimates("mean" if whole else "common mean", "mean", unit)
    if sampled or selection.means.df.max() <= 0:  # no interval stands beside it
        mean = replace(mean, plain=("mean", unit))
    add(replace(mean, spare=2) if scores.shows_penalty else mean, "mean")
    if selection.means.df.max() > 0 and not sampled:
        title = "CI of mean" if selection.request.by else confidence  # others may be of speedups
        columns.append(tables.intervals(title, unit, 3, symmetric=True))
    if scores.mean_name == "arithmetic":
        add(tables.numbers("total", "total", 6, unit), "total")
    if scores.kind != "ratio":
        add(
            tables.numbers("geometric", "geometric_mean", 5 if sampled else 2, unit),
            "geometric_mean",
        )
    title = f"{_gain(scores)} over {label(scores.rivals.levels[base])[:12]}"
    add(tables.decimals(title, "speedup", 0 if sampled else 1, "#.3g"), "speedup", highest=True)
    if sampled:
        columns.append(tables.intervals(confidence, spare=1, stem="speedup"))

    def p(row: Mapping[str, Any]) -> str:
        direction = "" if row["p_favours"] is None else f" ({label(row['p_favours'])[:16]} ahead)"
        return tables.p_text(row["p"]) + direction

    add(tables.numbers("wins", "wins", 3), "wins", highest=True)
    return [*columns, Column("p vs first row", p, False, 4)]


def _method(scores: SuiteScores, *, sampled: bool) -> str:
    over = counted(scores.points.shape[1], "benchmark")
    if not scores.complete.all():
        over = f"the {scores.common.shape[1]:,} of {over} that every rival finished"
    method = f"The {scores.mean_name} mean, as suits a {scores.kind}, over {over}."
    if sampled:
        capped = "" if scores.complete.all() else ", with unfinished trials at the time limit"
        return (
            f"{method} The {_gain(scores)} is the geometric mean of the benchmarks' ratios"
            f"{capped}. Its interval, and the Holm-adjusted p against the first row, come from t "
            "tests on their logs"
        )
    if scores.selection.means.df.max() > 0:
        method += " Intervals cover only the trials' noise."
    return f"{method} p is from a Holm-adjusted sign test against the first row"


def _gain(scores: SuiteScores) -> str:
    return "speedup" if scores.kind in ("time", "rate") else "gain"
