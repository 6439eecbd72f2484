import math
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import csv_rows, design_of, inspected, run_design

from tuiexp import resources
from tuiexp.design.writing import to_document
from tuiexp.harness import limits, process_tree

PYTHON = f"{sys.executable} -I -S"
BUSY = "while :; do :; done"


@pytest.mark.parametrize("lists_children", {process_tree._LISTS_CHILDREN, False})
def test_memory_is_limited_over_all_processes_and_shared_pages_count_once(
    trials, monkeypatch, lists_children
):
    monkeypatch.setattr(process_tree, "_LISTS_CHILDREN", lists_children)
    Path("hold.py").write_text("import time\nx = b'x' * 40_000_000\ntime.sleep(60)")
    Path("fork.py").write_text(
        "import os, time\nx = b'x' * 40_000_000\nchild = os.fork()\ntime.sleep(0.1)\n"
        "child and os.wait()"
    )
    found = trials(
        f"""
        shell = true
        memory_limit = "70 MB"
        indicators = ["wall_time"]
        [factors.command]
        two = "(setsid {PYTHON} hold.py &); {PYTHON} hold.py"
        brief = "{PYTHON} -c 'bytes(1) * 80_000_000'"
        shared = "{PYTHON} fork.py"
        """
    )
    assert [trial["status"] for trial in found] == ["memout", "memout", "ok"]
    assert found[0]["message"] == "it used more than 70 MB of memory"
    assert math.isnan(found[0]["wall_time"])
    assert not psutil.Process().children(recursive=True)


def test_cpu_time_is_limited_over_all_processes(trials):
    found = trials(
        f"""
        shell = true
        cpu_limit = 0.15
        indicators = ["cpu_time"]
        [factors.command]
        children = "({BUSY}) & ({BUSY}) & wait"
        short_lived = "while :; do /bin/true; done"
        """
    )
    assert [(trial["status"], trial["cpu_time"]) for trial in found] == [("timeout", 0.15)] * 2
    assert found[0]["message"] == "still running after 0.15 s of CPU time"


@pytest.mark.parametrize("keys", ["cpu_limit = 9\ntimeout = 0.2", "cpu_limit = 0.1"])
def test_under_a_cpu_limit_a_trial_that_hangs_is_still_ended(trials, monkeypatch, keys):
    monkeypatch.setattr(limits, "_HANG_SECONDS", 0)
    [found] = trials(f'command = "sleep 60"\nindicators = ["wall_time"]\n{keys}')
    assert (found["status"], found["wall_time"]) == ("timeout", 0.2)


def test_under_a_cpu_limit_waiting_for_a_processor_is_not_counted(trials):
    cpu = max(os.sched_getaffinity(0))
    Path("work.py").write_text("import time\nwhile time.process_time() < 0.08: pass")
    # The scheduler may share a processor by session, so each of these has its own.
    busy = ["taskset", "-c", str(cpu), "sh", "-c", BUSY]
    load = [subprocess.Popen(busy, start_new_session=True) for _ in range(6)]
    try:
        [found] = trials(
            f'command = "taskset -c {cpu} {PYTHON} work.py"\nindicators = ["wall_time"]\n'
            "cpu_limit = 0.25\ntimeout = 0.25"
        )
    finally:
        for process in load:
            process.kill()
            process.wait()
    assert found["status"] == "ok" and found["wall_time"] > 0.25


@pytest.mark.parametrize(
    ("written", "stored"),
    [('"2 GB"', "2 GB"), ('"1.5gb"', "1500 MB"), ('"512M"', "512 MiB"), ("50_000_000", "50 MB")],
)
def test_amounts_of_memory(written, stored):
    design = design_of(f'indicators = ["x"]\nmemory_limit = {written}')
    assert to_document(design)["memory_limit"] == stored


@pytest.mark.parametrize("written", ["2000", '"2 GX"', '"1,5 GB"', "true", '"-1 GB"'])
def test_an_unclear_amount_of_memory_is_refused(written):
    found = inspected(f'command = "true"\nindicators = ["x"]\nmemory_limit = {written}')
    assert [problem.where for problem in found.problems] == ["memory_limit"]


def test_jobs_get_whole_cores_before_second_threads(monkeypatch, tmp_path):
    for cpu in range(6):
        (folder := tmp_path / f"cpu{cpu}/topology").mkdir(parents=True)
        (folder / "thread_siblings_list").write_text(f"{cpu // 2 * 2}-{cpu // 2 * 2 + 1}")
    monkeypatch.setattr(resources, "PROCESSORS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)))
    assert resources.separate_cores(3) == [5, 3, 1]
    assert resources.separate_cores(9, first=2) == [2, 4, 0, 3, 5, 1]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two processors")
def test_timed_jobs_run_at_once_each_on_its_own_core():
    # Each trial waits for the other, so that they must overlap.
    run = run_design(
        r"""
        shell = true
        command = "touch {n}; until [ -e 1 -a -e 2 ]; do sleep 0.01; done; cat /proc/self/status"
        indicators = ["wall_time", "cpu"]
        trials = 1
        warmup = 0
        timeout = 60
        factors.n = [1, 2]
        patterns.cpu = '^Cpus_allowed_list:\s*(.*)'
        """,
        jobs=2,
    )
    used = {int(row["cpu"]) for row in csv_rows(run.path / "trials.csv")}
    assert len(used) == 2 and used == set(run.environment()["cores"])
