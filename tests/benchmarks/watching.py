"""What watching costs the machine, and how soon the screen answers, in a terminal of 80x24."""

import os
import pty
import select
import shutil
import statistics
import termios
import time
from pathlib import Path

import psutil
from figures import Figure
from support import TUIEXP, tuiexp, wait_for

from tuiexp.analysis.views import VIEWS
from tuiexp.store.folder import Run, find_runs

DOWN, RIGHT, LEFT = "\x1b[B", "\x1b[C", "\x1b[D"
PLOTTED = "mean and 95% CI"
CODE = """
import numba

@numba.njit
def trial(rng, rule, n):
    return rule + n + sum([rng.normal() for _ in range(300)])
"""
MANY_POINTS = """
program = "code.py:trial"
indicators = ["cost"]
trials = 100000
factors = { rule = "1..4", n = "1..2500" }
"""


class Watcher:
    """The interface on a bare pseudo-terminal, whose bytes can be counted and timed."""

    def __init__(self, *target):
        self._end, screen = pty.openpty()
        termios.tcsetwinsize(screen, (24, 80))
        settings = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "COLUMNS": "80", "LINES": "24"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), screen)
        self._process = psutil.Popen([*TUIEXP, *target], env=os.environ | settings, **streams)
        os.close(screen)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._end)
        self._process.wait()

    def answer(self, key, text):
        """Seconds from the key until the text is sent."""
        self.during(0)
        start, seen = time.perf_counter(), b""
        os.write(self._end, key.encode())
        while text.encode() not in seen:
            assert select.select([self._end], [], [], 120)[0], f"no {text} after {seen[-2000:]}"
            seen += os.read(self._end, 1 << 16)
        return time.perf_counter() - start

    def during(self, seconds):
        """The bytes sent, and the processor time used, in this time."""
        sent, before, end = 0, self.cpu(), time.monotonic() + seconds
        while select.select([self._end], [], [], max(end - time.monotonic(), 0))[0]:
            sent += len(os.read(self._end, 1 << 16))
        return sent, self.cpu() - before

    def cpu(self):
        return sum(self._process.cpu_times()[:2])


def finish(*arguments):
    assert tuiexp("run", *arguments).returncode == 0


def stop(run):
    assert tuiexp("stop", run.path).returncode == 0
    wait_for(lambda: not run.state().live)


def key_figure(work, delays):
    detail = f"the slowest of {len(delays)}; median {1000 * statistics.median(delays):.0f} ms"
    return Figure(work, 1000 * max(delays), "ms", at_most=50, detail=detail)


def costs(watcher, work, seconds=10):
    watcher.during(3)
    sent, cpu = watcher.during(seconds)
    yield Figure(f"{work}: processor", 100 * cpu / seconds, "% of a core", at_most=10)
    yield Figure(f"{work}: output", sent / seconds / 1000, "kB/s", at_most=20)


def first_interval():
    finish("mtf-vs-transpose", "--out", "compiled", "--set", "trials=30")
    delays = []
    for _ in range(3):
        for run in find_runs():
            shutil.rmtree(run.path)  # or the form would offer to reuse it
        with Watcher("mtf-vs-transpose") as watcher:
            watcher.answer("", "list-search")
            watcher.during(1)
            delays.append(watcher.answer("r", PLOTTED))
        wait_for(lambda: not any(run.state().live for run in find_runs()))
    work = "from r to the first plotted interval"
    yield Figure(work, statistics.median(delays), "s", at_most=2, detail="the median of 3")


def watching():
    finish("long-list", "--out", "long", "--set", "trials=1000000", "--detach")
    try:
        with Watcher("long") as watcher:
            watcher.answer("", PLOTTED)
            yield from costs(watcher, "watching a run")
            stop(Run(Path("long")))
            watcher.during(3)
            sent, cpu = watcher.during(5)
    finally:
        tuiexp("stop", "long")
    yield Figure("a still screen", sent / 5, "B/s", at_most=0, detail=f"{20 * cpu:.1f}% of a core")


def many_points():
    Path("code.py").write_text(CODE)
    Path("many.toml").write_text(MANY_POINTS)
    finish("many.toml", "--out", "many", "--jobs", 1, "--detach")
    try:
        with Watcher("many") as watcher:
            watcher.answer("", PLOTTED)
            yield from costs(watcher, "watching 10,000 design points")
            delays = []
            for _ in range(4):
                for row in range(2, 12):
                    delays.append(watcher.answer(DOWN, f"row {row} of"))
                    watcher.during(0.1)
                watcher.answer("\x1b[H", "row 1 of")
                for _ in range(3):
                    delays.append(watcher.answer("p", "variances"))
                    watcher.during(0.5)
                for _ in range(3):
                    delays.append(watcher.answer("P", "variances"))
                    watcher.during(0.5)
                watcher.answer(DOWN + "\x1b[H", "row 1 of")
    finally:
        tuiexp("stop", "many")
    yield key_figure("keys, while 10,000 design points run", delays)


def many_rows():
    finish("mtf-vs-transpose", "--out", "large", "--set", "trials=455000")
    delays = []
    with Watcher("large") as watcher:
        watcher.answer("", PLOTTED)
        watcher.answer("3", "Reading the trials")
        for _ in list(VIEWS)[1:]:
            delays.append(watcher.answer(RIGHT, "──"))
            for _ in range(10):
                if watcher.during(0.2)[1] > 0.03:  # the view is still being computed
                    delays += [watcher.answer(key, "──") for key in (LEFT, RIGHT)]
            while watcher.during(0.2)[1] > 0.03:
                pass
    yield key_figure("keys, while each view of 10 million rows is computed", delays)


def measure():
    for part in (first_interval, watching, many_points, many_rows):
        yield from part()
