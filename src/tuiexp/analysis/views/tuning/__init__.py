"""The tuning view: the recommended configuration, its confirmed gain, and how it was found."""

from tuiexp.analysis.declaration import ALPHA, View

VIEW = View(
    "tuning",
    "The recommended configuration, its gain, and what mattered.",
    (ALPHA,),
    needs="tuned parameters",
    applies=lambda design: bool(design.tuned),
    after_steering=True,
    after_search=True,
)
