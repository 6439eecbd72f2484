"""The curves of a cost over a size, each with the laws that fit it."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.views.growth.prediction import (
    LAW_UNCLEAR,
    TOO_FEW,
    Prediction,
    asked_size,
    predictions,
)
from tuiexp.design.model.factors import is_number
from tuiexp.design.size_names import names_a_size
from tuiexp.errors import input_error, match_name
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.growth import FittedLaw, fit_models, ranked_laws
from tuiexp.stats.growth_slope import last_doubling, log_log_slope

LEAST_LEVELS = 3
_LEAST_CHANGE, _WIDE_RANGE = 1.5, 4
"""Means that change by less than the first factor, while sizes span the second, hide their law."""


@dataclass
class Curve:
    """The design points that differ only in their size."""

    first: int
    """One of its points, which names it."""
    unfinished: Indexes
    """Those at which trials timed out."""
    points: Indexes
    """Those that can be fitted, by size."""
    ranking: list[FittedLaw] = field(default_factory=list)
    """The best model of each law, from best to worst. Empty if there are too few points."""
    exponent: float = np.nan
    low: float = np.nan
    high: float = np.nan
    """The slope of log mean against log size, with its interval."""
    last_exponent: float = np.nan
    """That slope over the last doubling of the size."""
    change: float = np.nan
    """The mean at the largest size over that at the smallest."""
    hidden: bool = False
    """Whether the means do change, but by too little to single out a law."""
    prediction: Prediction = field(default_factory=lambda: Prediction(withheld=TOO_FEW))

    @property
    def laws(self) -> list[FittedLaw]:
        """The laws that fit."""
        return [found for found in self.ranking if found.fits and not self.hidden]


@dataclass(frozen=True)
class Curves:
    """All the curves of a selection."""

    along: str
    """The factor that is the size."""
    sizes: Floats
    """Each point's level of it; NaN where that is a word."""
    usable: NDArray[np.bool_]
    """For each point, whether its trials all finished, and its size and mean have logarithms."""
    each: list[Curve]

    @property
    def fitted(self) -> list[Curve]:
        return [curve for curve in self.each if len(curve.points) >= LEAST_LEVELS]


def fit_curves(selection: Selection) -> Curves:
    """Split the points into curves, and fit each that has enough of them."""
    along, mean = size_factor(selection), selection.means.mean
    sizes = selection.numbers(along)
    usable = (
        selection.estimates.complete
        & (sizes > 0)
        & (mean > 0)
        & (mean >= selection.indicator.resolution)
    )
    timed_out = (selection.estimates.timeouts > 0) & (sizes > 0) & selection.indicator.timed
    curves = []
    for cell in selection.cells(selection.others(along)):
        points = np.array(cell)[usable[cell]]
        unfinished = np.array(cell)[timed_out[cell]]
        curves.append(Curve(cell[0], unfinished, points[np.argsort(sizes[points])]))
    same_sizes: dict[bytes, list[Curve]] = {}
    for curve in curves:
        if len(curve.points) >= LEAST_LEVELS:
            same_sizes.setdefault(sizes[curve.points].tobytes(), []).append(curve)
    if not same_sizes:
        _refuse(selection, along, usable)
    for batch in same_sizes.values():
        _fit(selection, sizes, batch)
    return Curves(along, sizes, usable, curves)


def size_candidates(selection: Selection) -> list[str]:
    """The factors with enough numeric levels to be the size.

    They may have words among their numbers, as where one benchmark of a suite takes no size.
    """
    enough = [f for f in selection.design.varied if sum(map(is_number, f.levels)) >= LEAST_LEVELS]
    return [factor.name for factor in [f for f in enough if f.numeric] or enough]


def size_factor(selection: Selection) -> str:
    """The size: as asked, or else one named like a size, or else the one that adds most cost."""
    design, candidates = selection.design, size_candidates(selection)
    if word := selection.request.along:
        varied = [f.name for f in design.varied if sum(map(is_number, f.levels)) >= LEAST_LEVELS]
        return match_name(word, varied) or selection.size()
    if design.outputs.x in candidates:
        return design.outputs.x
    choices = [name for name in candidates if names_a_size(name)] or candidates
    return max(choices, key=partial(_rise, selection)) if choices else selection.size()


def _rise(selection: Selection, factor: str) -> float:
    """How far the log of the mean rises from the factor's least level to its greatest."""
    levels, logs = selection.numbers(factor), np.log(selection.means.mean)
    known = np.isfinite(levels + logs)
    if not known.any():
        return -np.inf
    levels, logs = levels[known], logs[known]
    return float(logs[levels == levels.max()].mean() - logs[levels == levels.min()].mean())


def _refuse(selection: Selection, along: str, usable: NDArray[np.bool_]) -> None:
    what = f"growth needs {LEAST_LEVELS} or more levels of {along} on one curve"
    remedy = f"Run more sizes, such as {along} = 64..4096 x2, or give {option('formula')}."
    if not selection.estimates.complete.all():
        what += f" whose trials all finished: {selection.losses()}"
        remedy = selection.remedies()
    elif not usable.all():
        what += ", with sizes and means above zero and the clock's resolution, for their logs"
    raise input_error("", what, remedy)


def _fit(selection: Selection, every_size: Floats, batch: list[Curve]) -> None:
    """Fit curves that have the same sizes."""
    points = np.array([curve.points for curve in batch])
    sizes, means = every_size[points[0]], selection.means[points]
    slope = log_log_slope(sizes, points, selection.joint)
    half, last = slope.half_width(selection.alpha), last_doubling(sizes, means.mean)
    ends = np.array([slope.mean - half, slope.mean + half])
    fits = fit_models(sizes, means, ends, timed=selection.indicator.timed)
    slight = means.mean.max(axis=1) < _LEAST_CHANGE * means.mean.min(axis=1)
    slight &= sizes[-1] >= _WIDE_RANGE * sizes[0]
    for row, curve in enumerate(batch):
        curve.ranking, curve.change = (
            ranked_laws(fits, row),
            means.mean[row, -1] / means.mean[row, 0],
        )
        curve.exponent, curve.last_exponent = slope.mean[row], last[row]
        curve.low, curve.high = ends[:, row]
        singled_out = len(curve.laws) == 1 or any(law.regression.exact[0] for law in curve.laws)
        changes = fits.rising[row] or curve.low * curve.high > 0
        curve.hidden = slight[row] and changes and not singled_out
    if (size := asked_size(selection)) is not None:
        larger = [curve.unfinished[every_size[curve.unfinished] > sizes[-1]] for curve in batch]
        found = predictions(selection, every_size, points, larger, fits, size)
        for curve, prediction in zip(batch, found, strict=True):
            curve.prediction = Prediction(withheld=LAW_UNCLEAR) if curve.hidden else prediction
