"""The kernel for Move-to-Front and Transpose on short lists: LANES trials at a time.

It has no branch on the lists' contents, and gives the same bits as the scalar kernel.
"""

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.list_search.arrays import (
    CELLS,
    LANES,
    MTF,
    TRANSPOSE,
    Job,
    VectorLists,
    Word,
    Zipf,
)
from tuiexp.programs.builtin.list_search.costs import measure
from tuiexp.programs.builtin.list_search.requests import request, shuffle, tabulate
from tuiexp.programs.builtin.list_search.simd import (
    bit_or,
    equal,
    load,
    mask_of_255,
    store,
    trailing_zeros,
    where,
)
from tuiexp.programs.builtin.shared.compiling import kernel, routine
from tuiexp.programs.builtin.shared.splitmix import random_word

Rows = NDArray[np.uint8]


@kernel
def simulate(job: Job, zipf: Zipf, lists: VectorLists) -> None:
    """Fill `job.values`, running each round in one lane of a SIMD vector."""
    mtf_order, transpose_order = lists.order[MTF], lists.order[TRANSPOSE]
    for index in range(len(job.passes)):
        start, end, rules = job.passes[index, 0], job.passes[index, 1], job.passes[index, 2]
        first = job.pass_points[start]
        n = job.settings[first]["n"]
        tabulate(zipf, n, job.settings[first]["skew"])
        for low in range(0, len(job.keys), LANES):
            used, served = min(len(job.keys) - low, LANES), 0
            for lane in range(used):
                lists.keys[lane] = job.keys[low + lane, first]
                shuffle(mtf_order[:, lane], n, lists.keys[lane])
            for i in range(n):
                store(transpose_order, i, load(mtf_order, i))
            for position in range(start, end):
                point = job.settings[job.pass_points[position]]
                while served < point["m"] - 1:
                    if served & 3 == 0:
                        _draw_four(lists, zipf, served)
                    if rules & 1 << MTF:
                        _move_to_front(mtf_order, n, lists.requests, served & 3)
                    if rules & 1 << TRANSPOSE:
                        _transpose(transpose_order, n, lists.requests, served & 3)
                    served += 1
                for lane in range(used):
                    order = lists.order[point["rule"], :, lane]
                    values = job.values[low + lane, job.pass_points[position]]
                    measure(
                        order, point, lists.keys[lane], job.columns, values, zipf, lists.scratch
                    )


@routine
def _draw_four(lists: VectorLists, zipf: Zipf, t: int) -> None:
    """Draw requests t to t + 3 of every lane, for t a multiple of 4."""
    keys, words, requests, guide = lists.keys, lists.words, lists.requests, zipf.short_guide
    for lane in range(LANES):
        words[lane] = random_word(keys[lane], t >> 2)
    for part in range(4):
        for lane in range(LANES):
            cell = words[lane] >> Word(16 * part) & Word(CELLS - 1)
            requests[part * LANES + lane] = guide[cell]
    for part in range(4):
        unsettled = mask_of_255(load(requests, part))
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
        found = bit_or(found, equal(current, wanted))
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
