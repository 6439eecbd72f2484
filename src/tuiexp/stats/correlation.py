"""Spearman's, Kendall's and Pearson's correlations, with intervals by Fisher's transform."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import stdtr, stdtrit

from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes

METHODS = ("Spearman", "Kendall", "Pearson")


class Correlation(NamedTuple):
    coefficient: float
    low: float
    high: float
    p: float


def correlations(x: Floats, y: Floats, units: Indexes, alpha: float) -> list[Correlation]:
    """One for each method. Pairs with the same number in `units` may be dependent."""
    count = len(x)
    if count < 3 or not (np.ptp(x) and np.ptp(y)):
        return [Correlation(np.nan, np.nan, np.nan, np.nan)] * len(METHODS)
    plain = _standard(x), _standard(y)
    ranks = _standard(stats.rankdata(x)), _standard(stats.rankdata(y))
    spearman = stats.spearmanr(x, y)
    # The variances on Fisher's scale: Bonett and Wright's, Fieller's, and Fisher's own.
    cases = (
        (spearman, ranks, 1 + spearman[0] ** 2 / 2, 3),
        (stats.kendalltau(x, y), ranks, 0.437, 4),
        (stats.pearsonr(*plain), plain, 1.0, 3),
    )
    found = []
    for (r, p), (first, second), variance, lost in cases:
        inflation, df = _design_effect(first, second, units)
        error = np.sqrt(inflation * variance / (count - lost)) if count > lost else np.nan
        z, half = np.arctanh(r), -error * stdtrit(df, alpha / 2)
        p = p if inflation == 1 else max(p, 2 * stdtr(df, -abs(z) / error))
        found.append(Correlation(r, np.tanh(z - half), np.tanh(z + half), p))
    return found


def _standard(values: Floats) -> Floats:
    deviations = values - values.mean()
    deviations /= np.abs(deviations).max()
    return np.array(deviations / deviations.std())


def _design_effect(x: Floats, y: Floats, units: Indexes) -> tuple[float, float]:
    """How much shared units inflate a correlation's variance, and the df of that estimate."""
    _, unit = np.unique(units, return_inverse=True)
    if not 1 < (count := unit.max() + 1) < len(units):
        return 1.0, np.inf
    pull = x * y - (x @ y / len(x)) * (x**2 + y**2) / 2
    inflation = (np.bincount(unit, pull) ** 2).sum() / (pull @ pull) * count / (count - 1)
    return (inflation, count - 1) if inflation > 1 else (1.0, np.inf)
