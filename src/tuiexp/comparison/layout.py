"""The layout of an experiment: its points, and what their factors are for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tuiexp.design.model import Design, Factor, Point, Value
from tuiexp.design.roles import merged_with
from tuiexp.stats.groups import Indexes, group_numbers


@dataclass(frozen=True, eq=False)
class Layout:
    """All that a comparison knows of a design's factors."""

    factors: tuple[Factor, ...]
    points: Sequence[Point]
    instances: str | None = None
    size: str | None = None
    merged: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For a factor whose levels move together with others: itself, and then those."""
    revision_titles: Mapping[Value, str] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        return [factor.name for factor in self.factors]

    @property
    def varied(self) -> list[Factor]:
        """The factors that have several levels."""
        return [factor for factor in self.factors if len(factor.levels) > 1]

    def factor(self, name: str) -> Factor:
        return self.factors[self.names.index(name)]

    def merged_with(self, name: str) -> tuple[str, ...]:
        return self.merged.get(name, (name,))

    def level(self, point: int, factor: str) -> Value:
        return self.points[point][self.names.index(factor)]

    def levels(self, factors: Sequence[str]) -> list[Point]:
        """Each point's levels of these factors."""
        places = map(self.names.index, factors)
        columns = [[point[place] for point in self.points] for place in places]
        return list(zip(*columns, strict=True)) if columns else [()] * len(self.points)

    def numbered_by(self, factors: Sequence[str]) -> Indexes:
        """A number for each point, which it shares with those that have its levels of `factors`."""
        return group_numbers(self.levels(factors))

    def determined_by(self, factor: str) -> list[str]:
        """The factors whose level follows from this one's, as a family does from an instance."""
        count = len(set(self.levels([factor])))
        return [name for name in self.names if len(set(self.levels([factor, name]))) == count]

    def without(self, factors: Collection[str]) -> tuple["Layout", Indexes]:
        """The layout that is left when these factors are pooled, and each point's point in it."""
        kept = [name for name in self.names if name not in factors]
        pooled = replace(
            self,
            factors=tuple(map(self.factor, kept)),
            points=list(dict.fromkeys(self.levels(kept))),
            instances=self.instances if self.instances in kept else None,
            size=self.size if self.size in kept else None,
        )
        return pooled, self.numbered_by(kept)


def layout_of(design: Design, points: Sequence[Point]) -> Layout:
    return Layout(
        design.factors,
        points,
        design.roles.instances,
        design.roles.size,
        {name: merged_with(design, name) for name in design.factor_names},
        {revision.name: revision.title for revision in design.program.revisions},
    )
