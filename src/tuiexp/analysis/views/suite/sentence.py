"""The suite view's sentence and notes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiexp.analysis.compute.penalty import penalty_of
from tuiexp.analysis.formatting.notes import MORE_TRIALS, floor_notes, loss_notes, size_notes
from tuiexp.analysis.views.suite.scores import SuiteScores
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.ranking import WON
from tuiexp.comparison.sentence import verdict_sentence
from tuiexp.comparison.verdicts import UNDECIDED
from tuiexp.design.roles import MIN_INSTANCES
from tuiexp.options import option
from tuiexp.text import counted, listing


def suite_sentence(scores: SuiteScores, ranked: Mapping[str, Any], over: Comparison | None) -> str:
    """The engine's verdict over a sample of benchmarks, or else the ranking on just these."""
    if over:
        return verdict_sentence(scores.comparison, over, _other_ranking(scores, ranked, over))
    return _ranking(scores, ranked)


def _other_ranking(scores: SuiteScores, ranked: Mapping[str, Any], over: Comparison) -> list[str]:
    """The table's own first rival, where the ratio names another or none."""
    (standing,) = over.standings
    first = int(scores.order[0])
    if standing.kind != WON:
        if not (scores.by_penalty and ranked["par"][0] < ranked["par"][1]):
            return []
        par = f"{scores.penalty_name}, {scores.selection.indicator.show(ranked['par'][0])}"
        return [f"on just these instances {scores.rivals.names[first]} has the best {par}"]
    if first in over.rivals.rival[standing.leaders]:
        return []
    key, name = "mean", f"{scores.mean_name} mean"
    if scores.by_penalty:
        key, name = "par", scores.penalty_name
    elif not scores.complete.all():
        return []
    place = scores.order.tolist().index(over.rivals.rival[standing.leaders[0]])
    best, winners = (scores.selection.indicator.show(ranked[key][row]) for row in (0, place))
    return [f"{scores.rivals.names[first]} has the better {name}, {best} against {winners}"]


def _ranking(scores: SuiteScores, ranked: Mapping[str, Any]) -> str:
    indicator, (first, second, *_) = scores.selection.indicator, scores.ranked_names
    count, done = scores.points.shape[1], ranked["finished"]
    finishing = f"finishing {done[0]:,} of {counted(count, 'benchmark')}"
    if scores.by_penalty:
        best, next_best = (indicator.show(value) for value in ranked["par"][:2])
        par = scores.penalty_name
        if ranked["par"][0] == ranked["par"][1]:
            return f"Undecided: {first} and {second} tie, with a {par} of {best}."
        margin = scores.comparison.estimates.margin
        if ranked["par"][1] - ranked["par"][0] <= margin.at(ranked["par"][0]):
            return (
                f"Undecided: {first} has a {par} of {best} and {second} of {next_best}, which is "
                f"within the margin of {margin.describe(indicator.unit)}."
            )
        return f"{first} leads, {finishing} with a {par} of {best}; {second} has {next_best}."
    least, then = scores.unfinished[scores.order[:2]]
    if least < then:
        return f"{first} leads by {finishing}; {second} finishes {done[1]:,}."
    if not scores.common.size:
        return f"Undecided: {first} and {second} finish equally often, and no benchmark is common."
    over = f"On just these {counted(scores.common.shape[1], 'benchmark')}"
    if not scores.complete.all():
        over += " that all finished"
    subject = f"{'highest' if scores.higher_wins else 'lowest'} {scores.mean_name} mean"
    best, next_best = (indicator.show(value) for value in ranked["mean"][:2])
    if ranked["mean"][0] == ranked["mean"][1]:
        tied = scores.ranked_names[: np.count_nonzero(ranked["mean"] == ranked["mean"][0])]
        return f"{over}, {listing(tied)} tie for the {subject} of {indicator.name}, {best}."
    if ranked["within_noise"][1]:
        close = [
            n for n, near in zip(scores.ranked_names, ranked["within_noise"], strict=True) if near
        ]
        return (
            f"Undecided: {first} has the {subject} of {indicator.name}, {best}, but can't be told "
            f"apart from {listing(close)}."
        )
    text = f"{over}, {first} has the {subject} of {indicator.name}, {best}"
    return f"{text}; {second} is next with {next_best}."


def suite_notes(
    scores: SuiteScores, ranked: Mapping[str, Any], over: Comparison | None
) -> list[str]:
    selection, names = scores.selection, scores.ranked_names
    k = f"{penalty_of(selection):g}"
    rule = "the share of trials that finished"
    if scores.by_penalty:
        rule = f"PAR{k}: the mean time, with each of those trials counted as {k} time limits"
    notes = floor_notes(selection) + loss_notes(selection, f"Rivals are ranked by {rule}.")
    notes += filter(None, [scores.comparison.estimates.margin_note])
    sign = -1 if scores.higher_wins else 1
    own, geometric = sign * ranked["mean"], sign * ranked["geometric_mean"]
    order = np.argsort(own, kind="stable")
    falls = np.diff(geometric[order]) < -1e-9 * np.abs(geometric[order][1:])
    turns = np.flatnonzero(falls & (np.diff(own[order]) > 0))
    if len(turns) and not scores.by_penalty:
        ahead, behind = order[turns[0]], order[turns[0] + 1 :]
        favoured = names[behind[geometric[behind].argmin()]]
        total = "the total" if scores.kind == "count" else "total time"
        notes.append(
            f"The geometric mean disagrees with {total}: it puts {favoured} ahead of "
            f"{names[ahead]}. It weights every benchmark alike, while the total follows the "
            "largest. Say which you report."
        )
    if selection.indicator.better is None and selection.request.text("kind") not in (
        "time",
        "rate",
    ):
        notes.append(
            f"Which way {selection.indicator.name} is better isn't known, so the lowest ranks "
            f"first. Say which with {option('better')}."
        )
    if scores.skipped:
        notes.append(f"Left out: {counted(scores.skipped, 'benchmark')} that some rival never ran.")
    if over:
        if any(standing.kind == UNDECIDED for standing in over.standings):
            notes.append("More instances would narrow the ratios, and so may more trials.")
        return notes
    if ranked["within_noise"][1] and scores.complete.all() and selection.means.variance.any():
        notes.append(MORE_TRIALS)
    notes.append(
        f"The ranking concerns just these benchmarks. A claim about others like them needs "
        f"{MIN_INSTANCES} or more, with means above zero."
    )
    return notes + size_notes(selection)
