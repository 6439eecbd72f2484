"""`tuiexp try`, and `tuiexp.try_design`."""

import os
from pathlib import Path

import pytest
from support import run_design
from support import tuiexp as command

import tuiexp

CODE = """
def trial(rule, n):
    print("called with", rule, n)
    return {"cost": n * len(rule) // (rule != "broken")}
"""
DESIGN = """
program = "f.py:trial"
indicators = ["cost"]
trials = 25
factors = { rule = ["a", "bb"], n = [300, 10, 20] }
"""


@pytest.fixture(autouse=True)
def study(private_home):
    Path("f.py").write_text(CODE)
    Path("d.toml").write_text(DESIGN)


def test_each_rival_is_tried_once_at_the_smallest_size_and_nothing_is_saved():
    before = set(os.listdir())
    tried = command("try", "d.toml")
    assert tried.returncode == 0 and "returned {'cost': 20}" in tried.stderr
    assert tried.stdout.splitlines() == [
        *("called with a 10", "status=ok", "cost=10"),
        *("called with bb 10", "status=ok", "cost=20"),
    ]
    assert set(os.listdir()) == before


def test_any_mapping_is_shown_with_its_entries():
    proxy = "from types import MappingProxyType\n" + CODE.replace("{", "MappingProxyType({")
    Path("f.py").write_text(proxy.replace("}", "})"))
    assert "returned {'cost': 20}" in command("try", "d.toml").stderr


def test_a_failure_is_told_at_its_line_and_the_other_rivals_are_still_tried():
    tried = command("try", "d.toml", "--set", "rule=broken,a")
    assert tried.returncode == 1 and "cost=10" in tried.stdout
    assert "f.py:4, in trial: ZeroDivisionError" in tried.stderr


def test_a_script_gets_the_values():
    results = tuiexp.try_design("d.toml", set={"n": [7, 8]})
    assert [(one.levels, one.values["cost"]) for one in results] == [
        ({"rule": "a", "n": 7}, 7),
        ({"rule": "bb", "n": 7}, 14),
    ]


def test_a_function_that_writes_is_not_called_again_to_find_its_pace():
    Path("f.py").write_text("def trial(rule, n):\n    return open('calls', 'a').write('x')")
    run_design(DESIGN)
    # How many of the 150 trials are repeated as checks depends on how they overlapped.
    assert 150 <= len(Path("calls").read_text()) < 2000  # the smallest sample for the pace
