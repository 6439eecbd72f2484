"""The engine by itself: from a layout, rules and arrays of values, with no design."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from tuiexp.comparison.accumulators import PairAccumulator
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Estimates, PointEstimates
from tuiexp.comparison.gate import GateResult, checked_comparisons, gate_result, gate_sentence
from tuiexp.comparison.layout import Layout
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.rules import Rules
from tuiexp.comparison.score import choose_score
from tuiexp.comparison.sentence import verdict_sentence
from tuiexp.design.indicator import infer_indicator
from tuiexp.design.margin import Margin
from tuiexp.design.model import Factor
from tuiexp.stats.moments import Moments
from tuiexp.stats.ranks import column_ranks, friedman_p

INF, NAN = np.inf, np.nan


def comparison(values, name="seconds", limit=None, score=None, margin=0.0, other="instance"):
    """`values` is by rival, level of the `other` factor and round. INF timed out; NAN failed."""
    values = np.array(values, float)
    values = values.reshape(*values.shape[:2], -1)
    factors = (
        Factor("rival", tuple("abcdefghijk"[: len(values)])),
        Factor(other, tuple(range(values.shape[1]))),
    )
    points = list(product(*(factor.levels for factor in factors)))
    layout = Layout(factors, points, instances="instance" if other == "instance" else None)
    table = values.reshape(len(points), -1)
    timeouts, failed = np.isinf(table).sum(axis=1), np.isnan(table).sum(axis=1)
    capped, none = np.where(np.isinf(table), limit or NAN, table), np.zeros(len(points), int)
    moments = Moments(len(points), skewness=True)
    moments.add(np.arange(len(points)), [capped], ~np.isnan(capped))
    means, ok, unknown = moments.estimate(), np.isfinite(table).sum(axis=1), none * NAN
    own = PointEstimates(
        means, means, ok, failed, timeouts, none, none, none, none, unknown, unknown
    )

    def pairs(a, b):
        found = PairAccumulator(a, b, np.ones(len(a), bool), 1, Margin(share=margin))
        found.add(np.arange(len(a)), [capped[a]], [capped[b]], ~np.isnan(capped[a] + capped[b]))
        return found.estimates(means)

    indicator = infer_indicator(name)
    rules = Rules(choose_score(indicator, limit, score), Margin(share=margin))
    return Comparison(Estimates(Rivals(layout, "rival"), indicator, rules, own, pairs, True), 0.05)


def rounds(*rivals, **options):
    """Rivals at one setting."""
    return comparison([[values] for values in rivals], other="n", **options)


def noisy(mean, count=30, seed=0, sd=0.01):
    return mean * np.random.default_rng(seed).lognormal(0, sd, count)


def test_the_ranking_shares_ranks_and_puts_failures_last():
    ranking = rounds([3, 3], [0.1, NAN], [0.3, 0.3], [0.1 + 0.2] * 2, [NAN, NAN]).ranking
    assert ranking.rank.tolist() == [3, 4, 1, 1, 5]
    assert ranking.best.tolist() == [False, False, True, True, False]
    assert ranking.ratios == approx([10, NAN, 1, 1, NAN], nan_ok=True)


def test_each_setting_has_its_own_ranking_in_the_indicators_direction():
    values = [[1, 9, 5], [2, 8, 5]]
    assert comparison(values, "accuracy", other="n").ranking.best.tolist() == [0, 1, 0, 1, 0, 0]
    unknown = comparison(values, "y", other="n").ranking
    assert unknown.rank.tolist() == [1, 2, 1, 2, 1, 1] and not unknown.best.any()


def test_a_rival_with_the_worse_par_never_wins_by_its_capped_mean():
    found = rounds([*noisy(1, 98), INF, INF], noisy(2, 100, seed=1), limit=10)
    assert found.ranking.score == approx([2.98, 2], rel=0.01)
    assert (found.verdicts.verdict[0], found.verdicts.winner[0]) == ("lower", -1)
    assert ", but b has the better PAR10, " in verdict_sentence(found)
    by_mean = rounds([*noisy(1, 98), INF, INF], noisy(2, 100, seed=1), limit=10, score="mean")
    assert by_mean.verdicts.winner[0] == 0


def test_either_test_can_name_the_better_score_at_half_of_alpha():
    hardness = np.random.default_rng(1).lognormal(0, 4, 30)
    a, b = hardness * noisy(0.9, sd=0.1), hardness
    on_logs, on_score = stats.ttest_rel(np.log(a), np.log(b)).pvalue, stats.ttest_rel(a, b).pvalue
    verdicts = comparison([a, b]).conclusive.verdicts
    assert on_score > 0.025 and (verdicts.winner[0], verdicts.p[0]) == (0, approx(2 * on_logs))

    a, b = np.where(np.arange(60) % 4, noisy(1, 60), INF), noisy(2.5, 60, seed=1)
    over = comparison([a, b], limit=4).conclusive
    on_score = stats.ttest_rel(np.where(np.isinf(a), 40, a), b).pvalue
    assert (over.verdicts.winner[0], over.verdicts.p[0]) == (1, approx(2 * on_score))
    assert "; a is faster on most instances, 45 of 60" in verdict_sentence(over)


def test_under_a_limit_a_crash_is_an_unsolved_instance():
    values = [[NAN, *noisy(1, 199)], noisy(9, 200, seed=1)]
    assert comparison(values, limit=10).conclusive.verdicts.winner[0] == 0
    assert comparison(values).conclusive.verdicts.winner[0] == -1


def test_a_zero_gets_half_the_clocks_step():
    found = comparison([[0, *range(1, 12)], range(1, 13)])
    found = replace(
        found,
        estimates=replace(
            found.estimates, indicator=replace(found.estimates.indicator, resolution=0.5)
        ),
    )
    expected = stats.gmean([0.25 / 1.25, *(n / (n + 1) for n in range(1, 12))])
    assert found.conclusive.verdicts.ratio[0, 0] == approx(expected)


def test_ranks_and_friedmans_test_agree_with_scipy():
    table = np.random.default_rng(1).integers(0, 4, (5, 40)) + np.arange(5)[:, None] / 2
    table[0, :3] = table[1, :3] = INF
    assert column_ranks(table) == approx(stats.rankdata(table, axis=0))
    assert friedman_p(column_ranks(table)) == approx(stats.friedmanchisquare(*table).pvalue)


def test_the_score_rank_takes_wilcoxons_test_with_holms_adjustment():
    values = np.random.default_rng(2).normal([[0], [0.3], [1.5]], 1, (3, 25)) + 10
    over = comparison(values, "cost", score="rank").conclusive
    assert over.ranking.score == approx(stats.rankdata(values, axis=0).mean(axis=1))
    p = [stats.wilcoxon(values[a], values[b]).pvalue for a, b in ((0, 1), (0, 2), (1, 2))]
    assert over.verdicts.p_unadjusted == approx(p)
    assert over.verdicts.p.min() == approx(3 * min(p))
    assert over.verdicts.winner.tolist() == [-1, 0, 1]


@pytest.mark.parametrize(
    ("base", "rival", "result"),
    [
        (noisy(1), noisy(1.01, seed=1), GateResult.PASSED),
        (noisy(1), noisy(1.2, seed=1), GateResult.REGRESSION),
        (noisy(1, 6), [1, 5] * 3, GateResult.UNDECIDED),
        ([2, 2], [5, 5], GateResult.UNDECIDED),
        ([INF] * 6, noisy(1, 6), GateResult.PASSED),
        ([NAN] * 6, noisy(1, 6), GateResult.UNDECIDED),
        ([INF] * 6, [INF] * 6, GateResult.UNDECIDED),
        ([NAN] * 6, [NAN] * 6, GateResult.UNDECIDED),
        ([NAN, *noisy(1, 29)], noisy(3, seed=1), GateResult.UNDECIDED),
        ([*noisy(0.1, 70), *[INF] * 30], noisy(6, 100), GateResult.PASSED),
    ],
)
def test_the_regression_check_passes_only_if_a_loss_is_excluded(base, rival, result):
    assert gate_result(*checked_comparisons([rounds(base, rival, limit=10, margin=0.05)])) == result


def test_the_regression_check_covers_every_indicator():
    faster = rounds(noisy(2), noisy(1, seed=1), margin=0.05)
    larger = rounds(noisy(10), noisy(100, seed=1), name="memory", margin=0.05)
    checked = checked_comparisons([faster, larger])
    assert gate_result(*checked) == GateResult.REGRESSION
    assert gate_sentence(*checked).startswith("Regression: in memory, b is higher than a by 89.9")


def test_timeouts_that_both_share_do_not_hide_a_slowdown():
    base = np.array([*noisy(1, 12), *[INF] * 28])
    for factor, result in ((3, GateResult.REGRESSION), (1, GateResult.PASSED)):
        rival = base * factor * noisy(1, 40, seed=1)
        found = comparison([base, rival], limit=100, margin=0.05)
        assert gate_result(*checked_comparisons([found])) == result
