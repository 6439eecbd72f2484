"""A runner that is started early must give what any other gives, and end if it is not used."""

from pathlib import Path

import psutil
import pytest
from support import csv_rows, inspected, run_design, sorted_lines, wait_for

from tuiexp.api.running import wait_for_end
from tuiexp.runner.background import BackgroundRunner, spare_workers
from tuiexp.runner.launch import RunOptions, queue_new_run, run_in_background

pytestmark = pytest.mark.slow
DESIGN = (
    'program = "f.py:trial"\nindicators = ["value"]\ntrials = 50\nseed = 1\nfactors.n = [1, 2.5]'
)
RANDOM = """
import random, numba, numpy as np

@numba.njit
def trial(rng, n, seed):
    return n * rng.random() + rng.integers(0, 9) + np.random.random() + random.random() + seed
"""
WAS_READY = "import sys\nREADY = 'numba' in sys.modules\nimport numba\ndef trial(n): return READY"


def run_when_ready(code):
    Path("f.py").write_text(code)
    checked = inspected(DESIGN)
    ready, locked = BackgroundRunner(spare_workers(checked, 1)), queue_new_run(checked)
    run_in_background([locked], RunOptions(jobs=1, ready=ready))
    assert wait_for_end(locked.run, 120).status == "finished"
    return locked.run


def test_its_trials_are_those_of_an_ordinary_run():
    early = sorted_lines(run_when_ready(RANDOM).path)
    assert early == sorted_lines(run_design(DESIGN).path)


@pytest.mark.parametrize(
    ("more", "ready"), [("", "1"), ("\nimport os\nos.environ['OMP_NUM_THREADS'] = '1'", "0")]
)
def test_code_that_sets_a_variable_gets_an_ordinary_worker(more, ready):
    rows = csv_rows(run_when_ready(WAS_READY + more).path / "trials.csv")
    assert {row["value"] for row in rows} == {ready}


def test_unused_it_waits_without_working_and_ends_with_its_owner():
    def started():
        here = psutil.process_iter(["cwd", "status"])
        found = [one for one in here if one.info["cwd"] == str(Path.cwd())]
        return [one for one in found if one != psutil.Process() and one.info["status"] != "zombie"]

    Path("f.py").write_text(RANDOM)
    ready = BackgroundRunner(spare_workers(inspected(DESIGN), 1))
    wait_for(lambda: len(started()) == 4)  # the runner, a tracer and two workers
    wait_for(lambda: not any(one.cpu_percent(0.3) for one in started()))
    ready.close()
    wait_for(lambda: not started())
