"""Whether samples look normal."""

import numpy as np

from tuiexp import special
from tuiexp.stats.estimate import Floats

MAX_VALUES = 5000
"""The test's p holds up to this many."""
_END_CORRECTIONS = (
    (-2.706056, 4.434685, -2.07119, -0.147981, 0.221157, 0),
    (-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0),
)
_FEW_VALUES = (-6.714e-4, 0.025054, -0.39978, 0.544), (-0.0020322, 0.062767, -0.77857, 1.3822)
_MANY_VALUES = (0.0038915, -0.083751, -0.31082, -1.5861), (0.0030302, -0.082676, -0.4803)
"""Polynomials for the mean, and the log of the standard deviation, of a transformed W."""


def normal_scores(count: int) -> Floats:
    """About the expected values of a sorted normal sample."""
    scores: Floats = special.ndtri((np.arange(1, count + 1) - 0.375) / (count + 0.25))
    return scores


def shapiro_wilk(matrix: Floats) -> tuple[Floats, Floats]:
    """Each row's W and p; NaN under three values, or if they are all equal.

    It uses Royston's approximations (1995, algorithm AS R94), as scipy does one row at a time.
    """
    if matrix.shape[1] > MAX_VALUES:
        matrix = matrix[:, np.random.default_rng(0).choice(matrix.shape[1], MAX_VALUES, False)]
    if (count := matrix.shape[1]) < 3:
        return np.full(len(matrix), np.nan), np.full(len(matrix), np.nan)
    ordered = np.sort(matrix, axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        scaled = (ordered - ordered[:, :1]) / (ordered[:, -1:] - ordered[:, :1])
        w = np.minimum((scaled @ _weights(count)) ** 2 / (count * scaled.var(axis=1)), 1)
        if count == 3:
            return w, np.clip(6 / np.pi * np.arcsin(np.sqrt(w)) - 2, 0, 1)
        if count <= 11:
            normal = -np.log(np.maximum(0.459 * count - 2.273 - np.log1p(-w), 0))
            mean, log_sd = (np.polyval(terms, count) for terms in _FEW_VALUES)
        else:
            normal = np.log1p(-w)
            mean, log_sd = (np.polyval(terms, np.log(count)) for terms in _MANY_VALUES)
    return w, special.ndtr((mean - normal) / np.exp(log_sd))


def _weights(count: int) -> Floats:
    """The weights of the sorted values in W. They are normal scores, corrected at the ends."""
    weights = normal_scores(count)
    weights /= np.linalg.norm(weights)
    if count > 3:
        ends = 2 if count > 5 else 1
        for end, terms in enumerate(_END_CORRECTIONS[:ends]):
            weights[-1 - end] += np.polyval(terms, count**-0.5)
            weights[end] = -weights[-1 - end]
        inner = weights[ends:-ends]
        inner *= np.sqrt(1 - 2 * (weights[:ends] ** 2).sum()) / np.linalg.norm(inner)
    return weights
