import bisect
import itertools

import numpy as np
import pytest
from programs.builtin.harness import agrees, module, run
from scipy import stats
from support import csv_rows, run_design, sorted_lines

from tuiexp.programs.builtin.list_search.names import COSTS, RULES
from tuiexp.stats.estimate import estimate_mean

COSTS, RULES, RIVALS = list(COSTS), list(RULES), ["mtf", "transpose"]
LEVELS = list(range(1, 1002, 100))
# From 3 million trials of another program, with standard errors up to 0.0016.
TRANSPOSE = [25.5, 20.516, 17.590, 16.251, 15.387, 14.770, 14.314, 13.958, 13.670, 13.434, 13.236]


def zipf(n, skew=1.0):
    weights = np.arange(1, n + 1) ** -float(skew)
    return weights / weights.sum()


def word(key, index):
    """SplitMix64."""
    z = (key + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def plain(key, rule, n, m, skew, r):
    """The three costs and the list, from a Python list searched for each request."""
    p = zipf(n, skew)
    cumulative, order, tally = p.cumsum().tolist(), [], [0] * n
    requests = []
    for t in range(m + r):
        bits = (word(key, t // 4) >> 16 * (t % 4)) % 2**14 << 39 | word(key, 2**60 + t) >> 25
        requests.append(bisect.bisect(cumulative, bits / 2**53))
    for i in range(n):
        j = (word(key, 2**61 + i) >> 24) * (i + 1) >> 40
        order.append(i)
        order[i], order[j] = order[j], order[i]
    if rule == "static":
        order.sort()
    for wanted in requests[: m - 1]:
        found = order.index(wanted)
        tally[wanted] += 1
        if rule == "count":
            order.sort(key=lambda k: -tally[k])
        elif rule != "static":
            order.insert(0 if rule == "mtf" else max(found - 1, 0), order.pop(found))
    costs = [order.index(wanted) + 1 for wanted in requests[m - 1 :]]
    return [costs[0], sum(costs[1:]) / r, p[order] @ np.arange(1, n + 1)], order


def closed_form(n, m, skew=1.0):
    p = zipf(n, skew)
    i, j = (p[index] for index in np.nonzero(~np.eye(n, dtype=bool)))
    q = j / (i + j)
    return 1 + np.sum(i * (q + (0.5 - q) * (1 - i - j) ** (m - 1)))


def markov_chain(rule, n, m):
    p, orders = zipf(n), list(itertools.permutations(range(n)))
    step = np.zeros((len(orders), len(orders)))
    for (state, order), i in itertools.product(enumerate(orders), range(n)):
        after = list(order)
        after.insert(0 if rule == "mtf" else max(i - 1, 0), after.pop(i))
        step[state, orders.index(tuple(after))] += p[order[i]]
    chances = np.linalg.matrix_power(step, m - 1).mean(axis=0)
    return chances @ (p[np.array(orders)] @ np.arange(1, n + 1))


@pytest.mark.parametrize(
    ("n", "m", "skew", "trials"),
    [
        ([1, 2, 7], [1, 2, 5, 6, 40], [0.0, 1.0, 20.0], 3),
        ([50], [3, 402], [0.7, 1.0], 67),
        ([255, 256], [700], [0.3], 3),
        ([1000], [10, 5500], [1.5], 1),
    ],
)
@pytest.mark.parametrize("paired", [True, False])
def test_costs_are_those_of_a_plain_list_on_the_same_requests(n, m, skew, trials, paired):
    ran = run("list-search", COSTS, trials, {"paired": paired}, rule=RULES, n=n, m=m, skew=skew)
    for trial, point in itertools.product({0, trials // 2, trials - 1}, range(len(ran.points))):
        expected, _ = plain(int(ran.keys[trial, point]), **ran.points[point])
        assert [ran[cost][trial, point] for cost in COSTS] == pytest.approx(expected, rel=1e-12)


def test_noise_gives_each_trial_its_own_settings():
    noise = {"n": "integer(1, 300)", "skew": "uniform(0, 2)", "rule": "choice(mtf, count)"}
    ran = run("list-search", COSTS, 30, {"noise": noise}, m=[1, 90])
    for trial, point in np.ndindex(30, 2):
        drawn = {name: ran[name].item(trial, point) for name in noise}
        expected, _ = plain(int(ran.keys[trial, point]), **ran.points[point] | drawn)
        assert [ran[cost][trial, point] for cost in COSTS] == pytest.approx(expected, rel=1e-12)


def test_sharing_a_pass_or_a_vector_changes_no_bit():
    factors = {"rule": RULES, "n": [9, 50, 300], "m": [1, 7, 130]}
    shared = run("list-search", COSTS, 70, **factors)
    singly = run("list-search", COSTS, 70, {"timeout": 100}, **factors)
    assert all(np.array_equal(shared[cost], singly[cost]) for cost in COSTS)
    for column, point in enumerate(shared.points):
        alone = run("list-search", ["list_cost"], 70, **point)
        assert np.array_equal(alone["list_cost"][:, 0], shared["list_cost"][:, column])


def test_the_timed_search_serves_the_same_requests():
    ran = run("list-search", ["cpu_time", "list_cost"], rule=RULES, m=5000)
    assert (ran["cpu_time"] > 0).all()
    assert np.array_equal(
        ran["list_cost"], run("list-search", ["list_cost"], rule=RULES, m=5000)["list_cost"]
    )
    arrays, timed_search = module("list-search", "arrays"), module("list-search", "timed_search")
    tables, lists, _ = arrays.workspace(50)
    for number, rule in enumerate(RULES):
        this = np.array([(number, 50, 5000, 1.0, 1)], arrays.SETTINGS)[0]
        timed_search.time_requests(this, np.uint64(5), tables, lists)
        assert lists.order[number].tolist() == plain(5, rule, 50, 5001, 1.0, 1)[1]


@pytest.mark.parametrize(("n", "skew"), [(50, 1.0), (3000, 0.8), (20, 0.0)])
def test_requests_have_the_zipf_frequencies(n, skew):
    """In the best static order, a request's cost is its key."""
    keys = run("list-search", ["request_cost"], 30_000, rule="static", n=n, m=3, skew=skew)
    seen, edges = np.histogram(keys["request_cost"], np.unique(np.geomspace(1, n + 1, 30).round()))
    chances = np.add.reduceat(zipf(n, skew), edges[:-1].astype(int) - 1)
    assert stats.chisquare(seen, 30_000 * chances).pvalue > 0.001


@pytest.mark.parametrize(("n", "skew"), [(50, 1.0), (12, 2.5), (300, 0.6)])
def test_all_three_estimators_agree_with_the_closed_form(n, skew):
    levels = [1, 2, 11, 101, 1001]
    ran = run("list-search", COSTS, 8000, rule="mtf", n=n, m=levels, skew=skew)
    for cost in COSTS:
        assert agrees(ran[cost], [closed_form(n, m, skew) for m in levels])


@pytest.mark.parametrize("n", [3, 5])
def test_means_agree_with_the_markov_chain(n):
    ran = run("list-search", COSTS, 50_000, rule=RIVALS, n=n, m=[1, 2, 3, 10, 60])
    exact = [markov_chain(point["rule"], n, point["m"]) for point in ran.points]
    assert all(agrees(ran[cost], exact) for cost in COSTS)
    assert markov_chain("mtf", n, 10) == pytest.approx(closed_form(n, 10))


def test_the_headline_study_gives_the_known_table():
    mtf, transpose = (
        run("list-search", ["list_cost"], 100_000, rule=rule, m=LEVELS)["list_cost"]
        for rule in RIVALS
    )
    exact = [closed_form(50, m) for m in LEVELS]
    assert exact[:3] == pytest.approx([25.5, 15.0657, 14.9626], abs=5e-5)
    assert agrees(mtf, exact)
    assert agrees(transpose, TRANSPOSE, slack=0.004)
    assert np.sign((mtf - transpose).mean(axis=0)).tolist() == [0] + [-1] * 4 + [1] * 6
    best = run("list-search", ["list_cost"], rule="static")["list_cost"]
    assert best.item() == pytest.approx(11.1131, abs=5e-5)


@pytest.mark.parametrize(
    ("cost", "paired", "variance"),
    [("request_cost", False, 375), ("request_cost", True, 138), ("list_cost", True, 1.3)],
)
def test_pairing_and_list_cost_cut_the_variance_of_the_difference(cost, paired, variance):
    ran = run("list-search", [cost], 50_000, {"paired": paired}, rule=RIVALS)
    assert np.diff(ran[cost]).var() == pytest.approx(variance, rel=0.05)


@pytest.mark.slow
def test_intervals_cover_95_percent_over_many_seeds():
    runs = [
        run("list-search", ["list_cost"], 40, {"seed": seed}, m=101)["list_cost"][:, 0]
        for seed in range(1000)
    ]
    low, high = np.transpose([estimate_mean(run).interval() for run in runs])
    assert 0.93 < np.mean((low < closed_form(50, 101)) & (closed_form(50, 101) < high)) < 0.97


DESIGN = """
program = "list-search"
indicators = ["list_cost", "sampled_cost", "request_cost"]
trials = 150
seed = 7
[factors]
rule = ["mtf", "transpose", "count"]
n = [50, 400]
m = [1, 1001]
skew = [0.7, 1.0]
"""


def test_a_processor_without_wide_vectors_or_fused_products_gives_the_same_bits(monkeypatch):
    run_design(DESIGN, "native")
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2,-FMA")
    run_design(DESIGN, "generic")
    assert sorted_lines("native") == sorted_lines("generic")
    assert [row["status"] for row in csv_rows("generic/trials.csv")] == ["ok"] * 150 * 24


def test_switching_off_numbas_compiler_changes_no_row(monkeypatch):
    run_design(DESIGN, "usual")
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    run_design(DESIGN, "disabled")
    assert sorted_lines("usual") == sorted_lines("disabled")
