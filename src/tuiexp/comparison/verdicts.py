"""Verdicts on pairs of rivals: which is lower, on what evidence, or else why that is undecided."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.estimates import Estimates, Flags, PairEstimates
from tuiexp.stats.estimate import Floats, too_skewed
from tuiexp.stats.groups import Indexes
from tuiexp.stats.ratios import fieller
from tuiexp.stats.sequences import SEQUENCE_FROM, sequence_factor, sequence_p, sequential_sign_p
from tuiexp.stats.significance import holm, sign_p

LOWER, HIGHER, EQUIVALENT, UNDECIDED = "lower", "higher", "equivalent", "undecided"
ON_MEAN, ON_CAPPED_MEAN, ON_ROUNDS = "mean", "capped mean", "rounds"
TIE, UNFINISHED, TOO_FEW, SKEWED = "tie", "unfinished", "too few", "skewed"
WITHIN_MARGIN, MANY_TESTS, NOISE = "margin", "many tests", "noise"
"""Why a pair is undecided."""
_ROUNDING = 1e-9
_FAR_APART = 5
"""A gap of so many of the better rival's standard deviations is not explained by its skew."""


class OtherTest(NamedTuple):
    """A test to use in place of the t test. Each array has an entry for each pair."""

    p: Floats
    agrees: Flags
    """Whether it points the same way as the means."""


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
    """The point that is ahead, or -1. Winning the rounds with the worse mean is not enough."""
    blocked: Flags
    """Whether unfinished trials keep it undecided, however many more are run."""
    constant: Flags
    """Whether the difference is the same in every round."""
    tied: Flags
    """Whether the rivals gave the same value in every round."""
    low: Floats
    high: Floats
    """The difference's own t interval at a fixed size; otherwise the family's sequence."""
    p: Floats
    """Of the test behind the verdict, adjusted for the family."""
    p_unadjusted: Floats
    ratio: Floats
    """Three rows: a / b, and the ends of its interval."""

    @property
    def open(self) -> Flags:
        """Whether more trials might settle it."""
        return np.array((self.winner < 0) & (self.verdict != EQUIVALENT) & ~self.blocked)


