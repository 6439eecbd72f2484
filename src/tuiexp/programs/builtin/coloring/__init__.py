"""Graph colouring: towers within a radius need different frequencies."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tuiexp.design.indicator import CPU_TIME, WALL_TIME, Indicator
from tuiexp.design.model import Design
from tuiexp.errors import InputError, Problem
from tuiexp.programs.builtin.coloring.dimacs import MAX_VERTICES, graph_size
from tuiexp.programs.builtin.declaration import BuiltIn
from tuiexp.programs.interface import Parameter

GENERATORS = ("gnp", "geometric", "planted", "crown")
IMPLEMENTATIONS = ("mark", "scan", "forbid")
_CHECKED_BYTES = 3_000_000
"""How much of a design's files is read whole before the run. Of the rest, only headers are."""


class Coloring(BuiltIn):
    """The declaration of the built-in program coloring."""

    name = "coloring"
    help = (
        "Graph colouring by Greedy, Random, DSATUR and tabu search.\n"
        "Greedy gives each vertex in turn the first colour that no neighbour has. Random runs "
        "Greedy on many random orders and keeps the best result. DSATUR always picks the vertex "
        "whose neighbours have the most different colours. Tabu search removes colours from "
        "DSATUR's answer. A trial fails if two neighbours share a colour."
    )
    method = (
        "Random stops early once its last `patience` iterations have saved fewer than `gain` "
        "colours. DSATUR breaks ties by degree. Tabu search is TabuCol: it drops a colour, "
        "recolours one vertex a move until no neighbours clash, and repeats until its moves are "
        "spent. A planted graph has k hidden colour classes of equal size, and a clique of k "
        "vertices. `add` and `remove` change random edges of any graph, also one from a file. A "
        "DIMACS file may be text or binary; repeated edges, self-loops and the header's count of "
        "edges are ignored."
    )
    counting = (
        "A check is one look at a neighbour or at a candidate colour. Tabu search adds one for "
        "each move it weighs, and its checks and times include DSATUR's. Times leave out making or "
        "reading the graph, and checking the answer."
    )
    limits = (
        "None of the heuristics proves a colouring optimal. `tuiexp check` reads up to 3 MB of a "
        "design's files whole, and only the headers of the rest; an error further on fails that "
        "graph's trials, with its line."
    )
    parameters = (
        Parameter(
            "algorithm",
            "algorithm",
            str,
            "greedy",
            "the heuristic that colours the graph",
            choices=("greedy", "random", "dsatur", "tabu"),
        ),
        Parameter(
            "graph",
            "instance",
            str,
            "gnp",
            "gnp has each edge with chance p; geometric joins points within a radius; planted "
            "needs exactly k colours; crown needs 2, but Greedy uses n/2; or a DIMACS file",
            choices=GENERATORS,
            file=True,
        ),
        Parameter("n", "instance", int, 200, "vertices of a generated graph", 1, MAX_VERTICES),
        Parameter("p", "instance", float, 0.5, "chance of an edge, in gnp and planted", 0, 1),
        Parameter(
            "radius",
            "instance",
            float,
            0.2,
            "geometric joins points of the unit square this close",
            0,
            2,
        ),
        Parameter("k", "instance", int, 10, "colours planted", 1, MAX_VERTICES),
        Parameter(
            "add", "instance", float, 0.0, "random edges to add, as a share of the edges", 0, 1000
        ),
        Parameter("remove", "instance", float, 0.0, "share of the edges to remove at random", 0, 1),
        Parameter(
            "order",
            "algorithm",
            str,
            "forward",
            "greedy takes vertices 1..n, or n..1",
            choices=("forward", "reverse"),
        ),
        Parameter(
            "implementation",
            "algorithm",
            str,
            "mark",
            "how greedy and random find a colour: mark the neighbours' colours, scan the "
            "neighbours for each colour, or forbid an assigned colour to the neighbours",
            choices=IMPLEMENTATIONS,
        ),
        Parameter("iterations", "algorithm", int, 100, "orders that random tries", 1, 10**12),
        Parameter(
            "patience",
            "algorithm",
            int,
            0,
            "random stops when this many iterations save fewer than `gain` colours; 0 is never",
            0,
            10**12,
        ),
        Parameter(
            "gain", "algorithm", int, 1, "colours to save within `patience`", 1, MAX_VERTICES
        ),
        Parameter("moves", "algorithm", int, 100_000, "recolourings that tabu tries", 0, 10**12),
    )
    indicators = (
        Indicator("colors", "", "colours used", better="lower"),
        Indicator("checks", "", "looks at a neighbour, or at a candidate colour", better="lower"),
        Indicator("vertices", "", "vertices in the graph"),
        Indicator("edges", "", "distinct edges, without self-loops"),
        Indicator("steps", "", "iterations that random ran, or moves that tabu made; otherwise 1"),
        Indicator("best_step", "", "the step that found the answer"),
        CPU_TIME,
        WALL_TIME,
    )

    traced = ("colors", "steps", "checks", CPU_TIME.name, WALL_TIME.name)

    def files(self, design: Design) -> list[Path]:
        drawn = design.noise["graph"].choices if "graph" in design.noise else ()
        named = dict.fromkeys((*design.arguments("graph"), *drawn))
        return [design.directory / g for g in named if isinstance(g, str) and g not in GENERATORS]

    def check(self, design: Design) -> list[Problem]:
        problems: list[Problem] = []
        budget = _CHECKED_BYTES
        for path in filter(Path.is_file, self.files(design)):
            whole = (size := path.stat().st_size) <= budget
            budget -= size if whole else 0
            try:
                graph_size(path, whole=whole)
            except InputError as error:
                problems += error.problems
        return problems

    def memory(self, settings: Mapping[str, Any]) -> int:
        n, edges = _size(settings)
        edges = min(edges * (1 + settings["add"]), n * n / 2)
        # To choose many edges to add, NumPy lists every pair.
        pairs = min(20 * edges, n * n / 2) if settings["add"] else 0
        # First fit is bounded by the edges, and by the top degree, which stays near the mean.
        colours = min(math.sqrt(2 * edges), 3 * edges / n + 30)
        table = 12 if settings["algorithm"] == "tabu" else 1 / 8
        return int(72 * edges + 8 * pairs + n * (48 + table * colours))


def _size(settings: Mapping[str, Any]) -> tuple[int, float]:
    """The vertices, and roughly the edges."""
    graph, n = settings["graph"], settings["n"]
    if graph not in GENERATORS:
        return graph_size(Path(graph), whole=False) if Path(graph).is_file() else (1, 0)
    chances = {"geometric": min(math.pi * settings["radius"] ** 2, 1), "crown": 0.5}
    clique = min(settings["k"], n) ** 2 / 2 if graph == "planted" else 0
    return n, chances.get(graph, settings["p"]) * n * n / 2 + clique


PROGRAM = Coloring()
