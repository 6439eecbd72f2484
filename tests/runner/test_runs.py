import errno
import os
import subprocess
import sys
from pathlib import Path

import faults
import numpy as np
import pytest
from scipy import stats
from support import csv_rows, inspected, run_design, sorted_lines, tuiexp, wait_for

from tuiexp.runner.launch import RunOptions, queue_new_run, requeue_run, run_in_background
from tuiexp.runner.queue import run_queue
from tuiexp.store.folder import Run
from tuiexp.store.state import send_request

CODE = """
from time import sleep

def f(rng, shift=0.0, spread=1.0, nap=0.0):
    sleep(nap)
    return shift + rng.normal() + spread * rng.normal()
"""
HEAD = 'program = "code.py:f"\nindicators = ["y"]\nseed = 2\n'
SLOW = HEAD + "trials = 100_000\n{}\n[fixed]\nnap = 0.005"


@pytest.fixture(autouse=True)
def code():
    Path("code.py").write_text(CODE)


def resume(run, trials=None, jobs=1):
    return run_queue([requeue_run(Run(run.path), trials)], RunOptions(jobs))[0]


def counts(run):
    return [int(row["trials"]) for row in csv_rows(run.path / "summary.csv")]


def started(*texts):
    queue = [queue_new_run(inspected(text)) for text in texts]
    run_in_background(queue, RunOptions(jobs=1))
    return [locked.run for locked in queue]


@pytest.mark.parametrize("paired", ["true", "false"])
def test_rows_depend_on_neither_workers_nor_extension_nor_other_levels(paired):
    design = f'program = "list-search"\nindicators = ["list_cost"]\nseed = 1\npaired = {paired}\n'
    factors = '[factors]\nrule = ["mtf", "transpose"]\nm = {}'
    whole = run_design(design + "trials = 200\n" + factors.format([9, 99]), jobs=2)
    extended = run_design(design + "trials = 100\n" + factors.format([99, 5, 9]))
    assert extended.state().fixed_size
    assert not resume(extended, 200).fixed_size
    kept = [line for line in sorted_lines(extended.path) if line.split(",")[1] != "5"]
    assert kept == sorted_lines(whole.path)

    rows = csv_rows(extended.path / "trials.csv")
    for point in csv_rows(extended.path / "summary.csv"):
        values = [
            float(r["list_cost"])
            for r in rows
            if (r["rule"], r["m"]) == (point["rule"], point["m"])
        ]
        interval = stats.ttest_1samp(values, 0).confidence_interval()
        stored = [float(point[key]) for key in ("trials", "mean", "variance")]
        assert stored == pytest.approx([200, np.mean(values), np.var(values, ddof=1)], 1e-12)
        # The interval is Student's, stretched a little on the side of any skew.
        stretch = [interval.low - float(point["ci_low"]), float(point["ci_high"]) - interval.high]
        assert min(stretch) == pytest.approx(0, abs=1e-9)
        assert max(stretch) < (interval.high - interval.low) / 10


def test_a_runs_design_is_itself_runnable_and_gives_the_same_rows():
    first = run_design('program = "code.py:f"\nindicators = ["y"]', out="deep/first")
    assert tuiexp("run", "deep/first/design.toml", "--out", "again").returncode == 0
    assert sorted_lines("again") == sorted_lines(first.path)


@pytest.mark.slow
def test_signals_at_random_moments_lose_nothing_and_leave_no_orphan():
    assert faults.soak(len(faults.FAULTS), seed=1) > 0


def test_precision_stops_each_point_at_its_own_trial_whatever_the_workers_or_interruptions():
    design = (
        HEAD
        + "trials = {}\n[factors]\nspread = [0, 3]\n[fixed]\nshift = 10\n[stop]\nprecision = 0.01"
    )
    one, two = (run_design(design.format(5000), jobs=jobs) for jobs in (1, 2))
    cut = run_design(design.format(700))
    resume(cut, 5000, jobs=2)
    assert sorted_lines(one.path) == sorted_lines(two.path) == sorted_lines(cut.path)
    # (1.96 sd / 0.1)^2 trials are needed.
    assert counts(one) == pytest.approx([384, 3840], rel=0.35)
    state = one.state()
    assert (state.status, state.fixed_size, state.total) == ("finished", False, state.done)


