"""Timed trials of functions: each starts afresh, and all of its work is measured.

Most functions report what they found, such as a length or a count, so that no test rests on speed.
"""

import statistics
from collections import defaultdict
from pathlib import Path

import psutil
import pytest
from support import csv_rows, run_design


def run(code, indicators, cases, top="", trials=2):
    """The rows of each case, from a function `trial(case)`."""
    Path("code.py").write_text(code)
    text = f'program = "code.py:trial"\nindicators = {indicators}\ntrials = {trials}\nseed = 1\n'
    finished = run_design(f"{text}{top}\n[factors]\ncase = {cases}")
    assert (finished.state().status, finished.state().failed) == ("finished", 0)
    found = defaultdict(lambda: defaultdict(list))
    for row in csv_rows(finished.path / "trials.csv"):
        for name in finished.design.indicators:
            found[row["case"]][name].append(float(row[name] or "nan"))
    return found


STATEFUL = """
import functools, itertools
import numpy as np
import helper

DATA, ARRAY, IDS = [3, 2, 1], np.zeros(3), itertools.count()
LINES = open("lines.txt")
STREAM = (i for i in range(10**6)) if helper.OPAQUE else None

class Box:
    shared = 0

@functools.cache
def remembered(): ...

def default(seen=[]):
    seen.append(1)
    return len(seen) - 1

def trial(case):
    \"\"\"It returns 0 if the state is as it was after import.\"\"\"
    if case == "input":
        was = 3 - DATA[0]
        DATA.sort()
    elif case == "cache":
        was = remembered.cache_info().currsize
        remembered()
    elif case == "class":
        was, Box.shared = Box.shared, 1
    elif case == "default":
        was = default()
    elif case == "array":
        was, ARRAY[1] = ARRAY[1], 1
    elif case == "helper":
        was, helper.CALLS = helper.CALLS, 1
    elif case == "late":
        import late
        was, late.CALLS = late.CALLS, 1
    elif case == "iterator":
        was = next(IDS)
    elif case == "file":
        was = int(LINES.readline())
    elif case == "generator":
        was = next(STREAM)
    else:
        was = 0
    return was
"""
CHANGING = ["input", "cache", "class", "default", "array", "helper", "late", "iterator", "file"]


def write_helpers(opaque=False):
    Path("helper.py").write_text(f"CALLS = 0\nOPAQUE = {opaque}")
    Path("late.py").write_text("CALLS = 0")
    Path("lines.txt").write_text("0\n1\n2\n")


def test_every_timed_trial_starts_from_the_state_after_import():
    write_helpers()
    found = run(STATEFUL, ["was", "cpu_time"], [*CHANGING, "pure"])
    assert {case: one["was"] for case, one in found.items()} == {case: [0, 0] for case in found}
    assert {case: one["loops"] for case, one in found.items() if case != "pure"} == {
        case: [1, 1] for case in CHANGING
    }
    assert max(found["pure"]["loops"]) > 1


def test_state_that_cannot_be_read_is_never_warmed_up_or_looped():
    write_helpers(opaque=True)
    found = run(STATEFUL, ["was", "cpu_time"], ["generator"])["generator"]
    assert (found["was"], found["loops"]) == ([0, 0], [1, 1])


def test_threads_started_by_importing_are_kept_and_the_state_is_still_restored():
    write_helpers()
    pool = "from concurrent.futures import ThreadPoolExecutor\nPOOL = ThreadPoolExecutor(1)\n"
    using = "POOL.submit(int).result()\ninner = trial\ndef trial(case):\n"
    code = f"{STATEFUL}{pool}{using}    return POOL.submit(inner, case).result()"
    found = run(code, ["was", "cpu_time"], ["input", "iterator"], "timeout = 20")
    assert [one["was"] for one in found.values()] == [[0, 0], [0, 0]]


def test_keep_state_shares_one_process():
    code = "CALLS = []\ndef trial(case):\n    CALLS.append(1)\n    return len(CALLS)"
    found = run(code, ["calls", "cpu_time"], ["a"], "keep_state = true", trials=3)["a"]
    assert (found["calls"], found["loops"]) == ([2, 3, 4], [1, 1, 1])


