"""A strategy that nothing in tuiexp knows of is read, checked, run, stored and analysed."""

from pathlib import Path

import pytest
from strategies.toy_strategy import GiveUp
from support import csv_rows, inspected, run_design

from tuiexp.analysis.live.batch_summary import batch_summary
from tuiexp.analysis.views import default_views
from tuiexp.store.folder import Run
from tuiexp.strategies import STRATEGIES

DESIGN = """command = "echo y={n}"
indicators = ["y"]
trials = 8
factors.n = [1, 9]
stop.above = 4
"""


@pytest.fixture(autouse=True)
def listed(monkeypatch, private_home):
    monkeypatch.setattr("tuiexp.strategies.STRATEGIES", (GiveUp, *STRATEGIES))


def test_it_runs_and_names_the_view_that_answers_it():
    run = Run(run_design(DESIGN, "run").path)
    levels = [row["n"] for row in csv_rows(Path("run/trials.csv"))]
    assert (levels.count("1"), levels.count("9")) == (8, 5)
    assert run.state().message == "1 of 2 points met the stopping rule early"
    assert default_views(run.design) == ("distribution",)
    assert "analyze distribution" in batch_summary(run).notes[-1]


def test_it_conflicts_with_the_others():
    (problem,) = inspected(DESIGN + "stop.precision = 0.1").problems
    assert (problem.where, problem.what) == (
        "stop.precision",
        "this can't be combined with stop.above",
    )
