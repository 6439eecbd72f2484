"""The timed searches. Each fills `parent`: the root is its own, and -1 is unreached."""

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.shared.adjacency import Graph, Vertices, degree, neighbours
from tuiexp.programs.builtin.shared.compiling import kernel
from tuiexp.programs.builtin.shared.heap import Heap, offer, take
from tuiexp.programs.builtin.shared.timing import Times, now, since

Parents = NDArray[np.int64]
_BOTTOM_UP = 14
"""A level goes bottom up when the frontier has more than one in this many unexplored edges."""


@kernel
def breadth_first(
    graph: Graph, root: int, parent: Parents, queue: Vertices, level: Vertices
) -> Times:
    """Direction-optimizing, after Beamer, Asanovic and Patterson.

    From a large frontier it is cheaper for each unreached vertex to look for one parent in it.
    """
    start, n = now(), len(parent)
    for v in range(n):
        parent[v], level[v] = -1, 0
    parent[root], level[root], queue[0] = root, 1, root
    head, tail, depth, unexplored = 0, 1, 1, graph.starts[n]
    while head < tail:
        frontier, head, leaving = queue[head:tail], tail, 0
        for u in frontier:
            leaving += degree(graph, u)
        unexplored -= leaving
        if leaving * _BOTTOM_UP > unexplored + n:
            for v in range(n):
                if not level[v]:
                    for u in neighbours(graph, v):
                        if level[u] == depth:
                            parent[v], level[v], queue[tail] = u, depth + 1, v
                            tail += 1
                            break
        else:
            for u in frontier:
                for w in neighbours(graph, u):
                    if not level[w]:
                        parent[w], level[w], queue[tail] = u, depth + 1, w
                        tail += 1
        depth += 1
    return since(start)


@kernel
def shortest_paths(graph: Graph, root: int, parent: Parents, heap: Heap) -> Times:
    """Dijkstra's algorithm, which leaves the distances in the heap's priorities."""
    start, distance = now(), heap.priority
    for v in range(len(parent)):
        parent[v], distance[v] = -1, np.inf
    parent[root] = root
    offer(heap, np.uint32(root), 0.0)  # type: ignore[arg-type]
    while heap.vertices[0]:
        u = take(heap)
        targets, weights, reached = (
            neighbours(graph, u),
            graph.weight[graph.starts[u] :],
            distance[u],
        )
        for i in range(len(targets)):
            if reached + weights[i] < distance[targets[i]]:
                parent[targets[i]] = u
                offer(heap, targets[i], reached + weights[i])
    return since(start)
