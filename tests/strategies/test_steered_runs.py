"""Runs that steer themselves, with real workers: they repeat, resume, and open in every view."""

import shutil
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest
from dask_cluster import Cluster
from support import run_design, sorted_lines

from tuiexp.analysis.live.batch_summary import batch_summary
from tuiexp.analysis.live.monitor import RunMonitor
from tuiexp.analysis.live.plot_layout import first_choice
from tuiexp.analysis.views import VIEWS, analyze
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import InputError
from tuiexp.runner.launch import RunOptions, requeue_run
from tuiexp.runner.queue import run_queue
from tuiexp.store.folder import Run
from tuiexp.store.trials import load_trials

CODE = """
def trial(rng, rule="a", n=50, file=1, x=0.9):
    own = rng.normal(0, 0.5, 3)["abc".index(rule)]
    return 20 + file + {"a": 0, "b": (n - 33.3) / 10, "c": 9}[rule] + 50 * (x - 0.3) ** 2 + own
"""
HEAD = 'program = "code.py:trial"\nindicators = ["y"]\nseed = 1\ntrials = 5000\n'
DESIGNS = {
    "best": 'stop.best = true\nfactors = { rule = ["a", "b", "c"], file = "1..14" }',
    "crossover": 'stop.crossover = 0.05\nfactors = { rule = ["a", "b"], n = [10, 90] }',
    "tuning": 'budget = 120\nfactors.file = "1..8"\ntune = { x = "0..1", rule = ["c", "a"] }',
}
SAID = {"best": "a is the lowest", "crossover": "cross between n = 3", "tuning": "Recommended: x"}


@pytest.fixture(autouse=True)
def code(private_home):
    Path("code.py").write_text(CODE)


def cut_short(run, share):
    """A copy as a kill might leave it: trials.csv, and a growing points.csv, end in a torn line."""
    copy = Path(shutil.copytree(run.path, "cut"))
    trials = (copy / "trials.csv").read_bytes()
    (copy / "trials.csv").write_bytes(trials[: int(share * len(trials))])
    state = copy / "state.toml"
    state.write_text(state.read_text().replace('"finished"', '"running"'))
    if not strategy_of(run.design).adds_points:
        return Run(copy)
    ran = {Run(copy).points[point] for point in load_trials(Run(copy)).rows.point}
    last = max(number for number, point in enumerate(Run(copy).points, 1) if point in ran)
    lines = (copy / "points.csv").read_text().splitlines(keepends=True)
    (copy / "points.csv").write_text("".join(lines[: last + 1]) + "".join(lines[last + 1 :])[:5])
    return Run(copy)


def pages(monitor):
    reading, _ = monitor.read()
    for kind in monitor.kinds(first_choice(monitor.run)):
        choice = replace(first_choice(monitor.run), kind=kind)
        assert monitor.plot(reading, choice, lambda: True).plot.series
        yield monitor.page(reading, choice)


@pytest.mark.parametrize("kind", DESIGNS)
def test_it_resumes_to_the_same_decisions_and_is_watched_and_analysed(kind):
    whole = run_design(HEAD + DESIGNS[kind], "whole")
    assert whole.state().status == "finished" and whole.state().done == whole.state().total
    cut = cut_short(whole.current(), 0.4)
    monitor = RunMonitor(cut)
    early = next(pages(monitor))
    assert early.headline.sentence and early.table.rows
    if kind == "best":
        assert early.headline.sentence.startswith("All 3 rivals are still in.")

    (state,) = run_queue([requeue_run(Run(cut.path))], RunOptions(jobs=2))
    assert state.status == "finished" and sorted_lines("cut") == sorted_lines("whole")
    assert Path("cut/points.csv").read_text() == Path("whole/points.csv").read_text()

    first, *_ = pages(monitor)
    assert SAID[kind] in first.headline.sentence == batch_summary(whole).sentence
    if kind == "best":
        (race,) = (column for column in first.table.columns if column.title == "race")
        assert {row["rule"] for row in first.table.rows if race.show(row) == "in"} == {"a"}
    trials, answered = load_trials(whole), set()
    for view in VIEWS:
        with suppress(InputError):
            answered |= {view} if analyze(view, trials).sentence else set()
    assert answered >= {"summary", "compare", "distribution", "plan"}


def test_trials_that_were_edited_are_not_resumed_to_other_decisions():
    run = run_design(HEAD + DESIGNS["tuning"], "run")
    lines = Path("run/trials.csv").read_text().splitlines(keepends=True)
    Path("run/trials.csv").write_text("".join(lines[:3] + lines[4:]))
    (state,) = run_queue([requeue_run(Run(run.path))], RunOptions(jobs=1))
    assert state.status == "failed" and "decisions can't be repeated" in state.message


def test_a_cluster_follows_the_added_points():
    pytest.importorskip("distributed")
    local = run_design(HEAD + DESIGNS["tuning"])
    with closing(Cluster()) as cluster:
        cluster.worker()
        far = run_design(HEAD + DESIGNS["tuning"], scheduler=cluster.address)
    assert sorted_lines(far.path) == sorted_lines(local.path)
