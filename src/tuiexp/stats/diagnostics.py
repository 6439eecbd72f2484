"""What is odd about samples: skew, outliers, modes, floors, drift and autocorrelation."""

from typing import Any, NamedTuple

import numpy as np

from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Groups
from tuiexp.stats.moment_statistics import power_sums, skewness
from tuiexp.stats.quantiles import quantile

LEAST = 10
"""Fewer values than this show nothing."""
_LEAST_CORRELATION = 0.1


class Diagnostics(NamedTuple):
    """Each field has a number for each sample. A finding is 0 or NaN where it is not made."""

    skewness: Floats
    autocorrelation: Floats
    """At lag 1."""
    skewed: Floats
    outliers: Floats
    """How many values are far outside the quartiles."""
    modes: Floats
    """1 where there are several."""
    floor: Floats
    ceiling: Floats
    """The share of the values that are piled at the least, or at the greatest."""
    drift: Floats
    """The correlation with the order."""
    serial: Floats
    """The lag-1 autocorrelation, once extreme values are pulled in."""


def diagnose(samples: Groups, alpha: float) -> Diagnostics:
    """The values come in the order they were measured. `alpha` is shared among the samples."""
    from scipy.special import ndtri

    level = alpha / max(len(samples), 1) / 4
    z, far = -ndtri(level / 2), -ndtri(alpha / max(len(samples.values), 1) / 2)
    return Diagnostics(*samples.map(lambda rows: _examine(rows, z, far), len(Diagnostics._fields)))


def _examine(matrix: Floats, z: float, far: float) -> list[Any]:
    count, skew = matrix.shape[1], skewness(np.array(np.broadcast_arrays(*power_sums(matrix))))
    plain = [skew, _lag_one(matrix) if count > 2 else np.nan]
    if count < LEAST:
        return plain + [0] * 7
    ordered = np.sort(matrix, axis=1)
    p5, low, high, p95 = (quantile(ordered, share)[:, None] for share in (0.05, 0.25, 0.75, 0.95))
    # Tukey's far fence, moved out where the quartiles are rough or normal values would pass it.
    fence = max(3, (far - 0.67) / 1.35 * (1 + z / count**0.5)) * (high - low)
    outside = ((ordered < low - fence) | (ordered > high + fence)).sum(axis=1) * (fence[:, 0] > 0)
    steps = np.diff(ordered, axis=1)
    distinct = 1 + np.count_nonzero(steps, axis=1)
    piles = [np.mean(ordered == ordered[:, end, None], axis=1) for end in (0, -1)]
    enough = np.where(distinct >= 8, max(0.2, 5 / count), np.where(distinct > 2, 0.6, 2))
    modes = _valley(ordered, steps, max(z, 3.5))
    del ordered, steps
    calm = np.clip(matrix, p5, p95)
    order = np.arange(count) - (count - 1) / 2
    calm -= calm[:, :1].copy()
    drift = (calm @ order) / (calm.std(axis=1) * np.sqrt(count * (order @ order)))
    return [
        *plain,
        np.where(np.abs(skew) > max(1, z * (6 / count) ** 0.5), skew, 0),
        outside,
        modes,
        *(np.where(pile >= enough, pile, 0) for pile in piles),
        *(
            np.where(np.abs(r) > max(z / (count - 1) ** 0.5, _LEAST_CORRELATION), r, 0)
            for r in (drift, _lag_one(calm))
        ),
    ]


def _lag_one(matrix: Floats) -> Any:
    deviations = matrix - matrix[:, :1]
    deviations -= deviations.mean(axis=1, keepdims=True)
    products = np.einsum("gi,gi->g", deviations[:, 1:], deviations[:, :-1])
    return products / np.einsum("gi,gi->g", deviations, deviations)


def _valley(ordered: Floats, steps: Floats, z: float) -> Any:
    """Whether a coarse or a fine histogram has a bin far lower than one on each side."""
    rows, count = ordered.shape
    # Bins hold whole numbers of the values' own step, or counts would seem to have gaps.
    step = np.min(steps, axis=1, where=steps > 0, initial=np.inf)[:, None]
    body = ordered[:, count // 50 : count - count // 50]
    span, found = body[:, -1:] - body[:, :1], np.zeros(rows, bool)
    for bins in (5, 20):
        width = (np.floor(span / bins / step) + 1) * step
        place = np.nan_to_num((body - body[:, :1] + step / 2) / width).astype(np.intp)
        place = np.minimum(place, bins - 1) + bins * np.arange(rows)[:, None]
        heights = np.bincount(place.ravel(), minlength=rows * bins).reshape(rows, bins)
        left, right = (np.maximum.accumulate(h, axis=1) for h in (heights, heights[:, ::-1]))
        rim = np.minimum(left, right[:, ::-1])
        found |= ((rim - heights > z * np.sqrt(rim + heights)) & (heights < 0.6 * rim)).any(axis=1)
    return found
