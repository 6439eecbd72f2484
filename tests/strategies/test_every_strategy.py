"""Every strategy in the list, with real workers: its decisions repeat, and its run opens."""

import shutil
import subprocess
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest
from dask_cluster import Cluster
from support import TUIEXP, run_design, sorted_lines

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
from tuiexp.strategies import STRATEGIES
from tuiexp.strategies.best_rival import BestRival

pytestmark = pytest.mark.slow

CODE = """
def trial(rng, rule="a", n=50, file=1, x=0.9):
    own = rng.normal(0, 0.5, 3)["abc".index(rule)]
    return OFFSET + file + {"a": 0, "b": (n - 33.3) / 10, "c": 9}[rule] + 50 * (x - 0.3) ** 2 + own
"""
HEAD = 'program = "code.py:trial"\nindicators = ["y"]\nseed = 1\noutputs.better = "lower"\n'
RULES = 'trials = 5000\nfactors.rule = ["a", "b", "c"]\n'
DESIGNS = {
    "FixedSize": ('trials = 60\nfactors.rule = ["a", "b"]', "a is lower"),
    "Precision": (RULES + "stop = { precision = 0.002, min_trials = 30 }", "a is the lowest"),
    "Race": (RULES + 'stop = { goal = "race", precision = 0.003 }', "a is the lowest"),
    "RegressionCheck": (RULES + 'stop.goal = "regression"', "a is the lowest"),
    "BestRival": (RULES + 'stop.best = true\nfactors.file = "1..14"', "a is the lowest"),
    "Crossover": (
        'trials = 5000\nstop.crossover = 0.05\nfactors = { rule = ["a", "b"], n = [10, 90] }',
        "cross between n = 3",
    ),
    "Bisection": ('trials = 5000\nstop.goal = "bisect"\nrevisions = "HEAD~4..HEAD"', "'Step 3'"),
    "Tuning": (
        'budget = 120\nfactors.file = "1..8"\ntune = { x = "0..1", rule = ["c", "a"] }',
        "Recommended: x",
    ),
}
"""For each strategy, the rest of a design that asks for it, and words from its answer."""


@pytest.fixture(autouse=True)
def code(private_home):
    """A repository of five commits, of which the fourth raises every result."""
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    for step, offset in enumerate((10, 10, 10, 20, 20)):
        Path("code.py").write_text(f"{CODE}OFFSET = {offset}  # step {step}\n")
        subprocess.run([*git, "add", "code.py"], check=True)
        subprocess.run([*git, "commit", "-qm", f"Step {step}"], check=True)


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


def killed(text, share, whole):
    """A run with three workers, whose process is killed once it has this share of its trials."""
    Path("design.toml").write_text(text)
    command = [*TUIEXP, "run", "design.toml", "--out", "killed", "--jobs", "3"]
    file, size = Path("killed/trials.csv"), share * (whole.path / "trials.csv").stat().st_size
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as runner:
        while runner.poll() is None and not (file.exists() and file.stat().st_size > size):
            time.sleep(0.001)
        runner.kill()
    return Run(Path("killed"))


@pytest.mark.parametrize("strategy", STRATEGIES, ids=lambda strategy: strategy.__name__)
def test_its_decisions_are_the_same_with_more_workers_after_a_kill_and_on_resuming(strategy):
    keys, said = DESIGNS[strategy.__name__]
    whole = run_design(HEAD + keys, "whole")
    assert type(strategy_of(whole.design)) is strategy
    assert whole.state().status == "finished" and whole.state().done == whole.state().total
    cut = cut_short(whole.current(), 0.4)
    monitor = RunMonitor(cut)
    early = next(pages(monitor))
    assert early.headline.sentence and early.table.rows

    for run in (cut, killed(HEAD + keys, 0.1, whole)):
        (state,) = run_queue([requeue_run(Run(run.path))], RunOptions(jobs=2))
        assert (state.status, state.message) == ("finished", whole.state().message)
        assert sorted_lines(run.path) == sorted_lines("whole")
        assert Run(run.path).points == whole.current().points

    first, *_ = pages(monitor)
    assert said in first.headline.sentence == batch_summary(whole).sentence
    if strategy is BestRival:
        assert early.headline.sentence.startswith("All 3 rivals are still in.")
        (race,) = (column for column in first.table.columns if column.title == "race")
        assert {row["rule"] for row in first.table.rows if race.show(row) == "in"} == {"a"}
    trials, answered = load_trials(whole), set()
    for view in VIEWS:
        with suppress(InputError):
            answered |= {view} if analyze(view, trials).sentence else set()
    assert answered >= {"summary", "distribution", *strategy.views}


def test_trials_that_were_edited_are_not_resumed_to_other_decisions():
    run = run_design(HEAD + DESIGNS["Tuning"][0], "run")
    lines = Path("run/trials.csv").read_text().splitlines(keepends=True)
    Path("run/trials.csv").write_text("".join(lines[:3] + lines[4:]))
    (state,) = run_queue([requeue_run(Run(run.path))], RunOptions(jobs=1))
    assert state.status == "failed" and "decisions can't be repeated" in state.message


def test_a_cluster_follows_the_added_points():
    pytest.importorskip("distributed")
    local = run_design(HEAD + DESIGNS["Tuning"][0])
    with closing(Cluster()) as cluster:
        cluster.worker()
        far = run_design(HEAD + DESIGNS["Tuning"][0], scheduler=cluster.address)
    assert sorted_lines(far.path) == sorted_lines(local.path)
