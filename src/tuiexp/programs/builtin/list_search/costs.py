"""The three estimators of the cost of request m, on a list as m - 1 requests left it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.list_search.arrays import (
    LIST_COST,
    REQUEST_COST,
    SAMPLED_COST,
    Word,
    Zipf,
)
from tuiexp.programs.builtin.list_search.requests import request
from tuiexp.programs.builtin.shared.compiling import routine


@routine
def measure(
    order: NDArray[Any],
    point: np.void,
    key: Word,
    columns: NDArray[np.int64],
    values: NDArray[np.float64],
    zipf: Zipf,
    position: NDArray[np.uint32],
) -> None:
    """Write the wanted costs of the list `order` into `values`. `position` is scratch space."""
    n, m, r = point["n"], point["m"], point["r"]
    if columns[LIST_COST] >= 0:
        expected, cost = 0.0, 0.0
        for i in range(n):
            cost += 1.0
            expected += cost * zipf.probability[order[i]]
        values[columns[LIST_COST]] = expected
    if columns[REQUEST_COST] < 0 and columns[SAMPLED_COST] < 0:
        return
    for i in range(n):
        position[order[i]] = i + 1
    if columns[REQUEST_COST] >= 0:
        values[columns[REQUEST_COST]] = position[request(zipf.guide, zipf.cumulative, key, m - 1)]
    if columns[SAMPLED_COST] >= 0:
        total = 0
        for t in range(m, m + r):
            total += position[request(zipf.guide, zipf.cumulative, key, t)]
        values[columns[SAMPLED_COST]] = total / r
