"""Notes, renaming and the trash."""

import os
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from folders import all_files
from recorded import race

import tuiexp
from tuiexp.errors import InputError
from tuiexp.store.folder import Run, find_runs
from tuiexp.store.housekeeping import (
    delete_run,
    empty_trash,
    files_that_stay,
    read_note,
    rename_run,
    restore_run,
    write_note,
)
from tuiexp.store.own_files import remove_results
from tuiexp.store.state import lock_run, write_state


def contents(run):
    return {file.name: file.read_bytes() for file in run.path.iterdir()}


def test_an_empty_note_removes_the_file():
    run = race()
    before = contents(run)
    write_note(run, " café ")
    assert read_note(run) == "café"
    write_note(run, "")
    assert contents(run) == before


@pytest.mark.parametrize("name", ["", "a/b", "..", ".trash", "-x", "a\nb", "x" * 101, "taken"])
def test_a_bad_or_taken_name_is_refused(name):
    run = race("results/a")
    Path("results/taken").mkdir()  # the system would replace an empty folder
    with pytest.raises(InputError):
        rename_run(run, name)
    assert run.path.is_dir()


def test_a_restored_run_is_whole_and_replaces_no_newer_one():
    run = race("results/a")
    before, deleted = contents(run), delete_run(run)
    assert not find_runs()
    newer = contents(race("results/a", slower=1))
    restored = restore_run(deleted)
    assert (restored.name, contents(restored), contents(run)) == ("a-restored", before, newer)
    assert not Path("results/.trash").exists()


def test_emptying_spares_what_another_interface_has_just_deleted():
    mine, theirs, abandoned = (delete_run(race(f"results/{name}")) for name in "abc")
    os.utime(abandoned.holder, (1e9, 1e9))
    empty_trash([mine])
    assert [*Path("results/.trash").iterdir()] == [Path(os.path.relpath(theirs.holder))]


def test_deleting_a_link_leaves_the_run_that_it_points_to():
    run = race("elsewhere")
    before = contents(run)
    Path("link").symlink_to(run.path.resolve())
    empty_trash([delete_run(Run(Path("link")))])
    assert contents(run) == before and not os.path.lexists("link")


def add_files(folder, *names):
    for name in names:
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(f"my {name}")


def test_deleting_leaves_every_file_that_is_not_the_runs_own():
    run = race("results/a")
    mine = ["output/notes.txt", "report.md", "src/solver.c", "thesis.tex"]
    add_files(run.path, *mine, "output/1-1.out.gz", ".state.toml.77.tmp")
    race("results/a/inner")
    before, inner = all_files(), all_files("results/a/inner")
    assert files_that_stay(run) == ["inner/", "output/notes.txt", "report.md", "src/", "thesis.tex"]
    assert restore_run(delete_run(run)).path == run.path and all_files() == before
    empty_trash([delete_run(run)])
    assert all_files() == inner | {f"results/a/{name}": f"my {name}".encode() for name in mine}


def test_of_a_folder_with_copies_only_those_go():
    run = race("elsewhere")
    add_files("paper", "summary.csv", "note.txt")
    before = all_files("paper")
    for name in ("design.toml", "trials.csv"):
        shutil.copy(run.path / name, "paper")
    empty_trash([delete_run(Run(Path("paper")))])
    assert all_files("paper") == before


def test_a_design_that_was_written_by_hand_is_never_deleted():
    add_files("study", "design.toml", "trials.csv")
    with pytest.raises(InputError, match="did not write this folder's design"):
        delete_run(Run(Path("study")))
    assert len(all_files()) == 2


@pytest.mark.parametrize("change", [delete_run, partial(rename_run, name="b")])
def test_a_live_run_inside_is_refused(change):
    outer, inner = race("results/a"), race("results/a/deep/inner")
    lock = lock_run(inner.path)
    write_state(inner.path, replace(inner.state(), status="running"))
    before = all_files()
    with pytest.raises(InputError, match="deep/inner: this run is running"):
        change(outer)
    os.close(lock)
    assert all_files() == before


def test_restoring_replaces_no_file_that_has_come_since():
    run = race("results/a")
    add_files(run.path, "thesis.tex")
    deleted = delete_run(run)
    add_files(run.path, "summary.csv")
    assert restore_run(deleted).name == "a-restored"
    assert Path("results/a/summary.csv").read_text() == "my summary.csv"


def test_emptying_the_trash_spares_what_tuiexp_did_not_write():
    deleted = delete_run(race("results/a"))
    add_files(deleted.holder / "a", "thesis.tex")
    add_files(".trash", "tuiexp-thoughts/day/note.txt")
    os.utime(".trash/tuiexp-thoughts", (1e9, 1e9))
    empty_trash([deleted])
    assert sorted(Path(name).name for name in all_files()) == ["note.txt", "thesis.tex"]


@pytest.mark.slow
def test_every_file_of_a_run_is_known_as_its_own():
    design = 'command = "echo v=1; exit {e}"\nindicators = ["v", "wall_time"]\ntrials = 2\n'
    Path("d.toml").write_text(f"{design}shell = true\nkeep_output = true\nfactors.e = [0, 1]")
    with pytest.warns(UserWarning, match="failed"):
        tuiexp.run("d.toml", "b", reuse=tuiexp.run("d.toml", "a"))
    assert files_that_stay(Run(Path("a"))) == files_that_stay(Run(Path("b"))) == []


def test_starting_a_run_again_keeps_what_its_user_wrote():
    written = {"note.txt", "pins.toml", "hypotheses.toml", "origin.toml"}
    Path("run").mkdir()
    for name in (*written, "trials.csv"):
        Path("run", name).touch()
    remove_results(Path("run"))
    assert {path.name for path in Path("run").iterdir()} == written
