"""A command's trials: prepare, run and measure, read the output, clean up."""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from tuiexp.design.indicator import MEASURED
from tuiexp.design.model import Argument, Command, Design
from tuiexp.errors import RunError
from tuiexp.programs.batch import Batch, Outcome
from tuiexp.programs.command import counter_names
from tuiexp.programs.command.output import OutputReader, printed_number
from tuiexp.programs.command.spawn_client import ERRORS, OUTPUT, CommandResult, SpawnClient
from tuiexp.programs.command.template import arguments, fill, measured_command, placeholders
from tuiexp.programs.counters import Counters, available_counters, why_unavailable
from tuiexp.programs.exit_status import describe_exit
from tuiexp.programs.generators import whole_seed
from tuiexp.programs.interface import Session
from tuiexp.programs.results import RequiredOutputs, TrialError

Settings = Mapping[str, Argument]
_TAIL_BYTES = 1500
_LEFT_RUNNING = (
    "the command ended with work still running in the background, which would not be measured\n"
    "Keep that work in the foreground, or end the script with 'wait'. A server belongs in 'setup'."
)


@contextmanager
def set_up(
    design: Design, command: Command, points: Sequence[Settings], stopping: Callable[[], bool]
) -> Iterator[None]:
    """Run each distinct set-up command once. What it leaves running lasts as long as the run."""
    with closing(SpawnClient(design.directory)) as client:
        distinct = {
            tuple(arguments(command.setup or (), settings)): settings for settings in points
        }
        for line, settings in distinct.items():
            try:
                variables = _variables(command, settings)
                ended = client.run(list(line), variables, capture=True, stopping=stopping)
                if ended is None:
                    break
                _require_success(client, ended, (0,), "it")
            except TrialError as error:
                raise RunError(f"the set-up, {shlex.join(line)}, failed: {error}") from None
        yield


class CommandSession(Session):
    """Runs a command's trials through a spawn server."""

    def __init__(self, design: Design, command: Command) -> None:
        self._design, self._command = design, command
        self._wanted = RequiredOutputs(design, tuple(indicator.name for indicator in MEASURED))
        self._reader = OutputReader(self._wanted.reported, command.patterns)
        self._counter_names = counter_names(design, command)
        self._counted = available_counters(self._counter_names)
        self._client = SpawnClient(design.directory)

    def run(self, batch: Batch, outcome: Outcome) -> None:
        for row in outcome.rows():
            provided = {"seed": whole_seed(batch.key.item(row)), "trial": batch.trial.item(row)}
            settings = {**provided, **batch.settings(row)}
            try:
                if self._trial(settings, row, outcome, repeatable=True):
                    self._trial(settings, row, outcome, repeatable=False)
            except TrialError as error:
                outcome.fail(row, str(error))

    def close(self) -> None:
        self._client.close()

    def _trial(self, settings: Settings, row: int, outcome: Outcome, *, repeatable: bool) -> bool:
        """Run one trial. True if it must be repeated, because its end may have been seen late."""
        self._untimed("prepare", settings)
        try:
            line = arguments(measured_command(self._command, settings), settings)
            with closing(Counters(self._counted, children_of=self._client.pid)) as counters:
                ended = self._launch(line, settings, measured=True)
                counts = counters.stop()
            if repeatable and ended.suspended and (self._design.timed or ended.timed_out):
                return True
            self._record(ended, counts, row, outcome)
        finally:
            self._untimed("cleanup", settings)
        return False

    def _untimed(self, key: str, settings: Settings) -> None:
        if template := getattr(self._command, key):
            ended = self._launch(arguments(template, settings), settings, measured=False)
            _require_success(self._client, ended, (0,), f"the {key} command")

    def _record(
        self, ended: CommandResult, counts: Mapping[str, float], row: int, outcome: Outcome
    ) -> None:
        command, wanted, limit = self._command, self._wanted, self._design.timeout
        if limit and ended.timed_out:
            outcome.time_out(row, wanted.indicators, limit, ended.cpu_time)
            return
        _require_success(self._client, ended, command.exit_codes, "the command")
        if ended.left_running:
            raise TrialError(_LEFT_RUNNING)
        printed = {}
        if wanted.reported:
            errors = self._client.text(ERRORS, ended.error_bytes if command.patterns else 0)
            printed = self._reader.read(self._client.text(OUTPUT, ended.output_bytes), errors)
        for name in wanted.reported:
            if name not in printed and name not in counts:
                raise TrialError(self._not_printed(name))
        values = {**ended._asdict(), **counts}
        values |= {
            name: text if name in wanted.declared_text else printed_number(text)
            for name, text in printed.items()
        }
        for column, name in enumerate(wanted.indicators):
            wanted.store(outcome, row, column, values[name])
        if wanted.answer:
            outcome.answer(row, printed[wanted.answer])

    def _not_printed(self, name: str) -> str:
        what = f"the command printed no line {name}=VALUE, and no JSON line with '{name}'"
        if name in self._counter_names:
            return f"{what}\nIt can't be counted here: {why_unavailable(name)}."
        return what

    def _launch(self, line: list[str], settings: Settings, *, measured: bool) -> CommandResult:
        stdin = fill(self._command.stdin or "", settings) if measured else ""
        variables = _variables(self._command, settings)
        if self.echo:
            assignments = [f"{name}={shlex.quote(text)}" for name, text in variables.items()]
            redirection = ["<", shlex.quote(stdin)] if stdin else []
            print("$", *assignments, shlex.join(line), *redirection, file=sys.stderr, flush=True)
        ended = self._client.run(
            line,
            variables,
            stdin=stdin,
            capture=self.echo or not measured or bool(self._wanted.reported),
            timeout=self._design.timeout if measured else None,
            measured=measured,
        )
        assert ended
        if self.echo:
            for stream, total in ((OUTPUT, ended.output_bytes), (ERRORS, ended.error_bytes)):
                sys.stderr.buffer.write(self._client.text(stream, total))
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
