"""Deciding from the warm-up whether a run times its functions' first or repeated calls."""

import random
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from tuiexp.design.indicator import CALL_TIMES
from tuiexp.design.points import describe_point
from tuiexp.design.revisions.revision import WORKING_TREE
from tuiexp.design.strategy import strategy_of
from tuiexp.harness.call_plan import FINDING, FIRST, REPEATED, CallPlan, Finding
from tuiexp.options import as_flag
from tuiexp.runner.control import RunControl
from tuiexp.runner.workers.pool import Pool
from tuiexp.runner.workers.task import Task, TaskResult
from tuiexp.store.call_record import CALLS
from tuiexp.store.folder import Run
from tuiexp.text import label, listing, quantity

_TICK = 0.1
_MOST_POINTS, _MOST_CALL_SECONDS = 1000, 3.0
"""Past these, the other points are warmed up only when their trials come, so that results stream.

For calls that long, the first and the repeated one differ only if the function keeps state.
"""


class CallTiming:
    """Gathers the findings of the warm-up, and keeps the pool's plan and the run's record true."""

    def __init__(self, run: Run, pool: Pool, record: Callable[..., None]) -> None:
        """`record` takes entries for environment.toml, and `notes` by their subjects."""
        self._run, self._pool, self._record = run, pool, record
        self._findings: dict[int, Finding] = {}
        self._recorded: dict[str, Any] = run.environment().get(CALLS, {})

    def settle(self, control: RunControl) -> None:
        """Make the plan. A resumed run keeps its own."""
        if not self._recorded:
            timing = self._run.design.timing
            if timing.warmup and not self._warm_up(control):
                return
            # Without a warm-up, nothing shows that repeating a call is safe.
            unsure = timing.loops == 1 or not (timing.warmup or timing.loops or timing.keep_state)
            first = unsure or any(one.keeps_state for one in self._findings.values())
            calls = timing.calls or (FIRST if first else REPEATED)
            cold = calls == FIRST and not all(one.warmable for one in self._findings.values())
            self._recorded = {"timed": calls, "cold": cold}
        self._publish()
        if self._findings and self._recorded.get("keeping_state"):
            self._show_repeated_calls()

    def note(self, result: TaskResult) -> None:
        found = dict(value for kind, value in result.facts if kind == FINDING)
        if found.keys() - self._findings.keys():
            self._findings = found | self._findings
            if self._recorded:
                self._publish()

    def _warm_up(self, control: RunControl) -> bool:
        """Warm up the first points. False if the run was stopped meanwhile."""
        run, pool = self._run, self._pool
        waiting = list(range(len(run.points)))
        if strategy_of(run.design).follows_history:  # the commits between may never be built
            ends = run.points[0][0], run.points[-1][0]
            waiting = [point for point in waiting if run.points[point][0] in ends]
        waiting = random.Random(0).sample(waiting, min(len(waiting), _MOST_POINTS))
        spent, last = 0.0, time.monotonic()
        while pool.pending or (waiting and spent < _MOST_CALL_SECONDS):
            if control.stopping():
                return False
            control.update(message=pool.note or "starting")
            if waiting and spent < _MOST_CALL_SECONDS and pool.pending < max(pool.workers, 1):
                pool.submit(Task.of(waiting.pop(), 0))
            elif result := pool.collect(_TICK):
                seconds = [value[1].seconds for kind, value in result.facts if kind == FINDING]
                last, since = time.monotonic(), last
                spent += sum(seconds) if seconds or result.cold else last - since
        return True

    def _publish(self) -> None:
        recorded, findings = self._recorded, self._findings
        self._pool.plan = CallPlan(recorded["timed"], recorded["cold"], findings)
        keeping = self._names(point for point, one in findings.items() if one.keeps_state)
        if keeping := list(dict.fromkeys([*recorded.get("keeping_state", ()), *keeping])):
            recorded["keeping_state"] = keeping
        notes = {"state": self._state_note(keeping), "libraries": self._library_note()}
        self._record({CALLS: recorded}, notes)

    def _show_repeated_calls(self) -> None:
        """Unless the design chose its calls, the other time is shown and checked as well."""
        run, name = self._run, CALL_TIMES[1].name
        timed = all(one.repeats != "fail" for one in self._findings.values())
        if timed and name in run.indicators and not run.design.timing.calls:
            run.indicators[name] = replace(run.indicators[name], automatic=False)
            run.write_indicators()

    def _state_note(self, keeping: list[str]) -> str:
        if not keeping:
            return ""
        note = (
            f"{listing(keeping, 3)} {'keeps' if len(keeping) == 1 else 'keep'} state between calls"
        )
        if self._recorded["timed"] == FIRST:
            cold = " in a process that is not warmed up" * self._recorded["cold"]
            return f"{note}, so every time here is that of a first call{cold}."
        if self._run.design.timing.calls:
            return f"{note}, so a repeated call is not the same work as the first."
        return (
            f"{note}. That showed late in the run, so only those times are of first calls. To time "
            f"all alike, use {as_flag('set', 'calls=first')}."
        )

    def _library_note(self) -> str:
        cached: Mapping[int, Finding] = {
            point: one for point, one in self._findings.items() if one.very_first_seconds
        }
        if not cached:
            return ""
        point = max(cached, key=lambda one: cached[one].very_first_seconds / cached[one].seconds)
        took = cached[point].very_first_seconds
        return (
            f"The very first call of {self._names([point])[0]} took {quantity(took, 's', took)}, "
            "far longer than the timed ones. A library's cache or set-up does that work only "
            f"once. To time that call, use {as_flag('warmup', '0')}."
        )

    def _names(self, points: Iterable[int]) -> list[str]:
        """The rivals at these points, or else the points themselves."""
        design, levels = self._run.design, (self._run.points[point] for point in sorted(points))
        if design.rivals and design.has_rivals:
            column = design.factor_names.index(design.rivals)
            names = (label(one[column]) for one in levels)
            return ["the working tree" if name == WORKING_TREE else name for name in names]
        function = design.program.name or "the function"
        return [
            f"{function} at {describe_point(design, one)}" if one else function for one in levels
        ]
