"""Everything the live screen shows for one reading of the folder and one choice of the user's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

from tuiexp.analysis.answer import Table
from tuiexp.analysis.live.differences import UNFINISHED, Differences
from tuiexp.analysis.live.headline import Headline, headline_of
from tuiexp.analysis.live.plot_layout import PlotChoice, PlotLayout
from tuiexp.analysis.live.plots import FocusedPlot, means_plot, variances_plot
from tuiexp.analysis.live.tables import indicators_table, summary_table
from tuiexp.analysis.live.verdict import has_contest
from tuiexp.design.model import PointPlan
from tuiexp.design.rivals import rival_pairs
from tuiexp.stats.verdicts import SEQUENCE_FROM
from tuiexp.store.folder import DIFFERENCES, SUMMARY, TRIALS, Run
from tuiexp.store.rows import Rows
from tuiexp.store.snapshot import PLAIN_MEAN, Snapshot, read_snapshot
from tuiexp.store.state import State

KINDS = ("means", "differences", "variances", "trials", "convergence")
SCANNED = ("trials", "convergence")
"""The kinds of plot that read trials.csv."""
RowPoints = tuple[int, int | None]
"""A row's point and, among differences, its rival."""


@dataclass(frozen=True, eq=False)
class RunReading:
    state: State
    snapshot: Snapshot
    stamp: tuple[object, ...]


@dataclass(frozen=True)
class LivePage:
    layout: PlotLayout
    table: Table
    selections: Sequence[RowPoints]
    remarks: Headline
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
        self._remarks = lru_cache(1)(self._new_remarks)
        self._differences = lru_cache(1)(self._new_differences)
        self._scanned: tuple[object, Rows] | None = None

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        design = self.run.design
        contest = has_contest(design)
        if contest and design.points != PointPlan():  # no two points may differ in the rivals alone
            contest = bool(rival_pairs(design, self.run.points, design.rivals or ""))
        return tuple(kind for kind in KINDS if kind != "differences" or contest)

    def stamp(self, state: State) -> tuple[object, ...]:
        """It changes whenever another reading would differ."""
        found: list[object] = [state.live, state.fixed_size]
        for name in (SUMMARY, DIFFERENCES) if state.live else (SUMMARY, DIFFERENCES, TRIALS):
            try:
                status = (self.run.path / name).stat()
            except OSError:
                continue
            found.append((status.st_mtime_ns, status.st_size))
        return tuple(found)

    def read(self) -> RunReading:
        state = self.run.state()
        stamp = self.stamp(state)
        return RunReading(state, read_snapshot(self.run), stamp)

    def layout(self, choice: PlotChoice) -> PlotLayout:
        """Differences are between the rivals, so some other factor goes along x."""
        design = self.run.design
        if choice.kind != "differences":
            return self._layout(choice.x, choice.series)
        varied = [factor.name for factor in design.factors if len(factor.levels) > 1]
        free = (name for name in (choice.x, choice.series, *varied) if name in varied)
        return self._layout(next((n for n in free if n != design.rivals), None), design.rivals)

    def page(self, reading: RunReading, choice: PlotChoice) -> LivePage:
        run, name, layout = self.run, choice.indicator, self.layout(choice)
        summaries = reading.snapshot.summaries[name]
        said = self._remarks(reading, name)
        if len(run.points) == 1 < len(run.indicators) and summaries:
            table = indicators_table(layout, run.indicators, reading.snapshot.summaries)
            return LivePage(layout, table, [(0, None)] * len(table.rows), said, [*run.indicators])
        if choice.kind != "differences":
            table = summary_table(layout, run.indicators[name], summaries)
            return LivePage(layout, table, [(p, None) for p in layout.order if summaries], said)
        differences = self._differences(reading, layout, name)
        if any(summary.failed or summary.timeouts for summary in summaries):
            said = replace(said, cautions=(UNFINISHED, *said.cautions))
        return LivePage(layout, differences.table(), [(d.a, d.b) for d in differences.listed], said)

    def plot(
        self, reading: RunReading, choice: PlotChoice, wanted: Callable[[], bool]
    ) -> FocusedPlot | None:
        """None if it stops being `wanted` while trials are read."""
        name, layout = choice.indicator, self.layout(choice)
        if choice.kind in SCANNED:
            return self._scanned_plot(reading, choice, wanted)
        if choice.kind == "differences":
            return self._differences(reading, layout, name).plot(choice)
        describe = means_plot if choice.kind == "means" else variances_plot
        return describe(layout, choice, self.run.indicators[name], reading.snapshot.summaries[name])

    def _new_remarks(self, reading: RunReading, name: str) -> Headline:
        return headline_of(self.run, reading.snapshot, reading.state, name)

    def _new_differences(self, reading: RunReading, layout: PlotLayout, name: str) -> Differences:
        summaries, found = reading.snapshot.summaries[name], reading.snapshot.differences[name]
        title = self._interval_name(reading)
        return Differences(layout, self.run.indicators[name], summaries, found, title)

    def _interval_name(self, reading: RunReading) -> str:
        design = self.run.design
        level = f"{100 * (1 - design.outputs.alpha):g}%"
        if reading.state.fixed_size:
            return f"{level} CI"
        counts = (d.trials for d in reading.snapshot.differences[design.indicators[0]])
        started = max(counts, default=0) >= SEQUENCE_FROM * design.variance.block
        return f"{level} sequence" if started else "95% CI"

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
        summaries = reading.snapshot.summaries[choice.indicator]
        mean_is = summaries[choice.point].mean_is if summaries else PLAIN_MEAN
        return trials.convergence_plot(run, choice, rows, mean_is)
