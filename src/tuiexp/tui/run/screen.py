"""The live screen. Running, interrupted, finished and imported runs are all watched alike."""

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from tuiexp.analysis.answer import Plot
from tuiexp.analysis.live.monitor import SCANNED, LivePage, RunMonitor
from tuiexp.analysis.live.plot_layout import PlotChoice, first_choice, next_series, next_x
from tuiexp.analysis.live.reading import RunReading
from tuiexp.analysis.views import Request
from tuiexp.store.folder import Run
from tuiexp.store.state import State, this_host
from tuiexp.tui.analysis.loaded_runs import LoadedRuns
from tuiexp.tui.analysis.next_steps import offer_next_design
from tuiexp.tui.run import keys
from tuiexp.tui.run.controls import RunControls, has_failures
from tuiexp.tui.run.mistakes import Mistakes
from tuiexp.tui.run.reader import TICK, Reader
from tuiexp.tui.run.status import notices, status_line
from tuiexp.tui.widgets.background import Background
from tuiexp.tui.widgets.paragraphs import (
    QuietText,
    StyledText,
    fit_headline,
    fit_paragraphs,
    method_paragraph,
    tab_rule,
)
from tuiexp.tui.widgets.plot import PlotRequest, PlotView
from tuiexp.tui.widgets.plot_screen import PlotScreen

_REST = 30
"""A plot that reads trials.csv waits this many times as long as that took. The table goes on."""
_ROOMY = 36
"""From this many lines, a wide screen has its words beside the table."""


