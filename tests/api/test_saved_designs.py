import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from support import ROOT, csv_rows, run_design, tuiexp

from tuiexp.api.saved_designs import editable_document, move_document
from tuiexp.runner.preflight import check_design
from tuiexp.store.folder import Run
from tuiexp.tui.design.draft import Draft

CODE = "BASE = 1\ndef trial(rng, method, scale=1.0):\n    return BASE + scale * rng.random()\n"
PILOT = (
    'program = "cost.py:trial"\nindicators = ["cost"]\ntrials = 4\nfactors.method = ["a", "b"]\n'
)


def command(*arguments):
    done = tuiexp(*arguments)
    assert done.returncode == 0, done.stderr


def pilot():
    Path("old").mkdir()
    Path("old/cost.py").write_text(CODE)
    Path("old/pilot.toml").write_text(PILOT)
    command("run", "old/pilot.toml", "--out", "old/results/pilot")
    return Run(Path("old/results/pilot"))


def saved(path):
    return tomllib.loads(Path(path).read_text())


@pytest.mark.slow
def test_a_copied_project_runs_its_own_code_with_its_own_defaults():
    run = pilot()
    command("plan", "old/results/pilot", "--out", "old/planned.toml")
    command("plan", "old/results/pilot", "--out", "old/designs/planned.toml")
    Draft.of_run(run).save(Path("old/form.toml"))
    Draft.of_file(run.path / "design.toml").save(Path("old/designs/form.toml"))
    for name in ("planned", "form"):
        document = saved(f"old/{name}.toml")
        assert document.keys().isdisjoint({"directory", "timed", "warmup", "fixed", "filled_in"})
        assert saved(f"old/designs/{name}.toml") == document | {"directory": ".."}

    shutil.copytree("old", "new")
    Path("new/cost.py").write_text(CODE.replace("BASE = 1", "BASE = 1000").replace("1.0", "0.0"))
    command("plan", "new/results/pilot", "--out", "new/later.toml")
    assert "directory" not in saved("new/later.toml")
    command("run", "new/designs/planned.toml", "--set", "trials=2", "--out", "again")
    assert {float(row["cost"]) for row in csv_rows("again/trials.csv")} == {1000}


def test_what_the_user_set_stays_although_it_is_the_default():
    Path("cost.py").write_text(CODE)
    run = run_design(PILOT + "timed = false\nwarmup = 0\nfixed.scale = 1.0")
    document, _ = editable_document(run)
    assert (document["timed"], document["warmup"], document["fixed"]) == (False, 0, {"scale": 1.0})


def test_a_default_that_the_next_design_changes_stays_and_automatic_indicators_go():
    run = run_design('program = "dot"\nindicators = ["cpu_time"]\ntrials = 2')
    assert len(run.design.indicators) > 1
    document, folder = editable_document(run, replace(run.design, paired=False))
    assert (document["paired"], document["indicators"], folder) == (False, ["cpu_time"], Path())
    assert document.keys().isdisjoint({"timed", "warmup", "filled_in", "directory"})


@pytest.mark.parametrize("written", [True, False])
def test_an_absolute_directory_stays_only_in_the_users_own_file(written):
    Path("cost.py").write_text(CODE)
    Path("own.toml").write_text(f'directory = "{Path.cwd()}"\n{PILOT}' if written else PILOT)
    draft = Draft.of_file(Path("own.toml"))
    draft.change(lambda document: document.update(directory=str(Path.cwd())))
    draft.save(Path("below/copy.toml"))
    assert saved("below/copy.toml")["directory"] == (str(Path.cwd()) if written else "..")


def test_a_folder_far_away_keeps_its_absolute_path():
    document = {"command": "ls", "indicators": ["wall_time"], "directory": "/usr"}
    move_document(document, Path(), Path("designs"))
    assert document["directory"] == "/usr"


@pytest.mark.parametrize(
    "folder", sorted(ROOT.glob("tests/store/format-2/runs/*")), ids=lambda path: path.name
)
def test_the_design_of_an_older_run_loses_its_defaults(folder):
    run = Run(folder)
    document, _ = editable_document(run)
    assert "filled_in" not in document
    assert document.get("paired") is not True
    if run.design.indicators[0] == "wall_time" and not run.design.program.imported:
        assert "timed" not in document
    if run.design.program.name and not run.design.function:
        assert check_design(document, Path()).design.timing == run.design.timing
