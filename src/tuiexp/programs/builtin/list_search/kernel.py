"""The compiled loop over trials.

A pass draws one trial's requests once, for every rule and m that shares them, and stops at each m
to measure. Short lists go LANES trials to a pass; either way gives the same bits.
"""

from typing import Any

import numpy as np
from numba import carray, cfunc, types
from numpy.typing import NDArray

from tuiexp.programs.builtin.list_search import lanes as together
from tuiexp.programs.builtin.list_search import rules as alone
from tuiexp.programs.builtin.list_search.draws import draw, request, shuffle, tabulate
from tuiexp.programs.builtin.list_search.layout import (
    CELLS,
    CHUNK,
    COUNT,
    LANES,
    LIST_COST,
    MTF,
    REQUEST_COST,
    SAMPLED_COST,
    SETTINGS,
    SHORT,
    STATIC,
    TRANSPOSE,
    Lanes,
    Lists,
    Settings,
    Word,
    Zipf,
)
from tuiexp.programs.builtin.list_search.vectors import load, store
from tuiexp.programs.builtin.shared.compiling import routine

Indexes = NDArray[np.int64]
Values = NDArray[np.float64]
_VECTOR_RULES = 1 << MTF | 1 << TRANSPOSE


@routine
def _run_passes(
    settings: Settings,
    ranked: Indexes,
    keys: NDArray[np.uint64],
    columns: Indexes,
    values: Values,
    zipf: Zipf,
    lists: Lists,
    lanes: Lanes,
) -> None:
    start = 0
    while start < len(ranked):
        first = ranked[start]
        n, skew = settings[first]["n"], settings[first]["skew"]
        end, rules = start, 0
        for point in ranked[start:]:
            this = settings[point]
            if this["n"] != n or this["skew"] != skew or keys[0, point] != keys[0, first]:
                break
            end, rules = end + 1, rules | 1 << this["rule"]
        tabulate(zipf, n, skew)
        stops = ranked[start:end]
        for low in range(0, len(keys), LANES):
            high = min(low + LANES, len(keys))
            left = rules
            # A vector pass costs about as much as this many single ones.
            if rules & _VECTOR_RULES and n <= SHORT and high - low > 8 + n // 4:
                for lane in range(high - low):
                    lanes.keys[lane] = keys[low + lane, first]
                block = values[low:high]
                _pass_together(settings, stops, rules, columns, block, zipf, lists, lanes)
                left &= ~_VECTOR_RULES
            for trial in range(low, high if left else low):
                key = keys[trial, first]
                _pass_alone(settings, stops, left, key, columns, values[trial], zipf, lists)
        start = end


@routine
def _pass_together(
    settings: Settings,
    stops: Indexes,
    rules: int,
    columns: Indexes,
    values: Values,
    zipf: Zipf,
    lists: Lists,
    lanes: Lanes,
) -> None:
    n = settings[stops[0]]["n"]
    fronted, transposed = lanes.order[MTF], lanes.order[TRANSPOSE]
    for lane in range(LANES):
        shuffle(fronted[:, lane], n, lanes.keys[lane])
    for i in range(n):
        store(transposed, i, load(fronted, i))
    served = 0
    for point in stops:
        this = settings[point]
        if not 1 << this["rule"] & _VECTOR_RULES:
            continue
        while served < this["m"] - 1:
            if served & 3 == 0:
                together.draw_four(lanes, zipf, served)
            if rules & 1 << MTF:
                together.move_to_front(fronted, n, lanes.requests, served & 3)
            if rules & 1 << TRANSPOSE:
                together.transpose(transposed, n, lanes.requests, served & 3)
            served += 1
        for lane in range(len(values)):
            order = lanes.order[this["rule"], :, lane]
            _measure(order, this, lanes.keys[lane], columns, values[lane, point], zipf, lists.spare)


