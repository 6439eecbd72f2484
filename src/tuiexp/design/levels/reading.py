"""Reading a factor's levels from their TOML value, and checking them."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from tuiexp.design.levels.file_patterns import matching_files
from tuiexp.design.levels.ranges import FORMS, expand_range, suffixed_sizes, too_many_levels
from tuiexp.design.levels.typed_text import (
    MAX_LINE,
    grouped_number,
    items_of,
    typed_values,
)
from tuiexp.design.model import COMMAND_FACTOR, MAX_POINTS, Argument, Design, Factor, Value
from tuiexp.design.toml_fields import scalar, shown
from tuiexp.errors import Problem, input_error
from tuiexp.text import label

MAX_LEVEL_BYTES = 100_000
"""A level must fit in a cell of a CSV file and in an argument of a command, at 128 KiB each."""


def read_factor(name: str, raw: object, directory: Path, *, continuous: bool = False) -> Factor:
    """A factor from its TOML value. A list is taken as it stands, and a line of text is expanded.

    With `continuous`, a range of decimals needs no step.
    """
    where = f"factors.{name}"
    if isinstance(raw, Mapping):
        named = {key: _argument(value, f"{where}.{key}") for key, value in raw.items()}
        factor = Factor(name, tuple(named), named)
    elif isinstance(raw, str) and name != COMMAND_FACTOR:
        factor = _expanded(name, raw, directory, continuous)
    elif isinstance(raw, list) and any(isinstance(level, list) for level in raw):
        factor = _self_named(name, [_argument(level, where) for level in raw])
    else:
        listed = raw if isinstance(raw, list) else [raw]
        factor = Factor(name, tuple(scalar(level, where) for level in listed))
    _check(factor, where)
    return factor


def level_remarks(design: Design) -> list[str]:
    """How levels were read where there is a choice: whether 1k is 1,000 or 1,024."""
    remarks = []
    for factor in design.factors:
        items = [item for item in items_of(factor.written or "") if item.expands]
        sizes = [size for item in items for size in suffixed_sizes(item.text).items()]
        for word, value in sizes[:1]:
            remarks.append(
                f"in the range of '{factor.name}', {word} is {value:,}: size suffixes are powers "
                "of 1,024. For powers of 1,000, write 1e3 or 1e6."
            )
    return remarks


def _argument(raw: object, where: str) -> Argument:
    if isinstance(raw, list):
        return tuple(label(scalar(word, where)) for word in raw)
    return scalar(raw, where)


def _self_named(name: str, values: list[Argument]) -> Factor:
    """Lists of arguments, each named as it would be typed in a shell."""
    names = [(shlex.join(v) or "none") if isinstance(v, tuple) else label(v) for v in values]
    return Factor(name, tuple(names), dict(zip(names, values, strict=True)))


def _expanded(name: str, line: str, directory: Path, continuous: bool) -> Factor:
    where = f"factors.{name}"
    if len(line) > MAX_LINE:
        raise input_error(where, "this line of levels is too long", "Write them as a TOML list.")
    if number := grouped_number(line):
        remedy = f"Write {number.replace(',', '')}, or put a space after a comma between levels."
        raise input_error(where, f"{number} may be one level or several", remedy)
    levels: list[Value] = []
    items = items_of(line)
    for item, value in zip(items, typed_values(items), strict=True):
        if item.is_pattern:
            levels += [scalar(file, where) for file in matching_files(item.text, directory, where)]
        elif item.expands:
            levels += expand_range(item.text, where, continuous=continuous)
        else:
            levels.append(scalar(value, where))
        if len(levels) > MAX_POINTS:
            raise too_many_levels(where)
    # A pattern is not kept: a run's copy of the design lists the files that it ran.
    has_files = any(item.is_pattern for item in items)
    return Factor(name, tuple(levels), written=None if has_files else line)


def _check(factor: Factor, where: str) -> None:
    if not factor.levels:
        raise input_error(where, "no levels", f"Give {FORMS}.")
    if len(factor.levels) > MAX_POINTS:
        raise too_many_levels(where)
    seen: set[object] = set()
    for level in factor.levels:
        text = label(level)
        if not text.strip():
            raise input_error(where, "a level is empty", 'Remove it, or name it: { none = "" }.')
        if "\n" in text or "\r" in text:
            raise input_error(where, "a level spans lines", 'Give it a name: { short = "..." }.')
        spellings = {text} if isinstance(level, bool | str) else {text, level}
        if not seen.isdisjoint(spellings):
            raise input_error(where, f"level {shown(level)} is repeated", "List each level once.")
        seen |= spellings


def overlong_levels(design: Design) -> Iterator[Problem]:
    """The levels that are too long to run. A stored run that has one still opens."""
    for factor in design.factors:
        for level in factor.levels:
            if isinstance(level, str) and len(level.encode(errors="replace")) > MAX_LEVEL_BYTES:
                what = f"level {shown(level)} is over the limit of {MAX_LEVEL_BYTES:,} bytes"
                remedy = "Put the text in a file, and make its path the level."
                yield Problem(f"factors.{factor.name}", what, remedy)
