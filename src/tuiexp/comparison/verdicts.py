"""Verdicts on pairs of rivals: which is lower, on what evidence, or else why that is undecided."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.estimates import Flags
from tuiexp.comparison.lead import LeadTest
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes

LOWER, HIGHER, EQUIVALENT, UNDECIDED = "lower", "higher", "equivalent", "undecided"
ON_MEAN, ON_CAPPED_MEAN, ON_ROUNDS = "mean", "capped mean", "rounds"
TIE, UNFINISHED, TOO_FEW, SKEWED = "tie", "unfinished", "too few", "skewed"
WITHIN_MARGIN, MANY_TESTS, NOISE = "margin", "many tests", "noise"
"""Why a pair is undecided."""


@dataclass(frozen=True)
class Verdicts:
    """The conclusions about some pairs. Each array has an entry for each pair."""

    a: Indexes
    b: Indexes
    verdict: NDArray[np.str_]
    """Of a against b: LOWER, HIGHER, EQUIVALENT or UNDECIDED."""
    basis: NDArray[np.str_]
    """What it is about: ON_MEAN, ON_CAPPED_MEAN or ON_ROUNDS."""
    reason: NDArray[np.str_]
    """Why it is undecided; otherwise empty."""
    winner: Indexes
    """The point that is ahead, or -1. It never has the worse score."""
    blocked: Flags
    """Whether unfinished trials keep it undecided, however many more are run."""
    constant: Flags
    """Whether the difference is the same in every round."""
    tied: Flags
    """Whether the rivals gave the same value in every round."""
    low: Floats
    high: Floats
    """The difference's own t interval at a fixed size; otherwise the family's sequence."""
    not_higher: Flags
    not_lower: Flags
    """Whether the interval excludes that a is higher, or lower, by more than the margin."""
    p: Floats
    """Of the test behind the verdict, adjusted for the family."""
    p_unadjusted: Floats
    ratio: Floats
    """Three rows: a / b, and the ends of its interval."""

    @property
    def open(self) -> Flags:
        """Whether more trials might settle it."""
        return np.array((self.winner < 0) & (self.verdict != EQUIVALENT) & ~self.blocked)


def verdict_words(decided: Flags, a_lower: Flags, equivalent: Flags) -> NDArray[np.str_]:
    return np.select(
        [decided & a_lower, decided, equivalent], [LOWER, HIGHER, EQUIVALENT], UNDECIDED
    )


def undecided_reasons(
    test: LeadTest, unfinished: Flags, too_few: Flags | bool = False, skewed: Flags | bool = False
) -> NDArray[np.str_]:
    """For each pair, why it would be undecided. The first reason that holds is given."""
    size, half = np.abs(test.gaps.mean), test.half_width
    reasons = {
        UNFINISHED: unfinished,
        TIE: test.constant & (size == 0) & np.logical_not(too_few),
        TOO_FEW: too_few | np.isnan(half) | (test.constant & test.beyond_margin),
        NOISE: size <= half,
        WITHIN_MARGIN: size - half <= test.margin,
        SKEWED: np.broadcast_to(skewed, len(size)),
    }
    return np.select(list(reasons.values()), list(reasons), MANY_TESTS)
