"""Finding where the verdict between two rivals turns, along a numeric factor."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.stats.estimate import Floats

_MAX_PAIRS = 100_000


@dataclass(frozen=True)
class Crossing:
    """A place where the lead passes from one rival to another."""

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


def along_curves(comparison: Comparison) -> Comparison:
    """The comparison with the same pairs of rivals at every setting, as curves need."""
    if not comparison.against_leaders:
        return comparison
    if comparison.rivals.pair_count <= _MAX_PAIRS:
        return replace(comparison, every_pair=True)
    return replace(comparison, baseline=0)


def rival_curves(comparison: Comparison, along: str) -> Iterator[RivalCurve]:
    """Each pair of rivals at each level of the other factors, from `along_curves`."""
    a, gaps, winner = comparison.pairs.a, comparison.pairs.difference, comparison.verdicts.winner
    x, rivals = levels_of(comparison, along), comparison.rivals
    columns = [rivals.layout.names.index(n) for n in other_factors(comparison, along)]
    settings = (tuple(rivals.points[point][column] for column in columns) for point in a.tolist())
    keys = zip(comparison.pair_names, settings, strict=True)
    members: dict[object, list[int]] = {}
    for pair, key in enumerate(keys):
        members.setdefault(key, []).append(pair)
    side = np.where(winner < 0, 0, np.where(winner == a, 1, -1)).tolist()
    # Once the clear levels are decided, Holm's method tests a tie at nearly the whole alpha. So
    # a lead counts only if some level of it also passes Bonferroni's stricter test.
    doubtful = comparison.verdicts.p_unadjusted >= comparison.alpha / len(x)
    firm = (~doubtful | comparison.verdicts.constant).tolist()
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


def levels_of(comparison: Comparison, along: str) -> Floats:
    """Each pair's level of a numeric factor."""
    rivals = comparison.rivals
    column = rivals.layout.names.index(along)
    return np.array([point[column] for point in rivals.points], float)[comparison.pairs.a]


def other_factors(comparison: Comparison, along: str) -> list[str]:
    """The factors that tell curves apart: neither the rivals nor those that move with the size."""
    moving = comparison.rivals.layout.merged_with(along)
    return [name for name in comparison.rivals.others if name not in moving]


def _root(x: Floats, y: Floats) -> float:
    """Where straight lines through the points meet zero; the middle place, if they do so often."""
    known = np.isfinite(y)
    x, y = x[known], y[known]
    turns = np.flatnonzero(np.sign(y[:-1]) != np.sign(y[1:]))
    roots = x[turns] + np.diff(x)[turns] * y[turns] / -np.diff(y)[turns]
    return float(np.median(roots))
