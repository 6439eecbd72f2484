from pathlib import Path

import numpy as np
import pytest
from support import csv_rows, inspected, run_design

from tuiexp.design.overrides import with_setting
from tuiexp.harness.functions.inputs import MAKERS
from tuiexp.programs.lookup import program_of
from tuiexp.runner.cluster.bundle import pack, require_same, unpack
from tuiexp.runner.reuse import preview_reuse
from tuiexp.store.failures import read_failures

SORTS = """
def in_place(a):
    a.sort()

def copying(items, reverse=False):
    return sorted(items, reverse=reverse)

def wrong(items):
    return sorted(items)[1:]

def descents(items):
    found = sum(a > b for a, b in zip(items, items[1:]))
    items.sort()
    return found

def descents_again(items):
    return descents(items)

def search(items, wanted):
    return items.index(wanted)

def nothing():
    pass
"""
MAKERS_OF_MINE = """
import time

def haystack(rng, n):
    items = rng.permutation(n).tolist()
    return items, items[n // 2]

def by_name(rng, n):
    return {"wanted": 0, "items": [*range(n, -1, -1)]}

def slow(n):
    time.sleep(0.1)
    return [0] * n

def broken(n):
    return [1 / 0]

def forgetful(n):
    pass
"""


@pytest.fixture(autouse=True)
def code():
    Path("sorts.py").write_text(SORTS)
    Path("makers.py").write_text(MAKERS_OF_MINE)


def race(programs, keys='make_input = "random"', factors="n = [20]", indicator="wall_time"):
    return (
        f'indicators = ["{indicator}"]\nseed = 1\ntrials = 2\n{keys}\n'
        f"[factors]\nprogram = {programs}\n{factors}"
    )


def trials_of(text):
    run = run_design(text)
    assert run.state().status == "finished", run.state().message
    return csv_rows(run.path / "trials.csv")


def test_functions_of_files_and_libraries_agree_on_their_result_or_their_changed_input():
    rivals = ["sorts.py:in_place", "sorts:copying", "builtins:sorted", "numpy:sort"]
    rows = trials_of(race(rivals, 'make_input = "random"\nagree = "result"', "n = [5]"))
    assert [row["status"] for row in rows] == ["ok"] * 8
    answers = {(row["trial"], row["result"]) for row in rows}
    assert len(answers) == len({answer for _, answer in answers}) == 2
    for _, answer in answers:
        numbers = [int(word) for word in answer.strip("[]").split()]
        assert len(numbers) == 5 and numbers == sorted(numbers)


def test_a_rival_that_disagrees_ends_the_run():
    keys = 'make_input = "random"\nagree = "result"'
    state = run_design(race(["sorts.py:in_place", "sorts.py:wrong"], keys)).state()
    assert state.status == "failed" and "rivals disagree on result" in state.message


def test_each_rival_gets_the_same_fresh_input_of_each_kind():
    rivals = ["sorts.py:descents", "sorts.py:descents_again"]
    factors = 'n = [200]\nmake_input = ["random", "sorted"]'
    found = {}
    for row in trials_of(race(rivals, "", factors, "descents")):
        found.setdefault((row["make_input"], row["trial"]), []).append(int(row["descents"]))
    assert found["sorted", "1"] == found["sorted", "2"] == [0, 0]
    first, second = found["random", "1"], found["random", "2"]
    assert first[0] == first[1] != second[0] == second[1] and 80 < first[0] < 120


def test_a_looped_call_never_meets_the_input_that_another_has_changed():
    Path("once.py").write_text(
        "def f(items):\n    if items[0] < 0:\n        open('reused', 'w')\n    items[0] = -1"
    )
    rows = trials_of(race(["once.py:f"], 'make_input = "random"\nloops = 5'))
    assert [row["loops"] for row in rows] == ["5", "5"] and not Path("reused").exists()


def test_a_call_long_enough_to_learn_its_input_meets_it_once():
    rows = trials_of(race(["builtins:sorted"], 'make_input = "random"', "n = [500]"))
    assert [row["loops"] for row in rows] == ["1", "1"]


def test_making_the_input_is_neither_timed_nor_timed_out():
    keys = 'make_input = "makers.py:slow"\ntimeout = 0.08\nwarmup = 0\nloops = 1'
    rows = trials_of(race(["builtins:len"], keys))
    assert min(float(row["wall_time"]) for row in rows if row["status"] == "ok") < 0.08


