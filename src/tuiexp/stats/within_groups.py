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


def centred(values: Floats, group: Indexes) -> Floats:
    """The values less the means of their groups."""
    return np.array(values - (group_sums(values, group)[group].T / np.bincount(group)[group]).T)


def ridge(terms: Floats, y: Floats, group: Indexes) -> Floats:
    """The coefficients of a ridge regression, whose penalty maximises the marginal likelihood."""
    terms, y = centred(terms, group), centred(y, group)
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
        coefficients, variance = own.sum(axis=0), own.T @ own
        wald = coefficients @ np.linalg.pinv(variance, _NEGLIGIBLE, hermitian=True) @ coefficients
        df = np.linalg.matrix_rank(variance, _NEGLIGIBLE * variance.max(), hermitian=True)
        shrunken.append(coefficients * (1 - df / wald if wald > df else 0))
    return np.concatenate(shrunken)
