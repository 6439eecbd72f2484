"""Showing an answer: its plots and tables, and the keys that step through them."""

import math
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from tuiexp.analysis.answer import Answer, Heatmap, Plot, Table
from tuiexp.text import printable
from tuiexp.tui.widgets.lines import QuietText, titled_rule
from tuiexp.tui.widgets.plot import PlotRequest, PlotView
from tuiexp.tui.widgets.screen import PlotScreen

SIDE_WIDTH = 42
_TALL = 44
"""From this many lines, the next plot is shown as well."""


class AnswerScreen(PlotScreen):
    """The part of the Analysis screen that shows an answer's plots and tables."""

    DEFAULT_CSS = f"""
    AnswerScreen #sentence {{ height: auto; padding: 0 1; }}
    AnswerScreen #aside {{ width: {SIDE_WIDTH}; }}
    AnswerScreen.-blank #lower, AnswerScreen.-blank #rule {{ display: none; }}
    AnswerScreen.-blank #plots {{ display: block; }}
    """

    def __init__(self) -> None:
        super().__init__()
        self.answer: Answer | None = None
        self.tabs, self.sentence = QuietText(), QuietText("sentence")
        self._rule, self._below = QuietText("rule"), PlotView()
        self._plot = self._table = 0
        self._centre, self._log_toggled = 0.5, set[str]()

    def body(self) -> ComposeResult:
        yield self.tabs
        plots = Vertical(self.plot_view, self._below, id="plots")
        lower = Horizontal(self.table_view, id="lower")
        yield Horizontal(Vertical(self.sentence, plots, self._rule, lower), self.aside)
        yield self.remarks

    def show_answer(self, answer: Answer) -> None:
        self.answer, self._plot, self._table = answer, 0, 0
        self._arrange()
        self.action_next_plot(0)

    def describe_places(self, width: int) -> None:
        """Say which plot and table are shown, and show a second plot if there is room."""
        plots, tables = len(self.answer.plots) if self.answer else 0, len(self._tables)
        counts = (("plot", self._plot, plots), ("table", self._table, tables))
        places = [f"{noun} {index + 1}/{count}" for noun, index, count in counts if count > 1]
        aside = ", ".join(filter(None, (*places, self.table_view.place)))
        self._rule.show(titled_rule(self.table_view.table.title, aside, width))
        self._below.display = (
            plots > 1 and self.size.height >= _TALL and not self.has_class("-plot")
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        plots = self.answer.plots if self.answer else ()
        return {
            "next_plot": len(plots) > 1,
            "next_table": len(self._tables) > 1,
            "export": bool(self.answer),
            "expand": bool(self.answer),
            "copy": bool(self.answer),
            "zoom": bool(plots) and (parameters != (-1,) or self.zoom > 1),
            "pan": self.zoom > 1,
            "log": bool(plots),
        }.get(action, True)

    def on_table_view_moved(self) -> None:
        self.describe()
        if self._focus(self.plot_view.plot):
            self.call_after_refresh(self.replot)

    def _focus(self, plot: Plot | Heatmap | None) -> tuple[float, float] | None:
        """The selected row's category, which a plot that has room for only some keeps in sight."""
        rows = self.table_view.table.rows
        if not (isinstance(plot, Plot) and plot.x.categories and rows and self.zoom == 1):
            return None
        words = {cell for cell in rows[self.table_view.cursor].values() if isinstance(cell, str)}
        named = {at for at, name in enumerate(plot.x.categories) if name in words}
        drawn = named & {x for series in plot.series for x in series.x}
        return (max(drawn), math.nan) if drawn else None

    def show_message(self, words: str) -> None:
        self.answer = None
        self.plot_view.say(words)
        self._arrange()

    def _arrange(self) -> None:
        self.set_class(bool(self.answer and not self.answer.plots), "-plotless")
        self.set_class(not self.answer, "-blank")
        self.table_view.show(self._tables[self._table] if self.answer else Table((), (), ()))
        self.refresh_bindings()
        self.table_view.focus()
        self.describe()

    @property
    def _tables(self) -> tuple[Table, ...]:
        return (self.answer.table, *self.answer.more_tables) if self.answer else ()

    def replot(self) -> None:
        if not (self.answer and self.answer.plots):
            self.plot_view.say("")
            return
        self._below.show(
            partial(PlotRequest, self.answer.plots[(self._plot + 1) % len(self.answer.plots)])
        )
        plot = self.answer.plots[self._plot]
        for name in self._log_toggled if isinstance(plot, Plot) else ():
            axis = getattr(plot, name)
            plot = replace(plot, **{name: replace(axis, log=not axis.log)})
        self.plot_view.show(partial(PlotRequest, plot, self.zoom, self._centre, self._focus(plot)))

    def action_next_plot(self, step: int) -> None:
        if self.answer and self.answer.plots:
            self._plot = (self._plot + step) % len(self.answer.plots)
        self.zoom, self._centre, self._log_toggled = 1, 0.5, set()
        self.replot()
        self.describe()

    def action_next_table(self) -> None:
        self._table = (self._table + 1) % len(self._tables)
        self._arrange()

    def action_log(self, axis: str) -> None:
        plot = self.plot_view.plot
        if isinstance(plot, Plot) and not getattr(plot, axis).categories:
            self._log_toggled ^= {axis}
            self.replot()
        else:
            self.say("This axis can't be logarithmic.")

    def action_pan(self, direction: int) -> None:
        half = 0.5 / self.zoom
        self._centre = min(max(self._centre + direction * half / 2, half), 1 - half)
        self.replot()

    def action_copy(self) -> None:
        if self.answer:
            self.app.copy_to_clipboard(printable(self.answer.sentence))
            self.say("Sent the sentence to the terminal's clipboard")
