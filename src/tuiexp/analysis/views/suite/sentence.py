"""The suite view's sentence, method and notes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiexp.analysis.formatting.notes import MORE_TRIALS, floor_notes, loss_notes, size_notes
from tuiexp.analysis.formatting.verdicts import MORE_INSTANCES, direction_notes, score_method
from tuiexp.analysis.views.suite.ranking_table import gain_word
from tuiexp.analysis.views.suite.scores import SuiteScores
from tuiexp.comparison.sentence import failures, verdict_sentence
from tuiexp.comparison.verdicts import EQUIVALENT, TIE, UNDECIDED
from tuiexp.design.roles import MIN_INSTANCES
from tuiexp.options import option
from tuiexp.text import counted, listing, quantity


def suite_sentence(scores: SuiteScores, ranked: Mapping[str, Any]) -> str:
    """The engine's verdict over a sample of benchmarks, or else the ranking on just these."""
    if scores.table.is_sample:
        return verdict_sentence(scores.by_point, scores.comparison)
    parts = [_on_just_these(scores, ranked), *_flattered(scores, ranked)]
    return f"{'; '.join([*parts, *failures(scores.comparison)])}."


def _on_just_these(scores: SuiteScores, ranked: Mapping[str, Any]) -> str:
    ranking, names, order = scores.ranking, scores.ranked_names, scores.order
    (first, second, *_), done, count = names, ranked["finished"], int(ranked["benchmarks"][0])
    best, next_best = (quantity(value, scores.score_unit) for value in ranked["score"][:2])
    finishing = f"{first} comes first, finishing {done[0]:,} of {counted(count, 'benchmark')}"
    if not ranking.may_win.any():
        return f"Undecided: every rival has unfinished trials, so none can win; {finishing}"
    if not ranking.may_win[order[1]]:
        return f"{finishing}; {second} finishes {done[1]:,} and can't win"
    over = f"On just these {count:,} benchmarks" if count > 1 else "On just this benchmark"
    title = scores.score_title
    if title.endswith("mean"):
        title += f" of {scores.selection.indicator.name}"
    subject = f"{'highest' if scores.score.highest_first else 'lowest'} {title}"
    if (tied := np.count_nonzero(ranking.rank == 1)) > 1:
        place = f"the {subject}" if ranking.may_win.all() else f"first place, by the {title}"
        return f"{over}, {listing(names[:tied])} tie for {place}, {best}"
    close = [name for name, near in zip(names, ranked["within_noise"], strict=True) if near]
    margin = scores.comparison.estimates.margin.describe(scores.selection.indicator.unit)
    within = f"within the margin of {margin}: it is {best} for {first} and {next_best} for {second}"
    on_each = {standing.kind for standing in scores.by_point.standings}
    if scores.comparison.standings[0].kind == EQUIVALENT and on_each <= {EQUIVALENT, TIE}:
        return f"{over}, {listing([first, *close])} are equivalent. The {title} is {within}"
    if scores.within_margin[order[1]]:
        return f"Undecided: the difference in the {title} is {within}"
    lead = f"{first} has the {subject}, {best}"
    if not ranking.may_win.all():
        lead = f"{first} comes first of those that can win, and its {title} is {best}"
    if close:
        return f"Undecided: {lead}, but can't be told apart from {listing(close)}"
    text = f"{over}, {lead}; {second} is next with {next_best}"
    ahead = np.count_nonzero(scores.places[order[1]] < scores.places[order[0]])
    return f"{text}, and is ahead of it on {ahead:,} of them" if ahead else text


def _flattered(scores: SuiteScores, ranked: Mapping[str, Any]) -> list[str]:
    """A rival that can't win, if it has the best mean on the benchmarks that all finished."""
    place = int(np.argmin(scores.score.sign * ranked["mean"]))
    if scores.ranking.may_win[scores.order[place]] or ranked["mean"][place] == ranked["mean"][0]:
        return []
    if not scores.common.any():
        return []
    word, mean = "highest" if scores.score.sign < 0 else "lowest", ranked["mean"][place]
    own = (
        f"{scores.ranked_names[place]} has the {word} mean, {scores.selection.indicator.show(mean)}"
    )
    return [f"on the {scores.common.sum():,} that all finished, {own}"]


