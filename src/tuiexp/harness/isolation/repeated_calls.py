"""Timing the repeated call after a trial's first one, and recording both times."""

import time

from tuiexp.harness.batch import Batch
from tuiexp.harness.call_plan import REPEATED, Finding
from tuiexp.harness.isolation.trial import TrialResult, TrialRunner
from tuiexp.harness.measured import CPU, FIRST_CALL, LOOP_COUNT, REPEATED_CALL, WALL
from tuiexp.harness.session import Call
from tuiexp.harness.status import OK
from tuiexp.harness.stopwatch import page_faults

LOOP_SECONDS = 0.002
"""A short call is repeated until the calls together take about this long.

A new process is slower for its first millisecond, until the caches and branch predictor are warm.
"""
_SHORT = LOOP_SECONDS / 2
_MOST_GROWTH = 30
"""An untimed loop has at most this many times the calls of the one before it."""
_MOST_SINGLE_CALLS = 25
_MOST_LOOPS, _FEW_FAULTS = 4, 15
"""So many page faults add about 2% to a loop."""


def finding_of(trial: Batch) -> Finding:
    return trial.plan.findings.get(trial.point[0]) or Finding()


def record_times(
    runner: TrialRunner, trial: Batch, first: TrialResult, repeated: Call | None
) -> None:
    """Put both times into the first call's result, and set its clocks to the run's choice."""
    job = runner.job
    # A point that is added later may keep state although the run's first points didn't.
    repeats = trial.plan.calls == REPEATED and (job.calls or not finding_of(trial).keeps_state)
    own = first.cells[runner.columns[WALL]] if WALL in runner.columns else None
    wall = own if isinstance(own, float) else first.call.wall  # it may have timed itself
    runner.fill(first, FIRST_CALL, wall)
    runner.fill(first, LOOP_COUNT, repeated.loops if repeated else 1)
    if repeated:
        runner.fill(first, REPEATED_CALL, wall if repeated is first.call else repeated.wall)
    if repeats and repeated and repeated is not first.call:
        for name, seconds in ((WALL, repeated.wall), (CPU, repeated.cpu)):
            if name in runner.columns:
                first.cells[runner.columns[name]] = seconds


def repeated_call(
    runner: TrialRunner, trial: Batch, first: TrialResult, *, warm: bool
) -> Call | None:
    """The time of a repeated call; None if it is not known. `first` is the call just made.

    If that was `warm`, then it repeated the warm-up. A long one then serves as both calls.
    """
    job, session, finding, call = runner.job, runner.session, finding_of(trial), first.call
    if not job.timed or first.status != OK or finding.repeats == "fail":
        return None
    serves_both = warm and not finding.keeps_state
    unrepeated = call if serves_both else None
    if job.loops == 1 or not (most := session.most_loops()):
        return unrepeated
    if finding.repeats == "other results":
        most = 1
    if job.loops and most > 1:
        return session.time_loop(trial, job.loops)
    if serves_both and call.wall >= min(_SHORT, _MOST_GROWTH * session.longest_looped):
        return call
    if call.wall >= _SHORT:
        if not (job.warmup or job.calls == REPEATED):
            return None
        if not (second := _single_call(runner, trial)) or second.wall >= _SHORT:
            return second
        call = second
    looped = _in_loop(runner, trial, call, most) if most > 1 else _one_by_one(runner, trial)
    return unrepeated if serves_both and looped and looped.wall > session.longest_looped else looped


def _in_loop(runner: TrialRunner, trial: Batch, call: Call, most: int) -> Call | None:
    """The mean of a loop of calls. Untimed loops first find their number, and warm the process."""

    def fitting(known: Call) -> int:
        return min(max(int(LOOP_SECONDS / max(known.wall, 1e-9)), 2), most)

    pilot: Call | None = call
    while pilot:
        loops = min(fitting(pilot), _MOST_GROWTH * pilot.loops)
        pilot = runner.session.time_loop(trial, loops)
        if pilot and (loops == most or loops * pilot.wall >= _SHORT):
            return _steady_loop(runner, trial, fitting(pilot))
    return None


def _steady_loop(runner: TrialRunner, trial: Batch, loops: int) -> Call | None:
    """A loop in which the fork no longer copies its parent's pages, or else the last of a few.

    Python rewrites a function's bytecode after several calls, so a library goes on touching pages.
    """
    for _ in range(_MOST_LOOPS):
        before = page_faults()
        looped = runner.session.time_loop(trial, loops)
        if not looped or page_faults() - before <= _FEW_FAULTS:
            break
    return looped


def _one_by_one(runner: TrialRunner, trial: Batch) -> Call | None:
    """The median of calls that are timed singly, because each must be seeded or given an input."""
    calls: list[Call] = []
    end = time.monotonic() + LOOP_SECONDS
    while not calls or (len(calls) < _MOST_SINGLE_CALLS and time.monotonic() < end):
        if not (call := _single_call(runner, trial)):
            return None
        calls.append(call)
    return sorted(calls)[(len(calls) - 1) // 2]


def _single_call(runner: TrialRunner, trial: Batch) -> Call | None:
    result = runner.once(trial)
    return result.call if result.status == OK else None
