"""How many observations a pilot says that an answer needs. All arguments may be arrays."""

from typing import Any

import numpy as np

from tuiexp import special
from tuiexp.stats.estimate import Estimate, Floats

LEAST = 3


def size_for_precision(pilot: Estimate, half_width: Any, alpha: float) -> Floats:
    """For a t interval of this half-width, if the pilot's variance holds."""
    z = -special.ndtri(alpha / 2)
    return _rounded(pilot.variance * (z / half_width) ** 2 + (z**2 + 1) / 2)


def size_for_power(pilot: Estimate, difference: Any, alpha: float, power: float) -> Floats:
    """For a two-sided t test to detect this difference.

    The pilot's variance may be too low by chance. The noncentral t quantile allows for that, so
    that the power is reached on average over pilots.
    """
    z = -special.ndtri(alpha / 2)
    df = np.where(pilot.df >= 1, np.minimum(np.floor(pilot.df), 300), np.nan)
    distinct, place = np.unique(df, return_inverse=True)
    reach = special.nctdtrit(distinct, z, power)[place]
    return _rounded(pilot.variance * (reach / difference) ** 2 + z**2 / 2)


def _rounded(size: Any) -> Floats:
    return np.where(size < 1e15, np.maximum(np.ceil(size), LEAST), np.nan)
