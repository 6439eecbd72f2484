import numpy as np
import pytest
from pytest import approx

from tuiexp.stats.estimate import Estimate
from tuiexp.stats.verdicts import judge, sequence_factor, withhold_if_incomplete

NULLS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "exponential": lambda rng, shape: rng.exponential(size=shape) - 1,
    "lognormal": lambda rng, shape: rng.lognormal(size=shape) - np.exp(0.5),
}


def watched(differences):
    """The estimate after each trial of each row."""
    count = np.broadcast_to(np.arange(1.0, differences.shape[1] + 1), differences.shape)
    mean = differences.cumsum(axis=1) / count
    variance = ((differences**2).cumsum(axis=1) - count * mean**2) / np.maximum(count - 1, 1)
    return Estimate(count, mean, variance, count - 1)


def single(count, mean, variance):
    return Estimate(*np.array([[count], [mean], [variance], [count - 1]], float))


def test_the_width_of_the_sequence():
    assert sequence_factor([25, 100, 1000], 0.05) == approx([6.5286, 4.5528, 3.7543], abs=1e-4)
    assert np.isnan(sequence_factor(24, 0.05))


@pytest.mark.parametrize("null", NULLS)
def test_stopping_at_the_first_live_verdict_is_rarely_wrong(null):
    rng, wrong = np.random.default_rng(1), 0
    for _ in range(8):
        runs = watched(NULLS[null](rng, (250, 3000)))[:, 24:]
        reach = runs.error * sequence_factor(runs.count[0], 0.05)
        wrong += (np.abs(runs.mean) > reach).any(axis=1).sum()
    assert wrong / 2000 <= 0.05


def test_a_live_verdict_comes_exactly_when_the_sequence_leaves_zero():
    run = watched(np.random.default_rng(2).normal(0.3, 1, (1, 400)))[0]
    verdicts = [judge(run[t : t + 1], 0.05, fixed_size=False).verdict[0] for t in range(1, 400)]
    clear = run.mean[1:] > run.error[1:] * sequence_factor(run.count[1:], 0.05)
    assert verdicts == np.where(clear, "higher", "undecided").tolist()
    assert 0 < clear.sum() < 399


def test_a_watched_t_interval_would_often_be_wrong():
    runs = watched(np.random.default_rng(1).normal(size=(2000, 100)))[:, 1:]
    assert (np.abs(runs.mean) > runs.half_width()).any(axis=1).mean() > 0.25


def test_a_constant_difference_is_left_to_the_sign_test():
    assert judge(single(6, -2, 0), 0.05, fixed_size=True).verdict == ["lower"]
    assert judge(single(5, -2, 0), 0.05, fixed_size=True).verdict == ["undecided"]
    assert judge(single(25, 2, 0), 0.05, fixed_size=False).verdict == ["higher"]
    assert judge(single(99, 0, 0), 0.05, fixed_size=True).verdict == ["undecided"]


def test_equivalence_needs_the_whole_interval_within_the_margin():
    gap = single(100, 0.1, 1)
    assert judge(gap, 0.05, fixed_size=True, margin=0.3).verdict == ["equivalent"]
    assert judge(gap, 0.05, fixed_size=True, margin=0.2).verdict == ["undecided"]


def test_only_a_whole_rival_can_win():
    verdicts, yes = np.array(["lower", "higher", "equivalent"]), np.ones(3, bool)
    assert list(withhold_if_incomplete(verdicts, ~yes, yes, "lower")) == [
        "undecided",
        "higher",
        "undecided",
    ]
    assert set(withhold_if_incomplete(verdicts, ~yes, yes, None)) == {"undecided"}
