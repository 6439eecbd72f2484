"""Tests of two samples other than Student's. Paired samples come in matching order."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from tuiexp.stats.estimate import Floats

RESAMPLES = 9999
MAX_PERMUTED = 1000
"""Past this many values, a permutation test uses its normal limit."""


class TwoSampleResult(NamedTuple):
    p: float
    """Two-sided."""
    direction: float
    """Positive where the test finds a above b."""


def permutation(a: Floats, b: Floats, paired: bool, resamples: int = RESAMPLES) -> TwoSampleResult:
    """Of the difference of means: it swaps within pairs, and pools independent samples."""
    gap = a.mean() - b.mean()
    if len(a) + len(b) > MAX_PERMUTED * (1 + paired):
        if paired:
            spread = np.sqrt(((a - b) ** 2).sum()) / len(a)
        else:
            spread = np.concatenate([a, b]).std(ddof=1) * np.sqrt(1 / len(a) + 1 / len(b))
        return TwoSampleResult(2 * stats.norm.sf(abs(gap) / spread), gap)
    found = stats.permutation_test(
        (a, b),
        lambda x, y, axis: x.mean(axis=axis) - y.mean(axis=axis),
        permutation_type="samples" if paired else "independent",
        n_resamples=resamples,
        batch=2000,
        rng=np.random.default_rng(0),
    )
    return TwoSampleResult(found.pvalue, gap)


def rank(a: Floats, b: Floats, paired: bool) -> TwoSampleResult:
    """Wilcoxon's signed-rank test, or Mann and Whitney's."""
    if not paired:
        found = stats.mannwhitneyu(a, b)
        return TwoSampleResult(found.pvalue, found.statistic - len(a) * len(b) / 2)
    gaps = (a - b)[a != b]
    return TwoSampleResult(
        stats.wilcoxon(gaps).pvalue, np.sign(gaps) @ stats.rankdata(np.abs(gaps))
    )


def kolmogorov_smirnov(a: Floats, b: Floats) -> TwoSampleResult:
    found = stats.ks_2samp(a, b)
    return TwoSampleResult(found.pvalue, -found.statistic_sign)
