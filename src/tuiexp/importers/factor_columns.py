"""A factor's levels, from the words that a file has for them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.levels.typed_text import are_versions
from tuiexp.design.model import Value

ABSENT = "none"
"""The level of a parameter that a benchmark does not take."""
EMPTY = "(empty)"
_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,40}|(?=\.[0-9]))(\.[0-9]*)?([eE][+-]?[0-9]{1,3})?")


@dataclass(frozen=True)
class FactorColumn:
    """A factor's levels, and the level of each trial."""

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
    """The words as numbers. None if one is not, or is a label such as 007 or a version: 3.10."""
    if not all(_NUMBER.fullmatch(word) and math.isfinite(float(word)) for word in words):
        return None
    if are_versions(
        sorted(words, key=lambda word: [(len(part), part) for part in word.split(".")])
    ):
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


def parameter_columns(
    parameters: Sequence[Mapping[str, str]], entry_of: NDArray[np.int64]
) -> dict[str, FactorColumn]:
    """A factor for each parameter of a file's entries. `entry_of` gives each trial's entry."""
    columns = {}
    for name in dict.fromkeys(name for given in parameters for name in given):
        words = [given[name] or EMPTY for given in parameters if name in given]
        levels = dict(zip(words, as_numbers(words) or as_words(words), strict=True))
        values = [levels[given[name] or EMPTY] if name in given else ABSENT for given in parameters]
        columns[name] = column_of(values, entry_of)
    return columns


def benchmark_factors(
    names: Sequence[str], parameters: Sequence[Mapping[str, str]], entry_of: NDArray[np.int64]
) -> dict[str, FactorColumn]:
    """The factor `benchmark`, and one for each parameter."""
    factors = {"benchmark": column_of(as_words(kept_apart(names, parameters)), entry_of)}
    for name, column in parameter_columns(parameters, entry_of).items():
        factors[f"param_{name}" if name in factors else name] = column
    return factors


def kept_apart(names: Sequence[str], parameters: Sequence[Mapping[str, str]]) -> list[str]:
    """The entries' names, with " (2)" after one that repeats another's name and parameters."""
    keys = [(name, *sorted(given.items())) for name, given in zip(names, parameters, strict=True)]
    repeats = zip(names, occurrences(keys), strict=True)
    return [(name or EMPTY) if count == 1 else f"{name} ({count})" for name, count in repeats]


def occurrences(items: Sequence[Hashable]) -> list[int]:
    """For each item, how often it has come so far."""
    seen: Counter[Hashable] = Counter()
    counts = []
    for item in items:
        seen[item] += 1
        counts.append(seen[item])
    return counts
