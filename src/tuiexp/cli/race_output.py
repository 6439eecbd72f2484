"""Running a race in this process, with its progress, and printing how it ended."""

from __future__ import annotations

import shlex
import shutil
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from tuiexp.api.race.options import Race
from tuiexp.cli.batch import ProgressPrinter, conclude, warn_of_crowding
from tuiexp.cli.group import print_message
from tuiexp.design.strategy import strategy_of
from tuiexp.options import as_flag
from tuiexp.text import counted, duration, listing, printable

if TYPE_CHECKING:
    from tuiexp.analysis.answer import Answer
    from tuiexp.store.folder import Run
    from tuiexp.store.state import State

_MOST_CAUSES, _MOST_DETAILS = 3, 8


class RaceProgress(ProgressPrinter):
    """Shows the time used and the trials so far, since a race's last round is not known."""

    logs_start = False

    def __init__(self, show_output: bool) -> None:
        from tuiexp.api.race.shown_output import OutputPrinter

        super().__init__()
        self._print_output = OutputPrinter() if show_output else None

    def __call__(self, run: Run, state: State) -> None:
        if self._print_output:  # a progress bar would be drawn over it
            with suppress(OSError):
                self._print_output(run, state)
        else:
            super().__call__(run, state)

    def begin(self, run: Run) -> None:
        if strategy_of(run.design).steers:  # it may take long enough to be watched or resumed
            super().begin(run)

    def share(self, run: Run, state: State) -> float:
        budget = run.design.stop.seconds
        return max(super().share(run, state), min(state.seconds / budget, 1) if budget else 0)

    def line(self, run: Run, state: State) -> str:
        if state.status == "queued" or state.message.startswith(("starting", "building")):
            return state.message
        parts = [f"{counted(state.done, 'trial')} in {duration(state.seconds)}"]
        if state.failed:
            parts.append(f"{state.failed:,} failed")
        return ", ".join(filter(None, (*parts, state.message)))

    def close(self, run: Run, state: State) -> None:
        pass  # the command prints the result


def run_race(
    jobs: int | None, detach: bool, scheduler: str | None, wait: bool, **given: Any
) -> int:
    """Check a race, run it, print how it ended, and give the exit status."""
    from tuiexp.api.race.design import prepare_race
    from tuiexp.api.race.messages import race_remarks
    from tuiexp.api.running import run_options, start_runs

    race, options = Race(**given), run_options(jobs, scheduler, wait)
    ready = prepare_race(race, local=not scheduler, detach=detach)
    for remark in race_remarks(ready):
        print_message(f"Note: {remark}")
    warn_of_crowding([ready.checked.design], options)
    [run] = start_runs([ready], options, None if detach else RaceProgress(race.show_output))
    if detach:
        conclude([run], detached=True)
        return 0
    from tuiexp.api.race.ending import race_ending, write_exports
    from tuiexp.api.race.revision_checks import second_check

    if second := second_check(race, run):
        changed = listing(second.benchmark_file)
        print_message(f"{changed} may be the benchmark, so its newest version is timed too.")
        start_runs([prepare_race(second, local=not scheduler)], options, RaceProgress(False))
    _print_failures(run)
    ending = race_ending(race, run, _bar_character())
    if race.bisect:  # its answer comes last, for scripts to read
        _print_ending(run)
    if ending.answer and "-" not in map(str, race.exports.values()):
        _print_result(ending.answer, unbroken=race.bisect)
    if not race.bisect:
        _print_ending(run)
    if run.design.function and race.fail_on_regression and ending.status == 1:
        print_message(f"To see where it is slower: tuiexp profile {shlex.quote(str(run.path))}")
    if warning := write_exports(race, run, ending):
        print_message(warning)
    return ending.status


def _bar_character() -> str:
    from tuiexp.render.capabilities import default_style
    from tuiexp.render.style import DrawingStyle

    return DrawingStyle(default_style()).glyphs.fills[0]


def _print_result(answer: Answer, *, unbroken: bool = False) -> None:
    """Print an answer. If `unbroken`, its sentence stays one line, for scripts to read."""
    from tuiexp.render.terminal import print_answer

    answer = answer.spelled(as_flag)
    with suppress(BrokenPipeError):  # the exit status must still tell
        print_answer(replace(answer, sentence="") if unbroken else answer, whole="open the run")
        if unbroken:
            click.echo(printable(answer.sentence))


def _print_ending(run: Run) -> None:
    """Say how the run ended, its size, and where it is."""
    from tuiexp.analysis.live.failures import brief_message

    state, folder = run.state(), shlex.quote(str(run.path))
    if state.status == "stopped":
        print_message(f"The run was stopped. To go on: tuiexp resume {folder}")
    elif state.failed and not run.state().has_values:
        print_message("Every trial failed.")
    elif state.status != "finished":
        print_message(f"The run failed: {brief_message(state.message)}")
    if run.state().has_values:
        rounds, rest = divmod(state.done, len(run.points))
        whole = not rest and not strategy_of(run.design).steers
        size = counted(rounds, "round") if whole else counted(state.done, "trial")
        took, look = f"{size} in {duration(state.seconds)}.", f"To look closer: tuiexp {folder}"
        fits = len(took) + len(look) < shutil.get_terminal_size().columns
        print_message(f"{took} {look}" if fits else f"{took}\n{look}")


def _print_failures(run: Run) -> None:
    """Print each cause of failure once, with the rivals that it befell."""
    from tuiexp.analysis.live.failures import brief_message
    from tuiexp.analysis.race_result import point_name
    from tuiexp.store.failures import read_failures
    from tuiexp.text import listing

    causes: dict[str, tuple[list[str], dict[str, None]]] = {}
    for failure in read_failures(run):
        _, places = causes.setdefault(failure.lines[0], (list(failure.lines[1:]), {}))
        places[point_name(run, failure.point)] = None
    for cause, (details, places) in list(causes.items())[:_MOST_CAUSES]:
        place = f"{listing(list(places))}: " if run.design.factors else ""
        cause, *details = brief_message("\n".join([cause, *details])).split("\n")
        print_message("\n  ".join([f"{place}{cause}", *details[-_MOST_DETAILS:]]))
    if len(causes) > _MOST_CAUSES:
        print_message(f"For the other failures: tuiexp status {shlex.quote(str(run.path))}")
