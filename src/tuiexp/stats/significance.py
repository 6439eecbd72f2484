"""Significance at a size fixed in advance: the sign test, and adjusting p for many tests."""

import numpy as np

from tuiexp import special
from tuiexp.stats.estimate import Floats


def holm(p: Floats, family: int | None = None) -> Floats:
    """Holm's step-down adjustment. A NaN is a test that couldn't be made, and stays NaN.

    The `family` may be larger than the tests that are given; the others count as undecided.
    """
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * ((family or len(p)) - np.arange(len(p))))
    return np.minimum(adjusted, 1)


def sign_p(wins: Floats, count: Floats) -> Floats:
    """Twice the chance of so many wins or more among `count` tosses of a fair coin."""
    tail = np.where(wins > 0, special.betainc(np.maximum(wins, 1), count - wins + 1, 0.5), 1.0)
    return np.array(np.minimum(2 * tail, 1))
