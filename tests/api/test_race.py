"""`tuiexp.race`."""

import functools
import inspect
import json
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, csv_rows

import tuiexp
from tuiexp.api.function_objects import function_name, is_stored
from tuiexp.cli.race import command


def test_it_takes_what_the_command_takes():
    flags = {parameter.name for parameter in command.params if not getattr(parameter, "hidden", 0)}
    assert flags == set(inspect.signature(tuiexp.race).parameters)


def test_a_race_of_named_commands_gives_its_verdict_its_trials_and_its_exports():
    results = tuiexp.race(
        {"old": "true {n}", "new": "sleep 0.02 {n}"},
        parameter_list={"n": [0]},
        prepare=["touch a", "touch b"],
        runs=10,
        margin="20%",
        fail_on_regression=True,
        export_json=Path("race.json"),
    )
    assert (results.exit_status, results.status) == (1, "finished")
    assert results.sentence.startswith("Regression") and results.sentence in str(results)
    assert results.markdown().splitlines()[2].endswith("| slower  |")
    assert len(results.trials) == 20 and Path("a").exists() and Path("b").exists()
    exported = json.loads(Path("race.json").read_text())["results"]
    assert [one["command"] for one in exported] == ["old", "new"]


@pytest.mark.parametrize(
    ("rivals", "options", "said"),
    [
        ([], {}, "There is no RIVAL"),
        ([[1, 2, 3]], {}, "without calling it"),
        (["true"], {"rums": 3}, "Did you mean 'runs'"),
        (["true"], {"runs": "3"}, "`runs`: '3' is not a whole number"),
        (["true"], {"runs": True}, "not a whole number"),
        (["true"], {"shell": "bash"}, "True or False"),
        (["sort | uniq"], {}, "Add `shell`"),
        (["echo {n}"], {"parameter_scan": {"n": 5}}, "least and its greatest"),
        (["echo {n}"], {"parameter_list": [1, 2]}, "not a dict"),
        (["true"], {"export_csv": "x.csv", "detach": True}, "`detach`"),
    ],
)
def test_bad_input_is_refused_with_the_keywords_name(rivals, options, said):
    with pytest.raises(tuiexp.InputError, match=said):
        tuiexp.race(*rivals, **options)
    assert not Path("results").exists()


SCRIPT = """
import tuiexp

SCALE = 1

def scaled(items):
    return SCALE

def adding(amount):
    return lambda items: amount + len(items)

SCALE = 10
rivals = scaled, adding(5), lambda items: 3
results = tuiexp.race(*rivals, len, make_input=lambda: [0, 0], runs=2, set={"indicators": "y"})
print(sorted(set(results.trials.select("program", "y").rows())))
"""


@pytest.mark.parametrize("way", ["file", "text"])
@pytest.mark.slow
def test_functions_of_an_unguarded_script_or_a_notebook_race_with_their_present_values(way):
    Path("script.py").write_text(SCRIPT)
    words = ["script.py"] if way == "file" else ["-c", SCRIPT]
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
    expected = [("lambda", 7.0), ("lambda (2)", 3.0), ("len", 2.0), ("scaled", 10.0)]
    assert done.stdout == f"{expected}\n", done.stderr
    assert len(list(Path("results").glob("*/trials.csv"))) == 1


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (sorted, "builtins:sorted"),
        (list.sort, "builtins:list.sort"),
        (np.sort, "numpy:sort"),
        (json.dumps, "json:dumps"),
        (csv_rows, f"{ROOT}/tests/support.py:csv_rows"),
    ],
)
def test_a_function_that_can_be_imported_goes_by_its_name(function, name):
    assert function_name(function, "") == name


def test_a_wrapper_is_not_taken_for_the_function_that_it_wraps():
    assert is_stored(function_name(functools.wraps(json.dumps)(lambda value: ""), ""))


@pytest.mark.slow
def test_a_closures_memo_never_wins():
    def memoised():
        memo = {}
        return lambda: memo.get(0) or memo.setdefault(0, sum(range(50_000)))

    results = tuiexp.race({"memo": memoised(), "plain": lambda: sum(range(50_000))}, runs=5)
    least = results.trials.group_by("program").min()["wall_time"]
    assert least.max() < 3 * least.min()


def test_a_function_that_holds_what_cannot_be_copied_is_refused():
    lock = threading.Lock()
    with pytest.raises(tuiexp.InputError, match=r"lambda can't be sent.*lock"):
        tuiexp.race(lambda: lock.locked())
    assert not Path("results").exists()


def test_a_parameter_that_a_lambda_lacks_is_named_before_any_trial():
    with pytest.raises(tuiexp.InputError, match="needs 'items'"):
        tuiexp.race(lambda items, scale=2: items)
