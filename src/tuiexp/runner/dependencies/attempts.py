"""One attempt at a task, and the file events that fell within it."""

import os
from dataclasses import dataclass, field

from tuiexp.errors import RunError
from tuiexp.runner.dependencies.call_log import CallLog, Trace
from tuiexp.runner.dependencies.inotify import Event


@dataclass(eq=False)
class Attempt:
    """What is known about a task while it runs, and when it has ended."""

    log: CallLog | None
    """None if it is not traced."""
    since: int
    """The file time from which its trials may have read files."""
    generation: int
    suspects: frozenset[str] = frozenset()
    """The paths for whose sake it repeats another attempt."""
    overlapped: bool = False
    """Whether another task ran at the same time."""
    repeats: bool = False
    """Whether its trials have been run before."""
    loads: bool = False
    """Whether a function's worker loaded its code for it."""
    must_be_plain: bool = False
    """Whether it repeats a traced attempt in which a signal interrupted a system call."""
    untraceable: bool = False
    """Whether the run has had to do without the tracer."""
    imported: list[str] = field(default_factory=list)
    """The user's modules that a worker says it has loaded."""
    points: frozenset[int] = frozenset()
    seconds: float = 0.0
    failures: dict[int, str] = field(default_factory=dict)
    """The message of each point at which a trial failed."""
    trace: Trace = field(default_factory=Trace)
    new_suspects: set[str] = field(default_factory=set)
    """Paths whose use only a repeat can explain. If there are any, its trials are not kept."""

    read: set[str] = field(default_factory=set)
    """What inotify saw being read, by any process, before anything wrote to it."""
    listed: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    events: int = 0
    lost_events: bool = False

    def add(self, event: Event, path: str) -> None:
        self.events += 1
        if event == "lost":
            self.lost_events = True
        elif event == "write":
            self.written.add(path)
        elif path not in self.written:
            (self.read if event == "read" else self.listed).add(path)

    def saw_change(self, path: str) -> bool:
        """Whether a file has been changed or removed since the attempt began."""
        try:
            return os.stat(path).st_ctime_ns >= self.since
        except OSError:
            return True


def changed_during_run(name: str) -> RunError:
    return RunError(
        f"{name} changed during the run, and no trial from after the change was kept. Restore it "
        "and resume, or start a new run. If the program itself changes it, give it a copy."
    )


def rewritten_input(name: str, *, command: bool) -> RunError:
    remedy = "Have the function work on a copy."
    if command:
        remedy = "Restore it before each trial with 'prepare', such as: cp original copy."
    return RunError(
        f"a trial read {name} and then changed it, so later trials would get another input. "
        f"The file is now as that trial left it. {remedy}"
    )
