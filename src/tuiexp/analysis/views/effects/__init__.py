"""The effects view: which factors matter, alone and together."""

from dataclasses import replace

from tuiexp.analysis.declaration import ALONG, ALPHA, COMMON, FACTOR, View

VIEW = View(
    "effects",
    "Which factors matter, alone and together.",
    (*COMMON, FACTOR, replace(ALONG, default="none", replaces_instances=True), ALPHA),
    needs="two factors or more",
    applies=lambda design: len(design.varied) > 1,
)
