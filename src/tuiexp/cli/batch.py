"""What `run` and `resume` share: their options, progress, and the closing summary."""

from __future__ import annotations

import shlex
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tuiexp.cli.group import print_message, print_result
from tuiexp.options import as_flag, spell_options
from tuiexp.text import duration, printable

if TYPE_CHECKING:
    from tuiexp.design.model import Design
    from tuiexp.runner.launch import RunOptions
    from tuiexp.store.folder import Run
    from tuiexp.store.state import State

F = TypeVar("F", bound=Callable[..., Any])
_LOG_SECONDS = 10.0
_BAR = 20
_SHORT_MESSAGE = 60
"""A longer message would be cut off beside the bar, so it is printed once on a line of its own."""


def running_options(function: F) -> F:
    jobs = (
        "Run N trials at once. The default is one for each core, or just one if time is measured. "
        "Timed trials each get a core of their own."
    )
    for option in reversed(
        (
            click.option("--jobs", "-j", type=int, metavar="N", help=jobs),
            click.option(
                "--detach", is_flag=True, help="Run in the background, and print the folder."
            ),
            click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
            click.option(
                "--wait/--no-wait",
                default=True,
                help="Wait until your other timed runs have finished. This is the default.",
            ),
        )
    ):
        function = option(function)
    return function


def progress_text(state: State) -> str:
    parts = [f"{state.done:,}/{state.total:,} trials"]
    counts = {
        "reused": state.reused,
        "failed": state.failed - state.memouts - state.wrong,
        "wrong": state.wrong,
        "out of memory": state.memouts,
        "timed out": state.timeouts,
    }
    parts += [f"{count:,} {word}" for word, count in counts.items() if count]
    if state.status == "running" and state.seconds_left >= 0:
        parts.append(f"about {duration(state.seconds_left)} left")
    return ", ".join(parts)


def warn_of_crowding(designs: Sequence[Design], options: RunOptions) -> None:
    from tuiexp.api.running import crowding_warning

    if warning := crowding_warning(designs, options):
        print_message(warning)


def conclude(runs: Sequence[Run], *, detached: bool) -> None:
    """Name the runs that are in the background, or else exit with the gravest status."""
    if not detached:
        statuses = set(map(_exit_status, runs))
        sys.exit(1 if 1 in statuses else max(statuses))
    for run in runs:
        print_result(run.path)
    print_message(f"Running in the background. Watch it: tuiexp {shlex.quote(str(runs[0].path))}")


def _exit_status(run: Run) -> int:
    """A regression check gives its verdict and its status, as it does in a race."""
    if not _is_finished_check(run, state := run.state()):
        return int(state.status != "finished")
    from tuiexp.api.race.ending import check_ending

    answer, status, _ = check_ending(run)
    if answer:
        print_message(spell_options(answer.sentence, as_flag))
    return status


def _is_finished_check(run: Run, state: State) -> bool:
    from tuiexp.strategies.regression_check import REGRESSION

    return state.status == "finished" and run.design.stop.goal == REGRESSION


class ProgressPrinter:
    """Prints a run's progress (a bar on a terminal, occasional lines in a log) and its summary."""

    logs_start = True
    """Whether a log gets a line as soon as the trials start."""

    def __init__(self) -> None:
        self._run: Run | None = None
        self._shown, self._status, self._message, self._at = "", "", "", 0.0

    def __call__(self, run: Run, state: State) -> None:
        with suppress(OSError):  # a closed terminal or pipe must not end the run
            if run is not self._run:
                self._run, self._status = run, ""
                self.begin(run)
            if not state.live:
                self._redraw("")
                self.close(run, state)
            elif state.message != self._message and len(state.message) > _SHORT_MESSAGE:
                self._redraw("")
                self._message, self._at = state.message, time.monotonic()
                print_message(self.line(run, state))
            elif sys.stderr.isatty():
                filled = int(_BAR * self.share(run, state))
                self._redraw(f"[{'#' * filled:.<{_BAR}}] {self.line(run, state)}")
            elif state.status != self._status or time.monotonic() > self._at + _LOG_SECONDS:
                self._log(run, state)

    def begin(self, run: Run) -> None:
        print_message(f"Saving to {run.path}")

    def share(self, run: Run, state: State) -> float:
        """How much of the run is done."""
        return state.done / max(state.total, 1)

    def line(self, run: Run, state: State) -> str:
        line = f"{state.status}: {progress_text(state)}"
        return f"{line} ({state.message})" if state.message else line

    def _log(self, run: Run, state: State) -> None:
        if state.status == "queued" and not state.message:
            return
        is_start = state.status == "running" and not self._status
        self._status, self._at = state.status, time.monotonic()
        if self.logs_start or not is_start:
            print_message(self.line(run, state))

    def _redraw(self, text: str) -> None:
        text = printable(text)[: shutil.get_terminal_size().columns - 1]
        if text != self._shown:
            click.echo(f"\r{text:<{len(self._shown)}}\r", err=True, nl=False)
            self._shown = text

    def close(self, run: Run, state: State) -> None:
        from tuiexp.analysis.live.failures import brief_message, first_mistake
        from tuiexp.harness.tracebacks import WHOLE_MESSAGE

        if state.has_values:
            from tuiexp.analysis.live.batch_summary import batch_summary
            from tuiexp.errors import InputError
            from tuiexp.render.terminal import print_answer

            # The run's own message names a damaged file, and a reader may have left the pipe.
            with suppress(InputError, OSError):
                print_answer(batch_summary(run))
        folder = shlex.quote(str(run.path))
        took = duration(state.seconds)
        print_message(f"{state.status}: {progress_text(state)} in {took}, saved in {folder}")
        mistake = first_mistake(run, state)
        if state.message and state.message != mistake and not _is_finished_check(run, state):
            print_message(state.message.partition("\n")[0] if mistake else state.message)
        if mistake:
            print_message(brief_message(mistake))
        if state.failed or state.timeouts:
            print_message(f"Why trials failed or timed out: tuiexp status {folder}")
        elif WHOLE_MESSAGE in mistake:
            print_message(f"For the whole message: tuiexp status {folder}")
        if state.status == "stopped":
            print_message(f"To go on: tuiexp resume {folder}")
