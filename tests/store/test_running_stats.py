import numpy as np
import pytest
from scipy import stats
from support import made_up

from tuiexp.stats.estimate import estimate_mean
from tuiexp.stats.moments import Moments, controlled
from tuiexp.stats.verdicts import sequence_factor
from tuiexp.store.running_stats import RunningStats

RIVALS = 'indicators = ["y"]\n[factors]\nrule = ["a", "b", "c"]\nn = [1, 2]\n'


def running(values, pieces=7):
    moments = Moments(1)
    for piece in np.array_split(np.array(values, float), min(pieces, len(values))):
        moments.add(np.zeros(1, int), [piece[None]], np.ones((1, len(piece)), bool))
    return moments.estimate()[0]


def in_pieces(trials, seed):
    """A tally fed the rows in a random order, and read between pieces."""
    tally = RunningStats(trials.design, trials.points)
    for piece in np.array_split(np.random.default_rng(seed).permutation(len(trials.rows)), 9):
        tally.add(trials.rows[piece])
        tally.means("y")
    return tally


def test_the_worked_example():
    estimate = running([1, 2, 3, 4, 5])
    assert (estimate.mean, estimate.variance) == pytest.approx((3, 2.5))
    assert estimate.interval() == pytest.approx((1.037, 4.963), abs=5e-4)
    assert np.isnan(running([1]).half_width())


def test_variance_is_stable_far_from_zero_and_exactly_zero_for_a_constant():
    assert running([1e7 + 0.2, *[1e7 + 0.1, 1e7 + 0.3] * 500]).variance == pytest.approx(0.01)
    assert running([0.1] * 1000).variance == estimate_mean(np.full(1000, 0.1)).variance == 0


def test_the_confidence_sequence_has_the_published_widths():
    widths = sequence_factor(np.array([24, 25, 100, 1000]), 0.05)
    assert widths == pytest.approx([np.nan, 6.5286, 4.5528, 3.7543], abs=1e-4, nan_ok=True)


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
        f"paired = {str(paired).lower()}\n{RIVALS}", lambda rule, n: rng.normal(n, n, 40)
    )
    tally = in_pieces(trials, 3)
    values = [trials.at(point).columns["y"] for point in range(6)]
    expected = [stats.ttest_1samp(sample, 0).confidence_interval() for sample in values]
    assert np.transpose(tally.means("y").interval()) == pytest.approx(np.array(expected))
    test = stats.ttest_rel if paired else lambda a, b: stats.ttest_ind(a, b, equal_var=False)
    pairs = zip(tally.a, tally.b, strict=True)
    expected = [test(values[a], values[b]).confidence_interval() for a, b in pairs]
    assert len(expected) == 6
    assert np.transpose(tally.differences("y").interval()) == pytest.approx(np.array(expected))


def test_blocks_and_failures_agree_with_the_analyses_observations():
    rng = np.random.default_rng(4)

    def measure(rule, n):
        u, failed = rng.random(80), rng.random(80) < 0.05
        return {"y": np.where(failed, np.nan, u**n), "u": u, "status": failed}

    noise = '[noise]\nu = "uniform(0, 1)"\n[variance]\nantithetic = true\ncontrols = { u = 0.5 }'
    trials = made_up(f"trials = 80\n{RIVALS}{noise}", measure)
    means = in_pieces(trials, 5).means("y")
    for point in range(6):
        expected = trials.observations(point, "y").estimate()
        assert means[point].count == expected.count < 40
        assert means[point].interval() == pytest.approx(expected.interval())


def test_a_rival_that_fails_cannot_win_but_can_lose():
    def measure(rule):
        seconds = np.random.default_rng(len(rule)).normal(len(rule), 0.01, 30)
        failed = (np.arange(30) == 0) & (rule != "bb")
        return {"seconds": np.where(failed, np.nan, seconds), "status": failed}

    trials = made_up('indicators = ["seconds"]\n[factors]\nrule = ["a", "bb", "ccc"]', measure)
    found = trials.tally().verdicts(trials.indicators["seconds"], fixed_size=True)
    assert list(found.verdict) == ["undecided", "undecided", "lower"]
