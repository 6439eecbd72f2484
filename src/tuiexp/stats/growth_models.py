"""The models of a cost over a size, and their least-squares fit on relative errors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp.stats.estimate import Floats

CONSTANT, LOGARITHMIC, DECREASING = "constant", "logarithmic", "decreasing"
EXPONENTIAL, POWER = "exponential", "power law"
UNNAMED = ""
"""The law of forms that are too close to the others to be named, but that widen a prediction."""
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
    "n log2(n)^2": lambda n: n * np.log2(n) ** 2,
    "n^2 log2(n)": lambda n: n**2 * np.log2(n),
}
FREE_POWER, FREE_BASE = "n^p", "2^(r n)"
_RATE_APPLIES_TO: Mapping[str, Callable[[Floats], Floats]] = {
    FREE_POWER: np.log2,
    FREE_BASE: np.array,
}
"""These terms are 2^(rate * f(n)) with this f, and their rate is fitted too."""
ROUNDING = 1e-9
"""A smaller relative error comes from the arithmetic."""
_DOUBLINGS = np.geomspace(0.01, 300, 40)
"""The search for a rate starts from terms that double so many times over the sizes."""
_REFINEMENTS, _STEPS = 10, 9


class Model(NamedTuple):
    """One way to write a law: a sum of terms, each with a coefficient. The first term leads."""

    law: str
    terms: tuple[str, ...]

    @property
    def has_rate(self) -> bool:
        return self.terms[0] in _RATE_APPLIES_TO

    @property
    def unknowns(self) -> int:
        return len(self.terms) + self.has_rate


_WITH_A_CONSTANT = {
    LOGARITHMIC: "log2(n)",
    "square root": "sqrt(n)",
    "linear": "n",
    EXPONENTIAL: FREE_BASE,
    POWER: FREE_POWER,
}
_ABOVE_LINEAR = {"n log n": "n log2(n)", "n^1.5": "n^1.5", "quadratic": "n^2", "cubic": "n^3"}
MODELS = (
    Model(CONSTANT, ("1",)),
    *(Model(law, (term, *rest)) for law, term in _WITH_A_CONSTANT.items() for rest in ((), ("1",))),
    *(
        Model(law, (term, *rest))
        for law, term in _ABOVE_LINEAR.items()
        for rest in ((), ("1",), ("n",), ("n", "1"))
    ),
    Model("cubic", ("n^3", "n^2")),
    *(Model(UNNAMED, (t, *rest)) for t in ("n log2(n)^2", "n^2 log2(n)") for rest in ((), ("1",))),
    Model(DECREASING, (FREE_POWER,)),
    Model(DECREASING, ("n^-1", "1")),
)


@dataclass(frozen=True)
class Regression:
    """One model's fit to curves that share their sizes. Each array has a row for each curve."""

    model: Model
    largest: float
    """The largest size. A term with a rate is scaled to be 1 there, so that it can't overflow."""
    rate: Floats
    coefficients: Floats
    sensitivity: Floats
    """How the coefficients, and then any rate, move with independent relative errors of size 1."""
    mean_square: Floats
    """Of the relative residuals, per degree of freedom."""
    cv_error: Floats
    """The root mean square of the relative errors in predicting each size from the others."""

    @property
    def exact(self) -> NDArray[np.bool_]:
        return self.mean_square < ROUNDING**2

    def predict(self, sizes: Floats) -> Floats:
        """The cost by curve and size."""
        columns = _columns(self.model, sizes, self.largest, self.rate)
        return np.array(np.einsum("csq,cq->cs", columns, self.coefficients))

    def prediction_error(self, sizes: Floats) -> Floats:
        """The relative standard error of `predict`, if each mean's relative error were 1."""
        gradient = _gradient(self.model, sizes, self.largest, self.rate, self.coefficients)
        return np.array(np.linalg.norm(gradient @ self.sensitivity, axis=2) / self.predict(sizes))

    def error_of(self, unknown: int) -> Floats:
        """The standard error of a coefficient or, at -1, the rate, on the same assumption."""
        return np.array(np.linalg.norm(self.sensitivity[:, unknown], axis=1))

    def curve(self, row: int) -> "Regression":
        """The fit to one of the curves."""
        arrays = self.rate, self.coefficients, self.sensitivity, self.mean_square, self.cv_error
        return Regression(self.model, self.largest, *(array[row : row + 1] for array in arrays))


