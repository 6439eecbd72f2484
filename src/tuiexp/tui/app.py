"""The app, which moves between the screens. Each is imported when it is first shown."""

import asyncio
import os
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

from textual import work
from textual.app import App
from textual.filter import LineFilter
from textual.widget import Widget

from tuiexp.design.document import Document
from tuiexp.errors import InputError, RunError
from tuiexp.render.capabilities import STYLES, default_style
from tuiexp.start_up import resume_collection
from tuiexp.store.folder import Run
from tuiexp.text import printable
from tuiexp.tui.driver import RobustDriver, hang_up
from tuiexp.tui.error_text import error_text
from tuiexp.tui.preferences import Preferences
from tuiexp.tui.screen import BaseScreen
from tuiexp.tui.theme import FEW_COLOURS, FULL_COLOUR, TALL, WIDE, AsciiFrames

if TYPE_CHECKING:
    from tuiexp.store.housekeeping import DeletedRun
    from tuiexp.tui.design.draft import Draft
    from tuiexp.tui.design.recovery import Backup
    from tuiexp.tui.design.screen import DesignScreen
    from tuiexp.tui.navigator import Navigator

START, DESIGN, RUN, ANALYSIS = "", "Design", "Run", "Analysis"


class Workbench(App[None]):
    """The app: it keeps a screen for each tab, and is the `Navigator` that screens use."""

    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (TALL, "-tall")]  # noqa: RUF012
    CSS = """
    * { scrollbar-size: 1 1; }
    Toast { width: auto; max-width: 90%; padding: 0 1; margin: 0; }
    """

    def __init__(self, target: Path | Run | None = None) -> None:
        self._utf8 = default_style() != "ascii"
        self._preferences = Preferences.load()
        self.plot_style = self._preferences.plot_style if self._utf8 else "ascii"
        self._ascii_frames = AsciiFrames(letters=self._utf8)
        # Told this early, Textual removes colours for NO_COLOR instead of turning them grey.
        super().__init__(RobustDriver, ansi_color="NO_COLOR" in os.environ or None)
        self.animation_level = "none"
        few_colours = self.no_color or self.console.color_system == "standard"
        self.register_theme(theme := FEW_COLOURS if few_colours else FULL_COLOUR)
        # Assigning to `theme` would parse every style sheet once more before the first frame.
        self.set_reactive(App.theme, theme.name)
        self.stylesheet.set_variables(self.get_css_variables())
        self.ansi_color = few_colours
        self.run_settings: Document = {}
        self.deleted: list[list[DeletedRun]] = []
        self._target = target
        self._tabs: dict[str, BaseScreen] = {}
        self._history: list[str] = []
        """The tabs that Esc goes back through, ending with the one shown."""
        self.watched: Run | None = None
        """The run of the Run tab."""
        self._analysed: list[Path] = []

    def on_mount(self) -> None:
        if not self.is_headless:
            loop = asyncio.get_running_loop()
            signal.signal(signal.SIGHUP, lambda *_: hang_up())  # also while the loop is blocked
            for ending in (signal.SIGTERM, signal.SIGINT):
                loop.add_signal_handler(ending, self.exit, None, 128 + ending)
        if isinstance(self._target, Run):
            self.open_run(self._target)
        elif self._target:
            self.open_design(self._target)
        else:
            self.action_start()

    def on_ready(self) -> None:
        self.call_after_refresh(resume_collection)

    def open_design(self, path: Path) -> None:
        from tuiexp.tui.design.draft import Draft

        try:
            self.open_draft(Draft.of_file(path))
        except InputError as error:
            if not self._history:
                self.action_start()
            self.show_error("Can't open this design", error)

    def open_document(self, document: Document, name: str = "", folder: Path = Path()) -> None:
        """Open an unsaved design, whose paths start at `folder`. `name` is a file's stem."""
        from tuiexp.tui.design.draft import Draft

        self.open_draft(Draft.of_document(document, name, folder))

    @work
    async def open_starter(self) -> None:
        from tuiexp.programs.function.starter import write_starter

        if await self._close_form():
            try:
                path = write_starter(Path())
            except InputError as error:
                self.show_error("Can't write a starter", error)
                return
            self.open_design(path)
            self.say(f"Wrote {path.stem}.py. Press o to put your algorithms in it.")

    def open_draft(self, draft: "Draft", backup: "Backup | None" = None) -> None:
        from tuiexp.tui.design.screen import DesignScreen

        def show() -> None:
            self._show(DESIGN, DesignScreen(draft, self.run_settings, backup))

        async def ask_first() -> None:
            if await self._close_form():
                show()

        form = self._form
        if not (form and form.draft.edited):
            show()
        elif (backup and backup.file == form.backup.file) or (
            draft.path and draft.path == form.draft.path
        ):
            self._show(DESIGN)
        else:
            self.run_worker(ask_first())

    async def _close_form(self) -> bool:
        return not self._form or await self._form.may_close()

    def open_run(self, run: Run) -> None:
        from tuiexp.tui.run.screen import RunScreen

        self.watched = run
        self._show(RUN, RunScreen(run))

    def run_again(self, run: Run) -> None:
        """Start a run's design afresh, from the form that it came from if that is still open."""
        from tuiexp.tui.design.draft import Draft

        if self._form and self._form.draft.last_run == run.path:
            self._show(DESIGN)
        else:
            self.open_draft(Draft.of_run(run))
        if self._form and self._form.draft.last_run == run.path:  # or it asks about unsaved edits
            self._form.call_later(self._form.run_action, "run")

    def open_analyses(self, runs: Sequence[Run]) -> None:
        from tuiexp.tui.analysis.screen import AnalysisScreen

        self._analysed = [run.path for run in runs]
        if len(runs) == 1 and not (self.watched and self.watched.path == runs[0].path):
            self.watched = runs[0]
            if RUN not in self._history and (former := self._tabs.pop(RUN, None)):
                self._remove_screen(former)
        self._show(ANALYSIS, AnalysisScreen(runs))

    def forget_run(self, path: Path) -> None:
        """Close the screens of a run that has been renamed or deleted."""
        gone = path.resolve()
        closing = []
        if self.watched and self.watched.path.resolve() == gone:
            self.watched = None
            closing.append(RUN)
        if gone in [analysed.resolve() for analysed in self._analysed]:
            self._analysed = []
            closing.append(ANALYSIS)
        for tab in closing:
            if former := self._tabs.pop(tab, None):
                self._remove_screen(former)

    def action_start(self) -> None:
        from tuiexp.tui.start.screen import StartScreen

        self._show(START, None if START in self._tabs else StartScreen())

    def action_design(self) -> None:
        """Show the open form or, beside a run that it didn't start, that run's design."""
        from tuiexp.tui.design.draft import Draft

        run = self.watched if {RUN, ANALYSIS} & {*self._history} else None
        if self._form and (not run or DESIGN in self._history or self._form.draft.edited):
            self._show(DESIGN)
        else:
            self.open_draft(Draft.of_run(run) if run else Draft.of_document({}, "", Path()))

    def action_run(self) -> None:
        if RUN in self._tabs:
            self._show(RUN)
        elif self.watched:
            self.open_run(self.watched)
        else:
            self.say("No run is open. Press r on a design to run it.")

    def action_analysis(self) -> None:
        run = self.watched
        if (
            ANALYSIS in self._history
            or (self._analysed and not run)
            or (run and self._analysed == [run.path])
        ):
            self._show(ANALYSIS)
        elif run:
            self.open_analyses([run])
        else:
            self.say("No run is open. Press r on a design to run it.")

    def action_go_back(self) -> None:
        if len(self._history) > 1:
            self._show(self._history[-2])
        else:
            self.action_start()

    @work
    async def action_quit(self) -> None:  # type: ignore[override]
        self._close_dialogs()
        if await self._close_form():
            self.exit()

    def action_cycle_plot_style(self) -> None:
        self.plot_style = STYLES[(STYLES.index(self.plot_style) + 1) % len(STYLES)]
        self._preferences.plot_style = self.plot_style
        self._preferences.save()
        for screen in self._tabs.values():
            screen.restyle()
            for widget in screen.walk_children(Widget, with_self=True):
                widget.refresh()
        self.say(f"Drawing in {'ASCII' if self.plot_style == 'ascii' else self.plot_style}")

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, self._ascii_frames] if self.plot_style == "ascii" else filters

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return {name: FULL_COLOUR.variables[name] for name in ("muted", "frame")}

    def say(self, message: str) -> None:
        self.clear_notifications()
        self.notify(printable(message), markup=False, timeout=2 + len(message) / 30)

    def show_error(self, title: str, error: InputError | RunError) -> None:
        from tuiexp.tui.dialogs import TextDialog

        self.push_screen(TextDialog(title, error_text(error)))

    @property
    def has_run(self) -> bool:
        return bool(self.watched or self._analysed)

    @property
    def _form(self) -> "DesignScreen | None":
        return cast("DesignScreen | None", self._tabs.get(DESIGN))

    def _close_dialogs(self) -> None:
        while self.screen.is_modal:
            self.screen.dismiss()

    def _remove_screen(self, screen: BaseScreen) -> None:
        self.uninstall_screen(screen)
        self.call_later(screen.remove)

    def _show(self, tab: str, fresh: BaseScreen | None = None) -> None:
        self._close_dialogs()  # one may have opened while this screen was being prepared
        former = self._tabs.get(tab)
        if fresh:
            self._tabs[tab] = fresh
            self.install_screen(fresh, f"{tab} {id(fresh)}")
        if self._history:
            self.switch_screen(self._tabs[tab])
        else:
            self.push_screen(self._tabs[tab])
        if fresh and former:
            self._remove_screen(former)
        kept = self._history[: self._history.index(tab)] if tab in self._history else self._history
        self._history = [tab] if tab == START else [*kept, tab]


if TYPE_CHECKING:
    _IS_A_NAVIGATOR: type[Navigator] = Workbench  # mypy checks the methods that screens call
