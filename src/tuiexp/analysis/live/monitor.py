"""Everything the live screen shows for one reading of the folder and one choice of the user's."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

from tuiexp.analysis.answer import Plot, Table
from tuiexp.analysis.formatting.verdicts import verdict_notes
from tuiexp.analysis.live.differences import Differences
from tuiexp.analysis.live.headline import Headline, headline_of
from tuiexp.analysis.live.plot_layout import PlotChoice, PlotLayout
from tuiexp.analysis.live.plots import FocusedPlot, means_plot, variances_plot
from tuiexp.analysis.live.reading import RunReading
from tuiexp.analysis.live.tables import indicators_table, summary_table
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import PLAIN_MEAN
from tuiexp.comparison.rivals import rivals_of
from tuiexp.store.folder import SUMMARY, TRIALS, Run
from tuiexp.store.rows import Rows
from tuiexp.store.running_stats import numeric_names
from tuiexp.store.state import State

KINDS = ("means", "differences", "variances", "trials", "convergence")
SCANNED = ("trials", "convergence")
"""The kinds of plot that read trials.csv."""
_STARRED = "A difference marked * rests on limits, or leaves trials out."
RowPoints = tuple[int, int | None]
"""A row's point and, among differences, its rival."""


@dataclass(frozen=True)
class LivePage:
    """The table and the words of the live screen."""

    layout: PlotLayout
    table: Table
    selections: Sequence[RowPoints]
    headline: Headline
    indicators: Sequence[str] = ()
    """Those of the rows, where a lone point has a row for each."""

    def row_for(self, choice: PlotChoice) -> int:
        """The row of the chosen point, or else of a comparison that it is part of."""
        if self.indicators:
            return self.indicators.index(choice.indicator)
        try:
            return self.selections.index((choice.point, choice.rival))
        except ValueError:
            return next((i for i, pair in enumerate(self.selections) if choice.point in pair), 0)

    def next_held(self, row: int, step: int) -> int:
        """The same place in the next or previous plot, where some held factor has another level."""
        starts, previous = [], None
        for at, (point, _) in enumerate(self.selections):
            if (held := self.layout.levels(point, self.layout.held)) != previous:
                starts.append(at)
            previous = held
        here = sum(start <= row for start in starts) - 1
        there = (here + step) % len(starts)
        return min(
            starts[there] + row - starts[here], [*starts, len(self.selections)][there + 1] - 1
        )


class RunMonitor:
    """A run as it is watched. Its methods may be slow, and can be called from any thread."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._layout = cache(lambda x, series: PlotLayout(run, x, series))
        self._rivals = cache(partial(rivals_of, run.design, run.points))
        self._headline = lru_cache(1)(headline_of)
        self._differences = lru_cache(1)(Differences)
        self._scanned: tuple[object, Rows] | None = None

    def kinds(self, choice: PlotChoice) -> tuple[str, ...]:
        """The kinds of plot on offer. Differences need two points that are rivals."""
        return tuple(kind for kind in KINDS if kind != "differences" or self._rivals(choice.rivals))

    def stamp(self, state: State) -> tuple[object, ...]:
        """A value that changes whenever another reading would differ."""
        found: list[object] = [state.live, state.fixed_size]
        for name in (SUMMARY,) if state.live else (SUMMARY, TRIALS):
            with suppress(OSError):
                status = (self.run.path / name).stat()
                found.append((status.st_mtime_ns, status.st_size))
        return tuple(found)

    def read(self) -> tuple[RunReading, object]:
        """A fresh reading, and its stamp."""
        state = self.run.state()
        stamp = self.stamp(state)
        reading = RunReading(self.run, state)
        reading.summaries(self.run.design.indicators[0])
        return reading, stamp

    def layout(self, choice: PlotChoice) -> PlotLayout:
        """Differences are between the rivals, so some other factor goes along x."""
        if choice.kind != "differences" or not (rivals := self._rivals(choice.rivals)):
            return self._layout(choice.x, choice.series)
        varied = [factor.name for factor in self.run.design.varied if factor.name in rivals.others]
        free = (name for name in (choice.x, choice.series, *varied) if name in varied)
        return self._layout(next(free, None), rivals.factor)

    def page(self, reading: RunReading, choice: PlotChoice) -> LivePage:
        run, name, layout = self.run, choice.indicator, self.layout(choice)
        if text := reading.text_summary(name):
            headline = Headline(text.sentence, f"{text.method}.", (), undecided=False)
            return LivePage(
                layout, text.table, [(choice.point, None)] * len(text.table.rows), headline
            )
        headline = self._headline(reading, name, self._rivals(choice.rivals))
        if len(run.points) == 1 < len(run.indicators) and reading.has_trials:
            table = indicators_table(layout, reading)
            rows: list[RowPoints] = [(0, None)] * len(table.rows)
            return LivePage(layout, table, rows, headline, numeric_names(run.indicators))
        if comparison := self._shown_comparison(reading, choice):
            differences = self._differences(layout, comparison)
            notes = [*([] if comparison.complete.all() else [_STARRED]), *verdict_notes(comparison)]
            headline = replace(headline, cautions=(*notes, *headline.cautions))
            return LivePage(layout, differences.table(), differences.rows, headline)
        rows = [(point, None) for point in layout.order if reading.has_trials]
        return LivePage(layout, summary_table(layout, reading, name), rows, headline)

    def plot(
        self, reading: RunReading, choice: PlotChoice, wanted: Callable[[], bool]
    ) -> FocusedPlot | None:
        """None if it stops being `wanted` while trials are read."""
        name, layout = choice.indicator, self.layout(choice)
        if (text := reading.text_summary(name)) and isinstance(text.plots[0], Plot):
            return FocusedPlot(text.plots[0])
        if choice.kind in SCANNED:
            return self._scanned_plot(reading, choice, wanted)
        if comparison := self._shown_comparison(reading, choice):
            return self._differences(layout, comparison).plot(choice)
        describe = variances_plot if choice.kind == "variances" else means_plot
        return describe(layout, choice, self.run.indicators[name], reading.summaries(name))

    def _shown_comparison(self, reading: RunReading, choice: PlotChoice) -> Comparison | None:
        rivals = self._rivals(choice.rivals) if choice.kind == "differences" else None
        return reading.comparison(choice.indicator, rivals) if rivals else None

    def _scanned_plot(
        self, reading: RunReading, choice: PlotChoice, wanted: Callable[[], bool]
    ) -> FocusedPlot | None:
        from tuiexp.analysis.live import trials  # polars is slow to load

        run, layout = self.run, self.layout(choice)
        share = sum(map(len, layout.curves(choice.point).values())) / len(run.points)
        key = reading, choice.kind, share if choice.kind == "trials" else choice.point
        if (scanned := self._scanned) and scanned[0] == key:
            rows = scanned[1]
        elif choice.kind == "trials":
            rows = trials.sample_trials(run, share)
        elif (found := trials.point_trials(run, choice.point, wanted)) is not None:
            rows = found
        else:
            return None
        self._scanned = key, rows
        if choice.kind == "trials":
            return trials.trials_plot(run, layout, choice, rows, reading.state.done)
        summaries = reading.summaries(choice.indicator)
        mean_is = summaries[choice.point].mean_is if summaries else PLAIN_MEAN
        return trials.convergence_plot(run, choice, rows, mean_is)
