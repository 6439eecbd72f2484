"""`tuiexp profile`."""

import csv
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from support import run_design

import tuiexp
from tuiexp.analysis.profile import profile_answer
from tuiexp.cli.group import tuiexp as command
from tuiexp.harness.profiler import FunctionCost

WORK = """
import copy

def tiny(x):
    return x

def shared(n):
    return [tiny(x) for x in range(1000)]

def checksum(n):
    return sum(range(n))

def old(n):
    shared(n)

def new(n):
    shared(n), checksum(n)

def copying(n):
    return copy.deepcopy([[]] * 20_000)
"""


def profile(*words):
    return CliRunner().invoke(command, ["profile", *words], catch_exceptions=False)


def test_noise_in_the_totals_is_not_blamed_on_the_largest_function():
    def costs(small):
        return [FunctionCost("m", n, "", s, 1, "") for n, s in (("large", 0.9), ("small", small))]

    answer = profile_answer(["a", "b"], [[0.5], [0.55]], [[costs(0.10)], [costs(0.12)]])
    small, large = answer.table.rows
    assert (small["function"], large["a"]) == ("small", large["b"])
    assert np.isclose(small["a"] + small["b"] + 2 * large["a"], 1.05)


@pytest.mark.slow
def test_the_largest_difference_comes_first_and_nothing_is_saved():
    Path("work.py").write_text(WORK)
    run = run_design(
        'indicators = ["wall_time"]\ntrials = 3\nfactors.n = [10, 500_000]\n'
        'factors.program = { old = "work.py:old", new = "work.py:new" }'
    )
    before = {path: path.read_bytes() for path in run.path.glob("*.*")}
    result = profile(str(run.path), "--csv")
    first, *_ = rows = list(csv.DictReader(result.stdout.splitlines()))
    assert list(first) == ["function", "location", "old", "new"]
    assert (first["function"], first["location"], first["old"]) == ("checksum", "work.py:10", "0.0")
    assert float(first["new"]) > 0.7 * sum(float(row["new"]) for row in rows)
    assert "n = 500000" in result.stderr
    assert before == {path: path.read_bytes() for path in run.path.glob("*.*")}


@pytest.mark.slow
def test_a_librarys_time_is_traced_to_the_users_function_also_in_an_untimed_run():
    Path("work.py").write_text(WORK)
    run = run_design(
        'setup = "import work"\nindicators = ["y"]\ntrials = 1\n'
        'factors.code = ["len(work.copying(1))", "len([])", "1"]'
    )
    answer = tuiexp.load(run.path).profile(where="code != '1'")
    assert "(copy.py:" in answer.sentence and "called from copying (work.py:19)" in answer.sentence
    assert answer.table.columns[2:] == ["len(work.copying(1))", "len([])"]


@pytest.mark.slow
def test_the_profilers_overhead_does_not_make_many_small_calls_look_slow():
    code = "def many():\n    for x in range(10_000): tiny(x)\ndef both(): many(), checksum(100_000)"
    Path("work.py").write_text(WORK + code)
    run = run_design('program = "work.py:both"\nindicators = ["wall_time"]\ntrials = 1')
    assert "largest part is in checksum" in tuiexp.load(run.path).profile().sentence


def test_a_run_of_commands_is_told_what_to_use():
    run = run_design('command = "true"\nindicators = ["wall_time"]\ntrials = 1')
    result = profile(str(run.path))
    assert result.exit_code == 2 and "perf record" in result.output


@pytest.mark.slow
def test_locations_start_at_the_design_although_the_code_has_left_its_folder():
    Path("work.py").write_text("import os\n\ndef away():\n    os.chdir('/'), sum(range(9999))\n")
    run = run_design('program = "work.py:away"\nindicators = ["wall_time"]\ntrials = 1')
    assert ",work.py:3," in profile(str(run.path), "--csv").stdout
