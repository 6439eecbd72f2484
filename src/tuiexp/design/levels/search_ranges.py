"""Reading and writing the entries of [tune]: ranges to search, and lists to choose from."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tuiexp.design.levels.ranges import range_ends
from tuiexp.design.levels.reading import read_factor
from tuiexp.design.model import Factor, Value
from tuiexp.errors import InputError, input_error

FORMS = 'a range ("10..1000", "0.0..1.0" or "0.001..10 log") or a list of two or more choices'
_LOG = re.compile(r"(.*?)[\s,]*\blog\s*", re.IGNORECASE | re.DOTALL)


def read_tuned(name: str, raw: object, directory: Path) -> Factor:
    """A tuned parameter, as a factor whose levels are its choices or the ends of its range."""
    where = f"tune.{name}"
    if isinstance(raw, str):
        logarithmic = _LOG.fullmatch(raw)
        if ends := range_ends((logarithmic[1] if logarithmic else raw).strip(), where):
            return _range(name, *ends, log=bool(logarithmic))
        if logarithmic and ".." in raw:
            raise input_error(where, "only a range without a step can be 'log'", f"Give {FORMS}.")
    try:
        factor = read_factor(name, raw, directory)
    except InputError as error:
        moved = (replace(p, where=p.where.replace("factors", "tune", 1)) for p in error.problems)
        raise InputError(*moved) from None
    if len(factor.levels) < 2:
        raise input_error(where, "one value leaves nothing to tune", f"Give {FORMS}.")
    return replace(factor, search="choice")


def tuned_entry(factor: Factor) -> object:
    """What `read_tuned` reads back as this parameter."""
    levels = factor.as_designed.levels
    if factor.search == "choice":
        return dict(factor.named) or factor.written or levels
    low, high = (_with_point(str(end)) if isinstance(end, float) else end for end in levels)
    return f"{low}..{high}" + (" log" if factor.search == "log" else "")


def with_number_type(factor: Factor, declared: type | None, baseline: Value | None) -> Factor:
    """A range of the parameter's own type: "0..1" is real if its annotation or baseline is."""
    if factor.search == "choice" or declared is int:
        return factor
    if declared is float or isinstance(baseline, float):
        return replace(factor, levels=tuple(map(float, factor.levels)))
    return factor


def baseline_level(factor: Factor, fixed: Mapping[str, Value]) -> Value | None:
    """A tuned parameter's [fixed] value, spelled as its other levels are; None if it has none."""
    if (value := fixed.get(factor.name)) is None:
        return None
    levels = factor.as_designed.levels
    if factor.search == "choice":
        return next((level for level in levels if factor.argument(level) == value), value)
    return float(value) if isinstance(levels[0], float) and type(value) is int else value


def _range(name: str, low: float, high: float, *, log: bool) -> Factor:
    where = f"tune.{name}"
    if not low < high:
        raise input_error(where, f"{low} is not less than {high}", "Put the smaller end first.")
    if log and low <= 0:
        remedy = "Start it above 0, or remove 'log'."
        raise input_error(where, "a logarithmic range can't reach 0", remedy)
    return Factor(name, (low, high), search="log" if log else "linear")


def _with_point(number: str) -> str:
    """A decimal point makes a range real, so 1e+16 becomes 1.0e+16."""
    return number if "." in number else number.replace("e", ".0e")
