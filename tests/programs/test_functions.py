import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from support import csv_rows, inspected, run_design, sorted_lines, tuiexp, wait_for

from tuiexp.errors import InputError
from tuiexp.harness.answers import as_answer
from tuiexp.programs.function.program import function_program
from tuiexp.programs.function.source import functions_in
from tuiexp.programs.function.starter import write_starter
from tuiexp.runner.launch import requeue_run
from tuiexp.runner.provenance import relocated_design
from tuiexp.store.failures import read_failures
from tuiexp.store.file_record import read_file_record
from tuiexp.store.folder import Run

TROUBLE = """
import ctypes, math, os, sys
import numpy as np

def f(trial, how):
    print("\\x1b[2J status=ok"); print("noise", file=sys.stderr)
    if trial == 2:
        if how == "raise": raise KeyError("lost")
        if how == "segfault": ctypes.string_at(0)
        if how == "exit": sys.exit(3)
        if how == "missing": return {"other": 1}
        if how == "nan": return math.nan
        if how == "word": return "7"
        while how == "hang": pass
    return {"Value": np.int32(trial)} if trial % 2 else np.float32(trial)
"""
COMPILED = """
from collections import namedtuple
import numpy as np
from numba import njit
from helper import scale

Result = namedtuple("Result", "value big")

def plain(rng, trial, seed, word, x, flip=False):
    if trial == 3 and word == "raise":
        raise ValueError("three")
    return Result(scale(x) * rng.random() + rng.integers(0, 9, 3).sum() + len(word) + flip, seed)

compiled = njit(plain)

@njit(cache=True)
def cached():
    return scale(1)

from numba import types
abort = types.ExternalFunction("abort", types.void())

@njit(cache=True)
def stuck(trial, how):
    total = 1.0
    while trial == 2 and how == 1 and total > 0:
        total += 1e-30
    if trial == 2 and how == 2:
        abort()
    return {"Steps": trial, "value": total}
"""


def design(function, indicators='"value"', rest=""):
    return f'program = "code.py:{function}"\nindicators = [{indicators}]\nseed = 1\n{rest}'


def write_compiled(factor=2):
    Path("code.py").write_text(COMPILED)
    Path("helper.py").write_text(
        f"import numba\n@numba.njit\ndef scale(x):\n    return {factor} * x"
    )


def test_a_function_is_described_without_being_run():
    Path("code.py").write_text(
        'open("ran", "w")\ndef _private(): ...\n'
        'def f(rng, n: int, kind="a", *, rate=0.5, table={}):\n'
        '    """Count things.\n\n    n: how many\n    """\n    return {"steps": 1}\n'
    )
    found = inspected(design("f", '"Steps"'))
    assert [str(problem) for problem in found.problems] == [
        "fixed.n: code.py:f needs 'n'. Give it a value or levels."
    ]
    assert [(p.name, p.default, p.help) for p in found.program.parameters] == [
        *(("n", None, "how many"), ("kind", "a", ""), ("rate", 0.5, ""), ("table", None, ""))
    ]
    assert found.program.help.startswith("Count things.")
    assert (found.design.indicators, functions_in(Path("code.py"))) == (("steps",), ["f"])
    assert not Path("ran").exists()


def test_each_kind_of_trouble_costs_only_its_own_trial():
    Path("code.py").write_text(TROUBLE)
    causes = {
        "raise": "KeyError: 'lost'",
        "segfault": "Segmentation fault",
        "exit": "SystemExit: 3",
        "missing": "gave no 'value'; it gave other",
        "nan": "not a finite number",
        "word": "not a number",
        "hang": "still running after 0.5 s",
    }
    rest = f"trials = 4\ntimeout = 0.5\n[factors]\nhow = {list(causes)}"
    run = run_design(design("f", '"value", "wall_time"', rest))
    rows = csv_rows(run.path / "trials.csv")
    assert len(rows) == 28
    assert all(row["value"] == ("" if row["trial"] == "2" else row["trial"]) for row in rows)
    censored = [(r["how"], r["wall_time"]) for r in rows if r["status"] == "timeout"]
    assert censored == [("hang", "0.5")]
    said = {run.points[failure.point][0]: failure.lines[0] for failure in read_failures(run)}
    assert all(cause in said[how] for how, cause in causes.items()), said
    kinds = {(r["how"], r["indicator"]): r["mean_is"] for r in csv_rows(run.path / "summary.csv")}
    assert kinds.pop(("hang", "wall_time")) == kinds.pop(("hang", "cpu_time")) == "lower bound"
    assert set(kinds.values()) == {"survivors only"}

    replayed = tuiexp("replay", run.path, "--trial", 2, "--at", "how=raise")
    assert replayed.returncode == 1 and "code.py:8 in f" in replayed.stderr


