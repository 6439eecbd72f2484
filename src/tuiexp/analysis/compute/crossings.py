"""Finding where the verdict between two rivals turns, along a numeric factor."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from tuiexp.analysis.compute.comparisons import Comparisons
from tuiexp.stats.estimate import Floats
from tuiexp.stats.verdicts import HIGHER, LOWER, Verdicts


@dataclass(frozen=True)
class Crossing:
    before: int
    after: int
    """The last comparison that is decided one way, and the first decided the other way."""
    low: float
    high: float
    """Their levels. The curves cross between them, whatever their shape."""
    estimate: float


@dataclass(frozen=True)
class RivalCurve:
    """The comparisons of two rivals along the factor, at one level of every other."""

    pairs: list[int]
    decided: list[int]
    crossings: list[Crossing]


def curves(comparisons: Comparisons, verdicts: Verdicts, along: str) -> Iterator[RivalCurve]:
    selection, gaps = comparisons.selection, comparisons.differences
    x, others = selection.numbers(along)[comparisons.a], selection.others(comparisons.factor, along)
    keys = zip(
        *comparisons.names, *(selection.levels(name, comparisons.a) for name in others), strict=True
    )
    members: dict[object, list[int]] = {}
    for pair, key in enumerate(keys):
        members.setdefault(key, []).append(pair)
    side = ((verdicts.verdict == HIGHER).astype(int) - (verdicts.verdict == LOWER)).tolist()
    # Once the clear levels are decided, Holm's method tests a tie at nearly the whole alpha. So
    # a lead counts only if some level of it also passes Bonferroni's stricter test.
    firm = (np.abs(gaps.mean) > gaps.half_width(selection.alpha / len(x))).tolist()
    for pairs in members.values():
        pairs.sort(key=x.__getitem__)
        decided = [pair for pair in pairs if side[pair]]
        leads = [list(lead) for _, lead in groupby(decided, side.__getitem__)]
        kept = [pair for lead in leads if any(firm[pair] for pair in lead) for pair in lead]
        crossings = []
        for before, after in pairwise(kept):
            if side[before] != side[after]:
                between = pairs[pairs.index(before) : pairs.index(after) + 1]
                root = _root(x[between], gaps.mean[between])
                crossings.append(Crossing(before, after, x[before], x[after], root))
        yield RivalCurve(pairs, decided, crossings)


def _root(x: Floats, y: Floats) -> float:
    """Where straight lines through the points meet zero; the middle place, if they do so often."""
    known = np.isfinite(y)
    x, y = x[known], y[known]
    turns = np.flatnonzero(np.sign(y[:-1]) != np.sign(y[1:]))
    roots = x[turns] + np.diff(x)[turns] * y[turns] / -np.diff(y)[turns]
    return float(np.median(roots))
