"""The differences between rivals, and the verdicts on them, for every view that has rivals."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.analysis.answer import Axis, Plot
from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.formatting.plots import marked, point_plot, series_names
from tuiexp.analysis.formatting.values import level_name, versus
from tuiexp.analysis.merge_runs import MergedTrials
from tuiexp.design.model import Value
from tuiexp.design.rivals import rival_pairs
from tuiexp.errors import input_error, require_name
from tuiexp.options import option
from tuiexp.stats.estimate import Estimate, Floats, estimate_mean, welch
from tuiexp.stats.groups import Groups, Indexes
from tuiexp.stats.verdicts import Verdicts, judge, withhold_if_incomplete
from tuiexp.store.snapshot import PLAIN_MEAN
from tuiexp.text import label

_CHUNK = 2_000_000
_FIELDS = ("count", "mean", "variance", "df")


@dataclass(frozen=True)
class Comparisons:
    selection: Selection
    factor: str
    baseline: Value | None
    """The level that is b in every comparison, if there is one."""
    a: Indexes
    b: Indexes
    """The two points of each comparison."""

    @cached_property
    def paired(self) -> NDArray[np.bool_]:
        return np.equal(self.selection.streams[self.a], self.selection.streams[self.b])

    @cached_property
    def names(self) -> tuple[list[str], list[str]]:
        """Of each comparison's a, and of its b."""
        first, second = (self.selection.levels(self.factor, side) for side in (self.a, self.b))
        return [level_name(self.factor, v) for v in first], [
            level_name(self.factor, v) for v in second
        ]

    @cached_property
    def differences(self) -> Estimate:
        """a - b: round by round where the points are paired, and by Welch's method elsewhere."""
        means, lost = self.selection.means, self.selection.observed.lost_df
        found = welch(means[self.a], means[self.b])
        paired = np.flatnonzero(self.paired)
        chunks = 1 + int(found.count[paired].sum()) // _CHUNK
        for pairs in np.array_split(paired, chunks):
            gaps = Groups.of([np.subtract(*self.samples(pair)) for pair in pairs.tolist()])
            each = gaps.estimate(np.maximum(lost[self.a[pairs]], lost[self.b[pairs]]))
            for name in _FIELDS:
                getattr(found, name)[pairs] = getattr(each, name)
        return found

    @cached_property
    def sides(self) -> tuple[Estimate, Estimate]:
        """The means of a and of b, from the same trials as their difference."""
        sides = self.selection.means[self.a], self.selection.means[self.b]
        uneven = np.maximum(sides[0].count, sides[1].count) > self.differences.count
        for pair in np.flatnonzero(self.paired & uneven).tolist():
            for side, values in zip(sides, self.samples(pair), strict=True):
                own = estimate_mean(values)
                for name in _FIELDS:
                    getattr(side, name)[pair] = getattr(own, name)
        return sides

    def samples(self, pair: int) -> tuple[Floats, Floats]:
        """The observations of a and b: if they are paired, those of the rounds that both have."""
        observed = self.selection.observed
        spans = observed.groups.span(self.a[pair]), observed.groups.span(self.b[pair])
        a, b = observed.groups.values[spans[0]], observed.groups.values[spans[1]]
        mine, theirs = observed.rounds[spans[0]], observed.rounds[spans[1]]
        if not self.paired[pair] or (len(mine) == len(theirs) and (mine == theirs).all()):
            return a, b
        _, here, there = np.intersect1d(mine, theirs, assume_unique=True, return_indices=True)
        return a[here], b[there]

    @property
    def whole(self) -> NDArray[np.bool_]:
        return self.selection.whole[self.a] & self.selection.whole[self.b]

    @property
    def constant(self) -> NDArray[np.bool_]:
        """For each comparison, whether the difference is one number, not 0, in several trials."""
        gaps = self.differences
        return np.array(self.whole & (gaps.error == 0) & (gaps.mean != 0))

    @property
    def tied(self) -> NDArray[np.bool_]:
        """For each comparison, whether the rivals gave the same value in every trial."""
        gaps = self.differences
        return np.array(self.whole & (gaps.error == 0) & (gaps.mean == 0))

    def margin(self) -> Any:
        """As asked, or else the design's, which is in its first indicator's unit."""
        selection = self.selection
        if selection.request.margin:
            return self.amount(selection.request.margin, option("margin"))
        own = selection.indicator.name == selection.design.indicators[0]
        return selection.design.outputs.margin if own else None

    def amount(self, text: str, where: str) -> Floats:
        """For each comparison, a size typed as a number, or as a percentage of b's mean."""
        size, relative = positive_number(text, where)
        means: Floats = np.abs(self.selection.means.mean[self.b])
        return size * (means if relative else np.ones_like(means))

    def verdicts(self, p: Floats | None = None, margin: Any = None) -> Verdicts:
        selection = self.selection
        fixed = selection.trials.fixed_size
        found = judge(self.differences, selection.alpha, fixed_size=fixed, margin=margin, p=p)
        whole, better = selection.whole, selection.indicator.better
        return replace(
            found,
            verdict=withhold_if_incomplete(found.verdict, whole[self.a], whole[self.b], better),
        )

    def plot(
        self,
        title: str,
        axis: Axis,
        marks: Floats,
        rule: float,
        sign: str,
        along: str | None = None,
        turned: Floats | None = None,
    ) -> Plot:
        """A mark for each comparison. `sign` goes between the rivals' names.

        Of three or more rivals, each is shown against one alone: the baseline, or the leader.
        `turned` holds the marks with a and b exchanged, if that changes them.
        """
        selection, (first, second) = self.selection, self.names
        along = along or selection.along(self.factor)
        along = None if along == self.factor else along
        kinds = np.where(self.whole, PLAIN_MEAN, "unfinished")
        if len({*first, *second}) == 2:
            cells = series_names(selection, self.a, self.factor, along)
            names = [", ".join(filter(None, (versus(first[0], second[0], sign), c))) for c in cells]
            return point_plot(
                selection, title, along, axis, self.a, marked(names, kinds), marks, (rule,)
            )
        level = self._leader() if self.baseline is None else self.baseline
        is_base = np.array([own == level for own in selection.levels(self.factor)])
        shown, turn = is_base[self.a] | is_base[self.b], is_base[self.a]
        points = np.where(turn, self.b, self.a)[shown]
        marks = np.where(turn, marks if turned is None else turned, marks)[:, shown]
        along = along or self.factor
        names = marked(series_names(selection, points, along), kinds[shown])
        title += f", against {level_name(self.factor, level)}"
        return point_plot(selection, title, along, axis, points, names, marks, (rule,))

    def _leader(self) -> Value:
        """The rival whose mean is ahead most often."""
        selection, gaps = self.selection, self.differences.mean
        a_ahead = (gaps > 0) == (selection.indicator.better == "higher")
        ahead = np.where(a_ahead, self.a, self.b)
        levels = selection.levels(
            self.factor, ahead[selection.whole[ahead]] if self.whole.any() else ahead
        )
        return Counter(levels).most_common(1)[0][0]

    def difference_plot(self, verdicts: Verdicts, along: str | None = None) -> Plot:
        selection = self.selection
        kind = "CI" if selection.trials.fixed_size else "confidence sequence"
        title = f"{selection.indicator.name}: difference and {selection.confidence} {kind}"
        marks = np.array([self.differences.mean, verdicts.low, verdicts.high])
        axis = Axis("difference", selection.indicator.unit)
        return self.plot(title, axis, marks, 0.0, "-", along, -marks[[0, 2, 1]])


