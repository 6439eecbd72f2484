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


class TabuState(NamedTuple):
    """The arrays that tabu search works in."""

    colour: Colours
    neighbour_counts: NDArray[np.int32]
    """For each vertex and colour, how many neighbours have it."""
    tabu_until: NDArray[np.int64]
    """For each vertex and colour, the move until which the vertex may not take it back."""
    conflicting: Vertices
    """From index 1, the vertices that share a colour with a neighbour. Index 0 counts them."""
    place: Vertices
    """Each vertex's index in `conflicting`, or 0."""


def initial_state(colour: Colours, colours: int) -> TabuState:
    n = len(colour)
    return TabuState(
        colour.copy(),
        np.full((n, colours + 1), 0, np.int32),
        np.full((n, colours + 1), 0, np.int64),
        np.zeros(n + 1, np.uint32),
        np.zeros(n, np.uint32),
    )


@kernel
def improve(
    graph: Graph,
    search: TabuState,
    moves: int,
    stream: Stream,
    so_far: BestColoring,
    pausing: bool,
    best: Colours,
) -> tuple[BestColoring, Times]:
    """Search for a colouring with fewer colours than `best`, and write it there.

    `best` starts as DSATUR's colouring, which has two colours whenever two will do. It goes on
    from `so_far`. When `pausing`, it returns at the next better colouring.
    """
    start, colour, neighbour_counts = now(), search.colour, search.neighbour_counts
    fewest, checks, step, best_step = so_far
    if not fewest:
        fewest, checks = neighbour_counts.shape[1] - 1, graph.starts[-1]
        for v in range(len(colour)):
            for u in neighbours(graph, v):
                neighbour_counts[v, colour[u]] += 1
    while fewest > 3 and step < moves:
        allowed, conflicts = fewest - 1, 0
        for v in range(len(colour)):
            if colour[v] == fewest:
                conflicts += _recolour(graph, search, v, 1 + below(stream, allowed))
                checks += degree(graph, v)
        least = conflicts
        while conflicts and step < moves:
            step += 1
            checks += search.conflicting[0] * (allowed - 1)
            v, chosen = _best_move(search, allowed, step, least - conflicts, stream)
            if chosen:
                tenure = below(stream, 10) + 3 * search.conflicting[0] // 5
                search.tabu_until[v, colour[v]] = step + 1 + tenure
                conflicts += _recolour(graph, search, v, chosen)
                least, checks = min(least, conflicts), checks + degree(graph, v)
        if not conflicts:
            fewest, best_step = allowed, step
            for v in range(len(colour)):
                best[v] = colour[v]
            if pausing:
                break
    return BestColoring(fewest, checks, step, best_step), since(start)


@routine
def _best_move(
    search: TabuState, allowed: int, step: int, aspiration: int, stream: Stream
) -> tuple[int, int]:
    """The vertex and colour that remove most conflicts, with ties drawn at random; 0, 0 if none.

    A tabu move counts only if its change beats `aspiration`, and so leads somewhere new.
    """
    vertex, chosen, least, ties = 0, 0, 1 << 40, 0
    for v in search.conflicting[1 : search.conflicting[0] + 1]:
        neighbour_counts, current = search.neighbour_counts[v], search.colour[v]
        for colour in range(1, allowed + 1):
            change = neighbour_counts[colour] - neighbour_counts[current]
            if change > least or colour == current:
                continue
            if search.tabu_until[v, colour] <= step or change < aspiration:
                least, ties = change, ties + 1 if change == least else 1
                if ties == 1 or not below(stream, ties):
                    vertex, chosen = v, colour
    return vertex, chosen


@routine
def _recolour(graph: Graph, search: TabuState, v: int, new: int) -> int:
    """Recolour v, and return the change in the number of edges that join two of a colour."""
    colour, neighbour_counts = search.colour, search.neighbour_counts
    old, colour[v] = colour[v], new
    for u in neighbours(graph, v):
        neighbour_counts[u, old] -= 1
        neighbour_counts[u, new] += 1
        if colour[u] == old or colour[u] == new:
            _update_conflicting(search, int(np.int64(u)))
    _update_conflicting(search, v)
    return neighbour_counts[v, new] - neighbour_counts[v, old]  # type: ignore[no-any-return]


@routine
def _update_conflicting(search: TabuState, v: int) -> None:
    conflicting, place = search.conflicting, search.place
    conflicts = search.neighbour_counts[v, search.colour[v]] > 0
    if conflicts and not place[v]:
        conflicting[0] += 1
        conflicting[conflicting[0]], place[v] = v, conflicting[0]
    elif place[v] and not conflicts:
        last = conflicting[conflicting[0]]
        conflicting[place[v]], place[last] = last, place[v]
        conflicting[0] -= 1
        place[v] = 0
