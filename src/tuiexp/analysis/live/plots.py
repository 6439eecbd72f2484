"""The live plots that the running summaries are enough for: means, variances, differences."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tuiexp.analysis.answer import Axis, Plot, Series
from tuiexp.analysis.live.layout import Choice, Layout
from tuiexp.design.indicator import Indicator
from tuiexp.store.snapshot import PLAIN_MEAN, Difference, PointSummary
from tuiexp.text import label, scale_for

_WIDE_RANGE = 30
"""Beside a log x axis, values that span this ratio get a log y axis."""


@dataclass(frozen=True)
class Focused:
    plot: Plot
    focus: tuple[float, float] | None = None
    """The mark of the selected row."""


def y_axis(name: str, unit: str, x: Axis, log: bool | None, values: Iterable[float | None]) -> Axis:
    if log is None:
        known = [value for value in values if value is not None]
        log = x.log and bool(known) and 0 < _WIDE_RANGE * min(known) <= max(known)
    return Axis(name, unit, log)


def means_plot(
    layout: Layout, choice: Choice, indicator: Indicator, summaries: Sequence[PointSummary]
) -> Focused:
    """A mean that timeouts or failures have bent is never joined to the plain ones."""
    curves = _summaries(layout, choice, summaries)
    kinds = dict.fromkeys((name, s.mean_is) for name, found in curves.items() for s in found)
    series = []
    for name, kind in dict.fromkeys([*((name, PLAIN_MEAN) for name in curves), *kinds]):
        found = [s for s in curves[name] if s.mean_is == kind]
        joined = kind == PLAIN_MEAN and layout.numeric and not layout.scattered
        series.append(
            Series(
                name if kind == PLAIN_MEAN else f"{name} ({kind})" if name else kind,
                [layout.position(s.point) for s in found],
                _floats(s.mean for s in found),
                _floats(s.ci_low for s in found),
                _floats(s.ci_high for s in found),
                "line" if joined else "points",
            )
        )
    x = layout.axis(choice.log_x)
    means = [s.mean for found in curves.values() for s in found]
    y = y_axis(indicator.name, indicator.unit, x, choice.log_y, means)
    title = f"{indicator.name}: mean and 95% CI{layout.caption(choice.point)}"
    selected = summaries[choice.point].mean if summaries else None
    return Focused(Plot(title, x, y, tuple(series)), _focus(layout, choice.point, selected))


def variances_plot(
    layout: Layout, choice: Choice, indicator: Indicator, summaries: Sequence[PointSummary]
) -> Focused:
    curves = _summaries(layout, choice, summaries)
    variances = [s.variance for found in curves.values() for s in found]
    divisor, unit = squared_scale(indicator.unit, max(filter(None, variances), default=0))
    series = tuple(
        Series(
            name,
            [layout.position(s.point) for s in found],
            [variance / divisor for variance in _floats(s.variance for s in found)],
            style="line" if layout.numeric and not layout.scattered else "points",
        )
        for name, found in curves.items()
    )
    x = layout.axis(choice.log_x)
    y = y_axis("variance", unit, x, choice.log_y, variances)
    title = f"{indicator.name}: variance{layout.caption(choice.point)}"
    selected = summaries[choice.point].variance if summaries else None
    focus = _focus(layout, choice.point, selected and selected / divisor)
    return Focused(Plot(title, x, y, series), focus)


def squared_scale(unit: str, variance: float) -> tuple[float, str]:
    """The divisor and unit in which a variance reads best: (1e-6, "ms^2")."""
    divisor, shown = scale_for(unit, math.sqrt(variance))
    return divisor**2, (f"({shown})^2" if "/" in shown else f"{shown}^2") if shown else ""


def differences_plot(
    layout: Layout,
    choice: Choice,
    indicator: Indicator,
    differences: Sequence[Difference],
    interval_name: str,
) -> Focused:
    """The selected pair of rivals along x or, with no other factor, all the pairs.

    `layout` must not have the rivals along its x axis.
    """
    selected = next((d for d in differences if (d.a, d.b) == (choice.point, choice.rival)), None)
    if selected is None:
        return Focused(Plot(f"{indicator.name}: differences", Axis(""), Axis(""), ()))
    title = f"{indicator.name}: differences"
    if layout.x:
        names = [*layout.held, layout.design.rivals]
        wanted = layout.levels(selected.a, names), layout.levels(selected.b, names)
        shown = [
            d
            for d in differences
            if (layout.levels(d.a, names), layout.levels(d.b, names)) == wanted
        ]
        x, places = layout.axis(choice.log_x), [layout.position(d.a) for d in shown]
        title = f"{indicator.name}: {' - '.join(rival_names(layout, selected))}"
    else:
        shown, places = list(differences), list(map(float, range(len(differences))))
        x = Axis("", categories=tuple(" - ".join(rival_names(layout, d)) for d in shown))
    series = []
    a, b = ("first", "second") if not layout.x else rival_names(layout, selected)
    for verdict, name in readings(a, b, indicator).items():
        found = [(at, d) for at, d in zip(places, shown, strict=True) if d.verdict == verdict]
        ends = [verdict_interval(d) for _, d in found]
        series.append(
            Series(
                name,
                [at for at, _ in found],
                _floats(d.difference for _, d in found),
                _floats(low for low, _ in ends),
                _floats(high for _, high in ends),
                "points",
            )
        )
    held = layout.describe(selected.a, layout.held)
    y = Axis(indicator.name, indicator.unit)
    plot = Plot(
        f"{title}, {interval_name}{held and '; '}{held}", x, y, tuple(series), y_rules=(0.0,)
    )
    place, size = places[shown.index(selected)], selected.difference
    return Focused(plot, None if size is None else (place, size))


def verdict_interval(difference: Difference) -> tuple[float | None, float | None]:
    """The interval behind the verdict or, before there are enough trials for one, Student's."""
    if difference.verdict_low is None:
        return difference.ci_low, difference.ci_high
    return difference.verdict_low, difference.verdict_high


def rival_names(layout: Layout, difference: Difference) -> tuple[str, str]:
    a, b = (layout.levels(p, [layout.design.rivals])[0] for p in (difference.a, difference.b))
    return label(a), label(b)


def readings(a: str, b: str, indicator: Indicator) -> dict[str, str]:
    """Each verdict on a - b in words, which name the better rival."""
    won = {"lower": f"{a} lower", "higher": f"{b} lower"}
    if indicator.better == "higher":
        won = {"higher": f"{a} higher", "lower": f"{b} higher"}
    return won | {"undecided": "undecided", "equivalent": "equivalent"}


def _summaries(
    layout: Layout, choice: Choice, summaries: Sequence[PointSummary]
) -> dict[str, list[PointSummary]]:
    curves = layout.curves(choice.point) if summaries else {}
    return {name: [summaries[point] for point in points] for name, points in curves.items()}


def _floats(values: Iterable[float | None]) -> list[float]:
    return [math.nan if value is None else value for value in values]


def _focus(layout: Layout, point: int, value: float | None) -> tuple[float, float]:
    return layout.position(point), math.nan if value is None else value
