"""The confirmation: the recommendation against the baseline, judged by the comparison engine."""

from dataclasses import dataclass, replace

import numpy as np

from tuiexp.analysis.compute.comparisons import comparison_of
from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.tuning.search import Search
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.instances import InstanceTable
from tuiexp.comparison.rows import Rows
from tuiexp.comparison.verdicts import EQUIVALENT
from tuiexp.design.model import Factor, Point, PointPlan, Roles
from tuiexp.design.status import FAILED, OK
from tuiexp.store.trials import Trials, in_order

BETTER, WORSE = "better", "worse"
_SIDES = ("the recommendation", "the baseline")


@dataclass(frozen=True)
class Confirmation:
    """The comparison of the two configurations, whose one conclusive pair is them in that order."""

    comparison: Comparison
    conclusive: Comparison

    @property
    def verdict(self) -> str:
        """BETTER, WORSE, or the engine's word for a pair that nobody wins."""
        verdicts = self.conclusive.verdicts
        if verdicts.winner[0] >= 0:
            return BETTER if verdicts.winner[0] == verdicts.a[0] else WORSE
        return EQUIVALENT if verdicts.verdict[0] == EQUIVALENT or verdicts.tied[0] else "undecided"

    @property
    def gain(self) -> tuple[float, float, float]:
        """As a share of the baseline, with the ends of its interval. NaN where no ratio holds."""
        ratio, low, high = self.conclusive.verdicts.ratio[:, 0].tolist()
        if self.comparison.estimates.indicator.better == "higher":
            return ratio - 1, low - 1, high - 1
        return 1 - ratio, 1 - high, 1 - low


def confirmation_of(search: Search, request: Request) -> Confirmation | None:
    """Over the instances if there are enough. Otherwise a round is the mean over all of them.

    None until both the recommendation and the baseline have a whole round.
    """
    rows, design, width = search.confirming, search.design, search.plan.width
    side = np.array([one == search.reference for one in search.configurations(rows)], np.int32)
    if len(np.unique(side)) < len(_SIDES):
        return None
    if instances := design.roles.instances:
        levels = (search.trials.points[point][:width] for point in rows.point.tolist())
        points = [(*problem, _SIDES[own]) for problem, own in zip(levels, side, strict=True)]
        comparison = _compared(search, request, design.factor_names[:width], points, rows)
        others = [name for name in design.factor_names[:width] if name != instances]
        sample = InstanceTable(comparison.estimates, [instances], others)
        if sample.is_sample:
            return Confirmation(comparison, comparison.over(sample))
    points, rows = _round_means(search, side)
    if len(set(points)) < len(_SIDES):
        return None
    comparison = _compared(search, request, (), points, rows)
    return Confirmation(comparison, comparison)


def _round_means(search: Search, side: np.ndarray) -> tuple[list[Point], Rows]:
    """A row for each whole round of each side. The problems of a round share random numbers."""
    rows = search.confirming
    keys, cell, counts = np.unique(2 * rows.trial + side, return_inverse=True, return_counts=True)
    means = np.bincount(cell, search.values(rows)) / counts
    status = np.where(np.isnan(means), FAILED, OK).astype(np.uint8)
    sides = (keys % 2).astype(np.int32)
    found = Rows(sides, keys // 2, status, {search.indicator.name: means})
    found = found[counts == len(search.plan.confirming)]
    return [(_SIDES[own],) for own in found.point], found


def _compared(
    search: Search, request: Request, names: tuple[str, ...], points: list[Point], rows: Rows
) -> Comparison:
    """`points` has each row's levels of the factors with these `names`, and then its side."""
    design, plan, indicator = search.design, search.plan, search.indicator
    rivals = "configuration"
    while rivals in design.names:
        rivals += "_"
    numbers = {point: number for number, point in enumerate(dict.fromkeys(points))}
    levels = [tuple(dict.fromkeys(column)) for column in zip(*numbers, strict=True)][:-1]
    design = replace(
        design,
        indicators=(indicator.name,),
        factors=(*map(Factor, names, levels), Factor(rivals, _SIDES)),
        points=PointPlan(),
        roles=Roles((rivals,)),
    )
    rows = replace(rows, point=np.array([numbers[point] for point in points], np.int32))
    whole = len(search.confirming) == len(_SIDES) * len(plan.confirming) * plan.confirming_rounds
    trials = Trials(
        design, list(numbers), {indicator.name: indicator}, in_order(rows, len(numbers)), whole
    )
    return comparison_of(select_trials(trials, Request(alpha=request.alpha, factor=rivals)))
