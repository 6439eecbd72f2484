"""The default form of every view on a small run, as a whole command, beside its two libraries."""

import sys
from statistics import median

from figures import Figure, cost_of
from git_repository import commit
from support import TUIEXP

from tuiexp.analysis.views import VIEWS

CLAIMS = '[{expect = "crossover(mtf, transpose) in 400..500"}]'
RUNS = {
    "searches": ("run", "mtf-vs-transpose", "--set=trials=100", f"--set=hypotheses={CLAIMS}"),
    "traces": ("run", "coloring-anytime", "--set=trials=10"),
    "instances": ("run", "coloring-inputs", "--set=trials=3"),
    "tuned": ("run", "annealing-tuning", "--set=budget=200", "--set=steps=200"),
    "commits": ("race", "sh work.sh", "--revisions=HEAD~3..HEAD", "--runs=10"),
}
RUN_OF = {
    "anytime": "traces",
    "tradeoff": "traces",
    "suite": "instances",
    "tuning": "tuned",
    "revisions": "commits",
}
REPEATS = 7


def make_runs():
    for number in range(4):
        commit(f"Change {number}", {"work.sh": f"echo {number}"})
    for name, words in RUNS.items():
        cost_of(*TUIEXP, *words, "--out", name)


def ratios(repeats=REPEATS):
    """Each view takes turns with the libraries, so that a change of speed meets both."""
    for view in VIEWS:
        commands = (
            (*TUIEXP, "analyze", view, RUN_OF.get(view, "searches")),
            (sys.executable, "-c", "import numpy, polars"),
        )
        turns = [[cost_of(*command).wall for command in commands] for _ in range(repeats)]
        own, bare = map(median, zip(*turns, strict=True))
        detail = f"{own * 1e3:.0f} ms and {bare * 1e3:.0f} ms, medians of {repeats}"
        yield Figure(view, own / bare, "times importing numpy and polars", None, 1.5, detail)


def measure():
    make_runs()
    yield from ratios()
