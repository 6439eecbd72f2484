"""The plan view: how many trials an answer needs, and what to run next."""

from tuiexp.analysis.declaration import ALONG, ALPHA, FACTOR, INDICATOR, WHERE, View, ViewOption

DEFAULT_PRECISION, DEFAULT_POWER = 0.01, 0.8
_PRECISION = ViewOption(
    "precision",
    "text",
    "The half-width wanted, as a share of the mean: 1%.",
    f"{DEFAULT_PRECISION:.0%}",
)
_DIFFERENCE = ViewOption(
    "difference", "text", "The difference between rivals to detect: 0.5, or 2%.", "the one observed"
)
_POWER = ViewOption(
    "power",
    "number",
    "The chance of detecting that difference. By default 0.8.",
    str(DEFAULT_POWER),
)
VIEW = View(
    "plan",
    "How many trials an answer needs, and what to run next.",
    (INDICATOR, WHERE, FACTOR, ALONG, ALPHA, _PRECISION, _DIFFERENCE, _POWER),
    after_steering=True,
    after_search=True,
    along="factor",  # its next designs can't vary an attribute
)
