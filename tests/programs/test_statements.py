"""Python statements as programs."""

import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import csv_rows, inspected, run_design

from tuiexp.cli.group import tuiexp


def rows_of(design):
    return csv_rows(run_design(design).path / "trials.csv")


@pytest.mark.parametrize(
    ("setup", "code", "parameters"),
    [
        ("", "sum(range(n))", ["n"]),
        ("items = [0] * n", "len(items) + k", ["k", "n"]),
        ("import re\\ndef f(x): return x + m", "f(re.I)", ["m"]),
        ("", "total = 0\\nfor x in items: total += x", ["items"]),
        ("", "items = sorted(items)", ["items"]),
        ("", "[x * k for x in range(3)]", ["k"]),
        ("from math import *", "sqrt(2)", []),
    ],
)
def test_the_variables_that_nothing_defines_are_the_parameters(setup, code, parameters):
    found = inspected(f'code = "{code}"\nsetup = "{setup}"\nindicators = ["wall_time"]')
    assert [parameter.name for parameter in found.program.parameters] == parameters


@pytest.mark.parametrize(
    ("keys", "where", "said"),
    [
        ('code = "sum("', "code", "never closed"),
        ('code = "return 1"', "code", "outside function"),
        ('code = "# nothing"', "code", "empty"),
        ('code = "from os import *"', "code", "imports *"),
        ('code = "1"\nsetup = "import"', "setup", "not valid Python"),
        ('code = "x"\nsetup = "x = seed"', "setup", "only once"),
        ('code = "x"\nsetup = "x = u"\nnoise.u = "uniform(0, 1)"', "setup", "only once"),
        ('code = "1"\ncommand = "true"', "code", "another program"),
        ('code = "1"\nfactors.code = ["2", "3"]', "code", "a factor named code"),
    ],
)
def test_what_could_not_run_is_refused(keys, where, said):
    problems = inspected(f'indicators = ["wall_time"]\n{keys}').problems
    assert any(problem.where == where and said in problem.what for problem in problems), problems


def test_a_factor_named_code_is_an_ordinary_one_beside_another_program():
    found = inspected('command = "echo {code}"\nindicators = ["wall_time"]\nfactors.code = "1..3"')
    assert (found.problems, found.design.statements, len(found.points)) == ([], (), 3)


def test_each_point_has_its_own_set_up_and_the_last_expression_is_the_result():
    Path("helper.py").write_text("SCALE = 10")
    rows = rows_of(
        """
        setup = ["from helper import SCALE", "items = list(range(n))"]
        indicators = ["y"]
        trials = 2
        factors.n = [3, 4]
        factors.code.S = "SCALE * sum(items)"
        factors.code.i = "items.append(max)\\nlen(items + list('''a\\n b'''))"
        fixed.max = 7
        """
    )
    found = {(row["code"], row["n"], row["y"]) for row in rows}
    assert found == {("S", "3", "30"), ("S", "4", "60"), ("i", "3", "8"), ("i", "4", "9")}


def test_the_loop_holds_no_call_and_starts_each_pass_from_the_same_values():
    # The statement fails in a pass that finds the value of an earlier one, or a caller per pass.
    code = "assert x == 1; x += 1; frames.add(sys._getframe()); assert len(frames) < 50"
    rows = rows_of(
        f'code = "{code}"\nsetup = "import sys; x, frames = 1, set()"\n'
        'indicators = ["wall_time", "loops"]\ntrials = 1\nloops = 1000\ncalls = "repeated"'
    )
    assert [(row["status"], row["loops"]) for row in rows] == [("ok", "1000")]


@pytest.mark.slow
def test_a_statement_that_sorts_the_set_ups_list_is_timed_on_the_unsorted_one():
    result = CliRunner().invoke(
        tuiexp,
        [
            *(
                "race",
                "--code",
                "-s",
                "import random",
                "-s",
                "x = random.sample(range(9999), 9999)",
            ),
            *("x.sort()", "x = sorted(x)", "sorted(x)", "--runs", "9", "--out", "run"),
            *("--python", sys.executable),
        ],
    )
    assert result.exit_code == 0, result.output
    rows = csv_rows("run/trials.csv")
    least = {
        code: min(float(row["wall_time"]) for row in rows if row["code"] == code)
        for code in {row["code"] for row in rows}
    }
    assert len(least) == 3 and max(least.values()) < 3 * min(least.values())
    assert "code" in tomllib.loads(Path("run/design.toml").read_text())["factors"]
