"""Racing among 50 rivals, and narrowing the headline study's crossover. It counts trials."""

import tomllib

import numpy as np
from figures import Figure
from steered import counts_by, run_program, steered, steered_by
from support import ROOT, inspected

from tuiexp.analysis.views import analyze
from tuiexp.comparison.contenders import still_in

RACES, CROSSOVERS = 40, 40
TRUE_CROSSING = 468.4
RIVALS = 'indicators = ["cost"]\nstop.best = true\nfactors.algorithm = "1..50"\n'


def race(seed, *, sigma, instances=0):
    """Whether the best rival was kept, and the trials spent against running all as long.

    In a random order, the rivals' mean costs rise from 1 in steps of 2%. A round's luck is shared,
    and each trial has lognormal noise of its own. On instances, rivals also differ by 10%.
    """
    rng = np.random.default_rng(seed)
    means = np.append(np.nan, 1 + 0.02 * rng.permutation(50))
    luck, hardness = rng.lognormal(0, 0.2, 100_001), rng.lognormal(0, 1.5, instances + 1)
    fit = rng.lognormal(0, 0.1 if instances else 0, (51, instances + 1))
    text = f"seed = {seed}\n{RIVALS}"
    text += f'trials = 1\nfactors.instance = "1..{instances}"' if instances else "trials = 100000"

    def measure(trial, algorithm, instance=0):
        mean = means[algorithm] * hardness[instance] * fit[algorithm, instance]
        return mean * luck[trial] * rng.lognormal(0, sigma, len(trial))

    trials, _ = steered(text, measure)
    left = still_in(trials.running_stats().watched_comparison())
    kept = np.nanargmin(means) in {trials.points[point][0] for point in np.flatnonzero(left)}
    counts = list(counts_by(trials, "algorithm").values())
    return kept, sum(counts) / (50 * max(counts))


def crossover(seed):
    text = (ROOT / "designs/closing-in.toml").read_text().replace("seed = 1\n", f"seed = {seed}\n")
    assert tomllib.loads(text)["seed"] == seed
    trials, _ = steered_by(inspected(text).design, run_program)
    (row,) = analyze("crossover", trials).table.rows
    low, high = row["ci_low"], row["ci_high"]
    narrow = high - low <= 0.01 * (high + low)
    return narrow and low <= TRUE_CROSSING <= high, len(trials.rows)


def measure():
    for name, runs, options in (
        ("little skew", RACES, {"sigma": 0.1}),
        ("skewed noise", RACES, {"sigma": 0.5}),
        ("500 instances", 20, {"sigma": 0.1, "instances": 500}),
    ):
        kept, shares = zip(*(race(seed, **options) for seed in range(runs)), strict=True)
        work, detail = f"Racing 50 rivals, {name}", f"{runs} seeds"
        yield Figure(f"{work}: the best is kept", 100 * np.mean(kept), "%", 95, None, detail)
        detail = f"the median of {runs} seeds; at worst {max(shares):.0%}"
        yield Figure(f"{work}: trials", 100 * np.median(shares), "% of all", None, 20, detail)
    right, counts = zip(*(crossover(seed) for seed in range(1, CROSSOVERS + 1)), strict=True)
    work, detail = "The headline crossover", f"{CROSSOVERS} seeds"
    yield Figure(f"{work}: within 1% and covers", 100 * np.mean(right), "%", 95, None, detail)
    detail = f"the median of {detail}; from {min(counts):,} to {max(counts):,}"
    yield Figure(f"{work}: trials", np.median(counts), "", None, 500_000, detail)
