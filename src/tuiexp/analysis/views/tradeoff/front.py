"""Who beats whom on two indicators, by the verdicts of the comparison engine."""

from dataclasses import dataclass, replace

import numpy as np

from tuiexp.analysis.compute.comparisons import comparison_of
from tuiexp.analysis.compute.selection import Selection
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.verdicts import EQUIVALENT, TIE
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.stats.estimate import Estimate, Floats, equal_but_for_rounding

FRONT, DOMINATED, UNDECIDED, UNFINISHED = "on the front", "dominated", "undecided", "unfinished"
MAX_PAIRS = 50_000


@dataclass(frozen=True)
class Measure:
    """One of the two indicators, for each rival at each setting. Instances are pooled."""

    selection: Selection
    comparison: Comparison
    title: str
    unit: str
    marks: Floats
    """Three rows: the mean or, over instances, the score; and the ends of its interval."""


def measure_of(selection: Selection) -> Measure:
    selection.require_values()
    comparison, indicator = comparison_of(selection), selection.indicator
    if table := comparison.instances:
        comparison = comparison.over(table)
    if (count := comparison.rivals.pair_count) > MAX_PAIRS:
        what = f"there are {count:,} pairs of rivals, and the limit is {MAX_PAIRS:,}"
        raise input_error("", what, f"Choose some points with {option('where')}.")
    comparison = replace(comparison, baseline=None, every_pair=True)
    if not table:
        marks = np.array([selection.means.mean, *selection.means.interval(selection.alpha)])
        return Measure(selection, comparison, indicator.name, indicator.unit, marks)
    # The instance is the independent unit, and the interval is on the score's own scale.
    costs = np.ma.masked_invalid(
        table.by_instance(table.costs, table.counted & ~np.isnan(table.costs))
    )
    counts, variances = costs.count(axis=1), costs.var(axis=1, ddof=1).filled(np.nan)
    means = Estimate(counts, table.ranking.cost, variances, counts - 1)
    ends = np.sort(table.score.value(np.array(means.interval(selection.alpha)), counts), axis=0)
    title = (
        indicator.name
        if table.score.kind == "arithmetic"
        else f"{table.score.title} of {indicator.name}"
    )
    return Measure(
        selection,
        comparison,
        title,
        table.score.unit(indicator),
        np.array([table.ranking.score, *ends]),
    )


@dataclass(frozen=True)
class Front:
    """How each rival stands at its setting. Each list has an entry for each point."""

    standing: list[str]
    """FRONT, DOMINATED, UNFINISHED, or UNDECIDED if it is behind on both but not shown to be."""
    dominated_by: list[list[int]]


def front_of(first: Measure, second: Measure) -> Front:
    """A rival dominates another if it wins on one indicator, and wins or ties on the other."""
    one, other = first.comparison, second.comparison
    pairs, count = one.pairs, len(one.rivals.points)
    valid = one.ranking.may_win & other.ranking.may_win
    valid &= np.isfinite(one.ranking.cost + other.ranking.cost)
    dominated_by: list[list[int]] = [[] for _ in range(count)]
    behind = np.zeros(count, bool)
    for a, b in ((pairs.a, pairs.b), (pairs.b, pairs.a)):
        wins = np.array([side.verdicts.winner == a for side in (one, other)])
        level = np.array([_level(side) for side in (one, other)])
        for pair in np.flatnonzero(valid[a] & _dominates(wins, level)):
            dominated_by[b[pair]].append(int(a[pair]))
        costs = np.array([one.ranking.cost, other.ranking.cost])
        equal = level | equal_but_for_rounding(costs[:, a], costs[:, b])
        behind[b[valid[a] & _dominates((costs[:, a] < costs[:, b]) & ~equal, equal)]] = True
    beaten = np.array(list(map(bool, dominated_by)))
    standing = np.select([beaten, ~valid, behind], [DOMINATED, UNFINISHED, UNDECIDED], FRONT)
    return Front(standing.tolist(), list(map(sorted, dominated_by)))


def _level(comparison: Comparison) -> Flags:
    """For each pair, whether the rivals are shown to tie, or to be within the margin."""
    verdicts = comparison.verdicts
    return np.array((verdicts.verdict == EQUIVALENT) | (verdicts.reason == TIE))


def _dominates(ahead: Flags, level: Flags) -> Flags:
    """From a row for each of the two indicators."""
    return np.array((ahead | level).all(axis=0) & ahead.any(axis=0))
