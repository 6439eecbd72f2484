"""Which design points are compared with which."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tuiexp.comparison.layout import Layout, layout_of
from tuiexp.design.conditions import dependents
from tuiexp.design.model import Design, Point, Value
from tuiexp.design.points import describe_levels
from tuiexp.design.revisions.revision import REVISION_FACTOR
from tuiexp.stats.groups import Groups, Indexes
from tuiexp.text import label, listing

MAX_ALL_PAIRS = 8
"""With more rivals than this, each is compared with the leader alone."""


def level_name(factor: str, level: Value) -> str:
    """A level as a name. A word stands for itself; a number needs its factor."""
    return level if isinstance(level, str) else f"{factor} = {label(level)}"


def with_parameters(factor: str, level: Value, parameters: Sequence[str], levels: Point) -> Value:
    """A factor's level, with those of its own parameters if it has any: "tabu (tenure = 5)"."""
    own = describe_levels(parameters, levels)
    return f"{level_name(factor, level)} ({own})" if own else level


class Rivals:
    """The rivals of some design points, and the settings at which they meet.

    A rival is a level of one factor, with the levels of any that are merged with it or apply
    only at some of its levels. A setting is a combination of levels of all the other factors.
    """

    def __init__(self, layout: Layout, factor: str) -> None:
        self.layout, self.points, self.factor = layout, layout.points, factor
        self.merged = merged = layout.merged_with(factor)
        own = tuple(dependents(layout.factors, merged))
        self.factors = (*merged, *own)
        self.others = [name for name in layout.names if name not in self.factors]
        self.varied_others = [one.name for one in layout.varied if one.name in self.others]
        """Those factors of a setting that have several levels."""
        keys = layout.levels(self.factors)
        rank = {level: place for place, level in enumerate(layout.factor(factor).levels)}
        distinct = sorted(dict.fromkeys(keys), key=lambda key: rank[key[0]])
        named = [with_parameters(factor, key[0], own, key[len(merged) :]) for key in distinct]
        repeats = Counter(named)
        self.levels: list[Value] = [
            level if repeats[level] == 1 else f"{label(level)} ({label(key[len(merged) - 1])})"
            for level, key in zip(named, distinct, strict=True)
        ]
        """Each rival's level. Where two share one, as in runs opened together, more is added."""
        titles = layout.revision_titles if factor == REVISION_FACTOR else {}
        self.names = [titles.get(level) or level_name(factor, level) for level in self.levels]
        number = {key: rival for rival, key in enumerate(distinct)}
        self.rival = np.array([number[key] for key in keys], np.intp)
        """Each point's rival."""
        self.setting = layout.numbered_by(self.others)
        """Each point's setting."""

    @cached_property
    def members(self) -> list[list[int]]:
        """Each setting's points, in the rivals' order."""
        return [part.tolist() for part in np.split(self._order, self._starts[1:-1])]

    @cached_property
    def pair_count(self) -> int:
        """How many pairs of rivals meet, over all the settings."""
        sizes = np.diff(self._starts)
        return int((sizes * (sizes - 1) // 2).sum())

    def name(self, point: int) -> str:
        return self.names[int(self.rival[point])]

    def listed(self, rivals: Sequence[int], most: int = 4) -> str:
        """These rivals in words. Numbers name their factor once: "n = 1, 2 and 4"."""
        names, lead = [self.names[rival] for rival in rivals], f"{self.factor} = "
        if all(name.startswith(lead) for name in names):
            names[1:] = [name.removeprefix(lead) for name in names[1:]]
        return listing(names, most)

    def levels_of(self, points: Indexes) -> list[Value]:
        return [self.levels[rival] for rival in self.rival[points].tolist()]

    def all_pairs(self) -> tuple[Indexes, Indexes]:
        """The a and b of every pair, setting by setting. The earlier rival is a."""
        parts = [np.empty((2, 0), np.intp)]
        for _, points in Groups(self._order, self._starts).matrices():
            pairs = np.triu_indices(points.shape[1], 1)
            parts.append(np.array([points[:, side].ravel() for side in pairs], np.intp))
        a, b = np.concatenate(parts, axis=1)
        order = np.argsort(self.setting[a], kind="stable")
        return a[order], b[order]

    def pairs_with(self, rival: int) -> tuple[Indexes, Indexes]:
        """Every other rival as a, against this one as b."""
        own = np.flatnonzero(self.rival == rival)
        chosen = np.full(len(self._starts) - 1, -1)
        chosen[self.setting[own]] = own
        return self._against(chosen)

    def pairs_with_leaders(self, cost: Indexes) -> tuple[Indexes, Indexes]:
        """Every other rival as a, against the one of least `cost` at each setting as b."""
        return self._against(np.lexsort((self.rival, cost, self.setting))[self._starts[:-1]])

    def _against(self, chosen: Indexes) -> tuple[Indexes, Indexes]:
        a, b = self._order, chosen[self.setting[self._order]]
        kept = (b >= 0) & (a != b)
        return a[kept], b[kept]

    @cached_property
    def _order(self) -> Indexes:
        return np.lexsort((self.rival, self.setting))

    @cached_property
    def _starts(self) -> Indexes:
        return np.cumsum([0, *np.bincount(self.setting)])


def rivals_of(design: Design, points: Sequence[Point], factor: str | None) -> Rivals | None:
    """The levels of this factor as rivals, if any two of them meet."""
    rivals = Rivals(layout_of(design, points), factor) if factor else None
    return rivals if rivals and rivals.pair_count else None
