import itertools
import math
from pathlib import Path

import numpy as np
import pytest
from programs.builtin.harness import agrees, module, run, settings, spoil
from scipy import sparse, stats
from support import csv_rows

from tuiexp.programs.builtin.coloring import GENERATORS, IMPLEMENTATIONS

ALGORITHMS = ["greedy", "random", "dsatur", "tabu"]
TOWERS = [(1, 6), (1, 7), (1, 8), (2, 3), (2, 5), (3, 7), (5, 6), (5, 8), (6, 8), (7, 8)]


def write_graph(name, n, edges):
    Path(name).write_text(f"p edge {n} 0\n" + "".join(f"e {u} {v}\n" for u, v in edges))
    return name


def edges_of(seed=0, **changes):
    make = module("coloring", "instances").make_instance
    _, edges = make(settings("coloring", **changes), np.random.default_rng(seed))
    pairs = list(zip(edges.first.tolist(), edges.second.tolist(), strict=True))
    assert len(set(pairs)) == len(pairs)
    assert (edges.first < edges.second).all()
    return set(pairs)


def first_fits(n, edges, rank, colour=None):
    """Every colouring by first fit that always takes a vertex of the highest `rank`."""
    colour = colour or (0,) * n
    around = {v: [colour[a + b - v] for a, b in edges if v in (a, b)] for v in range(n)}
    if not (ranks := {v: rank(v, around[v]) for v in range(n) if not colour[v]}):
        return {colour}
    found = set()
    for v in (v for v in ranks if ranks[v] == max(ranks.values())):
        first = min(set(range(1, n + 1)) - set(around[v]))
        found |= first_fits(n, edges, rank, (*colour[:v], first, *colour[v + 1 :]))
    return found


def test_greedy_depends_on_its_order():
    graph = write_graph("towers.col", 8, TOWERS)
    ran = run("coloring", graph=graph, order=["forward", "reverse"])
    assert ran["colors"].tolist() == [[4, 3]]
    assert (ran["vertices"][0, 0], ran["edges"][0, 0]) == (8, 10)


@pytest.mark.parametrize("graph", GENERATORS)
def test_every_implementation_is_plain_first_fit(graph):
    edges = edges_of(graph=graph, n=60, k=4)
    file = write_graph("graph.col", 60, [(u + 1, v + 1) for u, v in edges])
    [colours] = first_fits(60, edges, lambda v, _: -v)
    ran = run("coloring", graph=file, implementation=["mark", "forbid", "scan"])
    assert (ran["colors"] == max(colours)).all()
    assert (ran["checks"][0, :2] == 2 * len(edges) + sum(colours)).all()
    random = run(
        "coloring", None, 3, graph=file, algorithm="random", implementation=[*IMPLEMENTATIONS]
    )
    assert not np.diff(random["colors"]).any()
    assert not np.diff(random["best_step"]).any()


@pytest.mark.parametrize("seed", range(8))
def test_dsatur_takes_the_most_saturated_vertex_then_the_highest_degree(monkeypatch, seed):
    edges, colourings = edges_of(seed, n=11), []
    allowed = first_fits(11, edges, lambda _, around: (len(set(around) - {0}), len(around)))
    file = write_graph("graph.col", 11, [(u + 1, v + 1) for u, v in edges])
    spoil(monkeypatch, module("coloring"), "dsatur", lambda *a: colourings.append(tuple(a[-1])))
    assert run("coloring", graph=file, algorithm="dsatur")["colors"].item() == max(colourings[0])
    assert colourings[0] in allowed


def test_more_iterations_never_need_more_colours():
    ran = run("coloring", None, 20, algorithm="random", n=60, iterations=[1, 10, 300])
    assert (np.diff(ran["colors"]) <= 0).all()
    assert (np.diff(ran["colors"].mean(axis=0)) < 0).all()
    assert (ran["steps"] == [1, 10, 300]).all()


@pytest.mark.parametrize(("patience", "gain"), [(1, 1), (6, 1), (4, 2), (9, 3)])
def test_random_stops_when_it_gains_too_little(patience, gain):
    fixed = {"algorithm": "random", "n": 80, "p": 0.3, "graph": "planted", "k": 4}
    curves = run("coloring", None, 12, iterations=list(range(1, 41)), **fixed)["colors"]
    ran = run("coloring", None, 12, iterations=40, patience=patience, gain=gain, **fixed)
    for best, steps, colours in zip(curves, ran["steps"], ran["colors"], strict=True):
        stalled = (i for i in range(patience, 40) if best[i - patience] - best[i] < gain)
        stop = next(stalled, 39)
        assert (steps.item(), colours.item()) == (stop + 1, best[stop])


