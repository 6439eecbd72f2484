"""From a design's templates to running commands, and the set-up and teardown around a run."""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tuiexp.design.model import Argument, Command, CommandLine, Design
from tuiexp.errors import InputError, RunError
from tuiexp.harness.processes import describe_exit
from tuiexp.harness.results import TrialError
from tuiexp.programs.command.named_files import NamedFiles
from tuiexp.programs.command.set_up_products import SetUpProducts
from tuiexp.programs.command.shell import command_line, goes_through_shell
from tuiexp.programs.command.spawn_client import CommandResult, Request, SpawnClient
from tuiexp.programs.command.template import fill, measured_command, placeholders

Settings = Mapping[str, Argument]
_TAIL_BYTES = 1500
_PLAIN_TERMINAL = {"TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat"}
"""What asks a program to write to a terminal as it would to a file."""


class Launcher:
    """Fills in a design's templates, and runs them through a spawn server of its own."""

    def __init__(
        self,
        design: Design,
        command: Command,
        *,
        whole_output: bool = False,
        measures: bool = False,
    ) -> None:
        """Only a launcher that `measures` runs the trials' own commands."""
        self._design, self._command = design, command
        self._live = measures and bool(design.trace)
        grace = command.grace if measures and design.has_limits else None
        self.client = SpawnClient(
            design.directory, whole_output=whole_output, live=self._live, grace=grace
        )
        self.echo = False
        """Whether each command and its output are shown on standard error."""

    def measured(self, settings: Settings, capture: bool) -> Request:
        """The request for a trial's own command."""
        stdin = fill(self._command.stdin or "", settings)
        request = self.request(measured_command(self._command, settings), settings, stdin)
        return request._replace(stdin=stdin, capture=capture, measured=True)

    def request(self, template: CommandLine, settings: Settings, stdin: str = "") -> Request:
        try:
            line = command_line(template, settings, self._command.shell)
        except InputError as error:
            raise TrialError(error.problems[0].what) from None
        # At set-up, a variable that depends on the trial is left out.
        variables = (_PLAIN_TERMINAL if self._live else {}) | {
            name: fill(text, settings)
            for name, text in self._command.environment.items()
            if all(word in settings for word in placeholders(text))
        }
        if self.echo:
            assignments = [f"{name}={shlex.quote(text)}" for name, text in variables.items()]
            redirection = ["<", shlex.quote(stdin)] if stdin else []
            print("$", *assignments, shlex.join(line), *redirection, file=sys.stderr, flush=True)
        return self.client.request(line, variables)

    def run(self, template: CommandLine, settings: Settings) -> CommandResult:
        """Run a command that is not measured."""
        ended = self.client.run(self.request(template, settings))
        assert ended
        if self.echo:
            self.show_output()
        return ended

    def show_output(self) -> None:
        sys.stderr.buffer.write(self.client.output.ends() + self.client.errors.ends())
        sys.stderr.buffer.flush()

    def require_success(self, ended: CommandResult, who: str, codes: Sequence[int] = (0,)) -> None:
        """Raise TrialError, with the end of its output, if the last command failed."""
        if ended.exit_code not in codes:
            said = self.client.errors.ends(_TAIL_BYTES) or self.client.output.ends(_TAIL_BYTES)
            details = said[-_TAIL_BYTES:].decode(errors="replace")
            raise TrialError(f"{who} {describe_exit(ended.exit_code)}\n{details}".strip())

    def close(self) -> None:
        self.client.close()


@contextmanager
def around_run(
    design: Design, command: Command, points: Sequence[Settings], stopping: Callable[[], bool]
) -> Iterator[set[str]]:
    """Run the set-up, and afterwards the teardown. Until then, what it leaves goes on running.

    It gives the files that the set-up of one level made, and that of another then replaced.
    """
    overwritten: set[str] = set()

    def named(settings: Settings) -> list[Path]:
        return NamedFiles(command, design.directory).of_point(settings)

    def run_each(name: str, template: CommandLine | None, stopping: Callable[[], bool]) -> bool:
        """Run each distinct filling of a template. False if that was given up."""
        if not template:
            return True
        distinct = {tuple(command_line(template, own, command.shell)): own for own in points}
        products = None
        if template is command.setup and len(distinct) > 1:
            products = SetUpProducts(design.directory, named(points[0]), overwritten)
        for line, settings in distinct.items():
            try:
                ended = launcher.client.run(launcher.request(template, settings), stopping)
                if ended is None:
                    return False
                launcher.require_success(ended, "it")
            except TrialError as error:
                in_shell = goes_through_shell(template, command.shell)
                shown = fill(str(template), settings) if in_shell else shlex.join(line)
                raise RunError(f"the {name}, {shown}, failed: {error}") from None
            if products:
                products.note_set_up(named(settings))
        return True

    with closing(Launcher(design, command)) as launcher:
        ready = run_each("set-up", command.setup, stopping)
        teardown = command.teardown if ready else None
        try:
            yield overwritten
        except Exception:
            with suppress(RunError):  # the first failure is the one to report
                run_each("teardown", teardown, lambda: False)
            raise
        run_each("teardown", teardown, lambda: False)
