"""The Analysis screen: any view of one run, or of several together."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from tuiexp.analysis.answer import Answer, Heatmap, Plot, Table
from tuiexp.analysis.views import VIEWS
from tuiexp.store.folder import Run
from tuiexp.text import printable
from tuiexp.tui.analysis import keys
from tuiexp.tui.analysis.loaded_runs import LoadedRuns
from tuiexp.tui.analysis.next_steps import ask_for_report, offer_next_design
from tuiexp.tui.analysis.option_fields import OptionFields
from tuiexp.tui.dialogs import ChoiceDialog, MenuItem
from tuiexp.tui.widgets.background import Background
from tuiexp.tui.widgets.lines import QuietText, fit_paragraphs, tab_rule, titled_rule
from tuiexp.tui.widgets.plot import PlotRequest, PlotView
from tuiexp.tui.widgets.screen import PlotScreen

_DELAY_SECONDS, _SIDE_WIDTH = 0.15, 42
_TALL = 44
"""From this many lines, the next plot is shown as well."""


class AnalysisScreen(PlotScreen):
    """A tab for each view, with its sentence, plots, tables and options."""

    TAB = "Analysis"
    ACTIONS = keys.ACTIONS
    GUIDE = keys.GUIDE
    DEFAULT_CSS = f"""
    AnalysisScreen #sentence {{ height: auto; padding: 0 1; }}
    AnalysisScreen #aside {{ width: {_SIDE_WIDTH}; }}
    AnalysisScreen.-blank #lower, AnalysisScreen.-blank #rule {{ display: none; }}
    AnalysisScreen.-blank #plots {{ display: block; }}
    """

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__()
        self._analyzer, self._fields, self._work = (
            LoadedRuns(runs),
            OptionFields(),
            Background(self),
        )
        self._views = self._analyzer.views
        self._view = self._views[0]
        self._answer: Answer | None = None
        self._away = False
        self._asked = self._answered = self._plot = self._table = 0
        self._centre, self._log_toggled = 0.5, set[str]()
        self._tabs, self._sentence, self._rule = (
            QuietText(),
            QuietText("sentence"),
            QuietText("rule"),
        )
        self._below = PlotView()

    def body(self) -> ComposeResult:
        yield self._tabs
        plots = Vertical(self.plot_view, self._below, id="plots")
        lower = Horizontal(self.table_view, id="lower")
        yield Horizontal(Vertical(self._sentence, plots, self._rule, lower), self.aside)
        yield self.remarks

    def on_mount(self) -> None:
        self._ask()

    def on_screen_resume(self) -> None:
        if self._away and self._analyzer.outdated():
            self.action_reload()

    def on_screen_suspend(self) -> None:
        # A dialog suspends the screen too, and must not cost a reading of all the trials.
        self._away = self not in self.app.screen_stack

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

    def _ask(self) -> None:
        self._asked = asked = self._asked + 1
        self._work.submit(
            partial(self._analyzer.answer, self._view, self._fields.request(self._view)),
            partial(self._show, asked),
            partial(self._show, asked),
        )
        self.set_timer(_DELAY_SECONDS, partial(self._show_waiting, asked))
        self.describe()

    def _show_waiting(self, asked: int) -> None:
        if self._answered < asked == self._asked:
            self._show_message("Working..." if self._analyzer.loaded else "Reading the trials...")

    def _show_message(self, words: str) -> None:
        self._answer = None
        self.plot_view.say(words)
        self._arrange()

    def _show(self, asked: int, answer: Answer | str) -> None:
        if asked != self._asked:
            return
        self._answered, self._plot, self._table = asked, 0, 0
        if isinstance(answer, str):
            if self._fields.summary(self._view):
                answer += "\no changes the options, and u resets them."
            self._show_message(answer)
        else:
            self._answer = answer
            self._arrange()
            self.action_next_plot(0)

    def _arrange(self) -> None:
        self.set_class(bool(self._answer and not self._answer.plots), "-plotless")
        self.set_class(not self._answer, "-blank")
        self.table_view.show(self._tables[self._table] if self._answer else Table((), (), ()))
        self.refresh_bindings()
        self.table_view.focus()
        self.describe()

    @property
    def _tables(self) -> tuple[Table, ...]:
        return (self._answer.table, *self._answer.more_tables) if self._answer else ()

    def replot(self) -> None:
        if not (self._answer and self._answer.plots):
            self.plot_view.say("")
            return
        self._below.show(
            partial(PlotRequest, self._answer.plots[(self._plot + 1) % len(self._answer.plots)])
        )
        plot = self._answer.plots[self._plot]
        for name in self._log_toggled if isinstance(plot, Plot) else ():
            axis = getattr(plot, name)
            plot = replace(plot, **{name: replace(axis, log=not axis.log)})
        self.plot_view.show(partial(PlotRequest, plot, self.zoom, self._centre, self._focus(plot)))

    def describe(self) -> None:
        answer, view, source = self._answer, self._view, self._analyzer
        short = self.has_class("-short")
        wide = self.has_class("-wide") and not short  # the side panel needs height too
        width = self.size.width - _SIDE_WIDTH if wide else self.size.width
        self.sub_title = source.caption
        self._tabs.show(tab_rule(self._views, view, "view", "", self.size.width))
        sentence = (answer.sentence, "bold") if answer else (VIEWS[view].help, "$muted")
        self._sentence.show(
            fit_paragraphs([sentence], width - 2, 2 if short else 4 if wide else 3, "m")
        )
        plots, tables = len(answer.plots) if answer else 0, len(self._tables)
        counts = (("plot", self._plot, plots), ("table", self._table, tables))
        places = [f"{noun} {index + 1}/{count}" for noun, index, count in counts if count > 1]
        aside = ", ".join(filter(None, (*places, self.table_view.place)))
        self._rule.show(titled_rule(self.table_view.table.title, aside, width))
        self.place_words(aside=wide)
        self._below.display = (
            plots > 1 and self.size.height >= _TALL and not self.has_class("-plot")
        )
        notes = [(note, "$warning") for note in answer.notes] if answer else []
        method = [(f"Method: {answer.method}", "$muted")] if answer else []
        if wide:
            panel, question = (
                self._fields.panel(view, _SIDE_WIDTH - 3),
                (source.design.question, "$primary"),
            )
            room = self.size.height - 5 - panel.plain.count("\n")
            words = fit_paragraphs(
                [question, *notes, *method], _SIDE_WIDTH - 3, room, "m", apart=True
            )
            self.aside.show(panel + "\n\n" + words)
        else:
            chosen = (self._fields.summary(view), "$accent")
            lines = 1 if short else 2
            self.remarks.show(fit_paragraphs([chosen, *notes, *method], width - 2, lines, "m"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        plots = self._answer.plots if self._answer else ()
        return {
            "option": any((o.name,) == parameters for o in VIEWS[self._view].options),
            "reload": any(state.live for state in self._analyzer.states),
            "next_plot": len(plots) > 1,
            "next_table": len(self._tables) > 1,
            "notes": bool(self._answer),
            "export": bool(self._answer),
            "expand": bool(self._answer),
            "copy": bool(self._answer),
            "zoom": bool(plots) and (parameters != (-1,) or self.zoom > 1),
            "open_design": self._view == "plan" and bool(self._answer),
            "narrow": self._view != "plan" and bool(self.table_view.table.rows),
            "pan": self.zoom > 1,
            "log": bool(plots),
        }.get(action, True)

    def export_name(self) -> str:
        return f"{self._analyzer.runs[0].name}-{self._view}"

    def action_view(self, view: str | None) -> None:
        if view:
            self._view = view
            self._ask()

    def action_next_view(self, step: int) -> None:
        self.action_view(self._views[(self._views.index(self._view) + step) % len(self._views)])

    def action_views(self) -> None:
        choices = [MenuItem(view, view, VIEWS[view].help) for view in self._views]
        self.app.push_screen(ChoiceDialog("Views", choices, self._view), self.action_view)

    @work
    async def action_options(self) -> None:
        if name := await self.app.push_screen_wait(self._fields.menu(self._view)):
            self.action_option(name)

    @work
    async def action_option(self, name: str) -> None:
        design = self._analyzer.design
        for option in VIEWS[self._view].options:
            if option.name == name and await self._fields.edit(self.app, option, design):
                self._ask()

    def action_unset(self) -> None:
        self._fields.clear()
        self._ask()

    def action_narrow(self) -> None:
        row = self.table_view.table.rows[self.table_view.cursor]
        if self._fields.narrow(row, self._analyzer.design):
            self._ask()
        else:
            self.say("This row is not about particular levels.")

    def action_reload(self) -> None:
        self._analyzer = LoadedRuns(self._analyzer.runs)
        self._ask()

    def action_next_plot(self, step: int) -> None:
        if self._answer and self._answer.plots:
            self._plot = (self._plot + step) % len(self._answer.plots)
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

    def action_notes(self) -> None:
        if answer := self._answer:
            parts = [(self._analyzer.design.question, "$primary"), (answer.sentence, "bold")]
            parts += [(note, "$warning") for note in answer.notes]
            self.show_whole(self._view.title(), [*parts, (f"Method: {answer.method}", "$muted")])

    def action_copy(self) -> None:
        if self._answer:
            self.app.copy_to_clipboard(printable(self._answer.sentence))
            self.say("Sent the sentence to the terminal's clipboard")

    def action_next_design(self) -> None:
        offer_next_design(self, self._analyzer, self._fields.request("plan"))

    def action_open_design(self) -> None:
        """Open the next design that is selected in the table, or else the best."""
        rank = self.table_view.cursor if "choice" in self.table_view.table.fields else 0
        offer_next_design(self, self._analyzer, self._fields.request("plan"), rank)

    @work
    async def action_report(self) -> None:
        requests = {view: self._fields.request(view) for view in VIEWS}
        await ask_for_report(self, self._analyzer, requests, [self._view] if self._answer else [])
