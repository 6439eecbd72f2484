"""How often the regression check fires between separate runs of real, unchanged code."""

import itertools
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
from figures import Figure, run_cost

from tuiexp.analysis.merge_runs import merge_trials
from tuiexp.analysis.views import analyze
from tuiexp.store.folder import open_run
from tuiexp.store.trials import load_trials

RUNS = 21
WORK = """
def work():
    return len({str(number): number for number in range(30_000)})
"""
DESIGNS = {
    "a function": 'program = "work.py:work"\nindicators = ["wall_time"]',
    "a command": 'command = "gzip -c data.txt"\nindicators = ["wall_time"]',
}


def timed(design):
    run_cost(design)
    trials = load_trials(open_run(Path("run")))
    shutil.rmtree("run")
    return trials


def slowed(trials, factor):
    columns = {"wall_time": factor * trials.rows.columns["wall_time"]}
    return replace(trials, rows=trials.rows.with_columns(columns))


def unmeasured(trials):
    """As an import is, without the machine's speed."""
    return replace(trials, state=replace(trials.state, reference_seconds=0.0))


def fired(runs, factor=1.0):
    pairs = itertools.permutations(runs, 2)
    merged = (merge_trials({"old": old, "new": slowed(new, factor)}) for old, new in pairs)
    return 100 * np.mean([analyze("compare", both).regression for both in merged])


def measure():
    Path("work.py").write_text(WORK)
    Path("data.txt").write_text(" ".join(map(str, np.random.default_rng(1).random(10_000))))
    by_round = [[timed(design) for design in DESIGNS.values()] for _ in range(RUNS)]
    detail = f"{RUNS * (RUNS - 1)} ordered pairs of {RUNS} runs"
    for name, runs in zip(DESIGNS, zip(*by_round, strict=True), strict=True):
        yield Figure(f"fires on {name}, unchanged", fired(runs), "%", None, 5, detail)
        without = list(map(unmeasured, runs))
        yield Figure("the same without the machine's speed", fired(without), "%", None, 5, detail)
        yield Figure("fires on times made 10% longer", fired(runs, 1.1), "%", detail=detail)
