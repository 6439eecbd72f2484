"""How any view's plots look: each rival's own colour, and the user's choices."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tuiexp.analysis.answer import Axis, Heatmap, Plot, Series
from tuiexp.comparison.rivals import level_name
from tuiexp.design.figures import EVERY_PLOT, FigureOptions, size_in_inches
from tuiexp.design.model import Design
from tuiexp.options import option
from tuiexp.text import label

_MOST_BARS = 8


def finished_plots(
    view: str, plots: Sequence[Plot | Heatmap], design: Design, asked: FigureOptions
) -> tuple[Plot | Heatmap, ...]:
    """A view's plots with the design's [figures] applied, from general to special, then `asked`."""
    found = []
    for number, plot in enumerate(plots, 1):
        keys = (EVERY_PLOT, view if number == 1 else "", f"{view}-{number}", plot.name)
        chosen: dict[str, str] = {}
        for options in (*(design.figures[key] for key in keys if key in design.figures), asked):
            chosen |= options.given()
        plot = _with_options(plot, FigureOptions(**chosen))
        found.append(styled_plot(plot, design) if isinstance(plot, Plot) else plot)
    return tuple(found)


def styled_plot(plot: Plot, design: Design) -> Plot:
    """The plot as every screen shows it: with the rivals' colours, and no negative times."""
    if plot.y.unit == "s" and not plot.y_rules:  # differences have a rule at zero
        plot = replace(plot, series=tuple(map(_above_zero, plot.series)))
    return _with_rival_colours(plot, design)


def _above_zero(series: Series) -> Series:
    pairs = zip(series.y, series.low, strict=False)
    return replace(series, low=[0.0 if low < 0 < y else low for y, low in pairs])


def _with_rival_colours(plot: Plot, design: Design) -> Plot:
    """The plot with each rival in the colour of its place in the design, and a few as bars."""
    if not (factor := design.rivals or design.series):
        return plot
    if any(one.when and one.name in design.roles.rivals for one in design.factors):
        return plot  # rivals that share a level would share its colour
    levels = design.factor(factor).levels
    series = plot.series
    if plot.x.categories and {*plot.x.categories} <= {*map(label, levels)}:
        if _suits_bars(plot):
            series = tuple(replace(one, style="bars") for one in series)
        number = {label(level): place for place, level in enumerate(levels)}
        if len(series) == 1 and not series[0].name and len(plot.x.categories) <= _MOST_BARS:
            numbers = [number.get(name) for name in plot.x.categories]
            series = _by_category(series[0], numbers)
    number = {level_name(factor, level): place for place, level in enumerate(levels)}
    return replace(plot, series=tuple(_numbered(one, number) for one in series))


def _numbered(series: Series, numbers: Mapping[str, int]) -> Series:
    """A series such as "quick, n = 8" or "quick (lower bound)" keeps a marker of its own."""
    if (own := series.rival or series.name) in numbers:
        return replace(series, number=numbers[own])
    named = [part for part in re.split(r", | \(", series.name) if part in numbers]
    return replace(series, colour=numbers[named[0]]) if len(named) == 1 else series


def _suits_bars(plot: Plot) -> bool:
    """Whether it has one positive value for each of a few categories, and a zero to stand on."""
    places = [x for series in plot.series for x in series.x]
    return (
        len(set(places)) == len(places) <= _MOST_BARS
        and not (plot.y.log or plot.y_rules)
        and all(s.style == "points" and not any(y < 0 for y in s.y) for s in plot.series)
    )


def _by_category(series: Series, numbers: Sequence[int | None]) -> tuple[Series, ...]:
    if series.style not in ("points", "bars", "boxes") or len(series.x) > len(numbers):
        return (series,)
    return tuple(
        replace(
            series,
            x=[x],
            y=series.y[at : at + 1],
            low=series.low[at : at + 1],
            high=series.high[at : at + 1],
            quartiles=series.quartiles[at : at + 1],
            number=numbers[int(x)],
        )
        for at, x in enumerate(series.x)
    )


def _with_options(plot: Plot | Heatmap, options: FigureOptions) -> Plot | Heatmap:
    def axis(own: Axis, letter: str, name: str | None) -> Axis:
        own = own if name is None else replace(own, label=name)
        return (
            replace(own, log=letter in options.log) if options.log and not own.categories else own
        )

    title = plot.title if options.title is None else options.title
    return replace(
        plot,
        title=": ".join(filter(None, (plot.subset, title))),
        x=axis(plot.x, "x", options.x_label),
        y=axis(plot.y, "y", options.y_label),
        size=size_in_inches(options.size, option("size")) if options.size else plot.size,
    )
