"""Diagnostics of samples: skew, outliers, modes, floors, drift and autocorrelation."""

from typing import Any, NamedTuple

import numpy as np

from tuiexp import special
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Groups
from tuiexp.stats.moment_statistics import power_sums, skewness
from tuiexp.stats.quantiles import quantile

LEAST = 10
"""Fewer values than this show nothing."""
_LEAST_CORRELATION = 0.1
_TESTS = 4
"""Skew, modes, drift and autocorrelation share the significance level."""
_NORMAL_QUARTILE, _NORMAL_IQR = 0.67, 1.35
"""In standard deviations."""


class Diagnostics(NamedTuple):
    """The findings about several samples, with a number for each sample in each field.

    A finding is 0 or NaN where it is not made.
    """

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
    """Examine samples whose values are in the order they were measured in.

    `alpha` is shared among the samples and the tests, by Bonferroni's rule.
    """
    z = -special.ndtri(alpha / max(len(samples), 1) / _TESTS / 2)
    extreme_z = -special.ndtri(alpha / max(len(samples.values), 1) / 2)
    found = samples.map(lambda rows: _examine(rows, z, extreme_z), len(Diagnostics._fields))
    return Diagnostics(*found)


def _examine(matrix: Floats, z: float, extreme_z: float) -> list[Any]:
    """The fields of `Diagnostics` for samples of one size, which are the rows."""
    count = matrix.shape[1]
    skew = skewness(np.array(np.broadcast_arrays(*power_sums(matrix))))
    statistics = [skew, _lag_one(matrix) if count > 2 else np.nan]
    if count < LEAST:
        return statistics + [0] * (len(Diagnostics._fields) - len(statistics))
    skew_error = (6 / count) ** 0.5  # that of a normal sample
    skewed = np.where(np.abs(skew) > max(1, z * skew_error), skew, 0)
    ordered = np.sort(matrix, axis=1)
    steps = np.diff(ordered, axis=1)
    outliers = _outliers(ordered, z, extreme_z)
    modes = _has_valley(ordered, steps, max(z, 3.5))
    floor, ceiling = _shares_at_ends(ordered, steps)
    limits = [quantile(ordered, share)[:, None] for share in (0.05, 0.95)]
    del ordered, steps  # each is as large as the data
    drift, serial = _dependence_on_order(np.clip(matrix, limits[0], limits[1]), z)
    return [*statistics, skewed, outliers, modes, floor, ceiling, drift, serial]


def _outliers(ordered: Floats, z: float, extreme_z: float) -> Any:
    """How many values lie beyond Tukey's far fences, three interquartile ranges out.

    The fences move further out where normal values would pass them (`extreme_z` is the furthest
    of these), with an allowance for the quartiles' own error.
    """
    low, high = (quantile(ordered, share)[:, None] for share in (0.25, 0.75))
    normal_reach = (extreme_z - _NORMAL_QUARTILE) / _NORMAL_IQR
    allowance = 1 + z / ordered.shape[1] ** 0.5
    fence = max(3, normal_reach * allowance) * (high - low)
    outside = (ordered < low - fence) | (ordered > high + fence)
    return np.where(fence[:, 0] > 0, outside.sum(axis=1), 0)


def _shares_at_ends(ordered: Floats, steps: Floats) -> list[Any]:
    """The shares of the values at the least and at the greatest, where they are notable."""
    distinct = 1 + np.count_nonzero(steps, axis=1)
    # Few distinct values repeat anyway, and two of them can only be the ends.
    among_few = np.where(distinct > 2, 0.6, np.inf)
    notable = np.where(distinct >= 8, max(0.2, 5 / ordered.shape[1]), among_few)
    shares = (np.mean(ordered == ordered[:, end, None], axis=1) for end in (0, -1))
    return [np.where(share >= notable, share, 0) for share in shares]


def _dependence_on_order(winsorised: Floats, z: float) -> list[Any]:
    """The correlation with the order, and the lag-1 autocorrelation, where they are significant.

    For independent values, each has a standard error of about 1 / sqrt(n - 1).
    """
    count = winsorised.shape[1]
    order = np.arange(count) - (count - 1) / 2
    winsorised -= winsorised[:, :1].copy()
    drift = (winsorised @ order) / (winsorised.std(axis=1) * np.sqrt(count * (order @ order)))
    critical = max(z / (count - 1) ** 0.5, _LEAST_CORRELATION)
    return [np.where(np.abs(r) > critical, r, 0) for r in (drift, _lag_one(winsorised))]


def _lag_one(matrix: Floats) -> Any:
    """Each row's autocorrelation at lag 1, as NIST's reference data sets define it."""
    deviations = matrix - matrix[:, :1]
    deviations -= deviations.mean(axis=1, keepdims=True)
    products = np.einsum("gi,gi->g", deviations[:, 1:], deviations[:, :-1])
    return products / np.einsum("gi,gi->g", deviations, deviations)


def _has_valley(ordered: Floats, steps: Floats, z: float) -> Any:
    """Whether a coarse or a fine histogram has a bin far lower than one on each side."""
    rows, count = ordered.shape
    resolution = np.min(steps, axis=1, where=steps > 0, initial=np.inf)[:, None]
    trimmed = ordered[:, count // 50 : count - count // 50]
    found = np.zeros(rows, bool)
    for bins in (5, 20):
        heights = _histograms(trimmed, resolution, bins)
        highest_before = np.maximum.accumulate(heights, axis=1)
        highest_after = np.maximum.accumulate(heights[:, ::-1], axis=1)[:, ::-1]
        peak = np.minimum(highest_before, highest_after)
        # The variance of a difference of two Poisson counts is their sum.
        significant = peak - heights > z * np.sqrt(peak + heights)
        found |= (significant & (heights < 0.6 * peak)).any(axis=1)
    return found


def _histograms(ordered: Floats, resolution: Floats, bins: int) -> Any:
    """A histogram of each row. A bin is a multiple of `resolution` wide, or counts would gap."""
    rows, least = len(ordered), ordered[:, :1]
    width = (np.floor((ordered[:, -1:] - least) / bins / resolution) + 1) * resolution
    place = np.nan_to_num((ordered - least + resolution / 2) / width).astype(np.intp)
    place = np.minimum(place, bins - 1) + bins * np.arange(rows)[:, None]
    return np.bincount(place.ravel(), minlength=rows * bins).reshape(rows, bins)
