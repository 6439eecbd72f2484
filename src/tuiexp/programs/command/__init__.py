"""Any command as a program."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path

from tuiexp.design.indicator import MEASURED, infer_indicator
from tuiexp.design.model import COMMAND_FACTOR, Argument, Command, CommandLine, Design
from tuiexp.design.points import design_points
from tuiexp.design.reading import KEYS, MISPLACED
from tuiexp.errors import InputError, Problem, input_error, suggest
from tuiexp.programs.command.template import (
    ESCAPING,
    PROVIDED,
    arguments,
    fill,
    placeholders,
    words_of,
)
from tuiexp.programs.interface import Parameter, Program, Session, files_among
from tuiexp.text import label

_SCRIPTS = (".py", ".sh", ".pl", ".rb", ".js", ".jl", ".r", ".jar")
_INTERPRETER = re.compile(r"(python|pypy|java|node|julia|perl|ruby|Rscript|(ba)?sh)[\d.]*")


def measured_command(command: Command, settings: Mapping[str, Argument]) -> CommandLine:
    if command.run is not None:
        return command.run
    level = settings[COMMAND_FACTOR]
    return level if isinstance(level, tuple) else label(level)


def executable(name: str, directory: Path, environment: Mapping[str, str]) -> str | None:
    path = environment.get("PATH", os.environ.get("PATH"))
    return shutil.which(str(directory / name) if "/" in name else name, path=path)


class CommandProgram(Program):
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
        self.indicators = (*MEASURED, *map(infer_indicator, command.patterns))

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

    def check(self, design: Design) -> list[Problem]:
        problems = list(self._problems)
        steady = [*design.factor_names, *design.fixed]
        for where, names in self._used.items():
            known = steady if where == "setup" else [*steady, *design.noise, *PROVIDED]
            for name in dict.fromkeys(name for name in names if name not in known):
                hint = hint if (hint := suggest(name, known)).startswith("Did") else ""
                remedy = f"{hint or 'Give it a value or levels.'} {ESCAPING}"
                if name in (*design.noise, *PROVIDED):
                    remedy = "Set-up runs once, not for each trial: use prepare."
                problems.append(Problem(where, f"nothing fills the placeholder {{{name}}}", remedy))
        for name in self._command.environment:
            if not name or "=" in name or "\0" in name:
                problems.append(
                    Problem(f"environment.{name}", "this can't name a variable", "Rename it.")
                )
        problems += self._pattern_problems(design)
        problems += self._idle_problems(design)
        return problems or ([] if self._command.setup else self._missing_files())

    def _pattern_problems(self, design: Design) -> Iterator[Problem]:
        for name, pattern in self._command.patterns.items():
            where, remedy = f"patterns.{name}", r"Put brackets round the value: 'nodes: (\d+)'."
            try:
                if re.compile(pattern).groups != 1:
                    yield Problem(where, "a pattern needs exactly one group", remedy)
            except (re.error, OverflowError, RecursionError) as error:
                yield Problem(where, f"this is not a regular expression: {error}", remedy)
            if name in (indicator.name for indicator in MEASURED):
                yield Problem(where, "tuiexp measures this itself", "Give yours another name.")

    def _idle_problems(self, design: Design) -> Iterator[Problem]:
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
        for name in sorted({line[0] for line in self._filled(1) if line and line[0]}):
            if not executable(name, directory, {}):
                remedy = f"Check its name and permissions. A path like ./x starts at {directory}."
                if "=" in name:
                    remedy = "No shell is involved: put variables under [environment]."
                problems.append(Problem("command", f"there is no program '{name}'", remedy))
        for name in self._inputs:
            if not os.path.exists(directory / name):
                problems.append(
                    Problem("stdin", f"there is no file '{name}'", f"Paths start at {directory}.")
                )
        return problems

    def remarks(self, design: Design) -> list[str]:
        used = {name for names in self._used.values() for name in names} | {COMMAND_FACTOR}
        return super().remarks(design) + [
            f"no placeholder uses {{{name}}}, so it changes nothing in the command."
            for name in (*design.factor_names, *design.fixed, *design.noise)
            if name not in used
        ]

    @cached_property
    def _settings(self) -> list[dict[str, Argument]]:
        with suppress(InputError):  # the plan's problems are reported on their own
            return [self._design.settings(point) for point in design_points(self._design)]
        return []

    @cached_property
    def _lines(self) -> set[tuple[str, ...]]:
        return self._filled(None)

    def _filled(self, length: int | None) -> set[tuple[str, ...]]:
        """The measured commands' first words. An argument that varies by trial is empty."""
        lines = set()
        for settings in self._settings:
            with suppress(KeyError, InputError):
                words = words_of(measured_command(self._command, settings))[:length]
                if re.search("[{}]", "".join(words)):
                    steady = tuple(word if _is_steady(word, settings) else "" for word in words)
                    words = tuple(arguments(steady, settings))
                elif self._command.run is not None:
                    return {words}
                lines.add(words)
        return lines

    @cached_property
    def _inputs(self) -> set[str]:
        word = self._command.stdin
        return {fill(word, s) for s in self._settings if word and _is_steady(word, s)}

    def sources(self) -> list[Path]:
        directory = self._design.directory
        names = {line[0] for line in self._lines if line and line[0]}
        found = {Path(path) for name in names if (path := executable(name, directory, {}))}
        scripts = map(_script, self._lines)
        return sorted(found | set(files_among(scripts, directory)))

    def files(self, design: Design) -> list[Path]:
        words = {
            part
            for line in self._lines
            for word in line[1:]
            for part in (word, word.partition("=")[2])
        }
        words |= {v for settings in self._settings for v in settings.values() if isinstance(v, str)}
        return sorted({*self.sources(), *files_among(words | self._inputs, design.directory)})

    def set_up(
        self, design: Design, stopping: Callable[[], bool]
    ) -> AbstractContextManager[object]:
        if not self._command.setup:
            return super().set_up(design, stopping)
        from tuiexp.programs.command.session import set_up

        return set_up(design, self._command, self._settings, stopping)

    def open(self, design: Design) -> Session:
        from tuiexp.programs.command.session import CommandSession

        return CommandSession(design, self._command, self.sources())


def _script(line: tuple[str, ...]) -> str | None:
    """The code that the command runs. Only an interpreter's options are known to come before it."""
    words = line[1:] if line and _INTERPRETER.fullmatch(os.path.basename(line[0])) else line[1:2]
    return next((word for word in words if word.lower().endswith(_SCRIPTS)), None)


def _is_steady(word: str, settings: Mapping[str, Argument]) -> bool:
    return all(name in settings for name in placeholders(word))
