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

from tuiexp.design.indicator import PEAK_MEMORY
from tuiexp.design.model import Design
from tuiexp.design.status import OK
from tuiexp.programs import processes
from tuiexp.programs.batch import STARTED, Batch, Meter, Outcome
from tuiexp.programs.exceeded import ExceededLimit
from tuiexp.programs.interface import Session
from tuiexp.programs.isolation import heap, memory
from tuiexp.programs.isolation.fork import Reply, run_in_fork
from tuiexp.programs.isolation.fork_safety import prefer_fork_safe_threads
from tuiexp.programs.isolation.module_state import ModuleState
from tuiexp.programs.isolation.preloading import Preload, Preloader
from tuiexp.programs.isolation.trial import TrialByTrial, TrialResult
from tuiexp.programs.processes import Died

_ATTEMPTS = 3
"""A trial fails once its process has been killed from outside this many times."""
_ALWAYS_WARMED_SECONDS = 0.005
_MAX_SECONDS_IN_FORK, _MAX_SECONDS_IN_TEMPLATE = 1.0, 10.0
"""The longest warm-up calls: a fork's is made for each trial, and the template's once."""
_PAGE_FAULT_SECONDS = 3e-6
_TYPICAL_PAGE_FAULTS = 100
_TOLERATED_SHARE = 0.01
"""A call is warmed up in its fork if copying the pages that it touches would add more than this."""


@dataclass(frozen=True)
class _Probe:
    """What a warm-up trial showed about its design point."""

    result: TrialResult
    restorable: bool
    """Whether it left no process running, and no change to the modules that can't be undone."""
    changes_state: bool
    has_threads: bool

    def repeatable(self, seconds: float) -> bool:
        """Whether the trial can be run again harmlessly, in less than this time."""
        return self.restorable and self.result.status == OK and self.result.call.seconds < seconds


@dataclass(frozen=True)
class _WarmUp:
    """A call to make in each of a point's forks, before the timed one."""

    trial: Batch
    changes_state: bool


