"""The test of a hypothesis at one setting: an interval, held against the range that is expected."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from tuiexp.comparison.estimates import PairEstimates
from tuiexp.stats.estimate import ROUNDING, Estimate, too_skewed
from tuiexp.stats.power import size_for_power
from tuiexp.stats.sequences import SEQUENCE_FROM, watched_alpha
from tuiexp.stats.significance import sign_p

Verdict = Literal["supported", "refuted", "undecided"]
_SKEW_CAUTION = 10


@dataclass(frozen=True)
class Case:
    """What the trials of some points say of a hypothesis."""

    points: tuple[int, ...]
    verdict: Verdict
    quantity: str
    """What is estimated, such as "a / b"."""
    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    unit: str = ""
    room: float = 0.0
    """How far the estimate lies inside the expected range, in any scale; negative if outside."""
    noise: Estimate | None = None
    """The estimate that `room` is measured on, where more trials would make it more precise."""
    obstacle: str = ""
    """Why more of these trials would not decide it, as a sentence."""

    def observations_needed(self, alpha: float, power: float) -> float:
        """For a fresh run to decide it, if the truth is as estimated; NaN if that is not known."""
        if self.noise is None or not self.room or self.obstacle:
            return math.nan
        if self.noise.variance == 0:
            return float(2 - np.log2(alpha) // 1)  # for the sign test
        count, variance, df = np.atleast_1d(self.noise.count, self.noise.variance, self.noise.df)
        noise = Estimate(count, 0.0, variance, df)
        return float(size_for_power(noise, abs(self.room), alpha, power)[0])


def verdict_on(low: float, high: float, least: float, most: float) -> Verdict:
    """Whether an interval lies inside a range, or outside it. An unknown end decides nothing."""
    if (least < low or least == -math.inf) and (high < most or most == math.inf):
        return "supported"
    return "refuted" if high <= least or low >= most else "undecided"


def room_in(estimate: float, least: float, most: float) -> float:
    return min(estimate - least, most - estimate)


@dataclass(frozen=True)
class Intervals:
    """Makes intervals that each miss with a chance of alpha, also if they are watched."""

    alpha: float
    fixed_size: bool
    exact: bool = False
    """Whether the values are known not to vary."""

    def level(self, count: float) -> float:
        """The alpha of one look at so many observations; NaN if it is too early to look."""
        if self.fixed_size:
            return self.alpha
        return watched_alpha(self.alpha, count) if count >= SEQUENCE_FROM else math.nan

    def around(self, estimate: Estimate, scale: float = 0.0) -> tuple[float, float]:
        """The interval of a mean, whose rounding errors are those of a number of size `scale`."""
        level, rounding = self.level(estimate.count), ROUNDING * max(abs(estimate.mean), scale)
        if estimate.proportion or estimate.error > rounding:
            # Rare large values may not have shown yet, so a skewed mean gets a stricter level.
            skewed = not estimate.proportion and too_skewed(estimate, estimate.skewness)
            low, high = estimate.interval(level / _SKEW_CAUTION if skewed else level)
            return float(low), float(high)
        # A few equal values show no variance, which is far from showing that there is none.
        count = np.array([estimate.count])
        known = (self.exact and estimate.count > 0) or sign_p(count, count)[0] < level
        value = 0.0 if abs(estimate.mean) <= rounding else float(estimate.mean)
        return (value, value) if known else (math.nan, math.nan)

    def of_gap(
        self, pairs: PairEstimates, pair: int, factor: float
    ) -> tuple[Estimate, float, float]:
        """The estimate of a - factor * b, and its interval."""
        a, b, gap = pairs.first[pair], pairs.second[pair], pairs.difference[pair]
        # The error of a - b gives the covariance of the two means.
        square = (1 - factor) * a.error**2 + factor * (factor - 1) * b.error**2
        square = max(square + factor * gap.error**2, 0.0)
        mean = gap.mean + (1 - factor) * b.mean
        found = Estimate(gap.count, mean, square * gap.count, gap.df)
        low, high = self.around(found, abs(a.mean))
        return found, low, high

    def skew_allowance(self, mean: Estimate) -> tuple[float, float]:
        """How far below and above Student's interval the interval of a skewed mean reaches."""
        level = self.level(mean.count)
        (low, high), half = mean.interval(level), mean.half_width(level)
        more: Any = np.nan_to_num([mean.mean - half - low, high - mean.mean - half]).clip(min=0)
        return float(more[0]), float(more[1])
