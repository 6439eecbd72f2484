"""Indicators whose values are words, from a program to the answers."""

from pathlib import Path

import pytest
from scipy import stats
from support import csv_rows, run_design

from tuiexp.analysis.live.batch_summary import batch_summary
from tuiexp.analysis.live.monitor import RunMonitor
from tuiexp.analysis.live.plot_layout import first_choice
from tuiexp.analysis.views import VIEWS, Request, analyze
from tuiexp.errors import InputError
from tuiexp.store.folder import open_run
from tuiexp.store.trials import load_trials

SOLVE = """
def solve(solver, n, trial):
    if (solver, n, trial) == ("b", 1, 2):
        raise ValueError("out of luck")
    answer = "SAT" if n == 1 or trial % 4 == 0 else "=UNSAT"
    return {"answer": answer, "steps": "many" if trial == 8 else n * trial}
"""
DESIGN = """program = "solve.py:solve"\nindicators = ["answer", "steps"]\ntrials = 8
factors = { solver = ["a", "b"], n = [1, 2, 3] }"""


def test_words_get_counts_shares_and_a_mode_and_choose_trials():
    Path("solve.py").write_text(SOLVE)
    run = open_run(run_design(DESIGN).path)
    trials = load_trials(run)
    assert [indicator.kind for indicator in run.indicators.values()] == ["text", "count"]
    last = [row for row in csv_rows(run.path / "trials.csv") if row["trial"] == "8"]
    assert {(row["status"], row["answer"], row["steps"]) for row in last} == {("failed", "", "")}

    rows = analyze(
        "summary", trials, Request("answer", where='solver == "a" and n == 2')
    ).table.rows
    assert {(r["value"], r["count"], r["mode"]) for r in rows} == {
        ("SAT", 1, "=UNSAT"),
        ("=UNSAT", 6, "=UNSAT"),
    }
    exact = stats.binomtest(rows[0]["count"], 7).proportion_ci()
    assert (rows[0]["ci_low"], rows[0]["ci_high"]) == pytest.approx(tuple(exact))

    chosen = analyze("summary", trials, Request("steps", where='answer == "=UNSAT"')).table.rows
    assert [(row["n"], row["ok"], row["failed"]) for row in chosen] == [(2, 6, 1), (3, 6, 1)] * 2
    share = analyze("summary", trials, Request('answer == "sat"', where="n == 2")).table.rows
    assert share[0]["mean"] == pytest.approx(1 / 7)

    monitor = RunMonitor(run)
    page = monitor.page(monitor.read()[0], first_choice(run))
    assert page.headline.sentence == "answer is =UNSAT in 59% and SAT in 41% of 41 finished trials."
    assert batch_summary(run).more_tables[0].rows == page.table.rows
    for view in VIEWS:
        for request in (Request(), Request("answer")):
            try:
                assert analyze(view, trials, request).sentence
            except InputError as error:
                assert error.problems


def test_a_command_may_print_a_word_that_its_rivals_must_agree_on():
    run = run_design("""command = "echo answer=SAT{more}"\nindicators = ["answer"]\ntrials = 2
        agree = "answer"\nfactors.more = { same = "", also = "", other = "ISFIED" }""")
    assert "rivals disagree on answer" in run.state().message
