"""The search space: each tuned parameter's values, and their positions from 0 to 1."""

import math
from collections.abc import Sequence

from tuiexp.design.levels.search_ranges import baseline_level
from tuiexp.design.model import Design, Factor, Point, Value

_DIGITS = 4
"""Real values are rounded to so many digits of their range, so that people can read them."""


class Dimension:
    """One tuned parameter. Its values are in order, unless they are choices that aren't numbers."""

    def __init__(self, factor: Factor) -> None:
        factor = factor.as_designed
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
        """NaN for a value outside the space, as a baseline may be."""
        number = self._places.get(value, math.nan) if self.choices else value
        if isinstance(number, str) or not self._low <= number <= self._high:
            return math.nan
        return (self._scaled(number) - self._start) / (self._end - self._start)

    def _scaled(self, number: float) -> float:
        return math.log(number) if self.log else number


def baseline(design: Design) -> Point | None:
    """The configuration to beat, if every tuned parameter has a [fixed] value or a default."""
    levels = [baseline_level(factor, design.fixed) for factor in design.tuned]
    return None if None in levels else tuple(level for level in levels if level is not None)


def reference(design: Design) -> Point:
    """The configuration that every generation includes, to show the search's progress.

    It is the baseline, with the middle of the range for any parameter that has none.
    """
    levels = ((factor, baseline_level(factor, design.fixed)) for factor in design.tuned)
    return tuple(Dimension(factor).value(0.5) if own is None else own for factor, own in levels)
