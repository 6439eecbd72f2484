"""Compiling a typical function, since numba's first compilation sets most of its compiler up."""

from typing import Any

import numba
import numpy as np

import tuiexp.harness.compiled.session
import tuiexp.harness.functions.source  # noqa: F401 - a job will need both


def _typical(rng: Any, n: int, word: str) -> Any:
    counts, values = np.zeros(n, np.int64), np.zeros(n)
    for index in range(n):
        counts[rng.integers(0, n)] += word == "a"
        values[index] = min(rng.random(), 0.5)
    return counts.max() / values.sum()


def warm_compiler() -> None:
    arguments = np.random.Generator(np.random.SFC64(0)), 1, ""
    numba.njit(_typical).compile(tuple(map(numba.typeof, arguments)))
