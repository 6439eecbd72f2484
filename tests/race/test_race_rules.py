"""When a race and the regression gate stop, and what they then say, on made-up times."""

from dataclasses import replace

import numpy as np
import pytest
from steered import steered

from tuiexp.comparison.gate import GateResult, gate_result
from tuiexp.design.status import FAILED, TIMEOUT
from tuiexp.stats.sequences import sequence_factor

DESIGN = """
indicators = ["wall_time"]
trials = {trials}
stop.goal = "{goal}"
outputs.margin = "{margin}"
factors.rival = ["old", "new"]
"""


def timed(ratio, noise, seed, failing=None):
    rng = np.random.default_rng(seed)

    def measure(trial, rival):
        times = (ratio if rival == "new" else 1) * rng.lognormal(0, noise, len(trial))
        return times, np.full(len(trial), FAILED if rival == failing else 0)

    return measure


def gate(*arguments, trials=3000, **keywords):
    text = DESIGN.format(trials=trials, goal="regression", margin="5%")
    found, _ = steered(text, timed(*arguments, **keywords))
    return gate_result(replace(found.running_stats().watched_comparison(), baseline=0))


def rounds_of_race(ratio, noise):
    text = DESIGN.format(trials=3000, goal="race", margin="2%")
    return len(steered(text, timed(ratio, noise, 1))[0].rows) // 2


def test_a_race_ends_once_it_is_decided_and_precise():
    assert rounds_of_race(2, 0.05) == 25
    # A mean within 5% takes (1.96 * 0.42 / 0.05)^2 = 270 trials, long after the verdict.
    assert 180 < rounds_of_race(2, 0.4) < 450
    assert 25 < rounds_of_race(1, 0.03) < 300


@pytest.mark.parametrize(
    ("ratio", "result"),
    [(1.1, GateResult.REGRESSION), (1.0, GateResult.PASSED), (0.5, GateResult.PASSED)],
)
def test_the_gate_tells_a_slowdown_from_none(ratio, result):
    assert {gate(ratio, 0.05, seed) for seed in range(10)} == {result}


@pytest.mark.parametrize(("ratio", "said"), [(1.2, "a regression:"), (1.0, "no regression:")])
def test_the_gates_run_ends_with_its_answer(ratio, said):
    text = DESIGN.format(trials=3000, goal="regression", margin="5%")
    assert steered(text, timed(ratio, 0.01, 1))[1].startswith(said)


def test_the_gate_cant_tell_from_too_few_noisy_rounds():
    assert gate(1.04, 0.3, 1, trials=30) == GateResult.UNDECIDED


def test_a_rival_that_fails_never_passes():
    assert gate(0.5, 0.01, 1, failing="new") == GateResult.REGRESSION
    assert gate(0.5, 0.01, 1, failing="old") == GateResult.UNDECIDED


def test_the_looks_along_the_way_add_little_to_the_last_tests_errors():
    """This is what lets a race that runs out of time be judged by the ordinary t test."""
    rounds = np.arange(1, 2001)
    values = np.random.default_rng(1).normal(size=(1000, len(rounds)))
    means = values.cumsum(axis=1) / rounds
    variances = ((values**2).cumsum(axis=1) - rounds * means**2) / np.maximum(rounds - 1, 1)
    wrong = np.abs(means) > sequence_factor(rounds, 0.05) * np.sqrt(variances.clip(0) / rounds)
    assert wrong.any(axis=1).mean() <= 0.005


def test_a_baseline_that_always_times_out_is_not_waited_for():
    def measure(trial, rival):
        return np.full(len(trial), 1 if rival == "old" else 0.1), TIMEOUT * (trial > 0) * (
            rival == "old"
        )

    text = "timeout = 1" + DESIGN.format(trials=3000, goal="regression", margin="5%")
    trials, ending = steered(text, measure)
    assert trials.rows.trial.max() == 6 and ending.startswith("no regression")
