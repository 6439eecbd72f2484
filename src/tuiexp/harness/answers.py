"""Answers that rivals must agree on: their text, their stored form, and their comparison.

Unless the design sets a `Tolerance`, whole numbers and words must be equal, and decimals equal to
the precision of their type, alone or in a list. A float32 is written with an f, as in C.
"""

import hashlib
import math
import operator
import re
from array import array
from collections.abc import Mapping
from typing import Any, NamedTuple

from tuiexp.harness.libraries import loaded_types

DOUBLE_PRECISION, SINGLE_PRECISION = 1e-9, 1e-5
"""Decimals may differ by these shares, as sums taken in another order do."""
ANSWER_BYTES = 128
"""The longest stored form."""
EXACT_ANSWER = "\0answer"
"""A column that is never saved: the answer as text, where it is also an indicator (a float)."""
_VERBATIM_BYTES = 64
_DIGEST = "sha256:"
_SEPARATORS = re.compile(r"([\s,\[\]]+)")
_WHOLE = re.compile(r"([+-]?)0*([0-9]+)(?:\.0*)?")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_SINGLE = re.compile(r"-?[0-9]+\.[0-9]+(?:e[+-][0-9]+)?f")
_MAY_HOLD_DECIMALS = re.compile(r"\.[0-9]|[0-9][eE]")
_STORED_DIGEST = re.compile(
    rf"({_DIGEST}[0-9a-f]{{32}})(?: (\w+) (\w+) (\w+) ([0-9]+) (-?[0-9]+\.[0-9]+)(f?))?"
)


class Tolerance(NamedTuple):
    """Any two numbers agree if they differ by at most this share, or by at most this amount."""

    relative: float = DOUBLE_PRECISION
    absolute: float = 0.0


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
    single: bool
    """Whether any of them is a float32."""


def as_answer(value: Any, single: bool = False) -> str:
    """A function's result as text that is equal for equal lists, tuples and arrays."""
    plain = type(value) in (int, float, str)
    if not plain and (_is_single(value) or isinstance(value, _numpy_values())):
        single, value = _is_single(value), value.tolist()
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if isinstance(value, complex):
        value = [value.real, value.imag]
    if isinstance(value, Mapping):
        value = set(map(as_answer, value.items()))
    if isinstance(value, set | frozenset):
        value = sorted(map(as_answer, value))
    if isinstance(value, list | tuple):
        return f"[{' '.join(as_answer(item, single) for item in value)}]"
    if single and math.isfinite(value):
        return f"{value:#.9g}f" if abs(value) < 1e8 else f"{value:.8e}f"
    # From 2^53 every float is whole, but only through rounding.
    rounded_to_whole = isinstance(value, float) and not abs(value) < 2**53
    if isinstance(value, bool | float) and not rounded_to_whole and value == int(value):
        value = int(value)
    if isinstance(value, int) and value.bit_length() > 14_000:
        return hex(value)  # Python refuses to print over 4,300 decimal digits
    return str(value)


def stored_answer(text: str, tolerance: Tolerance | None = None) -> bytes:
    """The answer in at most `ANSWER_BYTES`: the text itself if it is short, or else a digest."""
    data = text.encode(errors="replace")
    return data if len(data) <= _VERBATIM_BYTES else _digest(text, tolerance).encode()


def indicator_answer(value: float | str, exact: str) -> str:
    """The answer that an indicator gives. It keeps the digits and the type that a float loses."""
    return exact if _WHOLE.fullmatch(exact) or _SINGLE.fullmatch(exact) else as_answer(value)


def same_answer(first: str, second: str, tolerance: Tolerance | None = None) -> bool:
    """Whether two stored answers agree."""
    if first == second:
        return True
    if _STORED_DIGEST.fullmatch(first) or _STORED_DIGEST.fullmatch(second):
        return _same_digest(first, second, tolerance)
    a, b = _tokens(first), _tokens(second)
    return len(a) == len(b) and all(
        _same_token(*pair, tolerance) for pair in zip(a, b, strict=True)
    )


def shown_answer(stored: str) -> str:
    """A stored answer for a message."""
    found = _STORED_DIGEST.fullmatch(stored)
    return f"a long answer ({found[1]})" if found else stored


def _numpy_values() -> tuple[type, ...]:
    return loaded_types("numpy", "ndarray", "generic")


