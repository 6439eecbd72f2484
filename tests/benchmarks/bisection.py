"""`tuiexp bisect` on a CPU-bound C program, with a step of 10% among 30 commits."""

import os
import random
import time
from pathlib import Path

from figures import Figure
from git_repository import MAKEFILE, SPIN, commit
from support import tuiexp

RUNS = int(os.environ.get("TUIEXP_BENCHMARK_RUNS", "20"))
STEPS, COMMITS = 8_000_000, 30


def measure():
    os.environ["XDG_CACHE_HOME"] = str(Path("cache").resolve())
    Path("project").mkdir()
    os.chdir("project")
    # Each run takes a range of this history in which the step lies at another place.
    hashes = []
    for number in range(2 * COMMITS):
        steps = STEPS if number < COMMITS else STEPS * 11 // 10
        files = {"Makefile": MAKEFILE, "bench.c": f"/* {number} */{SPIN % steps}"}
        hashes.append(commit(f"Change {number}", files))
    start, found = time.monotonic(), 0
    for good in random.Random(1).sample(range(COMMITS), RUNS):
        span = f"{hashes[good]}..{hashes[good + COMMITS]}"
        lines = tuiexp("bisect", span, "./bench", "--setup", "make").stdout.splitlines()
        found += bool(lines) and lines[-1].startswith(hashes[COMMITS])
    detail = f"{(time.monotonic() - start) / RUNS:.1f} s a run"
    yield Figure("bisect finds a 10% step", found, f"of {RUNS}", 0.95 * RUNS, None, detail)
