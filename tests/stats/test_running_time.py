"""The expected running time, against values worked out by hand and by simulation."""

import numpy as np
import pytest
from scipy import stats

from tuiexp.stats.running_time import expected_running_time


def ert(times, budget):
    times = np.array(times, float)
    return expected_running_time(np.minimum(times, budget), times <= budget, budget, 0.05)


def test_it_is_all_that_was_spent_over_the_successes():
    assert ert([10, 20, 60, np.inf, np.inf], 100).value == pytest.approx((90 + 200) / 3)
    assert ert([10, 20, 60], 100).value == 30


def test_with_equal_times_the_interval_is_that_of_the_binomial_share():
    share = stats.binomtest(6, 20).proportion_ci()
    ends = [40 + 100 * (1 - p) / p for p in (share.high, share.low)]
    assert ert([40] * 6 + [np.inf] * 14, 100)[1:] == pytest.approx(ends)


def test_without_a_success_only_a_lower_bound_is_known():
    high = stats.binomtest(0, 20).proportion_ci().high
    assert ert([np.inf] * 20, 100) == pytest.approx((np.inf, 100 * (1 - high) / high, np.inf))


@pytest.mark.parametrize("count", [10, 50])
@pytest.mark.parametrize("budget", [0.1, 1, 10])
def test_the_interval_covers(count, budget):
    """Restarts don't change the mean of an exponential time, so the true value is 1."""
    samples = np.random.default_rng(1).exponential(size=(300, count))
    assert np.mean([low <= 1 <= high for _, low, high in (ert(t, budget) for t in samples)]) > 0.93
