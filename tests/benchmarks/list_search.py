"""The list-search program beside the textbook one: in C, in plain Python and in numba."""

import bisect
import csv
import itertools
import math
import random
import subprocess
import time

import numba
import numpy as np
from compiler import compiled_c
from figures import Figure, cost_of, run_cost

N, RULES, LEVELS = 50, ("mtf", "transpose"), range(1, 1002, 100)
STUDY_TRIALS, UNPAIRED_TRIALS, C_TRIALS = 200_000, 2_000_000, 50_000
FEW_PAIRED, FEW_UNPAIRED = 50_000, 200_000
"""The trials of the short runs, which are enough that no pace is sampled for the planner."""
DESIGN = f"""
program = "list-search"
indicators = ["list_cost"]
seed = 1
[factors]
rule = {list(RULES)}
[fixed]
n = {N}
"""


def measure():
    textbook = compiled_c("list_search")
    run(100)  # Compiles the kernel.
    yield unpaired(textbook)

    levels = f"m={list(LEVELS)}"
    short = min(run(FEW_PAIRED, levels).wall for _ in range(3))
    ours = min(run(STUDY_TRIALS + FEW_PAIRED, levels).wall for _ in range(3)) - short
    points = list(itertools.product(RULES, LEVELS))
    theirs = sum(cost_of(textbook, rule, N, m, STUDY_TRIALS).wall for rule, m in points)
    work = f"the 22-point paired study, {STUDY_TRIALS:,} trials, without start-up, beside"
    detail = f"{ours:.2f} s against {theirs:.0f} s"
    yield Figure(f"{work} C on one core", theirs / ours, "times faster", 30, detail=detail)
    yield Figure(
        "its start-up", min(run(25, levels).wall for _ in range(3)), "s", detail="25 trials"
    )

    numba_point(True, N, 2, 1)
    for name, point, trials in (("plain Python", python_point, 200), ("numba", numba_point, 5000)):
        start = time.perf_counter()
        for rule, m in points:
            point(rule == "mtf", N, m, trials)
        theirs = (time.perf_counter() - start) * STUDY_TRIALS / trials
        detail = f"{theirs:,.0f} s, scaled from {trials:,} trials"
        yield Figure(f"the same study, beside {name}", theirs / ours, "times faster", detail=detail)


def unpaired(textbook):
    """Start-up is what a short run costs. The CPU time is that of the runner and its workers."""
    start_up = min(run(FEW_UNPAIRED, "paired=false").cpu for _ in range(3))
    whole = min(run(UNPAIRED_TRIALS, "paired=false").cpu for _ in range(3))
    ours = (whole - start_up) / (len(RULES) * (UNPAIRED_TRIALS - FEW_UNPAIRED))
    theirs = 0
    with open("run/summary.csv", newline="") as file:
        for row in csv.DictReader(file):
            command = [textbook, row["rule"], str(N), "1001", str(C_TRIALS)]
            theirs += min(cost_of(*command).cpu for _ in range(2)) / C_TRIALS / len(RULES)
            mean, variance = map(float, subprocess.check_output(command).split())
            assert abs(mean - float(row["mean"])) < 5 * math.sqrt(variance / C_TRIALS)
    work = "list search, n = 50, m = 1001, unpaired, CPU per trial with CSV, beside C"
    detail = f"{ours * 1e6:.2f} us against {theirs * 1e6:.1f} us, over both rules"
    return Figure(work, theirs / ours, "times faster", 30, detail=detail)


def run(trials, *settings):
    return run_cost(DESIGN, *(f"--set={setting}" for setting in (f"trials={trials}", *settings)))


def python_point(to_front, n, m, trials):
    cumulative = list(itertools.accumulate(1 / k for k in range(1, n + 1)))
    total = 0
    for _ in range(trials):
        order = random.sample(range(n), n)
        for _ in range(m - 1):
            i = order.index(bisect.bisect(cumulative, random.random() * cumulative[-1]))
            order.insert(0 if to_front else max(i - 1, 0), order.pop(i))
        total += sum(i / (key + 1) for i, key in enumerate(order, 1))
    return total / cumulative[-1] / trials


@numba.njit
def numba_point(to_front, n, m, trials):
    cumulative = np.cumsum(1 / np.arange(1, n + 1))
    total = 0.0
    for _ in range(trials):
        order = np.random.permutation(n)
        for _ in range(m - 1):
            key, i = np.searchsorted(cumulative, np.random.random() * cumulative[-1]), 0
            while order[i] != key:
                i += 1
            target = 0 if to_front else max(i - 1, 0)
            for j in range(i, target, -1):
                order[j] = order[j - 1]
            order[target] = key
        for i in range(n):
            total += (i + 1) / (order[i] + 1)
    return total / cumulative[-1] / trials
