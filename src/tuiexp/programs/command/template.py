"""Commands with placeholders. A line is split first, so a level is always one piece of text."""

import re
import shlex
from collections.abc import Mapping
from functools import lru_cache

from tuiexp.design.model import COMMAND_FACTOR, Argument, Command, CommandLine
from tuiexp.design.model.program import step_setting
from tuiexp.errors import input_error
from tuiexp.programs.command.quoting import LITERAL, scan_quotes, unquoted
from tuiexp.text import label

PROVIDED = ("seed", "trial")
OUTPUT_FILE = "output"
"""In `verify` alone, the placeholder for a file with the trial's standard output."""
ESCAPING = "Write {{ and }} for plain braces."
USE_A_SHELL = "Turn on 'shell' to run the line through sh, or put that in quotes."
DOUBLED_BRACES = str.maketrans({"{": "{{", "}": "}}"})
BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_SHELL_OPERATOR = re.compile(r"(?:^|\s)(\|\|?|&&?|\d?>>?|<|;)|(;)(?:\s|$)")
_EXPANDED = re.compile(r"(?<!\S)~\S*|\$[\w({]\S*|`\S*|[^\s*?|]{0,40}[*?|]\S*")
_VARIABLE = re.compile(r"\$(?:[A-Za-z_]\w*|\{\{\w+)")


def measured_command(command: Command, settings: Mapping[str, Argument]) -> CommandLine:
    """The template of the command that is measured at a design point."""
    if command.run is not None:
        return command.run
    level = settings[COMMAND_FACTOR]
    return level if isinstance(level, tuple) else label(level)


def step_command(command: Command, key: str, settings: Mapping[str, Argument]) -> CommandLine:
    """The template of `prepare` or `cleanup` at a design point; empty if it has none."""
    step = getattr(command, key)
    own = settings.get(step_setting(key)) if isinstance(step, Mapping) else step
    return own if isinstance(own, str | tuple) else ()


@lru_cache(maxsize=1024)
def words_of(template: CommandLine, where: str = "command") -> tuple[str, ...]:
    """A template's arguments, still with their placeholders."""
    if not isinstance(template, str):
        return template
    if found := _SHELL_OPERATOR.search(unquoted(template)):
        what = f"no shell is involved, so {found[1] or found[2]} would be an argument"
        raise input_error(where, what, USE_A_SHELL)
    try:
        return tuple(shlex.split(template))
    except ValueError:
        raise input_error(where, "a quote is never closed", "Close it, or use a list.") from None


def unexpanded(template: CommandLine) -> str | None:
    """The first ~, $VARIABLE, glob or pipe in a line that a shell would act on, if any."""
    if not isinstance(template, str):
        return None
    if found := _EXPANDED.search(unquoted(template)):
        return found[0]
    quoting, variables = scan_quotes(template), _VARIABLE.finditer(template)
    return next((found[0] for found in variables if quoting[found.start()] not in LITERAL), None)


@lru_cache(maxsize=1024)
def placeholders(word: str, where: str = "command") -> tuple[str, ...]:
    """The names in a word's braces."""
    if stray := next((one[0] for one in BRACES.finditer(word) if len(one[0]) == 1), None):
        raise input_error(where, f"a {stray} is unmatched", ESCAPING)
    return tuple(found[1] for found in BRACES.finditer(word) if found[1] is not None)


def fill(word: str, values: Mapping[str, Argument]) -> str:
    """The word with each placeholder replaced by its value."""

    def replacement(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        value = values[found[1]]
        return " ".join(value) if isinstance(value, tuple) else label(value)

    return BRACES.sub(replacement, word)


def arguments(template: CommandLine, values: Mapping[str, Argument]) -> list[str]:
    """The filled-in command. A named level that is a list, alone in its word, becomes several."""
    filled: list[str] = []
    for word in words_of(template):
        value = values[found[1]] if (found := BRACES.fullmatch(word)) and found[1] else None
        filled += value if isinstance(value, tuple) else [fill(word, values)]
    return filled