def positive_number(text: str, where: str) -> tuple[float, bool]:
    """ "0.5" or "2%" as a number, and whether it was a percentage."""
    word = str(text).strip()
    try:
        if 0 < (size := float(word.removesuffix("%"))) < math.inf:
            return (size / 100, True) if word.endswith("%") else (size, False)
    except ValueError:
        pass
    raise input_error(where, f"'{word}' is not a number above 0", "Write one like 0.5, or 2%.")


def baseline_of(selection: Selection, factor: str) -> Value | None:
    """As asked; among runs opened together, the first."""
    levels = selection.design.factor(factor).levels
    if word := selection.request.baseline:
        spelled = {label(level): level for level in levels}
        return spelled[require_name(word, spelled, option("baseline"), f"level of {factor}")]
    runs = (
        isinstance(selection.trials, MergedTrials) and factor == selection.design.factor_names[-1]
    )
    return levels[0] if runs else None


def rival_factor(selection: Selection) -> str:
    factor = selection.rivals()
    if factor is None or factor not in selection.varied:
        what = f"{factor} has only one level" if factor else "no factor has two levels"
        remedy = "Run two or more levels of a factor, or open two runs together."
        raise input_error(option("factor"), f"there are no rivals to compare: {what}", remedy)
    return factor


def comparisons_of(selection: Selection) -> Comparisons:
    factor = rival_factor(selection)
    baseline = baseline_of(selection, factor)
    pairs = rival_pairs(selection.design, selection.trials.points, factor, baseline)
    if not pairs:
        what = f"no two design points differ in {factor} alone"
        raise input_error(
            option("factor"), what, "Use the effects view, or run the rivals at the same levels."
        )
    a, b = np.array(pairs, np.intp).T
    bases = set(selection.levels(factor, b))
    if baseline is None and len(bases) == 1 and len(set(selection.levels(factor, a))) > 1:
        baseline = bases.pop()
    return Comparisons(selection, factor, baseline, a, b)
