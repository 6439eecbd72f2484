import os
from pathlib import Path

import psutil
import pytest
from support import csv_rows, run_design

from tuiexp.runner.workers import memory_guard
from tuiexp.store.failures import read_failures

CODE = """
import os, time

def f(how):
    if how == "child":
        if not os.fork():
            f("hold")
        os.wait()
    if how == "hold":
        held = b"x" * 150_000_000
        time.sleep(60)
    if how == "brief":
        b"x" * 110_000_000
    if how == "refused":
        bytes(2**60)
    if how == "busy child":
        if not os.fork():
            f("busy")
        os.wait()
    while how == "busy":
        pass
    if how == "asleep":
        time.sleep(0.3)
    return min(os.sched_getaffinity(0)) if len(os.sched_getaffinity(0)) == 1 else -1
"""
WAYS = ["timed = false", "timed = true\nwarmup = 0"]


def run_with(keys, levels, trials=1, **options):
    Path("code.py").write_text(CODE)
    design = f'program = "code.py:f"\nindicators = ["core", "cpu_time"]\ntrials = {trials}\n{keys}'
    run = run_design(f"{design}\n[factors]\nhow = {levels}", **options)
    assert not psutil.Process().children(recursive=True)
    return run, {row["how"]: row for row in csv_rows(run.path / "trials.csv")}


@pytest.mark.parametrize("way", WAYS)
def test_memory_is_limited_over_a_functions_processes(way):
    greedy = ["hold", "child", "brief", "refused"]
    run, rows = run_with(f'{way}\nmemory_limit = "120 MB"', [*greedy, "modest"])
    statuses = {how: row["status"] for how, row in rows.items()}
    assert statuses == dict.fromkeys(greedy, "memout") | {"modest": "ok"}
    assert {one.lines for one in read_failures(run)} == {("it used more than 120 MB of memory",)}


@pytest.mark.parametrize("way", WAYS)
def test_cpu_time_is_limited_over_a_functions_processes_and_waiting_is_free(way):
    _, rows = run_with(f"{way}\ncpu_limit = 0.1", ["busy", "busy child", "asleep"])
    for how in ("busy", "busy child"):
        assert (rows[how]["status"], rows[how]["cpu_time"]) == ("timeout", "0.1")
    assert rows["asleep"]["status"] == "ok"


@pytest.mark.parametrize("way", WAYS)
def test_without_a_limit_a_trial_ends_before_the_machines_memory_does(way, monkeypatch):
    monkeypatch.setattr(memory_guard, "free_memory", lambda: 20_000_000)
    monkeypatch.setattr(memory_guard, "_HARMLESS", 0)
    run, rows = run_with(way, ["hold", "modest"])
    assert (rows["hold"]["status"], rows["modest"]["status"]) == ("memout", "ok")
    assert "about to run out of memory" in read_failures(run)[0].lines[0]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_timed_functions_that_run_at_once_have_a_core_each():
    run, _ = run_with("warmup = 0", ["asleep"], trials=4, jobs=2)
    cores = {int(row["core"]) for row in csv_rows(run.path / "trials.csv")}
    assert cores <= set(run.environment()["cores"]) and len(set(run.environment()["cores"])) == 2
