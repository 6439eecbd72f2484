"""The times of a trial: those of the textbook rules, searching the list for each request."""

import numpy as np
from numpy.typing import NDArray

from tuiexp.clocks import keep
from tuiexp.programs.builtin.list_search.draws import draw, shuffle, tabulate
from tuiexp.programs.builtin.list_search.layout import (
    COUNT,
    MTF,
    STATIC,
    TRANSPOSE,
    Lists,
    Word,
    Zipf,
)
from tuiexp.programs.builtin.shared.compiling import kernel, routine
from tuiexp.programs.builtin.shared.timing import now, since


@kernel
def time_requests(this: np.void, key: Word, zipf: Zipf, lists: Lists) -> tuple[float, float]:
    """The CPU and wall time of serving m requests, not counting the time to draw them.

    `lists.order[rule]` is left as those requests leave it.
    """
    rule, n, m = this["rule"], this["n"], this["m"]
    order = lists.order[rule]
    tabulate(zipf, n, this["skew"])
    shuffle(order, n, key)
    for i in range(n):
        lists.tally[i] = 0
        if rule == STATIC:
            order[i] = i
    cpu = wall = 0.0
    for served in range(0, m, len(lists.requests)):
        requests = lists.requests[: m - served]
        draw(requests, zipf, key, served)
        start, cost = now(), 0
        for wanted in requests:
            cost += _serve(order, lists.tally, rule, wanted)
        keep(cost)
        taken = since(start)
        cpu, wall = cpu + taken[0], wall + taken[1]
    return cpu, wall


@routine
def _serve(order: NDArray[np.uint32], tally: NDArray[np.int64], rule: int, wanted: int) -> int:
    found = 0
    while order[found] != wanted:
        found += 1
    target = found
    if rule == MTF:
        target = 0
    elif rule == TRANSPOSE:
        target = max(found - 1, 0)
    elif rule == COUNT:
        tally[wanted] += 1
        while target > 0 and tally[order[target - 1]] < tally[wanted]:
            target -= 1
    for i in range(found, target, -1):
        order[Word(i)] = order[Word(i - 1)]
    order[target] = wanted
    return found
