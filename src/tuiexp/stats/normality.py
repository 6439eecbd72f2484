"""The Shapiro-Wilk test by Royston's approximation, for all the rows of a matrix at once.

scipy's takes the rows one by one, which is seconds for ten thousand design points.
"""

import numpy as np
from numpy.polynomial.polynomial import polyval

from tuiexp.stats.estimate import Floats

MAX_VALUES = 5000
"""The approximation holds up to this many."""


def normal_scores(count: int) -> Floats:
    """About the expected values of a sorted normal sample."""
    from scipy.special import ndtri

    scores: Floats = ndtri((np.arange(1, count + 1) - 0.375) / (count + 0.25))
    return scores


def shapiro_wilk(matrix: Floats) -> tuple[Floats, Floats]:
    """Each row's W and p; NaN under three values, or if they are all equal."""
    from scipy.special import ndtr

    if matrix.shape[1] > MAX_VALUES:
        matrix = matrix[:, np.random.default_rng(0).choice(matrix.shape[1], MAX_VALUES, False)]
    ordered, count = np.sort(matrix, axis=1), matrix.shape[1]
    if count < 3:
        return (np.full(len(matrix), np.nan),) * 2
    ordered -= ordered[:, count // 2, None].copy()
    w = np.minimum((ordered @ _weights(count)) ** 2 / (count * ordered.var(axis=1)), 1)
    if count == 3:
        return w, np.clip(6 / np.pi * np.arcsin(np.sqrt(w)) - 2, 0, 1)
    gap = np.log1p(-w)
    if count < 12:
        gap = -np.log(np.maximum(0.459 * count - 2.273 - gap, 1e-300))
        mean = polyval(count, (0.544, -0.39978, 0.025054, -6.714e-4))
        log_sd = polyval(count, (1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        mean = polyval(np.log(count), (-1.5861, -0.31082, -0.083751, 0.0038915))
        log_sd = polyval(np.log(count), (-0.4803, -0.082676, 0.0030302))
    return w, ndtr((mean - gap) / np.exp(log_sd))


def _weights(count: int) -> Floats:
    scores = normal_scores(count)
    plain: Floats = scores / np.linalg.norm(scores)
    if count == 3:
        return plain
    corrections = (
        (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
        (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    )[count <= 5 :]
    tail = len(corrections)
    ends = plain[-tail:] + [polyval(count**-0.5, terms) for terms in corrections]
    inner = plain[tail:-tail] / np.linalg.norm(plain[tail:-tail]) * np.sqrt(1 - 2 * ends @ ends)
    return np.concatenate([-ends[::-1], inner, ends])
