"""One dense solve, with HPL's residual check."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.linalg.lapack import dgesv

from tuiexp.programs.builtin.shared.dense_matrices import (
    EPSILON,
    blas_threads,
    entries,
    norm,
    passed,
    product,
)
from tuiexp.programs.builtin.shared.timing import now, per_second, reported, since


def trial(settings: Mapping[str, Any], rng: np.random.Generator) -> dict[str, float]:
    n = settings["n"]
    a, b = entries(rng, n, n), entries(rng, n)
    factors, x = a.copy(order="F"), b.copy()
    with blas_threads(settings["threads"]):
        start = now()
        _, _, x, _ = dgesv(factors, x, overwrite_a=True, overwrite_b=True)
        times = since(start)
    residual = passed(norm(product(a, x) - b) / (EPSILON * (norm(a) * norm(x) + norm(b)) * n))
    operations = 2 / 3 * n**3 + 3 / 2 * n**2
    gflops = per_second(operations / 1e9, times[1])
    return {"gflops": gflops, "residual": residual, **reported(times)}
