"""Reading what a trial reported as its indicators and its answer."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from decimal import Decimal
from numbers import Real
from types import GeneratorType
from typing import Any

import numpy as np

from tuiexp.design.indicator import CLOCKED
from tuiexp.design.model import Design
from tuiexp.design.toml_fields import shown
from tuiexp.errors import match_name


class TrialError(Exception):
    """This trial failed, and the message says all there is to say."""


class RequiredOutputs:
    """The outputs that a design needs from each trial."""

    def __init__(self, design: Design, measured: tuple[str, ...] = CLOCKED) -> None:
        """`measured` are the indicators that the program needn't report itself."""
        self.indicators = design.indicators
        own = [name for name in design.indicators if name not in measured]
        self.answer = None if design.agree in {*design.indicators} - {*own} else design.agree
        """The output to agree on, unless it is an indicator that tuiexp measures itself."""
        self.reported = [*own, self.answer] if self.answer and self.answer not in own else own

    def by_name(self, result: Any) -> Mapping[str, Any]:
        """A function's result: a dict, named tuple or dataclass, or the one thing asked for."""
        if isinstance(result, Mapping):
            return result
        if isinstance(result, tuple) and hasattr(result, "_fields"):
            return dict(zip(result._fields, result, strict=True))
        if type(result) not in (int, float):
            if is_dataclass(result):
                return {field.name: getattr(result, field.name) for field in fields(result)}
            if isinstance(result, GeneratorType):
                raise TrialError("it gave a generator, whose work is not yet done. Return a list.")
        if len(self.reported) > 1:
            raise TrialError(
                f"the design needs {', '.join(self.reported)}, and the function's result has no "
                "names. Return a dict, a named tuple or a dataclass."
            )
        return dict.fromkeys(self.reported, result)


def lookup(outputs: Mapping[str, Any], name: str, times: Mapping[str, float] | None = None) -> Any:
    """`times` are those of the whole call. They count where the trial gave none of its own."""
    if name in outputs:
        return outputs[name]
    if spelled := match_name(name, map(str, outputs)):
        return outputs[spelled]
    if times and name in times:
        return times[name]
    raise TrialError(missing(name, list(map(str, outputs))))


def missing(name: str, given: list[str]) -> str:
    return f"the trial gave no '{name}'; it gave {', '.join(given[:20]) or 'nothing'}"


def as_number(value: Any, name: str) -> float:
    if type(value) is not float:
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if not (type(value) is int or isinstance(value, Real | np.bool_ | Decimal)):
            kind = shown(value) if isinstance(value, str | None) else f"a {type(value).__name__}"
            raise TrialError(f"'{name}' is {kind}, not a number")
        value = float(value)
    if not math.isfinite(value):
        raise TrialError(f"'{name}' is {value}, not a finite number")
    return float(value)
