"""The regression check: where a rival is worse than the baseline."""

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.places import point_place
from tuiexp.comparison.verdicts import HIGHER, LOWER, TOO_FEW
from tuiexp.comparison.wording import Wording


def regressions(comparison: Comparison) -> list[str]:
    """A sentence for each rival and point that is worse than the comparison's baseline."""
    comparison = comparison.conclusive
    rivals, verdicts, words = comparison.rivals, comparison.verdicts, Wording(comparison)
    points, found = comparison.estimates.points, []
    for pair in np.flatnonzero(_worse(comparison)).tolist():
        place = point_place(rivals, verdicts.a[pair])
        found.append(f"{words.claim(pair, int(verdicts.a[pair]))} {place}".rstrip() + ".")
    for pair in np.flatnonzero(_more_unfinished(comparison)).tolist():
        rival, base = verdicts.a[pair], verdicts.b[pair]
        lost = points.trials - points.ok
        own = f"{rivals.name(rival)} left {lost[rival]:,} of {points.trials[rival]:,} trials"
        other = f"{rivals.name(base)} {lost[base]:,} of {points.trials[base]:,}"
        found.append(f"{own} unfinished, and {other} {point_place(rivals, rival)}".rstrip() + ".")
    return found


def _worse(comparison: Comparison) -> Flags:
    """Where the indicator has no known direction, a change either way may be for the worse."""
    verdicts, gaps = comparison.verdicts, comparison.pairs.difference
    indicator = comparison.estimates.indicator
    # A count that changed by the same amount in every trial must not pass for want of trials.
    changed = (verdicts.reason == TOO_FEW) & verdicts.constant
    rises = (verdicts.verdict == HIGHER) | (changed & (gaps.mean > 0))
    falls = (verdicts.verdict == LOWER) | (changed & (gaps.mean < 0))
    return np.array(
        (rises & (indicator.better != "higher")) | (falls & (indicator.better != "lower"))
    )


def _more_unfinished(comparison: Comparison) -> Flags:
    """Whether the rival leaves decidedly more trials unfinished, by a one-sided Fisher test.

    No test is needed where it fails and the baseline never does, or where it finishes nothing.
    """
    points, rival, base = comparison.estimates.points, comparison.pairs.a, comparison.pairs.b
    trials, lost = points.trials, points.trials - points.ok
    more = lost[rival] * trials[base] > lost[base] * trials[rival]
    evident = ((points.failed[rival] > 0) & (points.failed[base] == 0)) | (points.ok[rival] == 0)
    if (doubtful := more & ~evident).any():
        from scipy.stats import hypergeom

        b, r = base[doubtful], rival[doubtful]
        p = hypergeom.sf(lost[r] - 1, trials[b] + trials[r], lost[b] + lost[r], trials[r])
        more[doubtful] = p < comparison.alpha / 2 / len(more)
    return np.array(more)
