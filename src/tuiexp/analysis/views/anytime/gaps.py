"""Traces as gaps to each instance's best value, so that large and small ones count alike."""

from dataclasses import replace

import numpy as np

from tuiexp.analysis.compute.best_so_far import TRACE, Progress
from tuiexp.design.roles import group_points
from tuiexp.errors import input_error, require_name
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.store.trials import Trials
from tuiexp.text import label

FOUND, NONE = "found", "none"
_DIGITS = 8
"""A smaller gap is a rounding error."""
_OTHER_SCALE = 2
"""Instances differ in scale if one's best value is over so many times another's."""


def default_best(trials: Trials, higher: bool) -> str:
    """FOUND where the instances differ in scale, and otherwise NONE."""
    sizes = np.abs(_best_costs(trials, higher))
    sizes = sizes[np.isfinite(sizes)]
    differ = len(sizes) and sizes.max() > _OTHER_SCALE * sizes.min() > 0
    return FOUND if trials.design.roles.instances and differ else NONE


def as_gaps(trials: Trials, higher: bool, best: str) -> Trials:
    """The trials with each traced value as the percentage by which it is worse than the best.

    `best` is FOUND, or an attribute that holds known values. A better one that was found counts.
    """
    sign, costs = -1 if higher else 1, _best_costs(trials, higher)
    best = require_name(best, [FOUND, *trials.design.attributes], option("best"), "attribute")
    if best != FOUND:
        costs = np.fmin(costs, sign * _known_values(trials, best))
    if (costs == 0).any():
        what = "an instance's best value is 0, so no percentage of it can be taken"
        raise input_error(option("best"), what, f"Use {option('best', NONE)}.")
    gaps = np.empty(len(trials.rows), object)
    for row, (trace, cost) in enumerate(
        zip(trials.rows.columns[TRACE], costs[trials.rows.point], strict=True)
    ):
        percent = 100 * (sign * trace[:, 1] - cost) / abs(cost)
        gaps[row] = np.column_stack([trace[:, 0], percent.round(_DIGITS)])
    return replace(trials, rows=trials.rows.with_columns({TRACE: gaps}))


def _best_costs(trials: Trials, higher: bool) -> Floats:
    """For each point, the least cost that any rival reached at its setting; else infinity."""
    design, costs = trials.design, np.full(len(trials.points), np.inf)
    np.minimum.at(costs, trials.rows.point, Progress(design, trials.rows, higher).final_costs)
    for points in group_points(design, trials.points, design.roles.rivals):
        costs[points] = costs[points].min()
    return costs


def _known_values(trials: Trials, name: str) -> Floats:
    attribute = trials.design.attributes[name]
    column = trials.design.factor_names.index(attribute.factor)
    values = [attribute.values.get(label(point[column]), np.nan) for point in trials.points]
    if any(isinstance(value, str) for value in values):
        remedy = "Name an attribute that holds each instance's best known value."
        raise input_error(option("best"), f"the values of '{name}' are not all numbers", remedy)
    return np.array(values, float)
