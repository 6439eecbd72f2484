"""The default form of each general view, as a whole command, on runs of up to 10 million rows."""

import shutil
from pathlib import Path

from figures import Figure, cost_of
from support import TUIEXP

from tuiexp.analysis.views import VIEWS

SPECIAL_VIEWS = ("anytime", "revisions", "tradeoff", "tuning", "hypotheses")
"""These need traces, git revisions, two aims, a search or a claim."""
GENERAL_VIEWS = [view for view in VIEWS if view not in SPECIAL_VIEWS]
DESIGN = """program = "list-search"
indicators = ["list_cost", "request_cost"]
trials = {trials}
seed = 1
[factors]
rule = ["mtf", "transpose"]
m = "{step}..{last} step {step}"
[fixed]
n = 50
"""


def costs(rows, points):
    step = max(2000 // points, 1)
    design = DESIGN.format(trials=rows // points, step=step, last=step * points // 2)
    Path("design.toml").write_text(design)
    cost_of(*TUIEXP, "run", "design.toml", "--out", "run")
    found = {view: cost_of(*TUIEXP, "analyze", view, "run") for view in GENERAL_VIEWS}
    shutil.rmtree("run")
    return found


def worst(work, values, unit, limit):
    each = ", ".join(f"{view} {value:.1f}" for view, value in values.items())
    return Figure(work, max(values.values()), unit, at_most=limit, detail=each)


def measure():
    costs(1000, 20)  # fills the caches of bytecode and machine code
    for few, many in ((20, 20), (1000, 10_000)):
        small, large = costs(10**6, few), costs(10**7, many)
        seconds = {view: cost.wall for view, cost in small.items()}
        yield worst(f"slowest view, 1 million rows at {few:,} points", seconds, "s", 2)
        size = f"10 million rows at {many:,} points"
        yield worst(f"slowest view, {size}", {v: c.wall for v, c in large.items()}, "s", 20)
        yield worst(f"largest view, {size}", {v: c.memory / 1e9 for v, c in large.items()}, "GB", 3)
        ratios = {view: large[view].cpu / small[view].cpu for view in GENERAL_VIEWS}
        yield worst(f"CPU time of {size}, over that of the smaller run", ratios, "times", 12)
    seconds = {view: cost.wall for view, cost in costs(10**6, 10_000).items()}
    yield worst("slowest view, 1 million rows at 10,000 points", seconds, "s", 2)
