"""How often the growth view names a wrong law, and how often the right one."""

from typing import NamedTuple

import numpy as np
from support import made_up

from tuiexp.analysis.views import Request, analyze

CURVES = {
    "n^2 + 1000 n": (lambda n: n * n + 1000 * n, "quadratic"),
    "n^1.2": (lambda n: n**1.2, "power law"),
    "a cache step": (lambda n: n * (1 if n <= 512 else 3), None),
}
"""Each cost with its law. None is right for the step."""


class Rates(NamedTuple):
    wrong: float
    """The share of runs that name some law, but not the true one."""
    power: float
    """The share that name the true law or, for the step, say that none fits."""
    alone: float
    """The share that name it and no other."""


def growth_errors(runs=2000, trials=25, noise=0.05, sizes="64..4096 x2", seed=1):
    """The `Rates` for each of CURVES. Each run is one curve of a design, with noise of its own."""
    rng = np.random.default_rng(seed)
    design = f'indicators = ["y"]\npaired = false\n[factors]\nrun = "1..{runs}"\nn = "{sizes}"'
    rates = {}
    for name, (cost, law) in CURVES.items():

        def simulate(run, n, cost=cost):
            return cost(n) * rng.normal(1, noise, trials)

        rows = analyze("growth", made_up(design, simulate), Request(along="n")).table.rows
        named = [{row["model"], *row["alike"].split(", ")} - {""} for row in rows]
        rates[name] = Rates(
            float(np.mean([law not in laws and laws != {None} for laws in named])),
            float(np.mean([law in laws for laws in named])),
            float(np.mean([laws == {law} for laws in named])),
        )
    return rates
