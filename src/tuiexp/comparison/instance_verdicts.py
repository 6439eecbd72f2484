"""Judging pairs of rivals over instances, so that a conclusion holds for others like them.

Only the rival with the better score can win. It does if either of two paired tests supports it,
each at half of alpha: Student's on the score, or Student's on the logs of the ratios.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tuiexp.comparison.estimates import PairEstimates
from tuiexp.comparison.instances import InstanceTable
from tuiexp.comparison.lead import LeadTest
from tuiexp.comparison.score import Mean, from_scale, to_scale
from tuiexp.comparison.verdicts import (
    ON_CAPPED_MEAN,
    ON_MEAN,
    TIE,
    UNDECIDED,
    Verdicts,
    undecided_reasons,
    verdict_words,
)
from tuiexp.design.margin import Margin
from tuiexp.design.roles import MIN_INSTANCES
from tuiexp.stats.estimate import Floats, equal_but_for_rounding
from tuiexp.stats.groups import Indexes
from tuiexp.stats.ranks import friedman_p
from tuiexp.stats.two_sample import signed_rank


@dataclass(frozen=True)
class InstanceVerdicts(Verdicts):
    """Verdicts on the score. `ratio` is the geometric mean of the instances' ratios."""

    logs: PairEstimates
    """Of the logs, without the instances that neither rival finished."""
    ratio_winner: Indexes
    """The point that the ratios clearly favour, or -1. It may have the worse score."""


