"""A small study of a numba function through `tuiexp run`, beside a plain script."""

import statistics
import sys
from pathlib import Path

from figures import Figure, cost_of, run_cost

TURNS, TRIALS, SIZES = 7, 2000, [8, 16, 32, 64, 128, 256, 512]
FUNCTIONS = {
    "balls into bins": """
def trial(rng, n):
    bins = np.zeros(n, np.int64)
    for _ in range(n):
        bins[rng.integers(0, n)] += 1
    return bins.max()
""",
    "a random walk": """
def trial(rng, n):
    place = 0
    for _ in range(n):
        place += 1 if rng.random() < 0.5 else -1
    return abs(place)
""",
    "insertion sort": """
def trial(rng, n):
    keys, comparisons = rng.random(n), 0
    for end in range(1, n):
        key, place = keys[end], end
        while place and keys[place - 1] > key:
            keys[place] = keys[place - 1]
            place, comparisons = place - 1, comparisons + 1
        keys[place] = key
    return comparisons
""",
}
DESIGN = f'program = "study.py:trial"\nindicators = ["y"]\ntrials = {TRIALS}\nfactors.n = {SIZES}'
SCRIPT = f"""
import numpy as np
from study import trial

rng = np.random.default_rng()
for n in {SIZES}:
    values = [trial(rng, n) for _ in range({TRIALS})]
    print(n, np.mean(values), np.std(values))
"""


def measure():
    Path("plain.py").write_text(SCRIPT)
    for name, function in FUNCTIONS.items():
        Path("study.py").write_text(f"import numpy as np\nfrom numba import njit\n@njit{function}")
        turns = [
            (run_cost(DESIGN).wall, cost_of(sys.executable, "-B", "plain.py").wall)
            for _ in range(TURNS)
        ]
        ours, plain = map(statistics.median, zip(*turns, strict=True))
        work = f"`tuiexp run` on {name}, {len(SIZES)} points of {TRIALS:,} trials"
        unit = "times a plain script that compiles and runs it"
        yield Figure(work, ours / plain, unit, at_most=1.3, detail=f"{ours:.2f} s; {plain:.2f} s")
