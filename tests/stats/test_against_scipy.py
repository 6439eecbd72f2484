"""Each statistic against scipy's, a worked example, or plain arithmetic."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from tuiexp.stats import resampling, two_sample
from tuiexp.stats.correlation import correlations
from tuiexp.stats.estimate import estimate_mean, welch
from tuiexp.stats.groups import Groups
from tuiexp.stats.joint_means import joint_means
from tuiexp.stats.kendall import kendall_tau
from tuiexp.stats.moment_statistics import kurtosis, power_sums, skewness, variance
from tuiexp.stats.normality import shapiro_wilk
from tuiexp.stats.quantiles import mode, quantile, quantile_interval
from tuiexp.stats.ratios import fieller
from tuiexp.stats.regression import least_squares
from tuiexp.stats.significance import holm


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_the_interval_of_one_to_five():
    found = estimate_mean(np.arange(1.0, 6))
    assert (found.mean, found.variance) == (3, 2.5)
    assert found.interval() == approx((1.037, 4.963), abs=5e-4)


def test_groups_of_any_sizes(rng):
    samples = [rng.normal(1e9, 1, size) for size in (5, 0, 2, 5, 30)]
    found = Groups.of(samples).estimate()
    assert np.isnan(found.mean[1])
    for index in (0, 2, 3, 4):
        assert found.mean[index] == approx(samples[index].mean(), rel=1e-15)
        assert found.variance[index] == approx(samples[index].var(ddof=1))


def test_welch(rng):
    a, b = rng.normal(0, 1, 8), rng.normal(0, 5, 20)
    expected = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert welch(estimate_mean(a), estimate_mean(b)).interval() == approx(tuple(expected))


def test_shape(rng):
    values = rng.lognormal(size=200)
    sums = Groups.of([values]).map(power_sums, 5)
    assert variance(sums) == approx(values.var(ddof=1))
    assert skewness(sums) == approx(stats.skew(values))
    assert kurtosis(sums) == approx(stats.kurtosis(values))


@pytest.mark.parametrize("share", [0.25, 0.5, 0.9])
def test_quantiles(rng, share):
    ordered = np.sort(rng.random((1, 101)))
    expected = stats.quantile_test(ordered[0], p=share).confidence_interval()
    assert quantile(ordered, share) == approx(np.quantile(ordered, share))
    assert np.ravel(quantile_interval(ordered, share, 0.05)) == approx(tuple(expected))


def test_mode():
    found = mode(np.array([[1.0, 2, 2, 3], [1, 1, 5, 5], [1, 2, 3, 4]]))
    assert found.tolist()[:2] == [2, 1] and np.isnan(found[2])


def test_holm():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == approx([0.03, 0.06, 0.06, 0.02])


def test_permutation_swaps_pairs_and_pools_samples():
    y = np.arange(10.0, 61, 10)
    assert two_sample.permutation(y + 1, y, paired=True).p / 2 == approx(1 / 64)
    assert two_sample.permutation(y + 1, y, paired=False).p / 2 == approx(0.436, abs=5e-4)


@pytest.mark.parametrize("digits", [0, 12])
@pytest.mark.parametrize("count", [20, 80, 3000])
def test_correlations(rng, count, digits):
    x = rng.normal(0, 3, count).round(digits)
    y = (x + rng.normal(0, count**0.5, count)).round(digits)
    found = correlations(x, y, np.arange(count), 0.05)
    tests = [test(x, y) for test in (stats.spearmanr, stats.kendalltau, stats.pearsonr)]
    assert [one.coefficient for one in found] == approx([one.statistic for one in tests])
    assert [one.p for one in found] == approx([one.pvalue for one in tests])
    assert found[2][1:3] == approx(tuple(tests[2].confidence_interval()))


def test_repeating_each_round_adds_no_certainty_to_a_correlation(rng):
    x, y = rng.normal(size=(2, 300))
    once = correlations(x, y, np.arange(300), 0.05)[2]
    copied = correlations(np.tile(x, 9), np.tile(y, 9), np.tile(np.arange(300), 9), 0.05)[2]
    assert copied.high - copied.low == approx(once.high - once.low, rel=0.15)


def test_fieller_ends_are_where_the_t_test_turns(rng):
    b = rng.normal(10, 2, 12)
    a = 1.5 * b + rng.normal(size=12)
    sides = map(estimate_mean, (a, b, a - b))
    ratio, *ends = fieller(*sides, stats.t.isf(0.025, 11))
    assert ratio == approx(a.mean() / b.mean())
    assert [stats.ttest_1samp(a - end * b, 0).pvalue for end in ends] == approx([0.05, 0.05])


def test_a_contrast_of_paired_points_is_the_paired_t(rng):
    a = rng.normal(size=40)
    groups = Groups.of([a, a + rng.normal(0, 0.1, 40)])
    joint = joint_means(groups, np.tile(np.arange(1, 41), 2), groups.estimate())
    found = joint.contrast(np.array([[0, 1]]), np.array([1.0, -1.0]))[0]
    expected = stats.ttest_rel(groups[0], groups[1]).confidence_interval()
    assert found.interval() == approx(tuple(expected))


def test_the_jackknife_of_a_variance(rng):
    values = rng.normal(size=30)
    left_out = np.array([np.delete(values, i).var(ddof=1) for i in range(30)])
    assert resampling.jackknife(values, variance, 0.05).error == approx(left_out.std() * 29**0.5)


def test_bootstrap_t_covers_a_skewed_mean_better_than_t(rng):
    samples, true = rng.lognormal(size=(500, 25)), np.exp(0.5)
    resampled = np.array([resampling.bootstrap_t(sample, 0.05)[:2] for sample in samples]).T
    plain = Groups.of(list(samples)).estimate().interval()
    covered = [np.mean((low < true) & (true < high)) for low, high in (plain, resampled)]
    assert covered == approx([0.88, 0.92], abs=0.03) and covered[1] > covered[0]


def test_a_fit_covers_its_slope_with_shared_rounds_and_unequal_variances(rng):
    x, rounds, covered = np.repeat(2.0 ** np.arange(6), 15), np.tile(np.arange(15), 6), 0
    for _ in range(300):
        y = 3 * x * (1 + 0.1 * rng.normal(size=15)[rounds]) + rng.normal(size=90)
        fit = least_squares(lambda c, rows: c[0] * x[rows] + c[1], 2, y, rounds, 0.05)
        covered += abs(fit.coefficients[0] - 3) < fit.half_widths[0]
    assert covered / 300 == approx(0.95, abs=0.03)


@pytest.mark.parametrize("count", [3, 4, 5, 6, 11, 12, 13, 200, 5000])
def test_shapiro_wilk_at_each_of_roystons_cases(rng, count):
    draws = rng.normal(size=(3, count))
    matrix = np.vstack([draws, np.exp(3 * draws), 1e9 + draws, 1e-30 * draws, np.eye(1, count)])
    expected = [stats.shapiro((row - row.min()) / np.ptp(row)) for row in matrix]
    w, p = shapiro_wilk(matrix)
    assert w == approx([one.statistic for one in expected], rel=1e-6)
    assert p == approx([one.pvalue for one in expected], rel=1e-3, abs=1e-7)


@pytest.mark.parametrize("count", [3, 4, 20, 33, 34, 64, 65, 3000])
@pytest.mark.parametrize("grain", [1e-12, 0.7])
def test_kendalls_tau_with_and_without_ties(rng, count, grain):
    for slope in (0, 0.5, -2):
        x = np.array([-9, 9, *rng.normal(size=count - 2)])
        y = np.array([9, -9, *(slope * x + rng.normal(size=count))[2:]])
        x, y = np.round(x / grain), np.round(y / grain)
        assert kendall_tau(x, y) == approx(tuple(stats.kendalltau(x, y)), rel=1e-9, abs=1e-14)


def test_the_signed_rank_test_of_many_tied_pairs(rng):
    gaps = rng.choice([-3.0, -1, 1, 2, 3], 200)
    expected = stats.wilcoxon(gaps, method="asymptotic").pvalue
    assert two_sample.signed_rank(gaps).p == approx(expected, rel=1e-9)
