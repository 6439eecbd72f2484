"""What a hypothesis is tested on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tuiexp.comparison.estimates import Estimates, PointEstimates
from tuiexp.comparison.hypotheses.cases import Intervals
from tuiexp.comparison.layout import Layout
from tuiexp.comparison.rules import Rules, rules_of
from tuiexp.design.indicator import Indicator
from tuiexp.design.model import Design
from tuiexp.stats.sequences import watched_alpha

UNFINISHED = "Some trials did not finish, so their values are not known."
OVER_INSTANCES = "It is judged over the instances, so it needs more of those."


@dataclass(frozen=True)
class Evidence:
    """The estimates of one indicator."""

    design: Design
    layout: Layout
    indicator: Indicator
    points: PointEstimates
    fixed_size: bool
    of_rivals: Estimates | None
    """With the differences between the design's rivals, if it has any."""

    @property
    def rules(self) -> Rules:
        return self.of_rivals.rules if self.of_rivals else rules_of(self.design, self.indicator)

    def intervals(self, alpha: float, cases: int, *, over_instances: bool = False) -> Intervals:
        """Any one case can refute a hypothesis, so they share its alpha."""
        alpha /= max(cases, 1)
        if over_instances and not self.fixed_size:  # it is tested again after each round
            alpha = watched_alpha(alpha, float(np.max(self.points.capped.count)))
        return Intervals(alpha, self.fixed_size or over_instances, self.rules.exact)

    def censored(
        self, low: float, high: float, a: Sequence[int], b: Sequence[int] = ()
    ) -> tuple[float, float]:
        """An interval of a, or of a - b, without the ends that unfinished trials leave open."""
        points = self.points
        if (points.failed + points.uncapped)[[*a, *b]].any():
            return math.nan, math.nan
        open_below, open_above = (points.timeouts[list(side)].any() for side in (b, a))
        return -math.inf if open_below else low, math.inf if open_above else high

    def obstacle(self, points: Sequence[int]) -> str:
        return "" if self.points.complete[list(points)].all() else UNFINISHED

    def grouped(self, points: Sequence[int], pooled: str | None) -> list[list[int]]:
        """The points in groups that differ only in a factor, and in those that follow from it."""
        layout, groups = self.layout, dict[int, list[int]]()
        moving = layout.determined_by(pooled) if pooled else []
        number = layout.numbered_by([name for name in layout.names if name not in moving])
        for point in points:
            groups.setdefault(int(number[point]), []).append(point)
        return list(groups.values())
