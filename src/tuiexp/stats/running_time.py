"""The expected running time (ERT) of a search that is restarted until it reaches its target."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp.stats.estimate import Estimate, Floats, clopper_pearson, sample_skewness


class RunningTime(NamedTuple):
    """An expected running time and its interval. Without a success only `low` is finite."""

    value: float
    low: float
    high: float


def expected_running_time(
    spent: Floats, reached: NDArray[np.bool_], budget: float, alpha: float
) -> RunningTime:
    """All that the trials `spent`, over the number that `reached` the target.

    A success spends what it took to get there, and any other trial its whole length, which is at
    most the `budget`. With a share p of successes, that is

        mean of the successes + (1 - p) / p * mean of the others.

    Each of those three has an interval of its own. The distances by which their ends move the
    result are added in squares, as in the method of variance estimates recovery (MOVER).
    """
    count, successes = len(spent), int(reached.sum())
    own, other = (_mean_and_ends(spent[side], budget, alpha) for side in (reached, ~reached))
    share = np.array([successes / count, *clopper_pearson(successes, count, alpha)[::-1]])
    with np.errstate(divide="ignore", invalid="ignore"):
        restarts = (1 - share) / share
        if not successes:
            return RunningTime(np.inf, float(restarts[1] * other[1]), np.inf)
    value = own[0] + restarts[0] * other[0]
    moves = np.array([own, restarts * other[0], restarts[0] * other])
    below, above = np.linalg.norm(moves[:, 1:] - moves[:, :1], axis=0)
    return RunningTime(float(value), float(np.maximum(value - below, 0)), float(value + above))


def _mean_and_ends(values: Floats, budget: float, alpha: float) -> Floats:
    """A mean of values from 0 to the budget, and its interval. No values count as the budget."""
    count = len(values)
    if count < 2:
        return np.array([values[0] if count else budget, 0, budget])
    mean = values.mean()
    squares, cubes = (((values - mean) ** power).sum() for power in (2, 3))
    skewness = sample_skewness(count, squares, cubes)
    ends = Estimate(count, mean, squares / (count - 1), count - 1, skewness).interval(alpha)
    return np.array([mean, *ends]).clip(0, budget)
