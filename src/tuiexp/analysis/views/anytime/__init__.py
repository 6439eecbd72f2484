"""The anytime view: how quality improves within a trial, and how soon it reaches a target."""

from dataclasses import replace

from tuiexp.analysis.declaration import (
    ALPHA,
    BETTER,
    BY,
    POOL,
    WHERE,
    View,
    ViewOption,
    pooled_factors,
)

_TARGET = ViewOption("target", "number", "The value of the trace that counts as a success.")
_BEST = ViewOption(
    "best",
    "text",
    "Measure values as percentages off each instance's best: found, an attribute, or none.",
    "found, where instances differ in scale and there is no target",
)
_POOL, _BETTER = replace(POOL, default=pooled_factors), replace(BETTER, default="as the traces go")
VIEW = View(
    "anytime",
    "How quality improves within a trial.",
    (_TARGET, _BEST, WHERE, BY, _POOL, ALPHA, _BETTER),
    needs="a trace",
    applies=lambda design: bool(design.trace),
)
