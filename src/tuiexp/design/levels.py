"""A factor's levels: lists, stepped ranges, doublings, named levels and file patterns."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import islice
from pathlib import Path

from tuiexp.design.model import COMMAND_FACTOR, MAX_POINTS, Argument, Factor, Value
from tuiexp.design.toml_fields import scalar, shown
from tuiexp.errors import InputError, input_error
from tuiexp.text import label

FORMS = "a list (10, 20, 50), a range (1..1001 step 100) or a doubling (64..4096 x2)"
_NUMBER = r"[+-]?\d[\d_]{0,30}(?:\.\d{1,30})?(?:e[+-]?\d{1,2})?"
_RANGE = re.compile(
    rf"({_NUMBER})\s*\.\.\s*({_NUMBER})\s*(?:(step|by|x|\*)\s*({_NUMBER}))?", re.IGNORECASE
)
_ITEM = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]*?))\s*(?:,|$)""")
_THOUSANDS = re.compile(
    r"""(?:"[^"]*"|'[^']*')|(?<![\w])([1-9]\d{0,2}(?:,\d{3})*?(?:,0\d\d)+)(?!\w)"""
)
_LATIN_STEPS = 1000
_MAX_LINE = 10_000


def typed_value(text: str) -> Value:
    """What typed text means: a number, true or false, or else itself. Quotes keep it text."""
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        return text[1:-1]
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"[+-]?(0|[1-9](_?\d){0,18})", text):
        return int(text)
    if re.fullmatch(r"[+-]?(\d*\.\d+(e[+-]?\d{1,3})?|\d+e[+-]?\d{1,2})", text, re.IGNORECASE):
        return float(text)
    return text


def typed_levels(text: str) -> list[Value] | str:
    """The TOML value for levels typed on one line: a list, or the line if it needs expanding."""
    items = list(_items(text))
    if _grouped(text) or any(not quoted and _expands(item) for item, quoted in items):
        return text.strip()
    return [item if quoted else typed_value(item) for item, quoted in items]


def as_typed(value: Value, *, listed: bool = False) -> str:
    """The text that `typed_value`, or in a list `typed_levels`, reads back as `value`."""
    if not isinstance(value, str):
        return label(value)
    bare = typed_levels(value) == [value] if listed else typed_value(value) == value
    if bare and not value.startswith(("'", '"')):
        return value
    return f"'{value}'" if '"' in value else f'"{value}"'


def read_factor(name: str, raw: object, directory: Path, *, continuous: bool = False) -> Factor:
    """With `continuous`, a range of decimals needs no step. A TOML list is taken as it stands."""
    where = f"factors.{name}"
    if isinstance(raw, Mapping):
        named = {key: _argument(value, f"{where}.{key}") for key, value in raw.items()}
        factor = Factor(name, tuple(named), named)
    elif isinstance(raw, str) and name != COMMAND_FACTOR:
        factor = _written(name, raw, directory, continuous)
    else:
        listed = raw if isinstance(raw, list) else [raw]
        factor = Factor(name, tuple(scalar(level, where) for level in listed))
    _check(factor, where)
    return factor


def _argument(raw: object, where: str) -> Argument:
    if isinstance(raw, list):
        return tuple(label(scalar(word, where)) for word in raw)
    return scalar(raw, where)


def _items(text: str) -> Iterator[tuple[str, bool]]:
    for found in _ITEM.finditer(" ".join(text.split("\n"))):
        if found.start() < len(text.rstrip()):
            yield found[found.lastindex or 3], found[3] is None


def _grouped(text: str) -> str:
    """A number such as 10,000, which would otherwise be read as two levels."""
    return next(filter(None, _THOUSANDS.findall(text[:_MAX_LINE])), "")


def _is_pattern(item: str) -> bool:
    return ("*" in item or "?" in item) and not _RANGE.fullmatch(item)


def _expands(item: str) -> bool:
    return _is_pattern(item) or bool(re.match(rf"{_NUMBER}\s*\.\.", item))


