"""Resuming folders that the first release wrote. Never rewrite those under format-1/."""

import shutil
from pathlib import Path

import pytest
from support import sorted_lines

from tuiexp.errors import InputError
from tuiexp.programs.builtin.catalogue import MODULES
from tuiexp.runner import machine_info
from tuiexp.runner.launch import RunOptions, requeue_run
from tuiexp.runner.queue import run_queue
from tuiexp.runner.result_versions import BUILT_IN_VERSIONS
from tuiexp.store.folder import open_run
from tuiexp.store.upgrade import MEASURED_DIFFERENTLY

STORED = Path(__file__).with_name("format-1")


def cut_short(name):
    """A copy of the stored run with only its first trial, as if made with today's libraries."""
    trials = Path(shutil.copytree(STORED / name, "run"), "trials.csv")
    trials.write_text("".join(trials.read_text().splitlines(keepends=True)[:2]))
    run = open_run(Path("run"))
    run.write_environment(run.environment() | {"versions": machine_info.versions()})
    return run


@pytest.mark.parametrize("name", ["list-search", "sorting", "coloring"])
def test_a_built_in_goes_on_with_the_rows_of_its_release(name):
    """If this fails after an edit to the built-in, undo it or give the built-in a new version."""
    [state] = run_queue([requeue_run(cut_short(name))], RunOptions(1))
    assert state.status == "finished", state.message
    assert sorted_lines("run") == sorted_lines(STORED / name)


def test_a_new_version_of_a_built_in_refuses_its_older_runs(monkeypatch):
    assert BUILT_IN_VERSIONS.keys() == MODULES.keys()
    monkeypatch.setitem(BUILT_IN_VERSIONS, "sorting", "2")
    with pytest.raises(InputError, match="its code has changed"):
        requeue_run(cut_short("sorting"))


def test_only_a_command_whose_output_went_to_dev_null_is_refused():
    shutil.copytree(STORED / "command", "run")
    with pytest.raises(InputError, match="in another way: its output went to /dev/null"):
        requeue_run(open_run(Path("run")))
    design = Path("run/design.toml")
    design.write_text(design.read_text().replace('"wall_time",', '"wall_time", "output_bytes",'))
    assert MEASURED_DIFFERENTLY not in open_run(Path("run")).environment()