class PairJudge:
    """Judges a family of pairs so that the chance of any false verdict is at most alpha."""

    def __init__(self, estimates: Estimates, pairs: PairEstimates, alpha: float, family: int):
        self._estimates, self._pairs, self._alpha = estimates, pairs, alpha
        self._family, self._fixed = max(family, 1), estimates.fixed_size
        self._gaps, self._points = pairs.difference, estimates.points
        self._higher = estimates.indicator.better == "higher"
        smaller = np.minimum(np.abs(pairs.first.mean), np.abs(pairs.second.mean))
        self._margin: Floats = estimates.margin.at(smaller)
        self._constant: Flags = self._gaps.error <= _ROUNDING * np.abs(self._gaps.mean)
        """Whether the difference is the same in every round, but for rounding."""
        means = self._points.capped
        bad_tail = np.maximum(-means.skewness if self._higher else means.skewness, 0)
        self._bad_tail_unknown: Flags = too_skewed(means, bad_tail) & (not means.proportion)
        """For each point, whether rare bad trials leave its mean in doubt."""
        capped = self._points.timeouts > self._points.uncapped
        self._capped: Flags = capped[pairs.a] | capped[pairs.b]
        self._complete = self._points.complete[pairs.a] & self._points.complete[pairs.b]

    def judge(self, other: OtherTest | None = None) -> Verdicts:
        """By the means where the trials support that, and otherwise by who wins the rounds."""
        with np.errstate(all="ignore"):
            return self._judge(other)

    def _judge(self, other: OtherTest | None) -> Verdicts:
        pairs, gaps = self._pairs, self._gaps
        mean_ahead = self._better(gaps.mean < 0)
        trusted = self._mean_is_trusted(mean_ahead) | (other is not None)
        p_mean, p_rounds = self._tests(other, trusted)
        significant = self._significant(np.fmin(p_mean, p_rounds))
        on_means = self._significant(p_mean) | (p_mean <= p_rounds) | np.isnan(p_rounds)
        a_lower = np.where(on_means, gaps.mean < 0, pairs.a_won.count > pairs.b_won.count)
        ahead = self._better(a_lower)
        decided = significant & self._may_win(ahead)
        withheld, by_rounds = significant & ~decided, decided & ~on_means
        unwon = np.where(self._equivalent(), EQUIVALENT, UNDECIDED)
        verdict = np.where(decided, np.where(a_lower, LOWER, HIGHER), unwon)
        p = np.where(by_rounds, p_rounds, other.p if other else self._mean_p(0.0))
        p[decided & self._exact() & ~self._significant(p)] = np.nan  # it needed no test
        half = self._half_width(self._alpha if self._fixed else self._alpha / self._family)
        return Verdicts(
            a=pairs.a,
            b=pairs.b,
            verdict=verdict,
            basis=np.select([by_rounds, self._capped], [ON_ROUNDS, ON_CAPPED_MEAN], ON_MEAN),
            reason=np.where(verdict == UNDECIDED, self._reasons(trusted, half, withheld), ""),
            winner=np.where(decided & (ahead == mean_ahead), ahead, -1),
            blocked=withheld | (~self._complete & (gaps.count == 0)),
            constant=self._constant,
            tied=self._constant & (gaps.mean == 0) & self._complete,
            low=gaps.mean - half,
            high=gaps.mean + half,
            p=self._adjusted(p),
            p_unadjusted=p if self._fixed else np.full(len(p), np.nan),
            ratio=self._ratio(half),
        )

    def _tests(self, other: OtherTest | None, trusted: Flags) -> tuple[Floats, Floats]:
        """The p of a lead beyond the margin, in the means and in the rounds; NaN if not tested."""
        pairs, beyond = self._pairs, np.abs(self._gaps.mean) > self._margin
        if other:
            return np.where(other.agrees & beyond, other.p, 1.0), np.full(len(beyond), np.nan)
        by_rounds = self._needs_rounds()
        # Varying values with one constant difference show who won these rounds, and no more.
        only_rounds = by_rounds & self._constant & (pairs.first.variance > 0)
        p_mean = np.where(self._exact(), 0.0, self._mean_p(self._margin))
        p_rounds = self._sign_p(np.maximum(pairs.a_won.count, pairs.b_won.count), pairs.rounds)
        return np.where(trusted & ~only_rounds, p_mean, np.nan), np.where(
            by_rounds, p_rounds, np.nan
        )

    def _better(self, a_lower: Flags) -> Indexes:
        """The point that is ahead. Without a known direction, the lower one is."""
        return np.where(a_lower != self._higher, self._pairs.a, self._pairs.b)

    def _may_win(self, ahead: Indexes) -> Flags:
        """Where it is not known which way is better, leaving out trials may flatter either."""
        may_win = self._points.may_win
        if self._estimates.indicator.better is None:
            return may_win[self._pairs.a] & may_win[self._pairs.b]
        return may_win[ahead]

    def _adjusted(self, p: Floats) -> Floats:
        return holm(p, self._family) if self._fixed else np.minimum(p * self._family, 1)

    def _significant(self, p: Floats) -> Flags:
        return self._adjusted(p) < self._alpha

    def _sign_p(self, wins: Floats, count: Floats) -> Floats:
        return sign_p(wins, count) if self._fixed else sequential_sign_p(wins, count)

    def _half_width(self, alpha: float) -> Floats:
        gaps = self._gaps
        if self._fixed:
            return np.array(gaps.half_width(alpha))
        return np.array(gaps.error * sequence_factor(gaps.count, alpha))

    def _mean_p(self, margin: Any) -> Floats:
        """The two-sided p that the difference of means is no larger than the margin."""
        from scipy.special import stdtr  # slow to load, and not needed to start a run

        gaps = self._gaps
        excess = np.maximum(np.abs(gaps.mean) - margin, 0)
        if self._fixed:
            p = 2 * stdtr(gaps.df, -excess / gaps.error)
        else:
            p = sequence_p(excess / gaps.error, gaps.count, self._alpha / self._family)
        # A difference that never varies has no t statistic, and is left to the sign test.
        unanimous = np.where(excess > 0, self._sign_p(gaps.count, gaps.count), 1.0)
        return np.where(self._constant, unanimous, p)

    def _exact(self) -> Flags:
        """Whether both rivals gave one count in every trial, and those differ beyond the margin.

        Neighbouring whole numbers don't count: a few random trials often repeat such values.
        """
        gap, whole = np.abs(self._gaps.mean), self._pairs.first.mean % 1 == 0
        return np.array(self._repeated() & ~((gap == 1) & whole) & (gap > self._margin))

    def _repeated(self) -> Flags:
        """Whether each rival gave one count in every trial. Equal times show a coarse clock."""
        estimates, pairs = self._estimates, self._pairs
        unvarying = (pairs.first.variance == 0) & (pairs.second.variance == 0) & self._complete
        return np.array(unvarying & (not (estimates.indicator.timed or estimates.of_instances)))

    def _mean_is_trusted(self, ahead: Indexes) -> Flags:
        """Whether the rival that looks better has had enough trials to show its bad tail.

        That is no concern where timeouts show that the times reach their cap.
        """
        own, capped = self._points.capped[ahead], self._capped
        far_apart = np.abs(self._gaps.mean) >= _FAR_APART * np.sqrt(own.variance)
        return np.array(~self._bad_tail_unknown[ahead] | capped | far_apart | self._constant)

    def _needs_rounds(self) -> Flags:
        """Whether a test of the means is doubtful, or has not begun.

        Otherwise the rounds are not tested as well, since two tests make more false verdicts.
        """
        pairs = self._pairs
        reduction = self._estimates.rivals.design.variance
        if reduction.importance or reduction.block > 1 or self._estimates.of_instances:
            return np.zeros(len(pairs.a), bool)  # their observations are not rounds
        skewed = self._bad_tail_unknown
        early = (self._gaps.count < SEQUENCE_FROM) & (not self._fixed)
        return np.array(skewed[pairs.a] | skewed[pairs.b] | early | self._constant)

    def _equivalent(self) -> Flags:
        """Two one-sided tests, each at the family's share of alpha."""
        gaps, alpha = self._gaps, self._alpha / self._family
        reach = self._half_width(2 * alpha if self._fixed else alpha)
        enough = ~self._constant | self._repeated() | (self._sign_p(gaps.count, gaps.count) < alpha)
        return np.array((np.abs(gaps.mean) + reach < self._margin) & enough & self._complete)

    def _reasons(self, trusted: Flags, half: Floats, withheld: Flags) -> NDArray[np.str_]:
        """For each pair, why it would be undecided. The first reason that holds is given."""
        gaps, pairs, may_win = self._gaps, self._pairs, self._points.may_win
        size, constant = np.abs(gaps.mean), self._constant
        left_out = ~(may_win[pairs.a] & may_win[pairs.b])
        reasons = {
            UNFINISHED: withheld | left_out | (~self._complete & constant),
            TIE: constant & (size == 0),
            TOO_FEW: np.isnan(half) | (constant & (size > self._margin)),
            NOISE: size <= half,
            WITHIN_MARGIN: size - half <= self._margin,
            SKEWED: ~trusted,
        }
        return np.select(list(reasons.values()), list(reasons), MANY_TESTS)

    def _ratio(self, half: Floats) -> Floats:
        """a / b with Fieller's interval, where no trial is left out and the clock resolves both."""
        pairs, gaps, may_win = self._pairs, self._gaps, self._points.may_win
        a, b = pairs.first, pairs.second
        # A difference that varies by rounding at most leaves the means' own uncertainty.
        own = np.where(a.error > 0, a.half_width(self._alpha) / a.error, 0)
        reach = np.where(self._constant, own, half / gaps.error)
        resolved = np.minimum(a.mean, b.mean) >= self._estimates.indicator.resolution
        known = may_win[pairs.a] & may_win[pairs.b] & resolved
        return np.where(known, fieller(a, b, gaps, reach), np.nan)
