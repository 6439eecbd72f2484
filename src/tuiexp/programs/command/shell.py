"""Lines that go through sh. A level reaches the shell only as a variable, so it is never code."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from tuiexp.design.model import Argument, CommandLine
from tuiexp.errors import input_error
from tuiexp.programs.command.template import arguments, fill, words_of

SHELL = "/bin/sh"
_TOKEN = re.compile(
    r"""\#.*                                            # a comment
    | \\\n                                              # a continued line
    | \d?>[>&|]?[ \t]*[^\s;&|()<>]*                     # where output goes, which is no input
    | (?P<separator>\|\||[;&|()`\n])
    | (?P<word>(?:'[^']*'|"[^"]*"|\\.|[^\s;&|()<>`'"\\])+)""",
    re.VERBOSE,
)
_QUOTING = re.compile(r"""'([^']*)'|"([^"]*)"|\\(.)""")
_OWN_WORD = re.compile(
    r"if|for|while|until|case|!|\.|:|\{\{|cd|set|export|unset|exec|exit|eval|command|read|wait|"
    r"trap|ulimit|umask|alias|type|times|hash|shift|readonly|\w+=.*|.*[$~*?].*"
)
"""First words that name no program, or one that only the shell can work out."""
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_SYNTAX = re.compile(r"""\$\(\(|\$\(|\)\)|<<|[\\$](?=\{[^{}]*\})|\\[^{}]|\{\{|\}\}|.""", re.DOTALL)
_OPENERS = {"'": "'", '"': '"', "`": "`", "(": ")", "$(": ")", "$((": "))", "#": "\n"}
"""What starts a stretch with quoting rules of its own, and what ends it."""
_BOUNDARY = " \t\n;&|()<>`"


class _Slot(NamedTuple):
    """A placeholder in a line for the shell."""

    name: str
    within: str
    """The innermost of the `_OPENERS` around it, if any."""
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


def _text(slot: _Slot, values: Mapping[str, Argument]) -> str:
    text = fill(f"{{{slot.name}}}", values)
    if slot.within == "$((" and not re.fullmatch(r"-?\d+", text):
        # Some shells would evaluate it, and run any command that it holds.
        what = f"{{{slot.name}}} is inside $(( )), and '{text}' is not a whole number"
        raise input_error("command", what, "Use whole numbers there.")
    return text


def _reference(variable: str, within: str) -> str:
    """The variable's value as one piece of text, under the quoting that is in force."""
    if within in ('"', "$(("):
        return f"${{{variable}}}"
    return f"'\"${variable}\"'" if within == "'" else f'"${variable}"'


@lru_cache(maxsize=1024)
def parse_line(line: str, where: str = "command") -> tuple[str | _Slot, ...]:
    """A line as pieces of shell code, and placeholders that know how they are quoted."""
    parts: list[str | _Slot] = []
    opened, place, here_document = [""], 0, -1
    while found := _SYNTAX.match(line, place):
        token, within = found[0], opened[-1]
        word_start = place == 0 or line[place - 1] in _BOUNDARY
        if token == "{" and (found := _PLACEHOLDER.match(line, place)):
            if here_document >= 0 and "\n" in line[here_document:place]:
                what = f"{found[0]} can't be passed safely inside or after a here-document"
                raise input_error(where, what, "Pass it with printf, or under [environment].")
            word_end = line[found.end() : found.end() + 1] in _BOUNDARY
            alone = word_start and word_end and _quoting(opened) not in ("'", '"', "$((")
            parts.append(_Slot(found[1], _quoting(opened), alone))
            place = found.end()
            continue
        if within in ("'", "#") or (token == "))" and within != "$(("):
            token = token if token in ("{{", "}}") else token[0]
        place += len(token)
        if within and token == _OPENERS[within]:
            opened.pop()
        elif within in ("'", "#"):
            pass
        elif token in ("\\", "$") and _PLACEHOLDER.match(line, place):
            token = f"\\{token}"  # it must not act on the quote or the $ that will follow
        elif within == '"':
            opened += [token] if token in ("`", "$(", "$((") else []
        elif token in _OPENERS and (token != "#" or word_start):
            opened.append(token)
        elif token == "<<" and "$((" not in opened and here_document < 0:
            here_document = place
        parts.append(token[0] if token in ("{{", "}}") else token)
    if here_document < 0 and {"'", '"', "`"} & {*opened}:
        raise input_error(where, "a quote is never closed", "Close it.")
    return tuple(parts)


def _quoting(opened: list[str]) -> str:
    """The opener whose rules hold. A plain bracket keeps those around it, as in arithmetic."""
    return next(opener for opener in reversed(opened) if opener != "(")


def shell_commands(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """The words of each simple command, with nothing expanded, and the separator after it."""
    words: list[str] = []
    for token in _TOKEN.finditer(text + "\n"):
        if token["word"]:
            words.append(_QUOTING.sub(lambda quoted: quoted[quoted.lastindex or 0], token["word"]))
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
        if _OWN_WORD.fullmatch(words[0]) or separator in "(`" or text.lstrip()[0] in "<(`":
            break
        names.append(words[0])
        if separator != "|":
            break
    return tuple(names)
