"""Short calls beside timeit, and what isolating each trial costs."""

import runpy
import statistics
import timeit
from pathlib import Path

from figures import Figure, cost_of, run_cost
from overhead import marginal, ours
from support import ROOT, TUIEXP, csv_rows

CALLS = """
TABLE, KEYS = dict.fromkeys(range(1000)), list(range(1000))
WORDS = [str(i * 7919 % 1000) for i in range(1000)]

def nothing():
    pass

def in_dict(k=50):
    return k in TABLE

def in_short_list(k=10):
    return k in KEYS

def in_list(k=100):
    return k in KEYS

def joined():
    return ",".join(WORDS)

def squares():
    return [k * k for k in KEYS]

def in_order():
    return sorted(WORDS)
"""
COUNTING_COMPILATIONS = """
import numba
from numba.core import event

class Log(event.Listener):
    def on_start(self, happened):
        if happened.data["dispatcher"] is kernel:
            with open("compilations", "a") as log:
                log.write("x")

    def on_end(self, happened):
        pass

event.register("numba:compile", Log())

@numba.njit
def kernel(n):
    return n * n

def nothing(n=1):
    kernel(n)
"""
TIMED = 'program = "{}"\nindicators = ["wall_time"]\n'
TURNS = 5
"""The two take turns, so that a change in the machine's speed meets both."""


def timeit_seconds(function):
    timer = timeit.Timer(function)
    loops = max(int(0.002 / (timer.timeit(100) / 100)), 1)
    return [seconds / loops for seconds in timer.repeat(25, loops)]


def short_calls():
    for name, function in runpy.run_path("short.py").items():
        if not callable(function):
            continue
        measured, reference = [], []
        for _ in range(TURNS):
            run_cost(TIMED.format(f"short.py:{name}"))
            measured += [float(row["wall_time"]) for row in csv_rows("run/trials.csv")]
            reference += timeit_seconds(function)
        mine, theirs = (statistics.median(times) * 1e9 for times in (measured, reference))
        allowed = max(10, 100 * 10 / theirs)
        detail = f"{mine:,.0f} ns; {theirs:,.0f} ns"
        apart = 100 * abs(mine / theirs - 1)
        yield Figure(
            f"`{name}`, against timeit", apart, "% apart", at_most=round(allowed), detail=detail
        )


def isolation_costs():
    Path("compiling.py").write_text(COUNTING_COMPILATIONS)
    for file, loaded in (("short.py", "NumPy"), ("compiling.py", "numba")):
        design = TIMED.format(f"{file}:nothing") + "loops = 1\n"
        isolated, _ = marginal(ours(design), 500)
        shared, _ = marginal(ours(f"{design}keep_state = true"), 500)
        detail = f"{isolated * 1e3:.2f} ms a trial; {shared * 1e3:.2f} ms with keep_state"
        work = f"isolating a trial, with {loaded} loaded"
        yield Figure(work, (isolated - shared) * 1e3, "ms", at_most=10, detail=detail)

    Path("compilations").unlink()
    run_cost(TIMED.format("compiling.py:nothing") + "[factors]\nn = [1, 2, 3]")
    compilations = len(Path("compilations").read_text())
    yield Figure("compiling a numba function, in 75 trials", compilations, "times", at_most=1)


def measure():
    Path("short.py").write_text(CALLS)
    yield from short_calls()
    yield from isolation_costs()
    starter = cost_of(*TUIEXP, "run", ROOT / "designs/starter.toml", "--out", "starter")
    yield Figure("the starter design, from command to summary", starter.wall, "s", at_most=10)
