"""One of STREAM's kernels at one size, checked."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.clocks import keep
from tuiexp.harness.results import TrialError
from tuiexp.programs.builtin.shared.alignment import aligned
from tuiexp.programs.builtin.shared.compiling import kernel
from tuiexp.programs.builtin.shared.timing import Times, now, per_second, reported, since
from tuiexp.programs.builtin.stream import KERNELS

Floats = NDArray[np.float64]
_COPY, _SCALE, _ADD, _TRIAD = range(len(KERNELS))
_SCALAR = 3.0
_LEAST_ELEMENTS = 1 << 20
"""Short arrays are swept until one timing covers this many, which is far above a clock's step."""
_PAGE = 512


def trial(settings: Mapping[str, Any], rng: np.random.Generator) -> dict[str, float]:
    n, which = settings["n"], KERNELS.index(settings["kernel"])
    # Whole pages apart: a store just ahead of a load within its page would seem to alias it.
    a, b, c = aligned((3, n + -n % _PAGE), np.float64)[:, :n]
    first, second = 1 + rng.random(2)
    b[:], c[:] = first, second
    expected = (first, _SCALAR * first, first + second, first + _SCALAR * second)[which]
    sweeps = -(-_LEAST_ELEMENTS // max(n, 64))
    timings = [sweep(which, a, b, c, sweeps) for _ in range(1 + settings["repetitions"])]
    if not max(expected - a.min(), a.max() - expected) <= 1e-13 * expected:
        raise TrialError(f"wrong answer: elements run from {a.min()} to {a.max()}, not {expected}")
    cpu, wall = (seconds / sweeps for seconds in min(timings[1:], key=lambda times: times[1]))
    footprint = 8 * n * (3 if which in (_ADD, _TRIAD) else 2)
    bandwidth = per_second(footprint * sweeps / 1e9, wall * sweeps)
    return {"bandwidth": bandwidth, "footprint": footprint, **reported((cpu, wall))}


@kernel
def sweep(which: int, a: Floats, b: Floats, c: Floats, sweeps: int) -> Times:
    start = now()
    for _ in range(sweeps):
        if which == _COPY:
            for i in range(len(a)):
                a[i] = b[i]
        elif which == _SCALE:
            for i in range(len(a)):
                a[i] = _SCALAR * b[i]
        elif which == _ADD:
            for i in range(len(a)):
                a[i] = b[i] + c[i]
        else:
            for i in range(len(a)):
                a[i] = b[i] + _SCALAR * c[i]
        keep(a[0])
    return since(start)
