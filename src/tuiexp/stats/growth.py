"""How curves of positive means grow: their exponent, and every law that fits them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.joint_means import JointMeans

CONSTANT, EXPONENTIAL, POWER, DECREASING = "constant", "exponential", "power law", "decreasing"
EXPONENTS = {CONSTANT: 0, "square root": 0.5, "linear": 1, "n^1.5": 1.5, "quadratic": 2, "cubic": 3}
"""The laws that are a power of the size."""
TERMS: Mapping[str, Callable[[Floats], Floats]] = {
    "1": np.ones_like,
    "n^-1": np.reciprocal,
    "log2(n)": np.log2,
    "sqrt(n)": np.sqrt,
    "n": lambda n: n,
    "n log2(n)": lambda n: n * np.log2(n),
    "n^1.5": lambda n: n**1.5,
    "n^2": np.square,
    "n^3": lambda n: n**3,
}
FIT_LEVEL = 0.01
"""The chance that the true law fails the test of fit."""
LEAST_NOISE = 0.005
"""Means are never held to a smaller relative error, so that exact counts may be rounded."""
CLEAR = 3
"""The number of standard errors at which a coefficient is taken to be real."""
NEAR = 0.05
"""Exponents that differ by no more than this describe the same growth."""
_MOST_GUESSED_NOISE = 0.1
_BEND_LEVEL = 0.001


class Model(NamedTuple):
    """One way to write a law: a sum of terms, each with a coefficient. The first term leads."""

    law: str
    terms: tuple[str, ...]
    of_log: bool = False
    """Whether the sum is the binary logarithm of the cost."""


_UP_TO_LINEAR = {"logarithmic": "log2(n)", "square root": "sqrt(n)", "linear": "n"}
_ABOVE_LINEAR = {"n log n": "n log2(n)", "n^1.5": "n^1.5", "quadratic": "n^2", "cubic": "n^3"}
MODELS = (
    Model(CONSTANT, ("1",)),
    *(Model(law, (term, *rest)) for law, term in _UP_TO_LINEAR.items() for rest in ((), ("1",))),
    *(
        Model(law, (term, *rest))
        for law, term in _ABOVE_LINEAR.items()
        for rest in ((), ("1",), ("n",), ("n", "1"))
    ),
    Model(EXPONENTIAL, ("n", "1"), of_log=True),
    Model(POWER, ("log2(n)", "1"), of_log=True),
    Model(DECREASING, ("log2(n)", "1"), of_log=True),
    Model(DECREASING, ("n^-1", "1")),
)


@dataclass(frozen=True)
class FittedModel:
    """A model with its coefficients for one curve."""

    model: Model
    coefficients: Floats
    fits: bool
    """Whether the noise of the means explains its residuals."""
    cv_error: float
    """The root mean square of the relative errors in predicting each size from the others."""

    def predict(self, sizes: Floats) -> Floats:
        total = _columns(self.model, sizes) @ self.coefficients
        return np.array(2**total if self.model.of_log else total)


class _Regression(NamedTuple):
    """One model's least-squares fit to many curves. Each field has a row for each curve."""

    coefficients: Floats
    leading_error: Floats
    """The standard error of the first coefficient, if each relative error had a variance of 1."""
    mean_square: Floats
    cv_error: Floats


def fit_laws(sizes: Floats, means: Estimate) -> list[list[FittedModel]]:
    """For each curve, the best model of each law, from best to worst. A row of `means` is a curve.

    Those that fit come first, and among them those with fewer coefficients. A model fits if its
    mean squared relative residual passes the F test for lack of fit, against the means' own noise.
    """
    models = [model for model in MODELS if len(model.terms) < len(sizes)]
    regressions = [_regress(model, sizes, means.mean) for model in models]
    relative = np.where(means.df > 0, (means.error / means.mean) ** 2, np.nan)
    known = np.isfinite(relative).sum(axis=1)
    variance = np.fmax(np.nansum(relative, axis=1) / np.maximum(known, 1), LEAST_NOISE**2)
    df = np.where(known > 0, np.maximum(means.df, 0).sum(axis=1), 1e6)
    plausible, fits = _judge(models, regressions, sizes, variance, df)
    # Single trials are taken for exact if some law then fits. If not, the curve shows its noise.
    if (noisy := (known == 0) & ~fits.any(axis=1)).any():
        variance = np.where(noisy, np.maximum(_roughness(sizes, means.mean), variance), variance)
        df = np.where(noisy, (len(sizes) - 2) / 2, df)
        plausible, fits = _judge(models, regressions, sizes, variance, df)
        mean_squares = np.transpose([found.mean_square for found in regressions])
        fits[noisy] &= mean_squares[noisy] <= _MOST_GUESSED_NOISE**2
    cv_errors = np.transpose([found.cv_error for found in regressions])
    coefficient_counts = np.where(fits, [len(model.terms) for model in models], 0)
    ranking = np.lexsort((cv_errors, coefficient_counts, ~fits))
    curves = []
    for row, order in enumerate(ranking):
        best: dict[str, FittedModel] = {}
        for place in order[plausible[row, order]].tolist():
            if (law := models[place].law) not in best:
                coefficients = regressions[place].coefficients[row]
                error = float(cv_errors[row, place])
                best[law] = FittedModel(models[place], coefficients, bool(fits[row, place]), error)
        curves.append([found for found in best.values() if not _is_redundant(found, best)])
    return curves


