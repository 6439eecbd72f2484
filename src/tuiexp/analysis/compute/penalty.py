"""PAR-k: the mean time, with each unfinished trial counted as k time limits."""

import numpy as np

from tuiexp.analysis.compute.selection import Selection
from tuiexp.comparison.rules import stated_limit
from tuiexp.design.status import OK, TIMEOUT
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.stats.estimate import Floats

DEFAULT_PENALTY = 10.0


def penalty_of(selection: Selection) -> float:
    k = DEFAULT_PENALTY if selection.request.penalty is None else selection.request.penalty
    if not 1 <= k <= 1e6:
        raise input_error(
            option("penalty"), f"{k:g} is not from 1 to a million", "Use one like 2 or 10."
        )
    if selection.indicator.kind != "time":
        selection.refuse("penalty", f"{selection.indicator.name} is not a time")
    return k


def time_limit(selection: Selection) -> float:
    """The time limit in the indicator's unit: the design's, or what the timeouts show; else NaN."""
    if selection.indicator.kind != "time":
        return np.nan
    if stated := stated_limit(selection.design, selection.indicator):
        return stated
    ran_out = selection.values.values[selection.trials.rows.status == TIMEOUT]
    return float(np.fmax.reduce(ran_out, initial=np.nan))


def penalised_totals(selection: Selection) -> Floats:
    """For each point, the sum of its trials' penalised times; NaN if that can't be known."""
    indicator, rows, values = selection.indicator, selection.trials.rows, selection.values.values
    k, count = penalty_of(selection), len(selection.trials.points)
    if indicator.kind != "time" or selection.design.variance.importance:
        return np.full(count, np.nan)
    if not selection.complete.all():
        if stated := stated_limit(selection.design, indicator):
            limit = np.full(len(values), stated)
        else:
            limit = np.where(rows.status == TIMEOUT, values, np.nan)
            limit[rows.status != TIMEOUT] = np.fmax.reduce(limit)
        values = np.where(rows.status == OK, values, k * limit)
    return np.array(np.bincount(rows.point, values, count), float)
