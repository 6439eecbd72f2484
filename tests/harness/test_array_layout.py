"""Arrays lie elsewhere in each timed trial, unless a call could notice."""

from pathlib import Path

import pytest
from support import csv_rows, run_design

CODE = """
import ctypes
import numpy as np

def new():
    return np.arange(4096.0)

def holding(array):
    return lambda: array

PLAIN, RESHAPED, IN_TUPLE, IN_CLOSURE = new(), new().reshape(64, 64).T, (new(),), holding(new())
TWICE = new()
NAMED = {"twice": TWICE}
VIEWED, EXPORTED, WRITTEN, LARGE = new(), new(), new(), np.arange(1e6)
VIEW, BUFFER, ADDRESS = VIEWED[1:], memoryview(EXPORTED), WRITTEN.ctypes.data

def through(alias, index, array):
    alias[index] += 1
    seen = array[1] == 2
    alias[index] -= 1
    return array, seen

def written():
    ctypes.c_double.from_address(ADDRESS).value = 7
    return WRITTEN, WRITTEN[0] == 7

def whole(array):
    return array, np.array_equal(array.ravel("K"), np.arange(array.size))

CASES = {
    "plain": lambda: whole(PLAIN),
    "reshaped": lambda: whole(RESHAPED),
    "tuple": lambda: whole(IN_TUPLE[0]),
    "closure": lambda: whole(IN_CLOSURE()),
    "twice": lambda: whole(NAMED["twice"]),
    "large": lambda: whole(LARGE),
    "view": lambda: through(VIEW, 0, VIEWED),
    "buffer": lambda: through(BUFFER, 1, EXPORTED),
    "address": written,
}

def trial(case):
    {first}
    array, right = CASES[case]()
    return {"address": array.ctypes.data, "right": int(right)}
"""
MOVED = ["plain", "reshaped", "tuple", "closure", "twice"]
KEPT = ["large", "view", "buffer", "address"]


@pytest.mark.parametrize("first", ["pass", "import helper"])
def test_arrays_move_between_trials_unless_their_memory_is_shared(first):
    Path("helper.py").write_text("")
    Path("code.py").write_text(CODE.replace("{first}", first))
    run = run_design(f"""
        program = "code.py:trial"
        indicators = ["wall_time", "address", "right"]
        trials = 6
        loops = 1
        factors.case = {MOVED + KEPT}
    """)
    rows = csv_rows(run.path / "trials.csv")
    assert {row["right"] for row in rows} == {"1"}
    for case in MOVED + KEPT:
        addresses = {row["address"] for row in rows if row["case"] == case}
        assert (case, len(addresses) > 1) == (case, case in MOVED)
