"""The Analysis screen: any view of one run, or of several together."""

from collections.abc import Sequence
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content

from tuiexp.analysis.answer import Answer
from tuiexp.analysis.views import VIEWS
from tuiexp.store.folder import Run
from tuiexp.store.pins import Pin
from tuiexp.tui.analysis import keys
from tuiexp.tui.analysis.answer_panels import AnswerPanels
from tuiexp.tui.analysis.loaded_runs import LoadedRuns
from tuiexp.tui.analysis.next_steps import ask_for_report, ask_to_pin, offer_next_design
from tuiexp.tui.analysis.option_fields import OptionFields
from tuiexp.tui.choices import ChoiceDialog, MenuItem
from tuiexp.tui.widgets.background import Background
from tuiexp.tui.widgets.paragraphs import (
    QuietText,
    StyledText,
    fit_headline,
    fit_paragraphs,
    method_paragraph,
    tab_rule,
    whole_paragraphs,
)
from tuiexp.tui.widgets.plot_screen import PlotScreen

_DELAY_SECONDS, _POLL_SECONDS = 0.15, 1.0
_NOTE_LINES, _SIDE_WIDTH = 3, 42


class AnalysisScreen(PlotScreen):
    """A tab for each view that applies, with its sentence, plots, tables and options."""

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
        self._analyzer, self._fields = LoadedRuns(runs), OptionFields()
        self._work, self._defaults = Background(self), Background(self)
        self._views = [view for view in self._analyzer.views if not self._analyzer.unmet_need(view)]
        self._view = self._views[0]
        self._panels, self._tabs, self._sentence = (
            AnswerPanels(self),
            QuietText(),
            QuietText("sentence"),
        )
        self._away = False
        self._asked = self._answered = 0

    def body(self) -> ComposeResult:
        yield self._tabs
        yield Horizontal(Vertical(self._sentence, *self._panels.widgets()), self.aside)
        yield self.remarks

    def replot(self) -> None:
        self._panels.replot()

    def on_table_view_moved(self) -> None:
        self.describe()
        self._panels.follow_cursor()

    def on_mount(self) -> None:
        self._ask()
        self.set_interval(_POLL_SECONDS, self._reload_if_ended)

    def _reload_if_ended(self) -> None:
        analyzer = self._analyzer
        if analyzer.live and self.is_active and not any(r.state().live for r in analyzer.runs):
            self.action_reload()

    def on_screen_resume(self) -> None:
        if self._away and self._analyzer.outdated():
            self.action_reload()

    def on_screen_suspend(self) -> None:
        # A dialog suspends the screen too, and must not cost a reading of all the trials.
        self._away = self not in self.app.screen_stack

    def _ask(self) -> None:
        self._asked = asked = self._asked + 1
        self._fields.in_use = {}
        self._work.submit(
            partial(self._analyzer.answer, self._view, self._fields.request(self._view)),
            partial(self._show, asked),
            partial(self._show, asked),
        )
        self.set_timer(_DELAY_SECONDS, partial(self._show_waiting, asked))
        self.describe()

    def _show_waiting(self, asked: int) -> None:
        if self._answered < asked == self._asked:
            self._panels.show_message(
                "Working..." if self._analyzer.loaded else "Reading the trials..."
            )

    def _show(self, asked: int, answer: Answer | str) -> None:
        if asked != self._asked:
            return
        self._answered = asked
        if isinstance(answer, str):
            reset = ", or u to reset them" if self._fields.summary(self._view) else ""
            self._panels.show_message(f"{answer}\nPress O to change the options{reset}.")
        else:
            self._panels.show_answer(answer)
        self._defaults.submit(
            partial(self._analyzer.options_in_use, self._view, self._fields.request(self._view)),
            partial(self._show_in_use, asked),
            lambda _: None,  # the answer has given the same reason
        )

    def _show_in_use(self, asked: int, values: dict[str, str]) -> None:
        if asked == self._asked:
            self._fields.in_use = values
            self.describe()

    def describe(self) -> None:
        answer, view, source = self._panels.answer, self._view, self._analyzer
        short = self.has_class("-short")
        wide = self.has_class("-wide") and not short  # the side panel needs height too
        width = self.size.width - _SIDE_WIDTH if wide else self.size.width
        self.sub_title = source.caption
        self._tabs.show(tab_rule(self._views, view, "view", "", self.size.width))
        question = Content.styled(VIEWS[view].question, "$muted")
        self._sentence.show(fit_headline(answer.sentence, width - 2) if answer else question)
        self._panels.show_position(width)
        self.arrange_text(aside=wide)
        notes = [(note, "$warning") for note in answer.notes] if answer else []
        method = [method_paragraph(answer.method)] if answer else []
        if wide:
            panel = self._fields.panel(view, _SIDE_WIDTH - 3)
            room = self.size.height - 5 - panel.plain.count("\n")
            parts = [(source.design.question, "$primary"), *notes, *method]
            words = fit_paragraphs(parts, _SIDE_WIDTH - 3, room, "t", apart=True)
            self.aside.show(panel + "\n\n" + words)
        else:
            self.remarks.show(self._remarks(notes, method, width - 2, short=short))

    def _remarks(
        self, notes: list[StyledText], method: list[StyledText], width: int, *, short: bool
    ) -> Content:
        """The options that are set, then as many whole notes as fit or, without any, the method."""
        chosen = (self._fields.summary(self._view), "$accent")
        if short or not notes:
            return fit_paragraphs([chosen, *notes, *method], width, 1 if short else 2, "t")
        parts = fit_paragraphs([chosen], width, 1, "O"), whole_paragraphs(notes, width, _NOTE_LINES)
        return Content("\n").join(filter(None, parts))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {
            "option": any((o.name,) == parameters for o in VIEWS[self._view].options),
            "pin": len(self._analyzer.runs) == 1 and bool(self._panels.answer),
            "reload": self._analyzer.live,
            "open_design": self._view == "plan" and bool(self._panels.answer),
            "narrow": self._view != "plan" and bool(self.table_view.table.rows),
        }.get(action, super().check_action(action, parameters))

    def export_name(self) -> str:
        return f"{self._analyzer.runs[0].name}-{self._view}"

    def action_view(self, view: str | None) -> None:
        if view:
            if view not in self._views:
                self._views.append(view)
            self._view = view
            self._ask()

    def action_next_view(self, step: int) -> None:
        self.action_view(self._views[(self._views.index(self._view) + step) % len(self._views)])

    def action_views(self) -> None:
        needs = {view: self._analyzer.unmet_need(view) for view in self._analyzer.views}
        choices = [
            MenuItem(view, view, f"(needs {needs[view]})" if needs[view] else VIEWS[view].question)
            for view in sorted(needs, key=lambda view: bool(needs[view]))
        ]
        self.app.push_screen(ChoiceDialog("Views", choices, self._view), self.action_view)

    @work
    async def action_options(self) -> None:
        if name := await self.app.push_screen_wait(self._fields.menu(self._view)):
            self.action_option(name)

    @work
    async def action_option(self, name: str) -> None:
        design = self._analyzer.design
        for option in VIEWS[self._view].options:
            if option.name == name and await self._fields.edit(
                self.app, self._view, option, design
            ):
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

    def action_notes(self) -> None:
        if answer := self._panels.answer:
            parts = [(self._analyzer.design.question, "$primary"), (answer.sentence, "bold")]
            parts += [(note, "$warning") for note in answer.notes]
            self.show_whole(self._view.title(), [*parts, method_paragraph(answer.method)])

    def action_next_design(self) -> None:
        offer_next_design(self, self._analyzer, self._fields.request("plan"))

    def action_open_design(self) -> None:
        """Open the next design that is selected in the table, or else the best."""
        rank = self.table_view.cursor if "choice" in self.table_view.table.fields else 0
        offer_next_design(self, self._analyzer, self._fields.request("plan"), rank)

    @work
    async def action_report(self) -> None:
        requests = {view: self._fields.request(view) for view in VIEWS}
        shown = self._view if self._panels.answer else None
        await ask_for_report(self, self._analyzer, requests, shown)

    @work
    async def action_pin(self) -> None:
        options = self._fields.request(self._view).given()
        shown = Pin(self._view, options, *self._panels.numbers_shown)
        await ask_to_pin(self, self._analyzer.runs[0], shown)
