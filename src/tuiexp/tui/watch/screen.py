"""The live screen. Running, interrupted, finished and imported runs are all watched alike."""

from dataclasses import replace
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from tuiexp.analysis.answer import Plot
from tuiexp.analysis.live.failures import failure_lines
from tuiexp.analysis.live.layout import Choice, first_choice, next_series, next_x
from tuiexp.analysis.live.page import SCANNED, Page, Reading, Watch
from tuiexp.store.folder import Run
from tuiexp.store.state import Order, State, give_order, this_host
from tuiexp.tui.dialogs import ShowText
from tuiexp.tui.displays.background import Background
from tuiexp.tui.displays.lines import Steady, fitted, paragraphs, tab_rule
from tuiexp.tui.displays.plot import Picture, PlotView
from tuiexp.tui.displays.screen import PlotScreen
from tuiexp.tui.watch import controls, keys
from tuiexp.tui.watch.reader import TICK, Reader
from tuiexp.tui.watch.status import remarks, status_line

_CAUSES = 20


class RunScreen(PlotScreen):
    TAB = "Run"
    ACTIONS = keys.ACTIONS
    GUIDE = keys.GUIDE
    DEFAULT_CSS = """
    RunScreen #status { text-wrap: nowrap; }
    RunScreen #verdict { height: auto; padding: 0 1; background: $surface; }
    RunScreen #beside { margin-left: 2; }
    RunScreen.-narrow #beside, RunScreen.-wide #verdict { display: none; }
    """

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run, self._watching = run, Watch(run)
        self._imported = run.design.program is None and run.design.command is None
        self._state = run.state()
        self._choice = first_choice(run)
        self._reading: Reading | None = None
        self._page: Page | None = None
        self._pages = Background(self)
        self._status, self._tabs = Steady("status"), Steady()
        self._verdict, self._aside = Steady("verdict"), Steady("aside")
        self._beside = PlotView("beside")
        self._reader = Reader(self, self._watching, self._on_state, self._on_reading, self._refused)
        lanes = self._pages, self.plot_view.background, self._beside.background
        self._reader.showing_cost = lambda: sum(lane.cost for lane in lanes)

    def body(self) -> ComposeResult:
        yield self._status
        yield Horizontal(self.plot_view, self._beside, id="plots")
        yield self._tabs
        yield Horizontal(self.table_view, self._aside, id="lower")
        yield self._verdict

    def on_mount(self) -> None:
        self._timer = self.set_interval(TICK, self._reader.tick)
        self.plot_view.say("Waiting for the first trials." if self._state.live else "Reading...")
        self._on_state(self._state)
        self._reader.tick()
        self.plot_view.prepare()

    def on_screen_suspend(self) -> None:
        self._timer.pause()

    def on_screen_resume(self) -> None:
        self._reader.hurry()
        self._timer.resume()

    def on_resize(self) -> None:
        self.call_after_refresh(self._describe)

    def restyle(self) -> None:
        super().restyle()
        self._describe()

    def _on_state(self, state: State) -> None:
        before, self._state = self._state, state
        elsewhere = state.live and state.host not in ("", this_host())
        self.sub_title = self._run.name + (f" on {state.host}" if elsewhere else "")
        if (before.status, before.failed + before.timeouts > 0) != (state.status, self._troubled):
            self.refresh_bindings()
        self._describe()

    def _on_reading(self, reading: Reading) -> None:
        self._reading = reading
        self._compose_page()

    def _refused(self, reason: str) -> None:
        self.plot_view.say(reason)

    def _choose(self, choice: Choice) -> None:
        self._choice, self.zoom = choice, self.zoom if choice.x == self._choice.x else 1
        self._describe()
        self._compose_page()

    def _compose_page(self) -> None:
        if self._reading:
            page = partial(self._watching.page, self._reading, self._choice)
            self._pages.submit(page, partial(self._show, self._choice.kind), self._refused)

    def _show(self, kind: str, page: Page) -> None:
        if kind != self._choice.kind:
            return
        held = self._page and self._page.layout.held
        self._page = page
        self.table_view.show(page.table, page.row_for(self._choice))
        if held != page.layout.held:
            self.refresh_bindings()
        self.on_table_view_moved()

    def on_table_view_moved(self) -> None:
        if self._page and self._page.selections:
            point, rival = self._page.selections[self.table_view.cursor]
            self._choice = replace(self._choice, point=point, rival=rival)
        self._describe()
        self.replot()

    def replot(self) -> None:
        if not (reading := self._reading):
            return
        if not (self._page and self._page.selections):
            waiting = "Waiting for the first trials." if self._state.live else "No trials were run."
            self.plot_view.say(waiting)
            self._beside.say("")
            return
        kind = self._choice.kind
        other = "means" if kind != "means" else self._watching.kinds[1]
        for view, choice in (
            (self.plot_view, self._choice),
            (self._beside, replace(self._choice, kind=other)),
        ):
            # Fresh trials alone never interrupt a scan, or a long one would never end.
            def picture(choice: Choice = choice, asked: Choice = self._choice) -> Picture | None:
                found = self._watching.plot(reading, choice, lambda: self._choice == asked)
                return Picture(found.plot, self.zoom, 1.0, found.focus) if found else None

            view.show(picture, (choice if choice.kind in SCANNED else None))

    def _describe(self) -> None:
        """Everything but the plots and the table."""
        width, page, state = self.size.width, self._page, self._state
        style = self.workbench.plot_style
        self._status.show(status_line(state, width, style, imported=self._imported))
        kinds, place = self._watching.kinds, self.table_view.place
        self._tabs.show(tab_rule(kinds, self._choice.kind, "kind", place, width))
        said = remarks(state, page, imported=self._imported)
        sentence = page.sentence if page else ""
        if self.has_class("-wide"):
            method = (f"Method: {page.method}" if page else "", "$muted")
            question = (self._run.design.question, "$primary")
            self._aside.show(paragraphs([question, (sentence, "bold"), *said, method]))
            return
        lines = 2 if self.size.height >= 20 else 1
        pressing = lines if said[0][1] == "$error" else 1
        parts = [
            Content.styled(fitted(sentence, width - 2, 2), "bold"),
            Content.styled(fitted(said[0][0], width - 2, pressing), said[0][1]),
        ]
        quiet = lines == 1 and sentence and said[0][1] == "$muted"
        self._verdict.show(Content("\n").join(part for part in parts[: 2 - bool(quiet)] if part))

    @property
    def _troubled(self) -> bool:
        return self._state.failed + self._state.timeouts > 0

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        state, design = self._state, self._run.design
        varied = sum(len(factor.levels) > 1 for factor in design.factors)
        resumable = not state.live and not self._imported
        return {
            "pause": state.status == "running",
            "go_on": state.status == "paused",
            "stop": state.live,
            "resume": resumable and state.status != "finished",
            "more_trials": resumable,
            "cluster": resumable,
            "failures": self._troubled or state.status == "failed",
            "differences": "differences" in self._watching.kinds,
            "indicator": len(design.indicators) > 1,
            "hold": bool(self._page and self._page.layout.held and self._page.selections),
            "along": varied > 1,
            "by": varied > 1,
            "zoom": parameters != (-1,) or self.zoom > 1,
        }.get(action, True)

    def export_name(self) -> str:
        return f"{self._run.name}-{self._choice.indicator}-{self._choice.kind}"

    def action_kind(self, kind: str) -> None:
        self._choose(replace(self._choice, kind=kind))

    def action_next_kind(self, step: int) -> None:
        kinds = self._watching.kinds
        self.action_kind(kinds[(kinds.index(self._choice.kind) + step) % len(kinds)])

    def action_differences(self) -> None:
        self.action_kind("means" if self._choice.kind == "differences" else "differences")

    def action_indicator(self) -> None:
        names = self._run.design.indicators
        following = names[(names.index(self._choice.indicator) + 1) % len(names)]
        self._choose(replace(self._choice, indicator=following))

    def action_along(self) -> None:
        self._choose(next_x(self._run.design, self._choice))

    def action_by(self) -> None:
        self._choose(next_series(self._run.design, self._choice))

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

    def action_failures(self) -> None:
        lead = [self._state.message] if self._state.status == "failed" else []

        def show(lines: list[str]) -> None:
            text = "\n".join([*lead, *lines]).strip() or "No messages were recorded."
            self.app.push_screen(ShowText("Failures and timeouts", text))

        Background(self).submit(partial(failure_lines, self._run, _CAUSES), show, self.say)

    def action_pause(self) -> None:
        self._order("pause")

    def action_go_on(self) -> None:
        self._order("go")

    def action_stop(self) -> None:
        self._order("stop")

    def _order(self, order: Order) -> None:
        with self.refusals("Can't control this run"):
            give_order(self._run.path, order)
        self._reader.hurry()

    def action_resume(self) -> None:
        self._resume()

    @work
    async def action_more_trials(self, scheduler: str | None = None) -> None:
        with self.refusals("Can't add trials"):
            planned = Run(self._run.path).design.trials
            if text := await self.app.push_screen_wait(controls.ask_trials(planned)):
                self._resume(controls.whole_number(text), scheduler)

    @work
    async def action_cluster(self) -> None:
        if address := await self.app.push_screen_wait(controls.ask_scheduler()):
            if self._state.status == "finished":
                self.action_more_trials(address)
            else:
                self._resume(None, address)

    def _resume(self, trials: int | None = None, scheduler: str | None = None) -> None:
        def resume() -> None:
            controls.resume(self._run.path, trials, scheduler)
            self._reader.hurry()

        self.in_background("Can't resume", resume)
