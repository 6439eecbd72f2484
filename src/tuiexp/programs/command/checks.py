"""The problems of a command's patterns and variables, which need no design point to find."""

import re
from collections.abc import Iterator

from tuiexp.design.indicator import MEASURED
from tuiexp.design.model import Command
from tuiexp.errors import Problem


def variable_problems(command: Command) -> Iterator[Problem]:
    for name in command.environment:
        if not name or "=" in name or "\0" in name:
            yield Problem(f"environment.{name}", "this can't name a variable", "Rename it.")


def pattern_problems(command: Command) -> Iterator[Problem]:
    for name, pattern in command.patterns.items():
        where, remedy = f"patterns.{name}", r"Put brackets round the value: 'nodes: (\d+)'."
        try:
            if re.compile(pattern).groups != 1:
                yield Problem(where, "a pattern needs exactly one group", remedy)
        except (re.error, OverflowError, RecursionError) as error:
            yield Problem(where, f"this is not a regular expression: {error}", remedy)
        if name in (indicator.name for indicator in MEASURED):
            yield Problem(where, "tuiexp measures this itself", "Give yours another name.")
