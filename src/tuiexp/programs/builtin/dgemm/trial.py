"""One matrix multiplication, checked."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.linalg.blas import dgemm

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
    a, b, c = (entries(rng, n, n) for _ in range(3))
    alpha, beta = 1 + rng.random(2)
    # Freivalds' check: a random vector shows any wrong entry, in time n^2 rather than n^3.
    x = 1 + rng.random(n)
    expected = alpha * product(a, product(b, x)) + beta * product(c, x)
    scale = (alpha * norm(a) * norm(b) + beta * norm(c)) * norm(x)
    with blas_threads(settings["threads"]):
        start = now()
        c = dgemm(alpha, a, b, beta, c, overwrite_c=True)
        times = since(start)
    residual = passed(norm(product(c, x) - expected) / (EPSILON * n * scale))
    return {"gflops": per_second(2 * n**3 / 1e9, times[1]), "residual": residual, **reported(times)}
