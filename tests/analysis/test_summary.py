"""The summary view, and the expressions and transforms that every view takes."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from support import made_up

from tuiexp.errors import InputError

ALONE = 'indicators = ["seconds"]'
SIZES = 'indicators = ["comparisons"]\n[factors]\nn = [4, 16]\n[fixed]\nk = 3'


def sized():
    return made_up(SIZES, lambda n: n * np.log2(n) * np.arange(3.0))


def test_a_point_is_described(ask):
    found = ask("summary", made_up(ALONE, lambda: np.array([1.0, 2, 2, 4, 11])))
    (row,) = found.table.rows
    expected = {"mean": 4, "variance": 16.5, "median": 2, "mode": 2, "p75": 4, "max": 11}
    assert {key: row[key] for key in expected} == expected
    assert found.sentence == "The mean of seconds is 4.0 s [0.0, 17.9] s, from 5 trials."


def test_one_trial_gives_no_interval(ask):
    found = ask("summary", made_up(ALONE, lambda: np.ones(1)))
    assert found.table.rows[0]["ci_low"] is None and "One trial" in found.notes[0]


@pytest.mark.parametrize(
    ("statistic", "resampling", "true"),
    [("sd", "bootstrap", 2), ("variance", "jackknife", 4), ("median", "bootstrap", 5)],
)
def test_resampled_intervals_repeat(ask, statistic, resampling, true):
    trials = made_up(ALONE, lambda: np.random.default_rng(3).normal(5, 2, 400))
    rows = [
        ask("summary", trials, statistic=statistic, resampling=resampling).table.rows[0]
        for _ in range(2)
    ]
    assert rows[0] == rows[1]
    assert 0.7 * true < rows[0]["estimate_low"] < true < rows[0]["estimate_high"] < 1.3 * true


def test_timeouts_are_censored_and_failures_rank_worst(ask):
    def row(status):
        values = {"seconds": np.array([1.0, 2, 3, 9, 9]), "status": np.array(status)}
        return ask("summary", made_up(ALONE, lambda: values)).table.rows[0]

    censored, failing, hopeless = row([0, 0, 0, 2, 2]), row([0, 0, 0, 1, 1]), row([0, 0, 2, 2, 2])
    assert (censored["mean"], censored["mean_is"], censored["median"]) == (4.8, "lower bound", 3)
    assert (failing["mean_is"], failing["median"], failing["max"]) == ("survivors only", 3, None)
    assert hopeless["median"] is None


def test_expressions_conditions_and_transforms(ask):
    def means(**options):
        return [row["mean"] for row in ask("summary", sized(), **options).table.rows]

    assert means(indicator="comparisons / (n * log2(n))") == [1, 1]
    assert means(where="n > k + 1") == [64]
    assert means(indicator="comparisons + 1", transform="log")[0] == approx(np.log(9 * 17) / 3)
    assert means(transform="2")[0] == approx((64 + 256) / 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transform": "log"}, "zero or negative number under a log"),
        ({"indicator": "1 / comparisons"}, "a zero divisor"),
        ({"indicator": "comparisns"}, "Did you mean 'comparisons'"),
        ({"indicator": "open('ran', 'w')"}, "unknown function"),
        ({"indicator": "comparisons.__class__"}, "is not an expression"),
        ({"indicator": "[n for n in comparisons]"}, "is not an expression"),
        ({"indicator": "9 ^ 9 ^ 9 ^ 9"}, "can't be worked out"),
        ({"where": "n > 99"}, "holds at no point"),
        ({"alpha": 5.0}, "not a significance level"),
        ({"statistic": "median", "resampling": "jackknife"}, "not valid for the median"),
    ],
)
def test_refusals(ask, options, message):
    with pytest.raises(InputError, match=message):
        ask("summary", sized(), **options)
    assert not Path("ran").exists()
