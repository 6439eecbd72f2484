"""Choosing points, or trials, by a condition."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tuiexp.analysis.compute.derived import column, evaluate, expression, point_values
from tuiexp.design.expression import Expression
from tuiexp.design.roles import group_points
from tuiexp.design.status import OK
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.stats.groups import Indexes
from tuiexp.store.trials import Trials


def apply_where(trials: Trials, where: str | None) -> tuple[Trials, Indexes]:
    """The trials where the condition holds, and the indexes that their points had.

    It may name factors, attributes, fixed parameters and text indicators.
    """
    trials.require_rows()
    design = trials.design
    if not (where and where.strip()):
        return trials, np.arange(len(trials.points))
    text = [name for name, indicator in trials.indicators.items() if indicator.kind == "text"]
    text = [name for name in text if name not in design.attributes]
    names = dict.fromkeys([*design.factor_names, *design.attributes, *design.fixed, *text])
    holds = expression(trials, where, option("where"), list(names))
    if holds.names.isdisjoint(text):
        values = {name: point_values(trials, name) for name in holds.names}
        kept = np.flatnonzero(evaluate(holds, values, len(trials.points), option("where")))
    else:
        trials = replace(trials, rows=trials.rows[_chosen_rows(trials, holds)])
        kept = np.unique(trials.rows.point).astype(np.intp)
    if not np.diff(trials.starts)[kept].any():
        what = f"{where.strip()} holds at no point with trials"
        raise input_error(option("where"), what, "Loosen it.")
    return (trials if len(kept) == len(trials.points) else narrowed(trials, kept)), kept


def _chosen_rows(trials: Trials, holds: Expression) -> NDArray[np.bool_]:
    """An unfinished trial has no text, and dropping it would flatter its rival.

    So it is kept if any rival has a chosen trial at the same levels of the other factors.
    """
    design, rows = trials.design, trials.rows
    values = {name: column(trials, name) for name in holds.names}
    finished = rows.status == OK
    chosen = finished & (evaluate(holds, values, len(rows), option("where")) != 0)
    has_chosen = np.bincount(rows.point[chosen], minlength=len(trials.points)) > 0
    rivals = () if holds.names & {*design.roles.rivals} else design.roles.rivals
    for group in group_points(design, trials.points, rivals):
        has_chosen[group] = has_chosen[group].any()
    return np.array(chosen | (~finished & has_chosen[rows.point]))


def narrowed(trials: Trials, kept: Indexes) -> Trials:
    """The trials of these points, in ascending order, with only the levels that they have."""
    place = np.full(len(trials.points), -1, np.int32)
    place[kept] = np.arange(len(kept))
    rows = trials.rows[place[trials.rows.point] >= 0]
    points = [trials.points[point] for point in kept]
    factors = tuple(
        replace(
            factor,
            levels=tuple(level for level in factor.levels if level in left),
            designed=factor.as_designed.levels,
            written=None,
        )
        for factor, left in zip(
            trials.design.factors, map(set, zip(*points, strict=True)), strict=True
        )
    )
    design = replace(trials.design, factors=factors)
    inputs = tuple(trials.inputs[point] for point in kept) if trials.inputs else ()
    rows = replace(rows, point=place[rows.point])
    return replace(trials, design=design, points=points, rows=rows, inputs=inputs)
