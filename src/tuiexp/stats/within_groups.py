"""Regressions in which each group of observations has a level of its own, of no interest."""

from collections.abc import Sequence

import numpy as np

from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes

_PENALTIES = np.logspace(-1, 4, 21)
_NEGLIGIBLE = 1e-9


def group_sums(values: Floats, group: Indexes) -> Floats:
    """A row for each group up to the last, of values that have a row for each observation."""
    sums = np.zeros((group.max(initial=0) + 1, *values.shape[1:]))
    np.add.at(sums, group, values)
    return sums


def centred(values: Floats, group: Indexes, weights: Floats | None = None) -> Floats:
    """The values less the weighted means of their groups."""
    weights = np.ones(len(group)) if weights is None else weights
    sums = group_sums((values.T * weights).T, group)[group]
    return np.array(values - (sums.T / np.bincount(group, weights)[group]).T)


def ridge(terms: Floats, y: Floats, group: Indexes, weights: Floats | None = None) -> Floats:
    """The coefficients of a ridge regression, whose penalty maximises the marginal likelihood."""
    terms, y = centred(terms, group, weights), centred(y, group, weights)
    if weights is not None:
        terms, y = terms * np.sqrt(weights)[:, None], y * np.sqrt(weights)
    eigenvalues, vectors = np.linalg.eigh(terms.T @ terms)
    eigenvalues, projected = eigenvalues.clip(min=0), vectors.T @ terms.T @ y
    penalties, df = _PENALTIES[:, None], len(y) - len(np.unique(group))
    unexplained = y @ y - (projected**2 / (eigenvalues + penalties)).sum(axis=1)
    complexity = np.log1p(eigenvalues / penalties).sum(axis=1)
    best = _PENALTIES[np.argmin(df * np.log(unexplained.clip(min=1e-300)) + complexity)]
    return np.array(vectors @ (projected / (eigenvalues + best)))


def shrunken_effects(blocks: Sequence[Floats], y: Floats, group: Indexes) -> Floats:
    """Least-squares coefficients, with each block of terms shrunk as James and Stein do.

    A block keeps the share 1 - df / W of its coefficients, where W is its Wald statistic. The
    variance is the sandwich over groups, under the hypothesis of no effect, so that one extreme
    group is no evidence.
    """
    terms, y = centred(np.hstack(blocks), group), centred(y, group)
    inverse = np.linalg.pinv(terms.T @ terms, _NEGLIGIBLE, hermitian=True)
    influences = group_sums(terms * y[:, None], group) @ inverse
    shrunken = []
    for own in np.split(influences, np.cumsum([b.shape[1] for b in blocks])[:-1], axis=1):
        coefficients = own.sum(axis=0)
        wald, df = wald_statistic(coefficients, own.T @ own)
        shrunken.append(coefficients * (1 - df / wald if wald > df else 0))
    return np.concatenate(shrunken)


def wald_statistic(coefficients: Floats, covariance: Floats) -> tuple[float, int]:
    """That against coefficients of zero, and its degrees of freedom."""
    inverse = np.linalg.pinv(covariance, _NEGLIGIBLE, hermitian=True)
    return float(coefficients @ inverse @ coefficients), round(np.trace(inverse @ covariance))