def suite_method(scores: SuiteScores, ranked: Mapping[str, Any]) -> str:
    shared, kind = int(scores.shared.sum()), scores.selection.indicator.kind
    over = counted(shared, "benchmark")
    method = f"The score is the {scores.score_title} over {over}."
    if scores.score_heading == "mean" and scores.finished.all():
        method = f"The {scores.mean_name} mean, as suits a {kind}, over {over}."
    elif not scores.finished.all():
        method += f" The common mean is over the {scores.common.sum():,} that every rival finished."
    if scores.table.is_sample:
        method += f" The {gain_word(scores)} is the geometric mean of the benchmarks' ratios"
        if scores.score.limit and not scores.finished.all():
            method += ", with unfinished trials at the time limit"
        subject = "The verdict, and the Holm-adjusted p against the first row,"
        return f"{method}. {subject} come from {score_method(scores.comparison)}"
    if np.isfinite(ranked["ci_low"]).any():
        method += " Intervals cover only the trials' noise."
    return f"{method} p is from a Holm-adjusted sign test against the first row"


def suite_notes(scores: SuiteScores, ranked: Mapping[str, Any]) -> list[str]:
    selection = scores.selection
    notes = floor_notes(selection) + loss_notes(selection, _rule_for_losses(scores))
    notes += filter(None, [scores.by_point.estimates.margin_note])
    notes += _geometric_notes(scores, ranked)
    notes += direction_notes(selection.indicator, "no rival is the best, and the lowest is first")
    if skipped := int((~scores.shared & scores.table.ran.any(axis=0)).sum()):
        lead = "Left out of the plots" if scores.ranking.shortfall.any() else "Left out"
        notes.append(f"{lead}: {counted(skipped, 'benchmark')} that some rival never ran.")
    undecided = scores.comparison.standings[0].kind == UNDECIDED
    if scores.table.is_sample:
        return [*notes, MORE_INSTANCES] if undecided else notes
    if undecided and ranked["within_noise"][1] and selection.means.variance.any():
        notes.append(MORE_TRIALS)
    notes.append(
        "The ranking concerns just these benchmarks. A claim about others like them needs "
        f"{MIN_INSTANCES} or more instances, and there are {scores.table.count}."
    )
    return notes + size_notes(selection)


def _rule_for_losses(scores: SuiteScores) -> str:
    score = scores.score
    if score.kind == "par":
        charge = f"each of those trials counted as {score.penalty:g} time limits"
        return f"Rivals are ranked by {score.title}: the mean time, with {charge}."
    if score.kind in ("solved", "rank"):
        return f"Rivals are ranked by the {score.title}, in which those trials count as the worst."
    if score.limit:
        return "Each of those trials counts as the time limit."
    others = f"{option('score')} solved or rank"
    return f"A rival with such trials can't win by a mean, and stands last. It can by {others}."


def _geometric_notes(scores: SuiteScores, ranked: Mapping[str, Any]) -> list[str]:
    own, geometric = (scores.score.sign * ranked[key] for key in ("mean", "geometric_mean"))
    order, names = np.argsort(own, kind="stable"), scores.ranked_names
    falls = np.diff(geometric[order]) < -1e-9 * np.abs(geometric[order][1:])
    turns = np.flatnonzero(falls & (np.diff(own[order]) > 0))
    if not len(turns) or scores.score_heading != "mean":
        return []
    ahead, behind = order[turns[0]], order[turns[0] + 1 :]
    favoured = names[behind[geometric[behind].argmin()]]
    total = "total time" if scores.selection.indicator.timed else "the total"
    return [
        f"The geometric mean disagrees with {total}: it puts {favoured} ahead of {names[ahead]}. "
        "It weights every benchmark alike, while the total follows the largest. Say which you "
        f"report, with {option('score')}."
    ]
