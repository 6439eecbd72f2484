"""What the search learns from its trials: ranks within each generation, and their centre.

The runner and the tuning view both use it, so they recommend the same configuration.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.indicator import Indicator
from tuiexp.design.model import Design, Point, Value
from tuiexp.design.status import OK, is_failure
from tuiexp.strategies.tuning.space import Dimension, reference

_AVERAGED = 0.4
"""The recommendation averages this last share of the generations."""
_FEW_CONFIGURATIONS = 1000


@dataclass(frozen=True)
class Generation:
    """The configurations that ran on one problem with the same random numbers, in a fixed order."""

    configurations: Sequence[Point]
    ranks: NDArray[np.float64]
    """From 0 for the best. Equal results share a rank."""
    finished: NDArray[np.bool_]


def ranked(
    configurations: Sequence[Point],
    indicator: Indicator,
    values: NDArray[np.float64],
    status: NDArray[np.uint8],
) -> Generation:
    """Rank a generation. Whatever did not finish comes last, and a failure after a timeout."""
    finished = status == OK
    costs = np.where(finished, -values if indicator.better == "higher" else values, 0)
    kinds = np.where(finished, 0, np.where(is_failure(status), 2, 1))
    keys = np.unique(costs, return_inverse=True)[1] + kinds * len(costs)
    ordered = np.sort(keys)
    ranks = (np.searchsorted(ordered, keys) + np.searchsorted(ordered, keys, "right") - 1) / 2
    return Generation(configurations, ranks, finished)


def centre(design: Design, generations: Sequence[Generation]) -> Point | None:
    """The centre of the search: a weighted mean of the better half of each late generation.

    A single trial's luck hardly moves it. None if no trial of the search has finished.
    """
    useful = [generation for generation in generations if generation.finished.any()]
    if not useful:
        return None
    late = useful[int((1 - _AVERAGED) * len(useful)) :]
    configurations = [one for generation in late for one in generation.configurations]
    weights = np.concatenate([_weights(generation) for generation in late])
    dimensions = [Dimension(factor) for factor in design.tuned]
    columns = list(zip(*configurations, strict=True))
    # The reference runs in every generation, wherever the search has gone, so it would drag the
    # centre back. It counts only in a space of so few configurations that it is one of the choices.
    if math.prod(dimension.count for dimension in dimensions) > _FEW_CONFIGURATIONS:
        start = reference(design)
        others = weights * [one != start for one in configurations]
        weights = others if others.any() else weights
    positions = np.array(
        [list(map(d.position, own)) for d, own in zip(dimensions, columns, strict=True)]
    )
    weights = weights * ~np.isnan(positions).any(axis=0)
    if not weights.any():
        return reference(design)
    chosen: dict[int, Value] = {}
    # What suits one choice may not suit another, so each later value is found among those chosen.
    for place, dimension in enumerate(dimensions):
        if dimension.categorical:
            among = {own: np.array([v == own for v in columns[place]]) for own in dimension.choices}
            chosen[place] = max(among, key=lambda choice: weights[among[choice]].sum())
            weights = weights * among[chosen[place]]
    for place, dimension in enumerate(dimensions):
        if not dimension.categorical:
            mean = np.average(np.nan_to_num(positions[place]), weights=weights)
            chosen[place] = dimension.value(float(mean))
    return tuple(chosen[place] for place in range(len(dimensions)))


def _weights(generation: Generation) -> NDArray[np.float64]:
    """As in CMA-ES, they fall with the log of the rank. Equal results get equal weights."""
    middle = (len(generation.ranks) + 1) / 2
    weights = np.log(middle / (generation.ranks + 1)).clip(min=1e-6) * generation.finished
    return np.array(weights)
