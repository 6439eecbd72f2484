"""Seeding, and the choice of timed trials, follow what the code does and not how it is spelt."""

from pathlib import Path

import pytest
from support import csv_rows, run_design, sorted_lines

import tuiexp


def run(code, keys="", trials=4, **options):
    Path("code.py").write_text(code)
    head = f'program = "code.py:f"\nindicators = ["v"]\nseed = 1\ntrials = {trials}\n'
    return run_design(head + keys, **options)


def values(finished):
    assert finished.state().status == "finished", finished.state().message
    return [row["v"] for row in csv_rows(finished.path / "trials.csv")]


DRAWING = {
    "aliased": "import numpy as xp\ndef f():\n    return xp.random.random()",
    "imported late": "def f():\n    return __import__('nu' + 'mpy').random.random()",
    "in an object": (
        "import numpy as np\nclass Sampler:\n    def __init__(self):\n"
        "        self.rng = np.random.default_rng(1)\n"
        "ALL = {'a': Sampler()}\ndef f():\n    return ALL['a'].rng.random()"
    ),
    "in a closure": (
        "import random\ndef make(rng):\n    return lambda: rng.random()\nf = make(random.Random(1))"
    ),
    "in a generator's frame": (
        "import random\ndef endless(rng):\n    while True:\n        yield rng.random()\n"
        "DRAWS = endless(random.Random(1))\ndef f():\n    return next(DRAWS)"
    ),
    "in a library": (
        "import random, string\nstring.rng = random.Random(1)\n"
        "def f():\n    return string.rng.random()"
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("code", DRAWING.values(), ids=DRAWING)
def test_each_trial_gets_its_own_numbers_whether_it_is_isolated_or_not(code):
    shared = values(run(code))
    assert len(set(shared)) == 4 and values(run(code, "timed = true")) == shared


@pytest.mark.slow
def test_a_stream_that_is_first_drawn_from_late_is_seeded_all_the_same():
    code = "import random\ndef f(trial):\n    return random.random() if trial % 700 == 0 else 0"
    first, second = (run(code, trials=3000, jobs=jobs) for jobs in (1, 2))
    assert len(set(values(first))) == 5 and sorted_lines(first.path) == sorted_lines(second.path)


def test_a_neighbour_with_the_name_of_a_standard_module_leaves_rng_working():
    Path("secrets.py").write_text("")
    assert len(set(values(run("def f(rng):\n    return rng.random()")))) == 4


BY_HAND = """
STATE = [1]
def f():
    STATE[0] = STATE[0] * 48271 % 2147483647
    return STATE[0] / 2147483647
"""


@pytest.mark.parametrize("keys", ["", "timed = true"])
def test_a_generator_that_cannot_be_seeded_stops_the_run(keys):
    state = run(BY_HAND, keys).state()
    assert state.status == "failed" and "would repeat the same random numbers" in state.message


def test_counts_that_only_look_random_can_be_declared_exact():
    assert len(set(values(run(BY_HAND, 'outputs.exact = ["v"]')))) == 1


@pytest.mark.parametrize(
    "code",
    [
        "import threading\nS = threading.local()\ndef f():\n"
        "    S.calls = getattr(S, 'calls', 0) + 1\n    return S.calls",
        "DATA = [1, 2]\ndef f():\n    DATA.reverse()\n    return DATA[1]",
    ],
)
def test_other_state_starts_afresh_in_every_trial(code):
    assert values(run(code, trials=20)) == ["1"] * 20


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "timed"),
    [
        ("import time as t\ndef f():\n    return t.perf_counter()", True),
        ("from time import time as now\ndef g():\n    return now()\nf = lambda: g()", True),
        ("import timeit\ndef f():\n    return timeit.timeit(int, number=1)", True),
        ("from tuiexp.clocks import cpu_time as c\ndef f():\n    return c()", True),
        ("import time\nSTART = time.time()\ndef f():\n    time.sleep(0)\n    return 1", False),
        ("import logging\ndef f():\n    logging.error('logs have times')\n    return 1", False),
    ],
)
def test_a_run_is_timed_if_its_function_reads_a_clock(code, timed):
    finished = run(code)
    assert len(values(finished)) == 4
    columns = tuiexp.load(finished.path).trials.columns
    assert ("run_order" in columns) == ("wall_time" in columns) == timed


def test_a_design_that_says_it_is_untimed_stays_so():
    finished = run("from time import time as now\ndef f():\n    return now()", "timed = false")
    assert "run_order" not in csv_rows(finished.path / "trials.csv")[0]
