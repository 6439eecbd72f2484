"""One colouring of one graph, checked."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiexp.programs.builtin.coloring import IMPLEMENTATIONS
from tuiexp.programs.builtin.coloring.greedy import (
    FORBID,
    BestColoring,
    Colours,
    Scratch,
    best_of_orders,
    dsatur,
)
from tuiexp.programs.builtin.coloring.instances import make_instance
from tuiexp.programs.builtin.coloring.tabu import improve, initial_state
from tuiexp.programs.builtin.shared.adjacency import Graph, build_graph
from tuiexp.programs.builtin.shared.heap import empty_heap
from tuiexp.programs.builtin.shared.splitmix import Stream, stream_from
from tuiexp.programs.builtin.shared.timing import Times, reported
from tuiexp.programs.results import TrialError


def trial(settings: Mapping[str, Any], rng: np.random.Generator) -> dict[str, float]:
    n, edges = make_instance(settings, rng)
    colour = np.zeros(n, np.uint32)
    solve = _first_fit if settings["algorithm"] in ("greedy", "random") else _saturation
    found, times = solve(build_graph(n, edges), settings, stream_from(rng), colour)
    if not colour.all() or (colour[edges.first] == colour[edges.second]).any():
        raise TrialError("wrong answer: a vertex has no colour, or that of a neighbour")
    # Tabu search can empty a colour by chance, so the colours are counted afresh.
    colors = int(np.count_nonzero(np.bincount(colour)))
    sizes = {"colors": colors, "vertices": n, "edges": len(edges.first)}
    return {**found._asdict(), **sizes, **reported(times)}


def _first_fit(
    graph: Graph, settings: Mapping[str, Any], stream: Stream, colour: Colours
) -> tuple[BestColoring, Times]:
    n, max_colours = len(colour), _most_colours(graph) + 1
    implementation = IMPLEMENTATIONS.index(settings["implementation"])
    iterations = settings["iterations"] if settings["algorithm"] == "random" else 0
    order = np.arange(n, dtype=np.uint32)
    if settings["order"] == "reverse" and not iterations:
        order = order[::-1].copy()
    scratch = Scratch(
        colour=np.ones(n, np.uint32),
        marked=np.ones(max_colours, np.int64),
        forbidden=np.ones((n if implementation == FORBID else 0, max_colours // 8 + 1), np.uint8),
        reached=np.ones(max_colours, np.int64),
    )
    limits = iterations, settings["patience"], settings["gain"]
    return best_of_orders(graph, order, implementation, limits, stream, scratch, colour)


def _saturation(
    graph: Graph, settings: Mapping[str, Any], stream: Stream, colour: Colours
) -> tuple[BestColoring, Times]:
    forbidden = np.ones((len(colour), _most_colours(graph) // 8 + 1), np.uint8)
    first, times = dsatur(graph, forbidden, empty_heap(len(colour)), colour)
    if settings["algorithm"] == "dsatur":
        return first, times
    search = initial_state(colour, first.colors)
    found, more = improve(graph, search, settings["moves"], stream, colour)
    found = found._replace(checks=first.checks + found.checks)
    return found, (times[0] + more[0], times[1] + more[1])


def _most_colours(graph: Graph) -> int:
    """First fit opens colour k only at a vertex with k - 1 neighbours, one of each other colour."""
    return 1 + min(int(np.diff(graph.starts).max()), math.isqrt(int(graph.starts[-1])))
