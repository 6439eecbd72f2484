"""The growth view's prediction of the cost at another size, or its reason for giving none."""

from typing import NamedTuple

import numpy as np

from tuiexp.analysis.compute.selection import Selection
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.growth import Fits
from tuiexp.stats.growth_prediction import LEAST_SIZES, predict_costs

WIDEST = 10
"""A prediction is withheld if the ends of its interval differ by more than this factor."""
TOO_WIDE = f"the interval would span more than a factor of {WIDEST}"
LAW_UNCLEAR = "the cost changes too little over these sizes to show its law"
TOO_FEW = f"testing a law needs {LEAST_SIZES} or more sizes"


class Prediction(NamedTuple):
    """A curve's cost at the size that was asked for."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    law: str = ""
    withheld: str = ""
    """Why there is no value."""


def asked_size(selection: Selection) -> float | None:
    size = selection.request.number("predict")
    if size is not None and not 0 < size < np.inf:
        raise input_error(option("predict"), f"{size:g} is not a size", "Give one such as 1e6.")
    return size


def predictions(
    selection: Selection,
    sizes: Floats,
    points: Indexes,
    unfinished: list[Indexes],
    fits: Fits,
    size: float,
) -> list[Prediction]:
    """One for each row of `points`. `sizes` are those of all the selection's points.

    `unfinished` has each curve's larger points at which trials timed out. Their times are lower
    bounds, which a law must not fall short of.
    """
    measured, means = sizes[points[0]], selection.means.mean
    if len(measured) < LEAST_SIZES:
        return [Prediction(withheld=TOO_FEW)] * len(points)
    targets = np.unique([size, *sizes[np.concatenate(unfinished)]])
    found = predict_costs(measured, means[points], fits, targets, selection.alpha)
    at, results = np.searchsorted(targets, size), []
    for row, larger in enumerate(unfinished):
        value, low, high = found.value[row, at], found.low[row, at], found.high[row, at]
        least = selection.estimates.capped.mean[larger]
        if not fits.fitting[:, row].any():
            why = "no law fits the means"
        elif not found.law[row]:
            why = "no law predicted the largest sizes from the smaller ones"
        elif (found.high[row, np.searchsorted(targets, sizes[larger])] < least).any():
            why = "trials timed out at a size where the law says that they would finish"
        elif not high <= WIDEST * low:
            why = TOO_WIDE
        else:
            why = ""
        results.append(
            Prediction(withheld=why) if why else Prediction(value, low, high, found.law[row])
        )
    return results
