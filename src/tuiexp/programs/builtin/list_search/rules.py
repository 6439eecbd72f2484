"""The rules on one list of any length, without searching it."""

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.list_search.layout import COUNT, MTF, TRANSPOSE, Lists, Word
from tuiexp.programs.builtin.shared.compiling import routine

Keys = NDArray[np.uint32]


@routine
def move_to_front(lists: Lists, n: int, requests: Keys) -> None:
    """The new order is that of recency: read the requests backwards, then the old list."""
    order, seen, recent = lists.order[MTF], lists.place[MTF], lists.spare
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
def transpose(lists: Lists, requests: Keys) -> None:
    order, place = lists.order[TRANSPOSE], lists.place[TRANSPOSE]
    for key in requests:
        here = Word(place[key])
        ahead = here - Word(here > 0)
        other = order[ahead]
        order[here], place[other] = other, here
        order[ahead], place[key] = key, ahead


@routine
def count(lists: Lists, requests: Keys) -> None:
    order, place, tally = lists.order[COUNT], lists.place[COUNT], lists.tally
    for key in requests:
        tally[key] += 1
        here = Word(place[key])
        while here > 0 and tally[order[here - Word(1)]] < tally[key]:
            other = order[here - Word(1)]
            order[here], place[other] = other, here
            here -= Word(1)
        order[here], place[key] = key, here
