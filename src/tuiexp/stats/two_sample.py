"""Tests of two samples other than Student's. Paired samples come in matching order."""

from math import comb
from typing import NamedTuple

import numpy as np

from tuiexp import special
from tuiexp.stats.estimate import Floats
from tuiexp.stats.ranks import mean_ranks

RESAMPLES = 9999
MAX_PERMUTED = 1000
"""Past this many values, a permutation test uses its normal limit."""
_MAX_EXACT_PAIRS = 50
_MAX_EXACT_SAMPLE = 8
"""Mann and Whitney's test is exact if the smaller sample has no more values, and none are tied."""
_MAX_EXACT_KS = 1_000_000
"""The product of two unequal sizes, to which the exact method's time is proportional."""


class TwoSampleResult(NamedTuple):
    """The outcome of a test of two samples, a and b."""

    p: float
    """Two-sided."""
    direction: float
    """Positive where the test finds a above b."""


def permutation(a: Floats, b: Floats, paired: bool) -> TwoSampleResult:
    """The permutation test of the means. It swaps within pairs, and pools independent samples."""
    gap = a.mean() - b.mean()
    if len(a) + len(b) > MAX_PERMUTED * (1 + paired):
        if paired:
            spread = np.sqrt(((a - b) ** 2).sum()) / len(a)
        else:
            spread = np.concatenate([a, b]).std(ddof=1) * np.sqrt(1 / len(a) + 1 / len(b))
        return TwoSampleResult(2 * special.ndtr(-abs(gap) / spread), gap)
    from scipy import stats  # slow to load

    found = stats.permutation_test(
        (a, b),
        lambda x, y, axis: x.mean(axis=axis) - y.mean(axis=axis),
        permutation_type="samples" if paired else "independent",
        n_resamples=RESAMPLES,
        batch=2000,
        rng=np.random.default_rng(0),
    )
    return TwoSampleResult(found.pvalue, gap)


def rank(a: Floats, b: Floats, paired: bool) -> TwoSampleResult:
    """Wilcoxon's signed-rank test, or Mann and Whitney's. Both are exact for small samples."""
    return signed_rank((a - b)[a != b]) if paired else _mann_whitney(a, b)


def kolmogorov_smirnov(a: Floats, b: Floats) -> TwoSampleResult:
    """The test of the largest gap between two distribution functions."""
    from scipy import stats

    quick = len(a) * len(b) <= _MAX_EXACT_KS or len(a) == len(b)
    found = stats.ks_2samp(a, b, method="auto" if quick else "asymp")
    return TwoSampleResult(found.pvalue, -found.statistic_sign)


def signed_rank(gaps: Floats) -> TwoSampleResult:
    """Wilcoxon's test of paired differences, none of which is zero."""
    ranks = mean_ranks(np.abs(gaps))
    signed = np.sign(gaps) * ranks
    direction = signed.sum()
    if len(gaps) > _MAX_EXACT_PAIRS:
        return TwoSampleResult(
            2 * special.ndtr(-abs(direction) / np.sqrt(ranks @ ranks)), direction
        )
    # With ties, scipy would try every choice of signs. Counting the sums is far quicker.
    doubled = (2 * ranks).astype(int)
    smaller = min(doubled[gaps > 0].sum(), doubled[gaps < 0].sum())
    ways = np.zeros(doubled.sum() + 1)
    ways[0] = 1
    for step in doubled:
        ways[step:] += ways[:-step].copy()
    return TwoSampleResult(min(2 * ways[: smaller + 1].sum() / 2 ** len(gaps), 1), direction)


def _mann_whitney(a: Floats, b: Floats) -> TwoSampleResult:
    from scipy import stats

    found = stats.mannwhitneyu(a, b, method="asymptotic")
    p, direction = found.pvalue, found.statistic - len(a) * len(b) / 2
    few, many = sorted((len(a), len(b)))
    if few <= _MAX_EXACT_SAMPLE and len(np.unique(np.concatenate([a, b]))) == few + many:
        smaller = round(few * many / 2 - abs(direction))
        p = min(2 * _orderings(few, many, smaller).sum() / float(comb(few + many, few)), 1)
    return TwoSampleResult(p, direction)


def _orderings(few: int, many: int, most: int) -> Floats:
    """How many orderings of two samples give each value of Mann and Whitney's U, up to `most`.

    They are the coefficients of the product over i = 1..few of (1 - q^(many + i)) / (1 - q^i).
    That takes time in proportion to `most`, where scipy's method takes its square.
    """
    ways = np.zeros(most + 1)
    ways[0] = 1
    for i in range(1, few + 1):
        ways[many + i :] -= ways[: -(many + i)].copy()
        for start in range(i):
            ways[start::i] = ways[start::i].cumsum()
    return ways
