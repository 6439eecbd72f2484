"""The programs and scripts that a design's commands start, and those that are missing."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from tuiexp.design.model import Command, CommandLine
from tuiexp.errors import InputError, Problem
from tuiexp.programs.command.dependencies import (
    VARYING,
    Line,
    Settings,
    executable,
    point_lines,
    point_text,
    script_of,
    up_to_script,
)
from tuiexp.programs.command.shell import needed_programs, simple_commands
from tuiexp.programs.command.template import measured_command, placeholders, unexpanded
from tuiexp.programs.interface import files_among


class StartedPrograms:
    """What the commands of all design points start directly."""

    def __init__(self, command: Command, directory: Path, points: Sequence[Settings]) -> None:
        self._command, self._directory = command, directory
        self._points: dict[CommandLine, list[Settings]] = {}
        """The settings at which each template is measured."""
        for settings in points:
            with suppress(KeyError):  # a factor that couldn't be read is reported on its own
                self._points.setdefault(measured_command(command, settings), []).append(settings)

    def paths(self) -> set[Path]:
        """The programs and scripts that exist now."""
        names = {line[0] for line in self._heads if line}
        programs = filter(None, (executable(name, self._directory, {}) for name in names))
        return {*map(Path, programs), *files_among(map(script_of, self._heads), self._directory)}

    def missing(self) -> Iterator[Problem]:
        """A problem for each program and standard input that a trial would not find."""
        command, directory = self._command, self._directory
        if command.prepare or "PATH" in command.environment:
            return
        everywhere = [settings for points in self._points.values() for settings in points]
        checker = {command.verify: everywhere} if command.verify else {}
        for where, templates in (("command", self._points), ("verify", checker)):
            names = {
                line[0]
                for template, points in templates.items()
                for word in needed_programs(template, command.shell)
                for line in _fillings((word,), points)
                if line and line[0] and VARYING not in line[0]
            }
            for name in sorted(names):
                if not executable(name, directory, {}):
                    yield Problem(where, f"there is no program '{name}'", self._remedy(name))
        stdin = command.stdin
        for name in sorted({point_text(stdin, settings) for settings in everywhere if stdin}):
            if VARYING not in name and not os.path.exists(directory / name):
                yield Problem("stdin", f"there is no file '{name}'", f"Paths start at {directory}.")

    def _remedy(self, name: str) -> str:
        if "=" in name:
            return "No shell is involved: put variables under [environment], or turn on 'shell'."
        if unexpanded(name):
            return "No shell is involved, so nothing in it is expanded. Turn on 'shell'."
        remedy = f"Check its name and permissions. A path like ./x starts at {self._directory}."
        if self._command.setup:
            return f"The set-up has run, and did not make it. {remedy}"
        return f"{remedy} If it must be built first, give the command that builds it as 'setup'."

    @cached_property
    def _heads(self) -> set[Line]:
        """Each distinct simple command, cut down to its program and its script."""
        heads: set[Line] = set()
        for template, points in self._points.items():
            with suppress(InputError):  # reported on its own
                for words in simple_commands(template, self._command.shell):
                    for line in _fillings(up_to_script(words), points):
                        script = script_of(line)
                        heads.add((*line[:1], script) if script else line[:1])
        return heads


def _fillings(words: Line, points: Sequence[Settings]) -> set[Line]:
    """The distinct ways in which the points fill these words."""
    names = [name for word in words for name in placeholders(word)]
    distinct = {tuple(map(settings.get, names)): settings for settings in points}
    return {line for settings in distinct.values() for line in point_lines(words, settings, False)}
