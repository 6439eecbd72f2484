"""Who is still in a race for the best, and which comparisons more trials could still settle."""

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.verdicts import ON_ROUNDS


def unsettled(comparison: Comparison) -> Flags:
    """For each pair, whether it needs more trials.

    Winning the rounds settles it only once the means' intervals have parted too, since rare bad
    trials may yet give the loser of most rounds the better mean.
    """
    verdicts = comparison.verdicts
    a, b = verdicts.a, verdicts.b
    low, high = comparison.estimates.points.capped.interval()
    parted = (high[a] < low[b]) | (high[b] < low[a])
    return np.array(verdicts.open | ((verdicts.basis == ON_ROUNDS) & ~parted & ~verdicts.constant))


def unbeaten(comparison: Comparison) -> Flags:
    """For each point, whether it can still win: nobody has beaten it, and it has not failed."""
    verdicts = comparison.verdicts
    won = (verdicts.winner >= 0) & ~unsettled(comparison)
    found = comparison.ranking.may_win
    found[np.where(verdicts.winner == verdicts.a, verdicts.b, verdicts.a)[won]] = False
    return found


def of_design_points(conclusive: Comparison, flags: Flags) -> Flags:
    """Flags of a conclusive comparison's points, for the design points that each of those pools."""
    return flags[conclusive.sample.row] if conclusive.sample else flags


def in_pairs(conclusive: Comparison, pairs: Flags) -> Flags:
    """For each design point, whether it is in one of these pairs of a conclusive comparison."""
    found = np.zeros(len(conclusive.estimates.points.trials), bool)
    found[conclusive.pairs.a[pairs]] = found[conclusive.pairs.b[pairs]] = True
    return of_design_points(conclusive, found)


def still_in(comparison: Comparison) -> Flags:
    """For each design point, whether its rival is unbeaten there, or over the instances."""
    return of_design_points(comparison.conclusive, unbeaten(comparison.conclusive))
