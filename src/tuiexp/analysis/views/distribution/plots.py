"""Plots of samples: histogram, ECDF, boxes, Q-Q, and the order of execution."""

from dataclasses import replace

import numpy as np

from tuiexp.analysis.answer import Axis, Plot, Series
from tuiexp.analysis.compute.samples import Samples
from tuiexp.analysis.compute.selection import Selection
from tuiexp.analysis.formatting.plots import MAX_SERIES, series_remark, spread_over, value_axis
from tuiexp.comparison.rivals import level_name
from tuiexp.stats.estimate import Floats
from tuiexp.stats.normality import normal_scores
from tuiexp.text import label

MAX_BINS = 36
MAX_BOXES = 12


def shape_plots(selection: Selection, samples: Samples, focus: int) -> tuple[Plot, ...]:
    """Those of a single sample are of `focus`. With unfinished trials, the ECDF comes first."""
    values, place = samples.finished[focus], samples.name(focus)
    ordered = np.sort(values)
    subject = f"{selection.indicator.name} at {place}" if place else selection.indicator.name
    factor, rival = selection.design.rivals, ""
    if factor and (factor in samples.factors or factor not in selection.varied):
        rival = level_name(factor, selection.levels(factor, [samples.first[focus]])[0])

    def of_focus(plot: Plot) -> Plot:
        *guides, own = plot.series
        return replace(plot, series=(*guides, replace(own, rival=rival)))

    plots = [of_focus(_histogram(selection, subject, ordered)), _ecdf(selection, samples, focus)]
    if not selection.complete.all():
        plots.reverse()
    plots += [_boxes(selection, samples), of_focus(_qq(selection, subject, ordered))]
    if not samples.mixed:
        plots.append(of_focus(_sequence(selection, subject, values)))
    return tuple(plots)


def _plain_axis(selection: Selection) -> Axis:
    return Axis(selection.indicator.name, selection.indicator.unit)


def _histogram(selection: Selection, subject: str, ordered: Floats) -> Plot:
    log = bool(0 < 200 * ordered[0] < ordered[-1] > 20 * ordered[len(ordered) // 2])
    x = np.log(ordered) if log else ordered
    bins, span = min(max(round(2 * len(x) ** 0.4), 5), MAX_BINS), x[-1] - x[0]
    if not log and (x == np.rint(x)).all():
        width = span // bins + 1
        edges = x[0] - 0.5 + width * np.arange(span // width + 2)
    else:
        edges = np.linspace(x[0], x[-1], bins + 1 if span else 2)
    counts = np.diff([0, *np.searchsorted(x, edges[1:-1]), len(x)])
    middles = (edges[1:] + edges[:-1]) / 2
    bars = Series("", (np.exp(middles) if log else middles).tolist(), counts.tolist(), style="bars")
    axis = Axis(selection.indicator.name, selection.indicator.unit, log)
    return Plot(f"Histogram of {subject}", axis, Axis("trials"), (bars,))


def _ecdf(selection: Selection, samples: Samples, focus: int) -> Plot:
    """Of the focus and its rivals, or of every sample if they are few."""
    count, rivals = len(samples.first), selection.rivals()
    chosen = list(range(count))
    if count > MAX_SERIES and rivals in samples.factors:
        others = [name for name in samples.factors if name != rivals]
        cells = selection.names(samples.first, others)
        chosen = [i for i in chosen if cells[i] == cells[focus]]
    trials, series, ends = samples.total(selection.values.sizes), [], []
    for sample in chosen[:MAX_SERIES]:
        if len(ordered := np.sort(samples.finished[sample])):
            ranks = spread_over(len(ordered))
            x = ordered[ranks[[0, *range(len(ranks))]]].tolist()
            y = [0.0, *(100 * (ranks + 1) / trials[sample]).tolist()]
            series.append(Series(samples.name(sample), x, y, style="steps"))
            ends += [ordered[0], ordered[-1]]
    title = "Cumulative distribution" if selection.complete.all() else "Run-time distribution"
    x_axis = value_axis(selection, np.array(ends))
    title += f" of {x_axis.label}{series_remark(len(chosen))}"
    return Plot(title, x_axis, Axis("trials done", "%"), tuple(series))


def _boxes(selection: Selection, samples: Samples) -> Plot:
    """Whiskers reach the 5th and 95th percentiles, with unfinished trials ranked as the worst."""
    filled = np.flatnonzero(samples.finished.sizes)
    if selection.request.along and (along := selection.along()) in samples.factors:
        rank = {level: i for i, level in enumerate(selection.design.factor(str(along)).levels)}
        places = [rank[level] for level in selection.levels(str(along), samples.first)]
        filled = filled[np.argsort(np.array(places)[filled], kind="stable")]
    else:
        selection.refuse("along", "the trials are pooled over that factor")
    chosen = filled[spread_over(len(filled), MAX_BOXES)]
    shares = (0.05, 0.25, 0.5, 0.75, 0.95)
    marks = np.array([np.quantile(samples.ranked[i], shares, method="nearest") for i in chosen])
    low, first, median, third, high = marks.T.tolist()
    varied = [name for name in samples.factors if name in selection.varied]
    names = tuple(
        " ".join(label(selection.levels(name, [samples.first[i]])[0]) for name in varied)
        for i in chosen
    )
    quartiles = list(zip(first, third, strict=True))
    boxes = Series("", range(len(chosen)), median, low, high, "boxes", quartiles)
    title = f"{selection.indicator.name}: quartiles, and 5th and 95th percentiles"
    if len(chosen) < len(filled):
        title += f" ({len(chosen)} of {len(filled):,})"
    x_axis = Axis(", ".join(varied), categories=names)
    spread = "the 5th and 95th percentiles"
    return Plot(title, x_axis, value_axis(selection, marks.ravel()), (boxes,), spread=spread)


def _qq(selection: Selection, subject: str, ordered: Floats) -> Plot:
    every = normal_scores(len(ordered))
    # Evenly along the axis, so that the tails keep their marks.
    ranks = np.searchsorted(every, np.linspace(every[0], every[-1], 200))
    ranks = np.unique(ranks) if len(ordered) > 200 else np.arange(len(ordered))
    first, third = np.quantile(ordered, (0.25, 0.75))
    line = (first + third) / 2 + every[[0, -1]] * (third - first) / 1.349
    series = (
        Series("", every[[0, -1]].tolist(), line.tolist(), style="curve"),
        Series("trials", every[ranks].tolist(), ordered[ranks].tolist(), style="points"),
    )
    return Plot(f"Q-Q plot of {subject}", Axis("normal score"), _plain_axis(selection), series)


def _sequence(selection: Selection, subject: str, values: Floats) -> Plot:
    places = np.union1d(spread_over(len(values)), [values.argmin(), values.argmax()])
    dots = Series("", (places + 1).tolist(), values[places].tolist(), style="points")
    return Plot(f"{subject}, in order of execution", Axis("order"), _plain_axis(selection), (dots,))
