"""The runner's side of a run folder: what it holds already, and each result that joins it."""

import copy
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tuiexp.comparison.rows import HOST, ORDER, SITTING, Rows, needed_columns, optional_columns
from tuiexp.comparison.running_stats import RunningStats
from tuiexp.design.points import describe_point, design_points
from tuiexp.design.status import CAPPED, FAILURE_STATUSES, TIMEOUT, is_failure
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import RunError, input_error
from tuiexp.runner.agreement import Agreement
from tuiexp.runner.expected_answers import with_wrong_answers
from tuiexp.runner.fingerprints import point_records
from tuiexp.runner.provenance import has_trials
from tuiexp.runner.schedule import CompletedTrials
from tuiexp.runner.text_values import TextValues
from tuiexp.runner.workers.task import Task, TaskResult
from tuiexp.store.folder import TRIALS, Run
from tuiexp.store.point_table import POINTS, append_points, read_points, write_points
from tuiexp.store.state import recorded_state
from tuiexp.store.summary import SummaryWriter
from tuiexp.store.trial_reader import UNRESUMABLE, NotOriginalFile, TrialReader
from tuiexp.store.trial_writer import TrialWriter
from tuiexp.strategies.policy import policy_class

if TYPE_CHECKING:
    from tuiexp.runner.reuse.takeover import Takeover

_GIVE_UP_AFTER = 20
"""A run gives up when a whole round, and at least this many trials, have all failed."""
_OTHER_DECISIONS = (
    f"the run's decisions can't be repeated from its trials, as when {TRIALS} or {POINTS} was "
    "edited. Its results still open. For more trials, start a new run of its design.toml."
)


