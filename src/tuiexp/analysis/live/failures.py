"""Why trials failed or timed out, with the commands that repeat them."""

import shlex
from collections import Counter

from tuiexp.design.points import describe_point
from tuiexp.store.failures import Failure, read_failures
from tuiexp.store.folder import FAILURES, Run
from tuiexp.text import counted, label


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
