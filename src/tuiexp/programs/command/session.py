"""A command's trials: prepare, run and measure, read the output, clean up."""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from tuiexp.design.indicator import MEASURED, OUTPUT_BYTES
from tuiexp.design.model import Argument, Command, Design
from tuiexp.errors import RunError
from tuiexp.files import modified_time
from tuiexp.programs.batch import Batch, Outcome
from tuiexp.programs.command import measured_command
from tuiexp.programs.command.output import OutputReader, printed_number
from tuiexp.programs.command.spawn_client import ERRORS, OUTPUT, CommandResult, SpawnClient
from tuiexp.programs.command.template import arguments, fill, placeholders
from tuiexp.programs.exit_status import describe_exit
from tuiexp.programs.generators import whole_seed
from tuiexp.programs.interface import Session
from tuiexp.programs.results import RequiredOutputs, TrialError, as_number

Settings = Mapping[str, Argument]
_TAIL_BYTES = 1500


@contextmanager
def set_up(
    design: Design, command: Command, points: Sequence[Settings], stopping: Callable[[], bool]
) -> Iterator[None]:
    """Run each distinct set-up command once. What it leaves running lasts as long as the run."""
    with closing(SpawnClient(design.directory)) as launching:
        distinct = {
            tuple(arguments(command.setup or (), settings)): settings for settings in points
        }
        for line, settings in distinct.items():
            try:
                variables = _variables(command, settings)
                ended = launching.run(list(line), variables, capture=True, stopping=stopping)
                if ended is None:
                    break
                _require_success(launching, ended, (0,), "it")
            except TrialError as error:
                raise RunError(f"the set-up, {shlex.join(line)}, failed: {error}") from None
        yield


class CommandSession(Session):
    def __init__(self, design: Design, command: Command, sources: Sequence[Path]) -> None:
        self._design, self._command = design, command
        self._wanted = RequiredOutputs(design, tuple(indicator.name for indicator in MEASURED))
        self._reader = OutputReader(self._wanted.reported, command.patterns)
        self._reading = bool(self._wanted.reported) or OUTPUT_BYTES.name in design.indicators
        self._launching = SpawnClient(design.directory)
        # A program that `prepare` builds changes at every trial, by design.
        self._stamps = {path: modified_time(path) for path in sources if not command.prepare}

    def run(self, batch: Batch, outcome: Outcome) -> None:
        self._require_unchanged()
        for row in outcome.rows():
            provided = {"seed": whole_seed(batch.key.item(row)), "trial": batch.trial.item(row)}
            settings = {**provided, **batch.settings(row)}
            try:
                self._untimed("prepare", settings)
                try:
                    self._measure(settings, row, outcome)
                finally:
                    self._untimed("cleanup", settings)
            except TrialError as error:
                outcome.fail(row, str(error))

    def close(self) -> None:
        self._launching.close()

    def _require_unchanged(self) -> None:
        for path, stamp in self._stamps.items():
            if modified_time(path) != stamp:
                raise RunError(
                    f"{path} changed during the run. Restore it and resume, or run anew."
                )

    def _untimed(self, key: str, settings: Settings) -> None:
        if template := getattr(self._command, key):
            ended = self._launch(arguments(template, settings), settings, measured=False)
            _require_success(self._launching, ended, (0,), f"the {key} command")

    def _measure(self, settings: Settings, row: int, outcome: Outcome) -> None:
        command, wanted, limit = self._command, self._wanted, self._design.timeout
        line = arguments(measured_command(command, settings), settings)
        ended = self._launch(line, settings, measured=True)
        if limit and ended.timed_out:
            outcome.time_out(row, wanted.indicators, limit, ended.cpu_time)
            return
        _require_success(self._launching, ended, command.exit_codes, "the command")
        printed = {}
        if wanted.reported:
            errors = self._launching.text(ERRORS, ended.error_bytes if command.patterns else 0)
            printed = self._reader.read(self._launching.text(OUTPUT, ended.output_bytes), errors)
        outcome.values[row] = [
            as_number(printed_number(printed[name]), name)
            if name in printed
            else getattr(ended, name)
            for name in wanted.indicators
        ]
        if wanted.answer:
            outcome.answer(row, printed[wanted.answer])

    def _launch(self, line: list[str], settings: Settings, *, measured: bool) -> CommandResult:
        stdin = fill(self._command.stdin or "", settings) if measured else ""
        variables = _variables(self._command, settings)
        if self.echo:
            assignments = [f"{name}={shlex.quote(text)}" for name, text in variables.items()]
            redirection = ["<", shlex.quote(stdin)] if stdin else []
            print("$", *assignments, shlex.join(line), *redirection, file=sys.stderr, flush=True)
        ended = self._launching.run(
            line,
            variables,
            stdin=stdin,
            capture=self.echo or not measured or self._reading,
            timeout=self._design.timeout if measured else None,
            measured=measured,
        )
        assert ended
        if self.echo:
            for stream, total in ((OUTPUT, ended.output_bytes), (ERRORS, ended.error_bytes)):
                sys.stderr.buffer.write(self._launching.text(stream, total))
            sys.stderr.buffer.flush()
        return ended


def _variables(command: Command, settings: Settings) -> dict[str, str]:
    """At set-up, a variable that depends on the trial has no value, and is left out."""
    return {
        name: fill(text, settings)
        for name, text in command.environment.items()
        if all(word in settings for word in placeholders(text))
    }


def _require_success(
    launching: SpawnClient, ended: CommandResult, codes: Sequence[int], who: str
) -> None:
    if ended.code not in codes:
        said = launching.text(ERRORS, ended.error_bytes) or launching.text(
            OUTPUT, ended.output_bytes
        )
        details = said[-_TAIL_BYTES:].decode(errors="replace")
        raise TrialError(f"{who} {describe_exit(ended.code)}\n{details}".strip())
