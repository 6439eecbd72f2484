"""`tuiexp race` beside timeit and hyperfine, each with its defaults."""

import json
import shutil
import sys
from pathlib import Path
from statistics import median

from figures import Figure, cost_of
from support import TUIEXP

import tuiexp

COMMANDS = "sleep 0.01", "sleep 0.02"
FUNCTIONS = """
def listed():
    return sum([k * k for k in range(30)])

def generated():
    return sum(k * k for k in range(30))
"""
REPEATS = 7


def ours():
    shutil.rmtree("run", ignore_errors=True)
    cost = cost_of(*TUIEXP, "race", *COMMANDS, "--out", "run")
    (row,) = tuiexp.load("run").analyze("compare").table.iter_rows(named=True)
    return cost.wall, 1 / row["ratio"], row["verdict"] == "lower"


def theirs():
    cost = cost_of("hyperfine", *COMMANDS, "--export-json", "times.json")
    fast, slow = json.loads(Path("times.json").read_text())["results"]
    return cost.wall, slow["mean"] / fast["mean"]


def against_timeit():
    Path("short.py").write_text(FUNCTIONS)

    def turn():
        shutil.rmtree("run", ignore_errors=True)
        own = cost_of(*TUIEXP, "race", "short.py:listed", "short.py:generated", "--out", "run")
        timeit = sys.executable, "-m", "timeit", "-s", "import short"
        others = (cost_of(*timeit, f"short.{name}()") for name in ("listed", "generated"))
        return own.wall, sum(cost.wall for cost in others)

    own, other = map(median, zip(*(turn() for _ in range(REPEATS)), strict=True))
    detail = f"{own:.2f} s and {other:.2f} s, medians of {REPEATS}"
    work = "racing two microsecond functions"
    yield Figure(work, own / other, "of the time of two timeit commands", None, 0.25, detail)


def measure():
    yield from against_timeit()
    if not shutil.which("hyperfine"):
        return
    ours()  # so that the libraries are in the page cache
    pairs = [(*ours(), *theirs()) for _ in range(REPEATS)]
    seconds, ratios, decided, their_seconds, their_ratios = zip(*pairs, strict=True)
    own, other = median(seconds), median(their_seconds)
    detail = f"{own:.2f} s and {other:.2f} s, medians of {REPEATS}"
    yield Figure("racing 10 and 20 ms", own / other, "of hyperfine's time", None, 0.2, detail)
    own, other = median(ratios), median(their_ratios)
    detail = f"ratios of {own:.3f} and {other:.3f}"
    yield Figure("its ratio, off hyperfine's", 100 * abs(own / other - 1), "%", None, 5, detail)
    yield Figure("races decided", sum(decided), f"of {REPEATS}", REPEATS)
