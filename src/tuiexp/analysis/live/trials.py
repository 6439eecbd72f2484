"""The live plots that need trials.csv: a sample of raw trials, and one point's mean over time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tuiexp.analysis.answer import Axis, Plot, Series
from tuiexp.analysis.live.plot_layout import PlotChoice, PlotLayout
from tuiexp.analysis.live.plots import FocusedPlot, y_axis
from tuiexp.comparison.accumulators import MeanAccumulator, present
from tuiexp.comparison.estimates import PLAIN_MEAN
from tuiexp.comparison.rows import Rows, joined, no_rows
from tuiexp.comparison.variance_reduction import block_variables
from tuiexp.design.model import Design
from tuiexp.design.points import describe_point
from tuiexp.design.status import OK, TIMEOUT
from tuiexp.stats.estimate import Estimate, Floats
from tuiexp.store.folder import Run
from tuiexp.store.trial_reader import NotOriginalFile, TrialReader
from tuiexp.store.trials import read_rows

_PLOTTED, _MOST_READ = 1500, 20_000
_STEPS = 120
_SETTLED = 5
"""Intervals of fewer observations are so wide that they would flatten the rest of the plot."""


def sample_trials(run: Run, share: float) -> Rows:
    """Enough rows for a plot that shows this share of the points."""
    most = min(int(_PLOTTED / share), _MOST_READ)
    try:
        rows = TrialReader(run).sample(most)
    except NotOriginalFile:
        rows = read_rows(run)
        rows = rows[np.random.default_rng(0).permutation(len(rows))[:most]]
    return rows[rows.point < len(run.points)]  # the runner may have added points since


def trials_plot(
    run: Run, layout: PlotLayout, choice: PlotChoice, rows: Rows, total: int
) -> FocusedPlot:
    indicator = run.indicators[choice.indicator]
    values = rows.columns[indicator.name]
    positions = np.full(len(layout.points), np.nan)
    series = []
    for name, points in layout.curves(choice.point).items():
        positions[points] = [layout.position(point) for point in points]
        own = np.isin(rows.point, points) & (rows.status == OK)
        x, y = positions[rows.point[own]].tolist(), values[own].tolist()
        series.append(Series(name, x, y, style="points"))
    cut = rows.status == TIMEOUT
    x, y = positions[rows.point[cut]].tolist(), values[cut].tolist()
    series.append(Series("timeouts", x, y, style="points"))
    what = "every trial" if len(rows) >= total else "a sample of the trials"
    if run.design.variance.importance:
        what += ", unweighted"
    along = layout.axis(choice.log_x)
    shown = [value for one in series[:-1] for value in one.y]
    up = y_axis(indicator.name, indicator.unit, along, choice.log_y, shown)
    title = f"{indicator.name}: {what}{layout.caption(choice.point)}"
    return FocusedPlot(Plot(title, along, up, tuple(series)))


def point_trials(run: Run, point: int, wanted: Callable[[], bool]) -> Rows | None:
    """One point's rows in the order of their numbers; None if no longer `wanted` on the way."""
    try:
        reader, parts = TrialReader(run), []
        for chunk in reader.chunks():
            if not wanted():
                return None
            parts.append(chunk[chunk.point == point])
        rows = joined(parts or [no_rows(reader.columns)])
    except NotOriginalFile:
        rows = read_rows(run)
        rows = rows[rows.point == point]
    return rows[np.argsort(rows.trial, kind="stable")]


def running_means(
    design: Design, rounds: NDArray[np.int64], variables: Sequence[Floats]
) -> list[Estimate]:
    """The estimates from the first t observations, for t spaced evenly on a log axis."""
    first = _SETTLED if len(rounds) >= 2 * _SETTLED else 1
    counts = np.unique(np.geomspace(first, len(rounds), _STEPS).round().astype(np.intp))
    accumulator, found = MeanAccumulator(design, 1, len(variables)), []
    for start, end in pairwise([0, *counts.tolist()]):
        tables = [values[None, start:end] for values in variables]
        accumulator.add(np.zeros(1, np.intp), tables, present(tables), rounds[start:end])
        found.append(accumulator.estimate()[0])
    return [replace(estimate, proportion=found[-1].proportion) for estimate in found]


def convergence_plot(
    run: Run, choice: PlotChoice, rows: Rows, mean_is: str = PLAIN_MEAN
) -> FocusedPlot:
    design, indicator = run.design, run.indicators[choice.indicator]
    rounds, variables = block_variables(design, rows, indicator.name)
    series: tuple[Series, ...] = ()
    if len(rounds):
        found = running_means(design, rounds, variables)
        trials = [float(estimate.count * design.variance.block) for estimate in found]
        low, high = np.array([estimate.interval() for estimate in found]).T.tolist()
        series = (
            Series(mean_is, trials, [float(estimate.mean) for estimate in found], style="curve"),
            Series("", trials, low, style="curve"),
            Series("", trials, high, style="curve"),
        )
    x = Axis("trials", log=len(rows) > 200 if choice.log_x is None else choice.log_x)
    y = Axis(indicator.name, indicator.unit, bool(choice.log_y))
    where = f" at {describe_point(design, run.points[choice.point])}" if design.factors else ""
    return FocusedPlot(Plot(f"{indicator.name}{where}: mean and 95% CI so far", x, y, series))
