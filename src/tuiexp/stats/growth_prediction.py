"""Predicting a cost at other sizes, from the laws that have already predicted its largest ones.

The test is that of Hoos's empirical scaling analysis: a model is fitted to the smaller sizes, and
is challenged with the larger ones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp import special
from tuiexp.stats.estimate import Floats
from tuiexp.stats.growth import CLEAR, COUNT_TOLERANCE, FIT_LEVEL, TIME_TOLERANCE, Fits, Noise
from tuiexp.stats.growth_models import POWER, UNNAMED, Regression, regress

LEAST_SIZES = 4


class Predictions(NamedTuple):
    """Costs by curve and size. They are NaN for a curve on which no law passed the test."""

    value: Floats
    """From the simplest model that passed."""
    low: Floats
    high: Floats
    """The ends of the union of the intervals of all the models that passed."""
    law: list[str]
    """For each curve, the law behind `value`; empty if there is none."""


def predict_costs(
    sizes: Floats, means: Floats, fits: Fits, targets: Floats, alpha: float
) -> Predictions:
    """The cost at each of the `targets`, for each row of `means`."""
    shape = len(means), len(targets)
    value, low, high = np.full((3, *shape), np.nan)
    law = np.full(len(means), "", object)
    least_error = np.full(len(means), np.inf)
    least_unknowns = np.full(len(means), np.inf)
    for found, close, shows_law in zip(fits.regressions, fits.close, fits.shows_law, strict=True):
        if not (counts := close & (shows_law | _is_alternative(found, fits.noise))).any():
            continue
        counts &= _passes(found, sizes, means, fits.noise)
        own, factor = _interval(found, sizes, targets, fits.noise, alpha)
        factor = np.where(own > 0, factor, np.inf)
        low = np.where(counts[:, None], np.fmin(low, np.maximum(own / factor, 0)), low)
        high = np.where(counts[:, None], np.fmax(high, own * factor), high)
        unknowns = found.model.unknowns
        simpler = (unknowns < least_unknowns) | (
            (unknowns == least_unknowns) & (found.cv_error < least_error)
        )
        best = counts & shows_law & simpler
        value[best], law[best] = own[best], found.model.law
        least_unknowns[best], least_error[best] = unknowns, found.cv_error[best]
    low[law == ""] = high[law == ""] = np.nan
    return Predictions(value, low, high, law.tolist())


def _is_alternative(found: Regression, noise: Noise) -> NDArray[np.bool_]:
    """Whether a model that names no law of its own still shows how far the named may be off.

    On top of a constant, it must clearly grow, or it could give any cost at all.
    """
    valid = (found.coefficients > 0).all(axis=1) & (found.model.law in (POWER, UNNAMED))
    if len(found.model.terms) > 1:
        growth, unknown = (
            (found.rate, -1) if found.model.has_rate else (found.coefficients[:, 0], 0)
        )
        valid &= growth > CLEAR * found.error_of(unknown) * np.sqrt(noise.variance)
    return np.array(valid)


def _passes(found: Regression, sizes: Floats, means: Floats, noise: Noise) -> NDArray[np.bool_]:
    """Whether the model, fitted to the smaller sizes alone, predicts each of the larger ones."""
    support = len(sizes) - len(sizes) // 3
    smaller = regress(found.model, sizes[:support], means[:, :support])
    expected, factor = _interval(smaller, sizes[:support], sizes[support:], noise, FIT_LEVEL)
    ratio = means[:, support:] / expected
    return np.array(((ratio <= factor) & (ratio >= 1 / factor)).all(axis=1))


def _interval(
    found: Regression, sizes: Floats, targets: Floats, noise: Noise, alpha: float
) -> tuple[Floats, Floats]:
    """The predictions, and the factors by which their intervals reach up and down.

    The relative error has three parts: that of the coefficients, that of one more mean, and a
    drift from the law for each doubling beyond the measured sizes.
    """
    doublings = np.abs(np.log2(targets / np.clip(targets, sizes[0], sizes[-1])))
    variance = noise.variance[:, None] * (found.prediction_error(targets) ** 2 + 1)
    variance += (np.where(found.exact, COUNT_TOLERANCE, TIME_TOLERANCE)[:, None] * doublings) ** 2
    t = special.stdtrit(noise.df, 1 - alpha / 2)[:, None]
    return found.predict(targets), np.exp(t * np.sqrt(variance))
