import sys
from pathlib import Path

import numpy as np
import pytest
from support import csv_rows, inspected, run_design

from tuiexp.harness.trace_buffer import MAX_POINTS, Points, TraceBuffer, thinned
from tuiexp.store.failures import read_failures
from tuiexp.store.traces import read_traces

FORMS = """
import math
import numpy as np

def generator(*items, result=None):
    yield from items
    return result

def f(form):
    return {
        "numbers": lambda: generator(9, 7.0, np.float32(8)),
        "array": lambda: np.array([9, 7, 8]),
        "pairs": lambda: generator((0, math.inf), (1, 9), (2, 7), (3, 8)),
        "dicts": lambda: ({"Cost": y, "step": x, "a": 1} for x, y in [(1, 9), (2, 7), (3, 8)]),
        "two arrays": lambda: (range(1, 4), [9, 7, 8]),
        "named arrays": lambda: {"step": [1, 2, 3], "cost": [9, 7, 8]},
        "list of pairs": lambda: [(1, 9), (2, 7), (3, 8)],
        "beside": lambda: {"cost": 7, "trace": [9, 7, 8]},
        "returned": lambda: generator(9, 7, 8, result={"cost": 7}),
        "falling": lambda: generator((2, 9), (1, 7)),
        "nan": lambda: generator(9, math.nan),
        "nothing": lambda: generator(),
        "scalar": lambda: 5,
        "uneven": lambda: ([1, 2], [9, 7, 8]),
        "misspelt": lambda: generator({"steps": 1, "cost": 9}),
    }[form]()
"""
ENDLESS = """
import itertools, time

def f(trial):
    for step in range(1, 20_001):
        yield step, trial * 100_000 - step
    time.sleep(60)
"""


def traced(program, rest="", trace='y = "cost"\nx = "step"', indicators='"cost"', trials=1):
    return f"{program}\nindicators = [{indicators}]\ntrials = {trials}\n{rest}\n[trace]\n{trace}"


def by_level(run):
    found = read_traces(run).by_trial()
    return {run.points[point][0]: points.tolist() for (point, _), points in found.items()}


def failures(run):
    return {run.points[one.point][0]: one.lines[0] for one in read_failures(run)}


def test_each_form_of_a_trace_gives_the_same_points_or_names_its_error():
    Path("code.py").write_text(FORMS)
    good = ["numbers", "array", "pairs", "dicts", "two arrays", "named arrays", "list of pairs"]
    own_result = ["beside", "returned"]
    bad = {
        "falling": "'step' fell from 2 to 1",
        "nan": "'cost' is nan",
        "nothing": "no value of 'cost'",
        "scalar": "no trace of 'cost'",
        "uneven": "3 values of 'cost' and 2 of 'step'",
        "misspelt": "gave no 'step'; it gave steps, cost",
    }
    factors = f"[factors]\nform = {[*good, *own_result, *bad]}"
    run = run_design(traced('program = "code.py:f"', factors, indicators='"cost", "step"'))
    assert by_level(run) == {form: [[1, 9], [2, 7], [3, 8]] for form in good + own_result}
    ends = {r["form"]: r["cost"] + r["step"] for r in csv_rows(run.path / "trials.csv")}
    assert [ends[form] for form in good + own_result] == ["83"] * 7 + ["73"] * 2
    said = failures(run)
    assert all(cause in said[form] for form, cause in bad.items()), said


@pytest.mark.parametrize(
    "keys",
    [
        "timeout = 0.5",
        "timeout = 0.5\ntimed = true\nwarmup = 0",
        "timeout = 0.5\ntimed = true\nwarmup = 0\nkeep_state = true",
    ],
)
def test_a_bounded_trace_with_its_last_point_outlives_a_timeout(keys):
    Path("code.py").write_text(ENDLESS)
    run = run_design(traced('program = "code.py:f"', keys))
    assert [row["status"] for row in csv_rows(run.path / "trials.csv")] == ["timeout"]
    found = read_traces(run)
    assert 300 < len(found) <= MAX_POINTS and (found.x + found.y == 100_000).all()
    assert (found.x[0], found.x[-1]) == (1, 20_000)


def test_a_numba_generator_is_traced_against_a_time_that_leaves_out_compiling():
    Path("code.py").write_text(
        "import numba\n@numba.njit\ndef f(n=3):\n    for i in range(n):\n        yield 9 - i"
    )
    text = traced('program = "code.py:f"', "timed = false", 'y = "cost"', '"cost", "wall_time"')
    run = run_design(text)
    (trial,), points = csv_rows(run.path / "trials.csv"), csv_rows(run.path / "traces.csv")
    assert [point["cost"] for point in points] == ["9", "8", "7"] and trial["cost"] == "7"
    assert 0 < float(points[-1]["elapsed_time"]) <= float(trial["wall_time"])


