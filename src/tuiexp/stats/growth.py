"""How curves of positive means grow: their exponent, and every law that fits them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp import special
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.growth_models import (
    CONSTANT,
    EXPONENTIAL,
    LOGARITHMIC,
    MODELS,
    POWER,
    ROUNDING,
    TERMS,
    UNNAMED,
    Regression,
    regress,
)
from tuiexp.stats.growth_slope import slope_weights

EXPONENTS = {CONSTANT: 0, "square root": 0.5, "linear": 1, "n^1.5": 1.5, "quadratic": 2, "cubic": 3}
"""The laws that are a power of the size."""
FIT_LEVEL = 0.01
"""The chance that the true law fails the test of fit."""
COUNT_TOLERANCE, TIME_TOLERANCE = 0.005, 0.03
"""No law is held to a smaller relative error. Counts are rounded, and caches bend timings."""
CLEAR = 3
"""The number of standard errors at which a coefficient is taken to be real."""
NEAR = 0.05
"""Exponents that differ by no more than this describe the same growth."""
_STEEPER = 0.2
"""How far a negative lower-order term may raise the slope above that of the leading term."""
_LEAST_SHARE = 0.25
_MOST_GUESSED_NOISE = 0.1


class Noise(NamedTuple):
    """For each curve, how far a mean may lie from the true law."""

    variance: Floats
    """Of its relative error."""
    df: Floats


@dataclass(frozen=True)
class Fits:
    """Every model's fit to curves that share their sizes. The flags are by model and curve."""

    regressions: Sequence[Regression]
    noise: Noise
    close: NDArray[np.bool_]
    """Whether the noise of the means explains the model's residuals."""
    shows_law: NDArray[np.bool_]
    """Whether the fitted model stands for its law, and does not merely mimic another."""

    rising: NDArray[np.bool_]
    """For each curve, whether it clearly rises with the size, by however little."""

    @property
    def fitting(self) -> NDArray[np.bool_]:
        return self.close & self.shows_law


class FittedLaw(NamedTuple):
    """A law's best model for one curve."""

    regression: Regression
    fits: bool

    @property
    def name(self) -> str:
        return self.regression.model.law

    @property
    def cv_error(self) -> float:
        return float(self.regression.cv_error[0])

    def predict(self, sizes: Floats) -> Floats:
        return np.array(self.regression.predict(sizes)[0])


def fit_models(sizes: Floats, means: Estimate, slopes: Floats, *, timed: bool) -> Fits:
    """Fit and test every model. A row of `means` is a curve; `slopes` are its interval's ends.

    A model fits if its mean squared relative residual passes the F test for lack of fit, against
    the means' own noise. Curves that no law fits are tested again with a wider allowance.
    """
    regressions = [regress(m, sizes, means.mean) for m in MODELS if m.unknowns < len(sizes)]
    relative = np.where(means.df > 0, (means.error / means.mean) ** 2, np.nan)
    known = np.isfinite(relative).sum(axis=1)
    measured = np.nansum(relative, axis=1) / np.maximum(known, 1)
    df = np.where(known > 0, np.maximum(means.df, 0).sum(axis=1), 1e6)

    rising = _rises(regressions, measured)

    def judged(variance: Floats, df: Floats, tolerance: Floats) -> Fits:
        noise = Noise(np.maximum(variance, tolerance**2), df)
        return _judge(regressions, sizes, noise, slopes, rising)

    tolerance = np.full(len(df), TIME_TOLERANCE if timed else COUNT_TOLERANCE)
    fits = judged(measured, df, tolerance)
    # Values that vary may be timings under any name. Exact counts keep their tolerance.
    again = ~fits.fitting.any(axis=0) & ((measured > 0) | (known == 0))
    if (again := again | (timed & (known == 0))).any():
        tolerance = np.where(again, TIME_TOLERANCE, tolerance)
        guessed = again & (known == 0)  # single trials show their noise only in the curve
        roughness = np.minimum(_roughness(sizes, means.mean), _MOST_GUESSED_NOISE**2)
        variance = np.where(guessed, roughness, measured)
        fits = judged(variance, np.where(guessed, (len(sizes) - 2) / 2, df), tolerance)
        for close, found in zip(fits.close, regressions, strict=True):
            close &= ~guessed | (found.mean_square <= _MOST_GUESSED_NOISE**2)
    return fits


def ranked_laws(fits: Fits, curve: int) -> list[FittedLaw]:
    """The best model of each law: first those that fit, by simplicity, then by their error."""

    def merit(place: int) -> tuple[bool, int, int, float]:
        found, fitting = fits.regressions[place], bool(close[place])
        unknowns, terms = (found.model.unknowns, len(found.model.terms)) if fitting else (0, 0)
        return not fitting, unknowns, terms, found.cv_error[curve]

    close = fits.close[:, curve]
    best: dict[str, FittedLaw] = {}
    for place in sorted(np.flatnonzero(fits.shows_law[:, curve]).tolist(), key=merit):
        if (found := fits.regressions[place]).model.law not in best:
            best[found.model.law] = FittedLaw(found.curve(curve), bool(close[place]))
    for law in reversed(list(best.values())):
        if _is_redundant(law, best):
            del best[law.name]
    return list(best.values())


