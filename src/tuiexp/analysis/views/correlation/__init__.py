"""The correlation view: whether two values move together."""

from dataclasses import replace
from typing import TYPE_CHECKING

from tuiexp.analysis.declaration import ALONG, ALPHA, COMMON, POOL, View, ViewOption, count_sizes
from tuiexp.design.model import Design

if TYPE_CHECKING:
    from tuiexp.analysis.compute.selection import Selection


def _other_value(selection: "Selection") -> str:
    from tuiexp.analysis.views.correlation.answer import other_value

    return other_value(selection).indicator.name


def _has_two_numbers(design: Design) -> bool:
    asked = len(design.indicators) - len(design.automatic)
    return asked + len(design.noise) + count_sizes(design) > 1 and not design.variance.importance


_AGAINST = ViewOption(
    "against", "quantity", "The other indicator, parameter or expression.", _other_value
)
VIEW = View(
    "correlation",
    "Whether two values move together.",
    (*COMMON, _AGAINST, POOL, replace(ALONG, default="none"), ALPHA),
    needs="a second indicator, or a numeric factor, and no importance sampling",
    applies=_has_two_numbers,
    along="quantity",
)
