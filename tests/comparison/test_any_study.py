"""In every view of a random study, names, counts and ratios agree with a plain computation."""

import math
import re
from statistics import fmean

import pytest
from plain_study import any_study
from pytest import approx
from scipy import stats

from tuiexp.analysis.live.batch_summary import batch_summary
from tuiexp.analysis.views import Request, analyze
from tuiexp.design.status import OK
from tuiexp.errors import InputError
from tuiexp.store.trials import load_trials

SLOW = [pytest.param(range(start, start + 100), marks=pytest.mark.slow) for start in (15, 115)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seeds", [range(15), *SLOW], ids=str)
def test_every_view_agrees_with_a_plain_computation(seeds):
    for seed in seeds:
        study = any_study(seed)
        run = study.recorded(f"run{seed}")
        trials = load_trials(run)
        try:
            suite = analyze("suite", trials)
        except InputError:
            assert not any(study.finished(r, i) for r in study.rivals for i in study.ran()), seed
            continue
        print(seed, suite.sentence)
        assert not re.search(r"\b(nan|inf|None)\b", suite.sentence)
        check_ranking(study, suite)
        check_bold(study, suite)
        check_sentence(study, suite)
        if not study.seeds:
            check_summary(study, analyze("summary", trials))
        if len(study.instances) >= 10:
            compare = analyze("compare", trials)
            assert suite.sentence == compare.sentence == batch_summary(run).sentence
            check_pairs(study, compare.more_tables[0].rows)
            check_speedups(study, suite.table.rows)
            check_regressions(study, analyze("compare", trials, Request(baseline="r0")))


def check_ranking(study, suite):
    rows, shared = suite.table.rows, study.ran()
    able = [study.may_win(row["solver"]) for row in rows]
    assert able == sorted(able, reverse=True)
    costs = [round(study.mean_cost(row["solver"]), 8) for row in rows[: sum(able)]]
    assert costs == sorted(costs)
    for row, other in zip(rows, suite.more_tables[0].rows, strict=False):
        rival = row["solver"]
        done = [i for i in shared if study.finished(rival, i)]
        wins = [
            i
            for i in done
            if all(study.result(rival, i) <= study.result(r, i) for r in study.rivals)
        ]
        alone = [i for i in done if sum(study.finished(r, i) for r in study.rivals) == 1]
        assert (row["benchmarks"], row["finished"], row["wins"]) == (
            len(shared),
            len(done),
            len(wins),
        )
        assert (other["solver"], other["score"], other["unique"]) == (
            rival,
            row["score"],
            len(alone),
        )
        assert (row["rank"] is None) == (study.indicator == "y")
        if study.may_win(rival):
            assert row["score"] == approx(study.shown_score(rival), abs=1e-8)
        if study.limit:
            penalty = 2 if study.score == "par2" else 10
            assert row["par"] == approx(fmean(study.mean(rival, i, penalty) for i in shared))


def check_bold(study, suite):
    for table in (suite.table, *suite.more_tables):
        for column in (column for column in table.columns if column.is_best):
            bold = [row["solver"] for row in table.rows if column.is_best(row)]
            assert all(map(study.may_win, bold)) and not (bold and study.indicator == "y")
            if bold and column.plain and column.plain[0] == "score":
                assert bold[0] == table.rows[0]["solver"]


def check_sentence(study, suite):
    """It opens with the first row, and its ratio and its counts are those of its own pair."""
    sentence, first = suite.sentence, suite.table.rows[0]["solver"]
    if named := re.match(r"(On just [^,]*, |Undecided: )?(r\d) (is|has|solves|comes) ", sentence):
        assert named[2] == first and study.may_win(first)
    if study.indicator == "y":
        assert not re.search(r"\b(best|fastest)\b", sentence) or study.score == "solved"
    if found := re.search(r"is ([\d.,]+)(%| times) (\w+) than (r\d)", sentence):
        size, unit, word, other = float(found[1].replace(",", "")), *found.groups()[1:]
        factor = math.exp(-study.sign * fmean(study.log_ratios(first, other)))
        percent = 100 * (1 - 1 / factor if word == "lower" else factor - 1)
        assert size == approx(percent if unit == "%" else factor, rel=0.05)
        if study.may_win(other):
            assert f"over {len(study.ran(first, other))} instances" in sentence
    if found := re.search(r"for (r\d), with (\d+) solved against (\d+)", sentence):
        solved = [sum(study.finished(r, i) for i in study.ran()) for r in (first, found[1])]
        assert solved == [int(found[2]), int(found[3])]
    if found := re.search(r"for (r\d).*; \1 is \w+ on most instances, (\d+) of (\d+)", sentence):
        gaps = study.log_ratios(found[1], first)
        assert sum(study.sign * gap < -1e-12 for gap in gaps) == int(found[2]) > int(found[3]) / 2


def check_pairs(study, rows):
    for row in rows:
        a, b, gaps = row["a"], row["b"], study.log_ratios(row["a"], row["b"])
        assert row["ratio"] == (approx(math.exp(fmean(gaps))) if gaps else None)
        if row["verdict"] in ("lower", "higher"):
            winner, loser = (a, b) if (row["verdict"] == "lower") == (study.sign > 0) else (b, a)
            assert study.may_win(winner)
            if study.may_win(loser):
                assert study.mean_cost(winner) < study.mean_cost(loser)
        if len(rows) == 1 and study.may_win(a) and study.may_win(b) and len(study.ran()) >= 10:
            expected = plain_p(study, a, b, gaps)
            assert expected is None or row["p"] == approx(expected, rel=1e-4, abs=1e-12)


def plain_p(study, a, b, log_ratios):
    """For two rivals, from scipy. None where a difference does not vary, or ranks are tied."""
    gaps = [study.cost(a, i) - study.cost(b, i) for i in study.ran()]
    if study.score == "rank" or min(len(set(gaps)), len(set(log_ratios))) < 2:
        return None
    on_logs = stats.ttest_1samp(log_ratios, 0).pvalue
    on_score = stats.ttest_1samp(gaps, 0).pvalue
    if study.score == "geomean":
        return on_score
    agrees = fmean(gaps) * study.sign * fmean(log_ratios) > 0
    return min(1, 2 * on_score, 2 * on_logs if agrees else 1)


def check_speedups(study, rows):
    for row in (row for row in rows if row["solver"] != "r0"):
        gaps = study.log_ratios(row["solver"], "r0")
        assert row["speedup"] == (approx(math.exp(-study.sign * fmean(gaps))) if gaps else None)


def check_summary(study, summary):
    """On each instance, bold marks the best of those whose trials can all be counted."""
    column = next(column for column in summary.table.columns if column.title == "mean")
    for instance in study.instances:
        rows = [row for row in summary.table.rows if row.get("instance") == instance]
        bold = {row["solver"] for row in rows if column.is_best(row)}
        statuses = {r: {status for _, status in study.trials[r, instance]} for r in study.rivals}
        able = [
            r for r, own in statuses.items() if own and own <= ({OK, 2} if study.limit else {OK})
        ]
        least = min((study.result(r, instance) for r in able), default=None)
        best = {r for r in able if study.result(r, instance) == least and OK in statuses[r]}
        tie = (
            len(able) == len(study.rivals) == sum(study.result(r, instance) == least for r in able)
        )
        assert bold == (set() if tie or study.indicator == "y" else best)


def check_regressions(study, compare):
    """A rival that is called worse by the score has the worse one, and such a one never passes."""
    for sentence in compare.regressions:
        rival = sentence.split()[0]
        if "unfinished" not in sentence and study.indicator != "y" and study.may_win(rival):
            assert study.mean_cost(rival) > study.mean_cost("r0")
    if not (compare.regression or compare.find_doubts()) and study.may_win("r0"):
        for rival in study.rivals:
            assert study.may_win(rival)
            if study.score in (None, "mean", "par2") and study.ran() == study.ran(rival, "r0"):
                own, base = study.mean_cost(rival), study.mean_cost("r0")
                assert own <= base + 0.02 * abs(base) + 1e-9
