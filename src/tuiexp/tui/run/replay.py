"""Replaying a failed trial from the Run screen, as `tuiexp replay` does."""

import asyncio
import os
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial

from textual.content import Content

from tuiexp.analysis.live.failures import replay_command
from tuiexp.design.points import describe_point
from tuiexp.store.failures import Failure, read_failures
from tuiexp.store.folder import Run
from tuiexp.tui.choices import ChoiceDialog, MenuItem
from tuiexp.tui.dialogs import PrintoutDialog
from tuiexp.tui.rich_text import lines
from tuiexp.tui.screen import BaseScreen
from tuiexp.tui.widgets.background import Background

_MOST_LISTED, _KEPT_BYTES = 1000, 20_000
_REDRAW_SECONDS = 0.1


def offer_replay(screen: BaseScreen, run: Run) -> None:
    """Let the user choose one of the run's failed trials, and replay it."""

    def choose(choices: list[MenuItem[Failure]]) -> None:
        if not choices:
            screen.say("No failed trial was recorded.")
        elif screen.is_active:
            screen.app.push_screen(ChoiceDialog("Replay a trial", choices), replay)

    def replay(failure: Failure | None) -> None:
        if failure:
            title = f"Replay of {_trial_name(run, failure)}"
            command = replay_command(run, failure)
            screen.app.push_screen(CommandDialog(title, command, "To use a debugger"))

    Background(screen).submit(partial(_choices, run), choose, screen.say)


def _choices(run: Run) -> list[MenuItem[Failure]]:
    failures = sorted(read_failures(run)[:_MOST_LISTED], key=lambda one: (one.point, one.trial))
    return [
        MenuItem(failure, _trial_name(run, failure), failure.status, "\n".join(failure.lines))
        for failure in failures
    ]


def _trial_name(run: Run, failure: Failure) -> str:
    name = f"trial {failure.trial}"
    if not run.design.factors:
        return name
    return f"{name} of {describe_point(run.design, run.points[failure.point])}"


class CommandDialog(PrintoutDialog):
    """What a command of tuiexp that saves nothing prints, as it goes. Closing this ends it."""

    def __init__(self, title: str, command: str, purpose: str = "") -> None:
        """`purpose` says why one might run the command in a terminal instead."""
        super().__init__(title, "Running...")
        self._command, self._purpose = command, purpose

    def on_mount(self) -> None:
        self.run_worker(self._run_command())

    async def _run_command(self) -> None:
        width, height = self.app.size
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-u", "-P", "-m", *shlex.split(self._command)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            env=os.environ | {"COLUMNS": str(width - 2), "LINES": str(height - 2)},
        )
        printed = b""
        try:
            while process.stdout and (chunk := await process.stdout.read(1 << 20)):
                printed = (printed + chunk)[-_KEPT_BYTES:]
                self._show(printed, "Running...")
                await asyncio.sleep(_REDRAW_SECONDS)
            await process.wait()
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGINT)
        advice = f" {self._purpose}, run: {self._command}" if self._purpose else ""
        self._show(printed, f"Nothing was saved.{advice}")

    def _show(self, printed: bytes, last: str) -> None:
        text = lines(printed.decode(errors="replace"))
        self.replace_text(text + Content("\n\n") + lines(last).stylize("$muted"))
        self.call_after_refresh(self._page.scroll_end, animate=False)
