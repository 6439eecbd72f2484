"""The variance of an estimate with each technique in use, and without it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from tuiexp.analysis.compute.comparisons import comparison_of, has_pairs
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.rows import WEIGHT
from tuiexp.design.margin import Margin
from tuiexp.design.model import VarianceReduction
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.stats.groups import Groups, Indexes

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
    """What one technique gains. Variances are per trial, of each mean or each difference."""

    technique: str
    indicator: str
    points: Indexes
    without: Floats
    kept: Floats
    error: Floats
    """About the standard error of the log of their ratio."""
    trials: Floats
    pairs: Sequence[tuple[str, str]] = ()
    """For differences, the names of each one's rivals."""
    rival_factors: tuple[str, ...] = ()
    detail: bool = False
    """Whether it is one part of a gain that is also given whole."""


def gains(selection: Selection) -> list[Gain]:
    family = _family(selection)
    noisiest = max(family, key=lambda one: np.nansum(one.means.variance))
    sharp = [one for one in family if one is not noisiest]
    found, comparison = list(_reductions(selection)), _paired_comparison(selection)
    if comparison:
        found.append(_pairing(PAIRING, comparison, noisiest, noisiest))
        for each in sharp:
            found.append(
                _pairing(f"{PAIRING} and {each.indicator.name}", comparison, noisiest, each)
            )
        found += [replace(_pairing(PAIRING, comparison, each, each), detail=True) for each in sharp]
    for one in sharp:
        technique = f"{one.indicator.name} for {noisiest.indicator.name}"
        gain = _of_means(technique, one, _per_trial(noisiest), _per_trial(one))
        found.append(replace(gain, detail=comparison is not None))
    return found


def plain_variance(selection: Selection) -> Gain:
    own = _per_trial(selection)
    return _of_means("none", selection, own, own)


def _paired_comparison(selection: Selection) -> Comparison | None:
    if not (selection.paired and has_pairs(selection)):
        return None
    comparison = comparison_of(selection)
    return comparison if comparison.pairs.paired.any() else None


def _family(selection: Selection) -> list[Selection]:
    """The study, and one for each measured indicator that estimates the same mean."""
    request, own = selection.request, selection.indicator
    names = [name] if (name := request.text("against")) else []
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


def _pairing(technique: str, comparison: Comparison, plain: Selection, used: Selection) -> Gain:
    """The variance of each paired difference of `used`, beside that of an unpaired `plain` one."""
    paired, block = comparison.pairs.paired, used.design.variance.block
    a, b = comparison.pairs.a[paired], comparison.pairs.b[paired]
    gaps = used.observed.pairs(a, b, paired[paired], Margin()).difference
    without = (plain.means.variance[a] + plain.means.variance[b]) * block
    # For one indicator the ratio is 1 / (1 - r), which is known better than either variance.
    error = np.sqrt((1 if plain is used else 4) / gaps.df)
    names = list(compress(comparison.pair_names, paired))
    kept, trials = gaps.variance * block, gaps.count * block
    return Gain(
        technique,
        used.indicator.name,
        a,
        without,
        kept,
        error,
        trials,
        names,
        comparison.rivals.factors,
    )
