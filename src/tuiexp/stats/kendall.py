"""Kendall's tau-b and its test, as in `scipy.stats`, which takes a third of a second to load."""

from functools import cache, reduce

import numpy as np

from tuiexp import special
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes

_MAX_EXACT = 33


def kendall_tau(x: Floats, y: Floats) -> tuple[float, float]:
    """Tau and its two-sided p, which is exact for up to 33 values without ties."""
    n = len(x)
    (_, first, x_ties), (_, second, y_ties) = (
        np.unique(values, return_inverse=True, return_counts=True) for values in (x, y)
    )
    by_x = np.sort(first * n + second)
    discordant = _inversions(by_x % n)
    sizes = np.array([n]), x_ties, y_ties, np.unique(by_x, return_counts=True)[1]
    pairs, tied_x, tied_y, tied_both = (float(t @ (t - 1)) / 2 for t in sizes)
    score = pairs - tied_x - tied_y + tied_both - 2 * discordant
    tau = float(np.clip(score / np.sqrt((pairs - tied_x) * (pairs - tied_y)), -1, 1))
    if n <= _MAX_EXACT and not (tied_x or tied_y):
        return tau, min(2 * _inversion_chances(n)[min(discordant, int(pairs) - discordant)], 1)
    # Kendall's variance of the score, with ties (Rank Correlation Methods, 1970).
    spread = [float(t * (t - 1.0) @ (2 * t + 5)) for t in sizes[:3]]
    triples = [float(t * (t - 1.0) @ (t - 2)) for t in sizes[:3]]
    variance = (spread[0] - spread[1] - spread[2]) / 18 + tied_x * tied_y / pairs
    variance += triples[1] * triples[2] / (9 * triples[0])
    return tau, float(2 * special.ndtr(-abs(score) / np.sqrt(variance)))


def _inversions(codes: Indexes) -> int:
    """How many pairs are in falling order, counted as in a merge sort. Codes are under len()."""
    total, place = 0, np.arange(len(codes))
    for level in range((len(codes) - 1).bit_length()):
        block, later = np.divmod(place >> level, 2)
        keys, right = block * len(codes) + codes, later == 1
        not_above = np.searchsorted(np.sort(keys[~right]), keys[right], "right")
        total += int((((block[right] + 1) << level) - not_above).sum())
    return total


@cache
def _inversion_chances(count: int) -> Floats:
    """For each k, the chance that a random order of so many items has at most k inversions."""
    steps = (np.full(size, 1 / size) for size in range(1, count + 1))
    return np.cumsum(reduce(np.convolve, steps))
