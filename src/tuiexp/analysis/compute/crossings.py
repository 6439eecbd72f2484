"""The curves of a selection's rivals, along a numeric factor."""

from collections.abc import Iterator

from tuiexp.analysis.compute.selection import Selection
from tuiexp.comparison.crossings import Crossing, RivalCurve, along_curves, rival_curves
from tuiexp.comparison.engine import Comparison

__all__ = ["Crossing", "along_curves", "curves"]


def curves(selection: Selection, comparison: Comparison, along: str) -> Iterator[RivalCurve]:
    return rival_curves(comparison, along)
