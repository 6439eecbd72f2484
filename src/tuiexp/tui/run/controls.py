"""Controlling a run from its screen: pausing, stopping, resuming, and adding trials."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tuiexp.analysis.live.failures import failure_lines
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import input_error
from tuiexp.store.folder import Run
from tuiexp.store.state import ControlRequest, State, send_request
from tuiexp.tui.dialogs import InputDialog, TextDialog
from tuiexp.tui.run_settings import options_of
from tuiexp.tui.run_summary import unfinished_counts
from tuiexp.tui.screen import ScreenPart
from tuiexp.tui.widgets.background import Background
from tuiexp.tui.widgets.plot_screen import PlotScreen

_CAUSES = 20


def has_failures(state: State) -> bool:
    return bool(unfinished_counts(state)) or state.status == "failed"


class RunControls(ScreenPart[PlotScreen]):
    """The actions that change a run, or show its failures."""

    def __init__(self, screen: PlotScreen, run: Run, on_change: Callable[[], None]) -> None:
        """`on_change` is called when the run's state is about to change."""
        super().__init__(screen)
        self.run, self.state, self._on_change = run, run.state(), on_change

    def allowed(self) -> dict[str, bool]:
        state, design = self.state, self.run.design
        resumable = not (state.live or design.program.imported)
        return {
            "pause": state.status == "running",
            "go_on": state.status == "paused",
            "stop": state.live,
            "resume": resumable and state.status != "finished",
            "more_trials": resumable and strategy_of(design).extendable,
            "cluster": resumable,
            "profile": resumable and bool(design.function) and state.has_values,
            "failures": has_failures(state),
            "replay": bool(unfinished_counts(state)) and not design.program.imported,
        }

    def action_failures(self) -> None:
        lead = [self.state.message] if self.state.status == "failed" else []

        def show(lines: list[str]) -> None:
            text = "\n".join([*lead, *lines]).strip() or "No messages were recorded."
            offers = {"X": "Replay a trial"} if self.allowed()["replay"] else {}
            dialog = TextDialog("Failures and timeouts", text, offers)
            self.screen.app.push_screen(dialog, lambda key: self.action_replay() if key else None)

        Background(self.screen).submit(
            partial(failure_lines, self.run, _CAUSES), show, self.screen.say
        )

    def action_replay(self) -> None:
        from tuiexp.tui.run.replay import offer_replay

        offer_replay(self.screen, Run(self.run.path))

    def action_profile(self) -> None:
        from tuiexp.tui.run.replay import CommandDialog

        command = shlex.join(["tuiexp", "profile", str(self.run.path)])
        self.screen.app.push_screen(
            CommandDialog("Where the time goes", command, "For other options")
        )

    def action_pause(self) -> None:
        self._send("pause")

    def action_go_on(self) -> None:
        self._send("go")

    def action_stop(self) -> None:
        self._send("stop")

    def _send(self, request: ControlRequest) -> None:
        with self.screen.showing_errors("Can't control this run"):
            send_request(self.run.path, request)
        self._on_change()

    async def action_more_trials(self, scheduler: str | None = None) -> None:
        from tuiexp.runner.launch import extendable_design

        with self.screen.showing_errors("Can't add trials"):
            run = Run(self.run.path)
            planned = extendable_design(run, run.design).trials
            if text := await self.screen.app.push_screen_wait(_ask_trials(planned)):
                self.action_resume(_whole_number(text), scheduler)

    async def action_cluster(self) -> None:
        usual = self.screen.workbench.run_settings.get("run", {}).get("scheduler", "")
        if address := await self.screen.app.push_screen_wait(_ask_scheduler(usual)):
            if self.state.status == "finished":
                await self.action_more_trials(address)
            else:
                self.action_resume(None, address)

    def action_resume(self, trials: int | None = None, scheduler: str | None = None) -> None:
        def resume() -> None:
            from tuiexp.api.running import resume_run

            options = options_of(run_settings)
            resume_run(self.run, trials, replace(options, scheduler=scheduler or options.scheduler))
            self._on_change()

        run_settings = self.screen.workbench.run_settings
        self.screen.in_background("Can't resume", resume)


def _whole_number(text: str) -> int | None:
    try:
        return int(text.replace(",", "").replace(" ", ""))
    except ValueError:
        return None


def _ask_trials(planned: int) -> InputDialog:
    def check(text: str) -> None:
        if (_whole_number(text) or 0) <= planned:
            raise input_error("", f"The total must be a whole number above {planned:,}")

    prompt = (
        f"The run is planned to {planned:,} trials per point, which are kept. Four times as many "
        "halve the intervals. The new total:"
    )
    return InputDialog("More trials", prompt, str(4 * planned), check)


def _ask_scheduler(usual: str) -> InputDialog:
    def check(text: str) -> None:
        if not text:
            raise input_error(
                "", "An address is needed", "'dask scheduler' prints it as it starts."
            )

    prompt = "The address of a Dask scheduler that you trust, as tcp://HOST:PORT:"
    return InputDialog("Resume on a cluster", prompt, usual, check)
