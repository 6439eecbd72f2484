"""Simulations of the traps that real data set for intervals and verdicts.

Each goes through the product's own views or stopping rules, and gives a share of its runs. The
tests use few runs, and tests/benchmarks/errors.py many.
"""

from dataclasses import replace

import numpy as np
from scipy import stats
from support import made_up

from tuiexp.analysis.merge_runs import merge_trials
from tuiexp.analysis.views import analyze
from tuiexp.comparison.rows import WEIGHT
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.status import TIMEOUT
from tuiexp.strategies.policy import policy_class

TWO = 'factors = { rival = ["a", "b"] }'
FILES = 'factors = { rival = ["a", "b"], file = "1..30" }'


def coverage(true, runs, measure, top=""):
    """Of the summary view's intervals. Each run is a point of one design."""
    text = f'indicators = ["y"]\nfactors = {{ run = "1..{runs}" }}\n{top}'
    rows = analyze("summary", made_up(text, lambda run: measure())).table.rows
    return np.mean([row["ci_low"] <= true <= row["ci_high"] for row in rows])


def skewed_mean(rng, runs, n, sigma):
    return coverage(np.exp(sigma**2 / 2), runs, lambda: rng.lognormal(0, sigma, n))


def proportion(rng, runs, n):
    return coverage(0.98, runs, lambda: rng.random(n) < 0.98)


def control_variate(rng, runs, n):
    def measure():
        x = rng.random(n)
        return {"y": np.exp(x), "x": x}

    return coverage(np.e - 1, runs, measure, 'noise.x = "uniform(0, 1)"\nvariance.controls.x = 0.5')


def importance_sampling(rng, runs, n):
    """Of an event with a chance of one in a million."""
    edge = stats.norm.isf(1e-6)

    def measure():
        x = rng.normal(edge, 1, n)
        return {"y": x > edge, "x": x, WEIGHT: np.exp(edge**2 / 2 - edge * x)}

    top = f'noise.x = "normal(0, 1)"\nvariance.importance.x = "normal({edge}, 1)"'
    return coverage(1e-6, runs, measure, top)


def best_of_many(rng, runs):
    """The coverage of the interval that the summary gives for the best of 20 equal rivals."""
    text, covered = (
        'indicators = ["y"]\nfactors.algorithm = "1..20"\noutputs.compare = "algorithm"',
        0,
    )
    for _ in range(runs):
        answer = analyze("summary", made_up(text, lambda algorithm: rng.lognormal(0, 0.3, 25)))
        low, high = answer.sentence.partition("[")[2].partition("]")[0].split(", ")
        covered += float(low) <= np.exp(0.045) <= float(high)
    return covered / runs


def timed_out(seconds, limit):
    return {"seconds": np.minimum(seconds, limit), "status": TIMEOUT * (seconds > limit)}


def gap_behind_timeouts(rng, runs, n):
    """The power to find a threefold gap, when both rivals time out at times."""
    text, found = f'indicators = ["seconds"]\ntimeout = 10\n{TWO}', 0
    for _ in range(runs):
        trials = made_up(
            text, lambda rival: timed_out(rng.lognormal(0, 1, n) * (1 if rival == "a" else 3), 10)
        )
        found += analyze("compare", trials).table.rows[0]["verdict"] == "lower"
    return found / runs


def regression_with_hangs(rng, runs, slowdown):
    """How often the regression check fires, with 2% of 100 trials hanging on both sides."""

    def run(factor):
        seconds = np.where(rng.random(100) < 0.02, np.inf, factor * rng.normal(1, 0.05, 100))
        trials = made_up('indicators = ["seconds"]\ntimeout = 10', lambda: timed_out(seconds, 10))
        return replace(trials, state=replace(trials.state, reference_seconds=1.0))

    pairs = (merge_trials({"old": run(1), "new": run(slowdown)}) for _ in range(runs))
    return np.mean([analyze("compare", pair).regression for pair in pairs])


def unequal_skew(rng, n):
    """Two rivals whose means are both 1."""
    return lambda rival: (
        rng.lognormal(-(1.5**2) / 2, 1.5, n) if rival == "a" else rng.normal(1, 0.1, n)
    )


def false_verdict_on_means(rng, runs, n):
    text = f'indicators = ["y"]\n{TWO}'
    rows = [
        analyze("compare", made_up(text, unequal_skew(rng, n))).table.rows[0] for _ in range(runs)
    ]
    return np.mean([row["verdict"] != "undecided" and row["verdict_on"] == "mean" for row in rows])


def checkpoints(trials):
    """The running statistics at each checkpoint of the design's policy, until it stops."""
    running = RunningStats(trials.design, trials.points, trials.indicators)
    policy, rows, done = policy_class(running.design)(running), trials.rows, 0
    while len(policy.active) and policy.checkpoint <= rows.trial.max():
        due = (rows.trial > done) & (rows.trial <= policy.checkpoint)
        running.add(rows[due & np.isin(rows.point, policy.active)])
        done = policy.checkpoint
        policy.next_stage()
        yield running


def false_live_verdict_on_means(rng, runs, n=1000):
    """Whether any look at a growing run gives one. Its stopping rule is never met."""
    text, wrong = f'indicators = ["y"]\nstop = {{ precision = 1e-9, min_trials = 25 }}\n{TWO}', 0
    for _ in range(runs):
        looks = checkpoints(made_up(text, unequal_skew(rng, n)))
        verdicts = (look.comparison("y", fixed_size=False).verdicts for look in looks)
        wrong += any(v.verdict[0] != "undecided" and v.basis[0] == "mean" for v in verdicts)
    return wrong / runs


def precision_with_spikes(rng, runs):
    """The coverage where `stop.precision` stops, when 1% of trials take 20 times as long."""
    text = f'indicators = ["y"]\nstop.precision = 0.05\nfactors.run = "1..{runs}"'
    trials = made_up(
        text, lambda run: rng.normal(1, 0.05, 10_000) + 19 * (rng.random(10_000) < 0.01)
    )
    *_, running = checkpoints(trials)
    low, high = running.point_estimates("y").means.interval()
    return np.mean((low <= 1.19) & (high >= 1.19))


def leader_on_files(rng, runs, gain, trials=1, sigma=0.15):
    """How often the suite view names a leader on 30 files, whose hardness varies widely."""
    named = 0
    for _ in range(runs):
        hardness = rng.lognormal(0, 1.5, 31)

        def measure(rival, file, hardness=hardness):
            return (
                hardness[file] * (1 - gain if rival == "a" else 1) * rng.lognormal(0, sigma, trials)
            )

        sentence = analyze("suite", made_up(f'indicators = ["cost"]\n{FILES}', measure)).sentence
        named += not sentence.startswith("Undecided")
    return named / runs
