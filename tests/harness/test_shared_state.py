"""Untimed trials of functions: they share a process only while that changes no result."""

from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from support import csv_rows, design_of, run_design

from tuiexp.errors import RunError
from tuiexp.harness.batch import blank_outcome
from tuiexp.harness.isolation import checked
from tuiexp.harness.isolation.module_state import ModuleState
from tuiexp.harness.isolation.trial import TrialByTrial
from tuiexp.harness.per_trial import PerTrialSession
from tuiexp.programs.jobs import function_outputs, job_of
from tuiexp.programs.outcome_columns import batch_of

SORTING = """
DATA = list(range(300, 0, -1))
def f(case):
    swaps = 0
    for i in range(1, len(DATA)):
        while i and DATA[i - 1] > DATA[i]:
            DATA[i - 1], DATA[i] = DATA[i], DATA[i - 1]
            i, swaps = i - 1, swaps + 1
    return swaps
"""
A_LIST_FOR_EACH_POINT = """
LISTS = {case: [1] for case in range(40)}
def f(case):
    return len(LISTS[case]) and LISTS[case].pop()
"""
CACHED_AND_CHANGED = """
import functools
@functools.cache
def load():
    return [1]
def f(case):
    return len(load()) and load().pop()
"""
CACHED = """
import functools
@functools.cache
def load():
    with open("loads", "a") as log:
        log.write("x")
    return 5
def f(case):
    return load() + case
"""


def run(code, trials, cases=(0, 1), top="", **options):
    Path("code.py").write_text(code)
    text = f'program = "code.py:f"\nindicators = ["v"]\ntrials = {trials}\n{top}\n'
    return run_design(f"{text}[factors]\ncase = {list(cases)}", **options)


def values(finished):
    return [row["v"] for row in csv_rows(finished.path / "trials.csv")]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_count_never_depends_on_earlier_trials(jobs):
    assert values(run(SORTING, 5, jobs=jobs)) == ["44850"] * 10


@pytest.mark.parametrize(("code", "points"), [(A_LIST_FOR_EACH_POINT, 40), (CACHED_AND_CHANGED, 1)])
def test_dependence_is_noticed_wherever_the_state_lies(code, points):
    assert values(run(code, 3, range(points))) == ["1"] * 3 * points


def test_a_function_that_merely_caches_keeps_its_cache():
    assert values(run(CACHED, 2000)) == ["5", "6"] * 2000
    assert len(Path("loads").read_text()) < 100


COUNTING = "CALLS = []\ndef f(case):\n    CALLS.append(1)\n    return 1 + (len(CALLS) > 60)"


def test_a_dependence_that_shows_late_is_noticed_before_it_is_stored(monkeypatch):
    session = checked_session(monkeypatch, spare_seconds=1e9)
    assert [value for _ in range(5) for value in batch_values(session, 20)] == [1] * 100


def test_a_run_stops_if_a_stored_result_turns_out_to_be_wrong(monkeypatch):
    session = checked_session(monkeypatch, spare_seconds=-1e9)
    assert batch_values(session, 100)[-1] == 2
    monkeypatch.setattr(checked, "_SPARE_SECONDS", 1e9)
    with pytest.raises(RunError, match="depended on earlier trials"):
        batch_values(session, 1)


def checked_session(monkeypatch, spare_seconds):
    """A function that counts its calls, in this process, with the time for checks settled."""
    module = ModuleType("counting")
    exec(COUNTING, vars(module))
    design = design_of('indicators = ["v"]')
    shared = PerTrialSession(job_of(design), lambda *_: module.f(0), function_outputs(design))
    shared.own_modules = lambda: [module]
    state = ModuleState(shared)

    class Afresh(TrialByTrial):
        def run_trial(self, trial, outcome):
            calls, module.CALLS = module.CALLS, []
            result = self._runner.once(trial)
            module.CALLS = calls
            return result

    monkeypatch.setattr(checked, "_SPARE_SECONDS", spare_seconds)
    monkeypatch.setattr(checked, "_AFFORDABLE_SLOWDOWN", 0)
    return checked.CheckedSession(shared, state, Afresh(job_of(design), shared, state))


def batch_values(session, size):
    trials = np.arange(1, size + 1)
    outcome = blank_outcome(size, 1, print)
    session.run(
        batch_of([{}], np.zeros(size, np.int32), trials, trials.astype(np.uint64), {}), outcome
    )
    return outcome.values.tolist()


GENERATORS = """
import random
import numpy as np
PLAIN, NEW, OLD = random.Random(1), np.random.default_rng(1), np.random.RandomState(1)
draw = np.random.default_rng(1).random
def f(case):
    return [PLAIN.random, NEW.random, OLD.normal, draw][case]()
"""


def test_a_generator_in_a_global_gives_each_trial_its_own_numbers():
    shared = values(run(GENERATORS, 3, range(4), "seed = 1"))
    isolated = values(run(GENERATORS, 3, range(4), "seed = 1\ntimed = true"))
    assert len(set(shared)) == 12 and set(isolated) == set(shared)


def test_keep_state_lets_trials_depend_on_each_other():
    assert values(run(SORTING, 2, [0], "keep_state = true")) == ["44850", "0"]


def test_a_memory_error_costs_only_its_own_trial():
    code = (
        "import sys\ndef f(trial, case):\n    if trial == 2 or hasattr(sys, 'hoard'):\n"
        "        sys.hoard = True\n        raise MemoryError\n    return trial"
    )
    assert values(run(code, 4, [0])) == ["1", "", "3", "4"]
