"""The files that a command's design names. What its trials really use is observed instead.

These are for what must be known before a trial runs: where to watch, what to send to a cluster,
and what to give a revision that lacks it.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from tuiexp.design.model import Argument, Command, CommandLine, Design
from tuiexp.design.model.program import STEPS
from tuiexp.errors import InputError
from tuiexp.programs.command.shell import simple_commands
from tuiexp.programs.command.template import (
    PROVIDED,
    arguments,
    fill,
    measured_command,
    step_command,
)
from tuiexp.programs.function.local_imports import local_imports

Settings = Mapping[str, Argument]
Line = tuple[str, ...]

PER_TRIAL_VALUE = "\0"
"""Stands for a value that differs between trials. No file's name can contain it."""
_WORD = re.compile(r"[^\s'\"`;:&|()<>=,]+")
_MOST_SCRIPT_BYTES = 100_000
_NO_FILES = ("/proc/", "/sys/", "/dev/")


class _PerTrial(dict[str, Argument]):
    """A point's settings, with a marker for each placeholder that only a trial can fill."""

    def __missing__(self, name: str) -> str:
        return PER_TRIAL_VALUE


def executable(name: str, directory: Path, environment: Mapping[str, str]) -> str | None:
    """The path of the program that a command's first word names, if there is one."""
    if PER_TRIAL_VALUE in name:
        return None
    path = environment.get("PATH", os.environ.get("PATH"))
    return shutil.which(str(directory / name) if "/" in name else name, path=path)


def point_lines(template: CommandLine, settings: Settings, shell: bool) -> list[Line]:
    """The words of each command that a template starts at a point; none if it is invalid."""
    values = _PerTrial(settings)
    try:
        return [tuple(arguments(words, values)) for words in simple_commands(template, shell)]
    except InputError:
        return []


def point_text(template: str, settings: Settings) -> str:
    """One word, such as the name of the standard input, at a design point."""
    return fill(template, _PerTrial(settings))


def varies_by_trial(design: Design, command: Command) -> bool:
    """Whether two trials of one point may be given different words."""
    text = repr([command, design.arguments("command")])
    return any(f"{{{name}}}" in text for name in (*PROVIDED, *design.noise))


class NamedFiles:
    """Finds each design point's files and folders. It looks at the disk once for each word."""

    def __init__(self, command: Command, directory: Path) -> None:
        self._command, self._directory = command, directory
        self._in_word = cache(lambda word: paths_in(word, directory))
        self._program = cache(lambda word, path: executable(word, directory, {"PATH": path}))

    def of_point(self, settings: Settings) -> list[Path]:
        command = self._command
        steps = [command.verify, *(step_command(command, key, settings) for key in STEPS)]
        measured, *others = (
            point_lines(template or (), settings, command.shell)
            for template in (measured_command(command, settings), *steps)
        )
        variables = {name: point_text(text, settings) for name, text in command.environment.items()}
        search = variables.pop("PATH", os.environ.get("PATH", os.defpath))
        words = [word for lines in (measured, *others) for line in lines for word in line]
        words += [value for value in settings.values() if isinstance(value, str)]
        words += [point_text(command.stdin or "", settings), *variables.values()]
        programs = (self._program(line[0], search) for line in measured if line)
        found = {Path(program) for program in programs if program}
        return sorted(found.union(*map(self._in_word, words)))


def paths_in(text: str, directory: Path) -> list[Path]:
    """The files and folders that a text names, as a whole or by one of its words."""
    words = dict.fromkeys(word for word in (text, *_WORD.findall(text)) if word.strip("/"))
    paths = (os.path.normpath(os.path.join(directory, word)) for word in words)
    return [Path(path) for path in paths if not path.startswith(_NO_FILES) and os.path.exists(path)]


def with_mentioned(paths: Iterable[Path], directory: Path) -> list[Path]:
    """These files, with those that the scripts among them import or name in the `directory`."""
    found = [path for path in dict.fromkeys(paths) if os.path.isfile(path)]
    seen = set(found)
    for script in found:  # which grows meanwhile
        for path in _mentioned(script, directory) if script.is_relative_to(directory) else ():
            if path not in seen and os.path.isfile(path):
                seen.add(path)
                found.append(path)
    return found


def programs_in_script(path: str) -> set[str]:
    """The installed programs that a script names, which it may well run."""
    text = os.path.expandvars(_script_text(Path(path)))
    words = set(map(os.path.expanduser, _WORD.findall(text)))
    return set(filter(None, (shutil.which(w) for w in words if os.path.isabs(w) or "/" not in w)))


def _mentioned(script: Path, directory: Path) -> Iterator[Path]:
    if script.suffix != ".py":
        yield from paths_in(_script_text(script), directory)
        return
    with suppress(OSError, InputError):
        yield from local_imports(script, directory)


def _script_text(path: Path) -> str:
    """The start of a file, or nothing if it is no script."""
    with suppress(OSError):
        if path.suffix == ".sh" or os.access(path, os.X_OK):
            with path.open("rb") as file:
                text = file.read(_MOST_SCRIPT_BYTES)
            if path.suffix == ".sh" or text.startswith(b"#!"):
                return os.fsdecode(text).replace("\0", " ")
    return ""
