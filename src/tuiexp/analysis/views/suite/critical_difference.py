"""The critical-difference diagram: mean ranks, with a bar for rivals that no test tells apart."""

import numpy as np

from tuiexp.analysis.answer import GREY, Axis, Plot, Series
from tuiexp.analysis.formatting.plots import MAX_CATEGORIES
from tuiexp.analysis.views.suite.scores import SuiteScores
from tuiexp.text import counted


def critical_difference_plot(scores: SuiteScores) -> Plot:
    """A line for each rival, best at the top, and under it the bar of any group that it starts."""
    order = scores.order[scores.ranking.may_win[scores.order]][:MAX_CATEGORIES]
    ranks, groups = scores.ranking.score[order].tolist(), dict(undivided_groups(scores, order))
    names, marks, bars = list[str](), [], []
    for place, row in enumerate(order.tolist()):
        marks.append(len(names))
        names.append(scores.rivals.name(row))
        if place in groups:
            bars.append((len(names), [ranks[place], ranks[groups[place]]]))
            names.append(f"(group of {groups[place] - place + 1})")
    top = len(names) - 1
    series = [Series("", ends, [top - line] * 2, style="curve", number=GREY) for line, ends in bars]
    series.append(Series("", ranks, [top - line for line in marks], style="points"))
    over = counted(scores.table.count, "instance")
    title = f"Mean ranks over {over}; no two on a bar are shown to differ"
    axes = Axis("mean rank"), Axis("", categories=tuple(reversed(names)))
    return Plot(title, *axes, tuple(series), name="ranks")


def undivided_groups(scores: SuiteScores, order: np.ndarray) -> list[tuple[int, int]]:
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
