"""Reused trials on their way into the new run, as if workers had just run them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rows import ORDER, SITTING, Rows
from tuiexp.design.indicator import MEASURED_BY_NAME
from tuiexp.design.model import Point
from tuiexp.design.status import OK
from tuiexp.errors import InputError, RunError, input_error
from tuiexp.harness.batch import blank_outcome
from tuiexp.harness.results import TrialError
from tuiexp.programs.command.output_indicators import PrintedValues
from tuiexp.programs.command.patterns import counter_names
from tuiexp.programs.interface import Program
from tuiexp.programs.outcome_columns import answer_column, indicator_columns
from tuiexp.runner.dependencies.record_writer import RecordWriter
from tuiexp.runner.provenance import has_trials
from tuiexp.runner.reuse.selection import ReusableTrials
from tuiexp.runner.reuse.source import SourceRun
from tuiexp.runner.workers.task import MAX_ROWS, NO_TASK, Task, TaskResult
from tuiexp.store.failures import read_failures
from tuiexp.store.folder import Run, open_run
from tuiexp.store.kept_output import read_output, read_streams
from tuiexp.store.reuse_record import ReuseRecord, own_origin
from tuiexp.store.traces import TracePoints, read_traces

_ROWS_WITH_OUTPUT = 100
"""Where output is read, results are this small, to bound the memory that they hold."""


class Takeover:
    """The trials that a run takes from its source. They join at the start of each stage.

    So a policy sees the same trials at each checkpoint as in a run without reuse.
    """

    def __init__(
        self,
        run: Run,
        program: Program,
        record: ReuseRecord,
        files: RecordWriter,
        stopping: Callable[[], bool],
        *,
        local: bool,
    ) -> None:
        """Files are compared as the set-up has left them."""
        self._files, self._recorded = files, 0
        self._run, self._stopping = run, stopping
        self.origin = len(record.origins) + 1
        """The number that marks the trials which this run measures itself."""
        self.reference_seconds = [origin.reference_seconds for origin in record.origins]
        """The machine's speed in each earlier run."""
        self.planned = 0
        """The trials per point that the source was planned to have; 0 if it is gone."""
        self._reusable: ReusableTrials | None = None
        try:
            self._source = _open_source(record, program, local)
            self.planned = self._source.run.state().planned
            self._reusable = ReusableTrials(self._source, run.design, program, record.redo)
        except InputError:
            if not has_trials(run):  # a run that has begun can go on alone
                raise

    def has_trials(self, points: Sequence[Point]) -> bool:
        """Whether any trial of these points is reused."""
        if self._reusable:
            self._reusable.match(points)
        return bool(self._reusable and len(self._reusable.row))

    def results(
        self, active: NDArray[np.int32], after: int, through: int, lacking: Callable[[Task], Task]
    ) -> Iterator[TaskResult]:
        """The reused trials of these points and numbers, of those that the run is `lacking`."""
        if not (self.has_trials(self._run.points) and (reusable := self._reusable)):
            return
        if self._recorded < len(reusable.row):
            self._recorded, known = len(reusable.row), self._files.record
            news = reusable.dependencies()  # but an output would cancel an input of its name
            self._files.add(one for one in news if one.kind != "output" or not known.get(one.name))
        point, trial = reusable.point, reusable.trial
        chosen = np.flatnonzero((trial > after) & (trial <= through) & np.isin(point, active))
        chosen = chosen[np.argsort(trial[chosen], kind="stable")]
        wanted, count = lacking(Task(point[chosen], trial[chosen])), len(self._run.points)
        keys = trial[chosen] * count + point[chosen]
        chosen = chosen[np.isin(keys, wanted.trial * count + wanted.point)]
        command = self._run.design.program.command
        keeping = bool(command and command.keep_output)
        step = _ROWS_WITH_OUTPUT if keeping or reusable.unread.any() else MAX_ROWS
        for start in range(0, len(chosen), step):
            if self._stopping():
                return
            part = chosen[start : start + step]
            old = self._source.rows[reusable.row[part]]
            yield self._result(old, point[part], reusable.unread[part], keeping)

    def _result(
        self, old: Rows, point: NDArray[np.int32], unread: NDArray[np.bool_], keeping: bool
    ) -> TaskResult:
        design, source = self._run.design, self._source
        columns = {name: np.full(len(old), np.nan) for name in design.indicators}
        columns[SITTING] = np.full(len(old), self.origin - 1.0)
        dropped = {*source.design.indicators, ORDER} - {*design.indicators, design.checks.agree}
        columns |= {name: cells for name, cells in old.columns.items() if name not in dropped}
        rows = Rows(point, old.trial, old.status.copy(), columns)
        places = list(zip(old.point.tolist(), old.trial.tolist(), strict=True))
        unknown = f"see the run {source.run.name}"
        messages = {
            row: self._messages.get(places[row], unknown)
            for row in np.flatnonzero(old.status != OK).tolist()
        }
        if unread.any():
            rows = self._read_again(rows, np.flatnonzero(unread).tolist(), places, messages)
        outputs = {}
        for row, place in enumerate(places if keeping else ()):
            if streams := read_streams(source.run, *place):
                outputs[row] = streams
        traces = {row: self._traces[at] for row, at in enumerate(places) if at in self._traces}
        return TaskResult(rows, messages, NO_TASK, 0.0, outputs=outputs, traces=traces)

    def _read_again(
        self,
        rows: Rows,
        unread: Sequence[int],
        places: Sequence[tuple[int, int]],
        messages: dict[int, str],
    ) -> Rows:
        """The rows with the values that these trials printed, by the design's patterns."""
        design, source = self._run.design, self._source.run
        assert design.program.command
        names = {*MEASURED_BY_NAME, *counter_names(design, design.program.command)}
        measured = [name for name in design.indicators if name in names]
        outcome = blank_outcome(len(rows), len(design.indicators), messages.__setitem__)
        outcome.status[:] = rows.status.tobytes()
        printed = PrintedValues(design, design.program.command)
        for row in unread:
            if (kept := read_output(source, *places[row])) is None:
                what = f"the kept output of {source.path} is damaged"
                raise RunError(f"{what}. Delete its folder 'output', then resume this run.")
            settings = design.settings(self._run.points[rows.point[row]])
            values = {name: rows.columns[name].item(row) for name in measured}
            try:
                printed.store(outcome, row, settings, kept, values)
            except TrialError as error:
                outcome.fail(row, str(error))
        read = indicator_columns(design, outcome)
        if design.checks.agree not in design.indicators:
            read |= answer_column(design, outcome)
        columns = {name: _merged(rows.columns[name], new, unread) for name, new in read.items()}
        return replace(rows.with_columns(columns), status=np.array(outcome.status, np.uint8))

    @cached_property
    def _traces(self) -> dict[tuple[int, int], TracePoints]:
        return read_traces(self._source.run).by_trial()

    @cached_property
    def _messages(self) -> dict[tuple[int, int], str]:
        failures = read_failures(self._source.run)
        return {(one.point, one.trial): "\n".join(one.lines) for one in failures}


def _open_source(record: ReuseRecord, program: Program, local: bool) -> SourceRun:
    run = open_run(record.source)
    if [own_origin(run).started] != [origin.started for origin in record.origins[-1:]]:
        what = "this is no longer the run that was to be reused"
        raise input_error(str(run.path), what, "Start the run again.")
    source = SourceRun(run)
    source.require_usable(program, local=local)
    return source


def _merged(old: NDArray[Any], new: NDArray[Any], rows: Sequence[int]) -> NDArray[Any]:
    """The old column, with the new one's cells in these rows. Either may hold words."""
    merged = old.astype(np.result_type(old, new))
    merged[rows] = new[rows]
    return merged
