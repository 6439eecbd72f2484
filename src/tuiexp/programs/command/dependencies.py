"""The files that a command depends on: its programs, its scripts and the inputs that it names.

Nothing is run to find them. Words are followed through wrappers such as `nice`, into the text
given to `sh -c`, and into shell scripts.
"""

import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tuiexp.design.model import Argument, Command, CommandLine
from tuiexp.errors import InputError
from tuiexp.programs.command.shell import shell_commands, simple_commands
from tuiexp.programs.command.template import (
    OUTPUT_FILE,
    arguments,
    fill,
    measured_command,
    step_command,
)
from tuiexp.programs.function.local_imports import local_imports

Settings = Mapping[str, Argument]
Line = tuple[str, ...]

VARYING = "\0"
"""Stands for a value that differs between trials. No file's name can contain it."""
_SCRIPTS = (".py", ".sh", ".pl", ".rb", ".js", ".jl", ".r", ".jar")
_INTERPRETER = re.compile(r"(python|pypy|java|node|julia|perl|ruby|Rscript|(ba)?sh)[\d.]*")
_SHELL = re.compile(r"(ba|da|k|z)?sh")
_WRAPPER = re.compile(
    r"nice|env|taskset|prlimit|timeout|time|chrt|ionice|numactl|setarch|setsid|stdbuf|nohup|"
    r"flock|xargs|perf|valgrind|mpirun|mpiexec|srun|"
    r"exec|command|if|then|elif|else|while|until|do|!|\{|\w+=.*"  # what precedes it in a shell
)
_SHEBANG = re.compile(rb"#!.*\b(ba|da|k|z)?sh\b")
_MAX_SCRIPT_BYTES = 100_000
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/std", "/dev/fd/")


class _PerTrial(dict[str, Argument]):
    """A point's settings, with a marker for each placeholder that only a trial can fill."""

    def __missing__(self, name: str) -> str:
        return VARYING


def executable(name: str, directory: Path, environment: Mapping[str, str]) -> str | None:
    """The path of the program that a command's first word names, if there is one."""
    if VARYING in name:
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


def script_of(line: Line) -> str | None:
    """The script that a command runs. Only an interpreter's options are known to come before it."""
    for word in line[1:] if line and _kind(line[0]).interpreter else line[1:2]:
        if word.lower().endswith(_SCRIPTS):
            return word
    return None


def up_to_script(words: Line) -> Line:
    """A template's words, without those that can't be its program or its script at any point."""
    literal = not any("{" in word for word in words[:2])
    return words[:2] if literal and words and not _kind(words[0]).interpreter else words


class _Kind(NamedTuple):
    """What a program's name says about the words after it."""

    interpreter: bool
    shell: bool
    wrapper: bool


@lru_cache(maxsize=1024)
def _kind(word: str) -> _Kind:
    name = os.path.basename(word)
    wrapper = _WRAPPER.fullmatch(word) or _WRAPPER.fullmatch(name)
    return _Kind(bool(_INTERPRETER.fullmatch(name)), bool(_SHELL.fullmatch(name)), bool(wrapper))


class Dependencies:
    """Finds each design point's files. It looks at the disk once for each distinct word."""

    def __init__(self, command: Command, directory: Path) -> None:
        self._command, self._directory = command, directory
        self._named = cache(self._find_named)
        self._program = cache(self._find_program)
        self._points: dict[str, list[Path]] = {}
        self._inside: dict[tuple[Path, str | None], frozenset[Path]] = {}

    def of_point(self, settings: Settings) -> list[Path]:
        """The existing files that a trial with these settings is known to use."""
        if (key := repr(settings)) not in self._points:
            self._points[key] = sorted(self._find_all(settings), key=str)
        return self._points[key]

    def _find_all(self, settings: Settings) -> set[Path]:
        command = self._command
        search = command.environment.get("PATH")
        search = search and point_text(search, settings)
        found = self._of_template(measured_command(command, settings), settings, search)
        if command.verify:
            found |= self._of_template(command.verify, {**settings, OUTPUT_FILE: VARYING}, search)
        if prepare := step_command(command, "prepare", settings):
            preparing = self._of_template(prepare, settings, search)
            found |= {path for path in preparing if path.is_relative_to(self._directory)}
        words = [value for value in settings.values() if isinstance(value, str)]
        if command.stdin:
            words.append(point_text(command.stdin, settings))
        return found.union(*map(self._named, words))

    def _of_template(
        self, template: CommandLine, settings: Settings, search: str | None
    ) -> set[Path]:
        found: set[Path] = set()
        for line in point_lines(template, settings, self._command.shell):
            found |= self._of_line(line, search)
        return found

    def _of_line(self, line: Sequence[str], search: str | None) -> set[Path]:
        found = set[Path]().union(*map(self._named, line[1:]))
        for place, word in enumerate(line):
            if program := self._program(word, search):
                found.add(program)
                found |= self._within(program, search)
            if _kind(word).wrapper or (place and not program):
                continue  # a wrapper or one of its options: the real program comes later
            if _kind(word).shell and (text := _shell_text(line[place:])):
                found |= self._of_text(text, search)
            elif script := script_of(tuple(line[place:])):
                found = found.union(*(self._within(path, search) for path in self._named(script)))
            break
        return found

    def _of_text(self, text: str, search: str | None) -> set[Path]:
        return set[Path]().union(*(self._of_line(line, search) for line, _ in shell_commands(text)))

    def _within(self, script: Path, search: str | None) -> frozenset[Path]:
        """What a shell script of the user's names, or the modules that a Python script imports."""
        if (key := (script, search)) not in self._inside:
            self._inside[key] = frozenset()  # a script may name itself
            if script.is_relative_to(self._directory):
                with suppress(OSError, InputError):
                    self._inside[key] = frozenset(self._read_script(script, search))
        return self._inside[key]

    def _read_script(self, script: Path, search: str | None) -> Iterable[Path]:
        if script.suffix == ".py":
            return local_imports(script, self._directory)
        with script.open("rb") as file:
            text = file.read(_MAX_SCRIPT_BYTES)
        if script.suffix == ".sh" or _SHEBANG.match(text):
            return self._of_text(os.fsdecode(text), search)
        return ()

    def _find_named(self, word: str) -> tuple[Path, ...]:
        """The existing files that a word names, as a whole or as in `--input=FILE`."""
        names = (os.path.join(self._directory, part) for part in (word, word.partition("=")[2]))
        on_disk = (name for name in names if not name.startswith(_SYSTEM_FOLDERS))
        return tuple(Path(name) for name in on_disk if os.path.isfile(name))

    def _find_program(self, word: str, search: str | None) -> Path | None:
        variables = {"PATH": search} if search and VARYING not in search else {}
        path = executable(word, self._directory, variables)
        return Path(path) if path else None


def _shell_text(line: Sequence[str]) -> str:
    """What a shell is given with -c, if anything."""
    for option, text in pairwise(line[1:]):
        if re.fullmatch(r"-[a-z]*c[a-z]*", option):
            return text
    return ""
