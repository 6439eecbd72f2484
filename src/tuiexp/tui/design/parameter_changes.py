"""What keys do to a parameter: make it fixed, a factor, noise or tuned, and name its levels."""

from typing import Any

from tuiexp.design.document import FACTORS, FIXED, NOISE, Document, get, listed, table
from tuiexp.design.levels.arguments import with_options_split
from tuiexp.design.model import Design, Factor
from tuiexp.errors import input_error, match_name
from tuiexp.programs.interface import Parameter
from tuiexp.runner.preflight import CheckedDesign
from tuiexp.text import label
from tuiexp.tui.design.parameters import (
    all_parameters,
    assign,
    can_split,
    mode_of,
)
from tuiexp.tui.design.tuning import is_tuned, start_tuning, stop_tuning


def offered(found: CheckedDesign) -> dict[str, tuple[str, ...]]:
    """The choices of each parameter that has some."""
    return (
        {p.name: p.choices for p in found.program.parameters if p.choices} if found.program else {}
    )


def next_mode(
    document: Document, found: CheckedDesign, name: str, former: dict[tuple[str, str], object]
) -> None:
    """Fixed becomes factor, factor noise, and noise fixed. `former` keeps what each mode held."""
    mode = mode_of(document, name) or FIXED
    former[name, mode] = get(document, mode, name)
    parameter, values = all_parameters(document, found)[name], _values(found.design, name)
    mode = {FIXED: FACTORS, FACTORS: NOISE, NOISE: FIXED}[mode]
    value = former.get((name, mode))
    if value is None and (name, mode) not in former:
        value = _first_guess(mode, parameter, values)
    assign(document, name, mode if value is not None else None, value)


def toggle_tuning(document: Document, found: CheckedDesign, name: str) -> None:
    """Tune a parameter, or leave it at its baseline."""
    if is_tuned(document, name):
        stop_tuning(document, name)
        return
    parameter, values = all_parameters(document, found)[name], _values(found.design, name)
    baseline = get(document, FIXED, name)
    assign(document, name, None if baseline is None else FIXED, baseline)
    start_tuning(document, parameter, values)


def _values(design: Design, word: str) -> list[Any]:
    name = match_name(word, [*design.factor_names, *design.fixed, *design.noise]) or word
    values = design.noise[name].extremes if name in design.noise else design.arguments(name)
    return [value for value in dict.fromkeys(values) if not isinstance(value, tuple)]


def _first_guess(mode: str, parameter: Parameter, values: list[Any]) -> object:
    if mode == FIXED:
        return parameter.default if parameter.default is not None else next(iter(values), None)
    if mode == FACTORS:
        return [False, True] if parameter.type is bool else [*parameter.choices] or values
    if values and all(type(value) in (int, float) for value in values):
        whole = parameter.type is not float and all(type(value) is int for value in values)
        low, high = min(values), max(values)
        if low == high:
            low, high = sorted((low, low * 2 or 1))
        return f"{'integer' if whole else 'uniform'}({low}, {high})"
    return f"choice({', '.join(map(label, values))})"


def toggle_names(document: Document, design: Design, name: str) -> None:
    """Give each level a name of its own, or take the names away. Options are split on the way."""
    if can_split(design, name):
        factor = Factor(name, (design.fixed[name],)) if name in design.fixed else None
        assign(document, name, FACTORS, with_options_split(factor or design.factor(name)))
        return
    named = table(document, FACTORS, name)
    if any(isinstance(value, list) for value in named.values()):
        raise input_error("", "A level that stands for several arguments needs its name")
    if named:
        assign(document, name, FACTORS, [*named.values()])
        return
    levels = _values(design, name) or listed(document, FACTORS, name)
    names = [label(level).replace("=", " ") for level in levels]
    short = ["".join(text.split()[:1]) for text in names]
    names = short if len(set(short)) == len(levels) else names
    if len(set(names)) < len(levels):
        names = [f"level {place}" for place in range(1, len(levels) + 1)]
    assign(document, name, FACTORS, dict(zip(names, levels, strict=True)))
