import json
import os
import random
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from support import csv_rows, made_up

from tuiexp.analysis.live.reading import RunReading
from tuiexp.errors import InputError
from tuiexp.store.csv_cells import escape_formula, unescape_formula
from tuiexp.store.csv_encoding import csv_bytes, number_cells
from tuiexp.store.finished_run import write_finished_run
from tuiexp.store.folder import open_run
from tuiexp.store.state import State, lock_run, write_state
from tuiexp.store.trial_reader import TrialReader
from tuiexp.store.trials import load_trials

AWKWARD = [
    "a,b",
    "it's",
    "x y",
    '"q"',
    "=1+1",
    "'=1",
    "-9",
    "-O2",
    "@x",
    "\x1b[31m",
    "é;\t",
    " pad ",
]


def summaries(run):
    return RunReading(run, run.state()).summaries("y")


def stored(size=20):
    rng = np.random.default_rng(1)
    design = f'indicators = ["y"]\n[factors]\n"=k" = {json.dumps(AWKWARD)}'
    trials = made_up(
        design, lambda **_: rng.normal(size=size) * 10.0 ** rng.integers(-90, 90, size)
    )
    return trials, write_finished_run(trials, Path("run"), {})


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def test_levels_and_floats_read_back_exactly_from_a_moved_folder_left_unaltered():
    trials, run = stored()
    moved = Path(shutil.move(run.path, "moved"))
    before = contents(moved)
    loaded = load_trials(open_run(moved))
    assert loaded.points == [(level,) for level in AWKWARD]
    assert loaded.rows.columns["y"].tobytes() == trials.rows.columns["y"].tobytes()
    assert [row.trials for row in summaries(open_run(moved))] == [20] * 12
    assert contents(moved) == before


def test_no_cell_is_a_formula():
    _, run = stored()
    for name in ("trials.csv", "summary.csv"):
        cells = {row["'=k"] for row in csv_rows(run.path / name)}
        assert {"'=1+1", "'-O2", "'@x", "-9", "a,b"} <= cells
    chance = random.Random(1)
    for _ in range(2000):
        text = "".join(chance.choices("'=-+@ 1a", k=chance.randint(1, 4)))
        assert unescape_formula(escape_formula(text)) == text


def test_a_numbers_spelling_does_not_depend_on_its_neighbours():
    values = np.array([3.0, 0.1, -0.0, 1e-7, 1.5e-5, 2.0**53, 1e15, 1e16, 1e22, np.nan, -4.0])
    together = csv_bytes([number_cells(values)])
    assert together == b"".join(csv_bytes([number_cells(values[i : i + 1])]) for i in range(11))
    assert together.startswith(b"3\n0.1\n-0.0\n")


def test_a_lost_summary_is_rebuilt_in_memory():
    _, run = stored()
    before = summaries(run)
    (run.path / "summary.csv").unlink()
    assert summaries(run) == before


@pytest.mark.parametrize(("cut", "rows"), [(1, 240), (3, 239)])
def test_a_torn_line_is_no_trial_but_a_lost_newline_is_harmless(cut, rows):
    _, run = stored()
    os.truncate(run.path / "trials.csv", run.state().bytes - cut)
    trials = load_trials(run)
    assert len(trials.rows) == rows
    assert (bool(trials.notes), trials.fixed_size) == (rows < 240, rows == 240)


def test_a_sample_is_bounded_and_reaches_every_point():
    _, run = stored(2000)
    sample = TrialReader(run).sample(500)
    assert 400 < len(sample) <= 500
    assert np.bincount(sample.point).min() > 20


def test_a_newer_format_is_named():
    _, run = stored()
    design = run.path / "design.toml"
    design.write_text(design.read_text().replace("format = 3", "format = 7"))
    with pytest.raises(InputError, match=r"format 7, written by a newer tuiexp"):
        open_run(run.path)


def test_a_run_is_live_only_while_its_lock_is_held_and_has_one_writer():
    _, run = stored()
    lock = lock_run(run.path)
    write_state(run.path, State("running"))
    assert run.state().status == "running"
    with pytest.raises(InputError, match="already under way"):
        lock_run(run.path)
    os.close(lock)
    assert run.state().status == "interrupted"


@pytest.mark.parametrize(("age", "status"), [(5, "running"), (500, "interrupted")])
def test_a_run_on_another_host_is_judged_by_its_heartbeat(age, status):
    _, run = stored()
    state = {"status": "running", "host": "elsewhere", "updated": time.time() - age}
    (run.path / "state.toml").write_text(tomli_w.dumps(state))
    assert run.state().status == status
