"""The plots of a search: its progress, and where each parameter went."""

import numpy as np

from tuiexp.analysis.answer import Axis, Plot, Series
from tuiexp.analysis.views.tuning.run import TuningRun
from tuiexp.text import label

_GENERATION = Axis("generation")
_SMOOTHED = 5
_MOST_CHOICES = 12


def progress_plot(run: TuningRun) -> Plot:
    """Against the reference in the same round, since each generation has another instance."""
    indicator, progress = run.indicator, run.progress
    against = "the baseline" if run.space.baseline else "the starting configuration"
    x = [float(generation) for generation in range(1, len(progress) + 1)]
    reach = _SMOOTHED // 2
    windows = (progress[max(at - reach, 0) : at + reach + 1] for at in range(len(progress)))
    known = [window[np.isfinite(window)] for window in windows]
    smooth = [float(np.median(window)) if len(window) else np.nan for window in known]
    return Plot(
        f"{indicator.name}: each generation's median against {against}",
        _GENERATION,
        Axis("ratio") if run.ratios else Axis("difference", indicator.unit),
        (
            Series("generation", x, progress.tolist(), style="points"),
            Series(f"median of {_SMOOTHED}", x, smooth, style="curve"),
        ),
        y_rules=(float(run.ratios),),
    )


def parameter_plot(run: TuningRun, place: int) -> Plot:
    """The values that each generation drew of one parameter."""
    dimension = run.space.dimensions[place]
    present = (own[~np.isnan(own[:, place]), place] for own in run.positions)
    drawn = {generation: own for generation, own in enumerate(present, 1) if len(own)}
    x = list(map(float, drawn))
    if dimension.categorical:
        shares = [
            Series(
                label(one), x, [(own == dimension.position(one)).mean() for own in drawn.values()]
            )
            for one in dimension.choices
        ]
        shares.sort(key=lambda series: -sum(series.y))
        title = f"{dimension.name}: each choice's share of a generation"
        return Plot(title, _GENERATION, Axis("share"), tuple(shares[:_MOST_CHOICES]))
    low, middle, high = (
        [float(dimension.value(float(np.quantile(own, share)))) for own in drawn.values()]
        for share in (0.25, 0.5, 0.75)
    )
    title = f"{dimension.name}: each generation's median and quartiles"
    y = Axis(dimension.name, log=dimension.log)
    return Plot(title, _GENERATION, y, (Series("", x, middle, low, high),), spread="the quartiles")
