"""Small result files on which a headline once contradicted its table."""

import csv
import io
from pathlib import Path

import pytest
from click.testing import CliRunner
from pytest import approx

from tuiexp.cli.group import tuiexp

CASES = Path(__file__).parent / "cases"


def command(*words):
    return CliRunner().invoke(tuiexp, list(map(str, words)), catch_exceptions=False)


def imported(case, *options):
    """Gives a function that asks a view about the case."""
    assert command("import", CASES / f"{case}.csv", "--out", "run", *options).exit_code == 0
    return lambda view, *more: command("analyze", view, "run", "--plot", "none", *more)


def sentence(result):
    return result.stdout.strip().splitlines()[-1]


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_one_time_of_zero_does_not_end_the_inference():
    ask = imported("one-zero")
    for where in ("1 == 1", 'instance != "i00"'):
        found = ask("compare", "--baseline", "old", "--fail-on-regression", "--where", where)
        assert found.exit_code == 1
    assert ask("compare", "--baseline", "new", "--fail-on-regression").exit_code == 0


def test_the_headline_names_the_first_row():
    ask = imported("headline-against-table", "--timeout", 100)
    first, second = rows(ask("suite", "--csv"))
    assert (first["solver"], first["finished"], second["finished"]) == ("B", "40", "36")
    assert [float(first["score"]), float(second["score"])] == approx([10.02, 101.7], rel=1e-3)
    said = sentence(ask("suite"))
    assert said.startswith("Undecided: B has the better PAR10, 10.02 s against 101.7 s for A")
    assert "; A is faster on most instances, 36 of 40" in said and said == sentence(ask("compare"))


@pytest.mark.parametrize(
    ("score", "first", "opening"),
    [
        ("par2", "B", "Undecided: B has the better PAR2"),
        ("solved", "B", "Undecided: B solves 40 instances against 36 for A"),
        ("geomean", "A", "A is 1.41 times faster than B"),
        ("rank", "A", "A is 1.41 times faster than B"),
    ],
)
def test_another_score_may_name_another_rival(score, first, opening):
    ask = imported("headline-against-table", "--timeout", 100)
    assert rows(ask("suite", "--score", score, "--csv"))[0]["solver"] == first
    assert sentence(ask("suite", "--score", score)).startswith(opening)


@pytest.mark.parametrize(
    "options", [["--score", "par2"], ["--score", "median"], ["--score", "rank", "--penalty", 2]]
)
def test_a_score_that_does_not_suit_is_refused(options):
    assert imported("accuracy-minimised")("suite", *options).exit_code == 2


def test_seeds_are_no_instances():
    ask = imported("seeds-as-instances", "--indicators", "seconds")
    said = sentence(ask("suite"))
    assert said.startswith("On just these 3 benchmarks") and said.endswith("on 1 of them.")


def test_instances_that_neither_finishes_are_left_out_of_the_ratio():
    said = sentence(imported("double-timeouts", "--timeout", 100)("suite", "--baseline", "old"))
    assert said.startswith("new is 2.98 times faster than old [2.94, 3.02]")
    assert "the ratio is over 12, and leaves out 28 instances that neither rival finished" in said


def test_typically_is_over_all_rounds():
    said = sentence(imported("typically")("compare"))
    assert said.startswith("A was faster than B in 65 of 100 rounds, typically 2.1 times over all")


def test_accuracy_is_maximised():
    ask = imported("accuracy-minimised")
    assert [row["method"] for row in rows(ask("suite", "--csv"))] == ["good", "poor"]
    assert rows(ask("suite", "--csv", "--better", "lower"))[0]["method"] == "poor"


def test_two_equal_counts_decide_nothing():
    ask = imported("two-equal-counts", "--indicators", "restarts")
    (row,) = rows(ask("compare", "--csv"))
    assert (row["verdict"], row["ci_low"], float(row["p"])) == ("undecided", "", 0.5)
    assert ask("compare", "--baseline", "A", "--fail-on-regression").exit_code == 3


def test_a_solver_that_answers_wrongly_stands_last_and_has_no_bold():
    imported("unsound-bold", "--timeout", 100)("suite", "--table", 2, "--save", "table.tex")
    sound, unsound = Path("table.tex").read_text().partition("\\midrule\n")[2].splitlines()[:2]
    assert sound.startswith(r"sound & \textbf{16/20}") and r"\textbf{244.5}" in sound
    assert unsound.startswith("unsound &") and "textbf" not in unsound


def test_the_suite_keeps_to_the_margin():
    ask = imported("suite-margin")
    assert "are equivalent" in sentence(ask("compare"))
    assert "A and B are equivalent" in sentence(ask("suite"))
    assert "A has the lowest" in sentence(ask("suite", "--margin", 0))


def test_a_rival_that_is_first_by_default_is_not_called_the_lowest():
    said = sentence(imported("false-lowest-mean", "--indicators", "cost")("suite"))
    assert "A comes first of those that can win" in said and "A has the lowest" not in said
    assert "on the 2 that all finished, C has the lowest mean, 5.5" in said


def test_the_count_is_of_the_instances_that_both_ran():
    said = sentence(imported("false-instance-count")("suite"))
    assert said.startswith("A is 1.96 times faster than B") and "over 12 instances" in said
