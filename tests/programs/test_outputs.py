"""Which indicators a design records, where their values come from, and its random streams."""

import enum
import math
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import csv_rows, inspected, run_design

from tuiexp.design.writing import to_document
from tuiexp.harness.batch import blank_outcome
from tuiexp.harness.results import UNFILLED, TrialError, as_number
from tuiexp.programs.jobs import function_outputs
from tuiexp.programs.loading import process_environment
from tuiexp.programs.outcome_columns import indicator_columns
from tuiexp.programs.validation import indicators_of, validate_design
from tuiexp.runner.workers.draws import TrialDraws

CALLS = "first_call_time", "repeated_call_time", "loops"
MEASURED = {"cpu_time": 1.0, "wall_time": 2.0, "page_faults": 3.0}


def checked(indicators, parameters="", body="return 7"):
    Path("code.py").write_text(f"def f({parameters}):\n    {body}")
    found = inspected(f'program = "code.py:f"\nindicators = {indicators}')
    return found.design, found.program, found.problems


def stored(design, result):
    """What a worker stores. It gets the design as it is saved, without `automatic`."""
    wanted = function_outputs(replace(design, automatic=()))
    values = {n: wanted.value(wanted.by_name(result), n, MEASURED) for n in design.indicators}
    return {name: value for name, value in values.items() if value is not UNFILLED}


def test_a_timed_design_records_what_is_free():
    design, program, _ = checked(["steps", "cpu_time"])
    assert design.indicators == ("steps", "cpu_time", "wall_time", "max_rss", *CALLS)
    assert [one.automatic for one in indicators_of(design, program)] == [0, 0, 1, 1, 1, 1, 1]
    assert stored(design, 7) == {"steps": 7, "cpu_time": 1, "wall_time": 2}
    assert validate_design(to_document(design), Path.cwd())[0].indicators == design.indicators
    assert checked(["steps"])[0].indicators == ("steps",)
    built_in = tomllib.loads('program = "sorting"\nindicators = ["cpu_time"]')
    assert validate_design(built_in, Path.cwd())[0].automatic == ("wall_time", "max_rss")


@pytest.mark.parametrize("parameter", ["loops", "max_rss", "wall_time", "Loops"])
def test_a_parameter_keeps_its_name(parameter):
    design, _, problems = checked(["cpu_time"], f"{parameter}=3")
    assert not problems and parameter.lower() not in design.indicators
    assert 7 not in stored(design, 7).values()


@pytest.mark.parametrize(
    ("indicators", "result", "expected"),
    [
        (["cpu_time"], 7, {"cpu_time": 1, "wall_time": 2}),
        (["max_rss"], 7, {}),
        (["peak_memory"], 7, {}),
        (["peak_memory"], {"Peak_Memory": 7}, {"peak_memory": 7}),
        (["loops"], 7, {"loops": 7}),
        (["cpu_time", "wall_time", "loops"], 7, {**MEASURED, "loops": 7, "page_faults": None}),
        (["cpu_time"], {"loops": [7]}, {"cpu_time": 1, "wall_time": 2}),
        (["cycles"], 7, {"cycles": 7}),
        (["page_faults"], {"page_faults": 7}, {"page_faults": 7}),
        (["page_faults"], None, {"page_faults": 3}),
        (["page_faults", "steps"], 7, {"page_faults": 3, "steps": 7}),
    ],
)
def test_whose_value_is_stored(indicators, result, expected):
    assert stored(checked(indicators)[0], result) == {k: v for k, v in expected.items() if v}


def test_check_says_why_a_counter_is_unavailable(monkeypatch):
    monkeypatch.setattr(
        "tuiexp.programs.function.program.why_unavailable", lambda _: "there is none"
    )
    assert "there is none" in str(checked(["cycles"], body="pass")[2][0])
    design, program, problems = checked(["cycles"])
    assert not problems and "there is none" in program.remarks(design)[0]


@pytest.mark.parametrize(
    ("value", "said"),
    [
        (np.ma.masked, "is masked"),
        (np.ma.array(3, mask=True), "is masked"),
        (2**53 + 1, "would be rounded"),
        (np.int64(-(2**62) - 1), "would be rounded"),
        (10**400, "would be rounded"),
    ],
)
def test_a_value_that_cannot_be_stored_fails_its_trial(value, said):
    with pytest.raises(TrialError, match=said):
        as_number(value, "v")


