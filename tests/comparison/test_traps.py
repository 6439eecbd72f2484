"""Quick, seeded versions of tests/benchmarks/errors.py. Each limit parts the rule from the trap."""

import numpy as np
import pytest
import solver_traps
import traps

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("simulate", "runs", "arguments", "least"),
    [
        (traps.skewed_mean, 600, (25, 1), 0.92),
        (traps.skewed_mean, 600, (25, 2), 0.8),
        (traps.proportion, 300, (25,), 0.95),
        (traps.importance_sampling, 400, (25,), 0.94),
        (traps.control_variate, 400, (25,), 0.94),
        (traps.best_of_many, 40, (), 0.85),
        (traps.precision_with_spikes, 60, (), 0.85),
        (traps.gap_behind_timeouts, 30, (100,), 1),
        (traps.regression_with_hangs, 30, (1.5,), 1),
        (traps.leader_on_files, 20, (0.15,), 0.9),
    ],
)
def test_intervals_cover_and_real_gaps_are_found(simulate, runs, arguments, least):
    assert simulate(np.random.default_rng(1), runs, *arguments) >= least


@pytest.mark.parametrize(
    ("simulate", "runs", "arguments", "most"),
    [
        (traps.regression_with_hangs, 50, (1,), 0.06),
        (traps.false_verdict_on_means, 100, (25,), 0.05),
        (traps.false_live_verdict_on_means, 25, (200,), 0.08),
        (traps.leader_on_files, 40, (0,), 0.15),
    ],
)
def test_false_verdicts_are_rare(simulate, runs, arguments, most):
    assert simulate(np.random.default_rng(1), runs, *arguments) <= most


@pytest.mark.slow
@pytest.mark.parametrize("rivals", [2, 5, 20])
def test_equal_solvers_seldom_get_a_verdict(rivals):
    rng = np.random.default_rng(1)
    assert solver_traps.any_verdict(rng, 200, rivals, 30) <= 0.05
    assert solver_traps.any_verdict_while_watching(rng, 20, rivals) <= 0.05


def test_the_score_finds_a_small_gain_and_a_solver_that_hangs():
    rng = np.random.default_rng(1)
    assert solver_traps.small_gain_found(rng, 40) >= 0.9
    assert solver_traps.steady_solver_named(rng, 10) == 1
