"""The regression gate on a CPU-bound C program: with a slowdown of 10%, and unchanged."""

import os
import shutil
import time
from pathlib import Path

from figures import Figure
from git_repository import MAKEFILE, SPIN, commit
from support import tuiexp

RUNS = int(os.environ.get("TUIEXP_BENCHMARK_RUNS", "20"))
STEPS = 10_000_000
GATE = "race", "./bench", "--revisions", "main,.", "--setup", "make", "--fail-on-regression"


def statuses(steps):
    # Without any edit, the check would be refused as one of a commit against itself.
    Path("bench.c").write_text(f"/* edited */{SPIN % steps}")
    start, found = time.monotonic(), []
    for _ in range(RUNS):
        shutil.rmtree("results", ignore_errors=True)
        found.append(tuiexp(*GATE).returncode)
    return found, f"{(time.monotonic() - start) / RUNS:.1f} s a run"


def measure():
    os.environ["XDG_CACHE_HOME"] = str(Path("cache").resolve())
    Path("project").mkdir()
    os.chdir("project")
    commit("Begin", {"Makefile": MAKEFILE, "bench.c": SPIN % STEPS})
    unit = f"of {RUNS}"
    slower, detail = statuses(STEPS * 11 // 10)
    yield Figure("the gate fails 10% more work", slower.count(1), unit, 0.95 * RUNS, None, detail)
    same, detail = statuses(STEPS)
    yield Figure("it passes unchanged code", same.count(0), unit, 0.9 * RUNS, None, detail)
    yield Figure("it fails unchanged code", same.count(1), unit, None, 0.05 * RUNS)
