from dataclasses import replace
from pathlib import Path

import pytest
from support import design_of

from tuiexp.design.model import Roles
from tuiexp.design.roles import assign_roles
from tuiexp.store.folder import Run, create_run

FILES = '["a.txt", "b.txt", "c.txt"]'


def with_factors(factors, top=""):
    return design_of(f'indicators = ["y"]\n{top}\n[factors]\n{factors}')


@pytest.mark.parametrize(
    ("factors", "roles", "x", "series"),
    [
        ("", Roles(), None, None),
        ('n = "1..9"', Roles(size="n"), "n", None),
        ("threads = [1, 2]", Roles(("threads",)), "threads", None),
        ('m = "1..9"\nrule = ["a", "b"]', Roles(("rule",), size="m"), "m", "rule"),
        (f"level = [1, 6, 9]\nfile = {FILES}", Roles(("level",), "file"), "file", "level"),
        (f'level = "1..9"\ninput = {FILES}', Roles((), "input", "level"), "level", "input"),
        ('input = ["a", "b"]\nsolver = ["x", "y"]', Roles(("solver",)), "input", "solver"),
        (f'solver = ["./a", "./b"]\ncase = {FILES}', Roles(("solver",), "case"), "case", "solver"),
        ('instance = [1, 2]\nway = ["a", "b"]', Roles(("way",), "instance"), "instance", "way"),
        ("n = [1, 2]\nk = [1, 2]", Roles(("k",), size="n"), "n", "k"),
        ('rule = ["a", "b"]\ncommand = ["x", "y"]', Roles(("command",)), "rule", "command"),
    ],
)
def test_roles_and_plots_have_sensible_defaults(factors, roles, x, series):
    design = with_factors(factors)
    assert (design.roles, design.x, design.series) == (roles, x, series)


def test_outputs_name_the_roles_and_merged_factors_count_as_one():
    top = 'points.merge = ["a", "b"]\noutputs = { compare = "b", instances = "n", x = "k" }'
    design = with_factors('a = ["x", "y"]\nb = [1, 2]\nn = "1..9"\nk = [1, 2]', top)
    assert design.roles == Roles(("b", "a"), "n", "k")
    assert [design.roles.of(name) for name in "abnk"] == ["rivals", "rivals", "instances", "size"]


def test_a_parameter_of_the_algorithm_comes_before_other_words():
    design = with_factors('input = ["a", "b"]\npivot = ["first", "median"]')
    assert (design.rivals, assign_roles(design, ["pivot"]).rivals) == ("input", ("pivot",))


@pytest.mark.parametrize("lone", ["command", "algorithm"])
def test_inputs_never_have_to_agree_with_each_other(lone):
    assert with_factors(f'input = ["a", "b"]\n{lone} = ["x"]', 'agree = "z"').rivals == lone


def test_a_run_keeps_the_roles_that_it_began_with_unless_its_outputs_are_edited():
    design = with_factors('input = ["a", "b"]\npivot = ["first", "median"]')
    design = replace(design, roles=assign_roles(design, ["pivot"]))
    run = create_run(design, [], Path("run"))
    assert Run(run.path).design.rivals == "pivot"
    with Path("run/design.toml").open("a") as file:
        file.write('[outputs]\ncompare = "input"\n')
    assert Run(run.path).design.rivals == "input"
