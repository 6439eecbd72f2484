"""`stop.crossover`, on made-up trials."""

import numpy as np
import pytest
from steered import counts_by, steered

from tuiexp.analysis.views import analyze


def crossings(gap, levels, noise, more="", trials=10**6, seed=1):
    """The crossover view's rows where a - b is `gap(n)`, with the trials and the run's ending."""
    rng = np.random.default_rng(seed)
    text = f"""indicators = ["y"]\ntrials = {trials}\nstop.crossover = 0.02
    factors = {{ rival = ["a", "b"], n = {levels} }}\n{more}"""

    def measure(trial, rival, n):
        return 100 + (gap(n) if rival == "a" else 0) + rng.normal(0, noise, len(trial))

    found, ending = steered(text, measure)
    return analyze("crossover", found).table.rows, found, ending


@pytest.mark.parametrize(
    ("gap", "levels", "noise", "places"),
    [
        (lambda n: (n - 333.3) / 50, [100, 500, 900], 1, [333.3]),
        (lambda n: np.log(n / 0.0377), [0.001, 0.01, 0.1, 1.0], 0.1, [0.0377]),
        (lambda n: (n - 210.5) * (n - 777.7) / 1e4, [100, 500, 900], 1, [210.5, 777.7]),
        (lambda n: 1 if n > 7000.5 else -9, [16, 65536], 0.5, [7000.5]),
        (lambda n: 3 * n - 1000.5, [1, 4096], 0, [333.5]),
        (lambda n: n + 40.4, [-100, 100], 2, [-40.4]),
    ],
    ids=["line", "decimals", "twice", "step", "exact", "negative"],
)
def test_each_crossing_is_covered_and_narrow(gap, levels, noise, places):
    rows, _, ending = crossings(gap, levels, noise)
    assert len(rows) == len(places) and "as closely as asked" in ending
    for row, place in zip(rows, places, strict=True):
        assert row["ci_low"] <= place <= row["ci_high"]
        assert row["ci_high"] - row["ci_low"] <= 0.04 * abs(place)


def test_a_new_level_gets_only_later_rounds_and_most_of_the_trials():
    _, trials, _ = crossings(lambda n: (n - 333.3) / 50, [100, 500, 900], 1)
    counts = counts_by(trials, "n")
    assert sum(counts[n] for n in (100, 500, 900)) < len(trials.rows) / 10
    assert trials.rows.trial[trials.rows.point >= 6].min() > 25


def test_whole_levels_end_one_apart():
    (row,), _, _ = crossings(lambda n: n - 7.5, [1, 20], 1)
    assert (row["ci_low"], row["ci_high"]) == (7, 8)


def test_within_the_margin_the_rivals_are_level():
    (row,), _, ending = crossings(lambda n: (n - 500) / 50, [100, 900], 0.3, "outputs.margin = 1")
    assert 400 < row["ci_low"] < 450 and 550 < row["ci_high"] < 600
    assert "too alike" in ending


def test_it_says_when_there_is_no_crossing_or_the_cap_cuts_in():
    (row,), trials, ending = crossings(lambda n: n, [10, 20], 1)
    assert (row["finding"], len(trials.rows)) == ("none", 100) and "don't cross" in ending
    _, trials, ending = crossings(lambda n: (n - 333.3) / 50, [100, 900], 1, trials=100)
    assert np.diff(trials.starts).max() == 100 and "cap on trials" in ending


@pytest.mark.parametrize(
    ("gap", "levels", "place"),
    [
        (lambda n: (n - 1) * (n - 117.5) / 3000, [1, 251, 501], 117.5),
        (lambda n: (1 - n) * (n - 0.93) * 1000, [0.0, 0.5, 1.0], 0.93),
    ],
    ids=["after", "before"],
)
def test_it_looks_between_a_tie_and_the_next_decided_level(gap, levels, place):
    (row,), _, _ = crossings(gap, levels, 0.3)
    assert row["ci_low"] <= place <= row["ci_high"] <= 1.05 * row["ci_low"]


def test_levels_beside_a_tie_that_stay_undecided_are_given_up():
    margin = "outputs.margin = 1"
    (row,), trials, ending = crossings(lambda n: (n - 1) / 50, [1, 101], 0.3, margin)
    assert row["finding"] == "none" and "don't cross" in ending
    assert len(trials.points) == 14 and np.diff(trials.starts).max() < 400