RIVALS = """
import gc, os, resource
import numpy as np
A = np.ones(50_000)

class Tree:
    def __init__(self):
        self.root = self

def trial(case):
    garbage = gc.collect() if case == "plain" else 0
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    if case == "cyclic":
        Tree()
    elif case == "temporaries":
        ((A + A) * (A - A) + (A * A) * (A + 1)).sum()
    elif case == "bystander":
        np.empty(2_000_000)
    faults = resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before
    return {"garbage": garbage, "faults": faults, "process": os.getpid()}
"""


@pytest.mark.parametrize("others", [[], ["cyclic", "bystander"]])
def test_no_rival_pays_for_another_or_shares_its_luck(others):
    names = ["garbage", "faults", "process", "cpu_time"]
    found = run(RIVALS, names, ["plain", "temporaries", *others], trials=4)
    assert found["plain"]["garbage"] == [0, 0, 0, 0]
    # Each temporary has 98 pages. They would be mapped anew, but for a bystander's large block.
    assert max(found["temporaries"]["faults"]) < 50
    processes = [process for one in found.values() for process in one["process"]]
    assert len(set(processes)) == len(processes)


SHORT = """
import random
TABLE, KEYS = dict.fromkeys(range(1000)), list(range(1000))

def trial(rng, case):
    if case == "own":
        return {"draw": 0, "cpu_time": 1e-12}
    if case == "dict":
        return 999 in TABLE
    if case == "list":
        return 999 in KEYS
    return rng.random() if case == "rng" else random.random()
"""


def test_short_calls_are_looped_and_draw_what_one_call_draws():
    cases = ["dict", "list", "own", "rng", "global"]
    found = run(SHORT, ["draw", "cpu_time"], cases, trials=5)
    assert min(found["dict"]["cpu_time"]) < min(found["list"]["cpu_time"]) / 10
    assert all(max(found[case]["loops"]) > 1 for case in ("dict", "list", "rng"))
    assert found["own"]["cpu_time"] == [1e-12] * 5
    assert found["global"]["loops"] == [1] * 5
    untimed = run(SHORT, ["draw"], cases, trials=5)
    assert [found[case]["draw"] for case in cases] == [untimed[case]["draw"] for case in cases]


WORK = """
import asyncio, threading, time
from concurrent.futures import ProcessPoolExecutor
POOL = None

def spin(_=None):
    start = time.thread_time()
    while time.thread_time() - start < 0.02: pass

async def pause():
    await asyncio.sleep(0.02)

async def pauses():
    yield await pause()

def trial(case):
    global POOL
    if case == "kept":
        POOL = POOL or ProcessPoolExecutor(2)
        list(POOL.map(spin, range(2)))
    elif case == "thread":
        thread = threading.Thread(target=spin)
        thread.start(), thread.join()
    elif case == "map":
        return map(spin, [0])
    else:
        return pause() if case == "coroutine" else pauses()
"""


@pytest.mark.parametrize("top", ["", "keep_state = true"])
@pytest.mark.slow
def test_all_of_the_work_is_timed(top):
    found = run(WORK, ["wall_time"], ["map", "coroutine", "stream", "thread", "kept"], top)
    assert all(min(one["wall_time"]) > 0.019 for one in found.values())
    assert min(found["thread"]["cpu_time"]) > 0.019 and min(found["kept"]["cpu_time"]) > 0.038


def test_an_async_function_is_awaited_in_the_number_of_loops_asked_for():
    code = "import asyncio\nasync def trial(case):\n    await asyncio.sleep(0.005)\n    return 7"
    found = run(code, ["value", "wall_time"], ["a"], "loops = 3")["a"]
    assert (found["value"], found["loops"]) == ([7, 7], [3, 3]) and min(found["wall_time"]) > 0.004


MEMORY = """
import mmap
BALLAST = bytearray(b"x") * 20_000_000

def trial(case):
    if case == "mapped":  # as a library in C would, unseen by Python's allocator
        mmap.mmap(-1, 8_000_000, flags=mmap.MAP_PRIVATE | mmap.MAP_POPULATE).close()
    else:
        b"x" * int(case)
    return 5
"""


