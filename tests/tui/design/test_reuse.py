"""Running a design again after it has changed."""

from pathlib import Path

import pytest
from piloted import opened
from support import csv_rows, run_design

from tuiexp.runner.preflight import check_design
from tuiexp.store.folder import find_runs
from tuiexp.tui.design.draft import Draft

STUDY = """
command = "sh solve.sh {n}"
indicators = ["cost"]
trials = 3
factors.n = [1, 2]
"""


@pytest.fixture(autouse=True)
def earlier_run():
    Path("solve.sh").write_text('echo "cost=$1"')
    Path("results").mkdir()
    run_design(STUDY).path.rename("results/study")


async def test_a_grown_design_is_offered_the_trials_that_it_has():
    before = Path("results/study/trials.csv").read_bytes()
    async with opened(STUDY.replace("[1, 2]", "[1, 2, 3]")) as user:
        await user.press("r")
        await user.see("6 trials can be reused, 3 to run", "results/study")
        await user.press("escape")
        await user.see("r Run", gone="can be reused")
        assert len(find_runs()) == 1
        await user.press("r")
        await user.see("can be reused")
        await user.press("c")
        await user.enter("n == 2")
        await user.see("FINISHED", "9 trials 3 reused")
    assert len(csv_rows("results/study-run2/trials.csv")) == 9
    assert Path("results/study/trials.csv").read_bytes() == before


async def test_an_unchanged_design_is_run_afresh_without_a_question():
    async with opened(STUDY) as user:
        await user.press("r")
        await user.see("FINISHED", "6 trials", gone="reused")


def test_a_copy_of_an_untimed_runs_design_is_timed_once_it_measures_time():
    document = Draft.of_run(find_runs()[0]).document
    design = check_design({**document, "indicators": ["wall_time"]}, Path()).design
    assert (design.timing.timed, design.timing.warmup) == (True, 1)
