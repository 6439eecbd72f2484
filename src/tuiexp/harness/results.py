"""Reading what a trial reported as its indicators and its answer."""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from numbers import Integral, Real
from typing import Any, cast

from tuiexp.errors import match_name
from tuiexp.harness.answers import Tolerance
from tuiexp.harness.batch import Outcome
from tuiexp.harness.counters import COUNTER_NAMES, why_unavailable
from tuiexp.harness.libraries import is_array, loaded_types
from tuiexp.harness.measured import CLOCKS
from tuiexp.harness.words import WORD_BYTES, as_word

UNFILLED = object()
PLAIN_NUMBERS = (float, int)
EXACT_LIMIT = 2.0**53
"""Indicators are floats, which hold every whole number up to this."""
_MAX_NAMED_OUTPUTS = 10_000


class TrialError(Exception):
    """This trial failed, and the message says all there is to say."""


@dataclass(frozen=True)
class Outputs:
    """The outputs that a design needs from each trial. What it reports wins over a measurement."""

    indicators: tuple[str, ...]
    reported: tuple[str, ...]
    """What the program must report itself."""
    bare: tuple[str, ...]
    """The output, if any, that a number without a name is taken for."""
    agree: str | None
    answer: str | None
    """The output to agree on, unless it is an indicator that tuiexp measures itself."""
    optional: tuple[str, ...]
    declared_text: frozenset[str]
    may_be_text: frozenset[str]
    filled_later: frozenset[str] = frozenset()
    """What a session leaves as NaN, for the code that isolates its trials to measure."""
    tolerance: Tolerance | None = None

    def store(self, outcome: Outcome, row: int, column: int, value: Any) -> None:
        """Record an indicator's value: a number or, where that is allowed, a word."""
        if type(value) in PLAIN_NUMBERS and abs(value) <= EXACT_LIMIT:
            outcome.values[row * outcome.width + column] = value
            return
        name = self.indicators[column]
        if type(value) is not float:
            declared = name in self.declared_text
            if name in self.may_be_text and (word := as_word(value, declared=declared)) is not None:
                if len(data := word.encode(errors="replace")) > WORD_BYTES:
                    raise TrialError(f"'{name}' is text of over {WORD_BYTES} bytes. Shorten it.")
                outcome.put(row, column, data)
                return
            if name == self.agree and isinstance(value, Integral):
                value = float(value)  # the exact value is compared as the answer
        outcome.put(row, column, as_number(value, name))

    def by_name(self, result: Any) -> Mapping[str, Any]:
        """A function's result: a dict, named tuple or dataclass, or the one thing asked for."""
        if type(result) not in PLAIN_NUMBERS and (named := named_parts(result)) is not None:
            return named
        if len(self.reported) > 1:
            raise TrialError(
                f"the design needs {', '.join(self.reported)}, and the function's result has no "
                "names. Return a dict, a named tuple or a dataclass."
            )
        if self.reported or not _is_real(result):
            return dict.fromkeys(self.reported, result)
        return dict.fromkeys(self.bare, result)

    def with_answer(self, result: Any, changed_input: Callable[[], Any]) -> Mapping[str, Any]:
        """The outputs of a function as it was written, whose result need not name the answer.

        The answer is then the result. It is the input if the function returns nothing, or returns
        an indicator.
        """
        named, answer = named_parts(result), self.answer
        if not answer or answer in self.indicators or (named and has_output(named, answer)):
            return self.by_name(result)
        if not (own := [name for name in self.reported if name != answer]):
            return {answer: changed_input() if result is None else result}
        if (left := changed_input()) is None or (named is None and len(own) > 1):
            return self.by_name(result)
        return {**(named or {own[0]: result}), answer: left}

    def value(self, outputs: Mapping[str, Any], name: str, measured: Mapping[str, float]) -> Any:
        """An indicator's value as given, or `UNFILLED` if it is measured later or left out."""
        if (key := name if name in outputs else _spelled(name, outputs)) is not None:
            if (value := outputs[key]) is None and name in self.optional:
                return UNFILLED
            if name not in self.filled_later or isinstance(value, Real):
                return value
        if name in measured:
            return measured[name]
        if name in self.filled_later or name in self.optional:
            return UNFILLED
        message = missing(name, list(map(str, outputs)))
        if name in COUNTER_NAMES:
            message += f". It can't be counted here: {why_unavailable(name)}"
        raise TrialError(message)

    def has_own_time(self, outputs: Mapping[str, Any]) -> bool:
        return any(has_output(outputs, name) for name in CLOCKS)


def named_parts(result: Any) -> Mapping[str, Any] | None:
    """The parts of a dict, named tuple or dataclass by name; None for any other result."""
    if isinstance(result, Mapping):
        return result
    if isinstance(result, tuple) and hasattr(result, "_fields"):
        return dict(zip(result._fields, result, strict=True))
    if is_dataclass(result):
        return {field.name: getattr(result, field.name) for field in fields(result)}
    return None


def has_output(outputs: Mapping[str, Any], name: str) -> bool:
    return name in outputs or _spelled(name, outputs) is not None


def _spelled(name: str, outputs: Mapping[str, Any]) -> str | None:
    """The key that spells a name in another letter case. A large dict is data, not indicators."""
    if not outputs or len(outputs) > _MAX_NAMED_OUTPUTS:
        return None
    return match_name(name, [key for key in outputs if isinstance(key, str)])


def lookup(outputs: Mapping[str, Any], name: str) -> Any:
    """An output by its name, in any letter case."""
    if (key := name if name in outputs else _spelled(name, outputs)) is None:
        raise TrialError(missing(name, list(map(str, outputs))))
    return outputs[key]


def inexact(name: str) -> str:
    return (
        f"'{name}' is a whole number over 2^53, which would be rounded. Return it as a float to "
        "accept that, or name it in 'agree' to compare it exactly."
    )


def missing(name: str, given: list[str]) -> str:
    return f"the trial gave no '{name}'; it gave {', '.join(given[:20]) or 'nothing'}"


def as_number(value: Any, name: str) -> float:
    if type(value) is not float:
        if (
            is_array(value)
            and "numpy.ma" in sys.modules
            and sys.modules["numpy.ma"].is_masked(value)
        ):
            raise TrialError(f"'{name}' is masked, so it has no value")
        if is_array(value) and value.ndim == 0:
            value = value.item()
        if not (_is_real(value) or isinstance(value, loaded_types("decimal", "Decimal"))):
            raise TrialError(f"'{name}' is {_described(value)}, not a number")
        whole = type(value) is int or isinstance(value, Integral)
        if whole and abs(exact := int(cast(int, value))) > EXACT_LIMIT and _rounded(exact) != exact:
            raise TrialError(inexact(name))
        value = float(value)
    if not math.isfinite(value):
        raise TrialError(f"'{name}' is {value}, not a finite number")
    return float(value)


def _is_real(value: Any) -> bool:
    plain = isinstance(value, (int, float, Real))
    return plain or isinstance(value, loaded_types("numpy", "bool_"))


def _described(value: Any) -> str:
    if isinstance(value, str):
        return repr(value) if len(value) <= 58 else f"{repr(value)[:57]}..."
    return "none" if value is None else f"a {type(value).__name__}"


def _rounded(whole: int) -> float:
    return float(whole) if whole.bit_length() < 1024 else math.inf
