"""From a search to its recommendation: a few finalists, and the choice among them."""

import math

import numpy as np

from tuiexp.comparison.estimates import Flags
from tuiexp.design.model import ABSENT, Point, Value
from tuiexp.stats.estimate import Floats, estimate_mean
from tuiexp.stats.groups import Indexes, group_numbers
from tuiexp.strategies.tuning.history import History
from tuiexp.strategies.tuning.model import Model
from tuiexp.strategies.tuning.space import Space

_MODEL_TRIALS = 4
"""The model's prediction for a configuration counts for as much as so many trials of it."""
_FEWEST_TO_OVERRULE = 8


def finalists(model: Model, space: Space) -> list[Point]:
    """The candidates for the recommendation, the likeliest first. None if no trial has finished.

    They are the centre of the best configurations, the best one by the model, the best one of the
    last round by its own trial, and the baseline.
    """
    history = model.history
    worked = history.finished & history.inside & history.known
    if not worked.any():
        return [space.reference] if history.finished.any() else []
    rows = np.flatnonzero(worked)
    rows = rows[np.argsort(_estimates(model)[rows], kind="stable")]
    last = worked & (history.round == history.round[worked].max())
    luckiest = np.where(last, model.predicted + model.residuals, np.inf).argmin()
    found = [
        _centre(history, rows[: math.ceil(math.sqrt(len(worked)))], space),
        *(space.applied(space.filled(history.configurations[row])) for row in (rows[0], luckiest)),
        space.baseline,
    ]
    return [one for one in dict.fromkeys(found) if one and space.allows(one)]


def winner(costs: Floats, worked: Flags) -> int:
    """The finalist to recommend, given a row of paired costs for each, and which have `worked`.

    It is the first of those that failed least, unless a later one of them is clearly better. A few
    trials say less than the whole search, so the best mean alone would often be luck.
    """
    failures = np.isinf(costs).sum(axis=1) + np.where(worked, 0, costs.size + 1)
    chosen, *others = np.flatnonzero(failures == failures.min()).tolist()
    for other in others:
        both = np.isfinite(costs[[chosen, other]]).all(axis=0)
        gaps = estimate_mean(costs[other, both] - costs[chosen, both])
        enough = gaps.count >= _FEWEST_TO_OVERRULE or gaps.variance == 0
        if enough and gaps.mean + gaps.half_width() < 0:
            chosen = other
    return int(chosen)


def _estimates(model: Model) -> Floats:
    """The predictions, moved towards the results of a configuration that has run repeatedly."""
    same, known = group_numbers(model.history.configurations), model.history.known
    trials = np.bincount(same, known).clip(min=1)
    means = np.bincount(same, np.where(known, model.residuals, 0)) / trials
    return np.array(model.predicted + (means * (trials - 1) / (trials - 1 + _MODEL_TRIALS))[same])


def _centre(history: History, best: Indexes, space: Space) -> Point:
    """The weighted mean of these trials' configurations. As in CMA-ES, weights fall with rank."""
    weights = np.log((len(best) + 1) / np.arange(1, len(best) + 1))
    positions, chosen = history.positions[best].T, list[Value]([ABSENT] * len(space.dimensions))
    # What suits one choice may not suit another, so each later value is found among those chosen.
    for place in sorted(range(len(chosen)), key=lambda p: not space.dimensions[p].categorical):
        dimension, own = space.dimensions[place], positions[place]
        if not (present := weights * ~np.isnan(own)).any():
            continue
        if dimension.categorical:
            position = max(np.unique(own[present > 0]), key=lambda one: weights[own == one].sum())
            weights = weights * ((own == position) | np.isnan(own))
        else:
            position = np.average(np.nan_to_num(own), weights=present)
        chosen[place] = dimension.value(float(position))
    return space.applied(space.filled(tuple(chosen)))
