"""The suite view's first table: the rivals in rank, with their scores, means and speedups."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from tuiexp.analysis.answer import Column, Table
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.views.suite.scores import SuiteScores
from tuiexp.comparison.instances import row_means
from tuiexp.comparison.score import Mean, from_scale, to_scale
from tuiexp.comparison.verdicts import TOO_FEW
from tuiexp.stats.estimate import Floats
from tuiexp.stats.ratios import inverted
from tuiexp.stats.significance import holm, sign_p
from tuiexp.text import label


def ranked_fields(scores: SuiteScores, base: int) -> dict[str, Any]:
    """Each field has a value for each rival, in rank. `base` is the baseline's row."""
    table, ranking, count = scores.table, scores.ranking, scores.table.shape[0]
    mean, name = scores.mean(scores.mean_name), scores.mean_name
    noise = scores.noise(np.arange(count)[:, None], np.ones(1), scores.common)
    half, scaled = noise.half_width(scores.selection.alpha), to_scale(mean, name)
    if name == "harmonic":  # an interval of the reciprocal that holds 0 has no ends
        half[half >= -scaled] = np.nan
    ratios = _ratios_over_instances(scores, base) if table.is_sample else _ratios(scores, base)
    speedup, low, high = ratios if scores.score.sign < 0 else inverted(ratios)
    fields = {
        "rank": ranking.rank if ranking.indicator.better else np.full(count, None),
        "score": ranking.score,
        "benchmarks": table.counted.sum(axis=1),
        "finished": (table.finished & table.counted).sum(axis=1),
        "wins": scores.wins,
        "par": row_means(scores.par, table.counted),
        "mean_kind": np.full(count, name),
        "mean": mean,
        "ci_low": from_scale(scaled - half, name),
        "ci_high": from_scale(scaled + half, name),
        "total": scores.mean("arithmetic") * scores.common.sum(),
        **{f"{kind}_mean": scores.mean(kind) for kind in get_args(Mean)},
        "speedup": speedup,
        "speedup_low": low,
        "speedup_high": high,
        "relative_change": speedup - 1,
        **_against_first(scores),
    }
    return {field: values[scores.order] for field, values in fields.items()}


def _ratios_over_instances(scores: SuiteScores, base: int) -> Floats:
    """Three rows: the geometric mean of each rival's ratios to the baseline, and its interval."""
    with_base = replace(scores.comparison, baseline=int(scores.rivals.rival[base]))
    ratios = np.full((3, scores.table.shape[0]), np.nan)
    ratios[0, base], ratios[:, with_base.pairs.a] = 1, with_base.verdicts.ratio
    return ratios


def _ratios(scores: SuiteScores, base: int) -> Floats:
    """Three rows: each mean over the baseline's, with an interval for the trials' noise alone."""
    mean, rows = scores.mean(scores.mean_name), np.arange(scores.table.shape[0])
    ratio = np.where((mean > 0) & (mean[base] > 0), mean / mean[base], np.nan)
    # The slope of the log of the mean, against the scale on which it is averaged.
    slope = {"arithmetic": 1 / mean, "harmonic": mean, "geometric": mean**0}[scores.mean_name]
    pairs = np.column_stack([rows, np.full(len(rows), base)])
    noise = scores.noise(pairs, slope[pairs] * np.array([1, -1]), scores.common)
    reach = np.exp(np.where(rows == base, np.nan, noise.half_width(scores.selection.alpha)))
    return np.array([ratio, ratio / reach, ratio * reach])


