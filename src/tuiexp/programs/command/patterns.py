"""The regular expressions that read a command's indicators. They may differ by rival."""

import re
from collections.abc import Iterator, Mapping

from tuiexp.design.model import Argument, Command, Design, Factor
from tuiexp.errors import Problem, suggest
from tuiexp.harness.counters import COUNTER_NAMES
from tuiexp.text import label

DEFAULT = "default"
"""In a table of patterns by rival, the key for the rivals that it doesn't name."""


class Patterns:
    """Finds the patterns that hold at a design point."""

    def __init__(self, design: Design, command: Command) -> None:
        self._shared: dict[str, str] = {}
        self._by_level: list[tuple[str, str, dict[Argument, str]]] = []
        """An indicator, a factor, and the patterns by what the factor's levels stand for."""
        for name, entry in command.patterns.items():
            if isinstance(entry, str):
                self._shared[name] = entry
            elif factor := _factor_of(design, entry):
                own = {
                    factor.argument(level): pattern
                    for level in factor.levels
                    if (pattern := entry.get(label(level), entry.get(DEFAULT))) is not None
                }
                self._by_level.append((name, factor.name, own))

    def at(self, settings: Mapping[str, Argument]) -> dict[str, str]:
        """Each indicator that has a pattern under these settings, with that pattern."""
        found = dict(self._shared)
        for name, factor, own in self._by_level:
            if (level := settings.get(factor)) is not None and level in own:
                found[name] = own[level]
        return found


def counter_names(design: Design, command: Command) -> list[str]:
    """The design's indicators that are counters, unless a pattern reads them from the output."""
    return [n for n in design.indicators if n in COUNTER_NAMES and n not in command.patterns]


def _factor_of(design: Design, table: Mapping[str, str]) -> Factor | None:
    """The factor with most of the table's keys among its levels; in a tie, the rivals."""

    def fit(factor: Factor) -> tuple[int, bool]:
        return len(table.keys() & set(map(label, factor.levels))), factor.name == design.rivals

    return max(design.factors, key=fit, default=None)


def pattern_problems(design: Design, command: Command) -> Iterator[Problem]:
    for name, entry in command.patterns.items():
        where = f"patterns.{name}"
        if name in (indicator.name for indicator in command.measured):
            yield Problem(where, "tuiexp measures this itself", "Give yours another name.")
        if isinstance(entry, str):
            yield from _expression_problems(where, entry)
            continue
        factor = _factor_of(design, entry)
        if factor is None:
            yield Problem(where, "there are no rivals", "Give one pattern, as text.")
            continue
        levels = [*map(label, factor.levels), DEFAULT]
        for level, pattern in entry.items():
            yield from _expression_problems(f"{where}.{level}", pattern)
            if level not in levels:
                what = f"'{level}' is not a level of {factor.name}"
                yield Problem(f"{where}.{level}", what, suggest(level, levels))


def _expression_problems(where: str, pattern: str) -> Iterator[Problem]:
    remedy = r"Put parentheses around the value: 'nodes: (\d+)'."
    try:
        if re.compile(pattern).groups != 1:
            yield Problem(where, "a pattern needs exactly one group", remedy)
    except (re.error, OverflowError, RecursionError) as error:
        yield Problem(where, f"this is not a regular expression: {error}", remedy)
