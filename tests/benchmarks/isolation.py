"""How often identical copies are told apart, and how often a true gap of 10% is found.

Each copy has code and data of its own. ISOLATION_RUNS and ISOLATION_KINDS shorten the benchmark.
"""

import os
import shutil
from pathlib import Path

from compiler import compiled_c
from figures import Figure, run_cost

import tuiexp

RUNS = int(os.environ.get("ISOLATION_RUNS", "20"))
KINDS = os.environ.get("ISOLATION_KINDS", "Python NumPy numba binary").split()
COPIES = {
    "Python": """
TABLE_{copy} = {{i * 7919: i for i in range(3300)}}
KEYS_{copy} = [i * 7919 * 7 % (3000 * 7919) for i in range(300 * {tenths})]

def run_{copy}():
    table, total = TABLE_{copy}, 0
    for key in KEYS_{copy}:
        total += table[key]
""",
    "NumPy": """
import numpy as np
ARRAY_{copy} = np.random.default_rng(1).random((256, 256))

def run_{copy}():
    for _ in range({tenths}):
        ARRAY_{copy}.T.copy()
""",
    "numba": """
import numba, numpy as np
ARRAY_{copy} = np.random.default_rng(1).random(10_000)

@numba.njit(cache=True)
def total_{copy}(values, sweeps):
    total = 0.0
    for _ in range(sweeps):
        for value in values:
            total += value * value
    return total

def run_{copy}():
    total_{copy}(ARRAY_{copy}, {tenths})
""",
}
TRIAL = "\nRUNS = {'a': run_a, 'b': run_b}\n\ndef trial(copy):\n    RUNS[copy]()\n"
STEPS = 400_000
"""In a tenth of the binary's work. Starting it takes time too, so its gap is a little smaller."""


def design(kind, tenths):
    """Copy a does ten tenths of the work, and copy b does `tenths`."""
    work = {"a": 10, "b": tenths}
    if kind == "binary":
        for copy in work:
            shutil.copy(compiled_c("isolation"), copy)
        commands = [f"./{copy} {STEPS * share}" for copy, share in work.items()]
        return f'indicators = ["wall_time"]\n[factors]\ncommand = {commands}'
    copies = (COPIES[kind].format(copy=copy, tenths=share) for copy, share in work.items())
    Path("copies.py").write_text("".join(copies) + TRIAL)
    return 'program = "copies.py:trial"\nindicators = ["cpu_time"]\n[factors]\ncopy = ["a", "b"]'


def comparisons(kind, tenths, rounds):
    """The compare view's row for each of the runs."""
    text = f"trials = {rounds}\n{design(kind, tenths)}"
    for _ in range(RUNS):
        run_cost(text)
        yield tuiexp.load("run").analyze("compare").table.row(0, named=True)


def share(work, rows, counted, **target):
    rows = list(rows)
    count = sum(row["verdict"] in counted for row in rows)
    ratios = sorted(row["ratio"] for row in rows)
    detail = f"{count} of {RUNS} runs; a takes {ratios[0]:.3f} to {ratios[-1]:.3f} of b's time"
    return Figure(work, 100 * count / RUNS, "% of runs", detail=detail, **target)


def measure():
    for kind in KINDS:
        for rounds in (25, 500):
            work = f"identical copies ({kind}), {rounds} rounds: a winner is named"
            yield share(work, comparisons(kind, 10, rounds), ("lower", "higher"), at_most=5)
        work = f"10% more work ({kind}), 500 rounds: the gap is found"
        yield share(work, comparisons(kind, 11, 500), ("lower",), at_least=80)
