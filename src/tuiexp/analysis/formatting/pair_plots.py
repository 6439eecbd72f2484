"""Plots with a mark for each pair of rivals."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tuiexp.analysis.answer import Axis, Plot
from tuiexp.analysis.formatting.plots import marked, point_plot, series_names
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import PLAIN_MEAN
from tuiexp.comparison.wording import versus
from tuiexp.stats.estimate import Floats
from tuiexp.stats.ratios import inverted

if TYPE_CHECKING:  # it loads polars, which the live screen starts without
    from tuiexp.analysis.compute.selection import Selection

_DECADES = 30
"""Where means span this ratio, the differences of the smaller ones vanish on a linear axis."""


def pair_plot(
    selection: Selection,
    comparison: Comparison,
    title: str,
    axis: Axis,
    marks: Floats,
    rule: float,
    sign: str,
    along: str | None = None,
    turned: Floats | None = None,
) -> Plot:
    """A mark for each pair. `sign` goes between the rivals' names.

    Of three or more rivals, each is shown against one alone: the baseline, or the leader.
    `turned` holds the marks with a and b exchanged, if that changes them.
    """
    rivals, a, b = comparison.rivals, comparison.pairs.a, comparison.pairs.b
    along = along or selection.along(*rivals.factors)
    if along in rivals.factors:
        if len(rivals.names) == 2:
            selection.refuse("along", f"the two levels of {along} make one pair")
        along = None
    kinds = np.where(comparison.complete, PLAIN_MEAN, "unfinished")
    if len(rivals.names) == 2:
        pair = versus(*comparison.pair_names[0], sign)
        cells = series_names(selection, a, *rivals.factors, along)
        names = marked([", ".join(filter(None, (pair, cell))) for cell in cells], kinds)
        return point_plot(selection, title, along, axis, a, names, marks, (rule,))
    points, against = a, "the leader"
    if not comparison.against_leaders:
        base = _usual_leader(comparison) if comparison.baseline is None else comparison.baseline
        turn = rivals.rival[a] == base
        shown = turn | (rivals.rival[b] == base)
        points, kinds, against = np.where(turn, b, a)[shown], kinds[shown], rivals.names[base]
        marks = np.where(turn, marks if turned is None else turned, marks)[:, shown]
    along = along or rivals.factor
    names = marked(series_names(selection, points, along, *rivals.merged[1:]), kinds)
    title += f", against {against}"
    return point_plot(selection, title, along, axis, points, names, marks, (rule,))


def difference_plot(selection: Selection, comparison: Comparison, along: str | None = None) -> Plot:
    kind = "CI" if comparison.estimates.fixed_size else "confidence sequence"
    title = f"{selection.indicator.name}: difference and {selection.confidence} {kind}"
    verdicts, axis = comparison.verdicts, Axis("difference", selection.indicator.unit)
    marks = np.array([comparison.pairs.difference.mean, verdicts.low, verdicts.high])
    plot = pair_plot(selection, comparison, title, axis, marks, 0.0, "-", along, -marks[[0, 2, 1]])
    return plot if kind == "CI" else replace(plot, spread=f"{selection.confidence} {kind}s")


def speedups(comparison: Comparison) -> Floats:
    """Three rows: how many times better a is than b, and the ends of that interval."""
    ratio = comparison.verdicts.ratio
    if comparison.estimates.indicator.better == "higher":
        return ratio
    inverse = inverted(ratio)
    inverse[1:, ~(ratio[1] > 0)] = np.nan
    return np.array(inverse)


def ratio_plot(selection: Selection, comparison: Comparison, along: str | None = None) -> Plot:
    """Of the speedups if the indicator is timed, and otherwise of the ratios."""
    stem, sign, marks = "ratio", "/", comparison.verdicts.ratio
    if selection.indicator.timed:
        stem, sign, marks = "speedup", "over", speedups(comparison)
    title = f"{selection.indicator.name}: {stem} and {selection.confidence} CI"
    wide = np.fmax.reduce(marks[0], initial=1) > 10 * np.fmin.reduce(marks[0], initial=1)
    axis, turned = Axis(stem, log=bool(wide)), inverted(marks)
    return pair_plot(selection, comparison, title, axis, marks, 1.0, sign, along, turned)


def spans_decades(comparison: Comparison) -> bool:
    """Whether the means differ so much between settings that ratios show more than differences."""
    means, pairs = comparison.estimates.points.capped.mean, comparison.pairs
    sizes = np.maximum(means[pairs.a], means[pairs.b])
    sizes = sizes[np.isfinite(sizes)]
    has_ratios = len(sizes) > 0 and bool(np.isfinite(comparison.verdicts.ratio[0]).any())
    return has_ratios and bool(0 < _DECADES * sizes.min() < sizes.max())


def pair_plots(
    selection: Selection, comparison: Comparison, along: str | None = None
) -> tuple[Plot, ...]:
    """The differences and any ratios. The one that shows more comes first."""
    plots = [difference_plot(selection, comparison, along)]
    if np.isfinite(comparison.verdicts.ratio[0]).any():
        plots.append(ratio_plot(selection, comparison, along))
    return tuple(reversed(plots) if spans_decades(comparison) else plots)


def _usual_leader(comparison: Comparison) -> int:
    """The rival that is ahead most often."""
    rank, a, b = comparison.ranking.rank, comparison.pairs.a, comparison.pairs.b
    ahead = comparison.rivals.rival[np.where(rank[a] <= rank[b], a, b)]
    return int(Counter(ahead.tolist()).most_common(1)[0][0])
