"""`analyze` and `report`."""

import csv
import io
from pathlib import Path

import pytest
from click.testing import CliRunner
from recorded import hostile, race

from tuiexp.analysis.views import VIEWS
from tuiexp.cli.group import tuiexp


def invoke(*arguments):
    return CliRunner().invoke(tuiexp, arguments, catch_exceptions=False)


NEED_THEIR_OWN_RUN = {
    "revisions": "revisions =",
    "tuning": "[tune]",
    "anytime": "trace",
    "hypotheses": "[[hypotheses]]",
    "tradeoff": "--better moves=",
}


@pytest.mark.parametrize("view", [view for view in VIEWS if view in NEED_THEIR_OWN_RUN])
def test_a_view_of_another_kind_of_run_says_what_to_run(view):
    race()
    done = invoke("analyze", view, "run")
    assert done.exit_code == 2
    assert NEED_THEIR_OWN_RUN[view] in done.stderr


@pytest.mark.parametrize("view", [view for view in VIEWS if view not in NEED_THEIR_OWN_RUN])
def test_every_view_prints_a_table_its_plots_and_a_sentence_in_plain_text(view):
    race()
    done = invoke("analyze", view, "run", "--plot", "all", "--style", "ascii")
    assert done.exit_code == 0, done.stderr
    assert done.stdout.isascii()
    assert "\x1b" not in done.stdout
    assert "\n-- " in done.stdout
    assert "\nMethod: " in done.stdout
    assert done.stdout.endswith(".\n")


def test_csv_is_all_of_standard_output_and_holds_no_formula():
    hostile()
    done = invoke("analyze", "compare", "run", "--factor", "RULE", "--csv")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [(row["n"], row["a"], row["b"]) for row in rows] == [
        (n, "[/][red]a", "'=1+<b>") for n in "1248"
    ]
    assert [float(row["difference"]) for row in rows] == pytest.approx([3, 6, 12, 24])


def test_several_runs_show_how_their_environments_differ_and_flag_a_regression():
    race("before").write_environment({"versions": {"python": "3.11"}})
    race("after", slower=2).write_environment({"versions": {"python": "3.13"}})
    flag = "--better", "lower", "--fail-on-regression"
    worse = invoke("analyze", "compare", "before", "after", *flag)
    assert worse.exit_code == 1
    assert "3.11 / 3.13" in " ".join(worse.stdout.split())
    assert "Regression" in worse.stderr
    assert invoke("analyze", "compare", "before", "after", "--csv", *flag).exit_code == 1
    assert invoke("analyze", "compare", "after", "before", *flag).exit_code == 0
    assert invoke("analyze", "compare", "before", "after").exit_code == 0


def test_a_saved_plot_replaces_a_file_only_by_force_and_never_part_of_a_run():
    race()
    Path("plot.txt").write_text("mine")
    save = "analyze", "summary", "run", "--save"
    assert "exists already" in invoke(*save, "plot.txt").stderr
    assert Path("plot.txt").read_text() == "mine"
    assert invoke(*save, "plot.txt", "--force").exit_code == 0
    assert "cost: mean and 95% CI" in Path("plot.txt").read_text()
    for path in Path("run").iterdir():
        before = path.read_bytes()
        refused = invoke("report", "run", "--no-figures", "--out", str(path), "--force")
        assert "part of a run" in refused.stderr
        assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("analyze sumary run", "Did you mean 'summary'?"),
        ("analyze summary absent", "absent: there is no such folder"),
        ("analyze summary run run", "given twice"),
        ("analyze summary run --indicator cots", "Did you mean 'cost'?"),
        ("analyze compare run --plot 9", "1: cost: difference"),
        ("analyze compare run --csv --table x", "there is no table 'x'"),
        ("analyze summary run --save a.jpg", ".txt, .pdf, .png or .svg"),
        ("analyze summary run --save a.txt --plot none", "no plot to save"),
        ("report run --view grwth", "Did you mean 'growth'?"),
        ("report run --no-figures --out run/design.toml/a.md", "can't be written"),
    ],
)
def test_bad_input_exits_with_2_and_says_how_to_mend_it(arguments, said):
    race()
    done = invoke(*arguments.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert said in done.stderr


def test_a_report_goes_into_the_runs_folder_beside_earlier_ones_or_is_printed():
    race()
    report = "report", "run", "--no-figures", "--view", "compare"
    assert [invoke(*report).stdout for _ in "12"] == ["run/report.md\n", "run/report-2.md\n"]
    assert invoke(*report, "--out", "-").stdout == Path("run/report.md").read_text()
