"""What a verdict says: who, by how much, where, and on what evidence."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from recorded import noise
from scipy import stats
from support import made_up

from tuiexp.analysis.merge_runs import merge_trials
from tuiexp.analysis.views import Request, analyze, default_views
from tuiexp.design.status import FAILED, TIMEOUT


def compared(measure, factors='alg = ["a", "b"]', top="", indicator="seconds", **options):
    text = f'indicators = ["{indicator}"]\n{top}\n[factors]\n{factors}'
    return analyze("compare", made_up(text, measure), Request.of(**options))


def steady(value, seed, count=30, sd=0.005):
    return value * (1 + sd * noise(count, seed))


def test_two_sorts_along_a_size():
    def measure(alg, n):
        return steady(n * n / 100 if alg == "insertion" else n, [n, len(alg)])

    found = compared(measure, 'alg = ["insertion", "merge"]\nn = "16..1024 x2"')
    assert found.sentence == (
        "merge is 1.3 to 10 times faster than insertion from n = 128; insertion is 1.6 to 6.2 "
        "times faster for n = 16 to 64 (seconds by alg, 30 rounds)."
    )


def test_winning_often_does_not_hide_losing_badly():
    def measure(alg, n):
        return steady({"insertion": n * n / 100, "merge": n, "heap": 2 * n}[alg], [n, len(alg)])

    sentence = compared(measure, 'alg = ["insertion", "merge", "heap"]\nn = "8..1024 x2"').sentence
    assert sentence.startswith("merge is the fastest from n = 128, 1.3 to 2.0 times faster than")
    assert "insertion is the fastest for n = 8 to 64" in sentence
    assert "but 10 times slower than merge at n = 1024" in sentence


def test_a_rival_that_fails_is_no_obstacle_to_the_winner():
    def measure(alg):
        failed = {"seconds": np.full(10, np.nan), "status": np.full(10, FAILED)}
        return failed if alg == "broken" else steady(0.01 if alg == "quick" else 0.2, len(alg), 10)

    sentence = compared(measure, 'alg = ["quick", "slow", "broken"]').sentence
    assert sentence.startswith("quick is the fastest: it is 20.0 times faster than slow [19.")
    assert "; broken failed every trial" in sentence


@pytest.mark.parametrize(
    ("gap", "sd", "verdict", "words"),
    [
        (0.01, 0.002, "equivalent", "The rivals are equivalent"),
        (0.02, 0.01, "undecided", "but the difference may be smaller than the margin"),
        (0.05, 0.01, "lower", "a is 5.0% faster than b"),
    ],
)
def test_times_have_a_margin_of_two_percent_and_counts_none(gap, sd, verdict, words):
    def measure(alg):
        return steady(1 + gap if alg == "b" else 1, ord(alg), sd=sd)

    found = compared(measure)
    assert found.table.rows[0]["verdict"] == verdict and words in found.sentence
    for other in (compared(measure, margin="0"), compared(measure, indicator="cost")):
        assert other.table.rows[0]["verdict"] == "lower"


def test_skewed_times_get_a_verdict_on_the_rounds():
    def measure(alg):
        return np.append(steady(1, 1, 24), 8) if alg == "a" else steady(5.2, 2, 25)

    found = compared(measure)
    typical = stats.gmean(measure("b") / measure("a"))
    claim = (
        f"a was faster than b in 24 of 25 rounds, typically {typical:.1f} times over all of them"
    )
    assert found.sentence.startswith(claim)
    assert (found.table.rows[0]["verdict_on"], found.table.rows[0]["wins"]) == ("rounds", 0.96)
    assert found.table.rows[0]["p"] == approx(stats.binomtest(24, 25).pvalue)
    assert compared(measure, top='outputs.interval = "t"').table.rows[0]["verdict_on"] == "mean"


def test_a_spike_does_not_size_a_verdict_on_the_rounds():
    def measure(alg, n):
        if alg == "a":
            return np.append(steady(1, n, 24), 1.5)
        return np.append(steady(2, 10 + n, 24), 200)

    sentence = compared(measure, 'alg = ["a", "b"]\nn = [1, 2]').sentence
    typical = stats.gmean([2] * 24 + [200 / 1.5])  # the means are 9.7 times apart
    assert sentence.startswith(f"a is {typical:.1f} times faster than b for every n")


def test_winning_the_rounds_with_the_worse_mean_is_no_win():
    found = compared(
        lambda alg: np.append(steady(0.9, 1, 49), 21) if alg == "a" else steady(1, 2, 50)
    )
    assert found.sentence.startswith("Undecided: a was faster than b in 49 of 50 rounds")
    assert "but b has the better mean so far" in found.sentence


@pytest.mark.parametrize(
    ("top", "trials", "verdict"),
    [
        ("", 2, "undecided"),
        ("", 5, "undecided"),
        ("", 6, "lower"),
        ('outputs.exact = "steps"', 2, "lower"),
    ],
)
def test_counts_that_repeat_are_exact_only_if_the_design_says_so(top, trials, verdict):
    found = compared(
        lambda alg: np.full(trials, 2 if alg == "a" else 5), top=top, indicator="steps"
    )
    (row,) = found.table.rows
    assert (row["verdict"], row["ci_low"]) == (verdict, -3 if verdict == "lower" else None)
    assert found.regression == (verdict == "lower")
    assert any("exact = " in note for note in found.notes) == (verdict == "undecided")


@pytest.mark.parametrize("top", ["", "paired = false"])
def test_a_rounding_error_is_a_tie(top):
    found = compared(
        lambda alg: np.full(30, 0.3 if alg == "a" else 0.1 + 0.2), top=top, indicator="y"
    )
    assert found.sentence.startswith("a and b tie in every round") and not found.regression


def test_a_hang_that_uses_no_cpu_time_counts_as_the_limit():
    def measure(alg):
        if alg == "a":
            return {"cpu_seconds": np.full(20, 0.001), "status": np.full(20, TIMEOUT)}
        return steady(1, 1, 20)

    found = compared(measure, top="timeout = 4", indicator="cpu_seconds")
    assert found.sentence.startswith("b is 4.0") and "capped" in found.sentence
    assert found.table.rows[0]["verdict_on"] == "capped mean"


def test_an_interval_that_excludes_zero_is_never_left_undecided_without_a_reason():
    rng = np.random.default_rng(1)
    found = compared(
        lambda alg, n: rng.lognormal(0.3 * (alg == "b"), 1, 20), 'alg = ["a", "b"]\nn = "1..200"'
    )
    cells = {
        found.table.columns[-1].show(row)
        for row in found.table.rows
        if row["verdict"] == "undecided" and row["ci_low"] * row["ci_high"] > 0
    }
    assert cells == {"undecided (many tests)", "undecided (margin)", "undecided (skewed)"}
    assert sum("undecided because" in note for note in found.notes) == 3


def files(count, measure):
    factors = f'solver = ["a", "b"]\nfile = "1..{count}"'
    return made_up(f'indicators = ["seconds"]\ntimeout = 100\n[factors]\n{factors}', measure)


def test_the_ratio_over_instances_is_students_on_the_logs():
    times = np.random.default_rng(1).lognormal([[0], [0.5]], 0.3, (2, 31)) * np.arange(31)
    trials = files(30, lambda solver, file: times[int(solver == "b"), file : file + 1])
    ends = np.exp(stats.ttest_rel(*np.log(times[:, 1:])).confidence_interval())
    (row,) = (row for row in analyze("suite", trials).table.rows if row["solver"] == "b")
    assert (row["speedup_low"], row["speedup_high"], row["p_favours"]) == (*map(approx, ends), "a")
    assert row["speedup"] == approx(stats.gmean(times[0, 1:] / times[1, 1:]))
    assert analyze("suite", trials).sentence == analyze("compare", trials).sentence
    assert "over 30 instances" in analyze("compare", trials).sentence
    assert default_views(trials.design)[0] == "suite"


def test_the_sentence_gives_both_where_the_ratio_and_the_count_solved_disagree():
    def measure(solver, file):
        if file == 16:
            return {"seconds": [100], "status": [TIMEOUT]} if solver == "b" else [90]
        return [file * (2 if solver == "a" else 1)]

    sentence = analyze("suite", files(16, measure)).sentence
    assert sentence.startswith("Undecided: a has the better PAR10, 20.62 s against 70 s for b, ")
    assert "with 16 solved against 15" in sentence
    assert "; b is faster on most instances, 15 of 16" in sentence


def test_few_instances_are_judged_one_by_one():
    trials = files(9, lambda solver, file: steady(file * ord(solver) / 50, file))
    assert "only these 9 instances" in analyze("compare", trials, Request(margin="0")).sentence


def test_negative_values_are_judged_by_the_score_alone():
    trials = files(12, lambda solver, file: steady(file * ord(solver) / 50, file) - 5)
    found = analyze("compare", trials, Request(margin="0"))
    assert found.sentence.startswith(
        "a has the better arithmetic mean, 7.61 s against 7.74 s for b"
    )
    gaps = np.arange(1, 13) / 50
    assert found.more_tables[0].rows[0]["p"] == approx(stats.ttest_1samp(gaps, 0).pvalue)


def separate_runs(slowdown, speeds):
    runs = {}
    for name, factor, speed in zip(("old", "new"), (1, slowdown), speeds, strict=True):
        text = 'indicators = ["seconds"]\nfactors.n = [1, 2]'
        trials = made_up(text, lambda n, factor=factor: steady(factor ** (n - 1), n))
        runs[name] = replace(trials, state=replace(trials.state, reference_seconds=speed))
    return analyze("compare", merge_trials(runs))


@pytest.mark.parametrize(
    ("slowdown", "speeds", "fires"),
    [(1.06, (1, 1), True), (1.06, (1, 1.05), False), (1.06, (1, 0), False), (1.2, (0, 0), True)],
)
def test_separate_runs_allow_for_the_machines_speed(slowdown, speeds, fires):
    assert separate_runs(slowdown, speeds).regression == fires


def test_a_regression_names_the_rival_the_point_and_the_size():
    (found,) = separate_runs(1.5, (1, 1)).regressions
    assert found.startswith("new is 50") and "% slower than old [" in found
    assert found.endswith("at n = 2.")
