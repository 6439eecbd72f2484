"""One dot product, checked."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.clocks import keep
from tuiexp.harness.results import TrialError
from tuiexp.programs.builtin.shared.compiling import kernel
from tuiexp.programs.builtin.shared.timing import Times, now, per_second, reported, since

Floats = NDArray[np.float64]


def trial(settings: Mapping[str, Any], rng: np.random.Generator) -> dict[str, float]:
    n = settings["n"]
    x, y = 1 + rng.random(n), rng.random(n)
    x *= rng.random(n) < settings["density"]
    expected = float(np.einsum("i,i", x, y))
    total, operations, times = multiply(x, y, settings["algorithm"] == "skip-zeros")
    if not abs(total - expected) <= n * np.finfo(float).eps * expected:
        raise TrialError(f"wrong answer: the sum is {total}, not {expected}")
    mflops = per_second(operations / 1e6, times[0])
    return {"operations": operations, "mflops": mflops, **reported(times)}


@kernel
def multiply(x: Floats, y: Floats, skip_zeros: bool) -> tuple[float, int, Times]:
    start = now()
    total, operations = 0.0, 0
    if skip_zeros:
        for i in range(len(x)):
            if x[i] != 0:
                total += x[i] * y[i]
                operations += 2
    else:
        for i in range(len(x)):
            total += x[i] * y[i]
            operations += 2
    return keep(total), operations, since(start)
