"""Levels that stand for several arguments of a command, such as `-O3 -march=native`."""

import re
import shlex
from collections.abc import Iterable

from tuiexp.design.model import Argument, Factor
from tuiexp.text import label

_STARTS_WITH_OPTION = re.compile(r"--?[A-Za-z0-9]\S*\s")


def as_options(value: Argument) -> list[str] | None:
    """The arguments in a value that is plainly several: it starts with an option, and goes on."""
    if not (isinstance(value, str) and _STARTS_WITH_OPTION.match(value)):
        return None
    try:
        words = shlex.split(value)
    except ValueError:
        return None
    return words if len(words) > 1 else None


def unsplit_options(values: Iterable[Argument]) -> list[str]:
    """Those values that look like several options, but would reach a command as one argument."""
    return [label(value) for value in values if as_options(value)]


def with_options_split(factor: Factor) -> dict[str, object]:
    """The factor's TOML value with each such level split into its arguments, under its old name."""
    named: dict[str, object] = {}
    for level in factor.levels:
        value = factor.argument(level)
        named[label(level)] = (
            list(value) if isinstance(value, tuple) else as_options(value) or value
        )
    return named