def _is_redundant(law: FittedLaw, best: Mapping[str, FittedLaw]) -> bool:
    """Whether another law that fits says it better.

    That holds for n^2.01 beside a quadratic law, for a law that fits no closer with two more
    coefficients, and for one whose own term is a small part of the growth at the largest size.
    """
    found, rivals = law.regression, [name for name in best if best[name].fits and name != law.name]
    if law.fits and any(
        other.model.unknowns + 2 <= found.model.unknowns and other.mean_square <= found.mean_square
        for other in (best[name].regression for name in rivals)
    ):
        return True
    if law.name == POWER:
        return any(abs(found.rate[0] - EXPONENTS.get(name, np.inf)) <= NEAR for name in rivals)
    lower = [term for term in found.model.terms[1:] if term != "1"]
    if not (lower and law.fits and rivals) or found.exact[0]:
        return False
    size = np.array([found.largest])
    leading, second = (
        found.coefficients[0, k] * TERMS[found.model.terms[k]](size)[0] for k in (0, 1)
    )
    return bool(leading < _LEAST_SHARE * (leading + second))


def _judge(
    regressions: Sequence[Regression],
    sizes: Floats,
    noise: Noise,
    slopes: Floats,
    rising: NDArray[np.bool_],
) -> Fits:
    distinct_df, df_of = np.unique(noise.df, return_inverse=True)
    close, shows_law = [], []
    for found in regressions:
        critical = special.fdtri(len(sizes) - found.model.unknowns, distinct_df, 1 - FIT_LEVEL)[
            df_of
        ]
        close.append(found.mean_square <= noise.variance * critical)
        stands_out = _stands_out(found, sizes, CLEAR * np.sqrt(noise.variance), close[0])
        named = found.model.law != UNNAMED
        shows_law.append(named & stands_out & _agrees_with_slope(found, sizes, *slopes))
    shows_law[0] &= ~rising  # the first model is the constant
    return Fits(regressions, noise, np.array(close), np.array(shows_law), rising)


def _rises(regressions: Sequence[Regression], measured: Floats) -> NDArray[np.bool_]:
    """Whether a linear or quadratic rise stands out from both the noise and its own residuals."""
    rising = np.zeros(len(measured), bool)
    for found in regressions:
        if found.model.terms in (("n", "1"), ("n^2", "1")):
            noise = np.sqrt(np.maximum(measured, found.mean_square)) + ROUNDING
            rising |= (measured > 0) & (
                found.coefficients[:, 0] > CLEAR * noise * found.error_of(0)
            )
    return rising


def _stands_out(
    found: Regression, sizes: Floats, margin: Floats, flat: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Whether the leading term sets the model apart from the simpler laws that it can mimic.

    `margin` is the relative error that a coefficient must outweigh. `flat` marks the curves that a
    constant is close to.
    """
    model, leading = found.model, found.coefficients[:, 0]
    if not model.has_rate:
        lower = model.terms[1:]
        mimics = flat if lower == ("1",) else bool(lower)
        return np.array(leading > mimics * margin * found.error_of(0))
    margin = margin * found.error_of(-1)
    valid = (found.coefficients > 0).all(axis=1)  # a constant beside a rate is a start-up cost
    if model.law == POWER:
        nearest = np.abs(found.rate[:, None] - list(EXPONENTS.values())).min(axis=1)
        return np.array(valid & (nearest > margin))
    doubles = model.law != EXPONENTIAL or found.rate * np.ptp(sizes) > 1
    return np.array(valid & doubles & (np.abs(found.rate) > margin))


def _agrees_with_slope(
    found: Regression, sizes: Floats, low: Floats, high: Floats
) -> NDArray[np.bool_]:
    """Whether the interval of the log-log slope is what the leading term would give.

    Positive lower-order terms lower the slope by any amount. Large negative ones could make any
    law follow a steeper one over a short range, so they count only in a formula that is exact.
    """
    model = found.model
    if model.has_rate or model.law in (LOGARITHMIC, UNNAMED) or model.terms[0] == "n^-1":
        return np.ones(len(low), bool)
    leading = TERMS[model.terms[0]](sizes)  # n log n is not positive up to n = 1
    if np.count_nonzero(leading > 0) < 2:
        return np.zeros(len(low), bool)
    own = np.log(leading[leading > 0]) @ slope_weights(sizes[leading > 0])
    if len(model.terms) == 1:
        allowance = ROUNDING if model.law == CONSTANT else NEAR
        return np.array(~(own < low - allowance) & ~(own > high + allowance))
    return np.array(~(own < low - _STEEPER) | found.exact)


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
