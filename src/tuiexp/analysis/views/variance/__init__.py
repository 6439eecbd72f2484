"""The variance view: what each variance reduction gains, and the trials that saves."""

from tuiexp.analysis.declaration import ALONG, COMMON, FACTOR, View, ViewOption

_OTHER_ESTIMATE = ViewOption(
    "against", "indicator", "Another estimate of the same mean, to compare variances."
)
VIEW = View(
    "variance",
    "What each variance reduction gains.",
    (*COMMON, FACTOR, ALONG, _OTHER_ESTIMATE),
    needs="several trials of paired rivals, or variance reduction",
    applies=lambda design: (
        design.variance.in_use or (design.paired and bool(design.varied) and design.trials > 1)
    ),
)
