"""Rank tests on small samples, against scipy's exact methods and against enumeration."""

from itertools import permutations, product

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from tuiexp.stats import two_sample
from tuiexp.stats.correlation import correlations


@pytest.mark.parametrize("digits", [0, 12])
@pytest.mark.parametrize("count", [4, 5])
def test_small_correlations_are_tested_by_every_pairing(count, digits):
    x, y = np.random.default_rng(count).normal(0, 1.5, (2, count)).round(digits)
    found = correlations(x, y, np.arange(count), 0.05)
    for result, test in zip(found, (stats.spearmanr, stats.kendalltau), strict=False):
        null = np.abs([test(x, order).statistic for order in permutations(y)])
        assert result.p == approx(np.mean(null >= abs(result.coefficient) - 1e-9))


def test_sampled_pairings_come_near_the_exact_test():
    """Ranks of two values make a 2 x 2 table, for which Fisher's test is exact."""
    x, y = np.repeat([0.0, 1], 7), np.repeat([0.0, 1, 0, 1], [6, 1, 1, 6])
    exact = stats.fisher_exact([[6, 1], [1, 6]]).pvalue
    found = correlations(x, y, np.arange(14), 0.05)
    assert [one.p for one in found[:2]] == approx([exact, exact], abs=0.004)


@pytest.mark.parametrize("sizes", [(1, 1), (1, 30), (3, 4), (8, 8), (8, 90), (60, 5), (9, 9)])
@pytest.mark.parametrize("shift", [0, 1, 9])
def test_mann_whitney(sizes, shift):
    rng = np.random.default_rng(1)
    a, b = rng.normal(shift, 1, sizes[0]), rng.normal(0, 1, sizes[1])
    assert two_sample.rank(a, b, paired=False).p == approx(stats.mannwhitneyu(a, b).pvalue)


def test_mann_whitney_on_few_against_very_many():
    """Against so many, the few values' ranks are uniform, and their sum is Irwin and Hall's."""
    a, b = np.linspace(0.05, 0.4, 8) + 1e-7, np.linspace(0, 1, 80_000)
    found = two_sample.rank(a, b, paired=False)
    assert found.p == approx(2 * stats.irwinhall(8).cdf(a.sum()), rel=0.01)
    assert found.direction < 0


@pytest.mark.parametrize("count", [1, 6, 50, 51])
def test_signed_ranks(count):
    gaps = np.random.default_rng(1).normal(0.4, 1, count)
    assert two_sample.rank(gaps, 0 * gaps, paired=True).p == approx(stats.wilcoxon(gaps).pvalue)


def test_signed_ranks_with_ties():
    gaps = np.array([1.0, 1, -1, 2, 2, 3, -2, 4, 4])
    ranks = stats.rankdata(np.abs(gaps))
    null = np.abs(np.array(list(product((-1, 1), repeat=9))) @ ranks)
    exact = np.mean(null >= np.sign(gaps) @ ranks)
    assert two_sample.rank(gaps, 0 * gaps, paired=True).p == approx(exact)
