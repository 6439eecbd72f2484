"""The compare and crossover views, on made-up trials."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from support import made_up

from tuiexp.errors import InputError


def race(samples, paired=True, **options):
    text = f'indicators = ["seconds"]\npaired = {str(paired).lower()}\n'
    return made_up(f"{text}[factors]\nalg = {list(samples)}", lambda alg: samples[alg], **options)


def curves(gap, levels="0..10", trials=30, seed=1, indicator="cost"):
    rng = np.random.default_rng(seed)
    text = f'indicators = ["{indicator}"]\n[factors]\nalg = ["a", "b"]\nn = "{levels}"'
    return made_up(text, lambda alg, n: rng.normal(20 + gap(n) * (alg == "a"), 0.5, trials))


@pytest.fixture
def samples():
    rng = np.random.default_rng(1)
    a = rng.normal(10, 1, 14)
    return {"a": a, "b": a + rng.normal(0.3, 0.2, 14)}


@pytest.mark.parametrize(
    ("paired", "test", "scipy_test"),
    [
        (True, "t", stats.ttest_rel),
        (False, "t", lambda a, b: stats.ttest_ind(a, b, equal_var=False)),
        (True, "rank", stats.wilcoxon),
        (False, "rank", stats.mannwhitneyu),
        (False, "ks", stats.ks_2samp),
    ],
)
def test_the_test_follows_the_design(ask, samples, paired, test, scipy_test):
    (row,) = ask("compare", race(samples, paired), test=test, margin="0").table.rows
    assert row["p"] == approx(scipy_test(*samples.values()).pvalue)
    assert row["verdict"] == ("lower" if paired else "undecided")


def test_the_level_and_the_margin_are_the_users(ask, samples):
    def verdict(**options):
        return ask("compare", race(samples), **options).table.rows[0]["verdict"]

    assert verdict(alpha=1e-9) == "undecided"
    assert [verdict(margin=margin) for margin in ("1", "10%", "0.1")] == ["equivalent"] * 2 + [
        "lower"
    ]


def test_speedups_against_a_baseline(ask):
    times = {"base": 480.0, "x": 360.0, "y": 540.0, "z": 210.0}
    found = ask("compare", race({k: np.full(9, v) for k, v in times.items()}), baseline="base")
    assert [round(row["speedup"], 2) for row in found.table.rows] == [1.33, 0.89, 2.29]
    assert [round(100 * row["relative_change"]) for row in found.table.rows] == [33, -11, 129]
    assert found.sentence.startswith("y is 12% slower than base; x is 1.3 times faster than base;")
    assert found.regressions == ["y is 12% slower than base."]


def test_a_rate_can_fall_while_the_job_gets_faster(ask):
    text = 'indicators = ["seconds", "flops"]\n[factors]\nalg = ["skip", "dense"]'
    costs = {"skip": (22e-9, 0.2), "dense": (60e-9, 2)}
    trials = made_up(
        text,
        lambda alg: dict(zip(("seconds", "flops"), np.outer(costs[alg], np.ones(9)), strict=True)),
    )
    assert ask("compare", trials).table.rows[0]["speedup"] == approx(2.73, abs=0.005)
    rates = ask("summary", trials, indicator="flops / seconds / 1e6").table.rows
    assert [row["mean"] for row in rates] == approx([9.1, 33.3], abs=0.05)


def test_many_comparisons_rarely_find_what_is_not_there(ask):
    found = [ask("compare", curves(lambda n: 0, seed=seed)).table.rows for seed in range(200)]
    assert sum(any(row["verdict"] != "undecided" for row in rows) for rows in found) <= 16


@pytest.mark.parametrize("status", [1, 2])
@pytest.mark.parametrize("test", ["t", "rank", "permutation"])
def test_a_rival_never_wins_by_failing(ask, status, test):
    rng = np.random.default_rng(1)
    quick = {"seconds": rng.normal(1, 0.1, 20), "status": np.repeat([0, status], [18, 2])}
    found = ask("compare", race({"sound": rng.normal(5, 0.1, 20), "quick": quick}), test=test)
    assert found.table.rows[0]["verdict"] == "undecided" and found.regression == (status == 1)


def test_a_run_that_stopped_early_uses_the_sequence(ask, samples):
    found = ask("compare", race(samples, fixed_size=False))
    assert found.table.rows[0]["verdict"] == "undecided" and "sequence" in found.method


def test_a_difference_that_varies_only_by_rounding_leaves_the_ratio_uncertain(ask):
    shared = np.random.default_rng(1).normal(1000, 4, 30)
    text = 'indicators = ["y"]\n[factors]\nalg = ["a", "b"]'
    rounded, exact = (
        ask("compare", made_up(text, lambda alg, y=y: y + 268.75 * (alg == "b"))).table.rows[0]
        for y in (shared, np.round(shared * 1024) / 1024)
    )
    assert rounded["variance"] > exact["variance"] == 0
    ratio = shared.mean() / (shared.mean() + 268.75)
    half = 2.045 * (1 - ratio) * shared.std(ddof=1) / 30**0.5 / (shared.mean() + 268.75)
    for row in (rounded, exact):
        assert (row["ratio_high"] - row["ratio_low"]) / 2 == approx(half, rel=0.01)


def test_a_ratio_rests_on_the_same_rounds_as_its_difference(ask):
    shared = np.arange(1.0, 10)
    (row,) = ask("compare", race({"a": 2 * shared, "b": np.append(shared, 900)})).table.rows
    assert (row["difference"], row["ratio"], row["ratio_low"]) == (5, 2, 2)


def test_many_rivals_are_plotted_against_the_leader(ask):
    times = {"x": 3.0, "y": 1.0, "z": 2.0}
    gaps, speedups = ask("compare", race({k: np.full(9, v) for k, v in times.items()})).plots
    assert gaps.title.endswith("against y") and [s.y[0] for s in gaps.series] == [2, 1]
    assert [s.y[0] for s in speedups.series] == approx([1 / 3, 1 / 2])


def test_a_few_rivals_are_bars_and_wide_ranges_are_ratios(ask):
    (means,) = ask("summary", race({"x": np.full(9, 3.0), "y": np.ones(9)})).plots
    assert [series.style for series in means.series] == ["bars", "bars"]
    text = 'indicators = ["cost"]\nfactors = { alg = ["a", "b"], n = [1, 10, 100, 1000] }'
    trials = made_up(text, lambda alg, n: np.full(9, n * n if alg == "a" else 30 * n))
    (ratios,) = ask("compare", trials).plots[0].series
    assert ratios.y == approx([1 / 30, 1 / 3, 10 / 3, 100 / 3])


def test_one_level_has_no_rivals(ask):
    with pytest.raises(InputError, match="no rivals to compare"):
        ask("compare", race({"a": np.ones(5)}))


def test_a_crossover_is_bracketed_whatever_lies_between_the_levels(ask):
    (row,) = ask("crossover", curves(lambda n: -5 if n < 3.1 else 5)).table.rows
    assert (row["ci_low"], row["ci_high"], row["ahead_after"]) == (3, 4, "b")


def test_no_crossover_or_several(ask):
    def findings(gap):
        return [row["finding"] for row in ask("crossover", curves(gap)).table.rows]

    assert findings(lambda n: -n) == ["none"]
    assert findings(lambda n: 0) == ["undecided"]
    assert findings(lambda n: (n - 2.5) * (n - 7.5)) == ["several"] * 2


def test_a_crossover_calls_no_rival_better_unless_the_direction_is_known(ask):
    trials = curves(lambda n: n - 4.5, indicator="value")
    assert ask("crossover", trials).sentence.startswith("b falls below a near")
    assert ask("crossover", trials, better="higher").sentence.startswith("a overtakes b near")