def _written(name: str, text: str, directory: Path, continuous: bool) -> Factor:
    where = f"factors.{name}"
    if len(text) > _MAX_LINE:
        raise input_error(where, "this line of levels is too long", "Write them as a TOML list.")
    if number := _grouped(text):
        remedy = f"Write {number.replace(',', '')}, or put a space after a comma between levels."
        raise input_error(where, f"{number} may be one level or several", remedy)
    levels: list[Value] = []
    files = False
    for item, quoted in _items(text):
        if quoted or not _expands(item):
            levels.append(item if quoted else scalar(typed_value(item), where))
        elif _is_pattern(item):
            levels += [scalar(file, where) for file in _files(item, directory, where)]
            files = True
        else:
            levels += _range(item, where, continuous)
        if len(levels) > MAX_POINTS:
            raise _too_many(where)
    # A pattern is not kept: a run's copy of the design lists the files that it ran.
    return Factor(name, tuple(levels), written=None if files else text)


def _files(pattern: str, directory: Path, where: str) -> list[str]:
    matches = glob.iglob(os.path.expanduser(pattern), root_dir=directory, recursive=True)
    paths = list(islice(matches, MAX_POINTS + 1))
    if len(paths) > MAX_POINTS:
        raise _too_many(where)
    if not (found := [path for path in paths if (directory / path).is_file()]):
        remedy = f"Patterns start at {directory}. Put the level in quotes if it is no pattern."
        raise input_error(where, f"no file matches {shown(pattern)}", remedy)
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda run: run[0].zfill(20), path))


def _range(text: str, where: str, continuous: bool) -> list[Value]:
    if not (found := _RANGE.fullmatch(text)):
        raise input_error(where, f"{shown(text)} is not a range", f"Write {FORMS}.")
    first, last = Decimal(found[1].replace("_", "")), Decimal(found[2].replace("_", ""))
    step = Decimal((found[4] or "1").replace("_", ""))
    decimals = "." in found[1] + found[2]
    if (found[3] or "").lower() in ("x", "*"):
        numbers = _multiples(first, last, step, where)
    else:
        if not found[3] and decimals:
            if not continuous:
                raise input_error(
                    where, "a range of decimals needs a step", f"Write {text} step 0.1."
                )
            step = (last - first) / _LATIN_STEPS
        numbers = _steps(first, last, step, where)
    if not decimals and all(number == number.to_integral_value() for number in numbers):
        scalar(int(max(numbers[0], numbers[-1], key=abs)), where)
        return [int(number) for number in numbers]
    return [float(number) for number in numbers]


def _steps(first: Decimal, last: Decimal, step: Decimal, where: str) -> list[Decimal]:
    if not step:
        raise input_error(where, "the step is zero", "Give a step such as 1.")
    if (last - first) * step < 0:
        remedy = "Put the smaller end first, and use a positive step."
        raise input_error(where, f"step {step} never leads from {first} to {last}", remedy)
    if (count := int((last - first) / step) + 1) > MAX_POINTS:
        raise _too_many(where)
    return [first + step * index for index in range(count)]


def _multiples(first: Decimal, last: Decimal, ratio: Decimal, where: str) -> list[Decimal]:
    if not (0 < first <= last and ratio > 1):
        remedy = "Start above 0, end higher, and multiply by more than 1, as in 64..4096 x2."
        raise input_error(
            where, f"multiplying by {ratio} never leads from {first} to {last}", remedy
        )
    numbers = [first]
    while numbers[-1] * ratio <= last:
        numbers.append(numbers[-1] * ratio)
        if len(numbers) > MAX_POINTS:
            raise _too_many(where)
    return numbers


def _too_many(where: str) -> InputError:
    return input_error(
        where, f"over {MAX_POINTS:,} levels", "Use a larger step or a narrower range."
    )


def _check(factor: Factor, where: str) -> None:
    if not factor.levels:
        raise input_error(where, "no levels", f"Give {FORMS}.")
    if len(factor.levels) > MAX_POINTS:
        raise _too_many(where)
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
