"""A session in which every trial starts from the state that the modules had after import.

This process is a template: it has the libraries warm and the code compiled, and each trial runs in
a fork of it. docs/timing.md gives the reasons.
"""

import copy
import gc
import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from tuiexp.harness import processes
from tuiexp.harness.batch import STARTED, Batch, Meter, Outcome
from tuiexp.harness.call_plan import FINDING, Finding, Repeats
from tuiexp.harness.call_watch import CallWatch
from tuiexp.harness.exceeded import ExceededLimit
from tuiexp.harness.isolation import heap, memory
from tuiexp.harness.isolation.fork import Reply, run_in_fork
from tuiexp.harness.isolation.fork_safety import prefer_fork_safe_threads
from tuiexp.harness.isolation.later_calls import (
    LONGEST_TRACED,
    compare_later_calls,
    library_saves_lines,
    library_saves_time,
)
from tuiexp.harness.isolation.module_state import ModuleState
from tuiexp.harness.isolation.preloading import Preload, Preloader
from tuiexp.harness.isolation.repeated_calls import finding_of, record_times, repeated_call
from tuiexp.harness.isolation.trial import TrialByTrial, TrialResult
from tuiexp.harness.isolation.unseeded import UnseededWatch
from tuiexp.harness.job import Job, TrialLimits
from tuiexp.harness.measured import PEAK
from tuiexp.harness.processes import Died
from tuiexp.harness.session import Session
from tuiexp.harness.shared_blocks import SharedBlocks
from tuiexp.harness.status import OK

_ATTEMPTS = 3
"""A trial fails once its process has been killed from outside this many times."""
_ALWAYS_WARMED_SECONDS = 0.005
_MAX_SECONDS_IN_FORK, _MAX_SECONDS_IN_TEMPLATE = 1.0, 10.0
"""The longest warm-up calls: a fork's is made for each trial, and the template's once."""
_PAGE_FAULT_SECONDS = 3e-6
_TYPICAL_PAGE_FAULTS = 100
_TOLERATED_SHARE = 0.01
"""A call is warmed up in its fork if copying the pages that it touches would add more than this."""
_HANG_SECONDS, _HANG_FACTOR = 2, 10
"""A later call hangs if it takes these seconds more than this many times the first call."""


@dataclass(frozen=True)
class _Probe:
    """What a warm-up trial showed about its design point."""

    result: TrialResult
    restorable: bool
    """Whether it left no process running, and no change to the modules that can't be undone."""
    changes_state: bool
    has_threads: bool
    repeatable_call: bool
    """Whether the session ever repeats a call."""
    written_arrays: set[int]

    def harmless(self, seconds: float) -> bool:
        """Whether the trial can be run again harmlessly, in less than this time."""
        return self.restorable and self.result.status == OK and self.result.call.wall < seconds


@dataclass(frozen=True)
class _WarmUp:
    """A call to make in each of a point's forks, before the timed one."""

    trial: Batch
    changes_state: bool


