"""The compiled loop is cached apart from the function, and calls any function as numba would."""

from pathlib import Path

import pytest
from support import csv_rows, run_design

pytestmark = pytest.mark.slow
HEAD = "from collections import namedtuple\nfrom numba import njit\n"


def values(code, indicators=("y",)):
    Path("code.py").write_text(HEAD + code)
    design = f'program = "code.py:trial"\nindicators = {list(indicators)}\ntrials = 2'
    run = run_design(f"{design}\nfactors.n = [3, 4]")
    rows = csv_rows(run.path / "trials.csv")
    return {row["n"]: float(row["y"]) if row["status"] == "ok" else None for row in rows}


def test_an_edit_changes_the_results_without_compiling_another_loop(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert values("@njit\ndef trial(n): return 2 * n") == {"3": 6, "4": 8}
    cached = {file: file.stat().st_mtime_ns for file in tmp_path.glob("cache/**/loop_*.nbc")}
    assert values("@njit\ndef trial(n): return n * n") == {"3": 9, "4": 16}
    assert len(cached) == 1
    assert cached == {
        file: file.stat().st_mtime_ns for file in tmp_path.glob("cache/**/loop_*.nbc")
    }


@pytest.mark.parametrize(
    "versions",
    [
        [f"@njit('f8(f8, i4)')\ndef trial(n, k={k}): return n * k" for k in (5, 2)],
        [f"@njit\ndef trial(n, k={k}, *more): return n * k + len(more)" for k in (5, 2)],
        [
            f"R = namedtuple('R', '{fields}')\n@njit\ndef trial(n): return R(5 * n, 2 * n)"
            for fields in ("y z", "z y")
        ],
    ],
    ids=["declared types", "defaults", "fields"],
)
def test_functions_of_the_same_types_keep_their_own_defaults_and_fields(versions):
    assert [values(code) for code in versions] == [{"3": 15, "4": 20}, {"3": 6, "4": 8}]


def test_a_result_that_may_be_none_is_timed():
    code = "@njit\ndef trial(n): return None if n == 3 else [n]"
    Path("code.py").write_text(HEAD + code)
    run = run_design(
        'program = "code.py:trial"\nindicators = ["wall_time"]\ntrials = 2\nfactors.n = [3, 4]'
    )
    assert [row["status"] for row in csv_rows(run.path / "trials.csv")] == ["ok"] * 4


def test_one_worker_warms_up_every_point_of_a_timed_run():
    code = "open('imports', 'a').write('x')\n@njit\ndef trial(n): return n"
    Path("code.py").write_text(HEAD + code)
    design = 'program = "code.py:trial"\nindicators = ["wall_time"]\ntrials = 2\nfactors.n = "1..8"'
    assert run_design(design).state().done == 16
    assert Path("imports").read_text() == "xxx"  # by the traced, the checking and the timing worker
