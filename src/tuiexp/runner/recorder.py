"""The runner's side of a run folder: what it holds already, and each result that joins it."""

import numpy as np

from tuiexp.design.points import describe_point
from tuiexp.design.status import FAILED, OK
from tuiexp.errors import RunError, input_error
from tuiexp.programs.interface import Program
from tuiexp.runner.agreement import Agreement
from tuiexp.runner.fingerprints import point_records
from tuiexp.runner.policies import choose_policy
from tuiexp.runner.schedule import CompletedTrials
from tuiexp.runner.text_values import mark_text_indicators, with_one_type
from tuiexp.runner.workers.task import Task, TaskResult
from tuiexp.store.folder import TRIALS, Run
from tuiexp.store.point_table import read_points, write_points
from tuiexp.store.rows import HOST, ORDER, Rows, needed_columns, optional_columns
from tuiexp.store.running_stats import RunningStats
from tuiexp.store.summary import SummaryWriter
from tuiexp.store.trial_reader import UNRESUMABLE, NotOriginalFile, TrialReader
from tuiexp.store.trial_writer import TrialWriter

_GIVE_UP_AFTER = 20
"""A run gives up when a whole round, and at least this many trials, have all failed."""


class Recorder:
    """Stores each result, and passes it on to the running statistics and the policy."""

    def __init__(self, run: Run, program: Program, *, hosts: bool) -> None:
        """With `hosts`, a timed run records where each trial ran."""
        self._run, design = run, run.design
        self.stats = RunningStats(design, run.points, run.indicators)
        self.policy = choose_policy(self.stats, run.format)
        self.completed = CompletedTrials(len(run.points))
        self.done = 0
        self._agreement = None
        if design.agree and design.rivals:
            self._agreement = Agreement(design, run.points, design.agree)
        self._failures, self._first_failure = 0, ""
        self._summary = SummaryWriter(self.stats)
        reader = self._replay()
        if run.format > 1 and not (self.done and read_points(run.path, design)):
            write_points(run.path, design, point_records(run, program))
        wanted = {ORDER: design.timed, HOST: design.timed and hosts}
        fresh = [name for name in optional_columns(design) if wanted.get(name, True)]
        columns = reader.columns if self.done else needed_columns(design) + fresh
        self._columns = columns
        self.writer = TrialWriter(run, columns, reader.end if self.done else 0)

    def add(self, result: TaskResult) -> None:
        """Store a result's trials."""
        if not len(result.rows):
            return
        if not self.stats.statuses[:, OK].any() and (result.rows.status == OK).any():
            mark_text_indicators(self._run, result.rows)
        result = with_one_type(self._run, result)
        rows = result.rows
        if ORDER in self._columns:
            order = np.arange(self.done + 1.0, self.done + 1 + len(rows))
            rows = rows.with_columns({ORDER: order})
        self.writer.append(rows, result.messages)
        self._count(rows)
        self._failures += int((rows.status == FAILED).sum())
        if result.messages and not self._first_failure:
            row, message = next(iter(result.messages.items()))
            point = describe_point(self._run.design, self._run.points[rows.point[row]])
            self._first_failure = f"trial {rows.trial[row]} of {point}: {message}"

    def abort_if_all_failed(self, *, ended: bool = False) -> None:
        """Raises RunError if nothing but failures can be expected."""
        enough = ended or self._failures >= max(len(self._run.points), _GIVE_UP_AFTER)
        if enough and 0 < self.done == self.stats.statuses[:, FAILED].sum():
            raise RunError(
                f"all {self.done:,} trials failed; {self._first_failure or 'see failures.csv'}"
            )

    def pass_checkpoint(self) -> None:
        self.policy.decide()
        if self._agreement:
            self._agreement.forget()

    def publish(self, *, fixed_size: bool = False) -> None:
        self._summary.write(self._run, fixed_size=fixed_size)

    def _count(self, rows: Rows) -> None:
        self.done += len(rows)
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
                while not (early := rows.trial <= self.policy.checkpoint).all():
                    self._count(rows[early])
                    rows = rows[~early]
                    if not self.policy.due:
                        break
                    self.pass_checkpoint()
                self._count(rows)
        except NotOriginalFile:
            raise input_error(str(file), *UNRESUMABLE) from None
        return reader
