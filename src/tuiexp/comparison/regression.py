"""Which pairs show a rival to be worse than the baseline, and which exclude that.

Each function takes a conclusive comparison whose pairs are a rival as a, and the baseline as b.
"""

from dataclasses import replace

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.verdicts import HIGHER, LOWER
from tuiexp.stats.groups import Indexes


def one_sided(comparison: Comparison) -> Comparison:
    """The conclusive comparison at twice alpha, so that each end of an interval is at alpha.

    A suite passes only if all its benchmarks do, so their number can't make a false pass likelier.
    """
    singly = comparison.estimates.rules.of_suite and not comparison.estimates.fixed_size
    return replace(comparison, alpha=2 * comparison.alpha, singly=singly).conclusive


def worse(comparison: Comparison) -> Flags:
    """Where the indicator has no known direction, a change either way may be for the worse."""
    verdict, better = comparison.verdicts.verdict, comparison.estimates.indicator.better
    against = ((verdict == HIGHER) & (better != "higher")) | (
        (verdict == LOWER) & (better != "lower")
    )
    return np.array(against & ~_finishes_more(comparison))


def cleared(comparison: Comparison) -> Flags:
    """Whether a loss beyond the margin is excluded. The comparison must be `one_sided`."""
    verdicts, points = comparison.verdicts, comparison.estimates.points
    rival, base, better = verdicts.a, verdicts.b, comparison.estimates.indicator.better
    within = (verdicts.not_higher | (better == "higher")) & (
        verdicts.not_lower | (better == "lower")
    )
    ahead = (verdicts.winner == rival) & (better is not None)
    crashed = (points.failed > points.memouts + points.wrong)[base]
    never_works = (points.ok[base] == 0) & (points.trials[base] > 0)
    repaired = never_works & points.complete[rival]
    repaired &= ~crashed | comparison.estimates.rules.baseline_ran
    # Timeouts on both sides would make any two rivals look alike.
    finished = comparison.ranking.may_win[rival] & (points.ok[rival] > 0)
    gains = ahead | repaired | _finishes_more(comparison)
    return np.array((within | verdicts.tied | gains) & finished)


def more_unfinished(comparison: Comparison) -> Flags:
    """Whether the rival leaves decidedly more trials unfinished.

    No test is needed where it fails and the baseline never does, or where it finishes nothing.
    """
    points, rival, base = comparison.estimates.points, comparison.pairs.a, comparison.pairs.b
    evident = ((points.failed[rival] > 0) & (points.failed[base] == 0)) | (points.ok[rival] == 0)
    return _loses_more(comparison, points.trials - points.ok, rival, base, evident)


def _finishes_more(comparison: Comparison) -> Flags:
    """Whether the rival has the better score because the baseline times out decidedly more."""
    rival, base = comparison.pairs.a, comparison.pairs.b
    fewer = _loses_more(comparison, comparison.estimates.points.timeouts, base, rival, False)
    return np.array(fewer & comparison.ranking.behind(base, rival) & (not comparison.sample))


def _loses_more(
    comparison: Comparison, lost: Indexes, a: Indexes, b: Indexes, evident: Flags | bool
) -> Flags:
    """Whether a has lost a greater share of its trials than b, by a one-sided Fisher test."""
    trials = comparison.estimates.points.trials
    more = lost[a] * trials[b] > lost[b] * trials[a]
    if (doubtful := more & np.logical_not(evident)).any():
        from scipy.stats import hypergeom  # slow to load

        a, b = a[doubtful], b[doubtful]
        p = hypergeom.sf(lost[a] - 1, trials[a] + trials[b], lost[a] + lost[b], trials[a])
        more[doubtful] = p < comparison.alpha / 2 / len(more)
    return np.array(more)
