"""The kernel for Move-to-Front and Transpose on short lists: LANES trials at a time.

It has no branch on the lists' contents, and gives the same bits as the scalar kernel.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.list_search.arrays import (
    CELLS,
    LANES,
    MTF,
    NO_REQUEST,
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
                    # Two requests in one sweep of the list halve the loads and stores.
                    both = served & 1 == 0 and served + 2 < point["m"]
                    if rules & 1 << MTF:
                        _move_to_front(mtf_order, n, lists.requests, served & 3, both)
                    if rules & 1 << TRANSPOSE:
                        _transpose(transpose_order, n, lists.requests, served & 3, both)
                    served += 1 + both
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
def _move_to_front(order: Rows, n: int, requests: Rows, part: int, both: bool) -> None:
    """Serve one request, or `both` it and the next. The second works on what the first leaves."""
    first = load(requests, part)
    second = load(requests, part + both)  # asking again for the front key changes nothing
    previous, previous_moved = load(order, 0), first
    found_first, found_second = equal(previous, first), equal(first, second)
    store(order, 0, second)
    for i in range(1, n):
        current = load(order, i)
        moved = where(found_first, current, previous)
        store(order, i, where(found_second, moved, previous_moved))
        found_first = bit_or(found_first, equal(current, first))
        found_second = bit_or(found_second, equal(moved, second))
        previous, previous_moved = current, moved


@routine
def _transpose(order: Rows, n: int, requests: Rows, part: int, both: bool) -> None:
    """Serve one request, or `both` it and the next. The second follows one place behind."""
    if n == 1:
        return
    first, second = load(requests, part), load(requests, part + 1 if both else NO_REQUEST)
    behind, held = _swapped(load(order, 0), load(order, 1), first)
    for i in range(2, n):
        passed, held = _swapped(held, load(order, i), first)
        settled, behind = _swapped(behind, passed, second)
        store(order, i - 2, settled)
    settled, behind = _swapped(behind, held, second)
    store(order, n - 2, settled)
    store(order, n - 1, behind)


@routine
def _swapped(ahead: Any, row: Any, wanted: Any) -> tuple[Any, Any]:
    """Two neighbouring places, exchanged in the lanes where the later holds the wanted key."""
    found = equal(row, wanted)
    return where(found, row, ahead), where(found, ahead, row)