@pytest.mark.slow
def test_the_compiled_loop_gives_what_python_gives():
    write_compiled()
    rest = """trials = 50
    [factors]
    word = ["raise", "é'x"]
    flip = [true, false]
    [noise]
    x = "uniform(1, 2)"
    """
    plain, compiled = (run_design(design(f, '"value", "big"', rest)) for f in ("plain", "compiled"))
    assert sorted_lines(compiled.path) == sorted_lines(plain.path)
    assert (compiled.state().done, compiled.state().failed) == (200, 2)
    assert len({row["big"] for row in csv_rows(compiled.path / "trials.csv")}) == 51


def test_a_compiled_loop_that_hangs_or_crashes_is_ended():
    write_compiled()
    rest = "trials = 3\ntimeout = 0.2\n[factors]\nhow = [1, 2]"
    rows = csv_rows(run_design(design("stuck", '"value", "steps"', rest)).path / "trials.csv")
    assert [row["status"] for row in rows] == ["ok", "ok", "timeout", "failed", "ok", "ok"]
    assert [row["Steps"] for row in rows] == ["1", "1", "", "", "3", "3"]


def test_an_edited_helper_gives_new_results_and_cannot_be_resumed_into_old_ones():
    runs = []
    for factor in (2, 3):
        write_compiled(factor)
        runs.append(run_design(design("cached", rest="trials = 1")))
        assert csv_rows(runs[-1].path / "trials.csv")[0]["value"] == str(factor)
    refused = tuiexp("resume", runs[0].path, "--trials", 2)
    assert refused.returncode == 2 and "helper.py: this has changed" in refused.stderr


def test_compiling_is_not_timed_even_when_it_first_happens_mid_run():
    Path("code.py").write_text(
        "import numba\nadd = numba.njit(lambda x: x + 1)\ndef f(trial):\n"
        "    add(0.5 if trial == 2 else 1)"
    )
    run = run_design(design("f", '"cpu_time"', "trials = 3"))
    times = [float(row["cpu_time"]) for row in csv_rows(run.path / "trials.csv")]
    assert len(times) == 3 and max(times) < 0.005  # compiling takes ten times that, or more


def test_global_random_streams_follow_the_trial_too():
    Path("code.py").write_text(
        "import random\nrandom.seed(0)\ndef f(k):\n    return random.random()"
    )
    run = run_design(design("f", rest="trials = 20\n[factors]\nk = [1, 2]"), jobs=2)
    assert len({(row["trial"], row["value"]) for row in csv_rows(run.path / "trials.csv")}) == 20
    assert len({row["value"] for row in csv_rows(run.path / "trials.csv")}) == 20


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("import absent\ndef f(): ...", "No module named 'absent'"),
        (
            "def f():\n    return 1 / 0",
            "trials failed; trial 1 of the only point: ZeroDivisionError",
        ),
        ("import numba\n@numba.njit\ndef f():\n    return open('x')", "numba can't compile f"),
        ("def f():\n    yield 1", "'value' is a list, not a number"),
    ],
)
def test_a_hopeless_design_stops_early_and_says_why(code, said):
    Path("code.py").write_text(code)
    state = run_design(design("f", rest="trials = 1_000_000")).state()
    assert state.status == "failed" and said in state.message and state.done < 2000


def test_a_fast_wrong_answer_is_caught():
    Path("code.py").write_text(
        "def f(rng, trial, rule):\n    items = rng.integers(0, 99, 40)\n"
        "    return items if rule == 'lazy' and trial == 7 else sorted(items.tolist())"
    )
    rest = 'agree = "order"\n[factors]\nrule = ["sound", "lazy"]'
    state = run_design(design("f", '"wall_time"', rest)).state()
    assert state.status == "failed" and "disagree on order in trial 7" in state.message
    assert as_answer(np.array([1.0, 2.0])) == as_answer((1, 2)) != as_answer([2, 1])


def test_the_starter_is_valid_and_overwrites_nothing():
    Path("starter.py").write_text("mine")
    path = write_starter(Path())
    assert (path.name, Path("starter.py").read_text()) == ("starter2.toml", "mine")
    assert inspected(path.read_text()).problems == []


@pytest.mark.parametrize(
    ("body", "choices"),
    [
        ("return SORTS[how]([])", ("mine", "theirs")),
        ("return 0 if how == 'none' else SORTS[how]([])", ()),
        ("return SORTS[how]([])\nSORTS['third'] = len", ()),
    ],
)
def test_the_keys_of_a_table_are_the_choices_of_its_parameter(body, choices):
    table = "SORTS = {'mine': len, 'theirs': sum}"
    Path("race.py").write_text(f"{table}\ndef trial(how):\n    {body}\n")
    assert function_program("race.py:trial", Path()).parameters[0].choices == choices


@pytest.mark.slow
def test_a_helper_found_through_sys_path_is_neither_stale_nor_resumed_into_old_results():
    Path("elsewhere").mkdir()
    Path("code.py").write_text(
        "import sys, numba\nsys.path.append('elsewhere')\nfrom far import VALUE\n"
        "@numba.njit('int64()', cache=True)\ndef g():\n    return VALUE\nf = lambda: g()"
    )
    runs = []
    for value in ("1", "22", "333"):
        Path("elsewhere/far.py").write_text(f"VALUE = {value}")
        runs.append(run_design(design("f", rest="trials = 1")))
        assert csv_rows(runs[-1].path / "trials.csv")[0]["value"] == value
    with pytest.raises(InputError, match=r"far\.py: this has changed"):
        requeue_run(runs[0], 2)


