"""What the benchmarks on dense matrices share: entries, BLAS threads and the residual's limit."""

import functools
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from tuiexp.harness.processes import wait_until_idle
from tuiexp.harness.results import TrialError

Floats = NDArray[np.float64]
EPSILON = 2.0**-53
RESIDUAL_LIMIT = 16


def entries(rng: np.random.Generator, *shape: int) -> Floats:
    """Uniform from -0.5 to 0.5, in Fortran's order so that BLAS and LAPACK copy nothing."""
    values = rng.random(shape)
    values -= 0.5
    return values.T


def product(matrix: Floats, vector: Floats) -> Floats:
    """A matrix times a vector, without BLAS, which must not be the judge of its own work."""
    result: Floats = np.einsum("ij,j->i", matrix, vector)
    return result


def norm(values: Floats) -> float:
    """The infinity norm of a vector or matrix."""
    return float(np.linalg.norm(values, np.inf))


def passed(residual: float) -> float:
    if not residual < RESIDUAL_LIMIT:
        raise TrialError(f"wrong answer: the residual is {residual:.3g}, over {RESIDUAL_LIMIT}")
    return residual


def blas_threads(threads: int) -> Any:
    """A context in which BLAS has this many threads, or with 0 one for each core."""
    limit = _libraries().limit(limits=threads or len(os.sched_getaffinity(0)), user_api="blas")
    wait_until_idle()  # in a fork, setting the limit starts the threads
    return limit


@functools.cache
def _libraries() -> Any:
    return ThreadpoolController()
