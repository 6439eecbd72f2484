import numpy as np
import pytest
from pytest import approx
from scipy import stats
from support import made_up

from tuiexp.design.status import MEMOUT, OK, WRONG

TIMES = {
    "system 1": [417, 83, 66, 39449, 772],
    "system 2": [244, 70, 153, 33527, 368],
    "system 3": [134, 70, 135, 66000, 369],
}


def suite(indicator, measure, top=""):
    factors = f'system = {list(TIMES)}\nbenchmark = "0..4"'
    return made_up(f'indicators = ["{indicator}"]\n{top}\n[factors]\n{factors}', measure)


def plain(system, benchmark):
    return np.array([TIMES[system][benchmark]])


def test_the_geometric_mean_can_rank_against_total_time(ask):
    found = ask("suite", suite("seconds", plain))
    rows = [(r["system"], round(r["total"]), round(r["geometric_mean"])) for r in found.table.rows]
    assert rows == [("system 2", 34362, 503), ("system 1", 40787, 587), ("system 3", 66708, 499)]
    assert "disagrees with total time: it puts system 3 ahead of" in found.notes[0]


@pytest.mark.parametrize(
    ("indicator", "mean", "leader"),
    [("seconds", np.mean, 2), ("ops_per_sec", stats.hmean, 2), ("ratio", stats.gmean, 3)],
)
def test_the_mean_suits_the_kind(ask, indicator, mean, leader):
    rows = ask("suite", suite(indicator, plain)).table.rows
    assert {r["system"]: r["mean"] for r in rows} == approx({s: mean(v) for s, v in TIMES.items()})
    assert rows[0]["system"] == f"system {leader}"


@pytest.mark.parametrize(
    ("indicator", "mean"), [("ops_per_sec", stats.hmean), ("ratio", stats.gmean)]
)
def test_trials_get_the_same_kind_of_mean_and_an_interval_that_covers(ask, indicator, mean):
    rng, covered = np.random.default_rng(1), []
    sizes = np.arange(1, 6)
    true = mean(sizes) * (np.exp(-(0.4**2) / 2) if mean is stats.hmean else 1)
    for _ in range(80):
        values = {system: rng.lognormal(np.log(sizes), 0.4, (12, 5)) for system in TIMES}
        trials = suite(indicator, lambda system, benchmark, v=values: v[system][:, benchmark])
        for row in ask("suite", trials).table.rows:
            assert row["mean"] == approx(mean(values[row["system"]], axis=None))
            covered.append(row["ci_low"] < true < row["ci_high"])
    assert np.mean(covered) == approx(0.95, abs=0.04)


@pytest.mark.parametrize("indicator", ["seconds", "steps"])
@pytest.mark.parametrize("status", [1, 2])
def test_giving_up_on_the_hardest_benchmark_never_wins(ask, indicator, status):
    def measure(system, benchmark):
        if (system, benchmark) == ("system 3", 3):
            limit = 70_000 if (indicator, status) == ("seconds", 2) else np.nan
            return {indicator: np.array([limit]), "status": np.array([status])}
        return plain(system, benchmark)

    rows = ask("suite", suite(indicator, measure, "timeout = 70000")).table.rows
    assert (rows[-1]["system"], rows[-1]["finished"]) == ("system 3", 4)


def test_noise_leaves_a_close_race_undecided(ask):
    rng = np.random.default_rng(1)
    found = [
        ask("suite", suite("seconds", lambda system, benchmark: rng.normal(1 + benchmark, 0.1, 10)))
        for _ in range(200)
    ]
    rows = [row for one in found for row in one.table.rows]
    assert np.mean([row["ci_low"] < 3 < row["ci_high"] for row in rows]) == approx(0.95, abs=0.03)
    assert sum(one.sentence.startswith("Undecided") for one in found) >= 190


@pytest.mark.parametrize(
    ("status", "lost", "sentence"),
    [
        (MEMOUT, 1, "Undecided: steady has the better PAR10"),
        (WRONG, 1, "Undecided: a rival with failed trials can't win"),
        (MEMOUT, 16, "steady is"),
        (WRONG, 16, "steady is"),
    ],
)
def test_a_memout_or_a_wrong_answer_counts_as_the_limit(ask, status, lost, sentence):
    """`quick` takes a tenth of the time, also on the first instances, which it does not solve."""

    def measure(solver, file):
        unsolved = solver == "quick" and file <= lost
        seconds = file / (100 if solver == "quick" else 10)
        return {"cpu_time": np.array([seconds]), "status": np.array([status if unsolved else OK])}

    text = """indicators = ["cpu_time"]\nunits.cpu_time = "s"\ncpu_limit = 100
        outputs.instances = "file"\nfactors = { solver = ["steady", "quick"], file = "1..20" }"""
    found = ask("suite", made_up(text, measure))
    (row,) = (row for row in found.table.rows if row["solver"] == "quick")
    solved = np.arange(lost + 1, 21) / 100
    assert row["par"] == approx((solved.sum() + lost * 1000) / 20)
    assert row["speedup"] == approx(stats.gmean(np.arange(1, 21) / 10 / [*[100] * lost, *solved]))
    (cactus,) = (plot for plot in found.plots if plot.name == "cactus")
    assert [one.y for one in cactus.series if one.name == "quick"] == [approx(solved)]
    assert found.sentence.startswith(sentence)
    assert (f"quick answered wrongly in {lost} of 20" in found.sentence) == (status == WRONG)


def test_the_critical_difference_diagram_joins_rivals_that_no_test_tells_apart(ask):
    rng, means = np.random.default_rng(1), {"d": 30, "a": 10, "c": 20.01, "b": 20}
    text = f'indicators = ["cost"]\nfactors = {{ solver = {list(means)}, file = "1..20" }}'
    found = ask(
        "suite", made_up(text, lambda solver, file: rng.normal(means[solver], 1, 1)), score="rank"
    )
    ranks, plot = [row["score"] for row in found.table.rows], found.plots[0]
    *bars, marks = plot.series
    assert (plot.name, marks.x, [bar.x for bar in bars]) == ("ranks", ranks, [ranks[1:3]])
    assert plot.y.categories[marks.y[0]] == "a" and "Friedman's test (p < 0.001)" in found.method


def test_very_many_ranked_rivals_meet_only_the_leader_and_so_have_no_such_diagram(ask):
    text = 'indicators = ["cost"]\nfactors = { solver = "1..101", file = "1..30" }\n'
    text += 'outputs.compare = "solver"'
    trials = made_up(text, lambda solver, file: np.array([solver * file + 0.0]))
    found = ask("suite", trials, score="rank")
    assert [row["score"] for row in found.table.rows] == list(range(1, 102))
    assert "ranks" not in [plot.name for plot in found.plots]


def test_the_seeds_of_a_benchmark_give_its_noise(ask):
    rng = np.random.default_rng(1)
    text = """indicators = ["cost"]
        factors = { solver = ["a", "b"], city = ["x", "y"], seed = "1..20" }"""
    found = ask("suite", made_up(text, lambda solver, city, seed: rng.normal(10, 1, 1)))
    row = found.table.rows[0]
    assert row["benchmarks"] == 2 and row["ci_high"] - row["mean"] == approx(2 / 40**0.5, rel=0.4)
    assert found.sentence.startswith("Undecided")
