"""Any command as a program."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from tuiexp.design.indicator import (
    CPU_TIME,
    MAX_RSS,
    MEASURED,
    WALL_TIME,
    Indicator,
    infer_indicator,
)
from tuiexp.design.levels.arguments import as_options, unsplit_options
from tuiexp.design.model import COMMAND_FACTOR, Argument, Command, CommandLine, Design
from tuiexp.design.points import design_points
from tuiexp.design.reading import KEYS, MISPLACED
from tuiexp.errors import InputError, Problem, input_error
from tuiexp.programs.command.checks import pattern_problems, variable_problems
from tuiexp.programs.command.dependencies import (
    VARYING,
    Dependencies,
    Line,
    executable,
    point_line,
    point_text,
    script_of,
)
from tuiexp.programs.command.template import (
    ESCAPING,
    PROVIDED,
    measured_command,
    placeholders,
    words_of,
)
from tuiexp.programs.counters import COUNTER_NAMES, COUNTERS, needs_quiet_machine, why_unavailable
from tuiexp.programs.interface import Parameter, Program, Session, files_among

_RESOURCES = (WALL_TIME, CPU_TIME, MAX_RSS)


class CommandProgram(Program):
    """A design's command, or its rival commands, with the steps around them."""

    name = "the command"
    help = "Any command. Each {name} in it is a parameter; {seed} and {trial} are provided."
    any_parameters = any_indicators = enforces_timeout = True

    def __init__(self, design: Design, command: Command) -> None:
        self._design, self._command = design, command
        self._problems: list[Problem] = []
        self._used: dict[str, list[str]] = {}
        for where, template in self._templates():
            try:
                if not (words := words_of(template, where)):
                    raise input_error(
                        where, "the command is empty", "Give a program and arguments."
                    )
                self._used.setdefault(where, []).extend(
                    n for w in words for n in placeholders(w, where)
                )
            except InputError as error:
                self._problems += error.problems
        names = dict.fromkeys(name for used in self._used.values() for name in used)
        self.parameters = tuple(
            Parameter(name, "algorithm", None, help=f"takes the place of {{{name}}}")
            for name in names
            if name not in PROVIDED and re.fullmatch(r"[\w-]+", name)
        )
        counters = [counter for counter in COUNTERS if counter.name not in command.patterns]
        self.indicators = (*MEASURED, *counters, *map(infer_indicator, command.patterns))
        self.reads_clock = needs_quiet_machine(counter_names(design, command))
        self._dependencies = Dependencies(command, design.directory)

    def _templates(self) -> Iterator[tuple[str, CommandLine]]:
        command = self._command
        for level in self._design.arguments(COMMAND_FACTOR) if command.run is None else ():
            yield f"factors.{COMMAND_FACTOR}", measured_command(command, {COMMAND_FACTOR: level})
        for key in ("run", "setup", "prepare", "cleanup"):
            if template := getattr(command, key):
                yield "command" if key == "run" else key, template
        if command.stdin:
            yield "stdin", (command.stdin,)
        for name, text in command.environment.items():
            yield f"environment.{name}", (text,)

    def automatic_indicators(self, design: Design) -> tuple[Indicator, ...]:
        return _RESOURCES

    def format_1_change(self, design: Design) -> str | None:
        needed = {*design.indicators, design.agree} - {None}
        if needed <= {indicator.name for indicator in _RESOURCES}:
            return "its output went to /dev/null, for which many programs skip work"
        return None

    def check(self, design: Design) -> list[Problem]:
        problems = list(self._problems)
        per_point = [*design.factor_names, *design.fixed]
        for where, names in self._used.items():
            known = per_point if where == "setup" else [*per_point, *design.noise, *PROVIDED]
            spellings = {name.casefold(): name for name in known}
            for name in dict.fromkeys(name for name in names if name not in known):
                remedy = f"Give it a value or levels. {ESCAPING}"
                if close := get_close_matches(name[:100].casefold(), spellings, n=1):
                    remedy = f"Did you mean '{spellings[close[0]]}'? {ESCAPING}"
                if name in (*design.noise, *PROVIDED):
                    remedy = "Set-up runs once, not for each trial: use prepare."
                what = f"nothing fills the placeholder {{{name}}}"
                problems.append(Problem(where, what, remedy, parameter=name))
        problems += variable_problems(self._command)
        problems += pattern_problems(self._command)
        problems += self._ineffective_parameters(design)
        return problems or ([] if self._command.setup else self._missing_files())

    def _ineffective_parameters(self, design: Design) -> Iterator[Problem]:
        """Parameters that would seem to take effect, and would not."""
        in_trials = {n for where, names in self._used.items() if where != "setup" for n in names}
        in_set_up = self._used.get("setup", [])
        for role, names in (("factors", design.factor_names), ("fixed", design.fixed)):
            for name in (name for name in names if name not in {*in_trials, COMMAND_FACTOR}):
                if name in KEYS and name not in in_set_up and not self._problems:
                    yield Problem(f"{role}.{name}", f"no placeholder uses {{{name}}}", MISPLACED)
                linked = design.points.listed or any(name in group for group in design.points.merge)
                if name in in_set_up and len(design.arguments(name)) > 1 and not linked:
                    what = (
                        f"all set-ups run first, so each level of '{name}' would measure the last"
                    )
                    remedy = f"Put {{{name}}} in the name of what it makes, and in the command."
                    yield Problem("setup", what, remedy)

    def _missing_files(self) -> list[Problem]:
        directory, problems = self._design.directory, []
        if self._command.prepare or "PATH" in self._command.environment:
            return []
        for name in sorted(self._program_names):
            if not executable(name, directory, {}):
                remedy = f"Check its name and permissions. A path like ./x starts at {directory}."
                if "=" in name:
                    remedy = "No shell is involved: put variables under [environment]."
                problems.append(Problem("command", f"there is no program '{name}'", remedy))
        stdin = self._command.stdin
        for name in sorted({point_text(stdin, settings) for settings in self._settings if stdin}):
            if VARYING not in name and not os.path.exists(directory / name):
                problems.append(
                    Problem("stdin", f"there is no file '{name}'", f"Paths start at {directory}.")
                )
        return problems

    def remarks(self, design: Design) -> list[str]:
        used = {name for names in self._used.values() for name in names} | {COMMAND_FACTOR}
        unused = [
            f"no placeholder uses {{{name}}}, so it changes nothing in the command."
            for name in (*design.factor_names, *design.fixed, *design.noise)
            if name not in used
        ]
        uncounted = [
            f"'{name}' can't be counted here: {reason}. Trials fail unless the command prints "
            f"{name}=VALUE."
            for name in counter_names(design, self._command)
            if (reason := why_unavailable(name))
        ]
        return [*super().remarks(design), *unused, *uncounted, *self._unsplit_remarks(design)]

    def _unsplit_remarks(self, design: Design) -> Iterator[str]:
        """Levels such as `-O3 -g`, which look like several arguments and would arrive as one."""
        alone: set[str] = set()
        for where, template in self._templates():
            with suppress(InputError):  # `check` reports it
                if where != "stdin" and not where.startswith("environment."):
                    alone.update(words_of(template, where))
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

    def _leading_words(self, count: int | None) -> set[Line]:
        """The distinct measured commands, cut to their first `count` words."""
        lines = set()
        for settings in self._settings:
            with suppress(KeyError, InputError):  # these problems are reported on their own
                words = words_of(measured_command(self._command, settings))[:count]
                if self._command.run is not None and not any(map(placeholders, words)):
                    return {point_line(words, {})}
                lines.add(point_line(words, settings))
        return lines

    @cached_property
    def _program_names(self) -> set[str]:
        names = {line[0] for line in self._leading_words(1) if line}
        return {name for name in names if name and VARYING not in name}

    @cached_property
    def _scripts(self) -> set[str | None]:
        return set(map(script_of, self._leading_words(None)))

    def sources(self) -> list[Path]:
        """The programs and scripts that it starts directly, unless `prepare` could build them."""
        directory = self._design.directory
        programs = (executable(name, directory, {}) for name in self._program_names)
        found = {*map(Path, filter(None, programs)), *files_among(self._scripts, directory)}
        if self._command.prepare:
            return sorted(path for path in found if not path.is_relative_to(directory))
        return sorted(found)

    def files(self, design: Design) -> list[Path]:
        # A set-up may have made files since the disk was last looked at.
        self._dependencies = Dependencies(self._command, design.directory)
        return sorted(set(self.sources()).union(*map(self._dependencies.of_point, self._settings)))

    def point_files(self, design: Design, settings: Mapping[str, Argument]) -> list[Path]:
        return list(self._dependencies.of_point(settings))

    def set_up(
        self, design: Design, stopping: Callable[[], bool]
    ) -> AbstractContextManager[object]:
        if not self._command.setup:
            return super().set_up(design, stopping)
        from tuiexp.programs.command.session import set_up

        return set_up(design, self._command, self._settings, stopping)

    def open(self, design: Design) -> Session:
        from tuiexp.programs.command.session import CommandSession

        return CommandSession(design, self._command)


def counter_names(design: Design, command: Command) -> list[str]:
    """The design's indicators that are counters, unless the command prints its own value."""
    return [n for n in design.indicators if n in COUNTER_NAMES and n not in command.patterns]
