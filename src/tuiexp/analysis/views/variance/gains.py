"""The variance of an estimate with each technique in use, and without it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tuiexp.analysis.compute.comparisons import Contest, contest_of
from tuiexp.analysis.compute.selection import Study, study_of
from tuiexp.design.model import Reduction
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
    contest: Contest | None = None
    detail: bool = False
    """Whether it is one part of a gain that is also given whole."""


def gains(study: Study) -> list[Gain]:
    family = _family(study)
    blunt = max(family, key=lambda one: np.nansum(one.means.variance))
    sharp = [one for one in family if one is not blunt]
    found, contest = list(_reductions(study)), paired_contest(study)
    if contest:
        plain, *others = (replace(contest, study=one) for one in (blunt, *sharp))
        found.append(_pairing(PAIRING, plain, plain))
        for each in others:
            found.append(_pairing(f"{PAIRING} and {each.study.indicator.name}", plain, each))
        found += [replace(_pairing(PAIRING, each, each), detail=True) for each in others]
    for one in sharp:
        technique = f"{one.indicator.name} for {blunt.indicator.name}"
        gain = _of_means(technique, one, _per_trial(blunt), _per_trial(one))
        found.append(replace(gain, detail=contest is not None))
    return found


def plain_variance(study: Study) -> Gain:
    own = _per_trial(study)
    return _of_means("none", study, own, own)


def paired_contest(study: Study) -> Contest | None:
    factor = study.rivals()
    if not (study.paired and factor and rival_pairs(study.design, study.trials.points, factor)):
        return None
    contest = contest_of(study)
    paired = contest.paired
    return replace(contest, a=contest.a[paired], b=contest.b[paired]) if paired.any() else None


def _family(study: Study) -> list[Study]:
    """The study, and one for each measured indicator that estimates the same mean."""
    request, own = study.request, study.indicator
    names = [request.against] if request.against else []
    if not names and own.name in study.trials.indicators:
        root = own.sharper or own.name
        names = [n for n, one in study.trials.indicators.items() if (one.sharper or n) == root]
    others = (
        study_of(study.trials, replace(request, indicator=name, where=None)) for name in names
    )
    kept = [one for one in others if one.indicator.name != own.name]
    return [study, *(replace(one, streams=study.streams) for one in kept)]


def _per_trial(study: Study) -> Estimate:
    means, block = study.means, study.design.variance.block
    return Estimate(means.count * block, means.mean, means.variance * block, means.df)


def _of_means(technique: str, study: Study, without: Estimate, kept: Estimate) -> Gain:
    error = np.sqrt(2 / without.df + 2 / kept.df)
    points, name = np.arange(len(error)), study.indicator.name
    return Gain(technique, name, points, without.variance, kept.variance, error, kept.count)


def _reductions(study: Study) -> Iterator[Gain]:
    reduction, stage = study.design.variance, Reduction()
    used = [field for field in _STAGES if getattr(reduction, field)]
    natural = before = _natural(study) if used else study.means
    for field in used:
        stage = replace(stage, **{field: getattr(reduction, field)})
        staged = replace(study.trials, design=replace(study.design, variance=stage))
        after = _per_trial(study if field == used[-1] else replace(study, trials=staged))
        yield _of_means(_STAGES[field], study, before, after)
        before = after
    if len(used) > 1:
        yield _of_means("all of them", study, natural, before)


def _natural(study: Study) -> Estimate:
    """The program's own variance, as plain sampling would show it."""
    values, rows = study.values, study.trials.rows
    present = ~np.isnan(values.values)
    own = values.kept(present).estimate()
    if not study.design.variance.importance:
        return own
    weights, mean = rows.columns[WEIGHT], study.means.mean
    squares = Groups(weights * values.values**2, values.starts).kept(present).estimate().mean
    return replace(own, variance=np.maximum(squares - mean**2, 0))


def _pairing(technique: str, plain: Contest, used: Contest) -> Gain:
    block, means, gaps = used.study.design.variance.block, plain.study.means, used.differences
    without = (means.variance[plain.a] + means.variance[plain.b]) * block
    # For one indicator the ratio is 1 / (1 - r), which is known better than either variance.
    error = np.sqrt((1 if plain is used else 4) / gaps.df)
    name, trials = used.study.indicator.name, gaps.count * block
    return Gain(technique, name, used.a, without, gaps.variance * block, error, trials, used)
