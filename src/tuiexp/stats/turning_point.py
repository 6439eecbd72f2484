"""Whether means that stand in a row fall and then rise."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tuiexp.stats.estimate import Estimate, welch
from tuiexp.stats.groups import Indexes

_LEAST_SINGLES = 6


class Valley(NamedTuple):
    """The place of the lowest mean, and those of the means that are not shown to be higher."""

    lowest: int
    as_low: Indexes


def find_valley(means: Estimate, alpha: float, margin: float = 0.0) -> Valley | None:
    """The lowest mean, if both the first and the last are shown to be above it by this share.

    The data choose it among the inner means, so each test's level is divided by their number.
    """
    count = len(means.mean)
    if count < 3 or not 0 < (lowest := int(means.mean.argmin())) < count - 1:
        return None
    if not (means.df > 0).all():
        if count < _LEAST_SINGLES:
            return None
        means = _with_noise_from_neighbours(means)
    gaps = welch(means, means[np.full(count, lowest)])
    least = gaps.mean - gaps.half_width(alpha / (count - 2))
    higher = least > max(margin, 1e-9) * abs(means.mean[lowest])
    return Valley(lowest, np.flatnonzero(~higher)) if higher[0] and higher[-1] else None


def _with_noise_from_neighbours(means: Estimate) -> Estimate:
    """Single values, with the variance that their second differences show."""
    count, ones = len(means.mean), np.ones(len(means.mean))
    variance = (np.diff(means.mean, 2) ** 2).mean() / 6
    # Neighbouring differences overlap, which halves their degrees of freedom. Both sides of a
    # difference share this one estimate, so each gets half of those again.
    return replace(means, count=ones, variance=variance * ones, df=(count - 2) / 4 * ones)
