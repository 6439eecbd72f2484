"""A command's trials: prepare, run and measure, read the output, verify it, clean up."""

import os
from collections.abc import Mapping
from contextlib import closing, suppress

from tuiexp.design.indicator import MAX_RSS
from tuiexp.design.model import Command, Design
from tuiexp.design.status import OK, TIMEOUT, WRONG
from tuiexp.files import compressed_ends
from tuiexp.harness.batch import DONE, Batch, Outcome
from tuiexp.harness.counters import Counters, available_counters
from tuiexp.harness.exceeded import ExceededLimit, exceeded_limit, timeout
from tuiexp.harness.job import TrialLimits
from tuiexp.harness.limits import LimitWatch
from tuiexp.harness.results import TrialError
from tuiexp.harness.session import Session
from tuiexp.harness.total_memory import MemorySampler
from tuiexp.harness.trace_buffer import thinned
from tuiexp.harness.trial_keys import whole_seed
from tuiexp.programs.command import trace_marks
from tuiexp.programs.command.launcher import Launcher, Settings
from tuiexp.programs.command.output_indicators import PrintedValues
from tuiexp.programs.command.patterns import counter_names
from tuiexp.programs.command.spawn_client import CommandResult, Request
from tuiexp.programs.command.template import OUTPUT_FILE, PROVIDED, step_command
from tuiexp.programs.jobs import trace_names, trial_limits

_LEFT_RUNNING = (
    "the command ended with work still running in the background, which would not be measured\n"
    "Keep that work in the foreground, or end the script with 'wait'. A server belongs in 'setup'."
)
_LAST_ANSWER = "Its last values are in trials.csv. To compare them, set accept_last_answer = true."
_REJECTING_CODES = range(1, 126)
"""A checker's other exit codes are those of a program that crashed or could not be started."""
_LONGEST_SERIES = 64
_TRACED = bool(os.environ.pop(trace_marks.TRACED, None))