@pytest.mark.slow
@pytest.mark.parametrize("signature", ["", "'int64()', "])
def test_cached_code_follows_a_constant_from_a_data_file(signature):
    Path("code.py").write_text(
        "import numba\nVALUE = int(open('value.txt').read())\n"
        f"@numba.njit({signature}cache=True)\ndef g():\n    return VALUE\n"
        f"@numba.njit({signature}cache=True)\ndef f():\n    return g()\n"
    )
    for value in ("1", "5"):
        Path("value.txt").write_text(value)
        run = run_design(design("f", rest="trials = 1"))
        assert csv_rows(run.path / "trials.csv")[0]["value"] == value


def test_a_module_of_a_package_imports_as_in_its_project():
    files = {
        "pack/__init__.py": "",
        "pack/random.py": "A = 1",
        "pack/b.py": "B = 20",
        "tools/c.py": "C = 300",
        "pack/code.py": "from .random import A\nfrom pack.b import B\nfrom tools.c import C\n"
        "def f():\n    return A + B + C",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    run = run_design(design("f", rest="trials = 1").replace("code.py", "pack/code.py"))
    assert csv_rows(run.path / "trials.csv")[0]["value"] == "321"
    assert {one.name for one in read_file_record(run.path) if one.kind == "contents"} == set(files)


def test_a_bare_decorator_a_dataclass_and_a_child_process():
    Path("code.py").write_text(
        "import dataclasses, subprocess, sys\n"
        "Result = dataclasses.make_dataclass('Result', ['value', 'other'])\n"
        "def logged(inner):\n    return lambda **given: inner(**given)\n"
        "@logged\ndef f(trial):\n"
        "    busy = 'import time\\nwhile time.process_time() < 0.1: pass'\n"
        "    subprocess.run([sys.executable, '-S', '-c', busy])\n    return Result(trial, 5)"
    )
    run = run_design(design("f", '"value", "other", "cpu_time"', "trials = 1\nwarmup = 0"))
    [row] = csv_rows(run.path / "trials.csv")
    assert (row["value"], row["other"]) == ("1", "5") and float(row["cpu_time"]) >= 0.1


def test_sets_of_strings_and_a_librarys_draws_repeat_in_every_process(monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    Path("code.py").write_text(
        "def f():\n    from click.core import os\n"
        "    draw = os.sys.modules['random'].random()\n    return draw + hash('word') % 1000"
    )
    run = run_design(design("f", rest="trials = 2"))
    value = csv_rows(run.path / "trials.csv")[1]["value"]
    assert f"value={value}\n" in tuiexp("replay", run.path, "--trial", 2).stdout


def test_a_project_that_was_copied_resumes_with_its_own_files():
    Path("old").mkdir()
    Path("old/code.py").write_text("def f(trial):\n    return trial")
    run_design(design("f", rest='trials = 1\ndirectory = "old"'), out="old/results/a")
    shutil.copytree("old", "new")
    shutil.copytree("old/results", "alone/results")
    assert relocated_design(Run(Path("alone/results/a"))).directory == Path("old").resolve()
    Path("old/code.py").write_text("def f(trial):\n    return -1")
    assert tuiexp("resume", "new/results/a", "--trials", 2).returncode == 0
    assert [row["value"] for row in csv_rows("new/results/a/trials.csv")] == ["1", "2"]


def test_a_timed_run_needs_no_home(monkeypatch, tmp_path):
    Path("code.py").write_text("def f():\n    return 7")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    for name in ("XDG_STATE_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "code.py" / "home"))
    run = run_design(design("f", '"value", "cpu_time"', "trials = 1"))
    assert csv_rows(run.path / "trials.csv")[0]["value"] == "7"


def test_a_signature_never_cuts_a_level():
    Path("code.py").write_text("import numba\n@numba.njit('int64(int64)')\ndef f(n):\n    return n")
    state = run_design(design("f", rest="[factors]\nn = [1, 2.5]")).state()
    assert state.done == 0 and "would cut 'n' to a whole number" in state.message


def test_a_function_leaves_its_files_written_and_no_process_behind():
    Path("code.py").write_text(
        "import subprocess\nlog = open('log', 'w')\ndef f():\n    log.write('seen')\n"
        "    return subprocess.Popen(['sleep', '60'], start_new_session=True).pid"
    )
    [row] = csv_rows(run_design(design("f", rest="trials = 1")).path / "trials.csv")
    assert Path("log").read_text() == "seen"
    command = Path(f"/proc/{row['value']}/cmdline")
    with suppress(FileNotFoundError, ProcessLookupError):
        wait_for(lambda: not command.read_bytes(), 20)
