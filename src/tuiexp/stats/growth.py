"""How curves of positive means grow: the exponent, and candidate models. A row is a curve."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.joint_means import JointMeans

SHAPES: Mapping[str, Callable[[Floats], Any]] = {
    "logarithmic": np.log,
    "square root": np.sqrt,
    "linear": lambda x: x,
    "n log n": lambda x: x * np.log(x),
    "n^1.5": lambda x: x**1.5,
    "quadratic": np.square,
    "cubic": lambda x: x**3,
}
"""Each model is a * shape + b, with a above 0."""
MODELS = ("constant", *SHAPES, "exponential", "power law", "decreasing")
CONSTANT, POWER, DECREASING = 0, len(MODELS) - 2, len(MODELS) - 1
POOR_FIT = 0.1
"""A model that misses by this share, and not through noise, does not describe the curve."""
_STRICT = 0.001
"""The level at which a misfit is believed."""
_FLAT = 0.1
"""An exponent under this needs the strict level to count as growth."""
_CLOSE = 1.5
"""Errors of prediction within this ratio, from so few levels, part no two models."""
_ROUNDING = 1e-24


@dataclass(frozen=True)
class Growth:
    exponent: Estimate
    """The slope of log mean against log size."""
    model: Indexes
    errors: Floats
    """For each model, the RMS relative error of predicting each level from the others."""
    alike: NDArray[np.bool_]
    """For each model, whether the data can't tell it from the chosen one."""
    residuals: Floats
    """Of the chosen model at each level, as shares of the mean."""
    misfit: NDArray[np.bool_]
    """Whether one of those is a poor fit that the trials' noise is not known to explain."""


def fit_growth(x: Floats, points: Indexes, joint: JointMeans, alpha: float) -> Growth:
    """Each row of `points` is a curve over the same three or more sizes `x`."""
    from scipy.special import fdtri

    y, df = joint.estimate.mean[points], len(x) - 2
    logs = np.log(x) - np.log(x).mean()
    weights = logs / (logs @ logs)
    relative = np.log(y / y[:, :1])
    slope = relative @ weights
    sampling = joint.contrast(points, weights / y)
    noise = sampling.error**2 * (logs @ logs)

    def unexplained(squares: Floats) -> NDArray[np.bool_]:
        return ~np.array(squares / df <= noise * fdtri(df, sampling.df, 1 - _STRICT))

    def scatter(squares: Floats) -> tuple[Floats, Floats]:
        """A level's variance about a curve, and its df: the noise, unless that is too little."""
        rough = unexplained(squares)
        return np.where(rough, squares / df, noise), np.where(rough, df, sampling.df)

    one = np.ones_like(y)
    bend = _line(logs, relative, one)
    variance, freedom = scatter((bend[0] ** 2).sum(axis=1))
    exponent = Estimate(one[:, 0], slope, variance / (logs @ logs), freedom)

    flat = 1 - (1 / y).sum(axis=1, keepdims=True) / (1 / y**2).sum(axis=1, keepdims=True) / y
    fits = [(flat, flat / (1 - y**-2 / (y**-2).sum(axis=1, keepdims=True)), one[:, 0])]
    fits += [_line(shape(x), y / y[:, :1], y[:, :1] / y) for shape in SHAPES.values()]
    fits += [_line(x, relative, one), bend, (bend[0], bend[1], -bend[2])]
    residuals, left_out, rise = (np.stack(parts, axis=1) for parts in zip(*fits, strict=True))
    # The smallest size is never left out: predicting backwards says nothing about growth.
    errors = np.where(rise > 0, np.sqrt((left_out[:, :, 1:] ** 2).mean(axis=2)), np.inf)
    errors[np.isnan(errors)] = np.inf
    squares = np.where(np.isfinite(errors), (residuals**2).sum(axis=2), np.inf)

    def beats(better: Floats, worse: Floats) -> NDArray[np.bool_]:
        """Whether one model's sum of squares is under another's beyond doubt."""
        variance, freedom = scatter(better)
        return np.array(worse > better + variance * fdtri(1, freedom, 1 - _STRICT) + _ROUNDING)

    # A free exponent can mimic any named power, so it competes only where they all fit poorly.
    rows, named = np.arange(len(y)), errors[:, :POWER].argmin(axis=1)
    needed = errors[rows, named] > np.maximum(POOR_FIT, 3 * errors[:, POWER])
    needed &= beats(squares[:, POWER], squares[rows, named])
    errors[~needed, POWER] = squares[~needed, POWER] = np.inf
    best = errors.argmin(axis=1)
    # A large constant term bends the line, whose wide interval would then hide a clear rise.
    narrow = (y.max(axis=1) < 1.5 * y.min(axis=1)) & ~beats(squares[rows, best], squares[:, 0])
    steady = ~unexplained((bend[0] ** 2).sum(axis=1)) | narrow
    reach = np.maximum(exponent.half_width(alpha), np.minimum(exponent.half_width(_STRICT), _FLAT))
    level = steady & (np.abs(slope) <= reach + _ROUNDING**0.5)
    model = np.where(level, CONSTANT, best)
    chosen = squares[rows, model]
    variance, freedom = scatter(chosen)
    alike = squares <= (chosen + variance * fdtri(1, freedom, 1 - alpha) + _ROUNDING)[:, None]
    alike |= errors <= _CLOSE * errors[rows, model][:, None]
    # With a factor near 0 every model is a constant. Only those whose own slope fits are named.
    own = [np.log(shape(x * max(2 / x[0], 1))) @ weights for shape in SHAPES.values()]
    low, high = exponent.interval(alpha)
    reached = np.array([np.inf, *own, np.inf, np.inf, np.inf]) <= high[:, None]
    reached[:, DECREASING] = low < -_FLAT
    alike = np.where((model == CONSTANT)[:, None], reached, alike)
    alike[rows, model] = False
    misfit = unexplained(chosen) & (np.abs(residuals[rows, model]).max(axis=1) > POOR_FIT)
    return Growth(exponent, model, errors, alike, residuals[rows, model], misfit)


def _line(x: Floats, y: Floats, scale: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's least-squares line: residuals times `scale`, the same left out, and the slope."""
    weight = scale**2
    total = weight.sum(axis=1, keepdims=True)
    x = x / np.abs(x).max()
    dx, dy = (v - (weight * v).sum(axis=1, keepdims=True) / total for v in (x, y))
    spread = (weight * dx**2).sum(axis=1, keepdims=True)
    slope = (weight * dx * dy).sum(axis=1, keepdims=True) / spread
    residuals = (dy - slope * dx) * scale
    leverage = weight * (1 / total + dx**2 / spread)
    return residuals, residuals / np.maximum(1 - leverage, 1e-12), slope[:, 0]
