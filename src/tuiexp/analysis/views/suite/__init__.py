"""The suite view: rivals over a set of benchmarks."""

from dataclasses import replace
from typing import TYPE_CHECKING

from tuiexp.analysis.declaration import (
    BASELINE,
    BETTER,
    MARGIN,
    OF_RIVALS,
    PENALTY,
    SCORE,
    View,
    ViewOption,
)
from tuiexp.design.model import Design

if TYPE_CHECKING:
    from tuiexp.analysis.compute.selection import Selection


def _has_benchmarks(design: Design) -> bool:
    named = (design.rivals, design.roles.instances)
    return sum(factor.name in named or not factor.numeric for factor in design.varied) > 1


def _first_rival(selection: "Selection") -> str:
    from tuiexp.analysis.compute.comparisons import require_rivals

    return require_rivals(selection).names[0]


_VERSUS = ViewOption(
    "versus",
    "rival",
    "The rival that the scatter plot sets against the baseline.",
    "the best other rival",
)
_KIND = ViewOption(
    "kind",
    "choice",
    "What the indicator is, which decides the mean.",
    lambda selection: selection.indicator.kind,
    ("count", "time", "rate", "ratio"),
)
VIEW = View(
    "suite",
    "Rivals over a set of benchmarks.",
    (
        *OF_RIVALS,
        replace(BASELINE, default=_first_rival),
        _VERSUS,
        SCORE,
        PENALTY,
        _KIND,
        MARGIN,
        BETTER,
    ),
    needs="rivals, and several instances or benchmarks",
    applies=_has_benchmarks,
    plot_names=("cactus", "scatter", "profile", "ranks", "by"),
)
