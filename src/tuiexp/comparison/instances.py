"""Comparing rivals over a sample of instances, so that the conclusion holds for others like them.

Each instance gives one observation of each rival: the log of its mean. These are compared as paired
rounds are, so the ratio is a geometric mean, and its interval reflects how the instances differ.

Under a time limit, any unfinished trial counts as that limit. A rival that runs out of memory can
still win, as one that times out can. One that fails or answers wrongly can only lose.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuiexp.comparison.accumulators import PairAccumulator
from tuiexp.comparison.estimates import Estimates, PairEstimates, PointEstimates
from tuiexp.comparison.rivals import Rivals
from tuiexp.comparison.rules import stated_limit
from tuiexp.design.margin import Margin
from tuiexp.design.model import Design, Point, PointPlan, Roles, VarianceReduction
from tuiexp.design.roles import MIN_INSTANCES, group_points
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.moments import Moments


class InstanceSample:
    """The points of a comparison, pooled over the instances.

    A pooled point is one rival at one combination of the factors that are left.
    """

    def __init__(
        self, estimates: Estimates, factors: list[str], averaged: Sequence[str] = ()
    ) -> None:
        """An instance is a combination of levels of these `factors`.

        Its logs are averaged over the `averaged` factors, since they make no new instances.
        """
        self._source, self.factors = estimates, [*factors, *averaged]
        design, points = estimates.rivals.design, estimates.rivals.points
        others = [name for name in design.factor_names if name not in factors]
        self._pools = group_points(design, points, self.factors)
        self.pool = _numbered(self._pools, len(points))
        """Each point's pooled point."""
        self._instance = _numbered(group_points(design, points, others), len(points))
        self.count = int(self._instance.max()) + 1
        self.limit = stated_limit(design, estimates.indicator)
        """What a failed trial counts as. If it is None, such trials are left out."""

    @property
    def problem(self) -> str:
        """Why the instances can't stand for a population; empty if they can."""
        means = self._source.points.capped.mean
        if self.count < MIN_INSTANCES:
            return f"a claim about others needs {MIN_INSTANCES}"
        if (means <= 0).any() or (means < self._source.indicator.resolution).any():
            return "ratios need means above zero"
        return ""

    def estimates(self) -> Estimates:
        """Of the logs of the instances' means. Their rounds are the instances."""
        source = self._source
        with np.errstate(invalid="ignore"):
            logs = self._by_instance(np.log(self._means())) / self._by_instance(None)
        valid = ~np.isnan(logs)
        moments = Moments(len(logs))
        moments.add(np.arange(len(logs)), [logs], valid)
        means, own = moments.estimate(), source.points
        counts = own.ok, own.failed, own.timeouts, own.unrecorded, own.uncapped
        ok, failed, timeouts, unrecorded, uncapped = map(self._total, counts)
        if self.limit:
            memouts = self._total(own.memouts)
            failed, timeouts = failed - memouts, timeouts + memouts
        none = np.full(len(logs), np.nan)
        counts = ok, failed, timeouts, unrecorded, uncapped
        points = PointEstimates(means, means, *counts, none, wrong=self._total(own.wrong))
        typical = np.exp(logs[valid].mean()) if valid.any() else 1.0
        margin = Margin(amount=float(np.log1p(source.margin.at(typical) / typical)))

        def pairs(a: Indexes, b: Indexes) -> PairEstimates:
            found = PairAccumulator(a, b, np.ones(len(a), bool), 1, margin)
            shared = valid[a] & valid[b]
            shared &= shared.sum(axis=1, keepdims=True) >= MIN_INSTANCES
            found.add(np.arange(len(a)), [logs[a]], [logs[b]], shared)
            return found.estimates(means)

        rivals = Rivals(*self._pooled_design(), source.rivals.factor)
        indicator = replace(source.indicator, resolution=0.0)
        return Estimates(
            rivals, indicator, margin, points, pairs, fixed_size=True, of_instances=True
        )

    @property
    def solved(self) -> Indexes:
        """For each pooled point, the instances on which every trial finished."""
        points = self._source.points
        finished, unfinished = map(self._by_instance, (points.ok, points.trials - points.ok))
        return np.array(((finished > 0) & (unfinished == 0)).sum(axis=1))

    def _means(self) -> Floats:
        """Each design point's capped mean, with its failed trials at the limit if there is one."""
        capped, failed = self._source.points.capped, self._source.points.failed
        if not (self.limit and failed.any()):
            return np.array(capped.mean)
        total = np.nan_to_num(capped.mean) * capped.count + failed * self.limit
        return np.array(np.where(failed > 0, total / (capped.count + failed), capped.mean))

    def _by_instance(self, values: Floats | Indexes | None) -> Floats:
        """Sums with a row for each pooled point and a column for each instance."""
        cells, shape = self.pool * self.count + self._instance, (len(self._pools), self.count)
        return np.bincount(cells, values, shape[0] * shape[1]).astype(float).reshape(shape)

    def _total(self, counts: Indexes | int) -> Indexes:
        return np.bincount(self.pool, np.broadcast_to(counts, len(self.pool))).astype(np.intp)

    def _pooled_design(self) -> tuple[Design, list[Point]]:
        rivals = self._source.rivals
        design = rivals.design
        kept = [i for i, name in enumerate(design.factor_names) if name not in self.factors]
        merge = [group for group in design.points.merge if not {*group} & {*self.factors}]
        pooled = replace(
            design,
            factors=tuple(design.factors[column] for column in kept),
            points=PointPlan(merge=(rivals.factors, *merge)),
            roles=Roles(rivals.factors, None, design.roles.size),
            variance=VarianceReduction(),
        )
        firsts = (rivals.points[pool[0]] for pool in self._pools)
        return pooled, [tuple(point[column] for column in kept) for point in firsts]


def instance_factors(rivals: Rivals) -> list[str]:
    """The factor of instances, and those that only describe it, such as an instance's family."""
    design = rivals.design
    if (name := design.roles.instances) not in rivals.others or name is None:
        return []
    columns = dict(zip(design.factor_names, zip(*rivals.points, strict=True), strict=True))
    count = len(set(columns[name]))
    describing = (
        other
        for other in rivals.others
        if len(set(zip(columns[name], columns[other], strict=True))) == count
    )
    return list(dict.fromkeys((name, *describing)))


def _numbered(groups: list[list[int]], count: int) -> Indexes:
    numbers = np.empty(count, np.intp)
    for number, members in enumerate(groups):
        numbers[members] = number
    return numbers
