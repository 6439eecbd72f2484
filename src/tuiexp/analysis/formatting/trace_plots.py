"""The plot of traces' median quality, for the live screen and the anytime view."""

from collections.abc import Mapping

import numpy as np

from tuiexp.analysis.answer import Axis, Plot, Series
from tuiexp.analysis.compute.best_so_far import Progress
from tuiexp.design.indicator import Indicator, infer_indicator
from tuiexp.design.model import Design
from tuiexp.stats.estimate import Floats

MAX_TRACES = 2000
"""A curve rests on at most so many trials, evenly spaced among them all."""
_STEPS = 150
_EARLY, _MOST_OF_THE_GAIN = 0.1, 0.75
"""The x axis is logarithmic where so much of the gain comes in so early a part of it."""


def traced_indicator(design: Design, indicators: Mapping[str, Indicator]) -> Indicator:
    """The value that the design's traces hold, which need not be one of its indicators."""
    assert design.trace
    name = design.trace.y
    return indicators.get(name) or infer_indicator(name, design.units.get(name, ""))


def trace_axis(design: Design, *, log: bool = False) -> Axis:
    assert design.trace
    name = design.trace.x_name
    return Axis(name, design.trace.x_unit or design.units.get(name, ""), log)


def thinned(progress: Progress) -> Progress:
    return progress[:: -(-len(progress) // MAX_TRACES)]


def quality_plot(
    design: Design, indicator: Indicator, curves: Mapping[str, Progress], place: str = ""
) -> Plot:
    """Each curve's median best value so far, with a band from quartile to quartile."""
    series, early = [], []
    for name, progress in curves.items():
        if any(map(len, progress.traces)):
            x = _steps(shown := thinned(progress))
            median, low, high = shown.quartiles(x)
            series.append(
                Series(name, x.tolist(), median.tolist(), low.tolist(), high.tolist(), "band")
            )
            early.append(_gains_early(x, median))
    title = f"{indicator.name}: median best so far, and quartiles{f'; {place}' if place else ''}"
    x_axis, y_axis = trace_axis(design, log=any(early)), Axis(indicator.name, indicator.unit)
    return Plot(title, x_axis, y_axis, tuple(series), name="quality", spread="the quartiles")


def _steps(progress: Progress) -> Floats:
    """Places along x, dense enough on a plain axis and on a logarithmic one."""
    starts = np.concatenate([trace[:2, 0] for trace in progress.traces])
    end = progress.lengths.max()
    steps = np.linspace(starts.min(), end, _STEPS)
    if not (starts > 0).any():
        return np.unique(steps)
    return np.union1d(steps, np.geomspace(starts[starts > 0].min(), end, _STEPS))


def _gains_early(x: Floats, median: Floats) -> bool:
    x, median = x[np.isfinite(median)], median[np.isfinite(median)]
    if len(x) < 2 or x[0] < 0 or not (x > 0).any() or x[x > 0][0] > _EARLY**2 * x[-1]:
        return False
    early, whole = abs(np.interp(_EARLY * x[-1], x, median) - median[0]), np.ptp(median)
    return bool(early > _MOST_OF_THE_GAIN * whole)
