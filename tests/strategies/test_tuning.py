"""The search, on spaces with forbidden regions, crashes and heavy tails."""

import numpy as np
import pytest
from steered import steered
from tuning_problems import Conditional, Crashing, Forbidden, HeavyTailed

from tuiexp.analysis.views import Request, analyze
from tuiexp.analysis.views.plan.answer import next_designs
from tuiexp.design.points import design_points
from tuiexp.design.status import FAILED, OK

HEAD = 'indicators = ["cost"]\nseed = {}\nbudget = 300\n'


def tuned(text, cost, seed=1):
    """The trials and the view's answer. `cost(rng, **levels)` is NaN for a crash."""
    rng = np.random.default_rng(seed)

    def measure(trial, **levels):
        costs = np.array([cost(rng, **levels) for _ in trial])
        return costs, FAILED * np.isnan(costs)

    trials, _ = steered(HEAD.format(seed) + text, measure)
    return trials, analyze("tuning", trials)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Conditional, Forbidden, Crashing, HeavyTailed])
def test_the_recommendation_is_nearly_the_best(kind):
    excesses = []
    for seed in range(5):
        problem = kind(seed)
        first = analyze("tuning", problem.tuned(seed)).table.rows[0]
        found = problem.mean_cost({name: first[name] for name in kind.TUNE})
        excesses.append(found / problem.least_cost() - 1)
    assert np.median(excesses) < (0.25 if kind.heavy_tailed else 0.06)


@pytest.mark.parametrize("baseline", [0.1, 0.9])
def test_no_excluded_configuration_runs(baseline):
    text = f'tune.x = "0.0..1.0"\nfixed.x = {baseline}\npoints.exclude = ["x > 0.5"]'
    trials, answer = tuned(text, lambda rng, x: 1 + (x - 0.8) ** 2 + rng.normal(0, 0.01))
    assert max(trials.points) <= (0.5,) and answer.table.rows[0]["x"] > 0.47
    assert ("The baseline is excluded" in "".join(answer.notes)) == (baseline > 0.5)


@pytest.mark.parametrize("seed", [3, 5, 6, 7])
def test_the_recommendation_is_not_in_a_region_that_crashes(seed):
    def cost(rng, x):
        return np.nan if 0.45 < x < 0.55 else 1 + 10 * (x - 0.5) ** 2 + rng.normal(0, 0.01)

    first = tuned('tune.x = "0.0..1.0"\nfixed.x = 0.05', cost, seed)[1].table.rows[0]
    assert (first["verdict"], first["unfinished"]) == ("better", 0) and first["mean"] < 1.15


@pytest.mark.parametrize(("edge", "start"), [(0.2, "fixed = {x=0.02, y=0.02, z=0.02}"), (0.3, "")])
def test_the_search_finds_the_corner_that_works(edge, start):
    def cost(rng, **values):
        misfit = 100 * sum((value - 0.15) ** 2 for value in values.values())
        return np.nan if max(values.values()) > edge else 1 + misfit + rng.normal(0, 0.01)

    ranges = "".join(f'tune.{name} = "0.0..1.0"\n' for name in ("xyz" if start else "xy"))
    _, answer = tuned(ranges + start, cost)
    assert answer.table.rows[0]["mean"] < 1.5 and "narrower range" in "".join(answer.notes)


def test_a_configuration_that_crashes_at_times_is_not_recommended():
    def cost(rng, x, instance):
        return np.nan if x > 0.6 and rng.random() < 0.3 else 2 - x + rng.normal(0, 0.01)

    trials, answer = tuned('tune.x = "0.0..1.0"\nfixed.x = 0.3\nfactors.instance = "1..40"', cost)
    assert 0.5 < answer.table.rows[0]["x"] <= 0.6
    assert (trials.rows.status[trials.rows.trial == trials.rows.trial.max()] == OK).all()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_what_is_usually_quicker_and_sometimes_far_slower_is_no_gain(seed):
    def cost(rng, instance, greed):
        return (1 + 34 * greed if instance % 10 == 0 else 1 - greed / 2) * rng.lognormal(0, 0.02)

    text = 'tune.greed = "0.0..1.0"\nfixed.greed = 0.0\nfactors.instance = "1..400"'
    assert tuned(text, cost, seed)[1].table.rows[0]["verdict"] != "better"


@pytest.mark.slow
@pytest.mark.parametrize("more", ["", 'tune.idle = "1..9"', 'tune.idle = "0.0..1.0"'])
def test_a_long_search_outlives_its_convergence(more):
    def measure(trial, x, idle=None):
        return trial * 0 + 1 + (x - 0.3) ** 2

    text = f'indicators = ["cost"]\nseed = 1\nbudget = 12000\ntune.x = "0.0..1.0"\n{more}'
    trials, _ = steered(text, measure)
    assert analyze("tuning", trials).table.rows[0]["x"] == pytest.approx(0.3, abs=0.002)


RANGES = {
    '"0.0..1.0"': (0.5, 7.0),
    '"1..3"': (1, 9),
    '"1..100000 log"': (10,),
    "[1, 2, 8]": (2, 3),
    "[true, false]": ("true",),
    '["u", "v", "w"]': ('"v"', '"other"'),
    "{ small = 1, large = 100 }": (1,),
}


def random_design(rng):
    """Up to four parameters of any kind, with baselines in or out of range, and conditions."""
    lines = ['tune.mode = ["a", "b"]', 'fixed.mode = "a"'][: rng.integers(1, 3)]
    for name in "pqr"[: rng.integers(4)]:
        written = rng.choice([*RANGES])
        lines.append(f"tune.{name} = {written}")
        if rng.random() < 0.8:
            lines.append(f"fixed.{name} = {rng.choice(RANGES[written])}")
        if rng.random() < 0.4:
            condition = rng.choice(['mode == "a"', 'mode == "b"', "n > 1"])
            lines.append(f"when.{name} = '{condition}'")
    lines.append(f"factors.n = {rng.choice(['[2]', '[1, 2]'])}")
    lines.append(rng.choice(["", 'factors.file = "1..3"', 'factors.file = "1..50"']))
    if excluded := rng.choice(["", "", "a", "b"]):
        lines.append(f"points.exclude = ['mode == \"{excluded}\" and n == 2']")
    lines.append(f'outputs.better = "{rng.choice(["lower", "higher"])}"')
    lines.append(f'outputs.score = "{rng.choice(["mean", "mean", "geomean", "rank", "solved"])}"')
    head = f'indicators = ["y"]\nseed = 1\nbudget = {rng.choice([20, 60, 150])}'
    return "\n".join([head, *lines]), excluded


@pytest.mark.parametrize("seed", range(12))
def test_any_space_ends_with_an_allowed_recommendation_that_has_worked(seed):
    rng = np.random.default_rng(seed)
    text, excluded = random_design(rng)
    shift, step, failing = rng.choice([-9, 0, 9]), rng.choice([1e-6, 1, 99]), rng.choice([0, 0.3])

    def measure(trial, mode, **others):
        assert mode != excluded
        values = np.round(rng.normal(shift + (mode == "a"), 1, len(trial)) / step) * step
        return values, FAILED * (rng.random(len(trial)) < failing)

    trials, _ = steered(text, measure)
    answer = analyze("tuning", trials)
    first, column = answer.table.rows[0], trials.design.factor_names.index("mode")
    worked = {trials.points[point][column] for point in trials.rows.point[trials.rows.status == OK]}
    assert first["mode"] in worked and first["trials"] and "nan" not in answer.sentence
    assert design_points(next_designs(trials, Request())[0].design)
