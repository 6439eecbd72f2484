"""What a run keeps of its code, how two runs differ, and running one again."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from support import ROOT, made_up

from tuiexp.analysis.replication import compare_runs, overall
from tuiexp.cli.group import tuiexp as group
from tuiexp.store.code_copy import kept_code
from tuiexp.store.folder import open_run
from tuiexp.store.housekeeping import delete_run, empty_trash, rename_run
from tuiexp.store.origin import read_origin
from tuiexp.store.state import State

MODEL = """
from lib.scale import FACTOR

def cost(rule, rng):
    open(".env").close()
    return {"cost": FACTOR * len(rule) + int(open("data.txt").read()) + int(rng.integers(9))}
"""
DESIGN = 'program = "model.py:cost"\nindicators = ["cost"]\ntrials = 4\nfactors.rule = ["a", "bb"]'
OLD = ROOT / "tests/store/format-2/runs"


def invoke(*words):
    return CliRunner().invoke(group, list(map(str, words)), catch_exceptions=False)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture
def project(monkeypatch):
    files = {"model.py": MODEL, "lib/scale.py": "FACTOR = 100\n", "data.txt": "7", ".env": "KEY=1"}
    write({f"project/{name}": text for name, text in (files | {"study.toml": DESIGN}).items()})
    write({"project/unused.py": ""})
    monkeypatch.chdir("project")
    assert invoke("run", "study.toml", "-j", 1).exit_code == 0
    return Path("results/study")


def test_a_run_keeps_its_code_and_origin_and_diff_shows_the_edit(project):
    kept = {str(path.relative_to(project)) for path in project.glob("code/**/*") if path.is_file()}
    assert kept == {"code/model.py", "code/lib/scale.py"}
    write({"lib/scale.py": "FACTOR = 200\n"})
    invoke("run", "study.toml", "--set", "trials=5", "-j", 1)
    later = Path("results/study-run2")
    assert (read_origin(project), read_origin(later)) == (None, project)
    lines = [line.strip() for line in invoke("diff", project, later).stdout.splitlines()]
    assert {"trials: 4 -> 5", "-FACTOR = 100", "+FACTOR = 200"} <= {*lines}
    assert lines[lines.index("Environment") + 1] == "no difference"
    report = invoke("report", later, project, "--out", "-").stdout
    assert report.index("FACTOR = 100") < report.index("FACTOR = 200")
    assert report.count("def cost") == 1 and "KEY=1" not in report
    renamed = rename_run(open_run(project), "first")
    assert read_origin(later) == renamed.path
    write({later / "code/mine.py": ""})
    empty_trash([delete_run(open_run(path)) for path in (renamed.path, later)])
    assert [str(p) for p in Path("results").rglob("*") if p.is_file()] == [f"{later}/code/mine.py"]


def test_a_moved_run_reproduces_without_its_project_once_it_has_its_data(project):
    shutil.move(project, "../moved")
    os.chdir("..")
    shutil.rmtree("project")
    done = invoke("reproduce", "moved")
    assert done.exit_code == 3 and "The input data.txt is missing" in done.stdout
    write({"data.txt": "8", ".env": "KEY=1"})
    assert "The input data.txt has changed" in invoke("reproduce", "moved").stdout
    write({"data.txt": "7"})
    done = invoke("reproduce", "moved", "--out", "again")
    assert done.stdout.endswith("cost is identical in all 8 trials.\nThe results hold.\n")
    assert done.exit_code == 0 and kept_code(Path("again")).keys() == {"model.py", "lib/scale.py"}
    write({"moved/code/lib/scale.py": "FACTOR = 1\n"})
    assert "copy of lib/scale.py was edited" in invoke("reproduce", "moved").stdout


def test_a_count_that_differs_fails(monkeypatch):
    write(
        {"d.toml": 'command = "sh x.sh"\nindicators = ["v"]\ntrials = 2', "x.sh": "echo v=${V:-1}"}
    )
    invoke("run", "d.toml", "--out", "run")
    monkeypatch.setenv("V", "2")
    done = invoke("reproduce", "run")
    assert done.exit_code == 1 and "v differs in 2 of 2 trials" in done.stdout


def test_a_strangers_list_of_code_leads_nowhere_outside_the_folder():
    write({"secret.py": "", "run/code.toml": 'files = ["../../secret.py", "link.py"]'})
    Path("run/code").mkdir()
    Path("run/code/link.py").symlink_to(Path("secret.py").resolve())
    assert kept_code(Path("run")) == {}


def test_older_runs_say_that_they_hold_no_code():
    shutil.copytree(OLD / "fixed", "fixed")
    assert "fixed holds no code" in invoke("diff", "fixed", OLD / "reused").stdout
    assert "holds no code" in invoke("report", "fixed", "--out", "-").stdout
    assert invoke("reproduce", OLD / "imported").exit_code == 3


@pytest.mark.parametrize(
    ("a", "b", "sd", "outcome"),
    [
        (3, 6, 0.02, "holds"),
        (2, 1, 0.02, "differs"),
        (1, 3, 0.02, "differs"),
        (1.3, 1.5, 0.5, "unknown"),
    ],
)
def test_times_hold_if_their_verdicts_and_ratios_do(a, b, sd, outcome):
    rng = np.random.default_rng(1)
    text = 'indicators = ["wall_time"]\nfactors.rule = ["a", "b"]'

    def timed(means, sd):
        return made_up(text, lambda rule: means[rule] * rng.lognormal(0, sd, 10))

    checks = compare_runs(timed({"a": 1, "b": 2}, 0.02), timed({"a": a, "b": b}, sd), set())
    assert overall(checks) == outcome


@pytest.mark.parametrize(
    ("name", "health", "outcome"),
    [
        ("wall_time", {"cpu_waiting": 0.5}, "unknown"),
        ("cpu_time", {"speed_drift": 0.3}, "unknown"),
        ("cpu_time", {"cpu_waiting": 0.5}, "differs"),
        ("wall_time", {"cpu_waiting": 0.02, "speed_drift": 0.05}, "differs"),
        ("steps", {"cpu_waiting": 0.5, "speed_drift": 0.3}, "differs"),
    ],
)
def test_times_from_a_disturbed_machine_refute_nothing(name, health, outcome):
    noise = np.random.default_rng(1).lognormal(0, 0.02, 10)
    text = f'indicators = ["{name}"]\nfactors.rule = ["a", "b"]'
    quiet = made_up(text, lambda rule: noise * (1 + (rule == "a")))
    disturbed = replace(
        made_up(text, lambda rule: noise * (1 + (rule == "b"))), state=State(**health)
    )
    for runs in ((quiet, disturbed), (disturbed, quiet)):
        checks = compare_runs(*runs, set())
        assert overall(checks) == outcome
        assert ("run again" in checks[-1].sentence) == (outcome == "unknown")
    assert overall(compare_runs(disturbed, disturbed, set())) == "holds"
