"""Whether samples look normal."""

import numpy as np

from tuiexp import special
from tuiexp.stats.estimate import Floats

MAX_VALUES = 5000
"""The test's p holds up to this many."""


def normal_scores(count: int) -> Floats:
    """About the expected values of a sorted normal sample."""
    scores: Floats = special.ndtri((np.arange(1, count + 1) - 0.375) / (count + 0.25))
    return scores


def shapiro_wilk(matrix: Floats) -> tuple[Floats, Floats]:
    """Each row's W and p; NaN under three values, or if they are all equal."""
    from scipy.stats import shapiro

    if matrix.shape[1] > MAX_VALUES:
        matrix = matrix[:, np.random.default_rng(0).choice(matrix.shape[1], MAX_VALUES, False)]
    w, p = np.full((2, len(matrix)), np.nan)
    spread = np.ptp(matrix, axis=1, keepdims=True) if matrix.shape[1] > 2 else np.zeros((0, 1))
    if len(rows := np.flatnonzero(spread)):
        # scipy takes a range under 1e-19 for none.
        w[rows], p[rows] = shapiro(matrix[rows] / spread[rows], axis=1)
    return w, p
