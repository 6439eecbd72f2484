"""The kernel for any rule and any length of list: one trial at a time, without searching."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.list_search.arrays import (
    CHUNK,
    COUNT,
    MTF,
    STATIC,
    TRANSPOSE,
    Job,
    Lists,
    Word,
    Zipf,
)
from tuiexp.programs.builtin.list_search.costs import measure
from tuiexp.programs.builtin.list_search.requests import draw, shuffle, tabulate
from tuiexp.programs.builtin.shared.compiling import kernel, routine

Keys = NDArray[np.uint32]
_ZIPF_ARRAYS = len(Zipf._fields)


@kernel
def simulate(job: Job, zipf: Zipf, lists: Lists) -> None:
    """Fill `job.values`, one round after another."""
    for index in range(len(job.passes)):
        start, end, rules = job.passes[index, 0], job.passes[index, 1], job.passes[index, 2]
        first = job.pass_points[start]
        n = job.settings[first]["n"]
        tabulate(zipf, n, job.settings[first]["skew"])
        for trial in range(len(job.keys)):
            key, served = job.keys[trial, first], 0
            _reset(lists, n, key)
            for position in range(start, end):
                point = job.settings[job.pass_points[position]]
                served = _serve_until(point, served, rules, key, zipf, lists)
                order = lists.order[point["rule"]]
                values = job.values[trial, job.pass_points[position]]
                measure(order, point, key, job.columns, values, zipf, lists.scratch)


@kernel
def simulate_trial(
    point: np.void,
    key: Word,
    columns: NDArray[np.int64],
    values: NDArray[np.float64],
    *arrays: Any,
) -> None:
    """Fill `values` with one trial's costs.

    The arrays are those of a Zipf and then of a Lists. numba takes them faster one by one.
    """
    zipf, lists = Zipf(*arrays[:_ZIPF_ARRAYS]), Lists(*arrays[_ZIPF_ARRAYS:])
    tabulate(zipf, point["n"], point["skew"])
    _reset(lists, point["n"], key)
    _serve_until(point, 0, 1 << point["rule"], key, zipf, lists)
    measure(lists.order[point["rule"]], point, key, columns, values, zipf, lists.scratch)


@routine
def _serve_until(
    point: np.void, served: int, rules: int, key: Word, zipf: Zipf, lists: Lists
) -> int:
    """Serve requests under each of the `rules` until m - 1 are served, and return how many are."""
    n, wanted = point["n"], point["m"] - 1
    while served < wanted and point["rule"] != STATIC:
        requests = lists.requests[: min(wanted - served, n + CHUNK)]
        draw(requests, zipf, key, served)
        if rules & 1 << MTF:
            _move_to_front(lists.order[MTF], lists.place[MTF], lists.scratch, n, requests)
        if rules & 1 << TRANSPOSE:
            _transpose(lists.order[TRANSPOSE], lists.place[TRANSPOSE], requests)
        if rules & 1 << COUNT:
            _count(lists.order[COUNT], lists.place[COUNT], lists.counts, requests)
        served += len(requests)
    return served


@routine
def _reset(lists: Lists, n: int, key: Word) -> None:
    first = lists.order[MTF]
    shuffle(first, n, key)
    for i in range(n):
        for rule in (TRANSPOSE, COUNT):
            lists.order[rule, i], lists.place[rule, first[i]] = first[i], i
        lists.order[STATIC, i], lists.counts[i] = i, 0


@routine
def _move_to_front(order: Keys, seen: Keys, recent: Keys, n: int, requests: Keys) -> None:
    """The new order is that of recency: read the requests backwards, then the old list."""
    for key in range(n):
        seen[key] = 0
    filled = Word(0)
    for t in range(len(requests)):
        key = requests[Word(len(requests) - 1 - t)]
        recent[filled] = key
        filled += Word(seen[key] == 0)
        seen[key] = 1
    for i in range(n):
        recent[filled] = order[i]
        filled += Word(seen[order[i]] == 0)
    for i in range(n):
        order[i] = recent[i]


@routine
def _transpose(order: Keys, place: Keys, requests: Keys) -> None:
    for key in requests:
        here = Word(place[key])
        ahead = here - Word(here > 0)
        other = order[ahead]
        order[here], place[other] = other, here
        order[ahead], place[key] = key, ahead


@routine
def _count(order: Keys, place: Keys, counts: NDArray[np.int64], requests: Keys) -> None:
    for key in requests:
        counts[key] += 1
        here = Word(place[key])
        while here > 0 and counts[order[here - Word(1)]] < counts[key]:
            other = order[here - Word(1)]
            order[here], place[other] = other, here
            here -= Word(1)
        order[here], place[key] = key, here