class InstanceJudge:
    """Judges pairs of an instance table's rows.

    Where the instances are too few to be a sample, the ratios are not tested. The `pairs` must then
    carry the noise of the trials, and the verdicts concern just these instances.
    """

    def __init__(
        self, table: InstanceTable, pairs: PairEstimates, margin: Margin, alpha: float, family: int
    ) -> None:
        self._table, self._pairs, self._margin, self._alpha = table, pairs, margin, alpha
        a, b, score = pairs.a, pairs.b, table.score
        self._logs = table.paired(table.logs, a, b, (table.ok[a] > 0) | (table.ok[b] > 0))
        own = 0.0 if score.kind in ("solved", "rank") else _on_scale(margin, pairs, score.mean)
        self._scores = LeadTest(pairs, own, alpha, family, fixed_size=True)
        log_margin = _on_scale(margin, self._logs, "geometric")
        self._ratios = LeadTest(self._logs, log_margin, alpha, family, fixed_size=True)
        self._too_few = (pairs.rounds < MIN_INSTANCES) & table.is_sample
        self._has_ratios = (self._logs.rounds > 1) & table.is_sample

    def judge(self) -> InstanceVerdicts:
        pairs, ranking, scores, ratios = (
            self._pairs,
            self._table.ranking,
            self._scores,
            self._ratios,
        )
        a, b, gap, log_gap = pairs.a, pairs.b, scores.gaps.mean, ratios.gaps.mean
        ahead, behind = ranking.in_order(a, b, gap < 0)
        p_lead, p = self._p(beyond_margin=True), self._p(beyond_margin=False)
        # A pair may share more instances than all the rivals do, but it must agree with the table.
        significant = scores.significant(p_lead) & (gap != 0) & ~ranking.behind(ahead, behind)
        decided = significant & ranking.may_beat(ahead, behind)
        both_may_win = ranking.may_win[a] & ranking.may_win[b]
        verdict = verdict_words(decided, gap < 0, self._equivalent() & both_may_win)
        finished = ranking.points.ok[a] + ranking.points.ok[b] > 0
        unfinished = ~both_may_win | (~finished & ~self._too_few)
        reason = np.where(
            verdict == UNDECIDED, undecided_reasons(scores, unfinished, self._too_few), ""
        )
        capped = ~ranking.points.complete & bool(self._table.score.limit)
        half, log_half = (np.where(self._too_few, np.nan, t.half_width) for t in (scores, ratios))
        clear = ratios.significant(2 * ratios.p(ratios.margin)) & self._has_ratios & ~self._too_few
        return InstanceVerdicts(
            a=a,
            b=b,
            verdict=verdict,
            basis=np.where(capped[a] | capped[b], ON_CAPPED_MEAN, ON_MEAN),
            reason=reason,
            winner=np.where(decided, ahead, -1),
            blocked=significant & ~decided,
            constant=scores.constant,
            tied=scores.constant & (gap == 0) & ((reason == TIE) | (reason == "")),
            low=gap - half,
            high=gap + half,
            not_higher=self._stays_under(gap, half, log_gap + log_half),
            not_lower=self._stays_under(-gap, half, log_half - log_gap),
            p=scores.adjusted(p),
            p_unadjusted=p,
            ratio=np.exp([log_gap, log_gap - log_half, log_gap + log_half]),
            logs=self._logs,
            ratio_winner=np.where(clear, ranking.in_order(a, b, log_gap < 0)[0], -1),
        )

    def _p(self, *, beyond_margin: bool) -> Floats:
        """The p of each pair's lead in the score: of any lead, or of one beyond the margin."""
        scores, ratios = self._scores, self._ratios
        if self._table.score.kind == "rank" and self._table.is_sample:
            p = self._rank_p(self._margin if beyond_margin else Margin())
        else:
            p = scores.p(scores.margin if beyond_margin else 0.0)
            agrees = ratios.gaps.mean * scores.gaps.mean > 0
            p_ratios = np.where(agrees, ratios.p(ratios.margin if beyond_margin else 0.0), 1.0)
            two_tests = self._has_ratios & (self._table.score.kind != "geometric")
            p = np.where(two_tests, np.minimum(2 * np.fmin(p, p_ratios), 1), p)
        return np.where(self._too_few, np.nan, p)

    def _rank_p(self, margin: Margin) -> Floats:
        """Wilcoxon's test, for the pairs of rivals that Friedman's test has shown to differ."""
        table, pairs = self._table, self._pairs
        first, second = table.results[pairs.a], table.results[pairs.b]
        gaps = np.where(equal_but_for_rounding(first, second), 0, first - second)
        gaps = table.by_instance(gaps, ~np.isnan(gaps))
        smaller = np.minimum(np.abs(first), np.abs(second))
        sizes = table.by_instance(smaller, np.isfinite(smaller))
        alike, p = np.array(friedman_tests(table)) >= self._alpha, np.ones(len(gaps))
        for pair, lead in enumerate(self._table.score.sign * np.sign(pairs.difference.mean)):
            excess = lead * gaps[pair] - margin.at(np.nan_to_num(sizes[pair]))
            excess = excess[(gaps[pair] != 0) & ~np.isnan(excess)]
            if lead and len(excess) and not alike[table.rivals.setting[pairs.a[pair]]]:
                found = signed_rank(excess)
                p[pair] = found.p if found.direction > 0 else 1.0
        return p

    def _close(self, gap: Floats) -> Any:
        """Whether the scores as they stand differ by no more than the margin. Ranks have none."""
        return (gap <= self._scores.margin) | (self._table.score.kind == "rank")

    def _equivalent(self) -> Any:
        """Timeouts that both share make any scores look alike, so the ratios decide if they can."""
        by_ratios = self._ratios.equivalent() & self._close(np.abs(self._scores.gaps.mean))
        return np.where(self._has_ratios, by_ratios, self._scores.equivalent()) & ~self._too_few

    def _stays_under(self, gap: Floats, half: Floats, log_bound: Floats) -> Any:
        """Whether a gap beyond the margin is excluded, on the same grounds as equivalence."""
        by_ratios = ((log_bound < self._ratios.margin) & self._close(gap)) | (gap + half < 0)
        return np.where(self._has_ratios, by_ratios, gap + half < self._scores.margin)


def friedman_tests(table: InstanceTable) -> list[float]:
    """For each setting, the p that no rival's mean rank differs.

    It is NaN where the pairs' tests must do alone: for two rivals, or where rivals were dropped.
    """
    found = []
    for rows in table.rivals.members:
        common = np.broadcast_to(table.ran[rows].all(axis=0), table.ran[rows].shape)
        ranks = table.by_instance(table.ranks[rows], common)
        applies = len(rows) > 2 and common.any() and not table.ranking.shortfall.any()
        found.append(friedman_p(ranks[:, ~np.isnan(ranks[0])]) if applies else np.nan)
    return found


def _on_scale(margin: Margin, pairs: PairEstimates, mean: Mean) -> Any:
    """The margin at the smaller of each pair's means, on the scale on which they are averaged."""
    sides = np.abs(from_scale(np.array([pairs.first.mean, pairs.second.mean]), mean))
    smaller = sides.min(axis=0)
    return to_scale(smaller + margin.at(smaller), mean) - to_scale(smaller, mean)
