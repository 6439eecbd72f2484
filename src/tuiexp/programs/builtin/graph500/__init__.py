"""Searches of a Kronecker graph, by the rules of Graph 500."""

from collections.abc import Mapping
from typing import Any

from tuiexp.design.indicator import CPU_TIME, WALL_TIME, Indicator
from tuiexp.programs.builtin.declaration import BuiltIn
from tuiexp.programs.interface import Parameter


class Graph500(BuiltIn):
    """The declaration of the graph search benchmark."""

    name = "graph500"
    help = (
        "Searches of a Kronecker graph, by the rules of Graph 500.\n"
        "A trial draws an edge list, builds the graph, and searches it from several random "
        "vertices, called keys. Every search tree is validated. The times are means over the "
        "searches. Not an official Graph 500 result."
    )
    method = (
        "The Kronecker generator has the chances 0.57, 0.19, 0.19 and 0.05, vertices renamed at "
        "random, and weights uniform from 0 to 1. Keys are distinct vertices that have a "
        "neighbour. Validation uses the edge list: the parents must form a tree that spans the "
        "key's component, along real edges, with no shorter path to any vertex."
    )
    counting = (
        "A search traverses every listed edge in its component, repeats and self-loops included, "
        "whether or not it looks at them. Construction is timed apart. Generating and validating "
        "are not timed."
    )
    limits = (
        "It uses one core, and the default scale is far below that of Graph 500's smallest class, "
        "26. A graph with fewer suitable vertices than `keys` is searched from all of them."
    )
    parameters = (
        Parameter(
            "kernel",
            "algorithm",
            str,
            "bfs",
            "bfs is direction-optimizing breadth-first search; sssp is Dijkstra's shortest paths",
            choices=("bfs", "sssp"),
        ),
        Parameter("scale", "instance", int, 14, "the graph has 2^scale vertices", 2, 31),
        Parameter("edgefactor", "instance", int, 16, "edges per vertex", 1, 10**6),
        Parameter("keys", "environment", int, 64, "vertices to search from", 1, 10**6),
    )
    indicators = (
        Indicator(
            "mteps",
            "MTEPS",
            "millions of traversed edges per second: the searches' harmonic mean",
            "rate",
            "higher",
        ),
        Indicator("construction_time", "s", "elapsed time to build the graph", "time", "lower"),
        Indicator("traversed", "", "input edges in a key's component: the searches' mean"),
        Indicator("vertices", "", "vertices in the graph"),
        Indicator("edges", "", "edges in the list, with repeats and self-loops"),
        CPU_TIME,
        WALL_TIME,
    )

    def memory(self, settings: Mapping[str, Any]) -> int:
        return (64 + 40 * int(settings["edgefactor"])) << int(settings["scale"])


PROGRAM = Graph500()
