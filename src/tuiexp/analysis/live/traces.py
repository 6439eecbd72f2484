"""The live plot of traces: the median quality of the selected point and of its rivals."""

from dataclasses import replace

import numpy as np

from tuiexp.analysis.compute.best_so_far import Progress, higher_is_better, with_traces
from tuiexp.analysis.formatting.plots import MAX_SERIES
from tuiexp.analysis.formatting.trace_plots import quality_plot, traced_indicator
from tuiexp.analysis.live.plot_layout import PlotChoice, PlotLayout
from tuiexp.analysis.live.plots import FocusedPlot
from tuiexp.comparison.rows import Rows
from tuiexp.store.folder import Run
from tuiexp.store.traces import Traces


def trace_plot(
    run: Run, layout: PlotLayout, choice: PlotChoice, rows: Rows, traces: Traces
) -> FocusedPlot:
    """A curve for each level of the series or, without one, of the x axis's factor."""
    design, factor = run.design, layout.series or layout.x
    held = [*layout.held, *([layout.x] if layout.series and layout.x else [])]
    own = layout.levels(choice.point, held)
    curves: dict[str, list[int]] = {}
    for point in layout.order:
        if layout.levels(point, held) == own:
            name = layout.level_name(point, factor) if factor else ""
            curves.setdefault(name, []).append(point)
    page = next(at for at, points in enumerate(curves.values()) if choice.point in points)
    curves = dict(list(curves.items())[page - page % MAX_SERIES :][:MAX_SERIES])
    shown = np.concatenate(list(curves.values()))
    rows = with_traces(rows[np.isin(rows.point, shown)], traces[np.isin(traces.point, shown)])
    indicator = traced_indicator(design, run.indicators)
    whole = Progress(design, rows, higher_is_better(indicator, rows))
    progress = {name: whole[np.isin(rows.point, points)] for name, points in curves.items()}
    plot = quality_plot(design, indicator, progress, layout.describe(choice.point, held))
    x = plot.x if choice.log_x is None else replace(plot.x, log=choice.log_x)
    return FocusedPlot(replace(plot, x=x, y=replace(plot.y, log=bool(choice.log_y))))
