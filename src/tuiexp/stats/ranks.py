"""Ranks of several rivals within each instance, and Friedman's test on them."""

import numpy as np

from tuiexp.stats.estimate import Floats, equal_but_for_rounding


def column_ranks(table: Floats) -> Floats:
    """Each value's rank in its column, from 1 for the lowest. Equal values share their mean rank.

    NaN takes no part, and stays NaN.
    """
    ranks = np.full(table.shape, 0.5)
    for row in table:
        ranks += np.where(equal_but_for_rounding(row, table), 0.5, row < table)
    return np.where(np.isnan(table), np.nan, ranks)


def friedman_p(ranks: Floats) -> float:
    """The p that the rows' mean ranks are all equal, by the chi-squared limit, allowing for ties.

    `ranks` has a row for each rival and a column for each instance.
    """
    from scipy.special import chdtrc  # slow to load, and not needed to start a run

    rivals = len(ranks)
    centred = ranks - (rivals + 1) / 2
    if not centred.any():
        return 1.0
    statistic = (rivals - 1) * (centred.sum(axis=1) ** 2).sum() / (centred**2).sum()
    return float(chdtrc(rivals - 1, statistic))
