"""Tuning with real workers: capping, and a budget of time."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from support import csv_rows, run_design

from tuiexp.analysis.views import analyze
from tuiexp.analysis.views.tuning.run import TuningRun
from tuiexp.design.status import CAPPED
from tuiexp.runner.launch import RunOptions, requeue_run
from tuiexp.runner.queue import run_queue
from tuiexp.store.failures import read_failures
from tuiexp.store.folder import Run
from tuiexp.store.trials import load_trials

pytestmark = pytest.mark.slow

CODE = """
import time

def spin(x=0.45):
    end = time.process_time() + (0.002 if x < 0.5 else 0.4)
    while time.process_time() < end:
        pass

def cost(rng, instance, x=0.9):
    time.sleep(0.002)
    return instance * (1 + 5 * (x - 0.3) ** 2) * rng.lognormal(0, 0.05)
"""
PROGRAMS = {
    "command": 'command = "sh nap.sh {x}"\nindicators = ["wall_time"]\nfixed.x = 0.45',
    "function": 'program = "code.py:spin"\nindicators = ["cpu_time"]',
}


@pytest.fixture(autouse=True)
def code(private_home):
    Path("code.py").write_text(CODE)
    Path("nap.sh").write_text("case $1 in 0.[5-9]* | 1.0) sleep 2;; esac\n")


def resumed_from(run, rows):
    """A copy of the run as a kill would have left it after so many rows, resumed to its end."""
    copy = Path(shutil.copytree(run.path, f"cut-{rows}"))
    lines = (copy / "trials.csv").read_text().splitlines(keepends=True)
    (copy / "trials.csv").write_text("".join(lines[: rows + 1]))
    state = copy / "state.toml"
    state.write_text(state.read_text().replace('"finished"', '"running"'))
    (ended,) = run_queue([requeue_run(Run(copy))], RunOptions(jobs=1))
    assert ended.status == "finished", ended.message
    return Run(copy)


@pytest.mark.parametrize("program", PROGRAMS)
def test_slow_trials_of_the_search_are_capped_and_the_run_resumes(program):
    run = run_design(f'seed = 2\nbudget = 60\ntune.x = "0.0..1.0"\n{PROGRAMS[program]}', wait=False)
    tuning = TuningRun(load_trials(run))
    rows, name = tuning.trials.rows, tuning.indicator.name
    capped = rows[rows.status == CAPPED]
    assert len(capped) and capped.trial.max() <= tuning.plan.generations
    assert capped.columns[name].max() < 0.3 and not read_failures(run)
    assert np.count_nonzero(
        [row["status"] == "capped" for row in csv_rows(run.path / "trials.csv")]
    )
    answer = analyze("tuning", tuning.trials)
    assert answer.table.rows[0]["x"] < 0.5 and "were capped" in "".join(answer.notes)
    assert resumed_from(run, len(rows) - 3).points == run.current().points


def test_seconds_alone_are_a_budget():
    text = 'program = "code.py:cost"\nindicators = ["cost"]\nseed = 1\nstop.seconds = 2\n'
    run = run_design(text + 'factors.instance = "1..40"\ntune.x = "0.0..1.0"')
    state, answer = run.state(), analyze("tuning", load_trials(run))
    assert state.concluding_from and 1.2 <= state.seconds < 4
    assert answer.table.rows[0]["verdict"] == "better"
    searched = len(TuningRun(load_trials(run)).searching)
    for rows in (searched - 40, searched + 5):
        again = analyze("tuning", load_trials(resumed_from(run, rows)))
        assert again.table.rows[0]["x"] == answer.table.rows[0]["x"]
