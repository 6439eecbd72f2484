"""How often a prediction at 8 times the largest size is given, and how often it is wrong."""

from typing import NamedTuple

import numpy as np
from support import made_up

from tuiexp.analysis.views import Request, analyze

COSTS = {
    "a constant": lambda n: 5.0 + 0 * n,
    "log n": lambda n: 3 + np.log2(n),
    "n": lambda n: n,
    "n log n": lambda n: n * np.log2(n),
    "n^2 + 1000 n": lambda n: n * n + 1000 * n,
    "n^2 after a start-up": lambda n: 1e6 + n * n,
    "n^2.807": lambda n: n**2.807,
    "n^2.5 after a start-up": lambda n: 1e7 + n**2.5,
    "2 + 1.001^n": lambda n: 2 + 1.001**n,
    "n log^2 n": lambda n: n * np.log2(n) ** 2,
    "n^2 log n": lambda n: n * n * np.log2(n),
    "n^3 + 1000 n^2": lambda n: n**3 + 1000 * n * n,
    # No model of the view has these forms.
    "n log log n": lambda n: n * np.log2(np.log2(n)),
    "n^1.5 log n": lambda n: n**1.5 * np.log2(n),
    "n^2 / log n": lambda n: n * n / np.log2(n),
    "n^2 + 100 n log n": lambda n: n * n + 100 * n * np.log2(n),
    "a cache step": lambda n: n * np.where(n <= 512, 1, 2),
}
STUDIES = {
    "7 sizes, 25 trials, 5% noise": ("64..4096 x2", 25, 0.05, 0),
    "5 sizes, 5 trials, 10% noise": ("256..4096 x2", 5, 0.1, 0),
    "9 sizes, 1 trial, 3% noise": ("16..4096 x2", 1, 0.03, 0),
    "8 even sizes, 1 trial, 3% noise": ("512..4096 step 512", 1, 0.03, 0),
    "9 sizes, precise, each off by 2%": ("16..4096 x2", 10, 0.002, 0.02),
}
"""The sizes, the trials, the noise of a trial, and an error that all trials of a size share."""
TARGET = 8 * 4096


class Rates(NamedTuple):
    given: float
    """The share of runs with a prediction."""
    missed: float
    """The share of runs with a prediction whose interval misses the truth."""
    width: float
    """The median ratio of the ends of the intervals."""


def prediction_rates(cost, study, runs=1000, seed=1, indicator="seconds"):
    """Each run is one curve of a design, with noise of its own."""
    sizes, trials, noise, offset = study
    rng = np.random.default_rng(seed)
    design = f'indicators = ["{indicator}"]\npaired = false\n'
    design += f'[factors]\nrun = "1..{runs}"\nn = "{sizes}"'

    def simulate(run, n):
        spread = rng.lognormal(-(noise**2) / 2, noise, trials)
        return cost(float(n)) * rng.lognormal(0, offset) * spread

    request = Request.of(along="n", predict=TARGET)
    rows = analyze("growth", made_up(design, simulate), request).table.rows
    low, high = np.array([(r["prediction_low"], r["prediction_high"]) for r in rows], float).T
    given, truth = np.isfinite(low), cost(float(TARGET))
    width = np.median(high[given] / low[given]) if given.any() else np.nan
    return Rates(given.mean(), np.mean((truth < low) | (truth > high)), width)


def measure():
    from figures import Figure  # on the path only when the benchmarks are run

    for name, study in STUDIES.items():
        rates = [prediction_rates(cost, study, runs=200) for cost in COSTS.values()]
        given, missed, width = np.array(rates).T
        yield Figure(
            f"predictions that miss, worst cost, {name}", 100 * missed.max(), "%", at_most=10
        )
        detail = (
            f"{missed.sum() / given.sum():.1%} of them miss; median span {np.nanmedian(width):.1f}x"
        )
        yield Figure(f"predictions given, {name}", 100 * given.mean(), "%", detail=detail)
