"""The arithmetic of noise distributions. A choice's draws are indexes into its choices."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tuiexp import special
from tuiexp.design.distributions import Distribution

Floats = NDArray[np.float64]


@lru_cache(maxsize=16)
def _table(distribution: Distribution) -> tuple[Floats, Floats]:
    """The probability of each outcome of a Zipf or a choice, and their running sum."""
    shares = np.array(distribution.numbers)
    if distribution.kind == "zipf":
        shares = np.arange(1.0, shares[0] + 1) ** -shares[1]
    total = np.cumsum(shares)
    return shares / total[-1], total / total[-1]


def quantile(distribution: Distribution, uniform: Floats) -> Floats:
    """The draws that uniform numbers in (0, 1) stand for."""
    if distribution.kind in ("zipf", "choice"):
        index = np.searchsorted(_table(distribution)[1], uniform)
        return (index + (distribution.kind == "zipf")).astype(np.float64)
    first, second = distribution.numbers
    if distribution.kind == "uniform":
        return first + (second - first) * uniform
    if distribution.kind == "integer":
        return np.minimum(first + np.floor((second - first + 1) * uniform), second)
    normal: Floats = first + second * special.ndtri(uniform)
    return np.exp(normal) if distribution.kind == "lognormal" else normal


def numeric_values(distribution: Distribution, draws: Floats) -> Floats:
    if distribution.kind == "choice":
        return np.array(distribution.choices, float)[draws.astype(np.intp)]
    return draws


def recast(draws: Floats, source: Distribution, target: Distribution) -> Floats:
    """Draws of `source` as draws of `target`. A choice that it lacks becomes -1."""
    if source.kind == "choice" and target.kind == "choice":
        place = {choice: index for index, choice in enumerate(target.choices)}
        return np.array([place.get(c, -1) for c in source.choices], float)[draws.astype(np.intp)]
    values = numeric_values(source, draws)
    if target.kind != "choice":
        return values
    matches = values[:, None] == np.array(target.choices, float)
    return np.where(matches.any(axis=1), matches.argmax(axis=1), -1.0)


def log_density(distribution: Distribution, draws: Floats) -> Floats:
    """Minus infinity for a draw that the distribution can't produce."""
    whole = draws == np.floor(draws)
    with np.errstate(divide="ignore", invalid="ignore"):
        if distribution.kind in ("zipf", "choice"):
            shares = _table(distribution)[0]
            index = draws.astype(np.intp) - (distribution.kind == "zipf")
            inside = whole & (index >= 0) & (index < len(shares))
            return np.where(inside, np.log(shares.take(index, mode="clip")), -np.inf)
        first, second = distribution.numbers
        if distribution.kind in ("uniform", "integer"):
            inside = (first <= draws) & (draws <= second) & (whole | (not distribution.discrete))
            return np.where(inside, -math.log(second - first + distribution.discrete), -np.inf)
        lognormal = distribution.kind == "lognormal"
        normal = np.log(draws) if lognormal else draws
        density = -0.5 * ((normal - first) / second) ** 2 - math.log(second * math.tau**0.5)
        return np.where(draws > 0, density - normal, -np.inf) if lognormal else density


def expectation(distribution: Distribution) -> float:
    if distribution.kind in ("zipf", "choice"):
        shares = _table(distribution)[0]
        return float(shares @ np.array(distribution.choices or np.arange(len(shares)) + 1, float))
    first, second = distribution.numbers
    if distribution.kind == "lognormal":
        return math.exp(min(first + second**2 / 2, 700))
    return first if distribution.kind == "normal" else (first + second) / 2


def strata(distribution: Distribution, count: int) -> tuple[Floats, Floats]:
    """The upper ends of all but the last of about `count` strata, and their probabilities."""
    shares = np.arange(1, count) / count
    if not distribution.discrete:
        return quantile(distribution, shares), np.full(count - 1, 1 / count)
    if distribution.kind == "choice" and len(distribution.choices) <= count:
        return np.arange(len(distribution.choices) - 1.0), _table(distribution)[0][:-1]
    ends = np.unique(quantile(distribution, shares - 1e-12))
    if distribution.kind == "integer":
        first, last = distribution.numbers
        below = (ends - first + 1) / (last - first + 1)
    else:
        below = _table(distribution)[1][ends.astype(np.intp) - (distribution.kind == "zipf")]
    return ends, np.diff(below, prepend=0.0)
