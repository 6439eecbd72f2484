"""Lines that go through sh. A level reaches the shell only as a variable, so it is never code."""

import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from tuiexp.design.model import Argument, CommandLine
from tuiexp.errors import input_error
from tuiexp.programs.command.quoting import LITERAL, WORD_BOUNDARY, scan_quotes, unquoted
from tuiexp.programs.command.template import BRACES, arguments, fill, words_of

SHELL = "/bin/sh"
_TOKEN = re.compile(
    r"""\d?>[>&|]?[ \t]*[^\s;&|()<>]*                   # where output goes, which is no input
    | (?P<separator>\|\||[;&|()`\n])
    | (?P<word>[^\s;&|()<>`]+)""",
    re.VERBOSE,
)
_COMMANDS = ("", "`", "$(")
"""The kinds of quoting in which the shell reads commands."""
_NOT_A_PROGRAM = re.compile(
    r"if|for|while|until|case|!|\.|:|\{\{|cd|set|export|unset|exec|exit|eval|command|read|wait|"
    r"trap|ulimit|umask|alias|type|times|hash|shift|readonly|\w+=.*|.*[$~*?].*"
)
"""First words that name no program, or one that only the shell can work out."""


class _Placeholder(NamedTuple):
    """A placeholder in a line for the shell."""

    name: str
    within: str
    """The innermost quote or substitution around it, if any."""
    alone: bool
    """Whether it is a whole unquoted word, so that a list can become several."""


def goes_through_shell(template: CommandLine, shell: bool) -> bool:
    """A list of arguments never does."""
    return shell and isinstance(template, str)


def command_line(template: CommandLine, values: Mapping[str, Argument], shell: bool) -> list[str]:
    """The arguments that start a command, with its placeholders filled in."""
    if not goes_through_shell(template, shell):
        return arguments(template, values)
    script, passed = "", list[str]()
    for part in parse_line(str(template)):
        if isinstance(part, str):
            script += part
            continue
        value, references = values[part.name], []
        for text in value if part.alone and isinstance(value, tuple) else [_text(part, values)]:
            passed.append(text)
            references.append(_reference(f"tuiexp_{len(passed)}", part.within))
        script += " ".join(references)
    # They are moved out of $1, $2 and so on, which a function in the line would hide.
    saved = " ".join(f"tuiexp_{number}=${{{number}}}" for number in range(1, len(passed) + 1))
    return [SHELL, "-c", f"{saved}; set --; {script}" if passed else script, "sh", *passed]


def _text(placeholder: _Placeholder, values: Mapping[str, Argument]) -> str:
    text = fill(f"{{{placeholder.name}}}", values)
    if placeholder.within == "$((" and not re.fullmatch(r"-?\d+", text):
        # Some shells would evaluate it, and run any command that it holds.
        what = f"{{{placeholder.name}}} is inside $(( )), and '{text}' is not a whole number"
        raise input_error("command", what, "Use whole numbers there.")
    return text


def _reference(variable: str, within: str) -> str:
    """The variable's value as one piece of text, under the quoting that is in force."""
    if within in ('"', "$(("):
        return f"${{{variable}}}"
    return f"'\"${variable}\"'" if within == "'" else f'"${variable}"'


@lru_cache(maxsize=1024)
def parse_line(line: str, where: str = "command") -> tuple[str | _Placeholder, ...]:
    """A line as pieces of shell code, and placeholders that know how they are quoted."""
    quoting = scan_quotes(line, shell=True)
    shifts = (found.start() for found in re.finditer("<<", line))
    here_document = next((place for place in shifts if quoting[place] in _COMMANDS), len(line))
    if here_document == len(line) and quoting[-1] in ("'", '"', "`"):
        raise input_error(where, "a quote is never closed", "Close it.")
    parts, place = list[str | _Placeholder](), 0
    for found in BRACES.finditer(line):
        start, code, place = found.start(), line[place : found.start()], found.end()
        if found[1] is None:
            parts.append(code + found[0][0])
            continue
        if "\n" in line[here_document:start]:
            what = f"{found[0]} can't be passed safely inside or after a here-document"
            raise input_error(where, what, "Pass it with printf, or under [environment].")
        if code.endswith(("\\", "$")) and quoting[start - 1] not in LITERAL:
            code = f"{code[:-1]}\\{code[-1]}"  # it must not act on the quote or $ that will follow
        whole_word = {line[start - 1 : start], line[place : place + 1]} <= {"", *WORD_BOUNDARY}
        alone = whole_word and quoting[start] in _COMMANDS
        parts += [code, _Placeholder(found[1], quoting[start], alone)]
    return (*parts, line[place:])


def shell_commands(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """The words of each simple command, with nothing expanded, and the separator after it."""
    text, words = text.replace("\\\n", ""), list[str]()
    for token in _TOKEN.finditer(unquoted(text, shell=True) + "\n"):
        if token["word"]:
            with suppress(ValueError):  # a substitution may have cut a quoted word in two
                words += shlex.split(text[token.start() : token.end()])
        elif token["separator"] and words:
            yield tuple(words), token["separator"]
            words = []


@lru_cache(maxsize=1024)
def simple_commands(template: CommandLine, shell: bool) -> tuple[tuple[str, ...], ...]:
    """The words, still with their placeholders, of each command that a template starts."""
    if goes_through_shell(template, shell):
        return tuple(words for words, _ in shell_commands(str(template)))
    return (words_of(template),)


@lru_cache(maxsize=1024)
def needed_programs(template: CommandLine, shell: bool) -> tuple[str, ...]:
    """The words that must name programs before the line runs.

    In a shell these are the commands of its first pipeline. A later one may be built by those.
    """
    if not goes_through_shell(template, shell):
        return words_of(template)[:1]
    names = []
    for words, separator in shell_commands(text := str(template)):
        if _NOT_A_PROGRAM.fullmatch(words[0]) or separator in "(`" or text.lstrip()[0] in "<(`":
            break
        names.append(words[0])
        if separator != "|":
            break
    return tuple(names)
