import math

import numpy as np
import pytest
from programs.builtin.harness import agrees, module, run, settings, spoil
from scipy import stats
from support import run_design

from tuiexp.analysis.views import Request, analyze
from tuiexp.programs.builtin.sorting import ALGORITHMS, PIVOTS
from tuiexp.store.trials import load_trials

COUNTS = ["comparisons", "moves"]
INPUTS = ["random", "nearly-sorted", "reversed", "few-unique"]


def keys_of(seed=0, **changes):
    return module("sorting").make_input(settings("sorting", **changes), np.random.default_rng(seed))


def counts(algorithm, keys):
    stream, spare = np.zeros(2, np.uint64), np.zeros(len(keys) + 128, np.int64)
    return module("sorting").sort(ALGORITHMS.index(algorithm), keys.copy(), spare, 0, stream)[0]


def test_every_sort_sorts_every_input():
    sizes = [1, 2, 3, 4, 7, 8, 9, 100, 257]
    ran = run("sorting", None, 2, algorithm=[*ALGORITHMS], input=INPUTS, n=sizes, pivot=[*PIVOTS])
    n = np.array([point["n"] for point in ran.points])
    assert (ran["comparisons"] >= n - 1).all()
    assert (ran["comparisons"][:, n == 1] == 0).all()
    assert (ran["cpu_time"] >= 0).all()


@pytest.mark.parametrize("n", [2, 17, 500])
def test_quadratic_sorts_compare_every_pair(n):
    pairs = n * (n - 1) // 2
    selection = run("sorting", COUNTS, 3, algorithm="selection", input=INPUTS, n=n)
    assert (selection["comparisons"] == pairs).all()
    backwards = run("sorting", COUNTS, algorithm=["insertion", "bubble"], input="reversed", n=n)
    assert backwards["comparisons"].tolist() == [[pairs, pairs]]
    assert backwards["moves"].tolist() == [[pairs + n - 1, 2 * pairs]]


@pytest.mark.parametrize("kind", INPUTS)
def test_insertion_and_bubble_sort_undo_one_inversion_at_a_time(kind):
    keys = keys_of(input=kind, n=200)
    greater_before = np.tril(keys[None, :] > keys[:, None]).sum(axis=1)
    inversions, new_least = greater_before.sum(), (greater_before == np.arange(200)).sum() - 1
    compared, moved = inversions + 199 - new_least, inversions + np.count_nonzero(greater_before)
    assert counts("insertion", keys) == (compared, moved)
    assert counts("bubble", keys)[1] == 2 * inversions


@pytest.mark.parametrize("kind", ["random", "reversed"])
def test_random_pivot_quicksort_has_its_exact_mean(kind):
    sizes = [3, 10, 300]
    ran = run("sorting", COUNTS, 1500, algorithm="quick", input=kind, n=sizes)
    exact = [2 * (n + 1) * sum(1 / k for k in range(1, n + 1)) - 4 * n for n in sizes]
    assert agrees(ran["comparisons"], exact)


def test_merge_sort_has_its_exact_mean():
    """Merging two random runs of w keys takes 2 w^2 / (w + 1) comparisons on average."""
    ran = run("sorting", COUNTS, 500, algorithm="merge", n=256)
    assert agrees(ran["comparisons"], sum(256 * w / (w + 1) for w in 2 ** np.arange(8)))
    assert (ran["moves"] == 256 * 8).all()


def test_heapsort_and_shellsort_keep_their_bounds():
    heap = run("sorting", COUNTS, 5, algorithm="heap", n=1024, input=INPUTS)
    assert (heap["comparisons"] < 2 * 1024 * math.log2(1024)).all()
    assert counts("shell", np.arange(100)) == (sum(100 - gap for gap in (1, 4, 13, 40)), 0)


def test_quadratic_quicksort_overflows_no_stack():
    n = 20_000
    first = run("sorting", COUNTS, n=n, pivot="first", input="nearly-sorted", spread=1)
    assert first["comparisons"].item() == n * (n - 1) // 2
    equal = run(
        "sorting", COUNTS, algorithm=["quick", "quick3"], n=n, input="few-unique", distinct=1
    )
    assert equal["comparisons"].tolist() == [[n * (n - 1) // 2, 2 * (n - 1)]]


def test_inputs_have_the_properties_they_claim():
    assert keys_of(input="reversed", n=4).tolist() == [3, 2, 1, 0]
    nearly = keys_of(input="nearly-sorted", n=5000, spread=6)
    assert sorted(nearly) == list(range(5000))
    assert 3 <= np.abs(nearly - np.arange(5000)).max() < 6
    frequencies = np.bincount(keys_of(input="few-unique", n=7000, distinct=7))
    assert len(frequencies) == 7
    assert stats.chisquare(frequencies).pvalue > 0.001
    make, rng = module("sorting").make_input, np.random.default_rng(0)
    orders = [make(settings("sorting", n=4), rng) for _ in range(2400)]
    _, seen = np.unique(orders, axis=0, return_counts=True)
    assert len(seen) == 24
    assert stats.chisquare(seen).pvalue > 0.001


@pytest.mark.parametrize("wrong", [[1, 0], [0, 0]], ids=["out of order", "a key lost"])
def test_a_wrong_answer_fails_the_trial(monkeypatch, wrong):
    spoil(
        monkeypatch, module("sorting"), "sort", lambda _, __, keys, *rest: keys.put([0, 1], wrong)
    )
    assert run("sorting").messages == ["wrong answer: the result is not the input in order"]


def test_growth_calls_insertion_sort_quadratic_and_merge_sort_n_log_n():
    folder = run_design("""
        program = "sorting"
        indicators = ["comparisons"]
        trials = 20
        seed = 1
        [factors]
        algorithm = ["insertion", "merge"]
        n = "64..4096 x2"
    """)
    rows = analyze("growth", load_trials(folder), Request(along="n")).table.rows
    models = {row["algorithm"]: row["model"] for row in rows}
    assert models == {"insertion": "quadratic", "merge": "n log n"}
