"""Commands with placeholders. A line is split first, so a level is always one piece of text."""

import re
import shlex
from collections.abc import Mapping
from functools import lru_cache

from tuiexp.design.model import COMMAND_FACTOR, Argument, Command, CommandLine
from tuiexp.errors import input_error
from tuiexp.text import label

PROVIDED = ("seed", "trial")
OUTPUT_FILE = "output"
"""In `verify` alone, the placeholder for a file with the trial's standard output."""
ESCAPING = "Write {{ and }} for plain braces."
_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""")
_SHELL = re.compile(r"(?:^|\s)(\|\|?|&&?|\d?>>?|<|;)|(;)(?:\s|$)")
_EXPANDED = re.compile(r"(?<!\S)~\S*|\$[\w({]\S*|`\S*|[^\s*?|]{0,40}[*?|]\S*")
_DOUBLE_QUOTED_VARIABLE = re.compile(r"(?<!\\)\$(?:[A-Za-z_]\w*|\{\{\w+)")


def measured_command(command: Command, settings: Mapping[str, Argument]) -> CommandLine:
    """The template of the command that is measured at a design point."""
    if command.run is not None:
        return command.run
    level = settings[COMMAND_FACTOR]
    return level if isinstance(level, tuple) else label(level)


@lru_cache(maxsize=1024)
def words_of(template: CommandLine, where: str = "command") -> tuple[str, ...]:
    """A template's arguments, still with their placeholders."""
    if not isinstance(template, str):
        return template
    if found := _SHELL.search(_QUOTED.sub("_", template)):
        remedy = "Turn on 'shell' to run the line through sh, or put that in quotes."
        raise input_error(
            where, f"no shell is involved, so {found[1] or found[2]} would be an argument", remedy
        )
    try:
        return tuple(shlex.split(template))
    except ValueError:
        raise input_error(where, "a quote is never closed", "Close it, or use a list.") from None


def unexpanded(template: CommandLine) -> str | None:
    """The first ~, $VARIABLE, glob or pipe in a line that a shell would act on, if any."""
    if not isinstance(template, str):
        return None
    if found := _EXPANDED.search(_QUOTED.sub("_", template)):
        return found[0]
    quoted = (text for text in _QUOTED.findall(template) if text.startswith('"'))
    variables = (found for text in quoted if (found := _DOUBLE_QUOTED_VARIABLE.search(text)))
    return next((found[0] for found in variables), None)


@lru_cache(maxsize=1024)
def placeholders(word: str, where: str = "command") -> tuple[str, ...]:
    """The names in a word's braces."""
    names = []
    for found in _BRACES.finditer(word):
        if found[0] in ("{", "}"):
            raise input_error(where, f"a {found[0]} is unmatched", ESCAPING)
        if found[1] is not None:
            names.append(found[1])
    return tuple(names)


def fill(word: str, values: Mapping[str, Argument]) -> str:
    """The word with each placeholder replaced by its value."""

    if "{" not in word and "}" not in word:
        return word

    def replacement(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        value = values[found[1]]
        return " ".join(value) if isinstance(value, tuple) else label(value)

    return _BRACES.sub(replacement, word)


def arguments(template: CommandLine, values: Mapping[str, Argument]) -> list[str]:
    """The filled-in command. A named level that is a list, alone in its word, becomes several."""
    filled: list[str] = []
    for word, name in _with_lone_names(template):
        if name is None:
            filled.append(fill(word, values))
        elif isinstance(value := values[name], tuple):
            filled += value
        else:
            filled.append(label(value))
    return filled


@lru_cache(maxsize=1024)
def _with_lone_names(template: CommandLine) -> tuple[tuple[str, str | None], ...]:
    """Each word, with the name of the placeholder if it is nothing but one."""
    words = words_of(template)
    return tuple((word, found[1] if (found := _BRACES.fullmatch(word)) else None) for word in words)