class IsolatedSession(TrialByTrial):
    """Runs each trial of another session in a fresh fork."""

    forks_trials = True

    def __init__(self, design: Design, session: Session, state: ModuleState) -> None:
        super().__init__(design, session, state)
        self._watcher = None
        if design.has_limits:  # or else psutil needn't be loaded
            from tuiexp.programs.call_watch import CallWatch

            progress = self._runner.progress
            self._watcher = partial(CallWatch, design, started=lambda: int(progress[STARTED]))
        self._preloader = Preloader()
        self._warm_ups: dict[int, _WarmUp] = {}
        self._files: list[io.IOBase] = []
        prefer_fork_safe_threads()
        heap.fix_malloc_thresholds()
        self._prepare_to_fork()

    def run_trial(self, trial: Batch, outcome: Outcome) -> TrialResult:
        result: TrialResult = self._in_fork(partial(self._measure, trial))
        if self._runner.lacks(result, PEAK_MEMORY.name):
            growth = self._metered(trial, memory.ResidentGrowth())
            if growth is None:
                return self._unfinished(
                    "the call failed when it was repeated to measure its memory"
                )
            peak = memory.peak(growth, partial(self._metered, trial, memory.TracedPeak()))
            self._runner.fill(result, PEAK_MEMORY.name, peak)
        return result

    def warm_up(self, trial: Batch, outcome: Outcome) -> TrialResult:
        """Warm the libraries here, if that leaves nothing behind, and plan the forks' warm-up."""
        # A built-in is known to leave nothing. With a limit, a fork is cheaper to lose.
        warmed = not (self._design.function or self._design.has_limits)
        if warmed:
            result = self._run_here(trial, outcome)
            if result.status != OK:
                return result
        probe: _Probe | TrialResult = self._in_fork(partial(self._probe, trial))
        leaves_threads = isinstance(probe, _Probe) and probe.has_threads
        harmless = isinstance(probe, _Probe) and probe.repeatable(_MAX_SECONDS_IN_TEMPLATE)
        if harmless and not (warmed or leaves_threads):
            self._run_here(trial, outcome)
            warmed, probe = True, self._in_fork(partial(self._probe, trial))
        if isinstance(probe, TrialResult):
            return probe
        call = probe.result.call
        faults = _TYPICAL_PAGE_FAULTS if call.page_faults is None else call.page_faults
        worthwhile = max(_ALWAYS_WARMED_SECONDS, faults * _PAGE_FAULT_SECONDS / _TOLERATED_SHARE)
        needed = call.seconds < worthwhile or probe.has_threads or not warmed
        if needed and probe.repeatable(_MAX_SECONDS_IN_FORK):
            self._warm_ups[trial.point.item(0)] = _WarmUp(trial, probe.changes_state)
        return probe.result

    def _measure(self, trial: Batch) -> TrialResult | Preload:
        padding = heap.random_padding()
        if self._design.timing.timed:
            self._state.move_arrays()
        if warm_up := self._warm_ups.get(trial.point.item(0)):
            self._runner.once(warm_up.trial)
            if warm_up.changes_state:
                self._state.restore()
        single = self._runner.single(trial)

        def changed() -> bool:
            if warm_up and self._session.repeats_itself:
                return warm_up.changes_state  # which saves comparing what may be a large state
            return self._state.changed()

        result = self._preloader.imports() or self._runner.looped(trial, single, changed)
        del padding
        return result

    def _metered(self, trial: Batch, meter: Meter) -> int | None:
        """The meter's reading for one call in a fork of its own; None if the call fails."""

        def work() -> int | None:
            result = self._runner.once(replace(trial, meter=meter))
            return meter.reading if result.status == OK else None

        # The call is known to end in time, and tracing slows it.
        reading = self._in_fork(work, limited=False)
        return reading if isinstance(reading, int) else None

    def _probe(self, trial: Batch) -> _Probe | Preload:
        result = self._runner.once(trial)
        if request := self._preloader.imports():
            return request
        changes_state = self._state.changed()
        restorable = not processes.descendants() and (not changes_state or self._state.restore())
        return _Probe(result, restorable, changes_state, processes.thread_count() > 1)

    def _run_here(self, trial: Batch, outcome: Outcome) -> TrialResult:
        """Run a trial in the template, and undo its changes to the user's modules."""
        runner = copy.copy(self._runner)
        runner.report_to(outcome)
        result = runner.once(trial)
        self.needs_new_worker = not self._state.restore() or self._session.needs_new_worker
        self._prepare_to_fork()
        return result

    def _in_fork(self, work: Callable[[], object], *, limited: bool = True) -> Any:
        """What the work returns, or a `TrialResult` that says why it didn't."""

        def in_child(reply: Reply) -> object:
            self._preloader.watch_compiler(reply)
            try:
                return work()
            finally:
                processes.flush([*self._files, *processes.open_files()])

        kills = 0
        while True:
            self._runner.progress[STARTED] = 0
            with self._state.input_files_rewound():
                reply = run_in_fork(in_child, self._watcher if limited else None)
            if isinstance(reply, Preload):
                self._preload(reply)
            elif not isinstance(reply, Died | ExceededLimit):
                return reply
            else:
                processes.end_descendants()
                kills += 1
                retry = isinstance(reply, Died) and reply.killed_from_outside
                if not retry or kills == _ATTEMPTS:
                    return self._unfinished(reply)

    def _preload(self, request: Preload) -> None:
        self._preloader.load(request)
        if self._state.lacks_modules():
            with self._state.input_files_rewound():
                self._state = ModuleState(self._session)
        self._prepare_to_fork()

    def _prepare_to_fork(self) -> None:
        """Note what forks will inherit. After the first time, only new objects are looked at."""
        if self._design.timing.timed:
            gc.collect()
        self._preloader.take_stock()
        self._files += processes.open_files()
        processes.flush(self._files)
        heap.freeze()

    def _unfinished(self, cause: Died | ExceededLimit | str) -> TrialResult:
        def record(outcome: Outcome) -> None:
            if isinstance(cause, ExceededLimit):
                cause.record(self._design, outcome, 0)
            elif isinstance(cause, Died):
                outcome.fail(0, cause.message("the trial's process"))
            else:
                outcome.fail(0, cause)

        return self._runner.result_of(record)
