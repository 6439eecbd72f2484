"""Showing an answer: its plots and tables, and the keys that step through them."""

import math
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from tuiexp.analysis.answer import Answer, Heatmap, Plot, Table
from tuiexp.text import label, printable
from tuiexp.tui.screen import ScreenPart
from tuiexp.tui.widgets.paragraphs import QuietText, titled_rule
from tuiexp.tui.widgets.plot import PlotRequest, PlotView
from tuiexp.tui.widgets.plot_screen import PlotScreen

_TALL = 44
"""From this many lines, the next plot is shown as well."""


class AnswerPanels(ScreenPart[PlotScreen]):
    """The plots and tables of the answer on show."""

    def __init__(self, screen: PlotScreen) -> None:
        super().__init__(screen)
        self.answer: Answer | None = None
        self.plot_view, self.table_view = screen.plot_view, screen.table_view
        self._rule, self._below = QuietText("rule"), PlotView()
        self._plot = self._table = 0
        self._centre, self._log_toggled = 0.5, set[str]()

    def widgets(self) -> ComposeResult:
        yield Vertical(self.plot_view, self._below, id="plots")
        yield self._rule
        yield Horizontal(self.table_view, id="lower")

    def show_answer(self, answer: Answer) -> None:
        self.answer, self._plot, self._table = answer, 0, 0
        self._arrange()
        self.action_next_plot(0)

    @property
    def numbers_shown(self) -> tuple[int, int]:
        """The numbers, from 1, of the plot and the table on show."""
        return self._plot + 1, self._table + 1

    def show_position(self, width: int) -> None:
        """Say which plot and table are shown, and show a second plot if there is room."""
        plots, tables = len(self.answer.plots) if self.answer else 0, len(self._tables)
        counts = (("plot", self._plot, plots), ("table", self._table, tables))
        shown = [f"{noun} {index + 1}/{count}" for noun, index, count in counts if count > 1]
        aside = ", ".join(filter(None, (*shown, self.table_view.place)))
        self._rule.show(titled_rule(self.table_view.table.title, aside, width))
        self._below.display = (
            plots > 1 and self.screen.size.height >= _TALL and not self.screen.has_class("-plot")
        )

    def allowed(self) -> dict[str, bool]:
        plots = self.answer.plots if self.answer else ()
        return {
            **dict.fromkeys(("export", "expand", "copy", "notes"), bool(self.answer)),
            "next_plot": len(plots) > 1,
            "next_table": len(self._tables) > 1,
            "zoom": bool(plots),
            "pan": self.screen.zoom > 1,
            "log": bool(plots),
        }

    def follow_cursor(self) -> None:
        if self._focus(self.plot_view.plot) or self._panel(self.plot_view.plot):
            self.screen.call_after_refresh(self.replot)

    def _focus(self, plot: Plot | Heatmap | None) -> tuple[float, float] | None:
        """The selected row's category, which a plot that has room for only some keeps in sight."""
        rows = self.table_view.table.rows
        if not (isinstance(plot, Plot) and plot.x.categories and rows and self.screen.zoom == 1):
            return None
        words = {cell for cell in rows[self.table_view.cursor].values() if isinstance(cell, str)}
        named = {at for at, name in enumerate(plot.x.categories) if name in words}
        drawn = named & {x for series in plot.series for x in series.x}
        return (max(drawn), math.nan) if drawn else None

    def _panel(self, plot: Plot | Heatmap | None) -> str:
        """The selected row's panel, which a plot that has room for only some keeps in sight."""
        rows = self.table_view.table.rows
        if not (isinstance(plot, Plot) and rows):
            return ""
        cells = rows[self.table_view.cursor].items()
        levels = {f"{name.removeprefix('factor_')} = {label(value)}" for name, value in cells}
        return next((s.panel for s in plot.series if levels >= {*s.panel.split(", ")}), "")

    def show_message(self, words: str) -> None:
        self.answer = None
        self.plot_view.say(words)
        self._arrange()

    def _arrange(self) -> None:
        self.screen.set_class(bool(self.answer and not self.answer.plots), "-plotless")
        self.screen.set_class(not self.answer, "-blank")
        self.table_view.show(self._tables[self._table] if self.answer else Table((), (), ()))
        self.screen.refresh_bindings()
        self.table_view.focus()
        self.screen.describe()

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
        self.plot_view.show(
            partial(
                PlotRequest,
                plot,
                self.screen.zoom,
                self._centre,
                self._focus(plot),
                self._panel(plot),
            )
        )

    def action_next_plot(self, step: int) -> None:
        if self.answer and self.answer.plots:
            self._plot = (self._plot + step) % len(self.answer.plots)
        self.screen.zoom, self._centre, self._log_toggled = 1, 0.5, set()
        self.replot()
        self.screen.describe()

    def action_next_table(self) -> None:
        self._table = (self._table + 1) % len(self._tables)
        self._arrange()

    def action_log(self, axis: str) -> None:
        plot = self.plot_view.plot
        if isinstance(plot, Plot) and not getattr(plot, axis).categories:
            self._log_toggled ^= {axis}
            self.replot()
        else:
            self.screen.say("This axis can't be logarithmic.")

    def action_pan(self, direction: int) -> None:
        half = 0.5 / self.screen.zoom
        self._centre = min(max(self._centre + direction * half / 2, half), 1 - half)
        self.replot()

    def action_copy(self) -> None:
        if self.answer:
            self.screen.app.copy_to_clipboard(printable(self.answer.sentence))
            self.screen.say("Sent the sentence to the terminal's clipboard")
