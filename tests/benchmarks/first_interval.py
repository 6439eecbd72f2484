"""From `r` to the first interval of a freshly edited numba function, beside a plain script."""

import fcntl
import os
import re
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import psutil
from figures import Figure, cost_of
from support import TUIEXP

ROUNDS = 5
FUNCTION = """
import numpy as np
from numba import njit

@njit
def trial(rng, n):
    bins = np.zeros(n, np.int64)
    for _ in range({edit} * n):
        bins[rng.integers(0, n)] += 1
    return bins.max()
"""
DESIGN = """
program = "balls.py:trial"
indicators = ["fullest"]
trials = 200
factors.n = [100, 1000, 10000]
"""
SCRIPT = """
import numpy as np
from balls import trial

rng = np.random.default_rng()
for n in (100, 1000, 10000):
    values = [trial(rng, n) for _ in range(200)]
    print(n, np.mean(values), np.std(values))
"""
INTERVAL = re.compile(rb"\[-?\d[\d.]*, \d[\d.]*\]")


def read_until(terminal, pattern):
    seen = b""
    while not re.search(pattern, seen):
        assert select.select([terminal], [], [], 30)[0], f"{pattern} was never drawn: {seen}"
        seen += os.read(terminal, 65536)


def wait_until_idle(terminal, folder):
    """Until the interface, and all that it has started, have used no processor for a second."""

    def spent():
        own = psutil.process_iter(["cwd", "cpu_times"])
        return sum(sum(one.info["cpu_times"][:2]) for one in own if is_started(one))

    def is_started(process):
        return process.info["cwd"] == folder and process.pid != os.getpid()

    before = None
    while before is None or abs(spent() - before) > 0.05:
        before, end = spent(), time.monotonic() + 1
        while select.select([terminal], [], [], max(end - time.monotonic(), 0))[0]:
            os.read(terminal, 65536)


def measure():
    Path("balls.py").write_text(FUNCTION.format(edit=1))
    Path("balls.toml").write_text(DESIGN)
    Path("plain.py").write_text(SCRIPT)
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    env = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    intervals, scripts = [], []
    with subprocess.Popen([*TUIEXP, "balls.toml"], env=env, **streams) as interface:
        try:
            read_until(ours, b"600 trials")
            for edit in range(2, 2 + ROUNDS):
                wait_until_idle(ours, os.getcwd())
                Path("balls.py").write_text(FUNCTION.format(edit=edit))
                scripts.append(cost_of(sys.executable, "-B", "plain.py").wall)
                start = time.perf_counter()
                os.write(ours, b"r")
                read_until(ours, INTERVAL)
                intervals.append(time.perf_counter() - start)
                wait_until_idle(ours, os.getcwd())
                os.write(ours, b"1")
        finally:
            interface.kill()
    yield Figure(
        "from `r` to the first interval of a freshly edited numba function",
        min(intervals) / min(scripts),
        "times a plain script that compiles and runs it",
        at_most=0.5,
        detail=f"{min(intervals) * 1000:.0f} ms and {min(scripts) * 1000:.0f} ms, best of {ROUNDS}",
    )
