"""The runner's main loop: hand out trials, record results, publish summaries, obey requests."""

import time
from dataclasses import replace
from typing import Any

from tuiexp.design.indicator import CPU_TIME
from tuiexp.design.status import OK
from tuiexp.design.strategy import strategy_of
from tuiexp.programs.interface import Program
from tuiexp.runner.control import RunControl
from tuiexp.runner.dependencies.record_writer import RecordWriter
from tuiexp.runner.pace import Pace, sampled_pace
from tuiexp.runner.provenance import Provenance
from tuiexp.runner.recorder import Recorder
from tuiexp.runner.reference_workload import ReferenceWorkload, pooled_reference
from tuiexp.runner.schedule import Schedule
from tuiexp.runner.timing_lock import TimingLock
from tuiexp.runner.workers.pool import Pool
from tuiexp.runner.workers.task import MAX_ROWS, SLICE, TaskResult
from tuiexp.store.state import status_counts

_TICK = 0.1
_PUBLISH, _SYNC = 0.5, 5.0
_PUBLISHING_SHARE = 0.05
"""A design with many points is summarised less often, to keep that under this share of the time."""
_TIMED_PUBLISH = 1.0
"""Timed trials wait while a summary is written."""
_TASK_SECONDS = 0.95 * SLICE


class RunLoop:
    """Runs a design's trials on a pool of workers, until it ends or is stopped."""

    def __init__(
        self,
        control: RunControl,
        program: Program,
        pool: Pool,
        recorder: Recorder,
        provenance: Provenance,
        files: RecordWriter,
        *,
        local: bool,
    ) -> None:
        self._control, self._pool, self._recorder = control, pool, recorder
        self._provenance, self._files = provenance, files
        self._design = design = control.run.design
        self._schedule = Schedule(design, recorder.completed)
        self._schedule.start_stage(recorder.policy.start)
        self._whole_rounds = pool.whole_rounds or (
            program.shares_rounds and design.paired and not design.timing.timed
        )
        self._size = 1
        self._last_round: int | None = None
        """Where the run ends, once its time budget is spent."""
        self._seconds, self._seconds_before = 0.0, control.state.seconds
        """Spent on trials since this start, and before it."""
        self._reference, self._before = None, control.state
        if design.timing.timed and local:
            times = [name for name, found in control.run.indicators.items() if found.timed]
            clock = time.thread_time if times[:1] == [CPU_TIME.name] else time.monotonic
            self._reference = ReferenceWorkload(clock, design.timing.pin)
        self._rows, self._reused_before = 0, control.state.reused
        self._first = 0.0, 0
        """The seconds and rows of the first result, which may have had to compile."""
        self._pace = Pace()
        self._may_sample_pace = local and not (
            design.timing.timed or design.program.command or design.timing.keep_state
        )
        self._published, self._next_publication, self._next_sync = -1, 0.0, time.monotonic() + _SYNC

    def run(self, timing_lock: TimingLock | None) -> bool:
        """Whether the run reached its end, rather than being stopped."""
        pool, control = self._pool, self._control
        last = time.monotonic()
        if self._design.timing.timed:
            self._publish()  # which loads libraries: better now than beside the first trials
        while (request := control.request()) != "stop":
            if request == "pause":
                self._pause(timing_lock)
            elif timing_lock and not timing_lock.take():
                control.update(
                    status="queued", message=f"waiting for the timed run {timing_lock.holder()}"
                )
            elif not self._submit_tasks():
                self._sample_pace()
                return True
            else:
                message = pool.note or pool.remark
                control.update(status="running", message=message, workers=pool.workers)
                if pool.note:
                    control.update(seconds_left=-1.0)
            busy = pool.pending and pool.workers
            result = pool.collect(_TICK)
            last, since = time.monotonic(), last
            if busy:
                # Loading and compiling come before the first result, and are no part of the pace.
                self._seconds += last - since if self._rows else result.seconds if result else 0
            if result:
                self._accept(result)
            if last >= self._next_publication:
                self._publish()
        return False

    def finish(self, results: list[TaskResult], *, ended: bool) -> None:
        """Keep the results that came as the pool closed, and write the last summary."""
        self._control.require_ownership()
        for result in results:
            self._record_files()
            self._recorder.add(_before_any_failure(result))
        if self._reference and self._rows:
            self._reference.finish(self._seconds)
        self._recorder.writer.sync()
        self._publish(fixed_size=ended and self._has_fixed_size, final=True, ended=ended)

    @property
    def ending(self) -> str:
        """Why a finished run has fewer trials than its cap, if it has."""
        if self._last_round is not None and self._recorder.policy.trials_left():
            return "the time budget was spent"
        policy, files = self._recorder.policy, self._files.record
        policy.ambiguous_files = [one.name for one in files if one.kind == "ambiguous"]
        return policy.ending

    @property
    def _has_fixed_size(self) -> bool:
        """A run that may stop early has no planned size, so reusing it may be extending it."""
        recorder = self._recorder
        if (self._reused_before or recorder.reused) and strategy_of(self._design).stops_early:
            return False
        return recorder.policy.has_fixed_size(recorder.planned(self._control.state.planned))

    def _sample_pace(self) -> None:
        """Measure the pace for the planner, if the run itself was too short to."""
        trials = self._recorder.stats.trials
        # A function that writes files has effects beyond its results.
        repeatable = self._may_sample_pace and not self._files.record.outputs and trials.min()
        if repeatable and self._pace.is_rough:
            self._publish()
            sampled = sampled_pace(self._pool, range(len(trials)), int(trials.min()))
            self._pace = sampled or self._pace

    def _pause(self, timing_lock: TimingLock | None) -> None:
        for task in reversed(self._pool.recall()):
            self._schedule.give_back(task[task.trial > 0])  # a warm-up comes by itself
        if self._pool.pending:
            self._control.update(message="pausing after the trials under way")
            return
        self._control.update(status="paused", message="")
        if timing_lock:
            timing_lock.release()

    def _submit_tasks(self) -> bool:
        """Keep every worker busy. False when nothing is running and nothing is left to run."""
        pool, recorder = self._pool, self._recorder
        budget, block = self._design.stop.seconds, self._design.variance.block
        if budget and self._spent >= budget and self._last_round is None:
            begun = -(-self._schedule.begun // block) * block
            self._last_round = max(begun, recorder.policy.min_rounds)
        workers = max(pool.workers, 1)
        # A spare task per worker hides the time spent here. A timed run does one thing at a time.
        most_pending = workers if self._design.timing.timed else 2 * workers
        if pool.remark:
            workers = most_pending = 1
        if self._reference and self._rows and not pool.pending:
            self._reference.sample_if_due(self._seconds)
        while pool.pending < most_pending:
            policy = recorder.policy
            limit = self._limit
            share = recorder.stage_left(limit) // (2 * workers) if workers > 1 else MAX_ROWS
            size = max(min(self._size, share), self._size // 16, 1)
            if task := self._schedule.take(
                size, policy.active, limit, whole_rounds=self._whole_rounds
            ):
                pool.submit(replace(task, caps=policy.caps))
            elif pool.pending:
                break
            elif limit == policy.checkpoint and len(policy.active) and self._has_time:
                self._tell_if_time_is_short()
                recorder.next_stage()
                self._schedule.start_stage(policy.start)
            else:
                return False
        return True

    @property
    def _spent(self) -> float:
        """Of the time budget. Resuming grants it again, unless the policy has divided it up."""
        return self._seconds + (
            self._seconds_before if self._recorder.policy.concluding_share else 0
        )

    def _tell_if_time_is_short(self) -> None:
        """Tell a policy that needs time to conclude. It is stored first, for resuming to repeat."""
        policy, budget = self._recorder.policy, self._design.stop.seconds
        share = policy.concluding_share
        if budget and share and not policy.concluding_from and self._spent >= (1 - share) * budget:
            self._control.update(concluding_from=policy.checkpoint)
            policy.concluding_from = policy.checkpoint

    def _accept(self, result: TaskResult) -> None:
        if (result.rows.status != OK).any() and self._control.stopping():
            result = _before_any_failure(result)
        self._schedule.give_back(result.rest)
        if rows := len(result.rows):
            fitting = int(rows * _TASK_SECONDS / max(result.seconds, 1e-6))
            self._size = max(min(fitting, 32 * max(rows, self._size), MAX_ROWS), 1)
            if not self._rows and result.cold:
                self._first = self._seconds, rows
            self._rows += rows
            self._pace.add(result, self._pool.workers)
        self._control.require_ownership()
        self._record_files()
        self._recorder.add(result)
        self._recorder.abort_if_all_failed()

    def _record_files(self) -> None:
        news = self._pool.dependencies[:]
        self._files.add(news)
        del self._pool.dependencies[: len(news)]

    @property
    def _has_time(self) -> bool:
        """Whether the time budget allows a stage after the present one."""
        policy = self._recorder.policy
        return self._last_round is None or policy.checkpoint < policy.min_rounds

    @property
    def _limit(self) -> int:
        """The last round that may be run in the policy's present stage."""
        policy = self._recorder.policy
        limit = min(policy.cap, policy.checkpoint)
        return limit if self._last_round is None else min(limit, self._last_round)

    def _health(self) -> dict[str, Any]:
        """The state's fields on the machine's health. A resumed run keeps its worse part's."""
        return {
            name: max(getattr(self._before, name), getattr(self._reference, name, 0.0))
            for name in ("cpu_waiting", "speed_drift")
        }

    def _publish(
        self, *, fixed_size: bool = False, final: bool = False, ended: bool = False
    ) -> None:
        recorder, start = self._recorder, time.thread_time()
        if recorder.done == self._published and not final:
            return
        self._control.require_ownership()
        recorder.writer.require_same_file()
        own = self._reference.typical_seconds if self._reference else 0.0
        reference = pooled_reference(
            self._before.reference_seconds, self._seconds_before, own, self._seconds
        )
        recorder.publish(fixed_size=fixed_size, reference_seconds=reference)
        self._provenance.note_hosts(dict(self._pool.hosts))
        left = recorder.policy.trials_left()
        if self._last_round is not None:
            left = recorder.stage_left(self._limit)
        elif ended:
            left = 0
        seconds, rows = self._seconds - self._first[0], self._rows - self._first[1]
        seconds_left = left * seconds / rows if rows and not self._pool.note else -1.0
        if budget := self._design.stop.seconds:
            seconds_left = min(seconds_left, max(budget - self._spent, 0))
            if recorder.policy.concluding_share and seconds > 0:  # the time may be its only limit
                left = min(left, round(seconds_left * rows / seconds))
        self._control.update(
            done=recorder.done,
            reused=self._reused_before + recorder.reused,
            planned=recorder.planned(self._control.state.planned),
            total=recorder.done + left,
            **status_counts(recorder.stats.statuses.sum(axis=0)),
            seconds=self._seconds_before + self._seconds,
            pace=self._pace.seconds or self._control.state.pace,
            seconds_left=float(seconds_left),
            bytes=recorder.writer.size,
            fixed_size=fixed_size,
            reference_seconds=reference,
            **self._health(),
        )
        cost = time.thread_time() - start if self._published >= 0 else 0
        now = time.monotonic()
        # The first summaries come sooner, so that the plot appears at once.
        gap = min(_TIMED_PUBLISH if self._reference else _PUBLISH, 3 * self._seconds)
        self._next_publication = now + max(gap, cost / _PUBLISHING_SHARE)
        self._published = recorder.done
        if now >= self._next_sync:
            recorder.writer.sync()
            self._next_sync = now + _SYNC


def _before_any_failure(result: TaskResult) -> TaskResult:
    """The result up to its first failure, which the signal that stops the run may have caused."""
    unfinished = result.rows.status != OK
    if not unfinished.any():
        return result
    return replace(result, rows=result.rows[: int(unfinished.argmax())], messages={})
