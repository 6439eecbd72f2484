import numpy as np
import pytest
from programs.builtin.harness import module, run, spoil
from scipy import sparse, stats
from scipy.sparse import csgraph

from tuiexp.harness.results import TrialError


@pytest.fixture
def graph500():
    return module("graph500")


def test_the_generator_has_kroneckers_skew(graph500):
    edges = graph500.kronecker(2, 50_000, np.random.default_rng(0))
    seen = np.bincount(4 * edges.first + edges.second, minlength=16)
    quadrants = np.array([[0.57, 0.19], [0.19, 0.05]])
    expected = np.sort(np.kron(quadrants, quadrants).ravel())
    assert np.sort(seen) / 200_000 == pytest.approx(expected, rel=0.1)
    assert stats.kstest(edges.weight, "uniform").pvalue > 0.001


def test_the_hub_has_its_degree_and_a_random_name(graph500):
    ends = (graph500.kronecker(10, 16, np.random.default_rng(seed))[:2] for seed in range(3))
    degrees = np.array([np.bincount(np.concatenate(both), minlength=1024) for both in ends])
    assert degrees.max(axis=1) == pytest.approx(2 * 16 * 1024 * 0.76**10, rel=0.08)
    assert len(set(degrees.argmax(axis=1))) == 3


@pytest.mark.parametrize("edgefactor", [1, 16])
def test_searches_find_scipys_distances(graph500, edgefactor):
    edges = graph500.kronecker(8, edgefactor, np.random.default_rng(1))
    lengths = np.full((256, 256), np.inf)
    np.minimum.at(lengths, (edges.first, edges.second), edges.weight)
    matrix = sparse.csr_array(np.nan_to_num(lengths, posinf=0))
    graph, parent = graph500.build_graph(256, edges), np.zeros(256, np.int64)
    for root in edges.first[:8].astype(np.int64):
        heap = graph500.empty_heap(256)
        graph500.shortest_paths(graph, root, parent, heap)
        assert heap.priority == pytest.approx(csgraph.dijkstra(matrix, False, root))
        graph500.breadth_first(graph, root, parent, heap.vertices, heap.place)
        hops = csgraph.dijkstra(matrix, False, root, unweighted=True)
        assert np.array_equal(heap.place, np.nan_to_num(hops + 1, posinf=0))
        traversed = graph500.validate(graph500.Edges(*edges[:2]), root, parent, None)
        assert traversed == np.isfinite(hops[edges.first]).sum()


def square(graph500, *weights):
    """0-1, 1-2, 2-3, 3-0, a self-loop at 0, and 4-5 apart."""
    ends = np.array([[0, 1, 2, 3, 0, 4], [1, 2, 3, 0, 0, 5]], np.uint32)
    return graph500.Edges(*ends, np.array(weights, np.float32))


@pytest.mark.parametrize(
    ("parent", "message"),
    [
        ([1, 0, 1, 0, -1, -1], "not a tree"),
        ([0, 2, 1, 0, -1, -1], "not a tree"),
        ([0, 0, 4, 0, -1, -1], "not a tree"),
        ([0, 0, 9, 0, -1, -1], "not a tree"),
        ([0, 0, -1, 0, -1, -1], "does not span"),
        ([0, 0, 1, 2, -1, -1], "shorter path"),
        ([0, 0, 0, 0, -1, -1], "no edge"),
        ([0, 0, 1, 0, 0, 4], "no edge"),
    ],
)
def test_validation_finds_each_fault_of_a_tree(graph500, parent, message):
    assert graph500.validate(square(graph500), 0, np.array([0, 0, 1, 0, -1, -1]), None) == 5
    with pytest.raises(TrialError, match=message):
        graph500.validate(square(graph500), 0, np.array(parent), None)


@pytest.mark.parametrize(
    ("parent", "distance", "message"),
    [(0, 4, "shorter path"), (2, 2.5, "no edge"), (2, np.inf, "not those of the tree")],
)
def test_validation_finds_wrong_distances(graph500, parent, distance, message):
    def validate(parent, distance):
        parents, distances = [0, 0, 1, parent, -1, -1], [0, 1, 2, distance, np.inf, np.inf]
        edges = square(graph500, 1, 1, 1, 4, 1, 1)
        return graph500.validate(edges, 0, np.array(parents), np.array(distances))

    assert validate(2, 3) == 5
    with pytest.raises(TrialError, match=message):
        validate(parent, distance)


@pytest.mark.parametrize(
    ("kernel", "search"), [("bfs", "breadth_first"), ("sssp", "shortest_paths")]
)
def test_the_rate_is_the_harmonic_mean_over_64_distinct_keys(graph500, monkeypatch, kernel, search):
    run("graph500", kernel=kernel, scale=8)
    roots, traversed = [], []
    spoil(
        monkeypatch,
        graph500,
        search,
        lambda _, __, root, *rest: roots.append(root) or (1, len(roots)),
    )
    spoil(monkeypatch, graph500, "validate", lambda edges, *_: traversed.append(edges))
    ran = run("graph500", kernel=kernel, scale=8, edgefactor=1)
    assert len(roots) == len(set(roots)) == 64
    assert ran["mteps"].item() == pytest.approx(stats.hmean(traversed / np.arange(1, 65)) / 1e6)
    assert (ran["vertices"].item(), ran["edges"].item()) == (256, 256)
    assert ran["construction_time"].item() > 0


@pytest.mark.parametrize(
    ("kernel", "search"), [("bfs", "breadth_first"), ("sssp", "shortest_paths")]
)
def test_a_wrong_tree_fails_the_trial(graph500, monkeypatch, kernel, search):
    spoil(monkeypatch, graph500, search, lambda _, __, root, parent, *rest: parent.fill(root))
    [message] = run("graph500", kernel=kernel, scale=6).messages
    assert message.startswith("wrong answer")
