"""The live plots that the running summaries are enough for: means and variances."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tuiexp.analysis.answer import Axis, Plot, Series
from tuiexp.analysis.formatting.values import squared_scale, unresolved
from tuiexp.analysis.live.plot_layout import PlotChoice, PlotLayout
from tuiexp.analysis.live.reading import PointSummary
from tuiexp.comparison.estimates import PLAIN_MEAN
from tuiexp.design.indicator import Indicator

_WIDE_RANGE = 30
"""Beside a log x axis, values that span this ratio get a log y axis."""


@dataclass(frozen=True)
class FocusedPlot:
    """A plot, and the place in it that the selected row stands for."""

    plot: Plot
    focus: tuple[float, float] | None = None
    """The mark of the selected row."""
    panel: str = ""


def y_axis(name: str, unit: str, x: Axis, log: bool | None, values: Iterable[float | None]) -> Axis:
    if log is None:
        known = [value for value in values if value is not None]
        log = x.log and bool(known) and 0 < _WIDE_RANGE * min(known) <= max(known)
    return Axis(name, unit, log)


def means_plot(
    layout: PlotLayout, choice: PlotChoice, indicator: Indicator, summaries: Sequence[PointSummary]
) -> FocusedPlot:
    """With a panel for each level of the factors that are neither along x nor the series."""
    series = [
        replace(one, panel=panel)
        for panel, point in layout.panels(choice.point).items()
        for one in _mean_series(layout, indicator, _summaries(layout, point, summaries))
    ]
    x, means = layout.axis(choice.log_x), [y for one in series for y in one.y if not math.isnan(y)]
    y = y_axis(indicator.name, indicator.unit, x, choice.log_y, means)
    title = f"{indicator.name}: mean and 95% CI{layout.caption(choice.point, in_panels=True)}"
    focus = _focus(layout, choice.point, summaries[choice.point].mean if summaries else None)
    return FocusedPlot(
        Plot(title, x, y, tuple(series)), focus, layout.describe(choice.point, layout.held)
    )


def _mean_series(
    layout: PlotLayout, indicator: Indicator, curves: dict[str, list[PointSummary]]
) -> list[Series]:
    """A mean that failures, timeouts or the clock have biased is never joined to the plain ones."""
    groups: dict[str, dict[str, list[PointSummary]]] = {name: {} for name in curves}
    for name, found in curves.items():
        for summary in sorted(found, key=lambda s: s.mean_is != PLAIN_MEAN):
            kind = summary.mean_is
            if kind == PLAIN_MEAN and unresolved(indicator, summary.mean):
                kind = indicator.show(summary.mean)
            groups[name].setdefault(kind, []).append(summary)
    # Each curve's first group comes first, and so has the same colour in every kind of plot.
    ranked = [(rank, name, kind) for name in groups for rank, kind in enumerate(groups[name])]
    series = []
    for _, name, kind in sorted(ranked, key=lambda group: group[0]):
        found = groups[name][kind]
        joined = kind == PLAIN_MEAN and layout.numeric and not layout.scattered
        marked = kind != PLAIN_MEAN or (not name and len(ranked) > 1)
        series.append(
            Series(
                (f"{name} ({kind})" if name else kind) if marked else name,
                [layout.position(s.point) for s in found],
                floats(s.mean for s in found),
                floats(s.ci_low for s in found),
                floats(s.ci_high for s in found),
                "line" if joined else "points",
            )
        )
    return series


def variances_plot(
    layout: PlotLayout, choice: PlotChoice, indicator: Indicator, summaries: Sequence[PointSummary]
) -> FocusedPlot:
    curves = _summaries(layout, choice.point, summaries)
    variances = [s.variance for found in curves.values() for s in found]
    divisor, unit = squared_scale(indicator.unit, max(filter(None, variances), default=0) ** 0.5)
    series = tuple(
        Series(
            name,
            [layout.position(s.point) for s in found],
            [variance / divisor for variance in floats(s.variance for s in found)],
            style="line" if layout.numeric and not layout.scattered else "points",
        )
        for name, found in curves.items()
    )
    x = layout.axis(choice.log_x)
    y = y_axis("variance", unit, x, choice.log_y, variances)
    title = f"{indicator.name}: variance{layout.caption(choice.point)}"
    selected = summaries[choice.point].variance if summaries else None
    focus = _focus(layout, choice.point, selected and selected / divisor)
    return FocusedPlot(Plot(title, x, y, series), focus)


def _summaries(
    layout: PlotLayout, point: int, summaries: Sequence[PointSummary]
) -> dict[str, list[PointSummary]]:
    curves = layout.curves(point) if summaries else {}
    return {name: [summaries[one] for one in points] for name, points in curves.items()}


def floats(values: Iterable[float | None]) -> list[float]:
    return [math.nan if value is None else value for value in values]


def _focus(layout: PlotLayout, point: int, value: float | None) -> tuple[float, float]:
    return layout.position(point), math.nan if value is None else value
