"""Tabu search: TabuCol of Hertz and de Werra, with the tenure of Galinier and Hao.

It drops the last colour of a proper colouring, then recolours one vertex at a time until no edge
joins two of a colour, and starts again with one fewer. Colours count from 1.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.coloring.greedy import BestColoring, Colours
from tuiexp.programs.builtin.shared.adjacency import Graph, Vertices, degree, neighbours
from tuiexp.programs.builtin.shared.compiling import kernel, routine
from tuiexp.programs.builtin.shared.splitmix import Stream, below
from tuiexp.programs.builtin.shared.timing import Times, now, since


class Search(NamedTuple):
    colour: Colours
    around: NDArray[np.int32]
    """For each vertex and colour, how many neighbours have it."""
    barred: NDArray[np.int64]
    """For each vertex and colour, the move until which the vertex may not take it back."""
    clashing: Vertices
    """From index 1, the vertices that share a colour with a neighbour. Index 0 counts them."""
    place: Vertices
    """Each vertex's index in `clashing`, or 0."""


def search_from(colour: Colours, colours: int) -> Search:
    n = len(colour)
    return Search(
        colour.copy(),
        np.full((n, colours + 1), 0, np.int32),
        np.full((n, colours + 1), 0, np.int64),
        np.zeros(n + 1, np.uint32),
        np.zeros(n, np.uint32),
    )


@kernel
def improve(
    graph: Graph, search: Search, moves: int, stream: Stream, best: Colours
) -> tuple[BestColoring, Times]:
    """`best` starts as DSATUR's colouring, which has two colours whenever two will do."""
    start, colour, around = now(), search.colour, search.around
    fewest, checks, step, best_step = around.shape[1] - 1, graph.starts[-1], 0, 0
    for v in range(len(colour)):
        for u in neighbours(graph, v):
            around[v, colour[u]] += 1
    while fewest > 3 and step < moves:
        allowed, clashes = fewest - 1, 0
        for v in range(len(colour)):
            if colour[v] == fewest:
                clashes += _recolour(graph, search, v, 1 + below(stream, allowed))
                checks += degree(graph, v)
        least = clashes
        while clashes and step < moves:
            step += 1
            checks += search.clashing[0] * (allowed - 1)
            v, chosen = _best_move(search, allowed, step, least - clashes, stream)
            if chosen:
                tenure = below(stream, 10) + 3 * search.clashing[0] // 5
                search.barred[v, colour[v]] = step + 1 + tenure
                clashes += _recolour(graph, search, v, chosen)
                least, checks = min(least, clashes), checks + degree(graph, v)
        if not clashes:
            fewest, best_step = allowed, step
            for v in range(len(colour)):
                best[v] = colour[v]
    return BestColoring(fewest, checks, step, best_step), since(start)


@routine
def _best_move(
    search: Search, allowed: int, step: int, record: int, stream: Stream
) -> tuple[int, int]:
    """The vertex and colour that remove most clashes, with ties drawn at random; 0, 0 if none.

    A barred move counts only if its change beats `record`, and so leads somewhere new.
    """
    vertex, chosen, least, ties = 0, 0, 1 << 40, 0
    for v in search.clashing[1 : search.clashing[0] + 1]:
        around, current = search.around[v], search.colour[v]
        for colour in range(1, allowed + 1):
            change = around[colour] - around[current]
            if change > least or colour == current:
                continue
            if search.barred[v, colour] <= step or change < record:
                least, ties = change, ties + 1 if change == least else 1
                if ties == 1 or not below(stream, ties):
                    vertex, chosen = v, colour
    return vertex, chosen


@routine
def _recolour(graph: Graph, search: Search, v: int, new: int) -> int:
    """Returns the change in the number of edges that join two of a colour."""
    colour, around = search.colour, search.around
    old, colour[v] = colour[v], new
    for u in neighbours(graph, v):
        around[u, old] -= 1
        around[u, new] += 1
        if colour[u] == old or colour[u] == new:
            _relist(search, int(np.int64(u)))
    _relist(search, v)
    return around[v, new] - around[v, old]  # type: ignore[no-any-return]


@routine
def _relist(search: Search, v: int) -> None:
    clashing, place = search.clashing, search.place
    clashes = search.around[v, search.colour[v]] > 0
    if clashes and not place[v]:
        clashing[0] += 1
        clashing[clashing[0]], place[v] = v, clashing[0]
    elif place[v] and not clashes:
        last = clashing[clashing[0]]
        clashing[place[v]], place[last] = last, place[v]
        clashing[0] -= 1
        place[v] = 0
