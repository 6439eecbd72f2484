"""The values a view works on: an indicator, an expression over the trials, or a transform."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.comparison.rules import measured_values
from tuiexp.comparison.running_stats import numeric_names
from tuiexp.design.attributes import UNKNOWN
from tuiexp.design.expression import Expression
from tuiexp.design.indicator import Indicator
from tuiexp.design.model import ABSENT
from tuiexp.design.status import OK, TIMEOUT
from tuiexp.errors import input_error, match_name
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.store.trials import Trials
from tuiexp.text import counted, label

FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "min": np.minimum,
    "max": np.maximum,
    **{name: getattr(np, name) for name in ("abs", "sqrt", "exp", "log", "log2", "log10")},
}
_OPPOSITE: Mapping[Any, Any] = {
    "lower": "higher",
    "higher": "lower",
    "time": "rate",
    "rate": "time",
}


@dataclass(frozen=True)
class DerivedIndicator:
    """An indicator, or an expression over indicators, with its value in each trial."""

    indicator: Indicator
    values: Floats
    """One for each trial; NaN where it has none. A timeout's value is a lower bound."""
    sources: tuple[Indicator, ...]
    """The measured indicators behind it."""


def operands(values: Any) -> NDArray[Any]:
    """Levels as an expression needs them: floats, unless some are text."""
    numbers = all(isinstance(value, int | float) for value in values)
    return np.array(
        [v if isinstance(v, int | float) else str(v) for v in values], "d" if numbers else "O"
    )


def expression(trials: Trials, text: str, where: str, names: list[str]) -> Expression:
    """An expression that may quote the design's words, and those that its trials gave."""
    words = trials.design.words
    for attribute in trials.design.attributes.values():
        words += [UNKNOWN, *(v for v in set(attribute.values.values()) if isinstance(v, str))]
    for name, indicator in trials.indicators.items():
        if indicator.kind == "text" and name.casefold() in text.casefold():
            words += sorted(set(trials.rows.columns[name]) - {""})
    return Expression(text, where, names, words=dict.fromkeys(words), functions=FUNCTIONS)


def point_values(trials: Trials, name: str) -> NDArray[Any]:
    """Each point's value of a factor, an attribute or a fixed parameter."""
    design = trials.design
    if name in design.factor_names:
        place = design.factor_names.index(name)
        levels = [point[place] for point in trials.points]
        numbers = design.factor(name).numeric_where_present
        return operands([np.nan if numbers and level == ABSENT else level for level in levels])
    if name in design.fixed:
        return operands([design.fixed[name]])
    attribute = design.attributes[name]
    place = design.factor_names.index(attribute.factor)
    lacking = UNKNOWN if str in map(type, attribute.values.values()) else np.nan
    return operands([attribute.values.get(label(point[place]), lacking) for point in trials.points])


def column(trials: Trials, name: str) -> NDArray[Any]:
    """Each trial's value of an indicator, a parameter or an attribute."""
    design, rows = trials.design, trials.rows
    if name in design.factor_names:
        place, factor = design.factor_names.index(name), design.factor(name)
        levels = [point[place] for point in trials.points]
        arguments = [np.nan if level == ABSENT else factor.argument(level) for level in levels]
        numbers = all(isinstance(argument, int | float) for argument in arguments)
        return operands(arguments if numbers else levels)[rows.point]
    if name in design.fixed:
        return np.broadcast_to(operands([design.fixed[name]]), len(rows))
    if name in design.attributes and name not in rows.columns:
        return point_values(trials, name)[rows.point]
    if name in design.noise and (choices := design.sampled(name).choices):
        return operands(choices)[rows.columns[name].astype(np.intp)]
    return rows.columns[name]


def evaluate(term: Expression, values: Mapping[str, Any], count: int, where: str) -> Floats:
    try:
        return np.array(np.broadcast_to(term(values), count), float)
    except ValueError:
        what = f"'{term.text}' is text, not a number"
        raise input_error(where, what, "Choose an indicator or a numeric parameter.") from None


def derive(trials: Trials, text: str | None, where: str = option("indicator")) -> DerivedIndicator:
    """The design's first indicator, or the one that `text` names or computes."""
    rows = trials.rows
    text = (text or "").strip() or (*numeric_names(trials.indicators), *trials.indicators)[0]
    if name := match_name(text, trials.indicators):
        if trials.indicators[name].kind == "text":
            share = f'{name} == "{max(rows.columns[name], default="")}"'
            remedy = f"The summary view counts its values. For the share of one, use {share}."
            raise input_error(where, f"{name} is text, and this needs a number", remedy)
        own = trials.indicators[name]
        return DerivedIndicator(own, measured_values(own, rows), (own,))
    names = list(dict.fromkeys([*trials.design.names, *trials.design.attributes]))
    term = expression(trials, f"`{text}`" if match_name(text, names) else text, where, names)
    inputs = {name: column(trials, name) for name in term.names}
    values = evaluate(term, inputs, len(rows), where)
    numeric = (name for name in numeric_names(trials.indicators) if name in term.names)
    sources = tuple(trials.indicators[name] for name in numeric)
    indicator, rising = Indicator(text), False
    if len(sources) == 1:
        # Which way it moves with its indicator says which way is better, and whether the limit
        # of a timeout is still a lower bound.
        source = sources[0]
        nudged = inputs[source.name] + np.abs(inputs[source.name]) / 100
        change = evaluate(term, inputs | {source.name: nudged}, len(rows), where) - values
        up, down = (change > 0).any(), (change < 0).any()
        if rising := bool(up and not down):
            indicator = Indicator(text, kind=source.kind, better=source.better)
        elif down and not up:
            kind = _OPPOSITE.get(source.kind, source.kind)
            indicator = Indicator(text, kind=kind, better=_OPPOSITE.get(source.better))
    present = (rows.status == OK) | (
        (rows.status == TIMEOUT) & (rising and indicator.kind == "time")
    )
    for source in sources:
        present &= ~np.isnan(inputs[source.name])
    _require_finite(values, present, where, text)
    values[~present] = np.nan
    return DerivedIndicator(indicator, values, sources)


def transformed(derived: DerivedIndicator, text: str | None) -> DerivedIndicator:
    """Every transform keeps the values' order: a negative power also changes their sign."""
    if not (word := (text or "").strip().casefold()):
        return derived
    name = derived.indicator.name
    if word in ("log", "log2", "log10", "sqrt"):
        name, values = f"{word}({name})", FUNCTIONS[word](derived.values)
    else:
        power = _power(word)
        name = f"{'-' if power < 0 else ''}({name})^{power:g}"
        values = np.where(derived.values < 0, np.inf, np.sign(power) * derived.values**power)
    _require_finite(values, ~np.isnan(derived.values), option("transform"), name)
    return replace(
        derived, indicator=Indicator(name, better=derived.indicator.better), values=values
    )


def _power(word: str) -> float:
    try:
        if 0 < abs(power := float(word)) <= 10:
            return power
    except ValueError:
        pass
    remedy = "Use log, log2, log10, sqrt, or a power from -10 to 10 other than 0."
    raise input_error(option("transform"), f"'{word}' is not a transform", remedy)


def _require_finite(values: Floats, present: NDArray[np.bool_], where: str, name: str) -> None:
    if count := np.count_nonzero(present & ~(np.abs(values) < 1e150)):
        what = (
            f"{name} has no value in {counted(int(count), 'trial')}, as with a zero or negative "
            "number under a log or root, a zero divisor, or an overflow"
        )
        remedy = (
            f"Add a constant, as in log(x + 1), or leave those points out with {option('where')}."
        )
        raise input_error(where, what, remedy)
