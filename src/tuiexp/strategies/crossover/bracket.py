"""Choosing the levels that will narrow the interval of one crossing with the fewest trials."""

import math

import numpy as np

from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import Flags
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.sequences import SEQUENCE_FROM, sequence_factor

_SHRINK = 3.0
"""Each step aims at an interval this many times narrower than the last."""
_LAST_STEP = 4.0
"""A step that would end within this factor of the goal costs too much, so it aims at the goal."""
_NEW_LEVEL = 2.0
"""A new level counts as so many times its trials, since the root that favours it may move again."""
_PATIENCE = 10
"""Once the levels inside have had this many times the expected trials, the gap is not a line."""
_TINY = 1e-9


class Bracket:
    """The comparisons of two rivals, from the last level before they cross to the first after."""

    def __init__(
        self, comparison: Comparison, pairs: Indexes, x: Floats, undecided: Flags, *, whole: bool
    ) -> None:
        """`pairs` are in the order of their levels `x`. More trials may settle the `undecided`."""
        gaps = comparison.pairs.difference[pairs]
        self._x, self._whole, self._rounds = x, whole, gaps.count
        self._low, self._high = float(x[0]), float(x[-1])
        self._undecided, self._inside = undecided, (x > self._low) & (x < self._high)
        self._slope = abs(gaps.mean[-1] - gaps.mean[0]) / (self._high - self._low)
        rising = np.sign(gaps.mean[-1] - gaps.mean[0])
        self._roots = np.nan_to_num(x - rising * gaps.mean / self._slope)
        """Where each level's own gap, with that slope, puts the crossing."""
        root = np.average(self._roots, weights=self._rounds)
        self._root = float(np.clip(root, self._low, self._high))
        deviation = np.nan_to_num(np.sqrt(gaps.variance[[0, -1]].mean()))
        alpha = comparison.alpha / comparison.family
        self._reach = deviation * sequence_factor(max(gaps.count.max(), SEQUENCE_FROM), alpha)
        """A level is decided after about (reach / gap)^2 rounds."""

    def is_within(self, share: float) -> bool:
        """Whether its half-width is at most this share of its ends, or it is one whole step."""
        width = self._high - self._low
        return width <= self._goal(share) or (self._whole and width <= 1)

    def next_levels(self, share: float) -> list[tuple[float, float]]:
        """The levels to run, each with the rounds that it may need. None, if none would help."""
        width, goal = (self._high - self._low) / _SHRINK, max(self._goal(share), self._whole)
        if width < _LAST_STEP * goal:
            width = goal
        expected = self._needed(self._root + width / 2)
        running = self._inside & self._undecided
        slow = running & (self._rounds >= expected)
        if self._rounds[running].sum() < _PATIENCE * expected:
            slow[:] = False
        level_with = (self._inside & ~self._undecided) | slow
        if not level_with.any():
            return self._either_side(width)
        found = self._beside(self._x[level_with].min(), self._x[level_with].max(), share)
        outermost = np.flatnonzero(level_with)[[0, -1]]
        return found or [(self._x[i], self._rounds[i]) for i in outermost if slow[i]]

    def _goal(self, share: float) -> float:
        """The width asked for. A bracket around 0 has no such share, and has to leave 0 first."""
        ends = sorted(map(abs, (self._low, self._high)))
        if self._low <= 0 <= self._high:
            return _TINY
        return 2 * share * max(ends[0], (1 - share) * abs(self._root))

    def _needed(self, level: float) -> float:
        gap = max(self._slope * abs(level - self._root), 1e-100)
        return max(min(float(self._reach / gap), 1e9) ** 2, SEQUENCE_FROM)

    def _still_needed(self, place: int) -> float:
        """The further rounds for a level that has had some, whose luck so far stays in its mean.

        After N rounds its gap is (N g + luck) / N, and that must exceed reach / sqrt(N).
        """
        level, rounds = self._x[place], self._rounds[place]
        gap = max(self._slope * abs(level - self._root), 1e-100)
        luck = (
            rounds * self._slope * (self._root - self._roots[place]) * np.sign(level - self._root)
        )
        root = (self._reach + math.sqrt(max(self._reach**2 - 4 * gap * luck, 0))) / (2 * gap)
        return float(max(min(root, 1e9) ** 2 - rounds, rounds / 10, SEQUENCE_FROM))

    def _either_side(self, width: float) -> list[tuple[float, float]]:
        """The two levels around the root, at most `width` apart, that need the fewest more trials.

        A level that is there already has a head start, and an end of the bracket needs none.
        """
        width = math.floor(width) if self._whole else width
        rounds = dict(zip(self._x.tolist(), self._rounds.tolist(), strict=True))

        def cost(level: float) -> float:
            if level in (self._low, self._high):
                return 0.0
            if level not in rounds:
                return _NEW_LEVEL * self._needed(level)
            return self._still_needed(int(np.searchsorted(self._x, level)))

        lows = [
            self._rounded(self._root - width / 2, width),
            *(x for x in rounds if x <= self._root),
        ]
        lows += [self._rounded(x - width, width, up=True) for x in rounds if x >= self._root]
        options = []
        for low in (max(x, self._low) for x in lows):
            far = min(self._rounded(low + width, width, up=False), self._high)
            highs = [far, *(x for x in rounds if self._root <= x <= far)]
            options += [(low, high) for high in highs if low <= self._root <= high and low < high]
        best = min(options, key=lambda ends: sum(map(cost, ends)), default=())
        inner = [level for level in best if self._low < level < self._high]
        inner = inner or [self._rounded((self._low + self._high) / 2, width)]
        expected = self._needed(self._root + width / 2)
        return [(level, max(expected, rounds.get(level, 0))) for level in inner]

    def _beside(self, first: float, last: float, share: float) -> list[tuple[float, float]]:
        """Halve the stretches on either side of these levels, at which the rivals stay level."""
        found, least = [], max(self._goal(share) / 4, (last - first) / 10, float(self._whole))
        for low, high in ((self._low, first), (last, self._high)):
            between = np.flatnonzero((self._x > low) & (self._x < high))
            if len(between):
                found.append((self._x[between[0]], self._rounds[between[0]]))
            elif high - low > max(least, _TINY):
                found.append((self._rounded((low + high) / 2, high - low), 0.0))
        return found

    def _rounded(self, level: float, width: float, *, up: bool | None = None) -> float:
        return rounded(level, width, whole=self._whole, up=up)


def rounded(level: float, width: float, *, whole: bool, up: bool | None = None) -> float:
    """A whole number, or one with no more digits than an interval of this width needs."""
    places = 0 if whole else 1 - math.floor(math.log10(width / 2))
    way = round if up is None else math.ceil if up else math.floor
    return round(way(round(level * 10.0**places, 6)) / 10.0**places, places)
