"""Verdicts on a family of differences, at a size fixed in advance or at any time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.stats.estimate import Estimate, Floats

LOWER, HIGHER, EQUIVALENT, UNDECIDED = "lower", "higher", "equivalent", "undecided"
SEQUENCE_FROM = 25


@dataclass(frozen=True)
class Verdicts:
    verdict: NDArray[np.str_]
    low: Floats
    high: Floats
    """Each difference's own t interval at a fixed size; otherwise the family's sequence."""
    p: Floats
    """Adjusted for the family, by Holm's method at a fixed size and Bonferroni's otherwise."""


def sequence_factor(count: Any, alpha: Any) -> Any:
    """The half-width of the confidence sequence, in standard errors; NaN before 25 observations.

    It is the asymptotic sequence of Waudby-Smith and others, widened for small samples by the
    last factor. Unlike a t interval, it may be checked after every observation.
    """
    t = np.where(np.asarray(count) >= SEQUENCE_FROM, count, np.nan)
    r = _tuning(alpha)
    boundary = 2 * (t * r + 1) / (t * r) * np.log(np.sqrt(t * r + 1) / alpha)
    return np.sqrt(boundary) * (1 + 5 / np.sqrt(t))


def _tuning(alpha: Any) -> Any:
    return (-2 * np.log(alpha) + np.log(1 - 2 * np.log(alpha))) / 100


def _sequence_p(statistic: Floats, count: Floats, alpha: float) -> Floats:
    """The level at which the sequence tuned for `alpha` would just touch zero."""
    t = np.where(count >= SEQUENCE_FROM, count, np.nan)
    scaled = t * _tuning(alpha)
    z = statistic / (1 + 5 / np.sqrt(t))
    p: Floats = np.sqrt(scaled + 1) * np.exp(-(z**2) * scaled / (2 * (scaled + 1)))
    return p


def holm(p: Floats) -> Floats:
    """Holm's step-down adjustment. A NaN is a test that couldn't be made, and stays NaN."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def judge(
    differences: Estimate,
    alpha: float,
    *,
    fixed_size: bool,
    margin: float | None = None,
    p: Floats | None = None,
) -> Verdicts:
    """Whether each difference is below zero, above it, within the margin, or undecided.

    A difference that never varies is judged by the sign test. At a fixed size, `p` gives
    another test's unadjusted p-values to use in place of the t test's.
    """
    from scipy.special import stdtr  # slow to load, and not needed to start a run

    mean, count, error = differences.mean, differences.count, differences.error
    family = max(len(mean), 1)
    constant = error == 0
    unanimous = 2.0 ** (1 - np.minimum(count, 1000))
    sign_test = np.where(mean == 0, 1.0, unanimous)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        statistic = np.abs(mean) / error
        if fixed_size:
            if p is None:
                p = np.where(constant, sign_test, 2 * stdtr(differences.df, -statistic))
            adjusted, half = holm(p), differences.half_width(alpha)
            # Two one-sided tests, each at the family's share of alpha.
            reach = differences.half_width(2 * alpha / family)
        else:
            p = np.where(constant, sign_test, _sequence_p(statistic, count, alpha / family))
            adjusted = np.where(count >= SEQUENCE_FROM, np.minimum(p * family, 1), np.nan)
            reach = half = error * sequence_factor(count, alpha / family)
    verdict = np.where(
        (adjusted < alpha) & (mean != 0), np.where(mean < 0, LOWER, HIGHER), UNDECIDED
    )
    if margin is not None:
        within = (np.abs(mean) + reach < margin) & (~constant | (unanimous < alpha / family))
        verdict = np.where(within, EQUIVALENT, verdict)
    return Verdicts(verdict, mean - half, mean + half, adjusted)


def withhold_if_incomplete(
    verdict: NDArray[np.str_], a_whole: Any, b_whole: Any, better: str | None
) -> NDArray[np.str_]:
    """Withdraw each verdict that a failure or timeout may have won.

    A rival is whole if all its trials finished. Only a whole rival can be called the better one;
    where better has no known direction, and for equivalence, both must be whole.
    """
    a_wins = verdict == {"lower": LOWER, "higher": HIGHER}.get(better or "")
    b_wins = verdict == {"lower": HIGHER, "higher": LOWER}.get(better or "")
    stands = (a_whole & b_whole) | (a_wins & a_whole) | (b_wins & b_whole)
    return np.where(stands, verdict, UNDECIDED)
