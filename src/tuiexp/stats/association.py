"""Spearman's, Kendall's and Pearson's correlations, with intervals by Fisher's transform.

They agree with scipy.stats, which takes longer to import than a million trials take to analyze.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes

_MAX_EXACT = 33
METHODS = ("Spearman", "Kendall", "Pearson")


class Association(NamedTuple):
    coefficient: float
    low: float
    high: float
    p: float


def associations(x: Floats, y: Floats, units: Indexes, alpha: float) -> list[Association]:
    """One for each method. Pairs with the same number in `units` may be dependent."""
    count = len(x)
    if count < 3 or not (np.ptp(x) and np.ptp(y)):
        return [Association(np.nan, np.nan, np.nan, np.nan)] * len(METHODS)
    plain, ties = (_standard(x), _standard(y)), (_ties(x), _ties(y))
    ranks = [_standard((sizes.cumsum() - sizes / 2)[place]) for place, sizes in ties]
    spearman = _pearson(*ranks)
    # The variances on Fisher's scale: Bonett and Wright's, Fieller's, and Fisher's own.
    cases = (
        (*spearman, ranks, 1 + spearman[0] ** 2 / 2, 3),
        (*_kendall(*ties[0], *ties[1]), ranks, 0.437, 4),
        (*_pearson(*plain), plain, 1.0, 3),
    )
    found = []
    for r, p, (first, second), variance, lost in cases:
        inflation, df = _design_effect(first, second, units)
        error = np.sqrt(inflation * variance / (count - lost)) if count > lost else np.nan
        z, half = np.arctanh(r), -error * stdtrit(df, alpha / 2)
        p = p if inflation == 1 else max(p, 2 * stdtr(df, -abs(z) / error))
        found.append(Association(r, np.tanh(z - half), np.tanh(z + half), p))
    return found


def _pearson(x: Floats, y: Floats) -> tuple[float, float]:
    """Of standard scores: r and its p."""
    r, df = np.float64(np.clip(x @ y / len(x), -1, 1)), len(x) - 2
    return r, 2 * stdtr(df, -abs(r) * np.sqrt(df / (1 - r**2)))


def _ties(values: Floats) -> tuple[Indexes, Indexes]:
    """Each value's place among the distinct ones, and how often each of those occurs."""
    return np.unique(values, return_inverse=True, return_counts=True)[1:]


def _kendall(x: Indexes, x_sizes: Indexes, y: Indexes, y_sizes: Indexes) -> tuple[float, float]:
    """Tau-b and its p, which is exact for a small sample without ties."""
    count, keys = len(x), np.sort(x * len(y_sizes) + y)
    pairs, discordant = count * (count - 1) / 2, _inversions(keys % len(y_sizes))
    groups = x_sizes, y_sizes, np.unique(keys, return_counts=True)[1]
    x_tied, y_tied, both = (t @ (t - 1) / 2 for t in groups)
    score = pairs - x_tied - y_tied + both - 2 * discordant
    tau = float(np.clip(score / np.sqrt((pairs - x_tied) * (pairs - y_tied)), -1, 1))
    if count <= _MAX_EXACT and not x_tied + y_tied:
        chances = reduce(np.convolve, (np.full(k, 1 / k) for k in range(1, count + 1)))
        return tau, min(2 * chances[: int(min(discordant, pairs - discordant)) + 1].sum(), 1)
    samples = np.array([count], float), x_sizes.astype(float), y_sizes.astype(float)
    own, *tied = (t @ ((t - 1) * (2 * t + 5)) for t in samples)
    triples, x_triples, y_triples = (t @ ((t - 1) * (t - 2)) for t in samples)
    variance = (own - sum(tied)) / 18 + x_tied * y_tied / pairs
    variance += x_triples * y_triples / (9 * triples)
    return tau, 2 * ndtr(-abs(score) / np.sqrt(variance))


def _inversions(numbers: Indexes) -> int:
    """The pairs that are out of order, each counted at the highest bit in which it differs."""
    total = 0
    for bit in reversed(range(int(numbers.max()).bit_length())):
        ones = (numbers >> bit) & 1
        before = ones.cumsum() - ones
        starts = np.diff(numbers >> (bit + 1), prepend=-1) != 0
        total += int((before - np.maximum.accumulate(before * starts)) @ (1 - ones))
        numbers = np.concatenate([numbers[ones == 0], numbers[ones == 1]])
    return total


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
