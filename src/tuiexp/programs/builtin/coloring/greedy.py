"""Greedy and Random, with three ways to check and assign a colour, and DSATUR.

Colours count from 1; 0 is uncoloured.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.coloring import IMPLEMENTATIONS
from tuiexp.programs.builtin.shared.adjacency import Graph, Vertices, degree, neighbours
from tuiexp.programs.builtin.shared.compiling import kernel, routine
from tuiexp.programs.builtin.shared.heap import Heap, offer, take
from tuiexp.programs.builtin.shared.splitmix import Stream, below
from tuiexp.programs.builtin.shared.timing import Times, now, since

MARK, SCAN, FORBID = range(len(IMPLEMENTATIONS))
Colours = NDArray[np.uint32]
Forbidden = NDArray[np.uint8]
"""For each vertex, a bit for each colour that a neighbour has."""


class BestColoring(NamedTuple):
    """The counts that describe the best colouring found, named as the indicators are."""

    colors: int
    checks: int
    steps: int
    best_step: int


NOT_BEGUN = BestColoring(0, 0, 0, 0)


class Scratch(NamedTuple):
    """The arrays that Greedy and Random work in."""

    colour: Colours
    marked: NDArray[np.int64]
    """For each colour, the last vertex that saw it on a neighbour."""
    forbidden: Forbidden
    reached: NDArray[np.int64]
    """For each number of colours, the iteration that first needed no more."""


@kernel
def best_of_orders(
    graph: Graph,
    order: Vertices,
    implementation: int,
    limits: tuple[int, int, int],
    stream: Stream,
    scratch: Scratch,
    so_far: BestColoring,
    pausing: bool,
    best: Colours,
) -> tuple[BestColoring, Times]:
    """Greedy on `order` as it is if there are no iterations; otherwise Random.

    It goes on from `so_far`. When `pausing`, it returns at the next better colouring.
    """
    start, (iterations, patience, gain) = now(), limits
    most = len(scratch.reached)
    fewest, checks, step = so_far.colors or most, so_far.checks, so_far.steps
    while step < max(iterations, 1):
        # The last `gain` colours were saved from this iteration on, or the first was that good.
        if patience and step - scratch.reached[min(fewest + gain, most) - 1] >= patience:
            break
        step += 1
        for i in range(1, len(order) if iterations else 0):
            j = below(stream, i + 1)
            order[i], order[j] = order[j], order[i]
        used, checked = _first_fit(graph, order, implementation, scratch)
        checks += checked
        if used < fewest:
            for count in range(used, fewest):
                scratch.reached[count] = step
            fewest = used
            for v in range(len(best)):
                best[v] = scratch.colour[v]
            if pausing:
                break
    return BestColoring(fewest, checks, step, scratch.reached[fewest]), since(start)


@routine
def _first_fit(
    graph: Graph, order: Vertices, implementation: int, scratch: Scratch
) -> tuple[int, int]:
    """The colours used, and the checks made."""
    colour, marked, forbidden, _ = scratch
    colour[:], marked[:], forbidden[:] = 0, -1, 0
    used = checks = 0
    for v in order:
        adjacent, chosen = neighbours(graph, v), 1
        if implementation == MARK:
            # By index: with an iterator, this loop takes half as long again on a dense graph.
            for i in range(len(adjacent)):
                marked[colour[adjacent[i]]] = v
            while marked[chosen] == v:
                chosen += 1
            checks += len(adjacent) + chosen
        elif implementation == SCAN:
            i = 0
            while i < len(adjacent):
                checks += 1
                i += 1
                if colour[adjacent[i - 1]] == chosen:
                    chosen, i = chosen + 1, 0
            checks += chosen
        else:
            chosen = _first_allowed(forbidden, v)
            for u in adjacent:
                forbidden[u, chosen >> 3] |= 1 << (chosen & 7)
            checks += len(adjacent) + chosen
        colour[v] = chosen
        used = max(used, chosen)
    return used, checks


@routine
def _first_allowed(forbidden: Forbidden, vertex: int) -> int:
    colour = 1
    while forbidden[vertex, colour >> 3] >> (colour & 7) & 1:
        colour += 1
    return colour


@kernel
def dsatur(
    graph: Graph, forbidden: Forbidden, heap: Heap, colour: Colours
) -> tuple[BestColoring, Times]:
    """Brelaz's rule, with ties going to the vertex of highest degree. `colour` starts at 0."""
    start, n = now(), len(colour)
    forbidden[:] = 0
    for v in range(n):
        offer(heap, np.uint32(v), -float(degree(graph, v)))  # type: ignore[arg-type]
    used = checks = 0
    while heap.vertices[0]:
        vertex = take(heap)
        colour[vertex] = chosen = _first_allowed(forbidden, vertex)
        bit = 1 << (chosen & 7)
        for u in neighbours(graph, vertex):
            if not colour[u] and not forbidden[u, chosen >> 3] & bit:
                forbidden[u, chosen >> 3] |= bit
                offer(heap, u, heap.priority[u] - n)
        used, checks = max(used, chosen), checks + degree(graph, vertex) + chosen
    return BestColoring(used, checks, 1, 1), since(start)
