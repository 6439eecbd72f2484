"""Notes, renaming and the trash."""

import os
from pathlib import Path

import pytest
from recorded import race

from tuiexp.errors import InputError
from tuiexp.store.folder import Run, find_runs
from tuiexp.store.housekeeping import (
    delete_run,
    empty_trash,
    read_note,
    rename_run,
    restore_run,
    write_note,
)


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