def regress(model: Model, sizes: Floats, means: Floats) -> Regression:
    """Fit a model to each row of `means`. The sizes ascend."""
    largest, weights = float(sizes[-1]), 1 / means[:, :, None]
    rate = _best_rate(model, sizes, means) if model.has_rate else np.zeros(len(means))
    matrix = weights * _columns(model, sizes, largest, rate)
    basis, sensitivity = _decompose(matrix)
    coefficients = np.einsum("cqp,csp->cq", sensitivity, basis)
    residuals = 1 - np.einsum("csq,cq->cs", matrix, coefficients)
    if model.has_rate:  # errors come from the model's linearisation about the fit
        basis, sensitivity = _decompose(
            weights * _gradient(model, sizes, largest, rate, coefficients)
        )
    leverage = (basis**2).sum(axis=2)
    # The smallest size is never left out: predicting backwards says nothing about growth.
    left_out = (residuals / np.maximum(1 - leverage, 1e-12))[:, 1:]
    mean_square = (residuals**2).sum(axis=1) / max(len(sizes) - model.unknowns, 1)
    cv_error = np.sqrt((left_out**2).mean(axis=1))
    return Regression(model, largest, rate, coefficients, sensitivity, mean_square, cv_error)


def _decompose(matrix: Floats) -> tuple[Floats, Floats]:
    """An orthonormal basis of each matrix's columns, and the map from it to their coefficients."""
    scale = np.abs(matrix).max(axis=1)
    basis, singular, right = np.linalg.svd(np.nan_to_num(matrix / scale[:, None]), False)
    return basis, right.transpose(0, 2, 1) / singular[:, None] / scale[:, :, None]


def _distance(model: Model, sizes: Floats, largest: float) -> Floats:
    """What the rate multiplies, measured from the largest size."""
    function = _RATE_APPLIES_TO[model.terms[0]]
    return function(sizes) - function(np.array([largest]))


def _columns(model: Model, sizes: Floats, largest: float, rate: Floats) -> Floats:
    """The terms without their coefficients, by curve, size and term."""
    columns = [
        np.broadcast_to(TERMS[term](sizes), (len(rate), len(sizes)))
        if term in TERMS
        else 2 ** (rate[:, None] * _distance(model, sizes, largest))
        for term in model.terms
    ]
    return np.stack(columns, axis=2)


def _gradient(
    model: Model, sizes: Floats, largest: float, rate: Floats, coefficients: Floats
) -> Floats:
    """The derivatives of the cost by each coefficient, and then by any rate."""
    columns = _columns(model, sizes, largest, rate)
    if not model.has_rate:
        return columns
    by_rate = coefficients[:, :1] * columns[:, :, 0] * np.log(2) * _distance(model, sizes, largest)
    return np.dstack([columns, by_rate])


def _best_rate(model: Model, sizes: Floats, means: Floats) -> Floats:
    """The rate with the least squared residuals, from a grid that is narrowed again and again.

    At a given rate the model is linear, so its residuals are those of a projection.
    """
    distance = _distance(model, sizes, sizes[-1])
    weights = (means.max(axis=1, keepdims=True) / means)[:, None]
    constant = weights / np.linalg.norm(weights, axis=2, keepdims=True)

    def without_constant(values: Floats) -> Floats:
        if "1" not in model.terms:
            return values
        return np.array(values - constant * (values * constant).sum(axis=2, keepdims=True))

    target = without_constant(np.ones_like(weights))
    sign, rows = -1 if model.law == DECREASING else 1, np.arange(len(means))
    grid = np.tile(sign * _DOUBLINGS / -distance[0], (len(means), 1))
    for _ in range(_REFINEMENTS):
        term = without_constant(weights * 2 ** (grid[:, :, None] * distance))
        coefficient = (term * target).sum(axis=2) / (term**2).sum(axis=2)
        squares = ((target - coefficient[:, :, None] * term) ** 2).sum(axis=2)
        best = np.nan_to_num(squares, nan=np.inf).argmin(axis=1)
        below, above = np.maximum(best - 1, 0), np.minimum(best + 1, grid.shape[1] - 1)
        grid = np.linspace(grid[rows, below], grid[rows, above], _STEPS, axis=1)
    return grid[:, _STEPS // 2]