@pytest.mark.parametrize("top", ["timed = true", "keep_state = true"])
def test_memory_is_measured_and_never_taken_from_a_bare_result(top):
    found = run(MEMORY, ["peak_memory", "max_rss"], ["50000", "40000000", "mapped"], top, trials=1)
    peaks = {case: one["peak_memory"][0] for case, one in found.items()}
    assert peaks["50000"] == pytest.approx(50_000, rel=0.1)
    assert peaks["40000000"] == pytest.approx(40e6, rel=0.05)
    assert peaks["mapped"] == pytest.approx(8e6, rel=0.25)
    assert 20e6 < found["50000"]["max_rss"][0] < found["40000000"]["max_rss"][0] - 30e6


def test_page_faults_are_counted():
    from tuiexp.harness.counters import why_unavailable

    if why := why_unavailable("page_faults"):
        pytest.skip(why)
    code = (
        "import mmap\ndef trial(case):\n    pages = mmap.mmap(-1, case * mmap.PAGESIZE)\n"
        "    for page in range(case):\n        pages[page * mmap.PAGESIZE] = 1"
    )
    found = run(code, ["page_faults", "cpu_time"], [100, 300], trials=3)
    for pages, one in found.items():
        assert statistics.median(one["page_faults"]) == pytest.approx(int(pages), abs=20)


COMPILING = """
import numba, numpy as np
from numba.core import event

class Log(event.Listener):
    def on_start(self, happened):
        if happened.data["dispatcher"] is total:
            with open("compilations", "a") as log:
                log.write("x")
    def on_end(self, happened): ...

event.register("numba:compile", Log())

@numba.njit(parallel=True)
def total(n):
    found = 0
    for i in numba.prange(n):
        found += i
    return found

def trial(case):
    import slow_import
    if case == "blas":
        return (np.ones((200, 200)) @ np.ones((200, 200)))[0, 0]
    return total(100)
"""


@pytest.mark.slow
def test_compiling_and_importing_happen_once_in_a_worker_and_threaded_code_survives():
    Path("slow_import.py").write_text("import time\ntime.sleep(0.3)")
    found = run(COMPILING, ["value", "wall_time"], ["numba", "blas"], "timeout = 20", trials=3)
    assert (found["numba"]["value"], found["blas"]["value"]) == ([4950] * 3, [200] * 3)
    assert max(found["numba"]["wall_time"]) < 0.3
    assert Path("compilations").read_text() == "xxx"  # also traced, and with bounds checked


@pytest.mark.slow
def test_a_compiled_function_is_looped_in_compiled_code():
    code = "import numba\n@numba.njit\ndef trial(rng, case):\n    return rng.random()"
    found = run(code, ["draw", "cpu_time"], [1])["1"]
    assert max(found["loops"]) > 100
    assert found["draw"] == run(SHORT, ["draw"], ["rng"])["rng"]["draw"]


def test_a_compiled_generator_is_consumed():
    code = (
        "import numba\n@numba.njit\ndef trial(case):\n    yield 1\n    raise ValueError('consumed')"
    )
    Path("code.py").write_text(code)
    text = 'program = "code.py:trial"\nindicators = ["cpu_time"]\ntrials = 1\n[fixed]\ncase = 1'
    assert "ValueError: consumed" in run_design(text).state().message


LEAVING = """
import os, subprocess, sys

def trial(case):
    if case == "daemon":
        start = "setsid sleep 61 >/dev/null 2>&1 & echo $!"
        return int(subprocess.run(start, shell=True, stdout=subprocess.PIPE).stdout)
    if os.fork() == 0:
        if case == "exit":
            sys.exit(0)
        return -1
    os.wait()
    return 7
"""


@pytest.mark.parametrize("timed", ["true", "false"])
def test_a_functions_own_processes_record_nothing_and_do_not_outlive_the_run(timed):
    found = run(LEAVING, ["value"], ["exit", "return", "daemon"], f"timed = {timed}")
    assert found["exit"]["value"] == found["return"]["value"] == [7, 7]
    daemons = [
        psutil.Process(p) for p in map(int, found["daemon"]["value"]) if psutil.pid_exists(p)
    ]
    _, alive = psutil.wait_procs(daemons, timeout=0)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
