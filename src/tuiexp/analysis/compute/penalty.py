"""PAR-k: the mean time, with each unfinished trial counted as k time limits."""

import numpy as np

from tuiexp.analysis.compute.selection import Study
from tuiexp.design.status import FAILED, OK, TIMEOUT
from tuiexp.errors import refusal
from tuiexp.stats.estimate import Floats

DEFAULT_PENALTY = 10.0


def penalty_of(study: Study) -> float:
    k = DEFAULT_PENALTY if study.request.penalty is None else study.request.penalty
    if not 1 <= k <= 1e6:
        raise refusal("--penalty", f"{k:g} is not from 1 to a million", "Use one like 2 or 10.")
    return k


def penalised_totals(study: Study) -> Floats:
    """For each point, the sum of its trials' penalised times; NaN if that can't be known."""
    indicator, rows, values = study.indicator, study.trials.rows, study.values.values
    k, count = penalty_of(study), len(study.trials.points)
    if indicator.kind != "time" or study.design.variance.importance:
        return np.full(count, np.nan)
    if not study.whole.all():
        if study.design.timeout and indicator.unit == "s":
            limit = np.full(len(values), study.design.timeout)
        else:
            limit = np.where(rows.status == TIMEOUT, values, np.nan)
            limit[(rows.status == FAILED)] = np.fmax.reduce(limit)
        values = np.where(rows.status == OK, values, k * limit)
    return np.array(np.bincount(rows.point, values, count), float)
