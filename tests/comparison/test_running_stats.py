import numpy as np
import pytest
from scipy import stats
from support import made_up

from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.views import Request
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.stats.estimate import estimate_mean
from tuiexp.stats.moments import Moments, controlled

RIVALS = 'indicators = ["y"]\n[factors]\nrule = ["a", "b", "c"]\nn = [1, 2]\n'


def running(values, pieces=7):
    moments = Moments(1)
    for piece in np.array_split(np.array(values, float), min(pieces, len(values))):
        moments.add(np.zeros(1, int), [piece[None]], np.ones((1, len(piece)), bool))
    return moments.estimate()[0]


def in_pieces(trials, seed):
    """Running statistics fed the rows in a random order, and read between pieces."""
    stats = RunningStats(trials.design, trials.points, trials.indicators)
    for piece in np.array_split(np.random.default_rng(seed).permutation(len(trials.rows)), 9):
        stats.add(trials.rows[piece])
        stats.point_estimates("y")
    return stats


def test_the_worked_example():
    estimate = running([1, 2, 3, 4, 5])
    assert (estimate.mean, estimate.variance) == pytest.approx((3, 2.5))
    assert estimate.interval() == pytest.approx((1.037, 4.963), abs=5e-4)
    assert np.isnan(running([1]).half_width())


def test_variance_is_stable_far_from_zero_and_exactly_zero_for_a_constant():
    assert running([1e7 + 0.2, *[1e7 + 0.1, 1e7 + 0.3] * 500]).variance == pytest.approx(0.01)
    assert running([0.1] * 1000).variance == estimate_mean(np.full(1000, 0.1)).variance == 0


def test_a_control_gives_the_regression_intercept():
    rng = np.random.default_rng(1)
    control = rng.normal(size=30)
    values = 5 + 2 * control + rng.normal(size=30)
    fit = stats.linregress(control, values)
    estimate = estimate_mean(*controlled(values, [control, 3 * control]))
    assert (estimate.mean, estimate.error) == pytest.approx((fit.intercept, fit.intercept_stderr))
    assert estimate.df == 28


@pytest.mark.parametrize("paired", [True, False])
def test_rows_in_any_order_give_scipys_intervals(paired):
    rng = np.random.default_rng(2)
    trials = made_up(
        f"outputs.interval = 't'\npaired = {str(paired).lower()}\n{RIVALS}",
        lambda rule, n: rng.normal(n, n, 40),
    )
    running = in_pieces(trials, 3)
    values = [trials.at(point).columns["y"] for point in range(6)]
    expected = [stats.ttest_1samp(sample, 0).confidence_interval() for sample in values]
    assert np.transpose(running.point_estimates("y").means.interval()) == pytest.approx(
        np.array(expected)
    )
    test = stats.ttest_rel if paired else lambda a, b: stats.ttest_ind(a, b, equal_var=False)
    found = running.comparison("y", fixed_size=True).pairs
    pairs = zip(found.a, found.b, strict=True)
    expected = [test(values[a], values[b]).confidence_interval() for a, b in pairs]
    assert len(expected) == 6
    assert np.transpose(found.difference.interval()) == pytest.approx(np.array(expected))


def test_blocks_and_failures_agree_with_the_analyses_observations():
    rng = np.random.default_rng(4)

    def measure(rule, n):
        u, failed = rng.random(80), rng.random(80) < 0.05
        return {"y": np.where(failed, np.nan, u**n), "u": u, "status": failed}

    noise = '[noise]\nu = "uniform(0, 1)"\n[variance]\nantithetic = true\ncontrols = { u = 0.5 }'
    trials = made_up(f"trials = 80\n{RIVALS}{noise}", measure)
    means, stored = (
        in_pieces(trials, 5).point_estimates("y").means,
        select_trials(trials, Request()),
    )
    assert means.count.tolist() == stored.means.count.tolist() and means.count.max() < 40
    assert np.array(means.interval()) == pytest.approx(np.array(stored.means.interval()))


@pytest.mark.parametrize("seed", range(5))
def test_the_running_skewness_is_scipys(seed):
    rng = np.random.default_rng(seed)
    trials = made_up(RIVALS, lambda rule, n: 1e6 + rng.lognormal(0, n, 50))
    expected = [stats.skew(trials.at(point).columns["y"], bias=False) for point in range(6)]
    assert in_pieces(trials, seed).point_estimates("y").means.skewness == pytest.approx(expected)
