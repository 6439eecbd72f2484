"""Functions run in the project's own Python, which has nothing of tuiexp's installed."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from support import csv_rows, inspected, run_design
from support import tuiexp as command

import tuiexp
from tuiexp.errors import InputError
from tuiexp.runner.launch import RunOptions, requeue_run
from tuiexp.runner.queue import run_queue
from tuiexp.store.folder import Run


def environment(folder, **versions):
    """A bare environment with a package for each keyword, whose `VALUE` is its version."""
    venv.create(folder, symlinks=True)
    (site,) = Path(folder).glob("lib/*/site-packages")
    for name, version in versions.items():
        (site / f"{name}.py").write_text(f"VALUE = {version}\ndef value():\n    return VALUE")
        for old in site.glob(f"{name}_dist-*"):
            shutil.rmtree(old)
        (about := site / f"{name}_dist-{version}.dist-info").mkdir()
        (about / "METADATA").write_text(f"Name: {name}_dist\nVersion: {version}\n")
        (about / "RECORD").write_text(f"{name}.py,,\n")
    return Path(folder).absolute()


def run(code="import tomli_w\ndef f():\n    return getattr(tomli_w, 'VALUE', 0)", keys=""):
    Path("code.py").write_text(code)
    return run_design(f'program = "code.py:f"\nindicators = ["v"]\ntrials = 2\n{keys}')


def values(finished):
    assert finished.state().status == "finished", finished.state().message
    return [row["v"] for row in csv_rows(finished.path / "trials.csv")]


@pytest.mark.slow
def test_the_key_comes_first_then_the_active_environment_then_the_one_beside(monkeypatch):
    assert values(run()) == ["0", "0"]
    environment(".venv", tomli_w=1)
    assert values(run()) == ["1", "1"]
    monkeypatch.setenv("CONDA_PREFIX", str(environment("conda", tomli_w=2)))
    assert values(run()) == ["2", "2"]
    monkeypatch.setenv("VIRTUAL_ENV", str(environment("active", tomli_w=3)))
    assert values(run()) == ["3", "3"]
    assert values(run(keys='python = ".venv"')) == ["1", "1"]


def test_a_run_records_its_python_and_keeps_it(monkeypatch):
    folder = environment(".venv", tomli_w=1, unused=5)
    finished = run()
    recorded = finished.environment()["python"]
    assert recorded["executable"] == str(folder / "bin/python")
    assert recorded["version"] == sys.version.split()[0]
    assert recorded["packages"] == {"tomli_w_dist": "1"}
    monkeypatch.setenv("VIRTUAL_ENV", str(environment("active", tomli_w=3)))
    run_queue([requeue_run(finished, 3)], RunOptions())
    assert values(finished) == ["1"] * 3
    assert "v=1\n" in command("replay", finished.path).stdout
    environment(".venv", tomli_w=2)
    with pytest.raises(InputError, match=r"ran with tomli_w_dist 1, and .*\.venv now has 2"):
        requeue_run(finished, 4)


@pytest.mark.slow
def test_trials_of_another_python_are_not_reused():
    design = {"program": "code.py:f", "indicators": ["v"], "trials": 2}
    first = run()
    environment(".venv", tomli_w=1)
    second = tuiexp.run(design, reuse=first.path, jobs=1)
    assert second.trials["v"].to_list() == [1, 1]


def test_a_function_object_runs_in_the_python_that_holds_it():
    environment(".venv")
    found = tuiexp.run({"program": os.getpid, "indicators": ["v"], "trials": 1}, jobs=1)
    assert Run(found.path).environment()["python"]["executable"] == sys.executable


def test_a_function_needs_neither_numpy_nor_anything_else_of_tuiexps():
    environment(".venv")
    code = (
        "import importlib.util\nfrom tuiexp.clocks import keep\ndef f(items):\n"
        "    return keep(sum(items)) + bool(importlib.util.find_spec('click'))"
    )
    keys = 'seed = 1\nmake_input = "random"\nfixed.n = 50\n'
    bare, own = values(run(code, keys)), values(run(code, f'{keys}python = "{sys.executable}"'))
    assert [int(value) + 1 for value in bare] == list(map(int, own))


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "import click\ndef f():\n    return 1",
        "def f():\n    import click\n    return 1",
        "def f(rng):\n    return 1",
    ],
)
@pytest.mark.parametrize("keys", ["", "timed = true"])
def test_tuiexps_own_python_steps_in_and_says_so(code, keys):
    environment(".venv")
    finished = run(code, keys)
    assert values(finished) == ["1", "1"]
    (note, *_) = tuiexp.load(finished.path).analyze("summary").notes
    assert "ran in tuiexp's own Python" in note and ".venv" in note


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "keys", "missing"),
    [("import only_here, click", "", "click"), ("import click", 'python = ".venv"', "click")],
)
def test_a_missing_package_names_the_environment(code, keys, missing):
    folder = environment(".venv", only_here=1)
    message = run(f"{code}\ndef f(): ...", keys).state().message
    assert f"No module named '{missing}'" in message and f"the environment {folder}" in message


def test_a_missing_python_is_refused_by_the_check():
    Path("code.py").write_text("def f(): ...")
    found = inspected('program = "code.py:f"\nindicators = ["v"]\npython = "gone/bin/python"')
    assert [str(problem)[:44] for problem in found.problems] == [
        "python: there is no Python 'gone/bin/python'"
    ]


@pytest.mark.parametrize("timed", ["true", "false"])
def test_several_pythons_are_rivals(timed):
    environment("old", only_here=1), environment("new", only_here=2)
    factors = '[factors]\npython = ["old/bin/python", "new/bin/python"]'
    keys = f'program = "only_here:value"\nindicators = ["v"]\ntrials = 3\ntimed = {timed}\n'
    finished = run_design(keys + factors)
    rows = csv_rows(finished.path / "trials.csv")
    assert sorted(row["python"][:3] + row["v"] for row in rows) == ["new2"] * 3 + ["old1"] * 3
    assert finished.design.rivals == "python"
    recorded = finished.environment()["other_pythons"].values()
    assert sorted(one["packages"]["only_here_dist"] for one in recorded) == ["1", "2"]


def test_a_parameter_named_python_stays_a_parameter():
    assert values(run("def f(python):\n    return python", "[fixed]\npython = 3")) == ["3", "3"]


def other_pythons():
    """Those of pyenv, any on PATH under a versioned name, and those in TUIEXP_PYTHONS."""
    found = [*map(str, Path.home().glob(".pyenv/versions/*/bin/python"))]
    found += filter(None, (shutil.which(f"python3.{minor}") for minor in range(10, 20)))
    return found + list(filter(None, os.environ.get("TUIEXP_PYTHONS", "").split(os.pathsep)))


def minor_versions(fit):
    """One working interpreter for each version, of those that are new enough or else too old."""
    found = {}
    for python in other_pythons():
        question = "import sys; print('%d %d' % sys.version_info[:2])"
        answer = subprocess.run([python, "-c", question], capture_output=True, text=True).stdout
        if answer and ((version := tuple(map(int, answer.split()))) >= (3, 10)) == fit:
            found[version] = python
    return found or pytest.skip("there is no such Python")


EVERYTHING = """
from __future__ import annotations
import asyncio, functools, os, random, time
from tuiexp.clocks import keep

