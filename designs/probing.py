"""Open addressing in a hash table, compiled by numba."""

from collections import namedtuple

import numpy as np
from numba import njit

from tuiexp.clocks import cpu_time, keep

Result = namedtuple("Result", "probes cpu_time")


@njit(cache=True)
def fill_table(rng, scheme="linear", load=0.5, bits=12):
    """Insert random keys into an empty table, and count the slots looked at for each.

    scheme: linear, quadratic or double (hashing)
    load: the share of the table that is filled
    bits: the table has 2^bits slots
    """
    if scheme not in ("linear", "quadratic", "double") or not 0 < load <= 1:
        raise ValueError("scheme is linear, quadratic or double, and load is from 0 to 1")
    mask = (1 << bits) - 1
    keys = rng.integers(1, 1 << 62, max(int(load * (mask + 1)), 1))
    table = np.zeros(mask + 1, np.int64)
    double, widening = scheme == "double", int(scheme == "quadratic")

    start = cpu_time()
    probes = len(keys)
    for key in keys:
        slot, step = key & mask, (key >> 32) | 1 if double else 1
        while table[slot]:
            slot = (slot + step) & mask
            step += widening
            probes += 1
        table[slot] = key
    keep(table)
    return Result(probes / len(keys), cpu_time() - start)