class RunScreen(PlotScreen):
    """The live screen: progress, plots, a table and the verdict."""

    TAB = "Run"
    ACTIONS = keys.ACTIONS
    GUIDE = keys.GUIDE
    DEFAULT_CSS = """
    RunScreen #status { text-wrap: nowrap; }
    RunScreen TableView { width: 3fr; }
    RunScreen #aside { width: 2fr; }
    RunScreen #beside { margin-left: 2; }
    RunScreen.-narrow #beside { display: none; }
    """

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run
        self._monitor = RunMonitor(run)
        self._choice = first_choice(run)
        self._reading: RunReading | None = None
        self._page: LivePage | None = None
        self._pages = Background(self)
        self._status, self._tabs = QuietText("status"), QuietText()
        self._beside = PlotView("beside")
        self.reader = Reader(self, self._monitor, self._on_state, self._on_reading, self._refused)
        self._controls = RunControls(self, run, self.reader.hurry)
        self._mistakes = Mistakes(self, run)
        views = self.plot_view, self._beside
        self.reader.showing_cost = lambda: (
            self._pages.cost + sum(view.background.cost for view in views if not view.subject)
        )

    def body(self) -> ComposeResult:
        yield self._status
        yield Horizontal(self.plot_view, self._beside, id="plots")
        yield self._tabs
        yield Horizontal(self.table_view, self.aside, id="lower")
        yield self.remarks

    def on_mount(self) -> None:
        self._timer = self.set_interval(TICK, self.reader.tick)
        self.plot_view.say("Waiting for the first trials." if self.state.live else "Reading...")
        self._on_state(self.state)
        self.reader.tick()
        self.plot_view.prepare()

    def on_screen_suspend(self) -> None:
        self._timer.pause()

    def on_screen_resume(self) -> None:
        self.reader.hurry()
        self._timer.resume()

    @property
    def state(self) -> State:
        return self._controls.state

    @property
    def _kinds(self) -> tuple[str, ...]:
        return self._monitor.kinds(self._choice)

    def _on_state(self, state: State) -> None:
        before, self._controls.state = self.state, state
        self._mistakes.follow(state)
        elsewhere = state.live and state.host not in ("", this_host())
        self.sub_title = self.run.name + (f" on {state.host}" if elsewhere else "")
        if (before.status, has_failures(before)) != (state.status, has_failures(state)):
            self.refresh_bindings()
        self.describe()

    def _on_reading(self, reading: RunReading) -> None:
        self._reading = reading
        self._compose_page()

    def _refused(self, reason: str) -> None:
        self.plot_view.say(reason)

    def _choose(self, choice: PlotChoice) -> None:
        if choice.kind not in self._monitor.kinds(choice):
            choice = replace(choice, kind=self._kinds[0])
        self._choice, self.zoom = choice, self.zoom if choice.x == self._choice.x else 1
        self.describe()
        self.call_after_refresh(self._compose_page)

    def _compose_page(self) -> None:
        if self._reading:
            page = partial(self._monitor.page, self._reading, self._choice)
            self._pages.submit(page, partial(self._show, self._choice.kind), self._refused)

    def _show(self, kind: str, page: LivePage) -> None:
        if kind != self._choice.kind:
            return
        before, self._page = self._page, page
        self.table_view.show(page.table, page.row_for(self._choice))
        if not before or _keys_for(before) != _keys_for(page):
            self.refresh_bindings()
        self.on_table_view_moved()

    def on_table_view_moved(self) -> None:
        if self._page and self._page.selections:
            point, rival = self._page.selections[self.table_view.cursor]
            self._choice = replace(self._choice, point=point, rival=rival)
            names = self._page.indicators
            if names and (name := names[self.table_view.cursor]) != self._choice.indicator:
                self._choose(replace(self._choice, indicator=name))
        self.describe()
        self.call_after_refresh(self.replot)  # the key is answered before drawing competes with it

    def replot(self) -> None:
        if not (reading := self._reading):
            return
        if not (self._page and self._page.selections):
            waiting = "Waiting for the first trials." if self.state.live else "No trials were run."
            self.plot_view.say(waiting)
            self._beside.say("")
            return
        kind = self._choice.kind
        second = self._kinds[1] if self.run.design.factors else "trials"
        other = self._kinds[0] if kind != self._kinds[0] else second
        for view, choice in (
            (self.plot_view, self._choice),
            (self._beside, replace(self._choice, kind=other)),
        ):
            scan = (choice, self.zoom) if choice.kind in SCANNED else None
            running = self.state.status == "running"
            if running and scan and scan == view.subject and not view.background.rested(_REST):
                continue

            # Fresh trials alone never interrupt a scan, or a long one would never end.
            def picture(
                choice: PlotChoice = choice, asked: PlotChoice = self._choice
            ) -> PlotRequest | None:
                found = self._monitor.plot(reading, choice, lambda: self._choice == asked)
                if not found:
                    return None
                return PlotRequest(found.plot, self.zoom, 1.0, found.focus, found.panel)

            view.show(picture, scan)

    def describe(self) -> None:
        (width, height), imported = self.size, bool(self.run.design.program.imported)
        style, kinds = self.workbench.plot_style, self._kinds
        self._status.show(status_line(self.state, width, style, imported=imported))
        self._tabs.show(tab_rule(kinds, self._choice.kind, "kind", self.table_view.place, width))
        roomy = self.has_class("-wide") and height >= _ROOMY and not self.has_class("-plot")
        self.arrange_text(aside=roomy, least=_ROOMY // 3 if roomy else 0)
        question, verdict, *notes, method = self._words()
        if roomy:
            room = self.aside.size
            self.aside.show(
                fit_paragraphs([question, verdict, *notes, method], *room, "t", apart=True)
            )
            return
        lines = 2 if self.has_class("-short") else 3
        # Advice gives way to a long verdict. A warning doesn't.
        pressing = {"$error": 2, "$warning": 1}.get(notes[0][1], 0)
        shown = fit_headline(verdict[0], width - 2, lines - pressing)
        left = lines - len(shown.plain.splitlines())
        notice = (
            fit_paragraphs(notes[: max(len(notes) - 1, 1)], width - 2, left, "t")
            if left
            else Content()
        )
        self.remarks.show(Content("\n").join(filter(None, (shown, notice))))

    def _words(self) -> list[StyledText]:
        headline = self._page.headline if self._page else None
        imported = bool(self.run.design.program.imported)
        return [
            (self.run.design.question, "$primary"),
            (headline.sentence if headline else "", "bold"),
            *notices(self.state, headline, self._mistakes.brief, imported=imported),
            method_paragraph(headline.method if headline else ""),
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        design, page = self._monitor.design, self._page
        shows_points = self._monitor.shows_points
        varied = len(design.varied) + len(design.attributes) if shows_points else 0
        keeps_output = (
            bool(design.program.command and design.program.command.keep_output) and shows_points
        )
        return {
            "output": keeps_output and bool(page and page.selections),
            "next_design": bool(page and page.selections)
            and not (self.state.live or design.program.imported),
            "differences": "differences" in self._kinds,
            "indicator": len(design.indicators) > 1 and shows_points,
            "hold": bool(page and page.layout.held and page.selections),
            "along": varied > 1,
            "by": varied > 1,
        }.get(action, super().check_action(action, parameters))

    def export_name(self) -> str:
        return f"{self.run.name}-{self._choice.indicator}-{self._choice.kind}"

    def action_kind(self, kind: str) -> None:
        self._choose(replace(self._choice, kind=kind))

    def action_next_kind(self, step: int) -> None:
        kinds = self._kinds
        self.action_kind(kinds[(kinds.index(self._choice.kind) + step) % len(kinds)])

    def action_differences(self) -> None:
        self.action_kind("means" if self._choice.kind == "differences" else "differences")

    def action_indicator(self) -> None:
        names = self.run.design.indicators
        following = names[(names.index(self._choice.indicator) + 1) % len(names)]
        self._choose(replace(self._choice, indicator=following))

    def action_along(self) -> None:
        self._choose(next_x(self._monitor.design, self._choice))

    def action_by(self) -> None:
        self._choose(next_series(self._monitor.design, self._choice))

    def action_hold(self, step: int) -> None:
        if self._page:
            self.table_view.select(self._page.next_held(self.table_view.cursor, step))

    def action_log(self, axis: str) -> None:
        if not isinstance(plot := self.plot_view.plot, Plot):
            return
        if axis == "x" and not plot.x.categories:
            self._choose(replace(self._choice, log_x=not plot.x.log))
        elif axis == "y" and self._choice.kind != "differences":
            self._choose(replace(self._choice, log_y=not plot.y.log))
        else:
            self.say("This axis can't be logarithmic.")

    def action_analyse(self) -> None:
        self.workbench.action_analysis()

    def action_next_design(self) -> None:
        offer_next_design(self, LoadedRuns([self.run]), Request(self._choice.indicator))

    def action_output(self) -> None:
        from tuiexp.tui.run.output import show_output

        show_output(self, self._monitor.run, self._choice.point)

    def action_text(self) -> None:
        details = self._page.headline.details if self._page else ""
        *words, method = self._words()
        self.show_whole("Verdict", [*words, (details, ""), method])


def _keys_for(page: LivePage) -> object:
    """What decides which keys a page offers."""
    return page.layout.held, bool(page.selections)
