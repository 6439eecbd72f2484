"""Observing whether a function's later calls do the work of its first, if it changes its modules.

Lines executed show that at any size. Work that is done in C shows only in the time.
"""

import os
import sys
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from types import FrameType
from typing import Any

from tuiexp.harness.batch import Batch, Meter
from tuiexp.harness.call_plan import CallPlan, Repeats
from tuiexp.harness.isolation.module_state import ModuleState
from tuiexp.harness.isolation.repeated_calls import repeated_call
from tuiexp.harness.isolation.trial import TrialRunner
from tuiexp.harness.libraries import file_of
from tuiexp.harness.session import Call
from tuiexp.harness.status import OK

_HARNESS = os.path.dirname(os.path.dirname(__file__))
_FEWER_LINES, _LESS_TIME = 0.75, 0.5
"""A later call does clearly less work if it needs under this share of the first call's."""
LONGEST_TRACED = 0.005
"""Counting lines makes a call about 20 times slower. A longer one is judged by its time alone."""
_FEWEST_PAIRS, _MOST_PAIRS, _PAIRS_SECONDS = 3, 9, 0.1
_CLOCK_NOISE, _COLD_START, _COLD_PAGE = 3e-7, 2e-4, 5e-6
_LIBRARY_FACTOR, _FEW_LINES = 20, 200
"""A library's cache or set-up is reported if the very first call did this many times the work."""

Afresh = Callable[[Callable[[], Repeats]], Repeats]
"""Does some work from the state after import, and gives "fail" if that crashes or hangs."""


def compare_later_calls(
    runner: TrialRunner,
    state: ModuleState,
    trial: Batch,
    first: Call,
    afresh: Afresh,
    *,
    warm: bool,
) -> Repeats:
    """How later calls compare with the `first`. `warm` is whether the libraries are warm."""
    short = first.wall < LONGEST_TRACED
    if short:
        # A cold library does work of its own on first use.
        files = None if warm else set(map(file_of, runner.session.own_modules()))
        if (found := afresh(partial(_by_lines, runner, trial, files))) != "alike":
            return found
    return afresh(partial(_by_time, runner, state, trial, _FEWEST_PAIRS if short else 1))


def library_saves_lines(runner: TrialRunner, state: ModuleState, trial: Batch) -> bool:
    """In a fork with cold libraries: whether a call from the same state then needs far fewer."""
    counted = replace(trial, meter=(counter := _LineCounter(None)))
    runner.once(counted)
    lines = counter.reading
    state.restore()
    return (
        runner.once(counted).status == OK and lines > _LIBRARY_FACTOR * counter.reading + _FEW_LINES
    )


def library_saves_time(cold: Call, warm: Call) -> bool:
    """Whether the call that found the libraries cold took far longer than cold pages explain."""
    return min(cold.wall, cold.cpu) - _cold_seconds(cold) > _LIBRARY_FACTOR * warm.wall


class _LineCounter(Meter):
    """The lines that a call executes: in these files, or in any but the harness's."""

    def __init__(self, files: Collection[str] | None) -> None:
        self._files = files

    def start(self) -> None:
        self.reading, self._earlier = 0, sys.gettrace()
        sys.settrace(self._enter)

    def stop(self) -> None:
        sys.settrace(self._earlier)

    def _enter(self, frame: FrameType, *_: object) -> Any:
        file = frame.f_code.co_filename
        counted = not file.startswith(_HARNESS) if self._files is None else file in self._files
        return self._count if counted else None

    def _count(self, _: FrameType, event: str, __: object) -> Any:
        self.reading += event == "line"
        return self._count


def _by_lines(runner: TrialRunner, trial: Batch, files: Collection[str] | None) -> Repeats:
    """Compare the first call with the second, and with one after the loop that a trial makes."""
    counter, trial = _LineCounter(files), replace(trial, plan=CallPlan())
    counted = replace(trial, meter=counter)
    first, lines = runner.once(counted), counter.reading
    for last in (False, True):
        if last and not repeated_call(runner, trial, runner.once(trial), warm=True):
            return "fail"
        if (later := runner.once(counted)).status != OK:
            return "fail"
        if repr(runner.counts(later)) != repr(runner.counts(first)):
            return "other results"
        if counter.reading < _FEWER_LINES * lines:
            return "less work"
    return "alike"


def _by_time(runner: TrialRunner, state: ModuleState, trial: Batch, fewest: int) -> Repeats:
    """Compare the quickest of some first calls with the quickest of the second calls."""
    firsts, seconds, end = list[Call](), list[Call](), time.monotonic() + _PAIRS_SECONDS
    while True:
        first = runner.once(trial)
        ModuleState(runner.session)  # it empties the processor's caches, as restoring does
        if (second := runner.once(trial)).status != OK:
            return "fail"
        firsts.append(first.call)
        seconds.append(second.call)
        enough = len(firsts) == _MOST_PAIRS or (len(firsts) >= fewest and time.monotonic() > end)
        if enough or not state.restore():
            break
    before, after = min(firsts), min(seconds)
    if len(firsts) > 1:
        return "less work" if after.wall < _LESS_TIME * before.wall - _CLOCK_NOISE else "alike"
    # One pair may have waited for a processor, which the CPU time leaves out.
    less_cpu = after.cpu < _LESS_TIME * (before.cpu - _cold_seconds(before))
    less_waiting = after.wall < _LESS_TIME**3 * (before.wall - LONGEST_TRACED)
    return "less work" if less_cpu or less_waiting else "alike"


def _cold_seconds(call: Call) -> float:
    """The most that a new process adds to its first call."""
    return _COLD_START + _COLD_PAGE * (call.page_faults or 0)
