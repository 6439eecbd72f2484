"""Move-to-Front and Transpose on LANES short lists at once, with no branch on their contents."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from tuiexp.programs.builtin.list_search.draws import request
from tuiexp.programs.builtin.list_search.layout import CELLS, LANES, Lanes, Word, Zipf
from tuiexp.programs.builtin.list_search.vectors import (
    bits,
    either,
    equal,
    load,
    saturated,
    store,
    where,
)
from tuiexp.programs.builtin.shared.compiling import routine
from tuiexp.programs.builtin.shared.splitmix import random_word

Rows = NDArray[np.uint8]


@routine
def draw_four(lanes: Lanes, zipf: Zipf, t: int) -> None:
    """Requests t to t + 3 of every lane, for t a multiple of 4."""
    keys, cells, requests, guide = lanes.keys, lanes.cells, lanes.requests, zipf.short_guide
    for lane in range(LANES):
        word = random_word(keys[lane], t >> 2)
        for part in range(4):
            cells[part * LANES + lane] = word >> Word(16 * part) & Word(CELLS - 1)
    for i in range(4 * LANES):
        requests[i] = guide[cells[i]]
    for part in range(4):
        unsettled = bits(saturated(load(requests, part)))
        while unsettled:
            lane = trailing_zeros(unsettled)
            key = request(zipf.guide, zipf.cumulative, keys[lane], t + part)
            requests[Word(part * LANES) + lane] = key
            unsettled &= unsettled - Word(1)


@routine
def move_to_front(order: Rows, n: int, requests: Rows, part: int) -> None:
    wanted, previous = load(requests, part), load(order, 0)
    store(order, 0, wanted)
    found = equal(previous, wanted)
    for i in range(1, n):
        current = load(order, i)
        store(order, i, where(found, current, previous))
        found = either(found, equal(current, wanted))
        previous = current


@routine
def transpose(order: Rows, n: int, requests: Rows, part: int) -> None:
    wanted, previous = load(requests, part), load(order, 0)
    behind = previous
    for i in range(1, n):
        current = load(order, i)
        found = equal(current, wanted)
        store(order, i - 1, where(found, current, behind))
        behind = where(found, previous, current)
        previous = current
    store(order, n - 1, behind)
