"""Short calls beside timeit, and what isolating each trial costs."""

import json
import re
import statistics
import subprocess
import sys
import timeit
from pathlib import Path

from figures import Figure, cost_of, python_with, run_cost
from overhead import marginal, ours
from support import ROOT, TUIEXP, csv_rows

CALLS = """
import bisect, collections, heapq, json, math, random, re, zlib

TABLE, KEYS = dict.fromkeys(range(1000)), list(range(1000))
WORDS = [str(i * 7919 % 1000) for i in range(1000)]
TEXT = " ".join(WORDS)
DATA, PATTERN, DOCUMENT = TEXT.encode(), re.compile(r"9\\\\d9 1"), json.dumps(KEYS[:100])
HEAP, SORTED, STEP = list(range(20_000)), list(range(20_000)), [0]
QUEUE, COUNTS = collections.deque(range(100)), collections.Counter()

def nothing(): pass
def in_dict(k=50): return k in TABLE
def in_short_list(k=10): return k in KEYS
def in_list(k=100): return k in KEYS
def joined(): return ",".join(WORDS)
def squares(): return [k * k for k in KEYS]
def in_order(): return sorted(WORDS)
def formatted(): return f"{STEP[0]:>10,} {math.pi:.3f}"
def searched(): return PATTERN.search(TEXT)
def parsed(): return json.loads(DOCUMENT)
def checksum(): return zlib.crc32(DATA)
def compressed(): return zlib.compress(DATA)
def factorial(): return math.factorial(5000)
def drawn(): return random.random()
def rotated(): QUEUE.append(QUEUE.popleft())
def counted(): COUNTS["key"] += 1

def heap():
    STEP[0] += 7919
    heapq.heappush(HEAP, STEP[0] % 20_000)
    heapq.heappop(HEAP)

def insort():
    bisect.insort(SORTED, 5000)
    del SORTED[5000]
"""
LIBRARY_CALLS = """
import numpy as np, orjson, pandas as pd

rng = np.random.default_rng(0)
FRAME = pd.DataFrame({"key": rng.integers(0, 100, 20_000), "value": rng.random(20_000)})
VALUES, RECORD = rng.random(1000), {str(k): [k, k / 2] for k in range(100)}

def groupby(): return FRAME.groupby("key")["value"].sum()
def bincount(): return np.bincount(FRAME["key"].to_numpy(), FRAME["value"].to_numpy())
def filtered(): return FRAME[FRAME["key"] < 10]
def total(): return VALUES.sum()
def dumped(): return orjson.dumps(RECORD)
"""
TIMEIT = """
import importlib, json, sys, timeit

def seconds(function):
    timer = timeit.Timer(function)
    loops = max(int(0.002 / (timer.timeit(10) / 10)), 2)
    return [seconds / loops for seconds in timer.repeat(20, loops)]

module = importlib.import_module(sys.argv[1])
print(json.dumps({name: seconds(getattr(module, name)) for name in sys.argv[2:]}))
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
SETUP = "import heapq, math; x = 2.0; items = list(range(100)); table = dict.fromkeys(items)"
STATEMENTS = [
    *("pass", "x * x", "table[50]", "math.sqrt(x)", "sum(items)", "[n + 1 for n in items]"),
    "heapq.heappush(items, 0); heapq.heappop(items)",
]
TIMED = 'program = "{}"\nindicators = ["wall_time"]\n'
TURNS = 5
"""The two take turns, so that a change in the machine's speed meets both."""


def beside_timeit(module, source, python):
    """Each function of the source, by the medians of tuiexp's and of timeit's times."""
    Path(f"{module}.py").write_text(source)
    names = re.findall(r"^def (\w+)", source, re.MULTILINE)
    rivals = "\n".join(f'{name} = "{module}.py:{name}"' for name in names)
    design = f'indicators = ["wall_time"]\ntrials = 10\npython = "{python}"\n[factors.program]\n'
    measured, reference = ({name: [] for name in names} for _ in range(2))
    for _ in range(TURNS):
        run_cost(design + rivals)
        for row in csv_rows("run/trials.csv"):
            measured[row["program"]].append(float(row["wall_time"]))
        printed = subprocess.check_output([python, "-c", TIMEIT, module, *names])
        for name, times in json.loads(printed).items():
            reference[name] += times
    yield from compared(measured, reference)


def compared(measured, reference):
    for name in measured:
        mine, theirs = (statistics.median(times[name]) * 1e9 for times in (measured, reference))
        apart, allowed = 100 * abs(mine / theirs - 1), round(max(10, 100 * 10 / theirs))
        detail = f"{mine:,.0f} ns; {theirs:,.0f} ns"
        yield Figure(f"`{name}`, against timeit", apart, "% apart", at_most=allowed, detail=detail)


def statements():
    design = f'indicators = ["wall_time"]\ntrials = 10\nsetup = "{SETUP}"\n'
    measured, reference = ({code: [] for code in STATEMENTS} for _ in range(2))
    for _ in range(TURNS):
        run_cost(f"{design}factors.code = {json.dumps(STATEMENTS)}")
        for row in csv_rows("run/trials.csv"):
            measured[row["code"]].append(float(row["wall_time"]))
        for code in STATEMENTS:
            timer = timeit.Timer(code, SETUP)
            loops = max(int(0.002 / (timer.timeit(1000) / 1000)), 2)
            reference[code] += [seconds / loops for seconds in timer.repeat(20, loops)]
    yield from compared(measured, reference)


def short_calls():
    yield from statements()
    yield from beside_timeit("short", CALLS, sys.executable)
    yield from beside_timeit("libraries", LIBRARY_CALLS, python_with("calls", "pandas", "orjson"))


def isolation_costs():
    Path("compiling.py").write_text(COUNTING_COMPILATIONS)
    for file, loaded in (("short.py", "no library"), ("compiling.py", "numba")):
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
    yield from short_calls()
    yield from isolation_costs()
    starter = cost_of(*TUIEXP, "run", ROOT / "designs/starter.toml", "--out", "starter")
    yield Figure("the starter design, from command to summary", starter.wall, "s", at_most=10)
