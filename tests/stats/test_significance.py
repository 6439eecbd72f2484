import numpy as np
import pytest
from pytest import approx
from scipy import stats

from tuiexp.stats.estimate import Estimate
from tuiexp.stats.sequences import sequence_factor, sequence_p, sequential_sign_p, watched_alpha
from tuiexp.stats.significance import holm, sign_p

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


def test_its_p_passes_alpha_exactly_when_the_sequence_leaves_zero():
    run = watched(np.random.default_rng(2).normal(0.3, 1, (1, 400)))[0][1:]
    clear = np.abs(run.mean) > run.error * sequence_factor(run.count, 0.05)
    assert ((sequence_p(np.abs(run.mean) / run.error, run.count, 0.05) < 0.05) == clear).all()
    assert 0 < clear.sum() < 399


def test_a_watched_t_interval_would_often_be_wrong():
    runs = watched(np.random.default_rng(1).normal(size=(2000, 100)))[:, 1:]
    assert (np.abs(runs.mean) > runs.half_width()).any(axis=1).mean() > 0.25


def test_a_t_test_repeated_at_the_watched_level_is_rarely_ever_wrong():
    rng = np.random.default_rng(1)
    sums = rng.normal(size=(500, 12, 400)).cumsum(axis=2)
    p = stats.ttest_1samp(sums, 0, axis=1).pvalue
    levels = [watched_alpha(0.05, rounds) for rounds in range(1, 401)]
    assert (p < levels).any(axis=1).mean() <= 0.05 < 0.25 < (p < 0.05).any(axis=1).mean()


def test_the_sign_test_is_scipys():
    wins, count = np.array([[6, 9, 15, 24], [6, 10, 30, 25]], float)
    expected = [stats.binomtest(int(k), int(n)).pvalue for k, n in zip(wins, count, strict=True)]
    assert sign_p(wins, count) == approx(expected)


def test_the_watched_sign_test_is_the_mean_of_its_bets_and_rarely_ever_wrong():
    wealth = np.mean([(1 + 0.9 / 2**j) ** 24 * (1 - 0.9 / 2**j) for j in range(8)])
    assert sequential_sign_p(np.array([24.0]), np.array([25.0])) == approx(2 / wealth)
    wins = (np.random.default_rng(1).random((400, 500)) < 0.5).cumsum(axis=1).astype(float)
    count = np.broadcast_to(np.arange(1.0, 501), wins.shape)
    p = sequential_sign_p(np.maximum(wins, count - wins).ravel(), count.ravel())
    assert (p.reshape(wins.shape) < 0.05).any(axis=1).mean() <= 0.05


def test_holm_counts_the_tests_of_a_family_that_were_not_made():
    assert holm(np.array([0.02, 0.01]), 10) == approx([0.18, 0.1])
