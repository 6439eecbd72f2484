"""Running a race in this process, with its progress, and printing how it ended."""

from __future__ import annotations

import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tuiexp.cli.batch import ProgressPrinter
from tuiexp.cli.group import print_message
from tuiexp.text import counted, duration, printable

if TYPE_CHECKING:
    from tuiexp.analysis.answer import Answer
    from tuiexp.api.racing import Race
    from tuiexp.store.folder import Run
    from tuiexp.store.state import State

_MOST_CAUSES, _MOST_DETAILS = 3, 8


class RaceProgress(ProgressPrinter):
    """Shows the time used and the trials so far, since a race's last round is not known."""

    def begin(self, run: Run) -> None:
        pass  # the closing line names the folder

    def share(self, run: Run, state: State) -> float:
        budget = run.design.stop.seconds
        return max(super().share(run, state), min(state.seconds / budget, 1) if budget else 0)

    def line(self, run: Run, state: State) -> str:
        if state.status == "running" and not state.done:
            return "building the revisions" if run.design.revisions else "starting"
        parts = [f"{counted(state.done, 'trial')} in {duration(state.seconds)}"]
        if state.failed:
            parts.append(f"{state.failed:,} failed")
        return ", ".join(filter(None, (*parts, state.message)))

    def close(self, run: Run, state: State) -> None:
        pass


def run_race(race: Race, out: Path | None) -> Run:
    """Check a race and run it to its end."""
    from tuiexp.api.racing import prepare_race
    from tuiexp.api.running import run_options, start_runs

    for hint in race.hints:
        print_message(hint)
    ready = prepare_race(race, out)
    for remark in ready.remarks:
        print_message(remark)
    return start_runs([ready], run_options(), RaceProgress())[0]


def has_values(run: Run) -> bool:
    """Whether any trial did not fail."""
    state = run.state()
    return state.done > state.failed


def bar_character() -> str:
    from tuiexp.render.capabilities import default_style
    from tuiexp.render.style import DrawingStyle

    return DrawingStyle(default_style()).glyphs.fills[0]


def print_result(answer: Answer, *, unbroken: bool = False) -> None:
    """Print an answer. If `unbroken`, its sentence stays one line, for scripts to read."""
    from tuiexp.render.terminal import print_answer

    with suppress(BrokenPipeError):  # the exit status must still tell
        print_answer(replace(answer, sentence="") if unbroken else answer, whole="open the run")
        if unbroken:
            click.echo(printable(answer.sentence))


def print_ending(run: Run) -> None:
    """Why trials failed, with each cause once; then the run's size and where it is."""
    state, folder = run.state(), shlex.quote(str(run.path))
    if state.failed or state.timeouts:
        _print_failures(run)
    if state.status != "finished":
        told = state.failed and not has_values(run)
        reason = "every trial failed" if told else state.message
        print_message(
            f"The run {'failed' if state.status == 'failed' else 'was stopped'}: {reason}".rstrip(
                ": "
            )
        )
    if state.status == "stopped":
        print_message(f"To go on: tuiexp resume {folder}")
    if has_values(run):
        rounds, rest = divmod(state.done, len(run.points))
        whole = not rest and run.design.stop.goal != "bisect"
        size = counted(rounds, "round") if whole else counted(state.done, "trial")
        print_message(f"{size} in {duration(state.seconds)}. To look closer: tuiexp {folder}")


def _print_failures(run: Run) -> None:
    from tuiexp.design.points import describe_point
    from tuiexp.store.failures import read_failures
    from tuiexp.text import listing

    causes: dict[str, tuple[list[str], dict[str, None]]] = {}
    for failure in read_failures(run):
        _, places = causes.setdefault(failure.lines[0], (list(failure.lines[1:]), {}))
        places[describe_point(run.design, run.points[failure.point])] = None
    for cause, (details, places) in list(causes.items())[:_MOST_CAUSES]:
        place = f"{listing(list(places))}: " if run.design.factors else ""
        print_message("\n  ".join([f"{place}{cause}", *details[-_MOST_DETAILS:]]))
    if len(causes) > _MOST_CAUSES:
        print_message(f"For the other failures: tuiexp status {shlex.quote(str(run.path))}")
