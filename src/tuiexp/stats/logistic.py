"""Logistic regression."""

import numpy as np
from numpy.typing import NDArray

from tuiexp import special
from tuiexp.stats.estimate import Floats

_STEPS, _PENALTY = 15, 0.01


def logistic_ridge(terms: Floats, outcomes: NDArray[np.bool_]) -> Floats:
    """The coefficients that maximise the log likelihood less `_PENALTY` / 2 times their squares.

    The penalty keeps them finite where the outcomes can be separated. The method is Newton's.
    """
    coefficients, ridge = np.zeros(terms.shape[1]), _PENALTY * np.eye(terms.shape[1])
    for _ in range(_STEPS):
        chance = special.expit(terms @ coefficients)
        gradient = terms.T @ (outcomes - chance) - _PENALTY * coefficients
        curvature = (terms.T * (chance * (1 - chance))) @ terms + ridge
        coefficients = coefficients + np.linalg.solve(curvature, gradient)
    return coefficients
