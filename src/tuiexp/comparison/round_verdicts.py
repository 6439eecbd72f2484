"""Judging pairs of design points by their rounds of trials."""

from typing import NamedTuple

import numpy as np

from tuiexp.comparison.estimates import Estimates, Flags, PairEstimates
from tuiexp.comparison.lead import LeadTest
from tuiexp.comparison.ranking import Ranking
from tuiexp.comparison.verdicts import (
    ON_CAPPED_MEAN,
    ON_MEAN,
    ON_ROUNDS,
    TOO_FEW,
    UNDECIDED,
    Verdicts,
    undecided_reasons,
    verdict_words,
)
from tuiexp.stats.estimate import Floats, too_skewed
from tuiexp.stats.groups import Indexes
from tuiexp.stats.ratios import fieller
from tuiexp.stats.sequences import LAST_LOOK_FROM, SEQUENCE_FROM

_FAR_APART = 5
"""A gap of so many of the better rival's standard deviations is not explained by its skew."""


class OtherTest(NamedTuple):
    """A test to use in place of the t test. Each array has an entry for each pair."""

    p: Floats
    agrees: Flags
    """Whether it points the same way as the means."""


class PairJudge:
    """Judges by the means where the trials support that, and otherwise by who wins the rounds."""

    def __init__(
        self,
        estimates: Estimates,
        ranking: Ranking,
        pairs: PairEstimates,
        alpha: float,
        family: int,
    ) -> None:
        self._estimates, self._ranking, self._pairs, self._alpha = estimates, ranking, pairs, alpha
        self._gaps, self._points = pairs.difference, estimates.points
        margin = estimates.margin.at(pairs.smaller)
        self._test = LeadTest(
            pairs,
            margin,
            alpha,
            family,
            fixed_size=estimates.fixed_size,
            last_look=estimates.rules.last_look,
            every_look=estimates.rules.of_suite,
        )
        self._constant = self._test.constant
        means = self._points.capped
        bad_tail = np.maximum(estimates.rules.score.sign * means.skewness, 0)
        self._bad_tail_unknown: Flags = too_skewed(means, bad_tail) & (not means.proportion)
        """For each point, whether rare bad trials leave its mean in doubt."""
        capped = self._points.timeouts > self._points.uncapped
        self._capped: Flags = capped[pairs.a] | capped[pairs.b]
        self._complete = self._points.complete[pairs.a] & self._points.complete[pairs.b]
        self._both_may_win = ranking.may_win[pairs.a] & ranking.may_win[pairs.b]
        unvarying = (pairs.first.variance == 0) & (pairs.second.variance == 0) & self._complete
        self._exact: Flags = unvarying & estimates.rules.exact

    def judge(self, other: OtherTest | None = None) -> Verdicts:
        pairs, gaps, test = self._pairs, self._gaps, self._test
        mean_ahead, mean_behind = self._ranking.in_order(pairs.a, pairs.b, gaps.mean < 0)
        trusted = self._mean_is_trusted(mean_ahead) | (other is not None)
        p_mean, p_rounds = self._tests(other, trusted)
        significant = test.significant(np.fmin(p_mean, p_rounds))
        on_means = test.significant(p_mean) | (p_mean <= p_rounds) | np.isnan(p_rounds)
        a_lower = np.where(on_means, gaps.mean < 0, pairs.a_won > pairs.b_won)
        ahead, behind = self._ranking.in_order(pairs.a, pairs.b, a_lower)
        decided = significant & self._ranking.may_beat(ahead, behind)
        withheld, by_rounds = significant & ~decided, decided & ~on_means
        # The tests count a timeout as one limit, and the score may count it as more.
        worse_score = self._capped & self._both_may_win
        worse_score &= self._ranking.behind(mean_ahead, mean_behind)
        verdict = verdict_words(decided, a_lower, test.equivalent(self._exact) & self._complete)
        unfinished = withheld | ~self._both_may_win | (~self._complete & self._constant)
        reasons = undecided_reasons(test, unfinished, skewed=~trusted)
        reason = np.where(verdict == UNDECIDED, reasons, "")
        p = np.where(by_rounds, p_rounds, other.p if other else test.p(0.0))
        p[decided & self._exact & ~test.significant(p)] = np.nan  # it needed no test
        # A few equal values show no variance, which is far from showing that there is none.
        half = np.where(reason == TOO_FEW, np.nan, test.half_width)
        return Verdicts(
            a=pairs.a,
            b=pairs.b,
            verdict=verdict,
            basis=np.select([by_rounds, self._capped], [ON_ROUNDS, ON_CAPPED_MEAN], ON_MEAN),
            reason=reason,
            winner=np.where(decided & (ahead == mean_ahead) & ~worse_score, ahead, -1),
            blocked=withheld | (~self._complete & (gaps.count == 0)),
            constant=self._constant,
            tied=self._constant & (gaps.mean == 0) & self._complete,
            low=gaps.mean - half,
            high=gaps.mean + half,
            not_higher=gaps.mean + half < test.margin,
            not_lower=gaps.mean - half > -test.margin,
            p=test.adjusted(p),
            p_unadjusted=p if self._estimates.fixed_size else np.full(len(p), np.nan),
            ratio=self._ratio(half),
        )

    def _tests(self, other: OtherTest | None, trusted: Flags) -> tuple[Floats, Floats]:
        """The p of a lead beyond the margin, in the means and in the rounds; NaN if not tested."""
        pairs, test = self._pairs, self._test
        if other:
            p_other = np.where(other.agrees & test.beyond_margin, other.p, 1.0)
            return p_other, np.full(len(p_other), np.nan)
        by_rounds = self._needs_rounds()
        # Varying values with one constant difference show who won these rounds, and no more.
        only_rounds = by_rounds & self._constant & (pairs.first.variance > 0)
        p_mean = np.where(self._exact & test.beyond_margin, 0.0, test.p(test.margin))
        p_mean[~trusted | only_rounds] = np.nan
        p_rounds = test.sign_p(np.maximum(pairs.a_won, pairs.b_won), pairs.rounds)
        return p_mean, np.where(by_rounds, p_rounds, np.nan)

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
        pairs, rules = self._pairs, self._estimates.rules
        if rules.weighted or rules.block > 1:
            return np.zeros(len(pairs.a), bool)  # their observations are not rounds
        skewed = self._bad_tail_unknown
        early = (self._gaps.count < SEQUENCE_FROM) & (not self._estimates.fixed_size)
        early &= (self._gaps.count < LAST_LOOK_FROM) | (not rules.of_suite)
        return np.array(skewed[pairs.a] | skewed[pairs.b] | early | self._constant)

    def _ratio(self, half: Floats) -> Floats:
        """a / b with Fieller's interval, where no trial is left out and the clock resolves both."""
        gaps, a, b = self._gaps, self._pairs.first, self._pairs.second
        # A difference that varies by rounding at most leaves the means' own uncertainty.
        own = np.where(a.error > 0, a.half_width(self._alpha) / a.error, 0)
        reach = np.where(self._constant & ~np.isnan(half), own, half / gaps.error)
        resolved = np.minimum(a.mean, b.mean) >= self._estimates.indicator.resolution
        return np.where(self._both_may_win & resolved, fieller(a, b, gaps, reach), np.nan)
