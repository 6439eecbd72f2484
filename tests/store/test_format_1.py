"""Folders as format 1 stores them. They must open in every later release: never rewrite them."""

import shutil
from pathlib import Path

import pytest
from support import csv_rows, sorted_lines, tuiexp

from tuiexp.analysis.live.reading import RunReading
from tuiexp.analysis.views import analyze
from tuiexp.runner.machine_info import versions
from tuiexp.store.failures import read_failures
from tuiexp.store.folder import Run, open_run
from tuiexp.store.trials import load_trials

STORED = Path(__file__).with_name("format-1")


def test_every_part_of_a_run_opens():
    run = open_run(STORED / "timed")
    assert run.points == [(solver, n) for solver in ("=quick, é", "slow") for n in (2, 4, 8)]
    assert (run.design.limits.timeout, run.design.factor("solver").named["slow"]) == (0.25, "slow")
    assert (run.state().status, run.environment()["machine"]["host"]) == ("finished", "bench")
    assert run.indicators["wall_time"].resolution == 6e-8
    causes = [(f.trial, f.status, f.lines[-1]) for f in read_failures(run)]
    assert causes == [(2, "failed", "out of memory"), (3, "timeout", "still running after 0.25 s")]
    trials = load_trials(run)
    assert (len(trials.rows), trials.fixed_size, trials.notes) == (24, True, ())
    assert sorted(trials.rows.columns["run_order"]) == list(range(1, 25))
    assert len(analyze("compare", trials).table.rows) == 3


@pytest.mark.parametrize("name", ["timed", "weighted"])
def test_the_stored_summary_is_what_its_trials_give_today(name):
    shutil.copytree(STORED / name, "copy")
    Path("copy/summary.csv").unlink()
    stored = [float(row["mean"]) for row in csv_rows(STORED / name / "summary.csv")]
    for folder in (STORED / name, Path("copy")):
        run = open_run(folder)
        found = map(RunReading(run, run.state()).summaries, run.indicators)
        assert [point.mean for points in found for point in points] == pytest.approx(stored)


def test_its_design_draws_the_same_numbers_today():
    done = tuiexp("run", STORED / "weighted", "--set", "directory=/", "--out", "again", "-j", 1)
    assert done.returncode == 0, done.stderr
    assert len(sorted_lines("again")) == 17
    today, then = (
        {(r["shift"], r["trial"], r["kind"]): float(r["x"]) for r in csv_rows(path / "trials.csv")}
        for path in (Path("again"), STORED / "weighted")
    )
    assert today == pytest.approx(then, rel=1e-12)


@pytest.mark.parametrize("name", ["decided", "precise"])
@pytest.mark.slow
def test_counts_resume_by_todays_stopping_rule(name):
    run = open_run(Path(shutil.copytree(STORED / name, "copy")))
    run.write_environment(run.environment() | {"versions": versions()})
    done = tuiexp("resume", "copy", "--trials", 1500, "--jobs", 1)
    assert done.returncode == 0, done.stderr
    assert set(sorted_lines(STORED / name)) < set(sorted_lines("copy"))
    assert not open_run(Path("copy")).needs_upgrade
    assert open_run(Path("copy")).design.roles == run.design.roles
    compare = f"outputs.compare={run.design.rivals}"
    tuiexp("run", STORED / name, "--set", "trials=1500", "--set", compare, "--out", "fresh")
    assert sorted_lines("copy") == sorted_lines("fresh")


def test_it_keeps_its_rivals_where_todays_defaults_differ():
    factors = '[factors]\ninput = ["a", "b", "c"]\nway = ["x", "y"]\n'
    for format, rivals in ((1, "way"), (2, "input")):
        Path("design.toml").write_text(f'format = {format}\nindicators = ["y"]\n{factors}')
        assert Run(Path()).design.rivals == rivals
