"""Graph 500's checks of a search tree, made against the edge list and not the built graph."""

import numpy as np
from numpy.typing import NDArray

from tuiexp.harness.results import TrialError
from tuiexp.programs.builtin.shared.adjacency import Edges
from tuiexp.programs.builtin.shared.compiling import kernel

Parents = NDArray[np.int64]
Distances = NDArray[np.float64]
_LEAVES_TREE, _SHORTER_PATH = -1, -2


def validate(edges: Edges, root: int, parent: Parents, distance: Distances | None) -> int:
    """The number of input edges in the root's component. Without distances, each edge is 1 long.

    Weights are multiples of 2^-24, so their sums are exact and need no tolerance.
    """
    depth = np.full(len(parent), np.inf)
    if parent[root] != root or not _find_depths(root, parent, depth):
        raise TrialError("wrong answer: the parents are not a tree from the key")
    distance = depth if distance is None else distance
    if distance[root] or not np.array_equal(np.isinf(distance), parent < 0):
        raise TrialError("wrong answer: the distances are not those of the tree's vertices")
    joined = parent < 0
    joined[root] = True
    traversed = _check_edges(edges, parent, distance, joined)
    if traversed == _LEAVES_TREE:
        raise TrialError("wrong answer: the tree does not span the key's component")
    if traversed == _SHORTER_PATH:
        raise TrialError("wrong answer: an edge gives a shorter path than the tree's")
    if not joined.all():
        raise TrialError("wrong answer: a vertex has no edge of the right length to its parent")
    return traversed


@kernel
def _find_depths(root: int, parent: Parents, depth: Distances) -> bool:
    """False if some vertex's ancestors never reach the root."""
    depth[root] = 0
    for v in range(len(parent)):
        if parent[v] < 0:
            continue
        ancestor, steps = v, 0
        while depth[ancestor] == np.inf:
            ancestor, steps = parent[ancestor], steps + 1
            if not 0 <= ancestor < len(parent) or steps > len(parent):
                return False
        known, ancestor = depth[ancestor], v
        for remaining in range(steps, 0, -1):
            depth[ancestor] = known + remaining
            ancestor = parent[ancestor]
    return True


@kernel
def _check_edges(
    edges: Edges, parent: Parents, distance: Distances, joined: NDArray[np.bool_]
) -> int:
    traversed = 0
    for i in range(len(edges.first)):
        u, v = edges.first[i], edges.second[i]
        if (parent[u] < 0) != (parent[v] < 0):
            return _LEAVES_TREE
        if parent[u] < 0:
            continue
        traversed += 1
        length = edges.weight[i] if len(edges.weight) else 1.0
        rise = distance[v] - distance[u]
        if not abs(rise) <= length:
            return _SHORTER_PATH
        joined[v] |= (parent[v] == u) & (rise == length)
        joined[u] |= (parent[u] == v) & (-rise == length)
    return traversed
