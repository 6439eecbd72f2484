"""The variance of an estimate with each technique in use, and without it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tuiexp.analysis.compute.comparisons import Comparisons, comparisons_of
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.design.model import VarianceReduction
from tuiexp.design.rivals import rival_pairs
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Groups, Indexes
from tuiexp.store.rows import WEIGHT

PAIRING = "pairing"
_STAGES = {
    "importance": "importance sampling",
    "antithetic": "antithetic pairs",
    "stratify": "stratified sampling",
    "post_stratify": "post-stratification",
    "controls": "control variates",
}
"""In the order they act on the trials. Each is measured on top of those before it."""


@dataclass(frozen=True)
class Gain:
    """Variances are per trial, of the mean at each of `points`, or of each comparison."""

    technique: str
    indicator: str
    points: Indexes
    without: Floats
    kept: Floats
    error: Floats
    """About the standard error of the log of their ratio."""
    trials: Floats
    comparisons: Comparisons | None = None
    detail: bool = False
    """Whether it is one part of a gain that is also given whole."""


def gains(selection: Selection) -> list[Gain]:
    family = _family(selection)
    blunt = max(family, key=lambda one: np.nansum(one.means.variance))
    sharp = [one for one in family if one is not blunt]
    found, comparisons = list(_reductions(selection)), paired_contest(selection)
    if comparisons:
        plain, *others = (replace(comparisons, selection=one) for one in (blunt, *sharp))
        found.append(_pairing(PAIRING, plain, plain))
        for each in others:
            found.append(_pairing(f"{PAIRING} and {each.selection.indicator.name}", plain, each))
        found += [replace(_pairing(PAIRING, each, each), detail=True) for each in others]
    for one in sharp:
        technique = f"{one.indicator.name} for {blunt.indicator.name}"
        gain = _of_means(technique, one, _per_trial(blunt), _per_trial(one))
        found.append(replace(gain, detail=comparisons is not None))
    return found


def plain_variance(selection: Selection) -> Gain:
    own = _per_trial(selection)
    return _of_means("none", selection, own, own)


def paired_contest(selection: Selection) -> Comparisons | None:
    factor = selection.rivals()
    if not (
        selection.paired
        and factor
        and rival_pairs(selection.design, selection.trials.points, factor)
    ):
        return None
    comparisons = comparisons_of(selection)
    paired = comparisons.paired
    return (
        replace(comparisons, a=comparisons.a[paired], b=comparisons.b[paired])
        if paired.any()
        else None
    )


def _family(selection: Selection) -> list[Selection]:
    """The study, and one for each measured indicator that estimates the same mean."""
    request, own = selection.request, selection.indicator
    names = [request.against] if request.against else []
    if not names and own.name in selection.trials.indicators:
        root = own.sharper or own.name
        names = [n for n, one in selection.trials.indicators.items() if (one.sharper or n) == root]
    others = (
        select_trials(selection.trials, replace(request, indicator=name, where=None))
        for name in names
    )
    kept = [one for one in others if one.indicator.name != own.name]
    return [selection, *(replace(one, streams=selection.streams) for one in kept)]


def _per_trial(selection: Selection) -> Estimate:
    means, block = selection.means, selection.design.variance.block
    return Estimate(means.count * block, means.mean, means.variance * block, means.df)


def _of_means(technique: str, selection: Selection, without: Estimate, kept: Estimate) -> Gain:
    error = np.sqrt(2 / without.df + 2 / kept.df)
    points, name = np.arange(len(error)), selection.indicator.name
    return Gain(technique, name, points, without.variance, kept.variance, error, kept.count)


def _reductions(selection: Selection) -> Iterator[Gain]:
    reduction, stage = selection.design.variance, VarianceReduction()
    used = [field for field in _STAGES if getattr(reduction, field)]
    natural = before = _natural(selection) if used else selection.means
    for field in used:
        stage = replace(stage, **{field: getattr(reduction, field)})
        staged = replace(selection.trials, design=replace(selection.design, variance=stage))
        after = _per_trial(selection if field == used[-1] else replace(selection, trials=staged))
        yield _of_means(_STAGES[field], selection, before, after)
        before = after
    if len(used) > 1:
        yield _of_means("all of them", selection, natural, before)


def _natural(selection: Selection) -> Estimate:
    """The program's own variance, as plain sampling would show it."""
    values, rows = selection.values, selection.trials.rows
    present = ~np.isnan(values.values)
    own = values.kept(present).estimate()
    if not selection.design.variance.importance:
        return own
    weights, mean = rows.columns[WEIGHT], selection.means.mean
    squares = Groups(weights * values.values**2, values.starts).kept(present).estimate().mean
    return replace(own, variance=np.maximum(squares - mean**2, 0))


def _pairing(technique: str, plain: Comparisons, used: Comparisons) -> Gain:
    block, means, gaps = (
        used.selection.design.variance.block,
        plain.selection.means,
        used.differences,
    )
    without = (means.variance[plain.a] + means.variance[plain.b]) * block
    # For one indicator the ratio is 1 / (1 - r), which is known better than either variance.
    error = np.sqrt((1 if plain is used else 4) / gaps.df)
    name, trials = used.selection.indicator.name, gaps.count * block
    return Gain(technique, name, used.a, without, gaps.variance * block, error, trials, used)
