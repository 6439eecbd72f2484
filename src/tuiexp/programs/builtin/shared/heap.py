"""A binary heap of vertices, least priority first, in which a priority can be lowered."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.shared.compiling import routine


class Heap(NamedTuple):
    """The arrays of an indexed binary heap."""

    vertices: NDArray[np.uint32]
    """The heap itself, from index 1. Index 0 holds its size."""
    place: NDArray[np.uint32]
    """Each vertex's index in it, or 0."""
    priority: NDArray[np.float64]


def empty_heap(n: int) -> Heap:
    return Heap(np.zeros(n + 1, np.uint32), np.zeros(n, np.uint32), np.zeros(n))


@routine
def offer(heap: Heap, vertex: int, value: float) -> None:
    """Add the vertex, or lower its priority."""
    vertices, place, priority = heap
    priority[vertex] = value
    here = np.int64(place[vertex])
    if not here:
        vertices[0] += 1
        here = np.int64(vertices[0])
    while here > 1 and priority[vertices[here >> 1]] > value:
        above = vertices[here >> 1]
        vertices[here], place[above] = above, here
        here >>= 1
    vertices[here], place[vertex] = vertex, here


@routine
def take(heap: Heap) -> int:
    vertices, place, priority = heap
    least, last = vertices[1], vertices[vertices[0]]
    vertices[0] -= 1
    here, size = 1, np.int64(vertices[0])
    while 2 * here <= size:
        child = 2 * here
        if child < size:
            child += priority[vertices[child + 1]] < priority[vertices[child]]
        below = vertices[child]
        if priority[below] >= priority[last]:
            break
        vertices[here], place[below] = below, here
        here = child
    vertices[here], place[last] = last, here
    place[least] = 0
    return least  # type: ignore[no-any-return]
