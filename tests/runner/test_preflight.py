import copy
import os
import random
import tomllib
from pathlib import Path

import pytest
from support import inspected

from tuiexp.design.keys.catalogue import top_level_names
from tuiexp.runner.preflight import check_design

TRUE = 'command = "true"\nindicators = ["wall_time"]\n'
LIST = 'program = "list-search"\nindicators = ["list_cost"]\n'
TRUE = 'command = "true"\nindicators = ["wall_time"]\n'
NOISY = TRUE + '[noise]\nx = "normal(0, 1)"\n[variance]\n'


def test_every_problem_comes_at_once_with_a_remedy():
    problems = inspected(
        """
        program = "list-search"
        indicators = ["list_cots"]
        trails = 5
        paired = "yes"
        [factors]
        rule = ["mtf", "transpos"]
        m = "1..9 step 0"
        status = [1, 2]
        [fixed]
        skwe = 1
        n = "many"
        """
    ).problems
    remedies = {problem.where: problem.remedy for problem in problems}
    assert set(remedies) == {
        *("indicators", "trails", "paired", "fixed.skwe", "fixed.n"),
        *("factors.rule", "factors.m", "factors.status"),
    }
    assert all(remedies.values())
    for where, meant in (
        ("trails", "trials"),
        ("factors.rule", "transpose"),
        ("fixed.skwe", "skew"),
    ):
        assert remedies[where] == f"Did you mean '{meant}'?"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "nothing to run"),
        pytest.param(LIST + f"factors.rule = [{'x' * 200_000!r}]", "100,000 bytes", id="long"),
        ("format = 99", "newer tuiexp"),
        ('program = "list-serch"', "Did you mean 'list-search'"),
        (LIST + "[fixed]\ntrials = 5", "move it above the first"),
        (LIST + "[fixed]\nn = [1, 2]", "move it under [factors]"),
        (LIST + "[fixed]\nn = 5\n[factors]\nN = [1, 2]", "used twice"),
        (LIST + '[factors]\nn = "1..1000"\nm = "1..1000"', "1,000,000 design points"),
        (LIST + "trials = 1_000_000_000_000", "of disk"),
        (LIST + "pin = 9999", "not available"),
        (LIST + '[noise]\nn = "normal(50, 1)"', "draws decimals"),
        (LIST + '[noise]\nn = "integer(-5, 9)"', "can draw -5"),
        (LIST + "[stop]\ndecided = true", "no rivals"),
        (LIST + 'setup = "make"', "only a command"),
        (LIST + '[factors]\nm = "500, 10,000"', "Write 10000,"),
        (TRUE + "[factors]\ntimeout = 5", "move it above the first"),
        (TRUE + 'setup = "cc -O{o} a.c"\n[factors]\no = [0, 2]', "would measure the last"),
        (TRUE.replace('"true"', '"A=1 true"'), "under [environment]"),
        (
            LIST + "[factors]\nn = [2, 3, 4]\nm = [1, 2]\n[points]\nfraction = 1",
            "two levels of 'n'",
        ),
        (LIST + '[factors]\nn = [2, 3]\n[points]\nexclude = "n > 0"', "leave no point"),
        (LIST + '[factors]\nn = [2, 3]\nm = [1]\n[points]\nmerge = ["n", "m"]', "levels differ"),
        (TRUE + '[noise]\nk = "choice(a: 0.5, b: 0.4)"', "sum to 0.9"),
        (NOISY + 'controls = ["x"]', "needs its mean"),
        (NOISY + "controls = { x = 1 }", "mean of normal(0, 1) is not 1"),
        (NOISY + 'importance = { x = "uniform(0, 9)" }', "can't produce every value"),
        (NOISY + "antithetic = true", "Use 26"),
        ('command = "gzip -{levle}"\n[factors]\nlevel = [1]', "Did you mean 'level'"),
        ('command = "awk {print}"', "Write {{ and }}"),
        ('command = "sort x | uniq"', "no shell is involved"),
        ('command = "echo \'x"', "never closed"),
        ('command = "no-such-program-here"\nindicators = ["x"]', "there is no program"),
        (TRUE + "[patterns]\nx = 'a('", "not a regular expression"),
        ('program = "absent.py:f"', "there is no file"),
    ],
)
def test_refusals(text, said):
    assert said in "\n".join(map(str, inspected(text).problems))


def test_a_number_in_quotes_is_that_number():
    found = inspected('program = "list-search"\nindicators = ["list_cost"]\nfixed.n = "50"')
    assert (found.problems, found.design.fixed["n"]) == ([], 50)


def test_a_pattern_without_files_is_one_problem():
    found = inspected('command = "cat {file}"\nindicators = ["wall_time"]\nfactors.file = "*.x"')
    assert [problem.what for problem in found.problems] == ["no file matches '*.x'"]


def test_a_formula_is_checked_before_the_run():
    head = 'program = "sorting"\nindicators = ["cpu_time", "moves"]\noutputs.formula = '
    assert inspected(head + '"a * moves + b * n"').problems == []
    [problem] = inspected(head + '"a * movs"').problems
    assert (problem.where, problem.remedy) == ("outputs.formula", "Did you mean 'moves'?")


@pytest.mark.slow
def test_no_document_crashes_the_check():
    chance = random.Random(2)
    oddities = [0, -1, 1.5, 1e308, 10**30, True, "", "m", "~x", "\0", "a:b", [], [[]], [{}], {}]
    oddities += [
        ["m", 1],
        {"m": 1},
        {"x": "m"},
        {"m": {"a": []}},
        "1..3",
        "{",
        [{"m": []}],
        ["m", "m"],
    ]
    oddities += ["bisect", "random", ":", ".:f", "numpy:", ["builtins:len", "os.path:join"]]
    tables = {
        "factors": ["m", "rule", "command", "n", "program", "make_input"],
        "fixed": ["n", "command", "program", "make_input"],
        "trace": ["x", "y"],
        "noise": ["x", "r"],
        "points": ["list", "exclude", "merge", "fraction", "latin"],
        "variance": ["controls", "antithetic", "stratify", "importance"],
        "outputs": ["x", "series", "views", "alpha"],
        "stop": ["decided", "precision", "best", "crossover", "goal"],
    }
    bases = [tomllib.loads(text + "[factors]\nm = [1, 2]") for text in (LIST, TRUE)]
    rivals = {"program": ["builtins:sorted", "heapq:heapify"], "n": [1, 2]}
    bases.append({"indicators": ["wall_time"], "make_input": "random", "factors": rivals})
    refused = 0
    for _ in range(3000):
        document = copy.deepcopy(chance.choice(bases))
        for _ in range(chance.randint(1, 3)):
            key, value = (
                chance.choice([*top_level_names(), *tables, *tables]),
                chance.choice(oddities),
            )
            nested = key in tables and chance.random() < 0.8
            document[key] = {"m": [1, 2]} if nested and key == "factors" else {}
            document[key] = document[key] | {chance.choice(tables[key]): value} if nested else value
        refused += bool(check_design(document, Path()).problems)
    assert 2000 < refused < 3000


def test_a_file_name_that_a_design_could_not_hold_is_refused():
    Path(os.fsdecode(b"caf\xe9.txt")).touch()
    [problem] = inspected(TRUE + '[factors]\nfile = "*.txt"').problems
    assert "is not UTF-8" in problem.what


def test_an_indicator_that_is_nearly_a_known_one_is_remarked_on():
    found = inspected(TRUE.replace("wall_time", "walltime"))
    assert "Did you mean 'wall_time'?" in found.program.remarks(found.design)[0]
