"""Tuning in the form: a tuned parameter's rows, the budget, and the key that turns it on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from tuiexp.design.document import TUNE, Document, get, put, table
from tuiexp.design.keys.scopes import TUNING
from tuiexp.design.value_syntax import LEVELS, VALUE
from tuiexp.programs.interface import Parameter
from tuiexp.text import label
from tuiexp.tui.design.key_rows import drop_keys
from tuiexp.tui.design.row import FormRow, text_row

_RANGE_HELP = (
    "Where to search: 10..1000 for whole numbers, 0.0..1.0 for real ones, 0.001..10 log for a "
    "wide range, or choices with commas between. Press B to stop tuning it."
)
_BASELINE_HELP = (
    "The value that the recommendation is compared with. Without a baseline for every tuned "
    "parameter, no gain is claimed."
)
_SPREAD = 10


def is_tuned(document: Document, name: str) -> bool:
    return get(document, TUNE, name) is not None


def stop_tuning(document: Document, name: str) -> None:
    """Take a parameter out of [tune]. The keys that only tuning can use go with the last one."""
    if is_tuned(document, name):
        put(document, (TUNE, name), None)
        if not table(document, TUNE):
            put(document, (TUNE,), None)
            drop_keys(document, TUNING)


def start_tuning(document: Document, parameter: Parameter, values: Sequence[Any]) -> None:
    """Tune a parameter over a range around the values that it had."""
    known = values or ([] if parameter.default is None else [parameter.default])
    put(document, (TUNE, parameter.name), _first_range(parameter, known))


def _first_range(parameter: Parameter, values: Sequence[Any]) -> object:
    if parameter.type is bool or parameter.choices:
        return [*parameter.choices] or [False, True]
    if not (values and all(type(value) in (int, float) for value in values)):
        return [*values] if len(values) > 1 else ""
    low, high = min(values), max(values)
    if low < high:
        return f"{low}..{high}"
    if low <= 0:
        return ""
    if type(low) is int and parameter.type is not float:
        return f"{max(low // _SPREAD, 1)}..{low * _SPREAD} log"
    return f"{float(f'{low / _SPREAD:.6g}')}..{float(f'{low * _SPREAD:.6g}')} log"


def tuned_rows(document: Document, parameter: Parameter) -> Iterator[FormRow]:
    """The range that a parameter is searched over, and its baseline."""
    name, place = parameter.name, (TUNE, parameter.name)
    row = text_row(document, place, name, LEVELS, _RANGE_HELP, depth=1)
    yield replace(
        row,
        key=("parameter", name),
        placeholder="a range such as 10..1000, or choices",
        aside="tuned",
        aside_is_count=True,
        write=lambda document, text: put(document, place, LEVELS.value(text) or ""),
        clear=lambda document: stop_tuning(document, name),
        fields=(*row.fields, f"factors.{name}", f"noise.{name}", TUNE),
        parameter=name,
        needed=get(document, *place) == "",
    )
    baseline = text_row(document, ("fixed", name), "baseline", VALUE, _BASELINE_HELP, depth=2)
    default = parameter.default
    yield replace(baseline, placeholder="none" if default is None else label(default))
