"""The critical-difference diagram: mean ranks, with a bar for rivals that no test tells apart."""

import numpy as np

from tuiexp.analysis.answer import GREY, Axis, Plot, Series
from tuiexp.analysis.formatting.plots import MAX_CATEGORIES
from tuiexp.analysis.views.suite.scores import SuiteScores
from tuiexp.stats.groups import Indexes


def critical_difference_plot(scores: SuiteScores) -> Plot:
    """A line for each rival, best at the top. A bar runs from the first of a group to its last."""
    able = scores.order[scores.ranking.may_win[scores.order]]
    order = able[:MAX_CATEGORIES]
    ranks, lines = scores.ranking.score[order].tolist(), range(len(order) - 1, -1, -1)
    bars = (
        Series("", [ranks[first], ranks[last]], [lines[first]] * 2, style="curve", number=GREY)
        for first, last in undivided_groups(scores, order)
    )
    marks = Series("", ranks, lines, style="points", number=0)
    title = "Mean ranks; a bar spans rivals not shown to differ"
    if len(order) < len(able):
        title += f" (the first {len(order)})"
    names = tuple(scores.rivals.name(row) for row in order[::-1].tolist())
    return Plot(title, Axis("mean rank"), Axis("", categories=names), (*bars, marks), name="ranks")


def undivided_groups(scores: SuiteScores, order: Indexes) -> list[tuple[int, int]]:
    """The first and last place of each longest run of rivals in which none has beaten another."""
    verdicts, count = scores.comparison.verdicts, scores.table.shape[0]
    differ = np.zeros((count, count), bool)
    differ[verdicts.a, verdicts.b] = differ[verdicts.b, verdicts.a] = verdicts.winner >= 0
    differ, groups, last = differ[np.ix_(order, order)], list[tuple[int, int]](), 0
    for first in range(len(order)):
        last = max(last, first)
        reached = last
        while last + 1 < len(order) and not differ[first : last + 1, last + 1].any():
            last += 1
        if last > reached:
            groups.append((first, last))
    return groups
