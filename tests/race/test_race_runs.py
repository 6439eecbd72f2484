"""Real races, in this process."""

import shutil
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import csv_rows

from tuiexp.cli.group import tuiexp
from tuiexp.store.folder import open_run


def invoke(*words):
    return CliRunner().invoke(tuiexp, words, catch_exceptions=False)


def test_a_race_saves_a_named_run_that_can_be_extended():
    hostile = "x; touch hacked"
    lines = "echo cost=2 {word} | cut -c1-6", "printf 'cost=4\\n%.0s' {word}", "false"
    result = invoke("race", *lines, "--shell", "-L", "word", hostile, "--set", "indicators=cost")
    assert result.exit_code == 0
    assert "lower than" in result.stdout
    assert result.stderr.count("exited with status 1") == 1
    assert "25 rounds" in result.stderr
    assert not Path("hacked").exists()
    run = "results/echo-vs-printf-vs-false"
    assert invoke("resume", run, "--trials", "27").exit_code == 0
    assert len(csv_rows(f"{run}/trials.csv")) == 3 * 27


def test_slow_commands_get_ten_rounds_and_a_fixed_size_verdict(monkeypatch):
    monkeypatch.setattr("tuiexp.strategies.race.SECONDS", 0.001)
    result = invoke("race", "sleep 0.02", "true", "--out", "run")
    state = tomllib.loads(Path("run/state.toml").read_text())
    assert (result.exit_code, state["done"], state["fixed_size"]) == (0, 20, True)
    assert "ratio" in result.stdout.splitlines()[0]


@pytest.mark.parametrize(("gate", "fixed_size"), [((), True), (("--fail-on-regression",), False)])
def test_only_a_plain_race_that_stays_undecided_gets_a_fixed_size_verdict(gate, fixed_size):
    lines = [
        f"awk 'BEGIN {{ srand({{seed}} % 9999 + {k}); print \"cost=\" rand() }}'" for k in (1, 2)
    ]
    counted = "--set", "indicators=cost", "--set", "seed=1", "--max-runs", "30", "-j", "1"
    result = invoke("race", *lines, *counted, *gate, "--out", "run")
    assert result.exit_code == (3 if gate else 0)
    assert open_run(Path("run")).state().fixed_size == fixed_size


def test_three_functions_and_their_growth_take_one_line():
    Path("sorts.py").write_text(
        "def linear(items):\n    return len(items)\n"
        "def square(items):\n    return len(items) ** 2\n"
        "def cubic(items):\n    return len(items) ** 3\n"
    )
    result = invoke(
        *("race", "sorts.py:linear", "sorts.py:square", "sorts.py:cubic", "--runs", "3"),
        *("--make-input", "random", "--set", "n=4..128 x2", "--set", "indicators=steps"),
    )
    assert result.exit_code == 0, result.output
    assert "quadratic" in result.stdout
    assert Path("results/linear-vs-square-vs-cubic").is_dir()


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_the_c_starter_runs_and_its_loop_survives_the_optimiser():
    assert invoke("new", "c").stdout == "starter-c.toml\n"
    settings = "--set", "trials=2", "--set", "flags=O3"
    assert invoke("run", "starter-c.toml", *settings, "--out", "run").exit_code == 0
    # No processor reads 400 kB in a microsecond.
    assert all(float(row["time_per_call"]) > 1e-6 for row in csv_rows("run/trials.csv"))
    facts = tomllib.loads(Path("run/environment.toml").read_text())
    assert not facts["tools"]["cc --version"].startswith("unknown")
    assert facts["disk"]["file_system"] != "unknown"
    assert invoke("new", "c").stdout == "starter-c2.toml\n"
    assert "starter-c2.c -o starter-c2.{flags}" in Path("starter-c2.toml").read_text()
