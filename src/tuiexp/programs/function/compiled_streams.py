"""The global random streams of compiled code, which are not those of Python."""

import random

import numba
import numpy as np


@numba.njit(cache=bool(numba.config.CACHE_DIR))  # type: ignore[untyped-decorator]
def seed_streams(numpy_seed: int, random_seed: int) -> None:
    np.random.seed(numpy_seed)
    random.seed(random_seed)


@numba.njit(cache=bool(numba.config.CACHE_DIR))  # type: ignore[untyped-decorator]
def next_draws() -> tuple[float, float]:
    return np.random.random(), random.random()
