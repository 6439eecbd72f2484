"""The tests that can be asked for in place of Student's: permutation, rank and KS."""

import numpy as np

from tuiexp.analysis.compute.selection import Selection
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.round_verdicts import OtherTest
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.stats import two_sample

MAX_TESTED = {"permutation": 100, "rank": 5000, "ks": 5000}
TEST_NAMES = {
    ("permutation", True): "Permutation test, swapping within pairs",
    ("permutation", False): "Permutation test, pooling",
    ("rank", True): "Wilcoxon signed-rank test",
    ("rank", False): "Mann-Whitney test",
    ("ks", True): "Kolmogorov-Smirnov test",
    ("ks", False): "Kolmogorov-Smirnov test",
}
"""By the test, and whether the samples are paired."""


def other_test(selection: Selection, comparison: Comparison, test: str) -> OtherTest:
    """The test's p for each pair, and whether it points the same way as the means."""
    pairs = comparison.pairs
    _require_possible(selection, test, len(pairs.a))
    gaps, found = pairs.difference, np.full((len(pairs.a), 2), np.nan)
    for pair, paired in enumerate(pairs.paired.tolist()):
        a, b = selection.capped.samples(pairs.a[pair], pairs.b[pair], paired=paired)
        if min(len(a), len(b)) < 2:
            continue
        if gaps.error[pair] == gaps.mean[pair] == 0:
            found[pair] = 1, 0
        elif test == "ks":
            found[pair] = two_sample.kolmogorov_smirnov(a, b)
        elif test == "rank":
            found[pair] = two_sample.rank(a, b, paired)
        else:
            found[pair] = two_sample.permutation(a, b, paired)
    p, direction = found.T
    # These tests find other differences than one of means, and a verdict is about the means.
    agrees = direction * gaps.mean > 0
    if test == "ks":
        agrees &= np.abs(gaps.mean) > gaps.half_width(selection.alpha)
    return OtherTest(p, agrees)


def _require_possible(selection: Selection, test: str, count: int) -> None:
    if selection.design.variance.in_use:
        what = f"the {test} test can't allow for this run's variance reduction"
        raise input_error(option("test"), what, "Use the t test, or run without [variance].")
    if count > MAX_TESTED[test]:
        what = f"the {test} test takes up to {MAX_TESTED[test]:,} comparisons, not {count:,}"
        remedy = f"Choose some with {option('where')} or {option('baseline')}, or use the t test."
        raise input_error(option("test"), what, remedy)
