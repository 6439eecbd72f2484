"""A command's trials: prepare, run and measure, read the output, verify it, clean up."""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress

from tuiexp.design.indicator import MEASURED
from tuiexp.design.model import Argument, Command, CommandLine, Design
from tuiexp.design.status import WRONG
from tuiexp.errors import InputError, RunError
from tuiexp.files import compressed_ends
from tuiexp.programs.batch import Batch, Outcome
from tuiexp.programs.command.output_indicators import PrintedValues
from tuiexp.programs.command.output_trace import printed_trace, timed_lines, without_colours
from tuiexp.programs.command.patterns import counter_names
from tuiexp.programs.command.shell import command_line, goes_through_shell
from tuiexp.programs.command.spawn_client import ERRORS, OUTPUT, CommandResult, SpawnClient
from tuiexp.programs.command.template import OUTPUT_FILE, fill, measured_command, placeholders
from tuiexp.programs.counters import Counters, available_counters
from tuiexp.programs.exceeded import exceeded_limit, timeout
from tuiexp.programs.exit_status import describe_exit
from tuiexp.programs.generators import whole_seed
from tuiexp.programs.interface import Session
from tuiexp.programs.results import TrialError
from tuiexp.programs.trace_buffer import thinned

Settings = Mapping[str, Argument]
_TAIL_BYTES = 1500
_LEFT_RUNNING = (
    "the command ended with work still running in the background, which would not be measured\n"
    "Keep that work in the foreground, or end the script with 'wait'. A server belongs in 'setup'."
)
_PLAIN_TERMINAL = {"TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat"}
"""What asks a program to write to a terminal as it would to a file."""
_REJECTING_CODES = range(1, 126)
"""A checker's other exit codes are those of a program that crashed or could not be started."""


@contextmanager
def set_up(
    design: Design, command: Command, points: Sequence[Settings], stopping: Callable[[], bool]
) -> Iterator[None]:
    """Run each distinct set-up command once. What it leaves running lasts as long as the run."""
    template = command.setup or ()
    with closing(SpawnClient(design.directory)) as client:
        distinct = {tuple(command_line(template, own, command.shell)): own for own in points}
        for line, settings in distinct.items():
            try:
                variables = _variables(command, settings)
                ended = client.run(list(line), variables, capture=True, stopping=stopping)
                if ended is None:
                    break
                _require_success(client, ended, (0,), "it")
            except TrialError as error:
                in_shell = goes_through_shell(template, command.shell)
                shown = fill(str(template), settings) if in_shell else shlex.join(line)
                raise RunError(f"the set-up, {shown}, failed: {error}") from None
        yield