def test_values_that_can_be_stored_are():
    assert [as_number(v, "v") for v in (2**53, 2**70, np.ma.array(3))] == [2**53, 2**70, 3]


def cell(value, name="answer", unit=""):
    design = replace(checked([name])[0], units={name: unit})
    outcome = blank_outcome(1, len(design.indicators), print)
    function_outputs(design).store(outcome, 0, 0, value)
    return indicator_columns(design, outcome)[name].item()


def test_an_indicator_may_be_a_word():
    verdict, number = enum.Enum("Verdict", "SAT"), enum.IntEnum("Number", "ONE")
    assert list(map(cell, ["UNSAT", "é", verdict.SAT, number.ONE, 2])) == [
        "UNSAT",
        "é",
        "SAT",
        1,
        2,
    ]
    assert [cell(text, unit="text") for text in ("12ms", "none")] == ["12ms", "none"]
    for text in ("", "1,234", "12ms", "-", "NaN", "n/a", "None", "inf"):
        with pytest.raises(TrialError, match="not a number"):
            cell(text)
    for name, unit in (("solve_time", ""), ("size", "B")):
        with pytest.raises(TrialError, match="not a number"):
            cell("slow", name, unit)
    with pytest.raises(TrialError, match="over 64 bytes"):
        cell("x" * 65)


def test_only_untimed_workers_get_one_blas_thread():
    untimed, timed = (checked([name])[0] for name in ("steps", "cpu_time"))
    assert process_environment(untimed, {})["OPENBLAS_NUM_THREADS"] == "1"
    assert "OPENBLAS_NUM_THREADS" not in process_environment(timed, {})
    assert "OPENBLAS_NUM_THREADS" not in process_environment(untimed, {"OMP_NUM_THREADS": "4"})


DRAWING = """
import random
import numba
import numpy as np
from numpy.random import rand

TABLE = np.random.random(3)

@numba.njit
def compiled_numpy():
    return np.random.random() + 0 * TABLE[0]

def plain_random():
    return random.random()

compiled_random = numba.njit(plain_random)

def python_numpy():
    return rand()

def two_languages():
    return plain_random() + compiled_numpy()

def every(rng):
    draws = compiled_numpy(), compiled_random(), python_numpy(), plain_random(), rng.random()
    return dict(zip("abcde", draws))

@numba.njit
def pi(trial):
    hits = 0
    for _ in range(20_000):
        hits += random.random() ** 2 + np.random.random() ** 2 < 1
    return hits if trial < 9 else 2**60 + 1
"""


@pytest.mark.parametrize("decorator", ["", pytest.param("@njit", marks=pytest.mark.slow)])
def test_numpys_global_stream_has_the_seed_that_stored_runs_were_drawn_with(decorator):
    imports = "import numpy as np\n" + "from numba import njit\n" * bool(decorator)
    Path("code.py").write_text(f"{imports}{decorator}\ndef f():\n    return np.random.random()")
    run = run_design('program = "code.py:f"\nindicators = ["v"]\ntrials = 300\nseed = 1')
    keys = TrialDraws(run.design, run.points).keys(np.zeros(300, int), np.arange(1, 301))
    expected = [np.random.RandomState(int(key) >> 32).random() for key in keys]
    assert [float(row["v"]) for row in csv_rows(run.path / "trials.csv")] == expected


def test_the_global_streams_are_independent():
    Path("code.py").write_text(DRAWING)
    run = run_design(
        f'program = "code.py:every"\nindicators = {list("abcde")}\ntrials = 400\nseed = 1'
    )
    draws = [[float(row[name]) for row in csv_rows(run.path / "trials.csv")] for name in "abcde"]
    assert np.abs(np.corrcoef(draws) - np.eye(5)).max() < 0.2


def test_a_compiled_function_estimates_pi_and_has_no_integer_rounded():
    Path("code.py").write_text(DRAWING)
    run = run_design('program = "code.py:pi"\nindicators = ["hits"]\ntrials = 9\nseed = 1')
    *rows, last = csv_rows(run.path / "trials.csv")
    assert np.mean([int(row["hits"]) / 5000 for row in rows]) == pytest.approx(math.pi, abs=0.02)
    assert last["status"] == "failed"
