"""Which design points are compared with which."""

from collections.abc import Sequence
from itertools import combinations

from tuiexp.design.model import Design, Point, Value

MAX_ALL_PAIRS = 8
"""With more rivals than this, each is compared with the first alone."""


def contests(design: Design, points: Sequence[Point], factor: str) -> list[list[int]]:
    """The points' indexes, in groups that differ only in this factor, in its levels' order."""
    column = design.factor_names.index(factor)
    rank = {level: place for place, level in enumerate(design.factors[column].levels)}
    groups: dict[Point, list[int]] = {}
    for index, point in enumerate(points):
        groups.setdefault(point[:column] + point[column + 1 :], []).append(index)
    return [sorted(group, key=lambda i: rank[points[i][column]]) for group in groups.values()]


def rival_pairs(
    design: Design, points: Sequence[Point], factor: str, baseline: Value | None = None
) -> list[tuple[int, int]]:
    """The (a, b) of each comparison. With a baseline, b is always that level."""
    column = design.factor_names.index(factor)
    levels = design.factors[column].levels
    groups = contests(design, points, factor)
    if baseline is None and len(levels) <= MAX_ALL_PAIRS:
        return [pair for group in groups for pair in combinations(group, 2)]
    base = levels[0] if baseline is None else baseline
    bases = ((group, b) for group in groups for b in group if points[b][column] == base)
    return [(a, b) for group, b in bases for a in group if a != b]