class IsolatedSession(TrialByTrial):
    """Runs each trial of another session in a fresh fork."""

    forks_trials = True

    def __init__(self, job: Job, session: Session, state: ModuleState) -> None:
        super().__init__(job, session, state)
        self._preloader = Preloader()
        self._warm_ups: dict[int, _WarmUp] = {}
        self._probed: set[int] = set()
        """The points whose writes to arrays are known. Their `id`s are in `_written_arrays`."""
        self._written_arrays: set[int] = set()
        self._files: list[io.IOBase] = []
        self._blocks = SharedBlocks() if job.limits else None
        self._unseeded = UnseededWatch(
            self._runner, partial(self._in_fork, limits=replace(job.limits, timeout=_HANG_SECONDS))
        )
        prefer_fork_safe_threads()
        heap.fix_malloc_thresholds()
        self._prepare_to_fork()

    def run_trial(self, trial: Batch, outcome: Outcome) -> TrialResult:
        result: TrialResult = self._in_fork(partial(self._measure, trial), self._limits(trial))
        if self._job.users_code and not self._job.exact:
            self._unseeded.check(trial, result)
        if self._runner.lacks(result, PEAK):
            growth = self._metered(trial, memory.ResidentGrowth(self._runner.memory))
            if growth is None:
                return self._unfinished(
                    "the call failed when it was repeated to measure its memory"
                )
            peak = memory.peak(growth, partial(self._metered, trial, memory.TracedPeak()))
            self._runner.fill(result, PEAK, peak)
        return result

    def warm_up(self, trial: Batch, outcome: Outcome) -> TrialResult:
        """Warm the libraries here, if that leaves nothing behind, and plan the forks' warm-up."""
        # A built-in is known to leave nothing. With a limit, a fork is cheaper to lose.
        warmed = not (self._job.users_code or self._limits(trial))
        if warmed:
            result = self._run_here(trial, outcome)
            if result.status != OK:
                return result
        probe: _Probe | TrialResult = self._in_fork(
            partial(self._probe, trial), self._limits(trial)
        )
        if isinstance(probe, TrialResult):
            return probe
        cold, finds = probe.result.call, self._job.timed and self._job.users_code
        cached, finds = False, finds and self._session.may_time_first_calls
        if probe.harmless(_MAX_SECONDS_IN_TEMPLATE) and not (warmed or probe.has_threads):
            if finds and cold.wall < LONGEST_TRACED:
                count = partial(library_saves_lines, self._runner, self._state, trial)
                cached = self._in_fork(count, TrialLimits(_HANG_SECONDS)) is True
            self._run_here(trial, outcome)
            warmed, probe = True, self._in_fork(partial(self._probe, trial), self._limits(trial))
        if isinstance(probe, TrialResult):
            return probe
        result, call = probe.result, probe.result.call
        self._written_arrays |= probe.written_arrays
        self._probed.add(trial.point[0])
        faults = _TYPICAL_PAGE_FAULTS if call.page_faults is None else call.page_faults
        worthwhile = max(_ALWAYS_WARMED_SECONDS, faults * _PAGE_FAULT_SECONDS / _TOLERATED_SHARE)
        needed = call.wall < worthwhile or probe.has_threads or not warmed
        if needed and probe.harmless(_MAX_SECONDS_IN_FORK):
            self._warm_ups[trial.point[0]] = _WarmUp(trial, probe.changes_state)
        if finds and result.status == OK:
            cached = cached or library_saves_time(cold, call)
            finding = Finding(
                call.wall,
                self._later_calls(trial, probe, warm=warmed),
                warmable=probe.restorable or call.wall >= _MAX_SECONDS_IN_FORK,
                very_first_seconds=cold.wall if cached else 0.0,
            )
            outcome.report(FINDING, (trial.point[0], finding))
        return result

    def _limits(self, trial: Batch) -> TrialLimits:
        return self._job.limits.capped(trial.caps.get(trial.point[0]), self._job.indicators)

    def _later_calls(self, trial: Batch, probe: _Probe, *, warm: bool) -> Repeats:
        if not (probe.changes_state and probe.repeatable_call) or self._job.loops == 1:
            return "alike"
        first = probe.result.call
        limits = replace(
            self._job.limits, timeout=_HANG_SECONDS + _HANG_FACTOR * first.wall, cpu_limit=None
        )

        def afresh(work: Callable[[], Repeats]) -> Repeats:
            found: Repeats | TrialResult = self._in_fork(work, limits)
            return "fail" if isinstance(found, TrialResult) else found

        return compare_later_calls(self._runner, self._state, trial, first, afresh, warm=warm)

    def _measure(self, trial: Batch) -> TrialResult | Preload:
        padding, runner = heap.random_padding(), self._runner
        if self._job.timed and trial.point[0] in self._probed:
            self._state.arrays.move(self._written_arrays)
        warm_up = self._warm_ups.get(trial.point[0])
        skipped = bool(warm_up and trial.plan.cold)
        if warm_up and not skipped:
            runner.once(warm_up.trial)
            if warm_up.changes_state:
                self._state.restore()
        result = runner.first_call(trial)
        if request := self._preloader.imports():
            return request
        warm = self._job.warmup and finding_of(trial).warmable and not skipped
        record_times(runner, trial, result, repeated_call(runner, trial, result, warm=warm))
        del padding
        return result

    def _metered(self, trial: Batch, meter: Meter) -> int | None:
        """The meter's reading for one call in a fork of its own; None if the call fails."""

        def work() -> int | None:
            result = self._runner.once(replace(trial, meter=meter))
            return meter.reading if result.status == OK else None

        # The call is known to end in time, and tracing slows it.
        reading = self._in_fork(work, TrialLimits())
        return reading if isinstance(reading, int) else None

    def _probe(self, trial: Batch) -> _Probe | Preload:
        result = self._runner.once(trial)
        if request := self._preloader.imports():
            return request
        changes_state, has_threads = self._state.changed(), processes.thread_count() > 1
        repeatable_call = result.status == OK and self._session.most_loops() > 0
        written = self._state.arrays.written() if changes_state else set()
        restorable = not processes.descendants() and (not changes_state or self._state.restore())
        return _Probe(result, restorable, changes_state, has_threads, repeatable_call, written)

    def _run_here(self, trial: Batch, outcome: Outcome) -> TrialResult:
        """Run a trial in the template, and undo its changes to the user's modules."""
        runner = copy.copy(self._runner)
        runner.report_to(outcome)
        result = runner.once(trial)
        self.needs_new_worker = not self._state.restore() or self._session.needs_new_worker
        self._prepare_to_fork()
        return result

    def _in_fork(self, work: Callable[[], object], limits: TrialLimits) -> Any:
        """What the work returns, or a `TrialResult` that says why it didn't."""

        def in_child(reply: Reply) -> object:
            self._preloader.watch_compiler(reply)
            try:
                return work()
            finally:
                processes.flush([*self._files, *processes.open_files()])

        kills, progress = 0, self._runner.progress
        watcher = partial(CallWatch, limits, started=lambda: progress[STARTED]) if limits else None
        while True:
            progress[STARTED] = 0
            with self._state.input_files_rewound():
                reply = run_in_fork(in_child, watcher, self._blocks)
            self._runner.memory.end()
            if isinstance(reply, Preload):
                self._preload(reply)
            elif not isinstance(reply, Died | ExceededLimit):
                return reply
            else:
                kills += 1
                retry = isinstance(reply, Died) and reply.killed_from_outside
                if not retry or kills == _ATTEMPTS:
                    return self._unfinished(reply)

    def _preload(self, request: Preload) -> None:
        self._preloader.load(request)
        self._session.reseeded()  # which finds the new modules' generators
        if self._state.lacks_modules():
            with self._state.input_files_rewound():
                self._state.discard()
                self._state = ModuleState(self._session)
        self._prepare_to_fork()

    def _prepare_to_fork(self) -> None:
        """Note what forks will inherit. After the first time, only new objects are looked at."""
        if self._job.timed:
            gc.collect()
        self._preloader.take_stock()
        self._files += processes.open_files()
        processes.flush(self._files)
        heap.freeze()

    def _unfinished(self, cause: Died | ExceededLimit | str) -> TrialResult:
        def record(outcome: Outcome) -> None:
            if isinstance(cause, ExceededLimit):
                cause.record(self._job.indicators, outcome, 0)
            elif isinstance(cause, Died):
                outcome.fail(0, cause.message("the trial's process"))
            else:
                outcome.fail(0, cause)

        return self._runner.result_of(record)