def test_a_command_that_never_flushes_is_traced_as_it_goes_and_through_a_timeout():
    Path("solve.py").write_text(
        "import os, time\nprint('o 9')\ntime.sleep(0.2)\nprint('\\x1b[1mo 7\\x1b[0m')\n"
        "os.write(1, b'o 1')\ntime.sleep(60)"
    )
    command = f'command = "{sys.executable} -I -S solve.py"'
    rest = "timeout = 1\nwarmup = 0\n[patterns]\ncost = '^o (\\d+)$'"
    run = run_design(traced(command, rest, 'y = "cost"'))
    found = read_traces(run)
    assert run.design.timing.timed and run.state().timeouts == 1 and found.y.tolist() == [9, 7]
    assert 0 < found.x[0] < found.x[1] and found.x[1] > 0.2


def test_the_ways_in_which_a_command_may_print_x_and_y():
    outputs = {
        "line": "best_cost=1\nstep=1 cost=9\ncost=7, step=2\n",
        "x first": "step=1\ncost=9\nstep = 2\nCost = 7",
        "y first": "cost=inf\nstep=0\ncost=9\nstep=1\ncost=7\nstep=2\n",
        "json": '{"step": 1, "cost": 9}\n{"cost":7,"step":2}\n',
        "no x": "cost=9\n",
        "no y": "done\n",
        "comma": "step=1 cost=1,234\n",
    }
    for name, text in outputs.items():
        Path(name).write_text(text)
    run = run_design(traced('command = "cat {out}"', f"[factors]\nout = {list(outputs)}"))
    assert by_level(run) == {name: [[1, 9], [2, 7]] for name in list(outputs)[:4]}
    assert [row["cost"] for row in csv_rows(run.path / "trials.csv")] == ["7"] * 4 + [""] * 3
    said = failures(run)
    assert "no step=VALUE" in said["no x"] and "no value of 'cost'" in said["no y"]
    assert "1,234" in said["comma"]


def test_tracing_changes_no_colouring_and_each_point_is_what_a_shorter_search_finds():
    text = """program = "coloring"
    indicators = ["colors", "steps", "checks", "best_step"]
    trials = 3
    seed = 1
    [factors]
    algorithm = ["greedy", "random", "dsatur", "tabu"]
    [fixed]
    n = 70
    patience = 20
    """
    plain = run_design(text + "moves = 2000")
    run = run_design(text + 'moves = 2000\n[trace]\ny = "colors"\nx = "steps"')
    rows = csv_rows(run.path / "trials.csv")
    assert rows == csv_rows(plain.path / "trials.csv")
    traces = read_traces(run).by_trial()
    ends = [[float(row["steps"]), float(row["colors"])] for row in rows]
    assert [points[-1].tolist() for points in traces.values()] == ends
    steps, colours = traces[3, 1][-2]
    shorter = csv_rows(run_design(f"{text}moves = {steps}").path / "trials.csv")
    assert len(traces[3, 1]) > 2 and float(shorter[3]["colors"]) == colours


@pytest.mark.parametrize(
    ("program", "trace", "message"),
    [
        ("coloring", 'x = "steps"', "Name the traced value"),
        ("coloring", 'y = "colours"', "Did you mean 'colors'?"),
        ("coloring", 'y = "colors"\nx = "colors"', "both x and y"),
        ("coloring", 'y = "colors"\nx = "n"', "'n' is used twice"),
        ("sorting", 'y = "wall_time"', "sorting reports no trace"),
    ],
)
def test_check_names_what_is_wrong(program, trace, message):
    text = traced(f'program = "{program}"', "[factors]\nn = [5]", trace, '"wall_time"')
    assert message in " ".join(map(str, inspected(text).problems))


@pytest.mark.parametrize("seed", range(6))
def test_thinning_keeps_the_best_value_and_nearly_when_each_target_was_reached(seed):
    rng = np.random.default_rng(seed)
    x = np.arange(seed % 2, 100_000.0)
    y = np.cumsum(rng.normal((-1, 0, 1)[seed % 3], 1, len(x)))
    buffer = TraceBuffer()
    for point in zip(x.tolist(), y.tolist(), strict=True):
        buffer.append(*point)
    for kept in map(np.column_stack, (buffer.take(), thinned(Points(x.tolist(), y.tolist())))):
        assert len(kept) <= MAX_POINTS and kept[-1].tolist() == [x[-1], y[-1]]
        assert (kept[:, 1] == y[np.searchsorted(x, kept[:, 0])]).all()
        for sign in (1, -1):
            best, kept_best = (np.maximum.accumulate(sign * v) for v in (y, kept[:, 1]))
            late = kept[np.searchsorted(kept_best, best), 0] / (x[np.searchsorted(best, best)] + 1)
            assert late.max() < 1.003


def test_every_improvement_of_a_long_search_is_kept():
    y = (np.arange(30_000) % 2 * 0.25 - np.arange(30_000) // 2).tolist()
    kept = thinned(Points(list(map(float, range(30_000))), y))
    assert {*kept.x} >= {*range(0, 30_000, 2)} and len(kept.x) < 15_005


def test_thinning_is_bounded_when_x_stands_still():
    kept = np.column_stack(thinned(Points([0.0] * 50_000, (-np.arange(50_000.0)).tolist())))
    assert kept.tolist() == [[0, 0], [0, -49_999]]
