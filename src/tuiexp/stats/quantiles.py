"""Quantiles with distribution-free intervals, and modes, of the sorted rows of a matrix."""

from functools import lru_cache

import numpy as np

from tuiexp import special
from tuiexp.stats.estimate import Floats


def quantile(ordered: Floats, share: float) -> Floats:
    """Interpolated as in NumPy. It is not finite where it rests on a value that isn't."""
    place, fraction = divmod(share * (ordered.shape[1] - 1), 1)
    below = ordered[:, int(place)]
    if not fraction:
        return below
    with np.errstate(invalid="ignore"):
        return np.array(below + fraction * (ordered[:, int(place) + 1] - below))


def quantile_interval(ordered: Floats, share: float, alpha: float) -> tuple[Floats, Floats]:
    """Two order statistics that enclose the true quantile; NaN where there are too few values."""
    count = ordered.shape[1]
    none = np.full(len(ordered), np.nan)
    low, high = _rank(count, share, alpha), _rank(count, 1 - share, alpha)
    return ordered[:, low - 1] if low else none, ordered[:, count - high] if high else none


@lru_cache(maxsize=64)
def _rank(count: int, share: float, alpha: float) -> int:
    """The highest rank whose value is above the quantile with a chance of alpha / 2 at most."""
    from bisect import bisect_right

    return bisect_right(
        range(count), alpha / 2, key=lambda k: special.betainc(count - k, k + 1, 1 - share)
    )


def mode(ordered: Floats) -> Floats:
    """The commonest value, the least of any that tie; NaN where none of several repeats."""
    rows, count = ordered.shape
    changes = np.ones(ordered.shape, bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=changes[:, 1:])
    starts = np.flatnonzero(changes)
    lengths = np.zeros(ordered.shape, np.int32)
    lengths.reshape(-1)[starts] = np.diff(starts, append=ordered.size)
    longest = np.arange(rows), lengths.argmax(axis=1)
    return np.where(lengths[longest] >= min(count, 2), ordered[longest], np.nan)
