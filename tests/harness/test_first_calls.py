"""First and repeated calls. The tests rest on counts and on large ratios, never on speed."""

import statistics
from pathlib import Path

import pytest
from support import csv_rows, run_design

import tuiexp
from tuiexp.analysis.race_result import race_result
from tuiexp.comparison.gate import GateResult
from tuiexp.runner.launch import RunOptions, requeue_run
from tuiexp.runner.queue import run_queue

CODE = """
import functools, heapq, math, queue, random, re, time

DATA, HEAP = random.Random(1).sample(range(2000), 2000), list(range(2000))
SMALL, STACK, WORK = DATA[:40], [1], queue.Queue()
WORK.put(1)
PATTERN = "|".join(f"(?:w{k}[a-f]+x{k})" for k in range(150))
factorial = functools.cache(math.factorial)

def pure():
    return sorted(DATA)

def nothing():
    pass

def heap():
    heapq.heappush(HEAP, heapq.heappop(HEAP) + 2000)

def drawn():
    random.random()

def insertion():
    for end in range(1, len(SMALL)):
        while end and SMALL[end - 1] > SMALL[end]:
            SMALL[end - 1], SMALL[end], end = SMALL[end], SMALL[end - 1], end - 1

def sorted_in_c():
    DATA.sort()

def wrapped():
    factorial(3000)

@functools.cache
def slow_memo():
    time.sleep(0.05)

def exhausted():
    STACK.pop()

def blocked():
    WORK.get()

def regex():
    re.compile(PATTERN)

def small_regex():
    re.compile("(a|b)+c[0-9]*")
"""


def race(*names, keys="", trials=2, code=CODE):
    Path("f.py").write_text(code)
    rivals = "\n".join(f'{name} = "f.py:{name}"' for name in names)
    head = f'indicators = ["wall_time"]\ntrials = {trials}\n{keys}\n'
    run = run_design(f"{head}[factors.program]\n{rivals}")
    assert (run.state().status, run.state().failed) == ("finished", 0), run.state().message
    return run, csv_rows(run.path / "trials.csv")


def notes(run):
    return " ".join(race_result(run).answer.notes)


def median(rows, name, column):
    return statistics.median(float(row[column]) for row in rows if row["program"] == name)


def test_calls_that_change_state_or_draw_are_looped_like_any_other():
    run, rows = race("nothing", "heap", "drawn")
    assert all(row["wall_time"] == row["repeated_call_time"] for row in rows)
    assert all(float(row["loops"]) > 1 and float(row["first_call_time"]) > 0 for row in rows)
    assert "keeps state" not in notes(run) and "very first call" not in notes(run)


@pytest.mark.parametrize("name", ["insertion", "sorted_in_c", "wrapped", "slow_memo"])
def test_if_one_rival_then_does_less_work_all_are_timed_by_their_first_call(name):
    run, rows = race("pure", name, trials=3)
    assert all(row["wall_time"] == row["first_call_time"] for row in rows)
    assert median(rows, name, "repeated_call_time") < median(rows, name, "wall_time") / 2
    for said in (notes(run), " ".join(tuiexp.load(run.path).analyze("compare").notes)):
        assert f"{name} keeps state" in said and "Repeated calls: " in said


@pytest.mark.parametrize("name", ["exhausted", pytest.param("blocked", marks=pytest.mark.slow)])
def test_a_call_that_cannot_be_repeated_is_timed_once(name):
    _, rows = race("nothing", name)
    assert all(row["wall_time"] == row["first_call_time"] for row in rows)
    assert {row["program"] for row in rows if not row["repeated_call_time"]} == {name}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "name", "column"),
    [
        ('calls = "repeated"', "wrapped", "repeated_call_time"),
        ('calls = "first"', "heap", "first_call_time"),
        ("warmup = 0", "insertion", "first_call_time"),
    ],
)
def test_the_design_can_choose_the_call(keys, name, column):
    run, rows = race("pure", name, keys=keys)
    assert all(row["wall_time"] == row[column] for row in rows)
    assert ("First calls: " in notes(run)) == (name == "wrapped")


@pytest.mark.slow
def test_a_resumed_run_times_the_calls_that_it_began_with():
    run, _ = race("pure", "wrapped", trials=1)
    run_queue([requeue_run(run, 3)], RunOptions())
    rows = csv_rows(run.path / "trials.csv")
    assert len(rows) == 6 and all(row["wall_time"] == row["first_call_time"] for row in rows)


@pytest.mark.parametrize("name", ["regex", "small_regex"])
def test_a_librarys_cache_is_reported(name):
    run, _ = race("pure", name)
    assert f"The very first call of {name} took" in notes(run) and "--warmup 0" in notes(run)


CACHING = """
import functools, time

def plain():
    time.sleep(0.01)

@functools.cache
def slower_at_first():
    time.sleep(0.03)

SEEN = set()

def slower_always():
    time.sleep(0.02 if SEEN else 0.2)
    SEEN.add(1)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "keys", "result"),
    [
        ("slower_at_first", "", GateResult.UNDECIDED),
        ("slower_at_first", 'calls = "first"', GateResult.REGRESSION),
        ("slower_at_first", 'calls = "repeated"', GateResult.PASSED),
        ("slower_always", "", GateResult.REGRESSION),
    ],
)
def test_a_regression_check_asks_which_calls_count_if_they_conflict(name, keys, result):
    run, _ = race("plain", name, keys=keys, trials=12, code=CACHING)
    found = race_result(run, gate=True)
    assert found.gate == result
    assert ("calls=first" in found.answer.sentence) == (result == GateResult.UNDECIDED)
