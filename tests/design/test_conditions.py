import itertools
import random
import tomllib
from pathlib import Path

import pytest

from tuiexp.design.conditions import Conditions
from tuiexp.design.expression import Expression
from tuiexp.design.model import ABSENT
from tuiexp.design.overrides import with_setting
from tuiexp.design.points import describe_point, design_points
from tuiexp.design.reading import read_design
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError

SEARCH = """
indicators = ["cost"]
factors.method = ["tabu", "anneal", "greedy"]
factors.tenure = [5, 10]
factors.cooling = [0.9, 0.99]
when.tenure = 'method == "tabu"'
when.cooling = 'method == "anneal"'
"""
TUNED = SEARCH.replace("factors.", "tune.") + 'factors.n = [1, 2]\nfixed.method = "anneal"\n'


def read(text):
    design, problems = read_design(tomllib.loads(text), Path())
    if problems:
        raise InputError(*problems)
    return design


def test_a_factor_is_varied_only_where_it_applies():
    design = read(SEARCH)
    assert design_points(design) == [
        ("tabu", 5, ABSENT),
        ("tabu", 10, ABSENT),
        ("anneal", ABSENT, 0.9),
        ("anneal", ABSENT, 0.99),
        ("greedy", ABSENT, ABSENT),
    ]
    assert describe_point(design, design_points(design)[0]) == "method = tabu, tenure = 5"
    assert design.roles.rivals == ("method", "tenure", "cooling")
    assert design.roles.size is None
    assert read_design(to_document(design), Path()) == (design, [])


@pytest.mark.parametrize("seed", range(30))
def test_the_points_are_the_distinct_ones_of_the_whole_factorial(seed):
    chance = random.Random(seed)
    names = chance.sample("abcde", 5)
    parents = {
        n: chance.choice(names[:i]) for i, n in enumerate(names) if i and chance.random() < 0.7
    }
    text = 'indicators = ["cost"]\n' + "".join(f"factors.{n} = [0, 1, 2]\n" for n in "abcde")
    text += "".join(f'when.{name} = "{parent} != 1"\n' for name, parent in parents.items())
    wanted = set()
    for levels in itertools.product(range(3), repeat=5):
        point = dict(zip("abcde", levels, strict=True))
        for name in names:
            if name in parents and point[parents[name]] in (1, ABSENT):
                point[name] = ABSENT
        wanted.add(tuple(point.values()))
    points = design_points(read(text))
    assert (set(points), len(points)) == (wanted, len(wanted))


def test_many_rivals_with_parameters_of_their_own_stay_within_the_limit():
    text = 'indicators = ["cost"]\nfactors.method = "0..7"\n'
    for rival, place in itertools.product(range(8), range(3)):
        text += f'factors.p{rival}{place} = "1..5"\nwhen.p{rival}{place} = "method == {rival}"\n'
    assert len(design_points(read(text))) == 8 * 5**3
    with pytest.raises(InputError, match="the limit is 100,000"):
        design_points(read(text.replace("1..5", "1..50")))


@pytest.mark.parametrize(
    ("plan", "count"),
    [
        ('exclude = "tenure != 5"', 4),
        ('exclude = "not tenure > 5"', 4),
        ("""exclude = 'method == "greedy" or tenure > 5'""", 3),
        ('merge = ["tenure", "cooling"]', 5),
        ('list = [{ method = "greedy" }, { method = "tabu", tenure = 5, cooling = 0.9 }]', 2),
        ("latin = 3", 3),
    ],
)
def test_other_plans(plan, count):
    design = read(f"{SEARCH}points.{plan}")
    points, conditions = design_points(design), Conditions(design)
    assert len(set(points)) == len(points) == count
    assert [conditions.applied(point) for point in points] == points


@pytest.mark.parametrize(
    ("text", "value"),
    [("a > 1", None), ("not a > 1", None), ("a > 1 or b > 1", True), ("a > 1 and b < 1", False)],
)
def test_an_unknown_value_settles_nothing(text, value):
    assert Expression(text, "", "ab")({"a": None, "b": 2.0}) is value


def test_tuned_parameters():
    design = read(TUNED + 'points.exclude = "tenure > 5 and n == 2"')
    conditions = Conditions(design)
    assert [point[:3] for point in design_points(design)] == [(n, "anneal", ABSENT) for n in (1, 2)]
    drawn = conditions.applied((2, "tabu", 10, 0.9))
    assert drawn == (2, "tabu", 10, ABSENT)
    assert conditions.excludes(drawn)
    assert not conditions.excludes(conditions.applied((2, "anneal", 10, 0.9)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SEARCH + "when.tenur = 'method == 1'", "when.tenur: unknown factor 'tenur'. Did you mean"),
        (SEARCH.replace('method == "tabu', 'metod == "tabu'), "when.tenure: unknown name 'metod'"),
        (SEARCH.replace('== "tabu', '== "taboo'), "when.tenure: unknown level 'taboo'"),
        (SEARCH.replace('== "tabu', '= "tabu'), "when.tenure: .* is not an expression"),
        (SEARCH.replace('method == "tabu"', '"tabu"'), "when.tenure: this condition names no"),
        (SEARCH.replace('== "tabu"', "> 3"), "when.tenure: 'method > 3' can't be worked out"),
        (SEARCH + "when.method = true", "when.method: true is not text"),
        (SEARCH + "when.method = 'method != 1'", "when.method: 'method' depends on itself"),
        (
            SEARCH + "when.method = 'tenure > 5'",
            "'method' depends on 'tenure', which depends on 'method'",
        ),
        (TUNED + "when.n = 'tenure > 5'", "when.n: 'n' is not tuned, so it can't depend on"),
        (SEARCH + "points.list = [{ method = 'tabu' }]", "method = tabu has no level of 'tenure'"),
        (SEARCH.replace(', "greedy"', "") + "points.fraction = 1", "'tenure' at every point"),
    ],
)
def test_problems(text, message):
    with pytest.raises(InputError, match=message):
        design_points(read(text))


def test_a_single_rival_may_be_chosen_for_one_run():
    document = with_setting(tomllib.loads(SEARCH), "method=tabu")
    design, problems = read_design(document, Path())
    assert (design_points(design), problems) == ([("tabu", 5, ABSENT), ("tabu", 10, ABSENT)], [])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (SEARCH, 5),
        (SEARCH + "fixed.tenure = 7", 7),
        (SEARCH.replace("[5, 10]", '[["-t", "5"], ["-t", "10"]]'), ()),
    ],
)
def test_the_program_gets_a_constant_where_a_factor_does_not_apply(text, value):
    design = read(text)
    assert {design.settings(point)["tenure"] for point in design_points(design)[2:]} == {value}
