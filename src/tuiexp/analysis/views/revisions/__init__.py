"""The revisions view: the means in commit order, and the commits at which they change."""

from tuiexp.analysis.declaration import ALPHA, BETTER, INDICATOR, MARGIN, WHERE, View

VIEW = View(
    "revisions",
    "At which commits the performance changed.",
    (INDICATOR, WHERE, ALPHA, MARGIN, BETTER),
    needs="git revisions",
    applies=lambda design: bool(design.program.revisions),
    after_steering=True,
)
