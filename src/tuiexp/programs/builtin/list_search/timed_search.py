"""The times of a trial: those of the textbook rules, searching the list for each request."""

import numpy as np
from numpy.typing import NDArray

from tuiexp.clocks import keep
from tuiexp.programs.builtin.list_search.arrays import (
    COUNT,
    MTF,
    STATIC,
    TRANSPOSE,
    Lists,
    Word,
    Zipf,
)
from tuiexp.programs.builtin.list_search.requests import draw, shuffle, tabulate
from tuiexp.programs.builtin.shared.compiling import kernel, routine
from tuiexp.programs.builtin.shared.timing import now, since


@kernel
def time_requests(point: np.void, key: Word, zipf: Zipf, lists: Lists) -> tuple[float, float]:
    """The CPU and wall time of serving m requests, not counting the time to draw them.

    `lists.order[rule]` is left as those requests leave it.
    """
    rule, n, m = point["rule"], point["n"], point["m"]
    order = lists.order[rule]
    tabulate(zipf, n, point["skew"])
    shuffle(order, n, key)
    for i in range(n):
        lists.counts[i] = 0
        if rule == STATIC:
            order[i] = i
    cpu = wall = 0.0
    for served in range(0, m, len(lists.requests)):
        requests = lists.requests[: m - served]
        draw(requests, zipf, key, served)
        start, cost = now(), 0
        for wanted in requests:
            cost += _serve(order, lists.counts, rule, wanted)
        keep(cost)
        taken = since(start)
        cpu, wall = cpu + taken[0], wall + taken[1]
    return cpu, wall


@routine
def _serve(order: NDArray[np.uint32], counts: NDArray[np.int64], rule: int, wanted: int) -> int:
    found = 0
    while order[found] != wanted:
        found += 1
    target = found
    if rule == MTF:
        target = 0
    elif rule == TRANSPOSE:
        target = max(found - 1, 0)
    elif rule == COUNT:
        counts[wanted] += 1
        while target > 0 and counts[order[target - 1]] < counts[wanted]:
            target -= 1
    for i in range(found, target, -1):
        order[Word(i)] = order[Word(i - 1)]
    order[target] = wanted
    return found
