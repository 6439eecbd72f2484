"""The search space: each tuned parameter's values, and their positions from 0 to 1."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, compress
from random import Random

from tuiexp.design.conditions import Conditions
from tuiexp.design.levels.search_ranges import baseline_level
from tuiexp.design.model import ABSENT, Design, Factor, Point, Value
from tuiexp.errors import input_error

_TRIES = 3000
"""So many configurations are tried to find one that is not excluded."""
_DIGITS = 4
"""Real values are rounded to so many digits of their range, so that people can read them."""


class Dimension:
    """One tuned parameter. Its values are in order, unless they are choices that aren't numbers."""

    def __init__(self, factor: Factor, *, has_dependents: bool = False) -> None:
        factor = factor.as_designed
        self.parents, self.has_dependents = factor.depends_on, has_dependents
        """The parameters that its condition names, and whether another's condition names it."""
        self.name, self.log = factor.name, factor.search == "log"
        self.categorical = factor.search == "choice" and not factor.numeric
        self.choices: tuple[Value, ...] = ()
        """Empty for a range."""
        self._whole = factor.search != "choice" and isinstance(factor.levels[0], int)
        if factor.search == "choice":
            self.choices = tuple(
                sorted(factor.levels, key=float) if factor.numeric else factor.levels
            )
            self._low, self._high = 0.0, len(self.choices) - 1.0
        else:
            self._low, self._high = map(float, factor.levels)
        self._places = {choice: place for place, choice in enumerate(self.choices)}
        self.count = self._high - self._low + 1 if self._whole or self.choices else math.inf
        """How many values it has."""
        # Each whole number gets the stretch that rounds to it, and so do the two at the ends.
        beyond = 0.5 if self.count < math.inf else 0.0
        self._start, self._end = self._scaled(self._low - beyond), self._scaled(self._high + beyond)

    @property
    def values(self) -> Sequence[Value]:
        """All of them, of a parameter that is not real."""
        return self.choices or range(int(self._low), int(self._high) + 1)

    def value(self, position: float) -> Value:
        """The value that is nearest to this position."""
        number = self._start + position * (self._end - self._start)
        number = min(max(math.exp(number) if self.log else number, self._low), self._high)
        if self.choices:
            return self.choices[round(number)]
        if self._whole:
            return round(number)
        reach = (self._end - self._start) * (number if self.log else 1)
        rounded = round(number, _DIGITS - 1 - math.floor(math.log10(reach))) + 0.0
        return min(max(rounded, self._low), self._high)

    def position(self, value: Value) -> float:
        """NaN for `ABSENT`, and for a value outside the space, as a baseline may be."""
        number = self._places.get(value, math.nan) if self.choices else value
        if isinstance(number, str) or not self._low <= number <= self._high:
            return math.nan
        return (self._scaled(number) - self._start) / (self._end - self._start)

    def nearest_position(self, value: Value) -> float:
        """That of the value, or of the nearest one in the space."""
        if isinstance(value, str):
            return 0.5
        if self.choices:
            return self.position(min(self.choices, key=lambda choice: abs(float(choice) - value)))
        return self.position(min(max(value, self._low), self._high))

    def _scaled(self, number: float) -> float:
        return math.log(number) if self.log else number


class Space:
    """The configurations that may be run on a design's problems.

    A problem is a combination of levels of the factors that are not tuned. A design point is a
    problem followed by a configuration.
    """

    def __init__(self, design: Design, problems: Sequence[Point]) -> None:
        parents = {name for factor in design.tuned for name in factor.depends_on}
        self.dimensions = [Dimension(f, has_dependents=f.name in parents) for f in design.tuned]
        self._conditions = Conditions(design)
        texts = " ".join([*design.points.exclude, *(factor.when for factor in design.tuned)])
        named = [name in texts for name in design.factor_names]
        self._problems = list({tuple(compress(one, named)): one for one in problems}.values())
        """One for each case that the conditions can tell apart."""
        levels = [baseline_level(factor, design.fixed) for factor in design.tuned]
        self.start = tuple(
            dimension.value(0.5) if level is None else level
            for dimension, level in zip(self.dimensions, levels, strict=True)
        )
        """Where the search starts: at the baseline's values, or else in the middle of a range."""
        start = self.applied(self.start)
        self.without_baseline = [
            dimension.name
            for dimension, level, value in zip(self.dimensions, levels, start, strict=True)
            if level is None and value != ABSENT
        ]
        self.baseline = start if self.allows(start) and not self.without_baseline else None
        """The configuration to beat, from the values under [fixed] and the program's defaults."""

    @cached_property
    def reference(self) -> Point:
        """The configuration that runs in every generation: the start, unless that is excluded.

        Raises InputError if every configuration seems to be excluded.
        """
        for configuration in map(self.applied, chain([self.start], self._spread())):
            if self.allows(configuration):
                return configuration
        what = "the exclusions leave no configuration, or too few to find"
        raise input_error("points.exclude", what, "Loosen one, or narrow the ranges under [tune].")

    def point(self, problem: Point, configuration: Point) -> Point:
        return self._conditions.applied((*problem, *configuration))

    def positions(self, configuration: Point) -> list[float]:
        return [d.position(value) for d, value in zip(self.dimensions, configuration, strict=True)]

    def filled(self, configuration: Point) -> Point:
        """The configuration with its starting value for each parameter that is absent."""
        return merged([configuration, self.start])

    def applied(self, configuration: Point) -> Point:
        """The configuration with `ABSENT` for each parameter that applies on no problem."""
        return merged([self.point(one, configuration)[len(one) :] for one in self._problems])

    def allows(self, configuration: Point) -> bool:
        """Whether it is excluded on no problem."""
        points = (self.point(problem, configuration) for problem in self._problems)
        return not any(map(self._conditions.excludes, points))

    def _spread(self) -> Iterator[Point]:
        """Configurations from all over the space, some with values at the ends of their ranges."""
        uniform = Random(0).random  # whose sequence no version of Python changes
        for _ in range(_TRIES):
            yield tuple(dimension.value(1.1 * uniform() - 0.05) for dimension in self.dimensions)


def merged(configurations: Sequence[Point]) -> Point:
    """One configuration from its forms on several problems, each of which may lack some values."""
    return tuple(
        next((value for value in values if value != ABSENT), ABSENT)
        for values in zip(*configurations, strict=True)
    )
