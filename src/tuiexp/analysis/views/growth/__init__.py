"""The growth view: how a cost grows with a size."""

from dataclasses import replace

from tuiexp.analysis.declaration import ALONG, ALPHA, COMMON, View, ViewOption, count_sizes

_SIZE = replace(ALONG, default=lambda selection: selection.size())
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
    (*COMMON, _SIZE, ALPHA, _FORMULA, _SEPARATE_FITS),
    needs="a numeric factor with several levels",
    applies=lambda design: bool(count_sizes(design) or design.outputs.formula),
    along="size",
    formula=lambda design, request: request.text("formula") or design.outputs.formula,
)
