"""Why trials failed or timed out: briefly at the user's line, or in full."""

import linecache
import os
import shlex
from collections import Counter

from tuiexp.design.points import describe_levels, describe_point
from tuiexp.harness.tracebacks import (
    CANT_COMPILE,
    WHOLE_MESSAGE,
    read_frame,
    users_frame,
    with_levels,
)
from tuiexp.store.failures import Failure, read_failures
from tuiexp.store.folder import FAILURES, Run
from tuiexp.store.state import State
from tuiexp.text import counted, label

_MOST_DETAILS = 8


def first_mistake(run: Run, state: State) -> str:
    """The first message of the run or of a trial that names a line of the user's code, if any."""
    all_failed = 0 < state.done == state.failed  # the run's message then only quotes a trial's
    own = state.message if state.status == "failed" and users_frame(state.message) else ""
    if own and not all_failed:
        return own
    run = run.current() if state.failed else run
    for failure in read_failures(run) if state.failed else ():
        if users_frame(message := "\n".join(failure.lines)):
            levels = describe_levels(run.design.factor_names, run.points[failure.point])
            return with_levels(message, levels)
    return own


def brief_message(message: str) -> str:
    """A failure's message, led by the user's line, without its other frames and numba's text."""
    cause, *details = message.partition(WHOLE_MESSAGE)[0].splitlines() or [""]
    if not (frame := users_frame(message)):
        return "\n".join([cause, *details])
    file = min(os.path.relpath(frame.file), frame.file, key=len)
    named = frame.function in ("?", "<module>") or cause.startswith(CANT_COMPILE)
    lines = [f"{file}:{frame.line}{'' if named else f', in {frame.function}'}: {cause}"]
    linecache.checkcache(frame.file)
    before, line = (linecache.getline(frame.file, frame.line + step).rstrip() for step in (-1, 0))
    if line.strip() != frame.source:  # the file has been edited since
        before, line = "", frame.source
    lines += [f"  {frame.line - 1:>3}  {before}"] * bool(before) + [f"> {frame.line:>3}  {line}"]
    return "\n".join([*lines, *[one for one in details if not read_frame(one)][-_MOST_DETAILS:]])


def failure_lines(run: Run, most: int) -> list[str]:
    """A paragraph for each of the commonest causes, each after an empty line."""
    run = run.current()
    failures = read_failures(run)
    causes = [f"{failure.status}: {failure.lines[0]}" for failure in failures]
    first = dict(zip(reversed(causes), reversed(failures), strict=True))
    lines = []
    for cause, count in Counter(causes).most_common(most):
        failure = first[cause]
        point = describe_point(run.design, run.points[failure.point])
        lines += ["", f"{count:,} x {cause}"]
        lines += [f"  {line}" for line in failure.lines[1:]]
        lines += [
            f"  first in trial {failure.trial} of {point}",
            f"  {replay_command(run, failure)}",
        ]
    if len(first) > most:
        lines += ["", f"{counted(len(first) - most, 'other message')} in {run.path / FAILURES}"]
    return lines


def replay_command(run: Run, failure: Failure) -> str:
    """The command line that runs this trial again."""
    words = ["tuiexp", "replay", str(run.path), "--trial", str(failure.trial)]
    for name, level in zip(run.design.factor_names, run.points[failure.point], strict=True):
        words += ["--at", f"{name}={label(level)}"]
    return shlex.join(words)
