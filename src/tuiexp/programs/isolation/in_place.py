"""A session whose trials share this process: by request, or because it can't be forked."""

from dataclasses import replace

from tuiexp.design.indicator import PEAK_MEMORY
from tuiexp.design.model import Design
from tuiexp.design.status import OK
from tuiexp.programs.batch import Batch, Outcome
from tuiexp.programs.interface import Session
from tuiexp.programs.isolation import heap, memory
from tuiexp.programs.isolation.module_state import ModuleState
from tuiexp.programs.isolation.trial import TrialByTrial, TrialResult
from tuiexp.programs.processes import reset_peak_resident_size


class InPlaceSession(TrialByTrial):
    """Unless the design keeps state, the modules are restored around each trial.

    Where they can't be, the session asks for a new worker.
    """

    def __init__(self, design: Design, session: Session, state: ModuleState) -> None:
        super().__init__(design, session, state)
        if not design.timing.keep_state:
            heap.fix_malloc_thresholds()
            heap.freeze()

    def run_trial(self, trial: Batch, outcome: Outcome) -> TrialResult:
        runner = self._runner
        runner.report_to(outcome)
        if PEAK_MEMORY.name in runner.columns:
            heap.release_free_memory()
            trial = replace(trial, meter=memory.ResidentGrowth())
        reset_peak_resident_size()
        result = runner.looped(
            replace(trial, meter=None), runner.single(trial), self._state.changed
        )
        if trial.meter and runner.lacks(result, PEAK_MEMORY.name):
            peak = memory.peak(trial.meter.reading, lambda: self._traced(trial))
            runner.fill(result, PEAK_MEMORY.name, peak)
        if self._design.timing.keep_state:
            self.needs_new_worker = self._session.needs_new_worker
        else:
            self.needs_new_worker = not self._state.restore() or self._session.needs_new_worker
        return result

    def warm_up(self, trial: Batch, outcome: Outcome) -> TrialResult:
        result = self.run_trial(trial, outcome)
        if (
            self._design.timing.keep_state
        ):  # a call that only uses what the warm-up left may be looped
            self._state = ModuleState(self._session)
        return result

    def can_start_afresh(self) -> bool:
        return self._state.restore()

    def _traced(self, trial: Batch) -> int | None:
        repeatable = (
            not self._state.changed() if self._design.timing.keep_state else self._state.restore()
        )
        if not repeatable:
            return None
        meter = memory.TracedPeak()
        result = self._runner.once(replace(trial, meter=meter))
        return meter.reading if result.status == OK else None