def test_a_decided_comparison_stops_and_a_tie_runs_to_the_cap():
    design = (
        HEAD
        + "trials = 3000\npaired = false\n[factors]\nshift = [0, 1e-9, 1]\n[stop]\ndecided = true"
    )
    one, two = (run_design(design, jobs=jobs) for jobs in (1, 2))
    assert sorted_lines(one.path) == sorted_lines(two.path)
    assert counts(one)[:2] == [3000, 3000] and 25 <= counts(one)[2] < 400
    verdicts = [row["verdict"] for row in csv_rows(one.path / "differences.csv")]
    assert verdicts == ["undecided", "lower", "lower"]


def test_a_time_budget_ends_on_a_whole_round():
    run = run_design(SLOW.format("[stop]\nseconds = 0.3\n[factors]\nshift = [1, 2, 3]"), jobs=2)
    assert run.state().message == "the time budget was spent"
    assert len(set(counts(run))) == 1 and 0 < counts(run)[0] < 100_000


def test_pause_go_on_and_stop_with_one_writer():
    [run] = started(SLOW.format(""))
    wait_for(lambda: run.state().done)
    second = tuiexp("resume", run.path)
    assert second.returncode == 2 and "already under way" in second.stderr
    send_request(run.path, "pause")
    wait_for(lambda: run.state().status == "paused")
    held = len(sorted_lines(run.path))
    assert "paused" in tuiexp("status").stdout
    assert len(sorted_lines(run.path)) == held
    assert tuiexp("resume", run.path).returncode == 0
    wait_for(lambda: run.state().done > held)
    assert tuiexp("stop", run.path).returncode == 0
    assert (run.state().status, run.state().done) == ("stopped", len(sorted_lines(run.path)) - 1)


def test_timed_runs_take_turns_and_a_batch_outlives_a_failure():
    [first] = started(SLOW.format("timed = true"))
    wait_for(lambda: first.state().done)
    failing = 'command = "false"\nindicators = ["wall_time"]'
    batch = started(failing, HEAD, HEAD)
    wait_for(lambda: first.name in batch[0].state().message)
    assert [run.state().status for run in batch] == ["queued"] * 3
    send_request(batch[1].path, "stop")
    send_request(first.path, "stop")
    wait_for(lambda: not batch[2].state().live)
    assert [run.state().status for run in batch] == ["failed", "stopped", "finished"]


def test_a_full_disk_stops_the_run_cleanly_and_it_resumes(monkeypatch):
    design, write = HEAD + "trials = 5000", os.write

    def limited(descriptor, data):
        if os.readlink(f"/proc/self/fd/{descriptor}").endswith("trials.csv"):
            if (room := 40_000 - os.fstat(descriptor).st_size) <= 0:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            data = data[:room]
        return write(descriptor, data)

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", limited)
        run = run_design(design)
    state = run.state()
    assert state.status == "failed" and "No space left" in state.message
    assert (
        (run.path / "trials.csv").read_bytes().count(b"\n") == state.done + 1 == counts(run)[0] + 1
    )
    assert resume(run).fixed_size
    assert sorted_lines(run.path) == sorted_lines(run_design(design).path)


def test_no_library_takes_ctrl_c_from_the_runner():
    script = """
import ctypes, sys
from pathlib import Path
from tuiexp.runner.launch import RunOptions, queue_new_run
from tuiexp.runner.preflight import check_design
from tuiexp.runner.queue import run_queue
handler = ctypes.pythonapi.PyOS_getsig
design = check_design({"command": "true", "indicators": ["max_rss"], "trials": 1}, Path())
locked = queue_new_run(design)
assert "polars" not in sys.modules
same = []
run_queue([locked], RunOptions(), lambda *_: same.append(handler(2) == handler(15)))
print(all(same), "polars" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True True\n"
