"""Statistics that are functions of the first four moments."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tuiexp.stats.estimate import Floats


def powers(deviations: Floats) -> Floats:
    """Powers 0 to 4, along a new first axis. Their sums can be added, and so resampled."""
    squares = deviations * deviations
    return np.array([np.ones_like(squares), deviations, squares, squares * deviations, squares**2])


def power_sums(matrix: Floats) -> list[Any]:
    """For each row, the sums of `powers` about its mean."""
    deviations = matrix - matrix[:, :1]
    deviations -= deviations.mean(axis=1, keepdims=True)
    squares = deviations * deviations
    higher = (np.einsum("gi,gi->g", squares, other) for other in (deviations, squares))
    return [matrix.shape[1], deviations.sum(axis=1), squares.sum(axis=1), *higher]


def _central(sums: Floats) -> tuple[Any, Any, Any]:
    first, second, third, fourth = sums[1:] / sums[0]
    spread = second - first**2
    return (
        np.where(spread > 1e-12 * second, spread, 0),
        third - 3 * first * second + 2 * first**3,
        fourth - 4 * first * third + 6 * first**2 * second - 3 * first**4,
    )


def variance(sums: Floats) -> Any:
    return _central(sums)[0] * sums[0] / (sums[0] - 1)


def skewness(sums: Floats) -> Any:
    second, third, _ = _central(sums)
    return np.where((sums[0] > 2) & (second > 0), third / second**1.5, np.nan)


def kurtosis(sums: Floats) -> Any:
    """The excess over the normal distribution's."""
    second, _, fourth = _central(sums)
    return np.where((sums[0] > 3) & (second > 0), fourth / second**2 - 3, np.nan)


MOMENT_STATISTICS: Mapping[str, Callable[[Floats], Any]] = {
    "variance": variance,
    "sd": lambda sums: np.sqrt(variance(sums)),
    "skewness": skewness,
    "kurtosis": kurtosis,
}