class Slim:
    __slots__ = ("value",)

DATA, RNG, SLIM = [3, 2, 1], random.Random(1), Slim()

@functools.cache
def memo(n):
    return n

async def later():
    return await asyncio.sleep(0, 5)

def f(items, case):
    if case == "state":
        was, _ = DATA[0], DATA.sort()
        return was + memo.cache_info().currsize * memo(1)
    if case == "draws":
        return RNG.random() + random.random() + sum(keep(items))
    if case == "async":
        return later()
    if case == "child" and not os.fork():
        os._exit(0)
    if case == "slow":
        time.sleep(60)
    return 1
"""


@pytest.mark.slow
@pytest.mark.parametrize("indicators", ['"v"', '"v", "wall_time", "peak_memory"'])
def test_every_supported_python_gives_the_same_results(indicators):
    Path("code.py").write_text(EVERYTHING)
    pythons = [sys.executable, *minor_versions(fit=True).values()]
    finished = run_design(
        f'program = "code.py:f"\nindicators = [{indicators}]\ntrials = 2\nseed = 1\ntimeout = 0.4\n'
        f'make_input = "random"\nfixed.n = 9\n[factors]\npython = {pythons}\n'
        'case = ["state", "draws", "async", "child", "slow"]'
    )
    found = {}
    for row in csv_rows(finished.path / "trials.csv"):
        found.setdefault(row["python"], set()).add(
            (row["case"], row["trial"], row["status"], row["v"])
        )
    assert list(found.values()) == [found[sys.executable]] * len(pythons)
    assert {("state", "2", "ok", "3"), ("slow", "1", "timeout", "")} <= found[sys.executable]


@pytest.mark.slow
def test_syntax_and_annotations_of_a_newer_python():
    code = {
        (3, 12): "def f[T]() -> int:\n    return 1",
        (3, 14): "def f(n: Undefined = 1):\n    return n",
    }
    for version, python in minor_versions(fit=True).items():
        for text in (text for since, text in code.items() if version >= since):
            assert values(run(text, f'python = "{python}"')) == ["1", "1"]


@pytest.mark.slow
def test_a_python_that_is_too_old_says_so():
    for python in minor_versions(fit=False).values():
        message = run("def f(): ...", f'python = "{python}"').state().message
        assert "CPython 3.10 or later is needed" in message and python in message
