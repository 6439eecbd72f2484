"""A factor's levels, from the words that a file has for them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.model import Value

_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,40}|(?=\.[0-9]))(\.[0-9]*)?([eE][+-]?[0-9]{1,3})?")


@dataclass(frozen=True)
class FactorColumn:
    levels: tuple[Value, ...]
    """Numbers ascend; words keep the file's order."""
    codes: NDArray[np.int64]
    """Each trial's index into the levels."""


def column_of(values: Sequence[Value], codes: NDArray[np.int64] | None = None) -> FactorColumn:
    """`values` are each trial's level or, with `codes`, what those point to. They may repeat."""
    levels = list(dict.fromkeys(values))
    if not all(isinstance(level, str) for level in levels):
        levels.sort(key=lambda level: math.inf if isinstance(level, str) else level)
    place = {level: code for code, level in enumerate(levels)}
    recoded = np.array([place[value] for value in values], np.int64)
    return FactorColumn(tuple(levels), recoded if codes is None else recoded[codes])


def as_numbers(words: Sequence[str]) -> list[Value] | None:
    """None if any is no number, or if they are labels such as 007, or versions: 3.9 and 3.10."""
    if not all(_NUMBER.fullmatch(word) and math.isfinite(float(word)) for word in words):
        return None
    decimals = {word.partition(".")[2] for word in words if "e" not in word.lower()} - {""}
    if 1 in map(len, decimals) and any(re.fullmatch("[1-9]0", digits) for digits in decimals):
        return None
    exact = [Decimal(word) for word in words]
    if any(number != number.to_integral_value() for number in exact):
        return [float(number) for number in exact]
    if all(abs(number) < 2**63 for number in exact):
        return [int(number) for number in exact]
    # Floats would merge long seeds.
    return None if any(word.isdigit() for word in words) else [float(word) for word in words]


def as_words(words: Sequence[str]) -> list[Value]:
    if {word.lower() for word in words} == {"true", "false"}:
        return [word.lower() == "true" for word in words]
    return [unicodedata.normalize("NFC", word) for word in words]


def typed(words: Sequence[str]) -> list[Value]:
    return as_numbers(words) or as_words(words)
