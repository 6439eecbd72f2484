import numpy as np
from pytest import approx
from support import csv_rows, run_design

from tuiexp.comparison.rows import Rows
from tuiexp.runner.pace import Pace
from tuiexp.runner.workers.task import NO_TASK, TaskResult


def result(rows, seconds, cold=False):
    blank = np.zeros(rows, np.int64)
    return TaskResult(Rows(blank, blank, blank, {}), {}, NO_TASK, seconds, cold)


def test_loading_and_handing_over_are_no_part_of_the_pace():
    pace = Pace()
    pace.add(result(1, 2.0, cold=True), 2)
    assert pace.seconds == 0
    for rows in (1, 1, 1, 1, 1, 1, 30, 900):
        pace.add(result(rows, 0.0004 + rows * 5e-6), 2)
    assert pace.seconds == approx(5e-6 / 2, rel=0.1)
    assert pace.is_rough
    pace.add(result(1, 60.0, cold=True), 2)
    assert not pace.is_rough


def test_slow_trials_keep_their_time():
    pace = Pace()
    for _ in range(10):
        pace.add(result(1, 0.3), 1)
    assert pace.seconds == approx(0.3, rel=0.01)


def test_a_pilot_stores_only_its_own_trials():
    design = (
        'program = "list-search"\nindicators = ["list_cost"]\ntrials = 5\n[factors]\nm = [1, 9]'
    )
    run = run_design(design)
    assert run.state().pace > 0
    assert len(csv_rows(run.path / "trials.csv")) == 10
