"""How often a verdict over instances is false, with 2, 5 and 20 rivals, or given rightly."""

import solver_traps as traps
from errors import rate

RIVALS = (2, 5, 20)


def measure():
    for rivals in RIVALS:
        equal = f"{rivals} equal solvers"
        for instances in (10, 30, 200):
            work = f"any verdict among {equal} on {instances} instances"
            runs = 300 if rivals * instances > 1000 else 1000
            yield rate(work, traps.any_verdict, runs, rivals, instances, at_most=5)
        for score in ("geomean", "solved", "rank"):
            work = f"the same on 30 instances, by {score}"
            runs = 300 if (rivals, score) == (20, "rank") else 1000
            yield rate(work, traps.any_verdict, runs, rivals, 30, score, at_most=5)
        work = f"any verdict among {equal}, at any of 18 looks"
        yield rate(work, traps.any_verdict_while_watching, 200, rivals, at_most=5)
        work = f"any of {equal} dropped by stop.best"
        yield rate(work, traps.any_equal_rival_dropped, 100, rivals, at_most=5)
    yield rate("a 15% gain found on 30 instances", traps.small_gain_found, 1000, at_least=97)
    work = "the steady solver named over a fast one that hangs"
    yield rate(work, traps.steady_solver_named, 300, at_least=100)
