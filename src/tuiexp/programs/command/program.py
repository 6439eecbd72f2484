"""Any command as a program."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from tuiexp.design.indicator import (
    COUNTERS,
    CPU_TIME,
    DETAILS,
    MAX_RSS,
    WALL_TIME,
    Indicator,
    infer_indicator,
)
from tuiexp.design.keys.catalogue import MISPLACED, RESERVED_NAMES, top_level_names
from tuiexp.design.levels.arguments import as_options, unsplit_options
from tuiexp.design.model import COMMAND_FACTOR, Argument, Command, CommandLine, Design
from tuiexp.design.points import design_points
from tuiexp.errors import InputError, Problem, RunError, input_error
from tuiexp.harness.counters import needs_quiet_machine, why_unavailable
from tuiexp.harness.session import Session
from tuiexp.programs.command.named_files import NamedFiles, with_mentioned
from tuiexp.programs.command.patterns import counter_names, pattern_problems
from tuiexp.programs.command.shell import goes_through_shell, parse_line, simple_commands
from tuiexp.programs.command.started_programs import missing_programs
from tuiexp.programs.command.template import (
    ESCAPING,
    OUTPUT_FILE,
    PROVIDED,
    USE_A_SHELL,
    measured_command,
    placeholders,
    unexpanded,
    words_of,
)
from tuiexp.programs.interface import Parameter, Program

_RESOURCES = (WALL_TIME, CPU_TIME, MAX_RSS)
_ONCE = {"setup": "prepare", "teardown": "cleanup"}
"""The keys whose commands run once, each with its counterpart for every trial."""


class CommandProgram(Program):
    """A design's command, or its rival commands, with the steps around them."""

    name = "the command"
    help = "Any command. Each {name} in it is a parameter; {seed} and {trial} are provided."
    any_parameters = any_indicators = enforces_limits = True

    def __init__(self, design: Design, command: Command) -> None:
        self._design, self._command = design, command
        self._problems: list[Problem] = []
        self._used: dict[str, list[str]] = {}
        for where, template in self._templates():
            try:
                self._used.setdefault(where, []).extend(self._placeholders(template, where))
            except InputError as error:
                self._problems += error.problems
        names = dict.fromkeys(name for used in self._used.values() for name in used)
        self.parameters = tuple(
            Parameter(name, "algorithm", None, help=f"takes the place of {{{name}}}")
            for name in names
            if name not in PROVIDED and re.fullmatch(r"[\w-]+", name)
        )
        counters = [counter for counter in COUNTERS if counter.name not in command.patterns]
        self.indicators = (*command.measured, *counters, *map(infer_indicator, command.patterns))
        self.reads_clock = needs_quiet_machine(counter_names(design, command))
        self._named = NamedFiles(command, design.directory)

    def _templates(self) -> Iterator[tuple[str, CommandLine]]:
        command = self._command
        for level in self._design.arguments(COMMAND_FACTOR) if command.run is None else ():
            yield f"factors.{COMMAND_FACTOR}", measured_command(command, {COMMAND_FACTOR: level})
        for key in ("run", *_ONCE, "prepare", "cleanup", "verify"):
            step = getattr(command, key)
            for template in filter(None, step.values() if isinstance(step, Mapping) else [step]):
                yield "command" if key == "run" else key, template
        if command.stdin:
            yield "stdin", (command.stdin,)
        for name, text in command.environment.items():
            yield f"environment.{name}", (text,)

    def _placeholders(self, template: CommandLine, where: str) -> list[str]:
        """The parameters that a template uses. Raises InputError if it is invalid."""
        if goes_through_shell(template, self._command.shell):
            words: tuple[str, ...] = (str(template),)
            parse_line(words[0], where)
        elif not (words := words_of(template, where)):
            raise input_error(where, "the command is empty", "Give a program and arguments.")
        names = [name for word in words for name in placeholders(word, where)]
        return [name for name in names if not (where == "verify" and name == OUTPUT_FILE)]

    def automatic_indicators(self, design: Design) -> tuple[Indicator, ...]:
        return (*_RESOURCES, *DETAILS) if self._command.details else _RESOURCES

    def check(self, design: Design) -> list[Problem]:
        problems = list(self._problems)
        per_point = [*design.factor_names, *design.fixed]
        for where, names in self._used.items():
            known = per_point if where in _ONCE else [*per_point, *design.noise, *PROVIDED]
            spellings = {name.casefold(): name for name in known}
            for name in dict.fromkeys(name for name in names if name not in known):
                remedy = f"Give it a value or levels. {ESCAPING}"
                if close := get_close_matches(name[:100].casefold(), spellings, n=1):
                    remedy = f"Did you mean '{spellings[close[0]]}'? {ESCAPING}"
                if name in (*design.noise, *PROVIDED):
                    remedy = f"This runs once. For each trial, use '{_ONCE[where]}'."
                what = f"nothing fills the placeholder {{{name}}}"
                problems.append(Problem(where, what, remedy, parameter=name))
        for name in self._command.environment:
            if not name or "=" in name or "\0" in name:
                what = "this can't name a variable"
                problems.append(Problem(f"environment.{name}", what, "Rename it."))
        problems += pattern_problems(design, self._command)
        problems += self._ineffective_parameters(design)
        return problems or ([] if self._command.setup else list(self._missing()))

    def _ineffective_parameters(self, design: Design) -> Iterator[Problem]:
        """Parameters that would seem to take effect, and would not."""
        in_trials = {n for where, names in self._used.items() if where not in _ONCE for n in names}
        in_set_up = self._used.get("setup", [])
        for role, names in (("factors", design.factor_names), ("fixed", design.fixed)):
            for name in (name for name in names if name not in {*in_trials, COMMAND_FACTOR}):
                if name in RESERVED_NAMES and name not in in_set_up and not self._problems:
                    yield Problem(f"{role}.{name}", f"no placeholder uses {{{name}}}", MISPLACED)
                linked = design.points.listed or any(name in group for group in design.points.merge)
                if name in in_set_up and len(design.arguments(name)) > 1 and not linked:
                    what = (
                        f"all set-ups run first, so each level of '{name}' would measure the last"
                    )
                    remedy = f"Put {{{name}}} in the name of what it makes, and in the command."
                    yield Problem("setup", what, remedy)

    def remarks(self, design: Design) -> list[str]:
        used = {name for names in self._used.values() for name in names} | {COMMAND_FACTOR}
        unused = []
        for name in (*design.factor_names, *design.fixed, *design.noise):
            if name not in used:
                remark = f"no placeholder uses {{{name}}}, so it changes nothing in the command."
                unused.append(f"{remark} {MISPLACED}" if name in top_level_names() else remark)
        uncounted = [
            f"'{name}' can't be counted here: {reason}. Trials fail unless the command prints "
            f"{name}=VALUE."
            for name in counter_names(design, self._command)
            if (reason := why_unavailable(name))
        ]
        return [*super().remarks(design), *unused, *uncounted, *self._word_remarks(design)]

    def _word_remarks(self, design: Design) -> Iterator[str]:
        """Words that only a shell would expand, and levels that look like several arguments."""
        alone, literal, shell = set[str](), list[str](), self._command.shell
        for where, template in self._templates():
            with suppress(InputError):  # `check` reports it
                if where != "stdin" and not where.startswith("environment."):
                    alone.update(*simple_commands(template, shell))
                    if not shell and (word := unexpanded(template)):
                        literal.append(word)
        if literal:
            what = f"no shell is involved, so {literal[0]} reaches the command as it is written"
            yield f"{what}. {USE_A_SHELL}"
        for name in (*design.factor_names, *design.fixed):
            if f"{{{name}}}" in alone and (levels := unsplit_options(design.arguments(name))):
                yield (
                    f"'{levels[0]}' reaches the command as one argument. For several, make it a "
                    f"list under [factors]: {name} = [{json.dumps(as_options(levels[0]))}]."
                )

    @cached_property
    def _settings(self) -> list[dict[str, Argument]]:
        with suppress(InputError):  # the plan's problems are reported on their own
            return [self._design.settings(point) for point in design_points(self._design)]
        return []

    def _missing(self) -> Iterator[Problem]:
        return missing_programs(self._command, self._design.directory, self._settings)

    def files(self, design: Design) -> list[Path]:
        named = (path for settings in self._settings for path in self._named.of_point(settings))
        return sorted(with_mentioned(named, design.directory))

    def point_files(self, design: Design, settings: Mapping[str, Argument]) -> list[Path]:
        return self._named.of_point(settings)

    @contextmanager
    def set_up(self, design: Design, stopping: Callable[[], bool]) -> Iterator[None]:
        if not (self._command.setup or self._command.teardown):
            yield
            return
        from tuiexp.programs.command.launcher import around_run

        with around_run(design, self._command, self._settings, stopping) as overwritten:
            # The set-up may have made files since the disk was last looked at.
            self.overwritten, self._named = overwritten, NamedFiles(self._command, design.directory)
            if not stopping() and (missing := next(self._missing(), None)):
                raise RunError(f"{missing.what}. {missing.remedy}")
            yield

    def open(self, design: Design) -> Session:
        from tuiexp.programs.command.session import CommandSession

        used = {name for names in self._used.values() for name in names}
        return CommandSession(design, self._command, used)
