"""What a command may still do at its time limit, and what it must not leave behind."""

import math
import mmap
import os
import sys
import threading
import uuid
from pathlib import Path

import pytest
from support import csv_rows, run_design, wait_for

SOLVER = "trap 'echo cost=42; echo time=9; exit 0' TERM; echo cost=50; while :; do sleep 9; done"


def timed_out(trials, script, keys="timeout = 0.3"):
    Path("solver.sh").write_text(script)
    [found] = trials(
        f'command = "sh solver.sh"\nindicators = ["cost", "time", "wall_time"]\n{keys}'
    )
    assert found["status"] == "timeout"
    return found


def test_the_answer_that_is_printed_on_sigterm_is_kept(trials):
    found = timed_out(trials, SOLVER)
    assert (found["cost"], found["wall_time"]) == (42, 0.3)
    assert math.isnan(found["time"])


@pytest.mark.parametrize(("accepted", "status", "mean"), [(0, "timeout", ""), (1, "ok", "42")])
@pytest.mark.slow
def test_a_last_answer_counts_only_if_the_design_accepts_it(accepted, status, mean):
    Path("solver.sh").write_text(SOLVER)
    run = run_design(
        'command = "sh solver.sh"\nindicators = ["cost"]\ntrials = 1\ntimeout = 0.3\n'
        + "accept_last_answer = true" * accepted
    )
    [row], [summary] = csv_rows(run.path / "trials.csv"), csv_rows(run.path / "summary.csv")
    assert (row["status"], row["cost"], summary["mean"]) == (status, "42", mean)


@pytest.mark.slow
def test_a_solver_behind_a_wrapper_gets_its_grace_under_a_cpu_limit(trials):
    Path("inner.sh").write_text("trap 'sleep 0.2; echo cost=42; exit' TERM; while :; do :; done")
    assert timed_out(trials, "setsid sh inner.sh; true", "cpu_limit = 0.1\ngrace = 9")["cost"] == 42


def test_without_a_grace_the_last_whole_line_counts(trials):
    script = "trap 'echo cost=1' TERM; printf 'cost=50\\ncost=4'; sleep 9"
    assert timed_out(trials, script, "timeout = 0.3\ngrace = 0")["cost"] == 50


def test_a_last_answer_that_the_checker_rejects_is_not_kept(trials):
    found = timed_out(trials, SOLVER, 'timeout = 0.3\nverify = "grep -q proof {output}"')
    assert math.isnan(found["cost"]) and "verify" in found["message"]


@pytest.fixture
def block():
    """A name in /dev/shm that nobody else uses."""
    path = Path(f"/dev/shm/tuiexp-test-{uuid.uuid4().hex}")
    yield path
    path.unlink(missing_ok=True)


def time_out_python(trials, code, keys="timeout = 1"):
    Path("work.py").write_text(
        f"import ctypes, mmap, os, time\n{code}\nopen('ready', 'w').close()\ntime.sleep(60)"
    )
    [found] = trials(f'command = "{sys.executable} work.py"\nindicators = ["wall_time"]\n{keys}')
    assert found["status"] == "timeout" and Path("ready").exists()


MAP = "file = open('{}', '{}'); file.truncate(4096); view = mmap.mmap(file.fileno(), 4096)"
TRACKED = "from multiprocessing.shared_memory import SharedMemory as S; S('{}', True, 9).close()"


@pytest.mark.slow
@pytest.mark.parametrize("grace", [0, 1])
@pytest.mark.parametrize("tracked", [True, False])
def test_a_timeout_leaves_no_shared_memory(trials, block, tracked, grace):
    code = TRACKED.format(block.name) if tracked else MAP.format(block, "w+b")
    time_out_python(trials, code, f"timeout = 1.5\ngrace = {grace}")
    assert not block.exists()


@pytest.mark.slow
def test_a_timeout_leaves_no_system_v_segment(trials):
    time_out_python(
        trials,
        "c = ctypes.CDLL(None); number = c.shmget(0, 4096, 0o1600); c.shmat(number, None, 0)\n"
        "open('number', 'w').write(str(number))",
    )
    rows = Path("/proc/sysvipc/shm").read_text().splitlines()
    assert Path("number").read_text() not in [row.split()[1] for row in rows]


@pytest.mark.slow
@pytest.mark.parametrize("owner", ["made it earlier", "has closed it", "holds it", "is a log"])
def test_what_is_not_the_trials_own_shared_memory_stays(trials, block, owner):
    held = []

    def make():
        if owner != "made it earlier":
            wait_for(Path("begun").exists)
        with block.open("w+b") as file:
            file.truncate(4096)
            held.extend([mmap.mmap(file.fileno(), 4096)] if owner == "holds it" else [])
        Path("made").touch()

    wait = "open('begun', 'w').close()\nwhile not os.path.exists('made'): time.sleep(0.01)\n"
    if owner == "is a log":
        time_out_python(trials, f"log = open('{block}', 'w'); print('text', file=log, flush=True)")
    else:
        (thread := threading.Thread(target=make)).start()
        if owner == "made it earlier":
            thread.join()
        time_out_python(trials, wait + MAP.format(block, "r+b"))
    assert os.path.exists(block)
