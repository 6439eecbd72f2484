"""Everything the live screen shows for one reading of the folder and one choice of the user's."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from tuiexp.analysis.answer import Axis, Plot, Table
from tuiexp.analysis.formatting.appearance import styled_plot
from tuiexp.analysis.formatting.values import STARRED
from tuiexp.analysis.formatting.verdicts import verdict_notes
from tuiexp.analysis.formatting.winner_map import winner_maps
from tuiexp.analysis.live.differences import Differences
from tuiexp.analysis.live.headline import Headline, headline_of
from tuiexp.analysis.live.plot_layout import PlotChoice, PlotLayout
from tuiexp.analysis.live.plots import FocusedPlot, means_plot, variances_plot
from tuiexp.analysis.live.reading import RunReading
from tuiexp.analysis.live.tables import indicators_table, listed_points, summary_table
from tuiexp.comparison.engine import Comparison
from tuiexp.comparison.estimates import PLAIN_MEAN
from tuiexp.comparison.rivals import Rivals, rivals_of
from tuiexp.comparison.rows import Rows
from tuiexp.comparison.running_stats import numeric_names
from tuiexp.comparison.settings import telling_factors
from tuiexp.design.model import Attribute, Design
from tuiexp.design.strategy import strategy_of
from tuiexp.files import file_stamp
from tuiexp.store.folder import SUMMARY, TRIALS, Run
from tuiexp.store.state import State

if TYPE_CHECKING:
    from tuiexp.store.traces import TraceReader

KINDS = ("trace", "means", "map", "differences", "variances", "trials", "convergence")
SCANNED = ("trace", "trials", "convergence")
"""The kinds of plot that read trials.csv."""
_SEARCH_KINDS = ("progress", "parameters")
_REMEMBERED = 16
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
        """As of the last reading. Each reading has its own, since a run may add points."""
        self.shows_points = strategy_of(run.design).repeats_points
        """Otherwise it shows the progress of a search, from the strategy's own view."""
        self._layouts = lru_cache(_REMEMBERED)(PlotLayout)
        self._reported: dict[str, Attribute] = {}
        self._rivals = lru_cache(_REMEMBERED)(_rivals_of)
        self._headline = lru_cache(1)(headline_of)
        self._differences = lru_cache(1)(Differences)
        self._scanned: tuple[object, Rows] | None = None
        self._trace_reader: TraceReader | None = None
        self._reading_traces = threading.Lock()

    @property
    def design(self) -> Design:
        """The run's design, with the attributes that its trials have reported so far."""
        return replace(self.run.design, attributes={**self.run.design.attributes, **self._reported})

    def _layout(self, run: Run, x: str | None, series: str | None) -> PlotLayout:
        if x in self._reported or series in self._reported:
            return PlotLayout(run, x, series, self.design.attributes)
        return self._layouts(run, x, series)

    def kinds(self, choice: PlotChoice) -> tuple[str, ...]:
        """The kinds of plot on offer. Differences need two points that are rivals."""
        if not self.shows_points:
            return _SEARCH_KINDS
        rivals = self._rivals(self.run, choice.rivals)
        mapped = rivals and len(telling_factors(rivals)) > 1
        needs = {"map": mapped, "differences": rivals, "trace": self.run.design.trace}
        return tuple(kind for kind in KINDS if needs.get(kind, True))

    def stamp(self, state: State) -> tuple[object, ...]:
        """A value that changes whenever another reading would differ."""
        names = (SUMMARY,) if state.live else (SUMMARY, TRIALS)
        return state.live, state.fixed_size, *(file_stamp(self.run.path / name) for name in names)

    def read(self) -> tuple[RunReading, object]:
        """A fresh reading, and its stamp."""
        state = self.run.state()
        stamp = self.stamp(state)
        reading = RunReading(self.run, state)
        reading.summaries(self.run.design.indicators[0])
        self.run, self._reported = reading.run, self._reported | reading.reported_attributes
        return reading, stamp

    def layout(self, run: Run, choice: PlotChoice) -> PlotLayout:
        """Differences are between the rivals, so some other factor goes along x."""
        if choice.kind != "differences" or not (rivals := self._rivals(run, choice.rivals)):
            return self._layout(run, choice.x, choice.series)
        varied = [*rivals.varied_others]
        varied += [n for n, one in self.design.attributes.items() if one.factor in varied]
        free = (name for name in (choice.x, choice.series, *varied) if name in varied)
        return self._layout(run, next(free, None), rivals.factor)

    def page(self, reading: RunReading, choice: PlotChoice) -> LivePage:
        run, name, layout = reading.run, choice.indicator, self.layout(reading.run, choice)
        if not self.shows_points:
            return _search_page(reading, layout)
        if text := reading.text_summary(name):
            headline = Headline(text.sentence, f"{text.method}.", (), undecided=False)
            return LivePage(
                layout, text.table, [(choice.point, None)] * len(text.table.rows), headline
            )
        rivals = self._rivals(run, choice.rivals)
        headline = self._headline(reading, name, rivals)
        if len(run.points) == 1 < len(run.indicators) and reading.has_trials:
            table = indicators_table(layout, reading)
            rows: list[RowPoints] = [(0, None)] * len(table.rows)
            return LivePage(layout, table, rows, headline, numeric_names(run.indicators))
        if comparison := self._shown_comparison(reading, choice):
            differences = self._differences(layout, comparison)
            notes = [*([] if comparison.complete.all() else [STARRED]), *verdict_notes(comparison)]
            headline = replace(headline, cautions=(*notes, *headline.cautions))
            return LivePage(layout, differences.table(), differences.rows, headline)
        rows = [(point, None) for point in listed_points(layout, reading, name)]
        table = summary_table(layout, reading, name, rivals)
        return LivePage(layout, table, rows, headline)

    def plot(
        self, reading: RunReading, choice: PlotChoice, wanted: Callable[[], bool]
    ) -> FocusedPlot | None:
        """None if it stops being `wanted` while trials are read."""
        found = self._plot(reading, choice, wanted)
        return found and replace(found, plot=styled_plot(found.plot, reading.run.design))

    def _plot(
        self, reading: RunReading, choice: PlotChoice, wanted: Callable[[], bool]
    ) -> FocusedPlot | None:
        name, layout = choice.indicator, self.layout(reading.run, choice)
        if not self.shows_points:
            return _search_plot(reading, choice)
        if choice.kind == "trace":
            return self._trace_plot(reading, layout, choice)
        if (text := reading.text_summary(name)) and isinstance(text.plots[0], Plot):
            return FocusedPlot(text.plots[0])
        if choice.kind == "map" and (rivals := self._rivals(reading.run, choice.rivals)):
            comparison = reading.comparison(name, rivals)
            if maps := comparison and winner_maps(comparison, choice.point):
                return FocusedPlot(maps[0])
        if choice.kind in SCANNED:
            return self._scanned_plot(reading, choice, wanted)
        if comparison := self._shown_comparison(reading, choice):
            return self._differences(layout, comparison).plot(choice)
        describe = variances_plot if choice.kind == "variances" else means_plot
        return describe(layout, choice, reading.run.indicators[name], reading.summaries(name))

    def _shown_comparison(self, reading: RunReading, choice: PlotChoice) -> Comparison | None:
        rivals = self._rivals(reading.run, choice.rivals) if choice.kind == "differences" else None
        return reading.comparison(choice.indicator, rivals) if rivals else None

    def _trace_plot(
        self, reading: RunReading, layout: PlotLayout, choice: PlotChoice
    ) -> FocusedPlot:
        from tuiexp.analysis.live.traces import trace_plot  # polars is slow to load
        from tuiexp.store.traces import TraceReader

        rows = reading.trials.rows  # first, since a trial's trace is written before its row
        with self._reading_traces:
            self._trace_reader = self._trace_reader or TraceReader(reading.run)
            traces = self._trace_reader.read()
        return trace_plot(reading.run, layout, choice, rows, traces)

    def _scanned_plot(
        self, reading: RunReading, choice: PlotChoice, wanted: Callable[[], bool]
    ) -> FocusedPlot | None:
        from tuiexp.analysis.live import trials  # polars is slow to load

        run, layout = reading.run, self.layout(reading.run, choice)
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


def _rivals_of(run: Run, factor: str | None) -> Rivals | None:
    return rivals_of(run.design, run.points, factor)


def _search_page(reading: RunReading, layout: PlotLayout) -> LivePage:
    """A row for each parameter, whose place among them stands in for a point."""
    if not (answer := reading.own_answer):
        sentence = "" if reading.state.live else "No trial has finished."
        return LivePage(layout, Table((), [], ()), [], Headline(sentence, "", (), undecided=False))
    (table,) = answer.more_tables
    headline = Headline(answer.sentence, f"{answer.method}.", answer.notes, undecided=False)
    return LivePage(layout, table, [(row, None) for row in range(len(table.rows))], headline)


def _search_plot(reading: RunReading, choice: PlotChoice) -> FocusedPlot:
    plots = reading.own_answer.plots if reading.own_answer else ()
    drawn = [plot for plot in plots if isinstance(plot, Plot)]
    if not drawn:
        return FocusedPlot(Plot(choice.indicator, Axis("generation"), Axis(""), ()))
    return FocusedPlot(drawn[0 if choice.kind == "progress" else choice.point + 1])
