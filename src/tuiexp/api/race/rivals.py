"""Rivals as they are typed on a command line: their kind, their names, and their templates."""

import os
import re
from collections.abc import Collection, Sequence
from itertools import zip_longest

from tuiexp.api.race.options import Race
from tuiexp.design.model import CODE, COMMAND_FACTOR, PROGRAM_FACTOR
from tuiexp.programs.command.quoting import unquoted
from tuiexp.programs.command.template import DOUBLED_BRACES

_FUNCTION = re.compile(r"(?P<file>[^:]+\.py|\w[\w.]*):(?P<function>[^\W\d][\w.]*)")
_BRACES = re.compile(r"(\$?)\{([\w-]+)\}|[{}]")


def is_function(rival: str) -> bool:
    """Whether a rival is file.py:function or module:function, and not a command line."""
    found = _FUNCTION.fullmatch(rival.strip())
    return bool(found and (" " not in found["file"] or os.path.exists(found["file"])))


def rival_key(race: Race) -> str:
    """The design key, or factor, that holds a race's rivals."""
    if race.code:
        return CODE
    return PROGRAM_FACTOR if all(map(is_function, race.all_rivals)) else COMMAND_FACTOR


def names_in_race(race: Race) -> list[str]:
    """A distinct name for each of `all_rivals`: the one that was given, or else a short one."""
    given = [*([] if race.reference is None else [race.reference_name]), *race.command_name]
    rivals = race.all_rivals
    short = [" ".join(rival.split()) for rival in rivals] if race.code else rival_names(rivals)
    return distinct([own or usual for own, usual in zip_longest(given, short)])


def rival_names(rivals: Sequence[str]) -> list[str]:
    """Short, distinct names: functions without their files, commands without a shared ending."""
    if all(map(is_function, rivals)):
        names = list(map(_function_name, rivals))
        return distinct(names if len(set(names)) == len(set(rivals)) else rivals)
    lines = [[r[slice(*word.span())] for word in re.finditer(r"\S+", unquoted(r))] for r in rivals]
    while len(set(rivals)) > 1 and min(map(len, lines)) > 1 and len({w[-1] for w in lines}) == 1:
        lines = [words[:-1] for words in lines]
    return distinct([" ".join(" ".join(words).split()) for words in lines])


def _function_name(rival: str) -> str:
    """A library's function keeps its module, since `sort` alone says little."""
    place, _, function = rival.strip().rpartition(":")
    return function if place.endswith(".py") or place == "builtins" else f"{place}.{function}"


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that is repeated."""
    found: list[str] = []
    for name in names:
        numbered = (name if n == 1 else f"{name} ({n})" for n in range(1, len(names) + 2))
        found.append(next(one for one in numbered if one not in found))
    return found


def as_template(line: str, parameters: Collection[str]) -> str:
    """A command in which only placeholders keep single braces, so `awk '{print}'` stays as it is.

    A word in braces outside quotes is taken for a placeholder, so that a misspelt one is caught.
    """
    bare = unquoted(line)

    def escaped(found: re.Match[str]) -> str:
        meant = found[2] in parameters or (found[2] and bare[found.end() - 1] == "}")
        return found[0] if meant and not found[1] else found[0].translate(DOUBLED_BRACES)

    return _BRACES.sub(escaped, line)


def python_names(paths: Sequence[str]) -> list[str]:
    """Short names for interpreters: the last part of their paths that tells them apart."""
    parts = [
        re.sub(r"(/\.venv)?(/bin/python3?)?$", "", path).rstrip("/").split("/") for path in paths
    ]
    for count in range(1, max(map(len, parts)) + 1):
        if len(set(names := ["/".join(one[-count:]) for one in parts])) == len(paths):
            return names
    return distinct(list(paths))
