"""One colouring of one graph, checked."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from tuiexp.design.model import ELAPSED_TIME
from tuiexp.harness.results import TrialError
from tuiexp.programs.builtin.coloring import IMPLEMENTATIONS
from tuiexp.programs.builtin.coloring.greedy import (
    FORBID,
    NOT_BEGUN,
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

Progress = Iterator[tuple[BestColoring, Times]]
"""The counts and the times since the start, at each pause of a search and at its end."""
Outputs = dict[str, float]


def trial(settings: Mapping[str, Any], rng: np.random.Generator) -> Outputs:
    *_, last = _colourings(settings, rng, pausing=False)
    return last


def traced_trial(settings: Mapping[str, Any], rng: np.random.Generator) -> Iterator[Outputs]:
    """The same trial, which yields its indicators at each better colouring and at its end."""
    for outputs in _colourings(settings, rng, pausing=True):
        yield {**outputs, ELAPSED_TIME: outputs["wall_time"]}


def _colourings(
    settings: Mapping[str, Any], rng: np.random.Generator, *, pausing: bool
) -> Iterator[Outputs]:
    n, edges = make_instance(settings, rng)
    colour = np.zeros(n, np.uint32)
    solve = _first_fit if settings["algorithm"] in ("greedy", "random") else _saturation
    for found, times in solve(build_graph(n, edges), settings, stream_from(rng), pausing, colour):
        if not colour.all() or (colour[edges.first] == colour[edges.second]).any():
            raise TrialError("wrong answer: a vertex has no colour, or that of a neighbour")
        # Tabu search can empty a colour by chance, so the colours are counted afresh.
        colors = int(np.count_nonzero(np.bincount(colour)))
        sizes = {"colors": colors, "vertices": n, "edges": len(edges.first)}
        yield {**found._asdict(), **sizes, **reported(times)}


def _first_fit(
    graph: Graph, settings: Mapping[str, Any], stream: Stream, pausing: bool, colour: Colours
) -> Progress:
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
    search = partial(best_of_orders, graph, order, implementation, limits, stream, scratch)
    return _progress(search, pausing, colour, (0.0, 0.0))


def _saturation(
    graph: Graph, settings: Mapping[str, Any], stream: Stream, pausing: bool, colour: Colours
) -> Progress:
    forbidden = np.ones((len(colour), _most_colours(graph) // 8 + 1), np.uint8)
    first, times = dsatur(graph, forbidden, empty_heap(len(colour)), colour)
    if settings["algorithm"] == "dsatur":
        yield first, times
        return
    if pausing:
        yield first._replace(steps=0, best_step=0), times
    search = partial(improve, graph, initial_state(colour, first.colors), settings["moves"], stream)
    for found, total in _progress(search, pausing, colour, times):
        yield found._replace(checks=first.checks + found.checks), total


def _progress(
    search: Callable[[BestColoring, bool, Colours], tuple[BestColoring, Times]],
    pausing: bool,
    colour: Colours,
    times: Times,
) -> Progress:
    """Run a search, and resume it after each pause until it has nothing more to do."""
    so_far = NOT_BEGUN
    while True:
        found, more = search(so_far, pausing, colour)
        if found == so_far:
            return
        so_far, times = found, (times[0] + more[0], times[1] + more[1])
        yield found, times
        if not pausing:
            return


def _most_colours(graph: Graph) -> int:
    """First fit opens colour k only at a vertex with k - 1 neighbours, one of each other colour."""
    return 1 + min(int(np.diff(graph.starts).max()), math.isqrt(int(graph.starts[-1])))
