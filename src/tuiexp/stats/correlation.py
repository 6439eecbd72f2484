"""Spearman's, Kendall's and Pearson's correlations, with intervals by Fisher's transform."""

from collections.abc import Callable
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp import special
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.kendall import kendall_tau
from tuiexp.stats.ranks import mean_ranks

METHODS = ("Spearman", "Kendall", "Pearson")
MAX_EXACT, MAX_PERMUTED = 8, 19
"""Up to this many pairs, a rank test tries every pairing, or else a sample of them."""
_RESAMPLES = 19_999
_Statistic = Callable[[Floats, Floats], Floats]


class Correlation(NamedTuple):
    """A correlation coefficient with its confidence interval and two-sided p."""

    coefficient: float
    low: float
    high: float
    p: float


def correlations(x: Floats, y: Floats, units: Indexes, alpha: float) -> list[Correlation]:
    """The correlation by each method. Pairs with the same number in `units` may be dependent."""
    count = len(x)
    if count < 3 or not (np.ptp(x) and np.ptp(y)):
        return [Correlation(np.nan, np.nan, np.nan, np.nan)] * len(METHODS)
    plain = _standard(x), _standard(y)
    ranks = mean_ranks(x), mean_ranks(y)
    ranked = _standard(ranks[0]), _standard(ranks[1])
    (rho, rho_p), (linear, linear_p) = _pearson(*ranked), _pearson(*plain)
    tau, tau_p = kendall_tau(x, y)
    if count <= MAX_PERMUTED:
        rho_p = _permutation_p(_rank_products, *ranks)
        if min(len(set(x)), len(set(y))) < count:
            tau_p = _permutation_p(_concordance, *ranks)
    of_ranks = _design_effect(*ranked, units)
    # The variances on Fisher's scale are Bonett and Wright's, Fieller's, and Fisher's own. Ranks
    # can agree perfectly by chance, so there an interval starts half a swap of neighbours from 1.
    cases = (
        (rho, rho_p, of_ranks, 1 + rho**2 / 2, 3, 1 - 6 / (count**3 - count)),
        (tau, tau_p, of_ranks, 0.437, 4, 1 - 2 / (count**2 - count)),
        (linear, linear_p, _design_effect(*plain, units), 1.0, 3, 1.0),
    )
    found = []
    for r, p, (inflation, df), variance, lost, largest in cases:
        error = np.sqrt(inflation * variance / (count - lost)) if count > lost else np.nan
        z, half = np.arctanh(np.clip(r, -largest, largest)), -error * special.stdtrit(df, alpha / 2)
        p = p if inflation == 1 else max(p, 2 * special.stdtr(df, -abs(z) / error))
        low, high = np.minimum(np.tanh(z - half), r), np.maximum(np.tanh(z + half), r)
        found.append(Correlation(r, low, high, p))
    return found


def _pearson(x: Floats, y: Floats) -> tuple[float, float]:
    """The correlation of standardised values, and the p of its t test."""
    r = float(np.clip(x @ y / np.sqrt((x @ x) * (y @ y)), -1, 1))
    return r, float(special.betainc(len(x) / 2 - 1, 0.5, (1 - r) * (1 + r)))


def _rank_products(x: Floats, y: Floats) -> Floats:
    """The numerator of Spearman's rho, for each row of y."""
    return np.array(y @ (x - x.mean()))


def _concordance(x: Floats, y: Floats) -> Floats:
    """The numerator of Kendall's tau, for each row of y: concordant pairs less discordant ones."""
    total = np.zeros(len(y))
    for i in range(1, len(x)):
        total += np.sign(y[:, :i] - y[:, i, None]) @ np.sign(x[:i] - x[i])
    return total


def _permutation_p(statistic: _Statistic, x: Floats, y: Floats) -> float:
    """The share of the ways to pair these ranks that give a statistic as far from 0."""
    null = _null_distribution(statistic, tuple(np.sort(x)), tuple(np.sort(y)))
    as_far = len(null) - int(np.searchsorted(null, abs(statistic(x, y[None, :])[0]) - 1e-9))
    return as_far / len(null) if len(x) <= MAX_EXACT else (as_far + 1) / (len(null) + 1)


@lru_cache(maxsize=8)
def _null_distribution(statistic: _Statistic, x: tuple[float, ...], y: tuple[float, ...]) -> Floats:
    return np.sort(np.abs(statistic(np.array(x), np.array(y)[_orders(len(y))])))


@lru_cache(maxsize=4)
def _orders(count: int) -> NDArray[np.int8]:
    """Every order of this many items, or a seeded sample of them."""
    if count <= MAX_EXACT:
        return np.array(list(permutations(range(count))), np.int8)
    ascending = np.tile(np.arange(count, dtype=np.int8), (_RESAMPLES, 1))
    return np.random.default_rng(0).permuted(ascending, axis=1)


def _standard(values: Floats) -> Floats:
    deviations = values - values.mean()
    deviations /= np.abs(deviations).max()
    return np.array(deviations / deviations.std())


def _design_effect(x: Floats, y: Floats, units: Indexes) -> tuple[float, float]:
    """How much shared units inflate a correlation's variance, and the df of that estimate."""
    _, unit = np.unique(units, return_inverse=True)
    if not 1 < (count := unit.max() + 1) < len(units):
        return 1.0, np.inf
    influence = x * y - (x @ y / len(x)) * (x**2 + y**2) / 2
    if np.abs(influence).max() < 1e-12:  # a perfect correlation, where only rounding is left
        return 1.0, np.inf
    inflation = (
        (np.bincount(unit, influence) ** 2).sum() / (influence @ influence) * count / (count - 1)
    )
    return (inflation, count - 1) if inflation > 1 else (1.0, np.inf)
