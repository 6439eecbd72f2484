"""Answers that rivals must agree on: their text, their stored form, and their comparison.

Whole numbers and words must be equal, and decimals equal within `TOLERANCE`, alone or in a list.
"""

import hashlib
import math
import operator
import re
from array import array
from collections.abc import Mapping
from typing import Any, NamedTuple

from tuiexp.harness.libraries import loaded_types

TOLERANCE = 1e-9
"""Decimals may differ by this share, as sums taken in another order do."""
ANSWER_BYTES = 128
"""The longest stored form."""
EXACT_ANSWER = "\0answer"
"""A column that is never saved: the answer as text, where it is also an indicator (a float)."""
_VERBATIM_BYTES = 64
_DIGEST = "sha256:"
_SEPARATORS = re.compile(r"([\s,\[\]]+)")
_WHOLE = re.compile(r"([+-]?)0*([0-9]+)(?:\.0*)?")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_MAY_HOLD_DECIMALS = re.compile(r"\.[0-9]|[0-9][eE]")
_STORED_DIGEST = re.compile(
    rf"({_DIGEST}[0-9a-f]{{32}})(?: (\w+) (\w+) (\w+) ([0-9]+) (-?[0-9]+\.[0-9]+))?"
)


class _Sketch(NamedTuple):
    """What stands for a long list with decimals, so that near-equal lists can be recognised."""

    outline: str
    """A hash of the list with each number replaced by its sign."""
    whole_places: str
    whole_values: str
    """Hashes of where the whole numbers are, and of what they are."""
    size: int
    log_sum: float
    """The sum of the logs of the numbers' magnitudes, each with a fixed random weight."""


def as_answer(value: Any) -> str:
    """A function's result as text that is equal for equal lists, tuples and arrays."""
    if type(value) not in (int, float, str) and isinstance(value, _numpy_values()):
        value = value.tolist()  # type: ignore[attr-defined]
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if isinstance(value, complex):
        value = [value.real, value.imag]
    if isinstance(value, Mapping):
        value = set(map(as_answer, value.items()))
    if isinstance(value, set | frozenset):
        value = sorted(map(as_answer, value))
    if isinstance(value, list | tuple):
        return f"[{' '.join(map(as_answer, value))}]"
    # From 2^53 every float is whole, but only through rounding.
    rounded_to_whole = isinstance(value, float) and not abs(value) < 2**53
    if isinstance(value, bool | float) and not rounded_to_whole and value == int(value):
        value = int(value)
    if isinstance(value, int) and value.bit_length() > 14_000:
        return hex(value)  # Python refuses to print over 4,300 decimal digits
    return str(value)


def stored_answer(text: str) -> bytes:
    """The answer in at most `ANSWER_BYTES`: the text itself if it is short, or else a digest."""
    data = text.encode(errors="replace")
    return data if len(data) <= _VERBATIM_BYTES else _digest(text).encode()


def indicator_answer(value: float | str, exact: str) -> str:
    """The answer that an indicator gives. A whole number keeps the digits that a float loses."""
    return exact if _WHOLE.fullmatch(exact) else as_answer(value)


def same_answer(first: str, second: str) -> bool:
    """Whether two stored answers agree."""
    if first == second:
        return True
    if _STORED_DIGEST.fullmatch(first) or _STORED_DIGEST.fullmatch(second):
        return _same_digest(first, second)
    a, b = _tokens(first), _tokens(second)
    return len(a) == len(b) and all(map(_same_token, a, b))


def shown_answer(stored: str) -> str:
    """A stored answer for a message."""
    found = _STORED_DIGEST.fullmatch(stored)
    return f"a long answer ({found[1]})" if found else stored


def _numpy_values() -> tuple[type, ...]:
    return loaded_types("numpy", "ndarray", "generic")


def _tokens(text: str) -> list[str]:
    """A list's elements, with the brackets and spaces between them. Other text is one token."""
    return _SEPARATORS.split(text) if text.startswith("[") and text.endswith("]") else [text]


def _whole(token: str) -> str | None:
    """The usual spelling of a whole number of any length."""
    if not (found := _WHOLE.fullmatch(token)):
        return None
    sign, digits = found.groups()
    return f"-{digits}" if sign == "-" and digits != "0" else digits


def _number(token: str) -> float | None:
    return value if _DECIMAL.fullmatch(token) and math.isfinite(value := float(token)) else None


def _same_token(first: str, second: str) -> bool:
    if first == second:
        return True
    if (whole := _whole(first)) and (other := _whole(second)):
        return whole == other
    a, b = _number(first), _number(second)
    return a is not None and b is not None and math.isclose(a, b, rel_tol=TOLERANCE)


def _hash(text: str, digits: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:digits]


def _digest(text: str) -> str:
    """A hash of the text, followed by a sketch if it is a list with decimals."""
    tokens = _tokens(text) if _MAY_HOLD_DECIMALS.search(text) else [text]
    if len(tokens) == 1:
        return _DIGEST + _hash(text, 32)
    numbers = list(map(_number, tokens))
    wholes = list(map(_whole, tokens))
    # A list of whole numbers has no sketch, so decimals that are nearly whole are hashed as such.
    rounded = "".join(
        whole or _rounded(token, number)
        for token, number, whole in zip(tokens, numbers, wholes, strict=True)
    )
    *hashes, size, log_sum = _sketch(tokens, numbers, wholes)
    return f"{_DIGEST}{_hash(rounded, 32)} {' '.join(hashes)} {size} {log_sum:.12f}"


def _rounded(token: str, number: float | None) -> str:
    if number is not None and math.isclose(number, round(number), rel_tol=TOLERANCE / 2):
        return str(round(number))
    return token


def _sketch(tokens: list[str], numbers: list[float | None], wholes: list[str | None]) -> _Sketch:
    outline = "\0".join(
        token if number is None else f"\1{(number > 0) - (number < 0)}"
        for token, number in zip(tokens, numbers, strict=True)
    )
    logs = [math.log(abs(number)) for number in numbers if number]
    bits = array("i", hashlib.shake_128().digest(4 * len(logs)))
    # The weights are from 1/2 to 1 in size, and of either sign.
    weights = ((one / 2**31 + math.copysign(1, one)) / 2 for one in bits)
    return _Sketch(
        _hash(outline, 12),
        _hash("".join("1" if whole else "0" for whole in wholes), 8),
        _hash(" ".join(filter(None, wholes)), 12),
        len(logs),
        math.fsum(map(operator.mul, weights, logs)),
    )


def _read_digest(stored: str) -> tuple[str, _Sketch | None]:
    found = _STORED_DIGEST.fullmatch(stored) or _STORED_DIGEST.fullmatch(_digest(stored))
    assert found
    if not found[2]:
        return found[1], None
    return found[1], _Sketch(found[2], found[3], found[4], int(found[5]), float(found[6]))


def _same_digest(first: str, second: str) -> bool:
    (first_hash, a), (second_hash, b) = _read_digest(first), _read_digest(second)
    if first_hash == second_hash:
        return True
    if not (a and b and a.outline == b.outline):
        return False
    if a.whole_places == b.whole_places and a.whole_values != b.whole_values:
        return False
    # If every number is within the tolerance, the sums are within `size` tolerances. By
    # Hoeffding's inequality, they are within 6 sqrt(size) of them in all but 3 cases in 10^8.
    return abs(a.log_sum - b.log_sum) <= TOLERANCE * min(a.size, 6 * math.sqrt(a.size))
