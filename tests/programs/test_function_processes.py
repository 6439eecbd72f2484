"""A function's child processes: their memory counts, and their shared memory is freed."""

import uuid
from pathlib import Path

import pytest
from support import csv_rows, run_design

pytestmark = pytest.mark.slow

HOLD = """
import multiprocessing, time
INHERITED = b"x" * 50_000_000

def hold(megabytes):
    data = b"x" * (megabytes * 10**6)
    time.sleep(0.6)

def trial(processes):
    if processes == 1:
        return hold(120)
    work = {"target": hold, "args": (120 // processes,)}
    children = [multiprocessing.get_context("fork").Process(**work) for _ in range(processes)]
    for child in children:
        child.start()
    for child in children:
        child.join()
"""
BLOCKS = """
import mmap, time
from multiprocessing.shared_memory import SharedMemory

def trial(name, way):
    if way == "plain":
        file = open(f"/dev/shm/{name}", "x+b")
        file.truncate(4096)
        view = mmap.mmap(file.fileno(), 4096)
    else:
        SharedMemory(name, create=True, size=4096).close()
    open("made", "a").write("x")
    if way == "raises":
        raise ValueError
    time.sleep(60)
"""


@pytest.mark.parametrize("keys", ["timed = true\nwarmup = 0", "", "keep_state = true"])
def test_the_same_memory_reads_alike_in_one_process_and_in_several(keys):
    Path("work.py").write_text(HOLD)
    run = run_design(
        'program = "work.py:trial"\nindicators = ["max_rss", "peak_memory"]\ntrials = 1\n'
        f"factors.processes = [1, 3]\n{keys}"
    )
    rows = {row["processes"]: row for row in csv_rows(run.path / "trials.csv")}
    for name in ("max_rss", "peak_memory"):
        assert float(rows["3"][name]) == pytest.approx(float(rows["1"][name]), abs=20e6)
    assert float(rows["1"]["peak_memory"]) == pytest.approx(120e6, abs=3e6)


@pytest.mark.parametrize(
    ("indicator", "way"),
    [
        *((one, way) for one in ("wall_time", "y") for way in ("plain", "tracked")),
        ("wall_time", "raises"),
    ],
)
def test_a_trial_that_is_ended_leaves_no_shared_memory(indicator, way):
    Path("work.py").write_text(BLOCKS)
    block = Path(f"/dev/shm/tuiexp-test-{uuid.uuid4().hex}")
    try:
        run_design(
            f'program = "work.py:trial"\nindicators = ["{indicator}"]\ntrials = 2\nwarmup = 0\n'
            f'loops = 1\ntimeout = 1\nfixed = {{ name = "{block.name}", way = "{way}" }}'
        )
        assert Path("made").read_text() == "xx" and not block.exists()
    finally:
        block.unlink(missing_ok=True)