def test_an_input_may_be_several_arguments_in_order_or_by_name_and_its_failure_is_named():
    names = ("haystack", "by_name", "broken", "forgetful")
    makers = "\n".join(f'{name} = "makers.py:{name}"' for name in names)
    Path("find.py").write_text("def search(items, wanted=1):\n    return items.index(wanted)")
    run = run_design(race(["find.py:search"], "", f"n = [8]\n[factors.make_input]\n{makers}", "at"))
    places = {row["make_input"]: row["at"] for row in csv_rows(run.path / "trials.csv")}
    assert places == {"haystack": "4", "by_name": "8", "broken": "", "forgetful": ""}
    assert {failure.lines[0] for failure in read_failures(run)} == {
        "making the input failed: ZeroDivisionError: division by zero",
        "makers.py:forgetful returned nothing. It must return the input.",
    }


def test_a_numba_function_races_a_plain_one():
    Path("sums.py").write_text("import numba\n@numba.njit\ndef total(x):\n    return x[0] + x[1]")
    keys = 'make_input = "array"\nagree = "result"'
    rows = trials_of(race(["sums.py:total", "builtins:sum"], keys, "n = [2]"))
    assert [row["status"] for row in rows] == ["ok"] * 4 and 0 < float(rows[0]["result"]) < 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (race(["sorts.py:in_place"], "", ""), "needs 'a'. Give it a value or levels. If it is the"),
        (race(["builtins:sorted"], "", ""), "make_input"),
        (race(["sorts.py:in_place"], factors=""), "the input 'random' needs 'n'"),
        (race(["sorts.py:search"]), "needs 'wanted', which the input 'random' doesn't supply"),
        (race(["sorts.py:nothing"]), "has no parameter left to take the input"),
        (race(["sorts.py:wrong"], 'make_input = "makers.py:haystack"'), "makes 2 arguments"),
        (race(["sorts.py:wrong"], 'make_input = "randon"'), "Did you mean 'random'?"),
        (race(["sorts.py:wrong"], 'make_input = ["random", "sorted"]'), "under [factors]"),
        (race(["sorts.py:wrong", "sorts.py:copyng"]), "Did you mean 'copying'?"),
        (race(["numpy:srot"]), "numpy has no function 'srot'"),
        (race(["no_such_module:f"]), "there is no module 'no_such_module'"),
        (race(["sorts.py:wrong", "quick"]), "'quick' is not a function"),
        (race(["sorts.py:wrong"], factors="n = [-1]"), "a whole number from 0"),
        (race(["sorts.py:wrong"], factors="n = [5]\nsize = [1]"), "no parameter 'size'"),
        ('command = "true"\nmake_input = "random"\nindicators = ["wall_time"]', "only functions"),
    ],
)
def test_check_names_what_is_wrong(text, message):
    assert message in " ".join(map(str, inspected(text).problems))


def test_a_factor_named_program_is_an_ordinary_one_beside_a_command():
    checked = inspected(race(["true", "false"], 'command = "{program}"', ""))
    assert checked.problems == [] and not checked.design.function


@pytest.mark.parametrize("n", [0, 1, 300])
def test_the_ready_made_inputs(n):
    made = {name: maker(np.random.default_rng(1), n) for name, maker in MAKERS.items()}
    assert {len(value) for value in made.values()} == {n}
    assert made["sorted"] == sorted(made["random"]) == made["reversed"][::-1]
    assert set(made["few-unique"]) <= set(range(10)) and made["array"].dtype == float
    assert set(made["string"]) <= set("abcdefghijklmnopqrstuvwxyz")


def test_several_inputs_that_are_set_become_a_factor():
    document = with_setting({"make_input": "array"}, "make_input=random,sorted")
    assert document == {"factors": {"make_input": ["random", "sorted"]}}
    assert with_setting({}, "make_input=array") == {"make_input": "array"}


def test_editing_one_rival_repeats_only_its_own_trials():
    Path("other.py").write_text("def f(x): pass")
    first = run_design(design := race(["sorts.py:wrong", "other.py:f", "builtins:sorted"]))
    Path("other.py").write_text("def f(x): return x")
    preview = preview_reuse(inspected(design), first)
    assert (preview.reused, preview.changes) == (2 * preview.to_run, ("other.py",))


def test_rivals_and_their_input_travel_to_a_machine_that_lacks_them(tmp_path):
    rivals = [f"{tmp_path}/sorts.py:copying", "sorts:wrong", "builtins:sorted"]
    checked = inspected(race(rivals, f'make_input = "{tmp_path}/makers.py:slow"'))
    bundle = pack(checked.design, checked.points, checked.require_valid())
    for name in ("sorts.py", "makers.py"):
        Path(name).unlink()
    design = unpack(bundle, tmp_path / "scratch")
    require_same(bundle, design, "there")
    sources = program_of(design).sources()
    assert len(sources) == 2 and all(path.is_relative_to(tmp_path / "scratch") for path in sources)
