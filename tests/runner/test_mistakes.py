"""Mistakes in the user's code, and above all in compiled code, told at the user's line."""

from pathlib import Path

import pytest
from support import run_design, tuiexp, wait_for

from tuiexp.analysis.live.failures import brief_message, first_mistake
from tuiexp.api.running import stop_run
from tuiexp.harness.tracebacks import describe_crash, users_frame
from tuiexp.runner.workers import long_trials
from tuiexp.runner.workers.long_trials import LongTrials
from tuiexp.store.folder import Run

HEADER = "import numpy as np\nfrom numba import njit, prange\n"
DESIGN = """
program = "f.py:trial"
indicators = ["value"]
trials = 30
factors.n = [10, 100]
"""
ONE_TOO_FAR = """
@njit(cache=True)
def trial(n):
    counts = np.ones(n)
    return counts[n] > 0 if n >= {size} else False
"""


def mistake_in(code, design=DESIGN):
    Path("f.py").write_text(HEADER + code)
    run = run_design(design, jobs=1)
    return run.state(), brief_message(first_mistake(run, run.state()))


@pytest.mark.slow
def test_a_typing_error_gives_the_line_and_the_deepest_reason():
    Path("f.py").write_text(HEADER + "@njit\ndef trial(n):\n    seen = {0: 1}\n    seen['a'] = n")
    Path("d.toml").write_text(DESIGN)
    printed = tuiexp("run", "d.toml", "--out", "r").stderr
    assert "f.py:6: numba can't compile trial: cannot safely cast unicode_type to int64" in printed
    assert ">   6      seen['a'] = n" in printed and "candidate" not in printed
    assert "candidate implementations" in tuiexp("status", "r").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("1 / (n // 100)", "ZeroDivisionError: division by zero"),
        ("{k: 1.0 for k in range(50, 200)}[n]", "KeyError"),
    ],
)
def test_an_exception_in_compiled_code_fails_its_trials_and_names_its_line(body, cause):
    code = f"@njit\ndef share(n):\n    return {body}\n@njit\ndef trial(n):\n    return share(n)"
    state, told = mistake_in(code)
    assert (state.status, state.failed, state.done) == ("finished", 30, 60)
    assert told.startswith(f"f.py:5, in share: {cause}") and ", with n = 10\n" in told


@pytest.mark.slow
def test_an_index_out_of_bounds_stops_the_run_and_leaves_no_result_to_reuse():
    state, told = mistake_in(ONE_TOO_FAR.format(size=0))
    assert (state.status, state.done) == ("failed", 0) and not [*Path().rglob("trials.csv")]
    first = "f.py:7, in trial: IndexError: index 10 is out of bounds for size 10, with n = 10"
    assert told.splitlines()[0] == first and "NUMBA_BOUNDSCHECK=1" in told


@pytest.mark.slow
def test_a_parallel_loop_is_checked_too():
    loop = "    for i in prange(n):\n        a[i + 1] = i\n    return a.sum()"
    _, told = mistake_in(
        f"@njit(parallel=True)\ndef trial(n):\n    a = np.zeros(n + 9)[:n]\n{loop}"
    )
    assert told.startswith("f.py:7, in trial: IndexError: index 10 is out of bounds")


@pytest.mark.slow
def test_replay_checks_bounds_although_unchecked_code_is_in_the_cache():
    Path("f.py").write_text(HEADER + ONE_TOO_FAR.format(size=100))
    run = run_design(DESIGN, jobs=1)
    replayed = tuiexp("replay", run.path, "--at", "n=100")
    assert replayed.returncode == 1 and "index 100 is out of bounds" in replayed.stderr


@pytest.mark.slow
def test_a_crash_at_a_larger_size_is_traced_to_its_index():
    code = "@njit\ndef trial(n):\n    a = np.ones(n)\n    return a[(n - 10) * 10**12]"
    state, told = mistake_in(code, DESIGN.replace('["value"]', '["wall_time", "value"]'))
    assert state.status == "failed"
    assert told.startswith("f.py:6, in trial: IndexError: index 90000000000000 is out of bounds")


@pytest.mark.slow
def test_a_race_ends_when_a_rival_cannot_be_compiled():
    code = "def double(x):\n    return 2 * x\n@njit\ndef bad(values):\n    return double(values)\n"
    Path("f.py").write_text(HEADER + code + "@njit\ndef good(values):\n    return 2 * values")
    ended = tuiexp("race", "f.py:good", "f.py:bad", "--make-input", "array", "--set", "n=10")
    assert "f.py:7: numba can't compile bad: Untyped global name 'double'" in ended.stderr
    assert ended.returncode == 1 and "Undecided" not in ended.stdout


def test_a_crash_keeps_only_the_users_frames():
    own = long_trials.__file__.replace("runner/workers", "harness")
    dump = (
        "warning\nFatal Python error: Segmentation fault\n\nThread 0x1 (most recent call first):\n"
        '  File "/other.py", line 1 in wait\n\nCurrent thread 0x2 (most recent call first):\n'
        '  File "/x/site-packages/lib.py", line 9 in call\n  File "/f.py", line 3 in trial\n'
        f'  File "{own}", line 1 in run\n\nExtension modules: numpy'
    )
    lines = describe_crash(dump).splitlines()
    assert lines == ["warning", "/f.py:3 in trial: ", "/x/site-packages/lib.py:9 in call: "]
    assert users_frame("\n".join(lines))[:3] == ("/f.py", 3, "trial")


def test_a_line_that_has_been_edited_since_is_shown_as_it_was():
    Path("f.py").write_text("def trial():\n    return 1\n")
    told = brief_message(f"ValueError\n{Path('f.py').resolve()}:2 in trial: return int('x')")
    assert told == "f.py:2, in trial: ValueError\n>   2  return int('x')"


def test_a_trial_is_overdue_only_beside_much_shorter_ones():
    trials = LongTrials()
    trials.report((0, 1), 10.0)
    assert not trials.overdue()  # there is nothing to compare it with
    trials.report((1, 1), 100.0)
    assert not trials.overdue()
    trials.report((1, 1), 201.0)
    assert trials.overdue() == (1, 1)
    trials.report(None, 0)
    assert not trials.overdue()


@pytest.mark.slow
def test_an_endless_trial_is_named_and_no_end_is_promised():
    Path("f.py").write_text(
        "def trial(n, trial):\n    while (n, trial) == (100, 9): pass\n    return 1"
    )
    Path("d.toml").write_text(DESIGN)
    tuiexp("run", "d.toml", "--out", "r", "--detach")
    run = Run(Path("r"))
    try:
        wait_for(lambda: "far longer" in run.state().message and run.state().seconds_left < 0)
        assert run.state().message.startswith("trial 9 at n = 100 has run far longer")
    finally:
        stop_run(run)
