"""One transpose, checked."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiexp.programs.builtin.shared.compiling import kernel
from tuiexp.programs.builtin.shared.dense_matrices import (
    EPSILON,
    Floats,
    entries,
    norm,
    passed,
)
from tuiexp.programs.builtin.shared.timing import Times, now, per_second, reported, since


def trial(settings: Mapping[str, Any], rng: np.random.Generator) -> dict[str, float]:
    n = settings["n"]
    a, b = entries(rng, n, n).T, entries(rng, n, n).T
    error = a.T + b
    times = transpose(a, b, settings["block"])
    error -= a
    residual = passed(norm(error) / (EPSILON * n))
    bandwidth = per_second(8 * n**2 / 1e9, times[1])
    return {"bandwidth": bandwidth, "residual": residual, **reported(times)}


@kernel
def transpose(a: Floats, b: Floats, block: int) -> Times:
    """Set a to its transpose plus b. Each tile trades places with its mirror image."""
    start, n = now(), len(a)
    for top in range(0, n, block):
        for left in range(top, n, block):
            for row in range(top, min(top + block, n)):
                for column in range(max(left, row), min(left + block, n)):
                    i, j = np.uint64(row), np.uint64(column)
                    a[i, j], a[j, i] = a[j, i] + b[i, j], a[i, j] + b[j, i]
    return since(start)
