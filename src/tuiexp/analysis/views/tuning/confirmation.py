"""The confirmation: the recommendation against the baseline, judged by the comparison engine."""

from dataclasses import dataclass, replace

import numpy as np

from tuiexp.analysis.compute.comparisons import comparison_of
from tuiexp.analysis.compute.selection import select_trials
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.tuning.run import TuningRun
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.instances import InstanceTable
from tuiexp.comparison.rows import Rows
from tuiexp.comparison.score import Score
from tuiexp.comparison.verdicts import EQUIVALENT, ON_ROUNDS
from tuiexp.design.indicator import Indicator
from tuiexp.design.model import Factor, Point, PointPlan, Roles
from tuiexp.design.status import FAILED, OK
from tuiexp.stats.estimate import Floats
from tuiexp.stats.ranks import column_ranks
from tuiexp.stats.ratios import fieller
from tuiexp.store.trials import Trials, in_order

BETTER, WORSE = "better", "worse"
_SIDES = ("the recommendation", "the baseline")


@dataclass(frozen=True)
class Confirmation:
    """The comparison of the two configurations, whose one conclusive pair is them in that order."""

    comparison: Comparison
    conclusive: Comparison
    score: Score

    @property
    def verdict(self) -> str:
        """BETTER, WORSE, or the engine's word for a pair that nobody wins."""
        verdicts = self.conclusive.verdicts
        if (
            verdicts.winner[0] == verdicts.a[0]
            and verdicts.basis[0] == ON_ROUNDS
            and self.gain[1] <= 0
        ):
            return "undecided"  # winning most rounds is no gain in the score
        if verdicts.winner[0] >= 0:
            return BETTER if verdicts.winner[0] == verdicts.a[0] else WORSE
        return EQUIVALENT if verdicts.verdict[0] == EQUIVALENT or verdicts.tied[0] else "undecided"

    @property
    def gain(self) -> tuple[float, float, float]:
        """In the score, as a share of the baseline's, with its interval. NaN if it has no ratio."""
        if self.score.kind in ("solved", "rank"):
            return np.nan, np.nan, np.nan
        ratio, low, high = self._score_ratio()[:, 0].tolist()
        if self.score.sign < 0:
            return ratio - 1, low - 1, high - 1
        return 1 - ratio, 1 - high, 1 - low

    def _score_ratio(self) -> Floats:
        """Over instances, the verdicts' own ratio is that of the geometric means."""
        conclusive = self.conclusive
        if not conclusive.sample or self.score.kind == "geometric":
            return conclusive.verdicts.ratio
        a, b, gaps = conclusive.pairs.first, conclusive.pairs.second, conclusive.pairs.difference
        if conclusive.sample.score.kind == "harmonic":  # these are means of -1 / value
            a, b = replace(b, mean=-b.mean), replace(a, mean=-a.mean)
        t = replace(gaps, variance=gaps.count).half_width(conclusive.alpha)
        return fieller(a, b, gaps, t)


def confirmation_of(run: TuningRun, request: Request) -> Confirmation | None:
    """Over the instances if there are enough. Otherwise a round is the score over all of them.

    None until both the recommendation and the baseline have a whole round.
    """
    rows, design, width = run.confirming, run.design, run.plan.width
    side = run.of_configuration(run.space.baseline).astype(np.int32)
    if len(np.unique(side)) < len(_SIDES):
        return None
    if instances := design.roles.instances:
        levels = (run.trials.points[point][:width] for point in rows.point.tolist())
        points = [(*problem, _SIDES[own]) for problem, own in zip(levels, side, strict=True)]
        comparison = _compared(run, request, design.factor_names[:width], points, rows)
        others = [name for name in design.factor_names[:width] if name != instances]
        sample = InstanceTable(comparison.estimates, [instances], others)
        if sample.is_sample:
            return Confirmation(comparison, comparison.over(sample), run.score)
    points, rows = _round_scores(run, side)
    if len(set(points)) < len(_SIDES):
        return None
    comparison = _compared(run, request, (), points, rows)
    return Confirmation(comparison, comparison, run.score)


def _round_scores(run: TuningRun, side: np.ndarray) -> tuple[list[Point], Rows]:
    """A row for each whole round of each side. The problems of a round share random numbers."""
    rows, score, width = run.confirming, run.score, run.plan.width
    costs, problems = run.costs(rows), [run.trials.points[point][:width] for point in rows.point]
    if score.kind == "rank":
        cost_of = dict(zip(zip(problems, rows.trial, side, strict=True), costs, strict=True))
        rival = [
            cost_of.get(key, np.nan) for key in zip(problems, rows.trial, 1 - side, strict=True)
        ]
        costs = column_ranks(np.array([costs, rival]))[0]
    keys, cell, counts = np.unique(2 * rows.trial + side, return_inverse=True, return_counts=True)
    values = score.value(np.bincount(cell, costs) / counts, counts)
    status = np.where(np.isinf(np.bincount(cell, costs)), FAILED, OK).astype(np.uint8)
    found = Rows((keys % 2).astype(np.int32), keys // 2, status, {run.indicator.name: values})
    found = found[counts == len(set(problems))]
    return [(_SIDES[own],) for own in found.point], found


def _compared(
    run: TuningRun, request: Request, names: tuple[str, ...], points: list[Point], rows: Rows
) -> Comparison:
    """`points` has each row's levels of the factors with these `names`, and then its side."""
    design, indicator = run.design, run.indicator
    if not names and run.score.kind in ("solved", "rank"):  # the rows hold that score already
        indicator = Indicator(
            indicator.name, better="higher" if run.score.highest_first else "lower"
        )
        design = replace(design, outputs=replace(design.outputs, score=None, margin=None))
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
    whole = run.trials.state.status == "finished"  # its size, or the time, was set beforehand
    trials = Trials(
        design, list(numbers), {indicator.name: indicator}, in_order(rows, len(numbers)), whole
    )
    return comparison_of(select_trials(trials, Request(alpha=request.alpha, factor=rivals)))
