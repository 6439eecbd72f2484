"""Ranks: of a sample, and of several rivals within each instance, with Friedman's test."""

import numpy as np
from numpy.typing import NDArray

from tuiexp import special
from tuiexp.stats.estimate import Floats, equal_but_for_rounding
from tuiexp.stats.groups import Indexes


def mean_ranks(values: Floats) -> Floats:
    """Each value's rank, from 1 for the lowest. Exactly equal values share their mean rank."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.array((counts.cumsum() - (counts - 1) / 2)[place])


def column_ranks(table: Floats) -> Floats:
    """Each value's rank in its column, from 1 for the lowest. Equal values share their mean rank.

    NaN takes no part, and stays NaN.
    """
    order = np.argsort(table, axis=0)
    ordered = np.take_along_axis(table, order, axis=0)
    tied = equal_but_for_rounding(ordered[1:], ordered[:-1])
    firsts, lasts = run_starts(tied), len(table) - 1 - run_starts(tied[::-1])[::-1]
    ranks = np.empty(table.shape)
    np.put_along_axis(ranks, order, (firsts + lasts) / 2 + 1, axis=0)
    return np.where(np.isnan(table), np.nan, ranks)


def run_starts(continues: NDArray[np.bool_]) -> Indexes:
    """Where each item's run begins, down the first axis.

    `continues` says, for each item after the first, whether it is in the run of the one before.
    """
    starts = np.zeros((len(continues) + 1, *continues.shape[1:]), np.intp)
    starts[1:] = np.where(continues, 0, np.indices(continues.shape)[0] + 1)
    return np.maximum.accumulate(starts, axis=0)


def friedman_p(ranks: Floats) -> float:
    """The p that the rows' mean ranks are all equal, by the chi-squared limit, allowing for ties.

    `ranks` has a row for each rival and a column for each instance.
    """
    rivals = len(ranks)
    centred = ranks - (rivals + 1) / 2
    if not centred.any():
        return 1.0
    statistic = (rivals - 1) * (centred.sum(axis=1) ** 2).sum() / (centred**2).sum()
    return float(special.chdtrc(rivals - 1, statistic))
