"""The kernel for Move-to-Front and Transpose on short lists: LANES trials at a time.

It has no branch on the lists' contents, and gives the same bits as the single kernel.
"""

from collections.abc import Sequence

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from tuiexp.programs.builtin.list_search.costs import measure
from tuiexp.programs.builtin.list_search.draws import request, shuffle, tabulate
from tuiexp.programs.builtin.list_search.layout import (
    CELLS,
    LANES,
    MTF,
    TRANSPOSE,
    Job,
    Lanes,
    Word,
    Zipf,
)
from tuiexp.programs.builtin.list_search.vectors import either, equal, load, saturated, store, where
from tuiexp.programs.builtin.shared.compiling import routine
from tuiexp.programs.builtin.shared.splitmix import random_word

Rows = NDArray[np.uint8]


def simulate(pointer: Sequence[tuple[Job, Zipf, Lanes]]) -> None:
    job, zipf, lanes = pointer[0]
    fronted, transposed = lanes.order[MTF], lanes.order[TRANSPOSE]
    for each in range(len(job.passes)):
        start, end, rules = job.passes[each, 0], job.passes[each, 1], job.passes[each, 2]
        first = job.stops[start]
        n = job.settings[first]["n"]
        tabulate(zipf, n, job.settings[first]["skew"])
        for low in range(0, len(job.keys), LANES):
            used, served = min(len(job.keys) - low, LANES), 0
            for lane in range(used):
                lanes.keys[lane] = job.keys[low + lane, first]
                shuffle(fronted[:, lane], n, lanes.keys[lane])
            for i in range(n):
                store(transposed, i, load(fronted, i))
            for stop in range(start, end):
                this = job.settings[job.stops[stop]]
                while served < this["m"] - 1:
                    if served & 3 == 0:
                        _draw_four(lanes, zipf, served)
                    if rules & 1 << MTF:
                        _move_to_front(fronted, n, lanes.requests, served & 3)
                    if rules & 1 << TRANSPOSE:
                        _transpose(transposed, n, lanes.requests, served & 3)
                    served += 1
                for lane in range(used):
                    order = lanes.order[this["rule"], :, lane]
                    values = job.values[low + lane, job.stops[stop]]
                    measure(order, this, lanes.keys[lane], job.columns, values, zipf, lanes.spare)


@routine
def _draw_four(lanes: Lanes, zipf: Zipf, t: int) -> None:
    """Requests t to t + 3 of every lane, for t a multiple of 4."""
    keys, words, requests, guide = lanes.keys, lanes.words, lanes.requests, zipf.short_guide
    for lane in range(LANES):
        words[lane] = random_word(keys[lane], t >> 2)
    for part in range(4):
        for lane in range(LANES):
            cell = words[lane] >> Word(16 * part) & Word(CELLS - 1)
            requests[part * LANES + lane] = guide[cell]
    for part in range(4):
        unsettled = saturated(load(requests, part))
        while unsettled:
            lane = trailing_zeros(unsettled)
            key = request(zipf.guide, zipf.cumulative, keys[lane], t + part)
            requests[Word(part * LANES) + lane] = key
            unsettled &= unsettled - Word(1)


@routine
def _move_to_front(order: Rows, n: int, requests: Rows, part: int) -> None:
    wanted, previous = load(requests, part), load(order, 0)
    store(order, 0, wanted)
    found = equal(previous, wanted)
    for i in range(1, n):
        current = load(order, i)
        store(order, i, where(found, current, previous))
        found = either(found, equal(current, wanted))
        previous = current


@routine
def _transpose(order: Rows, n: int, requests: Rows, part: int) -> None:
    wanted, held = load(requests, part), load(order, 0)
    for i in range(1, n):
        current = load(order, i)
        found = equal(current, wanted)
        store(order, i - 1, where(found, current, held))
        held = where(found, held, current)
    store(order, n - 1, held)
