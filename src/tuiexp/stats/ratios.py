"""The ratio of two means, with Fieller's interval."""

from typing import Any

import numpy as np

from tuiexp.stats.estimate import Estimate, Floats


def inverted(ratios: Floats) -> Floats:
    """b / a from a / b. Both have three rows: the ratio, and the low and high ends."""
    return 1 / ratios[[0, 2, 1]]


def fieller(a: Estimate, b: Estimate, difference: Estimate, reach: Any) -> Floats:
    """a / b, and the ends of its interval. All are NaN unless both means are positive.

    The error of the difference gives the means' covariance. `reach` is the half-width in
    standard errors. Where b can't be told from zero there is no interval.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where((a.mean > 0) & (b.mean > 0), a.mean / b.mean, np.nan)
        top, bottom, gap = ((reach * side.error / b.mean) ** 2 for side in (a, b, difference))
        shared = (top + bottom - gap) / 2
        # The textbook discriminant, multiplied out so that narrow intervals keep their digits.
        square = top - 2 * ratio * shared + ratio**2 * bottom - (top * bottom - shared**2)
        square = np.where(square < 1e-12 * (top + ratio**2 * bottom), 0, square)  # rounding
        half = np.where(bottom < 1, np.sqrt(np.maximum(square, 0)), np.nan)
        ends = [(ratio - shared + side * half) / (1 - bottom) for side in (-1, 1)]
        ends = [np.where(half == 0, ratio, end) for end in ends]
    return np.array([ratio, *ends])