def _against_first(scores: SuiteScores) -> dict[str, Any]:
    """Each rival's test against the first in rank. On too few instances, p is a sign test's."""
    verdicts, first, count = scores.comparison.verdicts, scores.order[0], scores.table.shape[0]
    pairs = np.flatnonzero((verdicts.a == first) | (verdicts.b == first))
    others = verdicts.a[pairs] + verdicts.b[pairs] - first
    p, advantage, close = np.full(count, np.nan), np.zeros(count), np.zeros(count, bool)
    gaps = scores.score.sign * np.nan_to_num(scores.comparison.pairs.difference.mean[pairs])
    p[others] = verdicts.p[pairs]
    advantage[others] = np.where(verdicts.a[pairs] == first, gaps, -gaps)
    close[others] = (verdicts.winner[pairs] < 0) & scores.ranking.may_win[others]
    if not scores.table.is_sample:
        places = scores.places
        won, lost = (places < places[first]).sum(axis=1), (places > places[first]).sum(axis=1)
        p[others], advantage = holm(sign_p(np.maximum(won, lost), won + lost)[others]), won - lost
        close[others] &= verdicts.reason[pairs] != TOO_FEW  # no noise is known
        close[others] |= scores.within_margin[others]
    levels = np.array(scores.rivals.levels_of(np.arange(count)), object)
    favoured = np.where(advantage > 0, levels, levels[first])
    return {
        "p": p,
        "within_noise": close,
        "p_favours": np.where(advantage, favoured, np.array(None)),
    }


def ranking_table(scores: SuiteScores, ranked: Mapping[str, Any], base: int) -> Table:
    points = scores.points[scores.order, scores.shared.argmax()]
    columns = _columns(scores, ranked, base)
    fields = {**ranked, tables.MAY_BE_BEST: scores.may_be_best}
    return tables.table_by_levels(scores.selection, points, scores.rivals.factors, fields, columns)


def _columns(scores: SuiteScores, ranked: Mapping[str, Any], base: int) -> list[Column]:
    selection, indicator = scores.selection, scores.selection.indicator
    unit, confidence, sampled = indicator.unit, f"{selection.confidence} CI", scores.table.is_sample
    columns = []

    def add(column: Column, key: str, *, highest: bool = scores.score.sign < 0) -> None:
        among = scores.may_be_best
        columns.append(tables.with_best(column, key, ranked[key], among, highest=highest))

    if scores.shows_losses or scores.score.kind == "solved":
        add(tables.share("finished", "finished", "benchmarks"), "finished", highest=True)
    own_score = scores.shows_losses or scores.score_heading != "mean"
    if own_score and scores.score.kind != "solved":
        score = tables.numbers(scores.score_heading, "score", unit=scores.score_unit)
        add(score, "score", highest=scores.score.highest_first)
    title, noisy = "common mean" if scores.shows_losses else "mean", np.isfinite(ranked["ci_low"])
    if sampled or not noisy.any():
        add(tables.numbers(title, "mean", 2 * own_score, unit), "mean")
    else:
        add(replace(tables.estimates(title, "mean", unit), spare=2 * own_score), "mean")
        title = "CI of mean" if selection.request.by else confidence  # others may be of speedups
        columns.append(tables.intervals(title, unit, 3, symmetric=True))
    if scores.mean_name == "arithmetic":
        add(tables.numbers("total", "total", 6, unit), "total")
    if "geometric" not in (scores.mean_name, scores.score.kind):
        geometric = tables.numbers("geometric", "geometric_mean", 5 if sampled else 2, unit)
        add(geometric, "geometric_mean")
    baseline = label(scores.rivals.levels_of(np.array([base]))[0])[:12]
    title = f"{gain_word(scores)} over {baseline}" if indicator.better else f"{baseline} / this"
    columns.append(tables.decimals(title, "speedup", 0 if sampled else 1, "#.3g"))
    if sampled:
        columns.append(tables.intervals(confidence, spare=1, stem="speedup"))

    def p(row: Mapping[str, Any]) -> str:
        word = "ahead" if indicator.better else "lower"
        direction = "" if row["p_favours"] is None else f" ({label(row['p_favours'])[:16]} {word})"
        return tables.p_text(row["p"]) + direction

    add(tables.numbers(scores.wins_title, "wins", 3), "wins", highest=True)
    return [*columns, Column("p vs first row", p, False, 4)]


def gain_word(scores: SuiteScores) -> str:
    indicator = scores.selection.indicator
    return "speedup" if indicator.timed else "gain" if indicator.better else "ratio"