def _is_single(value: Any) -> bool:
    """Whether it is an array or a number of single precision, as NumPy or PyTorch has them."""
    kind = getattr(value, "dtype", "")
    return hasattr(value, "tolist") and str(kind).endswith(("float32", "complex64"))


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
    if _SINGLE.fullmatch(token):
        return float(token[:-1])
    return value if _DECIMAL.fullmatch(token) and math.isfinite(value := float(token)) else None


def _precision(single: object) -> Tolerance:
    return Tolerance(SINGLE_PRECISION if single else DOUBLE_PRECISION)


def _same_token(first: str, second: str, tolerance: Tolerance | None) -> bool:
    if first == second:
        return True
    if (whole := _whole(first)) and (other := _whole(second)) and (whole == other or not tolerance):
        return whole == other
    a, b = _number(first), _number(second)
    relative, absolute = tolerance or _precision(first.endswith("f") or second.endswith("f"))
    return (
        a is not None and b is not None and math.isclose(a, b, rel_tol=relative, abs_tol=absolute)
    )


def _hash(text: str, digits: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:digits]


def _digest(text: str, tolerance: Tolerance | None) -> str:
    """A hash of the text, followed by a sketch if it is a list whose numbers may differ."""
    tokens = _tokens(text) if tolerance or _MAY_HOLD_DECIMALS.search(text) else [text]
    if len(tokens) == 1:
        return _DIGEST + _hash(text, 32)
    numbers = list(map(_number, tokens))
    wholes = list(map(_whole, tokens))
    # A list of whole numbers has no sketch, so decimals that are nearly whole are hashed as such.
    rounded = "".join(
        whole or _rounded(token, number)
        for token, number, whole in zip(tokens, numbers, wholes, strict=True)
    )
    *hashes, size, log_sum, single = _sketch(tokens, numbers, wholes, tolerance)
    return f"{_DIGEST}{_hash(rounded, 32)} {' '.join(hashes)} {size} {log_sum:.12f}{'f' * single}"


def _rounded(token: str, number: float | None) -> str:
    if number is not None and math.isclose(number, round(number), rel_tol=DOUBLE_PRECISION / 2):
        return str(round(number))
    return token


def _sketch(
    tokens: list[str],
    numbers: list[float | None],
    wholes: list[str | None],
    tolerance: Tolerance | None,
) -> _Sketch:
    if tolerance and tolerance.absolute:
        # Like a log, this turns a share into a difference, but it is linear near zero.
        scale = tolerance.absolute / tolerance.relative
        logs = [math.asinh(number / scale) for number in numbers if number is not None]
        signs = [None if number is None else 1 for number in numbers]
    else:
        logs = [math.log(abs(number)) for number in numbers if number]
        signs = [None if number is None else (number > 0) - (number < 0) for number in numbers]
    pairs = list(zip(tokens, signs, strict=True))
    bits = array("i", hashlib.shake_128().digest(4 * len(logs)))
    # The weights are from 1/2 to 1 in size, and of either sign.
    weights = ((one / 2**31 + math.copysign(1, one)) / 2 for one in bits)
    return _Sketch(
        _hash("\0".join(token if sign is None else f"\1{sign}" for token, sign in pairs), 12),
        _hash("".join("1" if whole else "0" for whole in wholes), 8),
        _hash(" ".join(filter(None, wholes)), 12),
        len(logs),
        math.fsum(map(operator.mul, weights, logs)),
        any(sign is not None and token.endswith("f") for token, sign in pairs),
    )


def _read_digest(stored: str, tolerance: Tolerance | None) -> tuple[str, _Sketch | None]:
    found = _STORED_DIGEST.fullmatch(stored) or _STORED_DIGEST.fullmatch(_digest(stored, tolerance))
    assert found
    if not found[2]:
        return found[1], None
    numbers = int(found[5]), float(found[6]), bool(found[7])
    return found[1], _Sketch(found[2], found[3], found[4], *numbers)


def _same_digest(first: str, second: str, tolerance: Tolerance | None) -> bool:
    (first_hash, a), (second_hash, b) = (_read_digest(one, tolerance) for one in (first, second))
    if first_hash == second_hash:
        return True
    if not (a and b and a.outline == b.outline):
        return False
    if a.whole_places == b.whole_places and a.whole_values != b.whole_values and not tolerance:
        return False
    # If every number is within the tolerance, the sums are within `size` tolerances. By
    # Hoeffding's inequality, they are within 6 sqrt(size) of them in all but 3 cases in 10^8.
    share = -math.log1p(-(tolerance or _precision(a.single or b.single)).relative)
    return abs(a.log_sum - b.log_sum) <= share * min(a.size, 6 * math.sqrt(a.size))
