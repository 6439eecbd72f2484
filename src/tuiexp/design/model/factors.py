"""A design's factors: their levels, attributes and roles, and which combinations are run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from tuiexp.text import label

MAX_POINTS = 100_000

Value = bool | int | float | str
Argument = Value | tuple[str, ...]
"""What a program receives. A named level may stand for several arguments of a command."""
Point = tuple[Value, ...]
"""A design point: one level of each factor, in the factors' order."""
ABSENT = ""
"""A conditional factor's level where it doesn't apply. No other level is empty."""


def is_number(value: object) -> bool:
    """Whether a level is a number. True and false are not."""
    return type(value) in (int, float)


@dataclass(frozen=True)
class Factor:
    """A parameter that is varied on purpose, with its levels."""

    name: str
    levels: tuple[Value, ...]
    named: Mapping[str, Argument] = field(default_factory=dict)
    """For named levels, what each name stands for."""
    written: str | None = None
    """The range these levels were expanded from, such as "1..1001 step 100"."""
    search: Literal["linear", "log", "choice"] | None = None
    """For a tuned parameter, how it is searched. The levels of a range are its two ends."""
    designed: tuple[Value, ...] = ()
    """Where a run has added levels, those that the design gave. `ABSENT` is an added one."""
    when: str = ""
    """The condition under which it applies, if it has one."""
    depends_on: tuple[str, ...] = ()
    """The factors that its condition names."""

    @property
    def as_designed(self) -> "Factor":
        """The factor without the levels that a run added."""
        return replace(self, levels=self.designed, designed=()) if self.designed else self

    def with_levels(self, levels: Sequence[Value]) -> "Factor":
        """The factor with these levels too, as a run has added them."""
        if not self.search and all(level == ABSENT for level in levels):
            return replace(self, levels=(ABSENT,), designed=self.designed or self.levels)
        if len(every := tuple(dict.fromkeys((*self.levels, *levels)))) == len(self.levels):
            return self
        present = [level for level in every if level != ABSENT]
        if all(map(is_number, present)):
            present.sort(key=float)
        ordered = (*present, ABSENT) if ABSENT in every else tuple(present)
        return replace(self, levels=ordered, designed=self.designed or self.levels)

    @property
    def numeric(self) -> bool:
        return all(map(is_number, self.levels))

    @property
    def numeric_where_present(self) -> bool:
        present = [level for level in self.levels if level != ABSENT]
        return bool(present) and all(map(is_number, present))

    def argument(self, level: Value) -> Argument:
        """What the program receives at this level.

        Where the factor doesn't apply, that is its first level or, for lists of arguments, none.
        """
        if level == ABSENT:
            if any(isinstance(argument, tuple) for argument in self.named.values()):
                return ()
            level = self.as_designed.levels[0]
        return self.named.get(label(level), level) if self.named else level


@dataclass(frozen=True)
class Attribute:
    """What describes each level of a factor, such as an instance's family."""

    factor: str
    values: Mapping[str, Value]
    """By the level's label. A level may have none."""
    pattern: str = ""
    """The pattern that took them from the levels' paths, if one did."""

    @property
    def numeric(self) -> bool:
        return all(map(is_number, self.values.values()))


@dataclass(frozen=True)
class PointPlan:
    """Which combinations of levels are run. Empty, it is the full factorial."""

    listed: tuple[Mapping[str, Value], ...] = ()
    exclude: tuple[str, ...] = ()
    merge: tuple[tuple[str, ...], ...] = ()
    fraction: int = 0
    """The p of a two-level 2^(k-p) fractional factorial."""
    latin: int = 0
    """The number of points in a Latin hypercube."""
    cross: bool = True
    """Whether each configuration of a fraction or a Latin hypercube runs on every instance."""


@dataclass(frozen=True)
class Roles:
    """What the factors are for. `design.roles.assign_roles` decides it."""

    rivals: tuple[str, ...] = ()
    """What is compared: the factor that names the rivals, then any that are merged with it."""
    instances: str | None = None
    """A sample of problems, over which conclusions generalise."""
    size: str | None = None

    def of(self, factor: str) -> str | None:
        """A factor's role as a word, if it has one."""
        if factor in self.rivals:
            return "rivals"
        return {self.instances: "instances", self.size: "size"}.get(factor)
