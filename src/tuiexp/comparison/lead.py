"""Whether a lead is real: the test of a difference of means against a margin."""

from typing import Any

import numpy as np

from tuiexp import special
from tuiexp.comparison.estimates import Flags, PairEstimates
from tuiexp.stats.estimate import ROUNDING, Floats
from tuiexp.stats.sequences import (
    LAST_LOOK_FROM,
    SEQUENCE_FROM,
    sequence_factor,
    sequence_p,
    sequential_sign_p,
    watched_alpha,
)
from tuiexp.stats.significance import holm, sign_p

_STEADY = 1e-9
"""A difference whose standard error is under this share of it does not vary."""


class LeadTest:
    """Tests a family of pairs so that the chance of any false verdict is at most alpha.

    At a fixed size these are t tests with Holm's adjustment. Otherwise they are confidence
    sequences, each at its share of alpha. A short run that was extended may end before those
    start. At that `last_look` it gets t tests that are strict enough to follow earlier looks.
    With `every_look`, those t tests take the place of the sequences altogether.
    """

    def __init__(
        self,
        pairs: PairEstimates,
        margin: Any,
        alpha: float,
        family: int,
        *,
        fixed_size: bool,
        last_look: int = 0,
        every_look: bool = False,
    ) -> None:
        self.gaps, self.margin = pairs.difference, margin
        self._alpha, self._family, self._fixed = alpha, max(family, 1), fixed_size
        count = self.gaps.count
        at_last_look = (count == last_look) & (last_look < SEQUENCE_FROM)
        self._strict = (at_last_look | every_look) & (count >= LAST_LOOK_FROM)
        rounding = np.fmax(_STEADY * np.abs(self.gaps.mean), ROUNDING * np.abs(pairs.first.mean))
        self.constant: Flags = self.gaps.error <= rounding
        """Whether the difference is the same in every observation."""
        self.beyond_margin: Flags = np.abs(self.gaps.mean) > margin
        self.half_width = self._half_width(alpha if fixed_size else alpha / self._family)
        """Of the difference's own t interval at a fixed size, or else of the family's sequence."""

    def p(self, margin: Any) -> Floats:
        """The two-sided p that the difference is no larger than this margin."""
        gaps = self.gaps
        excess = np.maximum(np.abs(gaps.mean) - margin, 0)
        if self._fixed:
            p = 2 * special.stdtr(gaps.df, -excess / gaps.error)
        else:
            alpha = self._alpha / self._family
            p = sequence_p(excess / gaps.error, gaps.count, alpha)
            if self._strict.any():
                penalty = alpha / watched_alpha(alpha, gaps.count)
                p = np.where(
                    self._strict, 2 * special.stdtr(gaps.df, -excess / gaps.error) * penalty, p
                )
        # A difference that never varies has no t statistic, and is left to the sign test.
        unanimous = np.where(excess > 0, self.sign_p(gaps.count, gaps.count), 1.0)
        return np.where(self.constant, unanimous, p)

    def sign_p(self, wins: Floats, count: Floats) -> Floats:
        return sign_p(wins, count) if self._fixed else sequential_sign_p(wins, count)

    def adjusted(self, p: Floats) -> Floats:
        return holm(p, self._family) if self._fixed else np.minimum(p * self._family, 1)

    def significant(self, p: Floats) -> Flags:
        return self.adjusted(p) < self._alpha

    def equivalent(self, exact: Flags | bool = False) -> Flags:
        """Two one-sided tests, each at the family's share of alpha. `exact` pairs need none."""
        gaps, alpha = self.gaps, self._alpha / self._family
        reach = self._half_width(2 * alpha if self._fixed else alpha)
        enough = ~self.constant | exact | (self.sign_p(gaps.count, gaps.count) < alpha)
        return np.array((np.abs(gaps.mean) + reach < self.margin) & enough)

    def _half_width(self, alpha: float) -> Floats:
        if self._fixed:
            return np.array(self.gaps.half_width(alpha))
        sequence = np.array(self.gaps.error * sequence_factor(self.gaps.count, alpha))
        if not self._strict.any():
            return sequence
        gaps = self.gaps
        strict = -special.stdtrit(gaps.df, watched_alpha(alpha, gaps.count) / 2) * gaps.error
        return np.where(self._strict, strict, sequence)
