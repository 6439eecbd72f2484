"""Least squares, with intervals that survive unequal variances and shared rounds."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Indexes

Predictor = Callable[[Floats, slice], Floats]
"""From coefficients, the predictions of some rows."""
BATCHES = 997
_TRIED_ROWS = 5000
_ALL = slice(None)
_NO_VALUE = "has no value in some trials, as with a zero under a log"


class FitError(Exception):
    """Its message says why, as the end of a sentence about the formula."""


@dataclass(frozen=True)
class Fit:
    """The coefficients of a least-squares fit, with their errors and its residuals."""

    coefficients: Floats
    errors: Floats
    """The classical standard errors."""
    half_widths: Floats
    """The wider of the classical interval and the jackknife's."""
    residuals: Floats
    residual_sd: float
    r_squared: float
    linear: bool
    """Whether the model is a sum of terms, each times one coefficient."""


def least_squares(model: Predictor, count: int, y: Floats, units: Indexes, alpha: float) -> Fit:
    """Fit `count` coefficients. Rows with the same number in `units` may be dependent."""
    if len(y) < count:
        raise FitError(f"has {count} coefficients, which is more than there are trials")
    tried = slice(None, None, -(-len(y) // _TRIED_ROWS))
    if linear := _is_linear(model, count, tried):
        start, slopes = np.zeros(count), _slopes(model, count, _ALL)
    else:
        start, slopes = _descend(model, count, y, tried)
    target = y - model(start, _ALL)
    if not (np.isfinite(slopes).all() and np.isfinite(target).all()):
        raise FitError(_NO_VALUE)
    scale = np.linalg.norm(slopes, axis=0)
    basis, triangle = np.linalg.qr(slopes / np.where(scale > 0, scale, 1))
    if np.abs(np.diag(triangle)).min() < 1e-9:
        raise FitError("has terms that move in step here, so they can't be told apart")
    inverse = np.linalg.inv(triangle) / scale[:, None]
    projected = basis.T @ target
    residuals, df = target - basis @ projected, len(y) - count
    variance = residuals @ residuals / df if df else np.nan
    classical = Estimate(1, 0, variance * (inverse**2).sum(axis=1), np.full(count, df))
    robust = _jackknife(basis, residuals, units % BATCHES, inverse)
    return Fit(
        start + inverse @ projected,
        classical.error,
        np.fmax(classical.half_width(alpha), robust.half_width(alpha) if df else np.nan),
        residuals,
        np.sqrt(variance),
        1 - residuals @ residuals / (y.var() * len(y)),
        linear,
    )


def _slopes(model: Predictor, count: int, rows: slice) -> Floats:
    base = model(np.zeros(count), rows)
    return np.array([model(unit, rows) - base for unit in np.eye(count)]).T


def _is_linear(model: Predictor, count: int, rows: slice) -> bool:
    probe = np.sqrt(np.arange(2.0, count + 2))
    expected = model(np.zeros(count), rows) + _slopes(model, count, rows) @ probe
    return bool(np.allclose(model(probe, rows), expected, 1e-9, 1e-12 * np.abs(expected).max()))


def _descend(model: Predictor, count: int, y: Floats, tried: slice) -> tuple[Floats, Floats]:
    """The coefficients of a nonlinear model, and its slopes there."""
    from scipy import optimize

    size = np.abs(y[tried]).mean() or 1

    def gaps(coefficients: Floats, rows: slice) -> Floats:
        return (model(coefficients, rows) - y[rows]) / size

    def damped(coefficients: Floats) -> Floats:
        """Like a difference of logs, so that the search can cross orders of magnitude."""
        ends = np.arcsinh(np.array([model(coefficients, tried), y[tried]]) * 1000 / size)
        return np.array(ends[0] - ends[1])

    rough = []
    for value in (1.0, 0.1, 1e-3, 2.0):
        with suppress(ValueError):  # the formula has no value at this start, or on the way
            rough.append(optimize.least_squares(damped, np.full(count, value), x_scale="jac"))
    try:
        start = min(rough, key=lambda found: found.cost).x
        found = optimize.least_squares(gaps, start, "3-point", x_scale="jac", args=(_ALL,))
    except ValueError:
        raise FitError(_NO_VALUE) from None
    if not found.success:
        raise FitError("can't be fitted: the search for its coefficients does not settle")
    return found.x, found.jac * size


def _jackknife(basis: Floats, residuals: Floats, batch: Indexes, inverse: Floats) -> Estimate:
    """How the coefficients move as each batch is left out, without fitting again."""
    count, filled = basis.shape[1], np.bincount(batch) > 0
    pull = np.array([np.bincount(batch, column * residuals) for column in basis.T]).T[filled]
    held = np.array([[np.bincount(batch, a * b) for a in basis.T] for b in basis.T]).T[filled]
    moves = (np.linalg.pinv(np.eye(count) - held, 1e-9) @ pull[:, :, None])[:, :, 0] @ inverse.T
    df = len(moves) - 1
    return Estimate(1, 0, moves.var(axis=0) * df, np.full(count, df))