@routine
def _pass_alone(
    settings: Settings,
    stops: Indexes,
    rules: int,
    key: Word,
    columns: Indexes,
    values: Values,
    zipf: Zipf,
    lists: Lists,
) -> None:
    n = settings[stops[0]]["n"]
    first = lists.order[MTF]
    shuffle(first, n, key)
    for i in range(n):
        for rule in (TRANSPOSE, COUNT):
            lists.order[rule, i], lists.place[rule, first[i]] = first[i], i
        lists.order[STATIC, i], lists.tally[i] = i, 0
    served = 0
    for point in stops:
        this = settings[point]
        if not 1 << this["rule"] & rules:
            continue
        while served < this["m"] - 1 and this["rule"] != STATIC:
            requests = lists.requests[: min(this["m"] - 1 - served, n + CHUNK)]
            draw(requests, zipf, key, served)
            if rules & 1 << MTF:
                alone.move_to_front(lists, n, requests)
            if rules & 1 << TRANSPOSE:
                alone.transpose(lists, requests)
            if rules & 1 << COUNT:
                alone.count(lists, requests)
            served += len(requests)
        _measure(lists.order[this["rule"]], this, key, columns, values[point], zipf, lists.spare)


@routine
def _measure(
    order: NDArray[Any],
    this: np.void,
    key: Word,
    columns: Indexes,
    values: Values,
    zipf: Zipf,
    position: NDArray[np.uint32],
) -> None:
    n, m, r = this["n"], this["m"], this["r"]
    if columns[LIST_COST] >= 0:
        expected, cost = 0.0, 0.0
        for i in range(n):
            cost += 1.0
            expected += cost * zipf.probability[order[i]]
        values[columns[LIST_COST]] = expected
    if columns[REQUEST_COST] < 0 and columns[SAMPLED_COST] < 0:
        return
    for i in range(n):
        position[order[i]] = i + 1
    if columns[REQUEST_COST] >= 0:
        values[columns[REQUEST_COST]] = position[request(zipf.guide, zipf.cumulative, key, m - 1)]
    if columns[SAMPLED_COST] >= 0:
        total = 0
        for t in range(m, m + r):
            total += position[request(zipf.guide, zipf.cumulative, key, t)]
        values[columns[SAMPLED_COST]] = total / r


def _simulate(job: Any, room: Any, rounds: int, width: int, indicators: int, capacity: int) -> None:
    """Fill `values[round, point, columns[cost]]` for each cost whose column is not -1.

    `job` holds the addresses of settings, ranked, keys, columns and values, and `room` those of
    the arrays of `workspace(capacity)`. `ranked` lists the points by n, skew, key and m. Points
    whose keys are equal in the first round must have equal keys in all.
    """
    _run_passes(
        carray(job[0], width, SETTINGS),
        carray(job[1], width, np.int64),
        carray(job[2], (rounds, width), np.uint64),
        carray(job[3], 3, np.int64),
        carray(job[4], (rounds, width, indicators), np.float64),
        Zipf(
            tabulated=carray(room[0], 2, np.float64),
            probability=carray(room[1], capacity, np.float64),
            cumulative=carray(room[2], capacity, np.float64),
            guide=carray(room[3], CELLS + 1, np.uint32),
            short_guide=carray(room[4], CELLS, np.uint8),
        ),
        Lists(
            order=carray(room[5], (4, capacity), np.uint32),
            place=carray(room[6], (4, capacity), np.uint32),
            tally=carray(room[7], capacity, np.int64),
            requests=carray(room[8], capacity + CHUNK, np.uint32),
            spare=carray(room[9], capacity + 1, np.uint32),
        ),
        Lanes(
            order=carray(room[10], (2, SHORT, LANES), np.uint8),
            requests=carray(room[11], 4 * LANES, np.uint8),
            keys=carray(room[12], LANES, np.uint64),
            cells=carray(room[13], 4 * LANES, np.uint16),
        ),
    )


_ADDRESSES = types.CPointer(types.voidptr)
_SIGNATURE = types.void(_ADDRESSES, _ADDRESSES, *[types.int64] * 4)
# Nothing here may raise or allocate: the object file is linked without numba's run-time library.
simulate = cfunc(_SIGNATURE, error_model="numpy")(_simulate)
