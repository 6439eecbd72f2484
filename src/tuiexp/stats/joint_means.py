"""The joint uncertainty of many points' means, by the jackknife over whole rounds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Groups, Indexes


@dataclass(frozen=True)
class JointMeans:
    """The means of many points, with the covariances that their shared rounds give."""

    estimate: Estimate
    influence: Floats | None
    """How far leaving out each batch of rounds moves each mean, scaled so that products of rows
    are covariances. None where the points are independent."""

    def contrast(self, points: Indexes, weights: Floats) -> Estimate:
        """For each row of `points`, the weighted sum of their means."""
        each = self.estimate[points]
        weights = np.broadcast_to(weights, points.shape)
        df = each.df.min(axis=1)
        if self.influence is None:
            shares = (weights * each.error) ** 2
            square = shares.sum(axis=1)
            with np.errstate(divide="ignore", invalid="ignore"):
                df = np.where(square > 0, square**2 / (shares**2 / each.df).sum(axis=1), df)
        else:
            square = (np.einsum("cl,clg->cg", weights, self.influence[points]) ** 2).sum(axis=1)
            df = np.minimum(df, self.influence.shape[1] - 1)
        count = each.count.min(axis=1)
        return Estimate(count, (weights * each.mean).sum(axis=1), square * count, df)


def joint_means(groups: Groups, rounds: NDArray[np.int64], estimate: Estimate) -> JointMeans:
    """For points that share rounds. `rounds` numbers each of the groups' values, from 1."""
    # Primes, so that no pattern in the numbers of the rounds leaves a batch empty.
    batches = int(min(rounds.max(initial=1), 997 if len(groups) <= 2000 else 101))
    sizes, shape = groups.sizes, (len(groups), batches)
    cell = np.repeat(np.arange(len(groups)) * batches, sizes)
    cell += rounds % batches
    deviations = groups.values - np.repeat(estimate.mean, sizes)
    sums = np.bincount(cell, deviations, shape[0] * batches).reshape(shape)
    filled = np.count_nonzero(np.bincount(cell, minlength=sums.size).reshape(shape), axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = np.sqrt(filled / (filled - 1)) / sizes
        return JointMeans(estimate, sums * scale[:, None])
