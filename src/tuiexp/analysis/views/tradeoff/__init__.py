"""The tradeoff view: rivals on two indicators at once, such as time and quality."""

from tuiexp.analysis.declaration import ALPHA, BY, INDICATOR, WHERE, View, ViewOption
from tuiexp.design.model import Design


def measured_numbers(design: Design) -> list[str]:
    """The indicators that the design asks for, but for those that are text."""
    return [name for name in design.asked_indicators if design.units.get(name) != "text"]


def second_indicator(design: Design, first: str) -> str | None:
    return next((name for name in measured_numbers(design) if name != first), None)


_AGAINST = ViewOption(
    "against",
    "indicator",
    "The second indicator, or an expression. It goes up the y axis.",
    lambda selection: second_indicator(selection.design, selection.indicator.name),
)
_RIVALS = ViewOption(
    "factor",
    "factor",
    "The factor whose levels are rivals, or several whose combinations are: codec,level.",
    lambda selection: selection.rivals(),
)
_BETTER = ViewOption(
    "better",
    "text",
    "Which way each indicator is better, where that is not known: quality=higher.",
    "as the indicators say",
)
VIEW = View(
    "tradeoff",
    "Which rivals are not beaten on both of two indicators.",
    (INDICATOR, _AGAINST, WHERE, BY, _RIVALS, ALPHA, _BETTER),
    needs="rivals, and two indicators",
    applies=lambda design: bool(design.rivals) and len(measured_numbers(design)) > 1,
    plot_names=("front",),
)
