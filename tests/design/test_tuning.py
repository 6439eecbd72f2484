"""The keys of designs that steer themselves, and the plan of a tuning run."""

import tomllib
from pathlib import Path

import pytest
from support import design_of, inspected

from tuiexp.design.points import design_points
from tuiexp.design.reading import read_design
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError
from tuiexp.strategies.tuning.plan import TuningPlan
from tuiexp.strategies.tuning.space import Dimension

HEAD = 'indicators = ["y"]\nseed = 1\n'


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ('"10..1000"', [10, 505, 1000]),
        ('"0.0..1"', [0.0, 0.5, 1.0]),
        ('"1e-3..10 LOG"', [0.001, 0.1, 10.0]),
        ('"1..10000, log"', [1, 71, 10000]),
        ('"1k..1M x4"', [1024, 16384, 1048576]),
        ("[8, 1, 2]", [1, 2, 8]),
        ('"swap, two-opt, insert"', ["swap", "two-opt", "insert"]),
    ],
)
def test_ranges_and_choices_are_read_and_written_back(written, values):
    design = design_of(f"{HEAD}tune.p = {written}")
    found = [Dimension(design.factor("p")).value(position) for position in (0, 0.5, 1)]
    assert found == values and list(map(type, found)) == list(map(type, values))
    grown = design.with_points([(values[1],)])
    assert read_design(to_document(grown), Path())[0].factors == design.factors


@pytest.mark.parametrize(
    ("text", "where", "what"),
    [
        ('tune.p = "0..10 log"', "tune.p", "can't reach 0"),
        ('tune.p = "9..1"', "tune.p", "not less"),
        ('tune.p = "1..9 step 2 log"', "tune.p", "without a step"),
        ("tune.p = 5", "tune.p", "nothing to tune"),
        ('tune.p = "1..9"\nfactors.p = [1, 2]', "tune.p", "used twice"),
        ('budget = 5\ntune.p = "1..9"', "budget", ""),
        ("budget = 500", "budget", "only tuning"),
        ('tune.p = "1..9"\nstop.best = true', "stop.best", "can't be combined"),
        ("stop.best = true", "stop.best", "no rivals"),
        ('stop.crossover = 0.01\nfactors.rule = ["a", "b"]', "stop.crossover", "no numeric factor"),
    ],
)
def test_errors_say_where_and_what(text, where, what):
    (problem,) = read_design(tomllib.loads(HEAD + text), Path())[1]
    assert problem.where == where and what in problem.what


def test_the_baseline_is_the_fixed_value_or_else_the_default():
    Path("code.py").write_text("def f(a, b=0.5, c=3):\n    return a")
    text = f'{HEAD}program = "code.py:f"\ntune = {{ a = "1..9", b = "0..1", c = "1..9" }}\n'
    assert TuningPlan(inspected(text).design).space.baseline is None
    checked = inspected(text + 'fixed = { a = 20, c = 4 }\noutputs.better = "lower"')
    assert checked.problems == [] and TuningPlan(checked.design).space.baseline == (20, 0.5, 4)
    assert Dimension(checked.design.factor("b")).value(0.25) == 0.25


@pytest.mark.parametrize("budget", [20, 101, 1000, 50_000])
@pytest.mark.parametrize("instances", [2, 40, 3000])
def test_the_plan_keeps_to_the_budget_and_holds_out_a_quarter(budget, instances):
    text = f'{HEAD}budget = {budget}\ntune.p = "1..9"\nfactors.file = "1..{instances}"'
    plan = TuningPlan(design_of(text))
    confirming, rounds = plan.confirmation(plan.generations)
    assert 0.85 * budget < plan.search_rounds * plan.size <= budget
    assert 2 * len(confirming) * rounds <= budget / 2
    assert len(plan.training) == instances - max(instances // 4, 1)
    searched = {one for number in range(plan.generations) for one in plan.problems(number + 1)}
    assert searched.isdisjoint(confirming)
    assert len(searched) == min(plan.generations * plan.groups, len(plan.training))


@pytest.mark.parametrize(
    ("exclude", "first"),
    [('"x < 0.99"', (1.0,)), ('"x >= 0"', None), ('"x > 0.3 and n == 2", "x <= 0.3"', None)],
)
def test_a_space_with_nothing_left_is_refused(exclude, first):
    text = f'{HEAD}tune.x = "0.0..1.0"\nfactors.n = [1, 2]\npoints.exclude = [{exclude}]'
    if first:
        assert TuningPlan(design_of(text)).space.reference == pytest.approx(first, abs=0.01)
    else:
        with pytest.raises(InputError, match="leave no configuration"):
            design_points(design_of(text))
