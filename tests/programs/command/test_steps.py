"""The commands around a trial and around a run, and trials that run in a row."""

from pathlib import Path

import pytest
from support import csv_rows, inspected, run_design


def test_rivals_that_differ_only_in_their_steps_each_get_their_own(trials):
    trials(
        """
        shell = true
        indicators = ["wall_time"]
        factors.n = [7]
        factors.command = { cold = "echo run >> log", warm = "echo run >> log" }
        prepare = { cold = "echo cold {n} >> log", Warm = "echo warm >> log" }
        cleanup.warm = "echo after >> log"
        """
    )
    assert Path("log").read_text().split() == ["cold", "7", "run", "warm", "run", "after"]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ('factors.command = { cold = "true" }\nprepare.colt = "true"', "Did you mean 'cold'"),
        ('command = "true"\nprepare.true = "true"', "Give one command"),
        ('command = "true"\nteardown = "rm {trial}"', "use 'cleanup'"),
    ],
)
def test_a_step_that_could_not_run_is_refused(keys, said):
    [problem] = inspected(f'indicators = ["wall_time"]\n{keys}').problems
    assert said in problem.remedy


@pytest.mark.slow
def test_the_teardown_runs_once_for_each_filling_and_may_remove_the_program():
    run = run_design(
        """
        shell = true
        setup = "cp /bin/true prog{n}"
        command = "./prog{n}"
        teardown = "rm prog{n}; echo {n} >> log"
        indicators = ["wall_time"]
        trials = 2
        factors.n = [1, 2]
        """
    )
    assert (run.state().status, run.state().failed) == ("finished", 0)
    assert Path("log").read_text().split() == ["1", "2"] and not list(Path().glob("prog?"))


def test_quick_trials_in_a_row_each_run_once_and_keep_their_own_status():
    run = run_design(
        """
        shell = true
        command = "echo {trial} >> log; exit $(( {trial} % 50 == 7 ? 3 : {trial} % 50 == 9 ))"
        exit_codes = [0, 1]
        details = true
        indicators = ["wall_time"]
        trials = 200
        warmup = 0
        """
    )
    assert Path("log").read_text().split() == [str(trial) for trial in range(1, 201)]
    rows = csv_rows(run.path / "trials.csv")
    codes = [{7: "", 9: "1"}.get(trial % 50, "0") for trial in range(1, 201)]
    assert [row["exit_code"] for row in rows] == codes
    row = rows[0]
    parts = float(row["user_time"]) + float(row["system_time"])
    assert parts == pytest.approx(float(row["cpu_time"]), abs=2e-6)
