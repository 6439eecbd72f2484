"""The growth view: how a cost grows with a size."""

from dataclasses import replace
from typing import TYPE_CHECKING

from tuiexp.analysis.declaration import ALONG, ALPHA, COMMON, View, ViewOption, count_sizes

if TYPE_CHECKING:
    from tuiexp.analysis.compute.selection import Selection


def _size(selection: "Selection") -> str:
    from tuiexp.analysis.views.growth.curves import size_factor

    return size_factor(selection)


_PREDICT = ViewOption("predict", "number", "Predict the cost at this size, such as 1e6.")
_FORMULA = ViewOption(
    "formula",
    "text",
    "Fit the coefficients of this: a * comparisons + b * n + c. By default the design's; with "
    "none, growth laws are ranked.",
    lambda selection: selection.design.outputs.formula,
)
_SEPARATE_FITS = ViewOption(
    "factor", "factor", "Fit the formula to each level of this factor apart."
)
VIEW = View(
    "growth",
    "How the cost grows with a size.",
    (*COMMON, replace(ALONG, default=_size), ALPHA, _PREDICT, _FORMULA, _SEPARATE_FITS),
    needs="a numeric factor with three levels or more",
    applies=lambda design: bool(count_sizes(design, 3) or design.outputs.formula),
    along="size",
    formula=lambda design, request: request.text("formula") or design.outputs.formula,
)