def _is_redundant(found: FittedModel, best: Mapping[str, FittedModel]) -> bool:
    """Whether this is a free power such as n^2.01, beside a quadratic law that fits."""
    return found.model.law == POWER and any(
        law in best and best[law].fits and abs(found.coefficients[0] - exponent) <= NEAR
        for law, exponent in EXPONENTS.items()
    )


def _columns(model: Model, sizes: Floats) -> Floats:
    return np.transpose([TERMS[term](sizes) for term in model.terms])


def _regress(model: Model, sizes: Floats, means: Floats) -> _Regression:
    """Least squares on relative errors, by a singular value decomposition for each curve."""
    if model.of_log:
        weights, target = np.full_like(means, np.log(2)), np.log(means)
    else:
        weights, target = 1 / means, np.ones_like(means)
    matrix = weights[:, :, None] * _columns(model, sizes)
    scale = np.abs(matrix).max(axis=1)
    left, singular, right = np.linalg.svd(np.nan_to_num(matrix / scale[:, None]), False)
    to_coefficients = right.transpose(0, 2, 1) / singular[:, None] / scale[:, :, None]
    projected = np.einsum("csp,cs->cp", left, target)
    residuals = target - np.einsum("csp,cp->cs", left, projected)
    leverage = (left**2).sum(axis=2)
    # The smallest size is never left out: predicting backwards says nothing about growth.
    left_out = (residuals / np.maximum(1 - leverage, 1e-12))[:, 1:]
    return _Regression(
        np.einsum("cqp,cp->cq", to_coefficients, projected),
        np.linalg.norm(to_coefficients[:, 0], axis=1),
        (residuals**2).sum(axis=1) / (len(sizes) - len(model.terms)),
        np.sqrt((left_out**2).mean(axis=1)),
    )


def _judge(
    models: Sequence[Model],
    regressions: Sequence[_Regression],
    sizes: Floats,
    variance: Floats,
    df: Floats,
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each curve and model: whether it stands for its law at all, and whether it also fits."""
    from scipy.special import fdtri

    distinct_df, df_of = np.unique(df, return_inverse=True)
    plausible, close = [], []
    for model, found in zip(models, regressions, strict=True):
        margin = CLEAR * found.leading_error * np.sqrt(variance)
        plausible.append(_shows_its_law(model, found.coefficients[:, 0], margin, np.ptp(sizes)))
        critical = fdtri(len(sizes) - len(model.terms), distinct_df, 1 - FIT_LEVEL)[df_of]
        close.append(found.mean_square <= variance * critical)
    return np.transpose(plausible), np.transpose(np.logical_and(plausible, close))


def _shows_its_law(model: Model, leading: Floats, margin: Floats, span: float) -> NDArray[np.bool_]:
    """Whether the leading coefficient sets the model apart from the simpler laws it can mimic."""
    if model.law == CONSTANT:
        return np.ones(len(leading), bool)
    if len(model.terms) == 1:
        return leading > 0
    if model.law == POWER:
        nearest = np.abs(leading[:, None] - list(EXPONENTS.values())).min(axis=1)
        return np.array((leading > 0) & (nearest > margin))
    if model.law == EXPONENTIAL:
        return np.array((leading > margin) & (leading * span > 1))  # it at least doubles
    falling_power = model.law == DECREASING and model.of_log
    return leading < -margin if falling_power else leading > margin


def _roughness(sizes: Floats, means: Floats) -> Floats:
    """The variance of log means about the line through their two neighbours.

    This is the estimator of Gasser, Sroka and Jennen-Steinmetz (1986), with a median in place of
    their mean, so that a step in the curve is not taken for noise.
    """
    x, y = np.log(sizes), np.log(means)
    share = (x[2:] - x[1:-1]) / (x[2:] - x[:-2])
    gaps = share * y[:, :-2] + (1 - share) * y[:, 2:] - y[:, 1:-1]
    squares = gaps**2 / (share**2 + (1 - share) ** 2 + 1)
    median_of_chi_squared = 0.455
    return np.array(np.median(squares, axis=1) / median_of_chi_squared)


def log_log_slope(sizes: Floats, points: Indexes, joint: JointMeans) -> Estimate:
    """The slope of log mean against log size, for each row of `points`.

    Its error is that of the means, or that of the line's residuals where the line bends.
    """
    from scipy.special import fdtri

    means, residual_df = joint.estimate.mean[points], len(sizes) - 2
    x = np.log(sizes) - np.log(sizes).mean()
    y = np.log(means / means[:, :1])
    weights = x / (x @ x)
    slope = y @ weights
    residuals = y - y.mean(axis=1, keepdims=True) - slope[:, None] * x
    from_residuals = (residuals**2).sum(axis=1) / residual_df / (x @ x)
    sampling = joint.contrast(points, weights / means)
    critical = fdtri(residual_df, sampling.df, 1 - _BEND_LEVEL)
    straight = from_residuals <= sampling.error**2 * critical
    variance = np.where(straight, sampling.error**2, from_residuals)
    return Estimate(
        np.ones(len(slope)), slope, variance, np.where(straight, sampling.df, residual_df)
    )


def last_doubling(sizes: Floats, means: Floats) -> Floats:
    """For each row, the log-log slope to the largest size from the one nearest to half of it."""
    start = np.abs(np.log(sizes[:-1] / (sizes[-1] / 2))).argmin()
    return np.array(np.log(means[:, -1] / means[:, start]) / np.log(sizes[-1] / sizes[start]))
