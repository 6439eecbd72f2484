"""Statistics of each point's trials other than the plain mean, with their intervals."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tuiexp.analysis.compute.samples import worst_if_unfinished
from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.formatting.verdicts import interval_method
from tuiexp.design.indicator import Indicator
from tuiexp.errors import input_error, require_name
from tuiexp.options import option
from tuiexp.stats import resampling
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Groups
from tuiexp.stats.moment_statistics import MOMENT_STATISTICS, kurtosis, power_sums, skewness
from tuiexp.stats.quantiles import mode, quantile, quantile_interval

QUANTILES = {"median": 0.5, "p5": 0.05, "p25": 0.25, "p75": 0.75, "p95": 0.95}
MAX_RESAMPLED = 1000


@dataclass(frozen=True)
class Statistic:
    """One statistic at every point, with its interval and the name of its method."""

    name: str
    method: str
    shown_as: Indicator
    value: Floats
    low: Floats
    high: Floats
    error: Floats
    bias: Floats

    def fields(self) -> dict[str, Any]:
        return {
            "statistic": [self.name] * len(self.value),
            "estimate": self.value,
            "estimate_low": self.low,
            "estimate_high": self.high,
            "standard_error": self.error,
            "bias": self.bias,
        }


def ranked(selection: Selection) -> Groups:
    values = worst_if_unfinished(selection)
    return Groups(values, selection.values.starts).kept(~np.isnan(values))


def plain_values(selection: Selection) -> Groups:
    """The trials' own values, at the points where all finished."""
    values = selection.values
    return values.kept(np.repeat(selection.complete, values.sizes) & ~np.isnan(values.values))


def descriptives(selection: Selection) -> dict[str, Floats]:
    """Quantiles with their intervals, extremes, mode, skewness and kurtosis, by column name."""
    names = [f"{name}{end}" for name in QUANTILES for end in ("", "_low", "_high")]
    names += ["min", "max", "mode"]
    if selection.design.variance.importance:
        return dict.fromkeys(
            [*names, "skewness", "kurtosis"], np.full(len(selection.complete), np.nan)
        )

    def measure(matrix: Floats) -> list[Floats]:
        ordered = np.sort(matrix, axis=1)
        found = [mark for share in QUANTILES.values() for mark in _marks(selection, share, ordered)]
        return [*found, ordered[:, 0], ordered[:, -1], mode(ordered)]

    fields = dict(zip(names, ranked(selection).map(measure, len(names)), strict=True))
    sums = plain_values(selection).map(power_sums, 5)
    return fields | {"skewness": skewness(sums), "kurtosis": kurtosis(sums)}


def _marks(selection: Selection, share: float, ordered: Floats) -> tuple[Any, Any, Any]:
    if selection.design.variance.block > 1:
        return quantile(ordered, share), np.nan, np.nan
    return quantile(ordered, share), *quantile_interval(ordered, share, selection.alpha)


def chosen_statistic(selection: Selection, fields: Mapping[str, Floats]) -> Statistic:
    """The one the request asks for. `fields` holds the descriptives."""
    request, indicator, alpha = selection.request, selection.indicator, selection.alpha
    name, share = _statistic_name(request.text("statistic") or "mean")
    how = request.text("resampling")
    none = np.full(len(selection.complete), np.nan)
    if name == "mean":
        means = selection.means
        method = interval_method(selection.design, means)
        if how == "bootstrap":
            found = _each(
                selection, selection.observed.groups, partial(resampling.bootstrap_t, alpha=alpha)
            )
            return Statistic(name, "Bootstrap-t intervals", indicator, means.mean, *found)
        if how:  # the jackknife of a mean is the t interval, exactly
            means, method = replace(means, skewness=0.0, proportion=False), "Student t intervals"
        error, bias = (means.error, 0 * means.error) if how else (none, none)
        return Statistic(name, method, indicator, means.mean, *means.interval(alpha), error, bias)
    selection.require_unweighted(f"the {name}")
    if name in MOMENT_STATISTICS:
        function, values = MOMENT_STATISTICS[name], plain_values(selection)
        method = "Jackknife intervals" if how == "jackknife" else "BCa bootstrap intervals"
        resample = resampling.jackknife if how == "jackknife" else resampling.bootstrap
        found = _each(selection, values, partial(resample, statistic=function, alpha=alpha))
        shown = Indicator(name, indicator.unit if name == "sd" else "")
        return Statistic(name, method, shown, function(values.map(power_sums, 5)), *found)
    if how == "jackknife" or (how and share is None):
        remedy = f"Leave {option('resampling')} out." if share is None else "Use the bootstrap."
        raise input_error(option("resampling"), f"the {how} is not valid for the {name}", remedy)
    if share is None:
        method = "The commonest value, without intervals"
        return Statistic(name, method, indicator, fields["mode"], none, none, none, none)
    values = ranked(selection)
    value, low, high = values.map(lambda rows: _marks(selection, share, np.sort(rows, axis=1)), 3)
    if how:
        found = _each(
            selection, values, partial(resampling.bootstrap_quantile, share=share, alpha=alpha)
        )
        return Statistic(name, "Percentile bootstrap intervals", indicator, value, *found)
    return Statistic(name, "Order-statistic intervals", indicator, value, low, high, none, none)


def _statistic_name(text: str) -> tuple[str, float | None]:
    """Its name and, for a quantile, its share."""
    word = text.strip().casefold()
    if (found := re.fullmatch(r"p(\d{1,2}(\.\d{1,6})?)", word)) and float(found[1]):
        return word, float(found[1]) / 100
    known = ("mean", "median", "p99", "mode", *MOMENT_STATISTICS)
    name = require_name(word, known, option("statistic"), "statistic")
    return name, QUANTILES.get(name)


def _each(
    selection: Selection, groups: Groups, resample: Callable[[Floats], resampling.ResampledInterval]
) -> Floats:
    if selection.design.variance.in_use:
        what = "resampling single trials can't allow for this run's variance reduction"
        raise input_error(
            option("resampling"), what, "Use the mean's own interval, or run without [variance]."
        )
    if len(groups) > MAX_RESAMPLED:
        what = f"resampling takes up to {MAX_RESAMPLED:,} points, and there are {len(groups):,}"
        raise input_error(option("resampling"), what, f"Choose some with {option('where')}.")
    samples = (groups[group] for group in range(len(groups)))
    found = [
        resample(v) if len(v) > 2 and v.min() < v.max() else resampling.NOTHING for v in samples
    ]
    return np.array(found, float).T