def test_the_crown_is_greedys_worst_case():
    ran = run("coloring", graph="crown", n=40, algorithm=["greedy", "dsatur"])
    assert ran["colors"].tolist() == [[20, 2]]
    assert ran["edges"][0, 0] == 20 * 19


def test_empty_and_complete_graphs():
    ran = run("coloring", algorithm=ALGORITHMS, n=[1, 2, 9], p=[0.0, 1.0], moves=100)
    assert ran["colors"][0].tolist() == [point["n"] if point["p"] else 1 for point in ran.points]


def test_a_planted_graph_needs_exactly_k_colours():
    ran = run("coloring", None, 5, graph="planted", n=60, k=[2, 3, 6], algorithm="tabu", moves=9000)
    assert (ran["colors"] == [2, 3, 6]).all()
    assert len(edges_of(graph="planted", n=60, k=6, p=0)) == 15
    assert len(edges_of(graph="planted", n=60, k=6, p=1)) == 15 * 10 * 10


def test_generators_have_their_edge_densities():
    radius, pairs = 0.25, math.comb(60, 2)
    near = math.pi * radius**2 - 8 / 3 * radius**3 + radius**4 / 2
    ran = run("coloring", None, 300, graph=[*GENERATORS[:3]], n=60, p=0.2, radius=radius, k=6)
    assert agrees(ran["edges"], [0.2 * pairs, near * pairs, 15 + 0.2 * (1500 - 15)])
    assert ran["edges"][:, 0].var() == pytest.approx(pairs * 0.2 * 0.8, rel=0.3)


def test_gnp_has_binomial_degrees_and_favours_no_pair():
    degrees = np.bincount(np.ravel(list(edges_of(n=20_000, p=0.0004))), minlength=20_000)
    assert (degrees.mean(), degrees.var()) == pytest.approx((8, 8), rel=0.04)
    drawn = np.array([edge for seed in range(300) for edge in edges_of(seed, n=6, p=0.3)])
    seen = sparse.coo_array((np.ones(len(drawn)), drawn.T)).toarray()[np.triu_indices(6, 1)]
    assert (
        stats.binom(300, 0.3).ppf(1e-4) < seen.min() < seen.max() < stats.binom(300, 0.3).isf(1e-4)
    )


def test_geometric_joins_the_towers_within_the_radius():
    towers = np.random.default_rng(3).random((80, 2))
    pairs = itertools.combinations(range(80), 2)
    near = {(u, v) for u, v in pairs if math.dist(towers[u], towers[v]) <= 0.2}
    assert edges_of(3, graph="geometric", n=80, radius=0.2) == near


def test_a_hybrid_adds_and_removes_the_shares_asked_for():
    file = write_graph("towers.col", 8, TOWERS)
    real, added = edges_of(graph=file), set()
    for seed in range(40):
        hybrid = edges_of(seed, graph=file, add=0.5, remove=0.3)
        assert (len(hybrid - real), len(real - hybrid)) == (5, 3)
        added |= hybrid - real
    assert added | real == set(itertools.combinations(range(8), 2))
    assert len(edges_of(graph=file, add=100)) == 28


@pytest.mark.parametrize("colour", [0, 1], ids=["uncoloured", "clashing"])
def test_a_wrong_answer_fails_the_trial(monkeypatch, colour):
    spoil(monkeypatch, module("coloring"), "best_of_orders", lambda *a: a[-1].put(1, colour))
    [message] = run("coloring", n=5, p=1).messages
    assert message.startswith("wrong answer")


def test_published_graphs_give_their_known_counts(reference):
    for row in csv_rows(reference / "dimacs" / "instances.csv"):
        graph = str(reference / "dimacs" / row["file"])
        ran = run("coloring", graph=graph, order=["forward", "reverse"])
        found = [ran["vertices"][0, 0], ran["edges"][0, 0], *ran["colors"][0]]
        known = ("vertices", "distinct_edges", "greedy_1_to_n", "greedy_n_to_1")
        assert found == [int(row[name]) for name in known], row["file"]
        rivals = run("coloring", None, 2, graph=graph, algorithm=ALGORITHMS, moves=5000)
        assert rivals["colors"].min() >= int(row["chromatic"]), row["file"]


@pytest.mark.parametrize(("file", "most"), [("queen6_6.col", 7), ("DSJC125.1.col", 6)])
def test_tabu_search_reaches_or_nears_the_chromatic_number(reference, file, most):
    ran = run("coloring", None, 10, graph=str(reference / "dimacs" / file), algorithm="tabu")
    assert ran["colors"].max() <= most
