"""Mergeable running moments of many series at once, with optional control variates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.stats.estimate import Estimate, Floats, sample_skewness


def extended(array: NDArray[Any], rows: int) -> NDArray[Any]:
    """The array with so many more rows, of zeros."""
    return np.concatenate([array, np.zeros((rows, *array.shape[1:]), array.dtype)])


class Moments:
    """Counts, means and centred sums of products, merged by the formula of Chan and others.

    Variable 0 is the one estimated. Any others are controls whose true mean is 0.
    """

    def __init__(self, series: int, variables: int = 1, *, skewness: bool = False) -> None:
        """With `skewness`, it also keeps the third moment of variable 0."""
        self.count = np.zeros(series)
        # Means are kept about each series' first value, which keeps a constant's variance at 0.
        self._origin = np.zeros((series, variables))
        self._mean = np.zeros((series, variables))
        self._products = np.zeros((series, variables, variables))
        self._cubes = np.zeros(series) if skewness else None

    def extend(self, series: int) -> None:
        """Make room for so many more series."""
        self.count, self._origin, self._mean, self._products = (
            extended(array, series)
            for array in (self.count, self._origin, self._mean, self._products)
        )
        if self._cubes is not None:
            self._cubes = extended(self._cubes, series)

    def add(
        self, series: NDArray[np.intp], variables: Sequence[Floats], valid: NDArray[np.bool_]
    ) -> None:
        """Each variable has a row of observations for each of `series`; `valid` picks some."""
        count = np.count_nonzero(valid, axis=1)
        gaps = None if count.min(initial=valid.shape[1]) == valid.shape[1] else ~valid
        before = self.count[series]
        new = np.flatnonzero((before == 0) & (count > 0))
        first = valid[new].argmax(axis=1)
        means, centred = [], []
        for index, values in enumerate(variables):
            self._origin[series[new], index] = values[new, first]
            deviations = values - self._origin[series, index][:, None]
            if gaps is not None:
                deviations[gaps] = 0
            means.append(deviations.sum(axis=1) / np.maximum(count, 1))
            deviations -= means[-1][:, None]
            if gaps is not None:
                deviations[gaps] = 0
            centred.append(deviations)
        products = np.array([[np.einsum("su,su->s", a, b) for a in centred] for b in centred]).T
        shift = np.transpose(means) - self._mean[series]
        share = count / np.maximum(before + count, 1)
        if self._cubes is not None:
            # Pebay's formula for merging third moments.
            step, kept = shift[:, 0], 1 - share
            with np.errstate(over="ignore", invalid="ignore"):
                own = np.einsum("su,su,su->s", centred[0], centred[0], centred[0])
                spread = kept * products[:, 0, 0] - share * self._products[series, 0, 0]
                apart = step**3 * before * share * (kept - share)
                self._cubes[series] += own + 3 * step * spread + apart
        self._products[series] += products + np.einsum("s,si,sj->sij", before * share, shift, shift)
        self._mean[series] += shift * share[:, None]
        self.count[series] += count

    def regression(self) -> tuple[Floats, Floats, Floats]:
        """Each series' slopes on its controls, their number, and the estimate's leverage.

        A series with too few observations to fit its controls goes without them.
        """
        controls = self._products[:, 1:, 1:]
        spread = np.sqrt(np.einsum("sii->si", controls))
        scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        scales = scale[:, :, None] * scale[:, None, :]
        correlation = np.nan_to_num(controls * scales)
        inverse = np.linalg.pinv(correlation, 1e-10, hermitian=True)
        rank = np.rint(np.einsum("sij,sji->s", inverse, correlation))
        offset = (self._origin + self._mean)[:, 1:]
        # An empty stratum leaves part of the offset that no slope can correct.
        reached = np.einsum("sij,sjk,sk->si", correlation, inverse, offset * scale) * spread
        usable = (self.count >= rank + 3) & np.isclose(reached, offset, 1e-6, 1e-9).all(axis=1)
        inverse *= scales * usable[:, None, None]
        slopes = np.einsum("sij,sj->si", inverse, self._products[:, 1:, 0])
        return slopes, rank * usable, np.einsum("si,sij,sj->s", offset, inverse, offset)

    def estimate(self) -> Estimate:
        """Each series' mean of variable 0, corrected by its controls."""
        means = self._origin + self._mean
        mean, squares, df = means[:, 0], self._products[:, 0, 0], self.count - 1
        if means.shape[1] > 1:
            slopes, rank, leverage = self.regression()
            mean = mean - np.einsum("si,si->s", slopes, means[:, 1:])
            explained = np.einsum("si,si->s", slopes, self._products[:, 1:, 0])
            squares, df = (
                np.maximum(squares - explained, 0) * (1 + self.count * leverage),
                df - rank,
            )
        variance = np.where(df > 0, squares / np.maximum(df, 1), np.nan)
        mean, skewness = np.where(self.count > 0, mean, np.nan), np.zeros(len(mean))
        if self._cubes is not None:
            skewness = sample_skewness(self.count, self._products[:, 0, 0], self._cubes)
        return Estimate(self.count.copy(), mean, variance, df, skewness)


def controlled(values: Floats, controls: Sequence[Floats]) -> tuple[Floats, int]:
    """Observations whose plain mean and standard error are those of the control-variate estimate.

    They are its residuals, rescaled and centred on it. Also gives the degrees of freedom lost.
    """
    if not controls or len(values) < 2:
        return values, 0
    moments = Moments(1, 1 + len(controls))
    variables = [variable[None, :] for variable in (values, *controls)]
    moments.add(np.zeros(1, np.intp), variables, np.ones((1, len(values)), bool))
    slopes, rank, _ = moments.regression()
    estimate = moments.estimate()[0]
    residuals = values - slopes[0] @ np.array(controls)
    residuals -= residuals.mean()
    variance = residuals.var(ddof=1)
    scale = np.sqrt(estimate.variance / variance) if variance > 0 else 0.0
    return estimate.mean + scale * residuals, int(rank[0])


def pseudo_values(table: Floats) -> Floats:
    """The jackknife pseudo-values of a control-variate estimate, less that estimate.

    The table has a row for each observation: its value, then its controls. The estimate is the
    intercept of their regression, and leaving out row i moves that by w e / (1 - h), where w is
    the row's weight in the intercept, e its residual and h its leverage.
    """
    values, controls = table[:, 0], table[:, 1:]
    scale = np.abs(controls).max(axis=0)
    matrix = np.column_stack([np.ones(len(table)), controls / np.where(scale > 0, scale, 1)])
    inverse = np.linalg.pinv(matrix, 1e-8)
    residuals = values - values[0] - matrix @ (inverse @ (values - values[0]))
    leverage = np.einsum("ij,ji->i", matrix, inverse)
    # A row alone in its stratum fits itself exactly, and says nothing of the error.
    spare = np.where(leverage < 1 - 1e-9, 1 - leverage, np.inf)
    return np.array((len(table) - 1) * inverse[0] * residuals / spare)