class CommandSession(Session):
    """Runs a command's trials through a spawn server."""

    def __init__(self, design: Design, command: Command) -> None:
        self._design, self._command = design, command
        self._printed = PrintedValues(design, command)
        self._counted = available_counters(counter_names(design, command))
        whole, live = bool(command.verify), bool(design.trace)
        self._reads_output = bool(self._printed.names or command.keep_output or whole or live)
        self._client = SpawnClient(design.directory, whole_output=whole, live=live)
        # The checker has a server of its own, so that its output doesn't replace the trial's.
        self._checker = SpawnClient(design.directory) if command.verify else None

    def run(self, batch: Batch, outcome: Outcome) -> None:
        for row in outcome.rows():
            trial = batch.trial.item(row)
            provided = {"seed": whole_seed(batch.key.item(row)), "trial": trial}
            settings = {**provided, **batch.settings(row)}
            try:
                for repeatable in (True, False):
                    if self._trial(settings, row, outcome, repeatable, warm_up=not trial):
                        break
            except TrialError as error:
                outcome.fail(row, str(error))

    def close(self) -> None:
        self._client.close()
        if self._checker:
            self._checker.close()

    def _trial(
        self, settings: Settings, row: int, outcome: Outcome, repeatable: bool, *, warm_up: bool
    ) -> bool:
        """Run one trial. False if it must be repeated, because its end may have been seen late."""
        command = self._command
        self._untimed("prepare", settings)
        try:
            ended, counts = self._measure(settings)
            if repeatable and ended.suspended and (self._design.timing.timed or ended.timed_out):
                return False
            if command.keep_output and not warm_up:
                output, errors = self._streams(ended)
                outcome.keep(row, (compressed_ends(output), compressed_ends(errors)))
            if self._record_limit(ended, row, outcome):
                with suppress(TrialError):
                    self._record_trace(ended, settings, row, outcome)
            else:
                self._record(ended, counts, settings, row, outcome)
                if not warm_up:
                    self._verify(ended, settings, row, outcome)
        finally:
            self._untimed("cleanup", settings)
        return True

    def _measure(self, settings: Settings) -> tuple[CommandResult, Mapping[str, float]]:
        """How the trial's own command ended, and its counters' events."""
        client, template = self._client, measured_command(self._command, settings)
        if not self._counted:
            return self._launch(client, template, settings, measured=True), {}
        with closing(Counters(self._counted, children_of=client.pid)) as counters:
            return self._launch(client, template, settings, measured=True), counters.stop()

    def _untimed(self, key: str, settings: Settings) -> None:
        if template := getattr(self._command, key):
            ended = self._launch(self._client, template, settings, measured=False)
            _require_success(self._client, ended, (0,), f"the {key} command")

    def _streams(self, ended: CommandResult) -> tuple[bytes, bytes]:
        output = self._client.text(OUTPUT, ended.output_bytes)
        if self._design.trace:
            output = without_colours(output)
        return output, self._client.text(ERRORS, ended.error_bytes)

    def _record_limit(self, ended: CommandResult, row: int, outcome: Outcome) -> bool:
        """Whether the trial passed a limit, also between two samples. If so, that is recorded."""
        design, used = self._design, (ended.wall_time, ended.cpu_time, ended.max_rss)
        if exceeded := ended.exceeded or exceeded_limit(design, *used):
            exceeded.record(design, outcome, row)
        elif design.limits.timeout and ended.timed_out:
            timeout(design.limits.timeout, ended.cpu_time).record(design, outcome, row)
        else:
            return False
        return True

    def _record(
        self,
        ended: CommandResult,
        counts: Mapping[str, float],
        settings: Settings,
        row: int,
        outcome: Outcome,
    ) -> None:
        _require_success(self._client, ended, self._command.exit_codes, "the command")
        if ended.left_running:
            raise TrialError(_LEFT_RUNNING)
        streams = self._streams(ended) if self._printed.names else (b"", b"")
        measured = {one.name: getattr(ended, one.name) for one in MEASURED}
        measured |= self._record_trace(ended, settings, row, outcome)
        self._printed.store(outcome, row, settings, streams, {**measured, **counts})

    def _record_trace(
        self, ended: CommandResult, settings: Settings, row: int, outcome: Outcome
    ) -> dict[str, float]:
        """Keep the trial's trace, if the design has one, and give its last point by name."""
        if not (trace := self._design.trace):
            return {}
        client = self._client
        streams = (
            timed_lines(client.parts(one, total), *client.arrivals(one), ended=not ended.timed_out)
            for one, total in ((OUTPUT, ended.output_bytes), (ERRORS, ended.error_bytes))
        )
        points = printed_trace(trace, self._printed.patterns.at(settings), streams)
        if points is None and trace.y not in self._design.checks.optional:
            raise TrialError(
                f"the command printed no value of '{trace.y}' for its trace. Print "
                f"{trace.y}=VALUE, or give it a pattern under [patterns]."
            )
        if points is None or not len(points):
            return {}
        outcome.keep_trace(row, thinned(points))
        return {trace.x_name: points.item(-1, 0), trace.y: points.item(-1, 1)}

    def _verify(self, ended: CommandResult, settings: Settings, row: int, outcome: Outcome) -> None:
        if not (self._checker and self._command.verify):
            return
        settings = {**settings, OUTPUT_FILE: self._client.output_file(ended.output_bytes)}
        checked = self._launch(self._checker, self._command.verify, settings, measured=False)
        try:
            _require_success(self._checker, checked, (0,), "the verify command")
        except TrialError as error:
            if checked.code not in _REJECTING_CODES:
                raise
            outcome.status[row] = WRONG
            outcome.explain(row, str(error))

    def _launch(
        self, client: SpawnClient, template: CommandLine, settings: Settings, *, measured: bool
    ) -> CommandResult:
        design = self._design
        try:
            line = command_line(template, settings, self._command.shell)
        except InputError as error:
            raise TrialError(error.problems[0].what) from None
        stdin = fill(self._command.stdin or "", settings) if measured else ""
        variables = _variables(self._command, settings)
        if design.trace:
            variables = _PLAIN_TERMINAL | variables
        if self.echo:
            assignments = [f"{name}={shlex.quote(text)}" for name, text in variables.items()]
            redirection = ["<", shlex.quote(stdin)] if stdin else []
            print("$", *assignments, shlex.join(line), *redirection, file=sys.stderr, flush=True)
        limits = None
        if measured and (design.limits.memory_limit or design.limits.cpu_limit):
            from tuiexp.programs.limits import LimitWatch

            limits = LimitWatch(design, client.pid, with_root=False)
        ended = client.run(
            line,
            variables,
            stdin=stdin,
            capture=self.echo or not measured or self._reads_output,
            timeout=design.limits.timeout if measured and not design.limits.cpu_limit else None,
            measured=measured,
            limits=limits,
        )
        assert ended
        if self.echo:
            for stream, total in ((OUTPUT, ended.output_bytes), (ERRORS, ended.error_bytes)):
                sys.stderr.buffer.write(client.text(stream, total))
            sys.stderr.buffer.flush()
        return ended


def _variables(command: Command, settings: Settings) -> dict[str, str]:
    """The variables to add. At set-up, one that depends on the trial is left out."""
    return {
        name: fill(text, settings)
        for name, text in command.environment.items()
        if all(word in settings for word in placeholders(text))
    }


def _require_success(
    client: SpawnClient, ended: CommandResult, codes: Sequence[int], who: str
) -> None:
    if ended.code not in codes:
        said = client.text(ERRORS, ended.error_bytes) or client.text(OUTPUT, ended.output_bytes)
        details = said[-_TAIL_BYTES:].decode(errors="replace")
        raise TrialError(f"{who} {describe_exit(ended.code)}\n{details}".strip())
