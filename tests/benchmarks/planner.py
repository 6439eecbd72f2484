"""The planner's estimate of a run's time after a short pilot, beside the time that it takes."""

from figures import Figure, cost_of
from support import TUIEXP

import tuiexp

PILOTS = {
    "first-attempt": 25,
    "mtf-vs-transpose": 25,
    "variance-control": 25,
    "annealing": 5,
    "coloring-inputs": 3,
    "probing": 5,
    "starter": 5,
    "gzip-levels": 3,
}
"""Examples of every kind of program, with the trials of each one's pilot."""
PLANNED_SECONDS = 8


def run(example, trials, folder):
    return cost_of(*TUIEXP, "run", example, f"--set=trials={trials}", "--out", folder).wall


def measure():
    for example, trials in PILOTS.items():
        run(example, trials, f"{example}-compiled")
        run(example, trials, f"{example}-pilot")
        plan = tuiexp.load(f"{example}-pilot").analyze("plan", precision="1%").table.drop_nans()
        row = plan.drop_nulls("seconds").row(0, named=True)
        round_seconds = row["seconds"] / row["trials_needed"]
        planned = max(round(PLANNED_SECONDS / round_seconds), 1)
        estimate, real = planned * round_seconds, run(example, planned, f"{example}-whole")
        yield Figure(
            f"the planner's time for `{example}`, after {trials} rounds",
            estimate / real,
            "times the real time",
            at_least=0.5,
            at_most=2,
            detail=f"{estimate:.1f} s against {real:.1f} s, for {planned:,} rounds",
        )
