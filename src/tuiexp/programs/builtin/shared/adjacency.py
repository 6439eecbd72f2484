"""An undirected graph as adjacency lists, laid end to end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp.programs.builtin.shared.compiling import inlined, kernel, routine

Vertices = NDArray[np.uint32]
Weights = NDArray[np.float32]
_UNWEIGHTED = np.zeros(0, np.float32)


class Edges(NamedTuple):
    """Edge i joins first[i] and second[i]. Vertices count from 0."""

    first: Vertices
    second: Vertices
    weight: Weights = _UNWEIGHTED


class Graph(NamedTuple):
    """A graph as adjacency lists, stored end to end."""

    starts: NDArray[np.int64]
    """Vertex v's neighbours are at starts[v]:starts[v + 1]."""
    targets: Vertices
    weight: Weights


def build_graph(n: int, edges: Edges) -> Graph:
    """Self-loops are left out, and repeated edges kept."""
    graph = Graph(
        np.zeros(n + 1, np.int64),
        np.empty(2 * len(edges.first), np.uint32),
        np.empty(2 * len(edges.weight), np.float32),
    )
    _fill(graph, edges)
    return graph


@inlined
def neighbours(graph: Graph, vertex: int) -> Vertices:
    return graph.targets[graph.starts[vertex] : graph.starts[np.int64(vertex) + 1]]


@routine
def degree(graph: Graph, vertex: int) -> int:
    return graph.starts[np.int64(vertex) + 1] - graph.starts[vertex]  # type: ignore[no-any-return]


@kernel
def _fill(graph: Graph, edges: Edges) -> None:
    """A counting sort that fills each list from its end, which leaves `starts` at its start."""
    starts = graph.starts
    for i in range(len(edges.first)):
        u, v = edges.first[i], edges.second[i]
        starts[u] += u != v
        starts[v] += u != v
    for v in range(1, len(starts)):
        starts[v] += starts[v - 1]
    for i in range(len(edges.first) - 1, -1, -1):
        u, v = edges.first[i], edges.second[i]
        if u != v:
            starts[u] -= 1
            starts[v] -= 1
            graph.targets[starts[u]], graph.targets[starts[v]] = v, u
            if len(edges.weight):
                graph.weight[starts[u]] = graph.weight[starts[v]] = edges.weight[i]
