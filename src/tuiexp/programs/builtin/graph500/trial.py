"""One graph, built and then searched from each key."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiexp.harness.results import TrialError
from tuiexp.programs.builtin.graph500.searches import breadth_first, shortest_paths
from tuiexp.programs.builtin.graph500.validation import validate
from tuiexp.programs.builtin.shared.adjacency import Edges, build_graph
from tuiexp.programs.builtin.shared.heap import empty_heap
from tuiexp.programs.builtin.shared.timing import now, reported, since


def trial(settings: Mapping[str, Any], rng: np.random.Generator) -> dict[str, float]:
    n, weighted = 1 << settings["scale"], settings["kernel"] == "sssp"
    edges = kronecker(settings["scale"], settings["edgefactor"], rng)
    if not weighted:
        edges = Edges(edges.first, edges.second)
    start = now()
    graph = build_graph(n, edges)
    construction = since(start)
    connected = np.flatnonzero(np.diff(graph.starts))
    if not len(connected):
        raise TrialError("the graph has only self-loops: raise scale or edgefactor")
    parent, heap = np.full(n, -1), empty_heap(n)
    searches = []
    for root in rng.choice(connected, min(settings["keys"], len(connected)), replace=False):
        if weighted:
            times = shortest_paths(graph, root, parent, heap)
        else:
            times = breadth_first(graph, root, parent, heap.vertices, heap.place)
        traversed = validate(edges, root, parent, heap.priority if weighted else None)
        searches.append((traversed, *times, times[1] / traversed))
    traversed, cpu, wall, per_edge = np.mean(searches, axis=0)
    return {
        "mteps": 1e-6 / max(per_edge, 1e-15),
        "construction_time": construction[1],
        "traversed": traversed,
        "vertices": n,
        "edges": len(edges.first),
        **reported((cpu, wall)),
    }


def kronecker(scale: int, edgefactor: int, rng: np.random.Generator) -> Edges:
    """A Kronecker graph: each edge picks a quadrant of the adjacency matrix, `scale` times over.

    The quadrants' chances are 0.57, 0.19, 0.19 and 0.05. Vertices are then renamed at random.
    The edges are independent, so their order needs no shuffling.
    """
    count = edgefactor << scale
    first, second = np.zeros(count, np.uint32), np.zeros(count, np.uint32)
    for _ in range(scale):
        draw = rng.random(count, np.float32)
        lower = draw >= 0.76
        first <<= 1
        first |= lower
        second <<= 1
        second |= (draw >= 0.57) ^ lower ^ (draw >= 0.95)
    names = rng.permutation(1 << scale).astype(np.uint32)
    return Edges(names[first], names[second], rng.random(count, np.float32))
