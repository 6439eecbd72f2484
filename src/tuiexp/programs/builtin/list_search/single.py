"""The kernel for any rule and any length of list: one trial at a time, without searching."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.list_search.costs import measure
from tuiexp.programs.builtin.list_search.draws import draw, shuffle, tabulate
from tuiexp.programs.builtin.list_search.layout import (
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
from tuiexp.programs.builtin.shared.compiling import routine

Keys = NDArray[np.uint32]


def simulate(pointer: Sequence[tuple[Job, Zipf, Lists]]) -> None:
    job, zipf, lists = pointer[0]
    for each in range(len(job.passes)):
        start, end, rules = job.passes[each, 0], job.passes[each, 1], job.passes[each, 2]
        first = job.stops[start]
        n = job.settings[first]["n"]
        tabulate(zipf, n, job.settings[first]["skew"])
        for trial in range(len(job.keys)):
            key, served = job.keys[trial, first], 0
            _begin(lists, n, key)
            for stop in range(start, end):
                this = job.settings[job.stops[stop]]
                while served < this["m"] - 1 and this["rule"] != STATIC:
                    requests = lists.requests[: min(this["m"] - 1 - served, n + CHUNK)]
                    draw(requests, zipf, key, served)
                    if rules & 1 << MTF:
                        _move_to_front(lists.order[MTF], lists.place[MTF], lists.spare, n, requests)
                    if rules & 1 << TRANSPOSE:
                        _transpose(lists.order[TRANSPOSE], lists.place[TRANSPOSE], requests)
                    if rules & 1 << COUNT:
                        _count(lists.order[COUNT], lists.place[COUNT], lists.tally, requests)
                    served += len(requests)
                order, values = lists.order[this["rule"]], job.values[trial, job.stops[stop]]
                measure(order, this, key, job.columns, values, zipf, lists.spare)


@routine
def _begin(lists: Lists, n: int, key: Word) -> None:
    first = lists.order[MTF]
    shuffle(first, n, key)
    for i in range(n):
        for rule in (TRANSPOSE, COUNT):
            lists.order[rule, i], lists.place[rule, first[i]] = first[i], i
        lists.order[STATIC, i], lists.tally[i] = i, 0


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
def _count(order: Keys, place: Keys, tally: NDArray[np.int64], requests: Keys) -> None:
    for key in requests:
        tally[key] += 1
        here = Word(place[key])
        while here > 0 and tally[order[here - Word(1)]] < tally[key]:
            other = order[here - Word(1)]
            order[here], place[other] = other, here
            here -= Word(1)
        order[here], place[key] = key, here
