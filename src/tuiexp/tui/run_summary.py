"""A run in a few words: its age, its progress and its answer."""

import shlex
import time

from tuiexp.analysis.answer import Answer
from tuiexp.errors import InputError, RunError
from tuiexp.store.folder import Run, is_run
from tuiexp.store.state import State
from tuiexp.text import counted, duration, printable

_MINUTE, _HOUR, _DAY = 60, 3600, 86_400


def age(moment: float) -> str:
    """How long ago a moment was: "just now", "5 min ago", "3 days ago", or its date."""
    seconds = time.time() - moment
    if not 0 < moment < float("inf"):
        return ""
    if seconds < _MINUTE:
        return "just now"
    if seconds < _HOUR:
        return f"{seconds // _MINUTE:.0f} min ago"
    if seconds < _DAY:
        return f"{seconds // _HOUR:.0f} h ago"
    if seconds < 30 * _DAY:
        return f"{counted(int(seconds // _DAY), 'day')} ago"
    return time.strftime("%Y-%m-%d", time.localtime(moment))


def progress(state: State) -> str:
    parts = [f"{state.done:,} of {state.total:,} trials"]
    parts += [f"{count:,} {word}" for count, word in unfinished_counts(state)]
    if state.status == "running" and state.seconds_left >= 0:
        parts.append(f"about {duration(state.seconds_left)} left")
    return ", ".join(parts)


def unfinished_counts(state: State) -> list[tuple[int, str]]:
    """How many trials ended in each bad way, with the words for it."""
    endings = (
        (state.failed - state.memouts - state.wrong, "failed"),
        (state.timeouts, "timed out"),
        (state.memouts, "out of memory"),
        (state.wrong, "wrong"),
    )
    return [(count, words) for count, words in endings if count > 0]


def run_answer(run: Run) -> Answer | None:
    """What `tuiexp run` prints at its end; None before the first trial. This may be slow."""
    if not run.state().done:
        return None
    from tuiexp.analysis.live.batch_summary import batch_summary

    return batch_summary(Run(run.path))


def parting_lines(run: Run) -> list[str]:
    """What stays in the terminal after quitting: the verdict, and the way back to the run."""
    if not is_run(run.path):
        return []
    state, command = run.state(), f"tuiexp {shlex.quote(str(run.path))}"
    try:
        answer = run_answer(run)
    except (InputError, RunError):
        answer = None
    lines = [answer.sentence] if answer and answer.sentence else []
    if state.status == "finished":
        lines.append(f"To look closer: {command}")
    elif state.live:
        lines = [f"So far: {line}" for line in lines]
        lines.append(f"The run goes on: {progress(state)}. To watch it: {command}")
    else:
        lines.append(f"{state.status.capitalize()} after {progress(state)}. To open it: {command}")
    return [printable(line) for line in lines]