class CommandSession(Session):
    """Runs a command's trials through a spawn server."""

    def __init__(self, design: Design, command: Command, placeholders: set[str]) -> None:
        self._design, self._command = design, command
        self._printed = PrintedValues(design, command)
        self._measured = [one.name for one in command.measured if one.name in design.indicators]
        self._counted = available_counters(counter_names(design, command))
        self._limits = trial_limits(design)
        searched = bool(self._printed.names or command.verify or design.trace)
        self._reads_output = searched or command.keep_output
        self._launcher = Launcher(design, command, whole_output=searched, measures=True)
        self._client = self._launcher.client
        # The checker has a server of its own, so that its output doesn't replace the trial's.
        self._checker = Launcher(design, command) if command.verify else None
        around = command.prepare or command.cleanup or self._counted or self._limits.sampled
        self._in_series = not (around or self._reads_output or _TRACED)
        """Whether nothing happens between trials, so that the server can run several in a row."""
        self._series_length = 1
        self._varies = not placeholders.isdisjoint([*PROVIDED, *design.noise])
        self._requests: dict[int, Request] = {}
        """Each point's, unless it varies between trials."""

    def run(self, batch: Batch, outcome: Outcome) -> None:
        while (row := next(outcome.rows(), None)) is not None:
            try:
                done = self._trials(batch, row, outcome) or self._trials(batch, row, outcome, True)
            except TrialError as error:
                outcome.fail(row, str(error))
                done = 1
            _mark(trace_marks.END)
            outcome.progress[DONE] = row + done

    def close(self) -> None:
        for launcher in filter(None, (self._launcher, self._checker)):
            launcher.close()

    def _trials(self, batch: Batch, first: int, outcome: Outcome, again: bool = False) -> int:
        """Run a trial, and perhaps those after it. Gives how many are done.

        One is not done if its end may have been seen late, unless it is being run `again`.
        """
        self._launcher.echo = self.echo
        _mark(batch.point[first], trace_marks.AROUND)
        self._untimed("prepare", batch, first)
        try:
            _mark(trace_marks.MEASURED)
            results, counts = self._measure(batch, first)
            _mark(trace_marks.AROUND)
            last = results[-1]
            if last.suspended and (self._design.timing.timed or last.timed_out):
                results = results[:-1] or results[:again]
            for row, ended in enumerate(results, first):
                try:
                    self._record(ended, counts, batch, row, outcome)
                except TrialError as error:
                    outcome.fail(row, str(error))
        finally:
            self._untimed("cleanup", batch, first)
        return len(results)

    def _untimed(self, key: str, batch: Batch, row: int) -> None:
        if getattr(self._command, key):
            settings = _settings(batch, row)
            if template := step_command(self._command, key, settings):
                ended = self._launcher.run(template, settings)
                self._launcher.require_success(ended, f"the {key} command")

    def _measure(self, batch: Batch, first: int) -> tuple[list[CommandResult], dict[str, float]]:
        """How the trials' own commands ended, and the counters' events."""
        design, client = self._design, self._client
        series, length = [self._request(batch, first)], 1 if batch.caps else self._series_length
        with suppress(TrialError):  # that trial fails when its turn comes
            for row in range(first + 1, min(first + length, len(batch))):
                series.append(self._request(batch, row))
        limits = memory = None
        if (own := self._limits_at(batch, first)).sampled:
            limits = LimitWatch(own, client.pid, with_root=False)
        if MAX_RSS.name in design.indicators:
            memory = MemorySampler(client.trial_roots, timed=bool(design.timing.timed))
        if self._counted:
            with closing(Counters(self._counted, children_of=client.pid)) as counters:
                results, counts = client.measure(series, limits, memory), dict(counters.stop())
        else:
            results, counts = client.measure(series, limits, memory), {}
        if self.echo:
            self._launcher.show_output()
        elif self._in_series:
            self._series_length = min(len(results) + 2, _LONGEST_SERIES)
        return results, counts

    def _request(self, batch: Batch, row: int) -> Request:
        point = batch.point[row]
        if self._varies or self.echo or point not in self._requests:
            capture = self.echo or self._reads_output
            self._requests[point] = self._launcher.measured(_settings(batch, row), capture)
        request, limits = self._requests[point], self._limits_at(batch, row)
        if limits.cpu_limit or not limits.timeout:  # under that, `LimitWatch` enforces the timeout
            return request
        return request._replace(timeout=limits.timeout)

    def _limits_at(self, batch: Batch, row: int) -> TrialLimits:
        return self._limits.capped(batch.caps.get(batch.point[row]), self._design.indicators)

    def _record(
        self,
        ended: CommandResult,
        counts: Mapping[str, float],
        batch: Batch,
        row: int,
        outcome: Outcome,
    ) -> None:
        streams = self._client.output, self._client.errors
        settings = _settings(batch, row) if self._reads_output else {}
        recorded = bool(batch.trial[row])
        if self._command.keep_output and recorded:
            output, errors = (compressed_ends(stream.ends()) for stream in streams)
            outcome.keep(row, (output, errors))
        if exceeded := _exceeded(ended, self._limits_at(batch, row)):
            exceeded.record(self._design.indicators, outcome, row)
            if exceeded.status == TIMEOUT and self._reads_output:
                self._record_last_answer(ended, exceeded, settings, row, outcome)
            return
        self._launcher.require_success(ended, "the command", self._command.exit_codes)
        if ended.left_running:
            raise TrialError(_LEFT_RUNNING)
        measured = {name: getattr(ended, name) for name in self._measured}
        measured |= self._record_trace(settings, row, outcome)
        self._printed.store(outcome, row, settings, streams, {**measured, **counts})
        if recorded and (rejection := self._rejection(settings)):
            outcome.status[row] = WRONG
            outcome.explain(row, rejection)

    def _record_last_answer(
        self,
        ended: CommandResult,
        exceeded: ExceededLimit,
        settings: Settings,
        row: int,
        outcome: Outcome,
    ) -> None:
        """Keep what a trial that ran out of time had printed, unless the checker rejects it."""
        traced = {}
        with suppress(TrialError):
            traced = self._record_trace(settings, row, outcome)
        streams = self._client.output, self._client.errors
        try:
            values = self._printed.last_values(settings, *streams)
            if values and (rejection := self._rejection(settings)):
                raise TrialError(rejection)
            if values and self._command.accept_last_answer:
                measured = {name: getattr(ended, name) for name in self._measured}
                self._printed.store(outcome, row, settings, streams, measured | traced)
                outcome.status[row] = OK
            elif values:
                self._printed.store_values(outcome, row, values)
                outcome.explain(row, f"{exceeded.message}\n{_LAST_ANSWER}")
        except TrialError as error:
            outcome.explain(row, f"{exceeded.message}\nIts last answer is not kept: {error}")

    def _record_trace(self, settings: Settings, row: int, outcome: Outcome) -> dict[str, float]:
        """Keep the trial's trace, if the design has one, and give its last point by name."""
        if not (trace := trace_names(self._design)):
            return {}
        # numpy is slow to load, and its threads are busy for a while afterwards.
        from tuiexp.programs.command.output_trace import printed_trace, timed_lines

        streams = self._client.output, self._client.errors
        timed = (timed_lines(one, *self._client.arrivals(one)) for one in streams)
        points = printed_trace(trace, self._printed.patterns.at(settings), timed)
        if points is None and trace.y not in self._design.checks.optional:
            raise TrialError(
                f"the command printed no value of '{trace.y}' for its trace. Print "
                f"{trace.y}=VALUE, or give it a pattern under [patterns]."
            )
        if points is None or not points.x:
            return {}
        outcome.keep_trace(row, thinned(points))
        return {trace.x_name: points.x[-1], trace.y: points.y[-1]}

    def _rejection(self, settings: Settings) -> str:
        """Why the checker rejects the last output; empty if it accepts it, or there is none."""
        if not (self._checker and self._command.verify):
            return ""
        self._checker.echo = self.echo
        settings = {**settings, OUTPUT_FILE: self._client.output.as_file()}
        checked = self._checker.run(self._command.verify, settings)
        try:
            self._checker.require_success(checked, "the verify command")
        except TrialError as error:
            if checked.exit_code not in _REJECTING_CODES:
                raise
            return str(error)
        return ""


def _mark(*steps: int | str) -> None:
    for step in steps if _TRACED else ():
        trace_marks.mark(step)


def _exceeded(ended: CommandResult, limits: TrialLimits) -> ExceededLimit | None:
    """The limit that the trial passed, also if that was between two samples."""
    used = ended.wall_time, ended.cpu_time, ended.max_rss
    exceeded = ended.exceeded or exceeded_limit(limits, *used)
    if not exceeded and limits.timeout and ended.timed_out:
        return timeout(limits.timeout, ended.cpu_time)
    return exceeded


def _settings(batch: Batch, row: int) -> Settings:
    provided = {"seed": whole_seed(batch.key[row]), "trial": batch.trial[row]}
    return {**provided, **batch.settings(row)}
