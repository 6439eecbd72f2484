"""The crossover view: where one rival overtakes another."""

from dataclasses import replace

from tuiexp.analysis.declaration import ALONG, ALPHA, BASELINE, BETTER, COMMON, FACTOR, View

_SIZE = replace(ALONG, default=lambda selection: selection.size(selection.rivals()))
VIEW = View(
    "crossover",
    "Where one rival overtakes another.",
    (*COMMON, FACTOR, _SIZE, ALPHA, BASELINE, BETTER),
    needs="rivals, and a numeric factor with several levels",
    applies=lambda design: bool(design.attributes or design.roles.size) and len(design.varied) > 1,
    after_steering=True,
    along="size",
)
