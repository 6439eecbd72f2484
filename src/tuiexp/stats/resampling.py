"""Bootstrap and jackknife intervals for one sample. All are seeded, so they repeat."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.moment_statistics import powers, variance

RESAMPLES = 1999
MAX_BATCHES = 250
"""A longer sample is dealt into this many batches, which are resampled whole."""


class ResampledInterval(NamedTuple):
    """An interval, a standard error and a bias, found by resampling."""

    low: float
    high: float
    error: float
    bias: float


NOTHING = ResampledInterval(np.nan, np.nan, np.nan, np.nan)


def _batch_sums(values: Floats) -> Floats:
    batch = np.arange(len(values)) % MAX_BATCHES
    return np.array([np.bincount(batch, power) for power in powers(values - values.mean())])


def jackknife(
    values: Floats, statistic: Callable[[Floats], Any], alpha: float
) -> ResampledInterval:
    """A t interval about the bias-corrected value. `statistic` takes sums of powers."""
    sums = _batch_sums(values)
    count, total = sums.shape[1], sums.sum(axis=1)
    pseudo = count * statistic(total) - (count - 1) * statistic(total[:, None] - sums)
    found = Estimate(count, pseudo.mean(), pseudo.var(ddof=1), count - 1)
    return ResampledInterval(*found.interval(alpha), found.error, statistic(total) - found.mean)


def bootstrap(
    values: Floats, statistic: Callable[[Floats], Any], alpha: float
) -> ResampledInterval:
    """The BCa interval. `statistic` takes sums of powers."""
    from scipy import stats

    sums = _batch_sums(values)
    with warnings.catch_warnings(action="ignore"):  # a degenerate sample gives NaN, as it should
        found = stats.bootstrap(
            (np.arange(sums.shape[1]),),
            lambda batches, axis: statistic(sums[:, batches].sum(axis=-1)),
            n_resamples=RESAMPLES,
            confidence_level=1 - alpha,
            rng=np.random.default_rng(0),
        )
    bias = found.bootstrap_distribution.mean() - statistic(sums.sum(axis=1))
    low, high = found.confidence_interval
    return ResampledInterval(low, high, found.standard_error, bias)


def bootstrap_t(values: Floats, alpha: float) -> ResampledInterval:
    """For the mean of skewed values, where it covers better than t, percentile or BCa."""
    sums = _batch_sums(values)[:3]
    batches = sums.shape[1]
    drawn = sums[:, np.random.default_rng(0).integers(batches, size=(RESAMPLES, batches))]
    count, first, second = drawn.sum(axis=-1)
    shifts = first / count
    with np.errstate(divide="ignore", invalid="ignore"):
        errors = np.sqrt(np.maximum(second / count - shifts**2, 0) / (count - 1))
        ends = np.quantile(shifts / errors, [1 - alpha / 2, alpha / 2], method="inverted_cdf")
    error = np.sqrt(variance(powers(values - values.mean()).sum(axis=1)) / len(values))
    low, high = values.mean() - ends * error
    return ResampledInterval(low, high, shifts.std(ddof=1), shifts.mean())


def bootstrap_quantile(values: Floats, share: float, alpha: float) -> ResampledInterval:
    """The percentile interval. A resample's k-th value is drawn directly, from its beta law."""
    ordered, count = np.sort(values), len(values)
    place = share * (count - 1)
    drawn = np.random.default_rng(0).beta(place + 1, count - place, RESAMPLES)
    found = ordered[np.minimum(drawn * count, count - 1).astype(np.intp)]
    low, high = np.quantile(found, [alpha / 2, 1 - alpha / 2], method="inverted_cdf")
    return ResampledInterval(
        low, high, found.std(ddof=1), found.mean() - np.quantile(ordered, share)
    )