class Recorder:
    """Stores each result, and passes it on to the running statistics and the policy."""

    def __init__(self, run: Run, takeover: "Takeover | None" = None, *, hosts: bool) -> None:
        """With `hosts`, a timed run records where each trial ran."""
        self._run, design = run, run.design.as_designed
        self._strategy = strategy_of(design)
        adds_points = self._strategy.adds_points
        # The policy adds the later points again, as it goes through the trials on disk.
        self._first_points = design_points(design) if adds_points else run.points
        self.stats = RunningStats(design, self._first_points, run.indicators)
        self.completed = CompletedTrials(len(run.points))
        self.done = self._done_before_stage = 0
        self.reused = 0
        """The trials that it has taken over from another run, since this start."""
        self._takeover, self._text_values = takeover, TextValues(run)
        self._failures, self._first_failure = 0, ""
        self._summary = SummaryWriter(self.stats)
        self._agreement: Agreement | None = None
        self._points_checked = 0
        has_table = has_trials(run) and read_points(run.path, design) and not adds_points
        if not has_table:
            write_points(run.path, design, point_records(run))
        self.policy = policy_class(self.stats.design)(self.stats)
        self.policy.concluding_from = recorded_state(run.path).concluding_from
        self.stats.expect(self.policy.active)
        self._begin_stage()
        reader = self._replay()
        wanted = {ORDER: design.timing.timed, HOST: design.timing.timed and hosts}
        wanted[SITTING] = bool(design.timing.timed and takeover and takeover.has_trials(run.points))
        fresh = [name for name in optional_columns(design) if wanted.get(name, True)]
        columns = reader.columns if self.done else needed_columns(design) + fresh
        self._columns = columns
        self.writer = TrialWriter(run, columns, reader.end if self.done else 0)

    def add(self, result: TaskResult) -> None:
        """Store a result's trials."""
        if not len(result.rows):
            return
        result = self._with_capped(self._text_values.with_one_type(result))
        result = with_wrong_answers(self._run.design, self._run.points, result)
        rows = result.rows
        if self._takeover and SITTING not in rows.columns:
            rows = rows.with_columns({SITTING: np.full(len(rows), float(self._takeover.origin))})
        if ORDER in self._columns:
            order = np.arange(self.done + 1.0, self.done + 1 + len(rows))
            rows = rows.with_columns({ORDER: order})
        self.writer.keep_output(rows, result.outputs)
        self.writer.keep_traces(rows, result.traces)
        self.writer.append(rows, result.messages)
        self._count(rows)
        self._failures += int(is_failure(rows.status).sum())
        if result.messages and not self._first_failure:
            row, message = next(iter(result.messages.items()))
            point = describe_point(self._run.design, self._run.points[rows.point[row]])
            self._first_failure = f"trial {rows.trial[row]} of {point}: {message}"

    def abort_if_all_failed(self, *, ended: bool = False) -> None:
        """Raises RunError if nothing but failures can be expected."""
        enough = ended or self._failures >= max(self.policy.failures_to_give_up, _GIVE_UP_AFTER)
        if enough and 0 < self.done == self.stats.statuses[:, FAILURE_STATUSES].sum():
            raise RunError(
                f"all {self.done:,} trials failed; {self._first_failure or 'see failures.csv'}"
            )

    def stage_left(self, limit: int) -> int:
        """The trials that the policy's stage still lacks, among its rounds up to `limit`."""
        policy = self.policy
        whole = len(policy.active) * (min(limit, policy.checkpoint) - policy.start)
        return max(whole - (self.done - self._done_before_stage), 0)

    def next_stage(self) -> None:
        """Have the policy decide, now that every trial of its stage is in."""
        self._decide()
        self.take_over()

    def take_over(self) -> None:
        """Add the trials of the policy's stage that are reused from another run."""
        if self._takeover:
            policy, lacking = self.policy, self.completed.lacking
            last = min(policy.cap, policy.checkpoint)
            for result in self._takeover.results(policy.active, policy.start, last, lacking):
                self.add(result)
                self.completed.add(Task(result.rows.point, result.rows.trial))
                self.reused += len(result.rows)

    def planned(self, own: int) -> int:
        """The trials per point that were planned before any result was seen.

        Reused trials have been seen, so a run that takes any inherits the plan of their run.
        """
        return self._takeover.planned if self._takeover and self.reused else own

    def publish(self, *, fixed_size: bool, reference_seconds: float = 0.0) -> None:
        """Write the summaries. `reference_seconds` is the machine's speed in this run."""
        earlier = self._takeover.reference_seconds if self._takeover else []
        speeds = [*earlier, reference_seconds]
        self._summary.write(self._run, fixed_size=fixed_size, reference_seconds=speeds)

    def _with_capped(self, result: TaskResult) -> TaskResult:
        """The result with the status CAPPED for each trial that its cap ended, and no message."""
        rows, caps = result.rows, self.policy.caps
        if not caps:
            return result
        own = np.array([caps.get(point, np.inf) for point in rows.point.tolist()])
        capped = (rows.status == TIMEOUT) & (rows.columns[self.stats.watched] >= own)
        messages = {row: text for row, text in result.messages.items() if not capped[row]}
        status = np.where(capped, np.uint8(CAPPED), rows.status)
        return replace(result, rows=replace(rows, status=status), messages=messages)

    def _decide(self) -> None:
        self.policy.next_stage()
        self._begin_stage()

    def _begin_stage(self) -> None:
        design, points, checked = self.stats.design, self.stats.points, self._points_checked
        self._done_before_stage = self.done
        if len(points) > checked:
            self._record_points()
            if design.checks.agree and design.rivals:
                self._agreement = Agreement(design, points, design.checks.agree)
        elif self._agreement:
            self._agreement.forget()

    def _record_points(self) -> None:
        """Append the policy's new points to the run's list, which the workers follow, and table."""
        run, chosen, first = self._run, self.stats.points, self._points_checked
        both = min(len(run.points), len(chosen))
        if run.points[first:both] != chosen[first:both]:
            raise RunError(_OTHER_DECISIONS)
        if added := chosen[len(run.points) :]:
            part = copy.copy(run)
            part.points = [*self._first_points, *added]
            records = point_records(part)[-len(added) :]
            append_points(run.path, len(run.points), records)
            run.points += added
            self.completed.make_room(len(run.points))
        self._points_checked = len(chosen)

    def _count(self, rows: Rows) -> None:
        self.done += len(rows)
        self._text_values.note(rows)
        self.stats.add(rows)
        self.policy.note(rows)
        if self._agreement:
            self._agreement.check(rows)

    def _replay(self) -> TrialReader:
        """Go through the trials on disk as if they had just been run."""
        file = self._run.path / TRIALS
        try:
            reader = TrialReader(self._run)
            for rows in reader.chunks():
                if not self.completed.add(Task(rows.point, rows.trial)):
                    raise RunError(f"{file} holds a trial twice. Delete one of the two rows.")
                self._replay_stages(rows)
        except NotOriginalFile:
            raise input_error(str(file), *UNRESUMABLE) from None
        return reader

    def _replay_stages(self, rows: Rows) -> None:
        """A stage's rows come before those of the next, so each stage is a stretch of the file."""
        policy = self.policy
        while len(rows):
            size = min(self.stage_left(policy.checkpoint), len(rows))
            own = rows[:size]
            within = (own.trial > policy.start) & (own.trial <= policy.checkpoint)
            if not (len(policy.active) and (within & np.isin(own.point, policy.active)).all()):
                break
            self._count(own)
            if len(rows := rows[size:]):
                self._decide()
        if len(rows) and self._strategy.steers:
            raise RunError(_OTHER_DECISIONS)
        # Some rows were deleted or moved, so the stages are told by the trials' numbers.
        while len(rows):
            early = rows.trial <= policy.checkpoint
            self._count(rows[early])
            rows, counts = rows[~early], self.stats.trials[policy.active]
            if not (len(rows) and len(counts) and counts.min() >= policy.checkpoint):
                self._count(rows)
                break
            self._decide()
