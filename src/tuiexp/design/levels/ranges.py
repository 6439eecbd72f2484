"""Ranges of levels: `1..1001 step 100`, `64..4096 x2`, and sizes such as `1k..16M x4`."""

import re
from decimal import Decimal

from tuiexp.design.model import MAX_POINTS, Value
from tuiexp.design.toml_fields import scalar, shown
from tuiexp.errors import InputError, input_error

FORMS = "a list (10, 20, 50), a range (1..1001 step 100) or a doubling (64..4096 x2)"
_PREFIXES = "kmgt"
"""Each stands for 1024 times the one before."""
_PLAIN = r"[+-]?\d[\d_]{0,30}(?:\.\d{1,30})?(?:e[+-]?\d{1,2})?"
_SUFFIX = rf" ?[{_PREFIXES}]i?b?"
_NUMBER = rf"{_PLAIN}(?:{_SUFFIX})?"
_RANGE = re.compile(
    rf"({_NUMBER})\s*\.\.\s*({_NUMBER})\s*(?:(step|by|x|\*)\s*({_NUMBER}))?", re.IGNORECASE
)
_PLAIN_START = re.compile(rf"{_PLAIN}\s*\.\.")
_SUFFIXED_START = re.compile(rf"{_PLAIN}{_SUFFIX}\s*\.\.\s*\d", re.IGNORECASE)
_SUFFIXED = re.compile(rf"({_PLAIN})({_SUFFIX})", re.IGNORECASE)
_LATIN_STEPS = 1000


def is_range(text: str) -> bool:
    return bool(_RANGE.fullmatch(text))


def starts_like_range(text: str) -> bool:
    """Whether the text is meant as a range, even if it is not a valid one."""
    return bool(_PLAIN_START.match(text)) or starts_with_suffix(text)


def starts_with_suffix(text: str) -> bool:
    return bool(_SUFFIXED_START.match(text))


def suffixed_sizes(text: str) -> dict[str, int]:
    """The numbers in a range that have a size suffix, with their values: {"1k": 1024}."""
    found = _RANGE.fullmatch(text)
    words = filter(None, found.group(1, 2, 4)) if found else ()
    return {word: int(_decimal(word)) for word in words if _SUFFIXED.fullmatch(word)}


def expand_range(text: str, where: str, *, continuous: bool) -> list[Value]:
    """A range's levels. With `continuous`, a range of decimals needs no step."""
    if not (found := _RANGE.fullmatch(text)):
        raise input_error(where, f"{shown(text)} is not a range", f"Write {FORMS}.")
    first, last, step = map(_decimal, (found[1], found[2], found[4] or "1"))
    decimals = _has_decimals(found)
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


def range_ends(text: str, where: str) -> tuple[float, float] | None:
    """The ends of a range without a step, both whole or both not; None for any other text."""
    if not (found := _RANGE.fullmatch(text)) or found[3]:
        return None
    first, last = ends = _decimal(found[1]), _decimal(found[2])
    if _has_decimals(found) or any(end != end.to_integral_value() for end in ends):
        return float(first), float(last)
    scalar(int(max(ends, key=abs)), where)
    return int(first), int(last)


def _has_decimals(found: re.Match[str]) -> bool:
    return any("." in end and not _SUFFIXED.fullmatch(end) for end in found.group(1, 2))


def too_many_levels(where: str) -> InputError:
    return input_error(
        where, f"over {MAX_POINTS:,} levels", "Use a larger step or a narrower range."
    )


def _decimal(word: str) -> Decimal:
    word = word.replace("_", "")
    if not (found := _SUFFIXED.fullmatch(word)):
        return Decimal(word)
    power = 1 + _PREFIXES.index(found[2].strip()[0].lower())
    return (Decimal(found[1]) * (1 << 10 * power)).to_integral_value()


def _steps(first: Decimal, last: Decimal, step: Decimal, where: str) -> list[Decimal]:
    if not step:
        raise input_error(where, "the step is zero", "Give a step such as 1.")
    if (last - first) * step < 0:
        remedy = "Put the smaller end first, and use a positive step."
        raise input_error(where, f"step {step} never leads from {first} to {last}", remedy)
    if (count := int((last - first) / step) + 1) > MAX_POINTS:
        raise too_many_levels(where)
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
            raise too_many_levels(where)
    return numbers
