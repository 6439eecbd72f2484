"""A selection's means as main effects and interactions, and the error they are tested against."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuiexp.analysis.compute.selection import Selection
from tuiexp.design.conditions import dependents
from tuiexp.design.model import ABSENT, Value
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.stats import anova
from tuiexp.stats.anova import Anova, Decomposition, LinearModel
from tuiexp.stats.estimate import Floats
from tuiexp.stats.groups import Indexes
from tuiexp.text import listing

MAX_DISTINCT = 32
"""A numeric factor with more levels than this is fitted as a smooth curve."""
_UNEQUAL = 0.01
_UNBALANCED = 1.1
"""Past this ratio of trial counts, variances too alike for Bartlett's test still mislead."""
_MAX_MAIN_CELLS = 20_000_000
_HIGH_LOW = ("high low", "hi lo", "+ -", "on off", "yes no")


@dataclass(frozen=True)
class CodedFactor:
    """A factor as the analysis of variance sees it."""

    name: str
    levels: list[Value]
    """The last is the high level. Numbers ascend; words that don't say keep the design's order."""
    index: Indexes
    """Each point's place among them, or -1 where the factor doesn't apply."""
    smooth: bool


@dataclass(frozen=True)
class Factorial:
    """The points and the varied factors that an analysis of variance is over."""

    selection: Selection
    points: Indexes
    """Those that have a mean."""
    factors: list[CodedFactor]

    @property
    def replicated(self) -> bool:
        """A Latin hypercube's unfitted terms leak into the others, so its error must hold them."""
        return bool(self.selection.means.df.max() > 0) and not self.selection.design.points.latin

    @property
    def two_level(self) -> bool:
        return all(len(factor.levels) == 2 for factor in self.factors)

    @cached_property
    def model(self) -> LinearModel:
        latin, most = bool(self.selection.design.points.latin), len(self.points)
        degree = max(min(3, most // (3 * len(self.factors))), 1) if latin else 5
        mains = [
            anova.trend(f.index, len(f.levels), degree)
            if f.smooth
            else anova.contrasts(f.index, len(f.levels))
            for f in self.factors
        ]
        for factor, block in zip(self.factors, mains, strict=True):
            block[factor.index < 0] = 0
        pairs = zip(self.factors, mains, strict=True)
        crossed = [block[:, :1] if f.smooth and latin else block for f, block in pairs]
        if latin:
            most = 2 * most // 3
        elif not (self.replicated or self.two_level):
            most -= 1  # which leaves the highest interaction as the error
        place = {factor.name: index for index, factor in enumerate(self.factors)}
        nested = [
            {index, place[inner]}
            for outer, index in place.items()
            for inner in dependents(self.selection.design.factors, [outer])
            if inner in place
        ]
        return anova.build_model(mains, crossed, most, nested)

    def name(self, factors: Sequence[int]) -> str:
        """A term in words: "n", or for an interaction "rule with n and input"."""
        first, *rest = (self.factors[index].name for index in factors)
        return f"{first} with {listing(rest, len(rest))}" if rest else first

    def code(self, factors: Sequence[int]) -> str:
        """A term in the usual notation of linear models, for CSV: "rule:n:input"."""
        return ":".join(self.factors[index].name for index in factors)

    def decomposed(self, means: Floats) -> Decomposition:
        return Decomposition(
            self.model, means[self.points], self.selection.means.count[self.points]
        )

    def tested(self) -> tuple[Anova, str]:
        """The analysis of variance, and the name of its method."""
        selection = self.selection
        means, parts = selection.means[self.points], self.decomposed(selection.means.mean)
        if self.replicated:
            influence = selection.joint.influence
            if influence is not None and means.df.min() > 0:
                df = min(means.df.min(), influence.shape[1] - 1)
                found = parts.against_rounds(influence[self.points], df)
                return found, "Repeated-measures ANOVA over rounds, with Box's correction"
            spare = means[means.df > 0]
            pooled, p = anova.pooled_variance(spare)
            unbalanced = means.count.max() > _UNBALANCED * means.count.min()
            if (p < _UNEQUAL or unbalanced) and means.df.min() > 0:
                return parts.against_each(means), "ANOVA for unequal variances (Brunner-Dette-Munk)"
            return parts.against(pooled, spare.df.sum()), "ANOVA against the error within points"
        if self.two_level and parts.residual_df < 3 <= len(self.model.terms):
            return parts.by_lenth(selection.alpha), "Lenth's method, as there are no replicates"
        variance = parts.residual / parts.residual_df if parts.residual_df else np.nan
        return parts.against(variance, parts.residual_df), "ANOVA against the residual"


def factorial_of(selection: Selection) -> Factorial:
    points, factors = np.flatnonzero(selection.means.count > 0), []
    for name in selection.varied:
        factor, own = selection.design.factor(name), selection.levels(name, points)
        present = set(own) - {ABSENT}
        levels = [level for level in factor.levels if level in present]
        if factor.numeric_where_present or all(isinstance(level, bool) for level in levels):
            levels.sort()
        elif " ".join(map(str, levels)).casefold() in _HIGH_LOW:
            levels.reverse()
        if len(levels) > 1:
            place = {level: index for index, level in enumerate(levels)}
            many = len(levels) > (3 if selection.design.points.latin else MAX_DISTINCT)
            index = np.array([place.get(level, -1) for level in own])
            factors.append(CodedFactor(name, levels, index, factor.numeric_where_present and many))
    if not factors:
        what = "effects need a factor with values at two or more levels"
        raise input_error("", what, selection.remedies() or "Run two or more levels of a factor.")
    width = sum(len(factor.levels) for factor in factors if not factor.smooth)
    if width > anova.MAX_COLUMNS or width * len(points) > _MAX_MAIN_CELLS:
        what = f"{width:,} levels at {len(points):,} points are too many for an ANOVA"
        raise input_error("", what, f"Choose some with {option('where')}, or use the suite view.")
    return Factorial(selection, points, factors)
