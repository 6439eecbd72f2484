"""The slope of log mean against log size, which is a power law's exponent."""

import numpy as np

from tuiexp import special
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.joint_means import JointMeans

_BEND_LEVEL = 0.001


def slope_weights(sizes: Floats) -> Floats:
    """The weights that give the least-squares slope against log size."""
    x = np.log(sizes) - np.log(sizes).mean()
    return np.array(x / (x @ x))


def log_log_slope(sizes: Floats, points: Indexes, joint: JointMeans) -> Estimate:
    """The slope of log mean against log size, for each row of `points`.

    Its error is that of the means, or that of the line's residuals where the line bends.
    """
    means, residual_df = joint.estimate.mean[points], len(sizes) - 2
    x = np.log(sizes) - np.log(sizes).mean()
    y = np.log(means / means[:, :1])
    weights = slope_weights(sizes)
    slope = y @ weights
    residuals = y - y.mean(axis=1, keepdims=True) - slope[:, None] * x
    from_residuals = (residuals**2).sum(axis=1) / residual_df / (x @ x)
    sampling = joint.contrast(points, weights / means)
    critical = special.fdtri(residual_df, sampling.df, 1 - _BEND_LEVEL)
    straight = from_residuals <= sampling.error**2 * critical
    variance = np.where(straight, sampling.error**2, from_residuals)
    return Estimate(
        np.ones(len(slope)), slope, variance, np.where(straight, sampling.df, residual_df)
    )


def last_doubling(sizes: Floats, means: Floats) -> Floats:
    """For each row, the log-log slope to the largest size from the one nearest to half of it."""
    start = np.abs(np.log(sizes[:-1] / (sizes[-1] / 2))).argmin()
    return np.array(np.log(means[:, -1] / means[:, start]) / np.log(sizes[-1] / sizes[start]))
