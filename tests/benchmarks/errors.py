"""How often intervals and verdicts are wrong on awkward data, and how often they find a real gap.

The targets are the rates that the rules were designed to reach, in whole percent. Each is allowed
half a point for that rounding, and two standard errors of this simulation.
"""

import numpy as np
import traps
from figures import Figure
from growth_errors import growth_errors

SIZES = (10, 25, 100, 1000)


def rate(work, simulate, runs, *arguments, at_least=None, at_most=None):
    share = simulate(np.random.default_rng(1), runs, *arguments)
    return percent(work, share, runs, at_least, at_most)


def percent(work, share, runs, at_least=None, at_most=None):
    target = at_most if at_least is None else at_least
    slack = 0.5 + 2 * (target * (100 - target) / runs) ** 0.5
    low = at_least and round(at_least - slack, 1)
    high = None if at_most is None else round(at_most + slack, 1)
    return Figure(work, 100 * share, "%", low, high, f"{runs:,} runs; the rule's own is {target}%")


def measure():
    for sigma, targets in ((1, (92, 95, 95, 96)), (2, (78, 85, 90, 92))):
        for n, target in zip(SIZES, targets, strict=True):
            work = f"coverage, lognormal with sigma {sigma}, {n} trials"
            yield rate(work, traps.skewed_mean, 10_000, n, sigma, at_least=target)
    for n in SIZES:
        yield rate(
            f"coverage, 0 or 1 with p = 0.98, {n} trials", traps.proportion, 4000, n, at_least=95
        )
    yield rate("coverage, importance sampling", traps.importance_sampling, 4000, 25, at_least=97)
    yield rate("coverage, a control variate", traps.control_variate, 4000, 25, at_least=98)
    yield rate("coverage, the best of 20 equal rivals", traps.best_of_many, 1000, at_least=96)
    yield rate(
        "coverage, stop.precision with spikes", traps.precision_with_spikes, 1000, at_least=93
    )
    for n, target in ((25, 91), (100, 100), (500, 100)):
        work = f"a threefold gap found behind timeouts, {n} trials"
        yield rate(work, traps.gap_behind_timeouts, 1000, n, at_least=target)
    hangs = traps.regression_with_hangs
    yield rate("a 50% slowdown found, with 2% hangs", hangs, 1000, 1.5, at_least=100)
    yield rate("a regression found in no change, with 2% hangs", hangs, 1000, 1, at_most=3)
    for n in (25, 100):
        work = f"false verdicts on equal means of unequal skew, {n} trials"
        yield rate(work, traps.false_verdict_on_means, 2000, n, at_most=1)
    yield rate("the same, watched", traps.false_live_verdict_on_means, 500, at_most=5)
    for trials in (1, 5):
        work = f"a leader among identical solvers on 30 files, {trials} trials each"
        yield rate(work, traps.leader_on_files, 1000, 0, trials, at_most=6.5)
    yield rate("a 15% gain found on 30 files", traps.leader_on_files, 1000, 0.15, at_least=97)
    for law, found in growth_errors(runs=2000).items():
        yield percent(f"a wrong law for {law}", found.wrong, 2000, at_most=1)
        yield Figure(f"the right answer for {law}", 100 * found.power, "%")
