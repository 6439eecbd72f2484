"""Folders as format 2 stores them. They must open in every later release: never rewrite them."""

import shutil
from pathlib import Path

import pytest
from support import csv_rows, sorted_lines

import tuiexp
from tuiexp.errors import InputError
from tuiexp.runner.launch import RunOptions, requeue_run
from tuiexp.runner.machine_info import versions
from tuiexp.runner.queue import run_queue
from tuiexp.store.failures import read_failures
from tuiexp.store.folder import open_run

STORED = Path(__file__).with_name("format-2")
RUNS = STORED / "runs"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def copied(name):
    """A copy of a run with its project, as if made with today's libraries."""
    shutil.copytree(STORED, "project")
    run = open_run(Path("project/runs", name))
    run.write_environment(run.environment() | {"versions": versions()})
    return run


@pytest.mark.parametrize("folder", sorted(RUNS.iterdir()), ids=lambda folder: folder.name)
def test_each_kind_of_run_opens_whole_and_is_left_as_it_was(folder):
    before = contents(folder)
    results = tuiexp.load(folder)
    assert len(results.trials) == len(csv_rows(folder / "trials.csv"))
    assert len(open_run(folder).points) == len(csv_rows(folder / "points.csv"))
    stored = sorted(float(row["mean"]) for row in csv_rows(folder / "summary.csv") if row["mean"])
    assert sorted(results.summary["mean"].drop_nulls()) == pytest.approx(stored)
    assert results.analyze().sentence
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("name", "view", "said"),
    [
        ("best", "compare", "a is"),
        ("bisection", "revisions", "'Commit 3'"),
        ("crossover", "crossover", "n = 10"),
        ("functions", "compare", "total is"),
        ("imported", "suite", "new"),
        ("race", "compare", "sleep 0.01 is 2.81 times faster"),
        ("regression", "revisions", "slower"),
        ("traced", "anytime", "final colors"),
        ("tuning", "tuning", "move = insert"),
    ],
)
def test_it_keeps_its_answer(name, view, said):
    assert said in tuiexp.load(RUNS / name).analyze(view).sentence


def test_it_keeps_its_failures():
    failures = read_failures(open_run(RUNS / "solvers"))
    assert sorted(failure.status for failure in failures) == ["failed"] * 2 + ["timeout"] * 2


@pytest.mark.parametrize("name", ["fixed", "precision", "decided", "best", "crossover"])
def test_a_run_that_was_cut_short_resumes_to_the_rows_of_its_release(name):
    run = copied(name)
    trials = run.path / "trials.csv"
    trials.write_text("".join(trials.read_text().splitlines(keepends=True)[:4]))
    [state] = run_queue([requeue_run(run)], RunOptions(1))
    assert state.status == "finished", state.message
    assert sorted_lines(run.path) == sorted_lines(RUNS / name)
    assert not open_run(run.path).needs_upgrade


def test_an_edited_design_is_still_refused():
    design = copied("fixed").path / "design.toml"
    design.write_text(design.read_text().replace("seed = 1", "seed = 2"))
    with pytest.raises(InputError, match="edited after its trials were run"):
        requeue_run(open_run(design.parent))
