"""The curves of a cost over a size, each with the laws that fit it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tuiexp.analysis.compute.selection import Selection
from tuiexp.errors import input_error, match_name
from tuiexp.options import option
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.stats.growth import FittedModel, fit_laws, last_doubling, log_log_slope

LEAST_LEVELS = 3


@dataclass
class Curve:
    """The design points that differ only in their size."""

    first: int
    """One of its points, which names it."""
    points: Indexes
    """Those that can be fitted, by size."""
    ranking: list[FittedModel] = field(default_factory=list)
    """The best model of each law, from best to worst. Empty if there are too few points."""
    exponent: float = np.nan
    low: float = np.nan
    high: float = np.nan
    """The slope of log mean against log size, with its interval."""
    last_exponent: float = np.nan
    """That slope over the last doubling of the size."""

    @property
    def laws(self) -> list[FittedModel]:
        """The models that fit."""
        return [found for found in self.ranking if found.fits]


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
        return [curve for curve in self.each if curve.ranking]


def fit_curves(selection: Selection) -> Curves:
    """Split the points into curves, and fit each that has enough of them."""
    along, mean = _size_factor(selection), selection.means.mean
    sizes = np.array([v if _is_number(v) else np.nan for v in selection.levels(along)], float)
    usable = (
        selection.estimates.complete
        & (sizes > 0)
        & (mean > 0)
        & (mean >= selection.indicator.resolution)
    )
    curves = []
    for cell in selection.cells(selection.others(along)):
        points = np.array(cell)[usable[cell]]
        curves.append(Curve(cell[0], points[np.argsort(sizes[points])]))
    same_sizes: dict[bytes, list[Curve]] = {}
    for curve in curves:
        if len(curve.points) >= LEAST_LEVELS:
            same_sizes.setdefault(sizes[curve.points].tobytes(), []).append(curve)
    if not same_sizes:
        _refuse(selection, along, usable)
    for batch in same_sizes.values():
        _fit(selection, sizes[batch[0].points], batch)
    return Curves(along, sizes, usable, curves)


def _is_number(level: object) -> bool:
    return type(level) in (int, float)


def _size_factor(selection: Selection) -> str:
    """It may have words among its numbers, as where one benchmark of a suite takes no size."""
    factors = [selection.design.factor(name) for name in selection.varied]
    partly = [
        factor.name
        for factor in factors
        if not factor.numeric and sum(map(_is_number, factor.levels)) >= LEAST_LEVELS
    ]
    if selection.request.along:
        return match_name(selection.request.along, partly) or selection.size()
    longest = max((len(factor.levels) for factor in factors if factor.numeric), default=0)
    return partly[0] if partly and longest < LEAST_LEVELS else selection.size()


def _refuse(selection: Selection, along: str, usable: NDArray[np.bool_]) -> None:
    what = f"growth needs {LEAST_LEVELS} or more levels of {along} on one curve"
    remedy = f"Run more sizes, such as {along} = 64..4096 x2, or give {option('formula')}."
    if not selection.estimates.complete.all():
        what += f" whose trials all finished: {selection.losses()}"
        remedy = selection.remedies()
    elif not usable.all():
        what += ", with sizes and means above zero and the clock's resolution, for their logs"
    raise input_error("", what, remedy)


def _fit(selection: Selection, sizes: Floats, batch: list[Curve]) -> None:
    points = np.array([curve.points for curve in batch])
    means = selection.means[points]
    slope = log_log_slope(sizes, points, selection.joint)
    half, last = slope.half_width(selection.alpha), last_doubling(sizes, means.mean)
    for row, (curve, ranking) in enumerate(zip(batch, fit_laws(sizes, means), strict=True)):
        curve.ranking, curve.exponent, curve.last_exponent = ranking, slope.mean[row], last[row]
        curve.low, curve.high = curve.exponent - half[row], curve.exponent + half[row]
