"""A session whose trials share this process: by request, or because it can't be forked."""

from collections.abc import Callable
from dataclasses import replace

from tuiexp.harness.batch import Batch, Outcome
from tuiexp.harness.call_plan import FINDING, Finding, Repeats
from tuiexp.harness.isolation import heap, memory
from tuiexp.harness.isolation.later_calls import compare_later_calls
from tuiexp.harness.isolation.module_state import ModuleState
from tuiexp.harness.isolation.repeated_calls import record_times, repeated_call
from tuiexp.harness.isolation.trial import TrialByTrial, TrialResult
from tuiexp.harness.job import Job
from tuiexp.harness.measured import PEAK
from tuiexp.harness.processes import reset_peak_resident_size
from tuiexp.harness.session import Call, Session
from tuiexp.harness.status import OK


class InPlaceSession(TrialByTrial):
    """Unless the job keeps state, the modules are restored around each trial.

    Where they can't be, the session asks for a new worker.
    """

    def __init__(self, job: Job, session: Session, state: ModuleState) -> None:
        super().__init__(job, session, state)
        if not job.keep_state:
            heap.fix_malloc_thresholds()
            heap.freeze()

    def run_trial(self, trial: Batch, outcome: Outcome) -> TrialResult:
        runner, job = self._runner, self._job
        runner.report_to(outcome)
        meter = memory.ResidentGrowth(runner.memory) if PEAK in runner.columns else None
        if meter:
            heap.release_free_memory()
        reset_peak_resident_size()
        result = runner.first_call(replace(trial, meter=meter))
        # Further calls would change the counts that later trials report.
        if job.keep_state and self._session.counts and not job.loops and self._state.changed():
            repeated: Call | None = result.call
        else:
            repeated = repeated_call(runner, trial, result, warm=job.warmup or job.keep_state)
        record_times(runner, trial, result, repeated)
        if meter and runner.lacks(result, PEAK):
            runner.fill(result, PEAK, memory.peak(meter.reading, lambda: self._traced(trial)))
        self._restore()
        return result

    def warm_up(self, trial: Batch, outcome: Outcome) -> TrialResult:
        self._runner.report_to(outcome)
        result = self._runner.once(trial)
        if self._job.keep_state:  # a call that only uses what the warm-up left may be looped
            self._state = ModuleState(self._session)
        if self._job.timed and self._job.users_code and result.status == OK:
            outcome.report(FINDING, (trial.point[0], self._finding(trial, result.call)))
        self._restore()
        return result

    def can_start_afresh(self) -> bool:
        return self._state.restore()

    def _restore(self) -> None:
        unrestored = not (self._job.keep_state or self._state.restore())
        self.needs_new_worker = unrestored or self._session.needs_new_worker

    def _finding(self, trial: Batch, first: Call) -> Finding:
        def afresh(work: Callable[[], Repeats]) -> Repeats:
            # Without a second first call to compare, it must be taken to keep state.
            return work() if self._state.restore() else "less work"

        if not (self._state.changed() and self._session.most_loops()):
            return Finding(first.wall)
        repeats = compare_later_calls(self._runner, self._state, trial, first, afresh, warm=True)
        return Finding(first.wall, repeats)

    def _traced(self, trial: Batch) -> int | None:
        repeatable = not self._state.changed() if self._job.keep_state else self._state.restore()
        if not repeatable:
            return None
        meter = memory.TracedPeak()
        result = self._runner.once(replace(trial, meter=meter))
        return meter.reading if result.status == OK else None
