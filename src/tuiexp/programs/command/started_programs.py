"""The programs and standard inputs that a design's commands would not find."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tuiexp.design.model import Command, CommandLine
from tuiexp.errors import Problem
from tuiexp.programs.command.named_files import (
    PER_TRIAL_VALUE,
    Settings,
    executable,
    point_lines,
    point_text,
)
from tuiexp.programs.command.shell import needed_programs
from tuiexp.programs.command.template import measured_command, placeholders, unexpanded


def missing_programs(
    command: Command, directory: Path, points: Sequence[Settings]
) -> Iterator[Problem]:
    """A problem for each, unless `prepare` or the design's own PATH may provide it."""
    if command.prepare or "PATH" in command.environment:
        return
    measured: dict[CommandLine, list[Settings]] = {}
    for settings in points:
        with suppress(KeyError):  # a factor that couldn't be read is reported on its own
            measured.setdefault(measured_command(command, settings), []).append(settings)
    everywhere = [settings for own in measured.values() for settings in own]
    checker = {command.verify: everywhere} if command.verify else {}
    for where, templates in (("command", measured), ("verify", checker)):
        names = {
            name
            for template, own in templates.items()
            for word in needed_programs(template, command.shell)
            for name in _fillings(word, own)
        }
        for name in sorted(names):
            if name and PER_TRIAL_VALUE not in name and not executable(name, directory, {}):
                remedy = _remedy(name, command, directory)
                yield Problem(where, f"there is no program '{name}'", remedy)
    stdin = command.stdin
    for name in sorted({point_text(stdin, settings) for settings in everywhere if stdin}):
        if PER_TRIAL_VALUE not in name and not os.path.exists(directory / name):
            yield Problem("stdin", f"there is no file '{name}'", f"Paths start at {directory}.")


def _remedy(name: str, command: Command, directory: Path) -> str:
    if "=" in name:
        return "No shell is involved: put variables under [environment], or turn on 'shell'."
    if unexpanded(name):
        return "No shell is involved, so nothing in it is expanded. Turn on 'shell'."
    remedy = f"Check its name and permissions. A path like ./x starts at {directory}."
    if command.setup:
        return f"The set-up has run, and did not make it. {remedy}"
    return f"{remedy} If it must be built first, give the command that builds it as 'setup'."


def _fillings(word: str, points: Sequence[Settings]) -> set[str]:
    """The distinct programs that a command's first word stands for at these points."""
    distinct = {tuple(map(settings.get, placeholders(word))): settings for settings in points}
    lines = (line for one in distinct.values() for line in point_lines((word,), one, False))
    return {line[0] for line in lines if line}
