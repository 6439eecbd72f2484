"""What a worker is to run, as plain values that any version of Python can read."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from tuiexp.errors import RunError
from tuiexp.harness.measured import CPU, WALL

if TYPE_CHECKING:
    from tuiexp.harness.session import Session

UNFIT = "unfit"
"""The kind of the fact that a trial failed as `UnfitPython` says, with the message."""
UNUSABLE = "this revision"
"""How the message begins if a trial fails because its revision can't be built or loaded."""
COMPILED = "compiled"
"""The kind of the fact that the user's code uses numba."""
CHECK_BOUNDS = {"NUMBA_BOUNDSCHECK": "1", "TUIEXP_CHECKED_TRIAL": "1"}
"""The environment of a worker whose trials are checked rather than measured."""


def checks_bounds() -> bool:
    return CHECK_BOUNDS.items() <= os.environ.items()


class UnfitPython(RunError):
    """This Python can't run the function, although another might: it lacks a package, say."""


@dataclass(frozen=True)
class TrialLimits:
    """The seconds and bytes that all of a trial's processes may use together."""

    timeout: float | None = None
    cpu_limit: float | None = None
    memory_limit: int | None = None
    memory_text: str = ""
    """The limit on memory, as a message shows it."""

    def __bool__(self) -> bool:
        return bool(self.timeout or self.cpu_limit or self.memory_limit)

    @property
    def sampled(self) -> bool:
        """Whether the trial's processes must be sampled while it runs."""
        return bool(self.cpu_limit or self.memory_limit)

    def capped(self, seconds: float | None, indicators: Sequence[str]) -> TrialLimits:
        """With this limit, if there is one, on whichever time comes first among the indicators."""
        if seconds is None:
            return self
        on_cpu = next(name for name in indicators if name in (WALL, CPU)) == CPU
        return replace(self, cpu_limit=seconds) if on_cpu else replace(self, timeout=seconds)


@dataclass(frozen=True)
class TraceNames:
    """The names in a trace. Without an `x`, its values are recorded against the elapsed time."""

    y: str
    x: str | None
    x_name: str


class Source(ABC):
    """The code that a job runs. It travels to the worker by pickle."""

    @abstractmethod
    def open(self, job: Job) -> Session:
        """Load the code. Raises RunError if that fails."""

    def run(self, job: Job, serve: Callable[[Session], None]) -> None:
        """Call `serve`, which returns when the run ends, from a place where trials can run."""
        serve(self.open(job))


@dataclass(frozen=True)
class Job:
    """The parts of a design that a worker needs. Most fields are named as the design's keys are."""

    indicators: tuple[str, ...]
    limits: TrialLimits = TrialLimits()
    trace: TraceNames | None = None
    timed: bool = False
    warmup: bool = False
    loops: int | None = None
    calls: str | None = None
    keep_state: bool = False
    pin: int | None = None
    directory: str = ""
    """Where it runs, if that matters."""
    compiled_cache: str = ""
    """The folder for numba's cache."""
    isolated: bool = True
    """Whether its trials are kept apart here. A command's are separate processes anyway."""
    users_code: bool = False
    """Whether it calls code that may leave state, threads or open files behind."""
    exact: bool = False
    """Whether the design says that its counts are not random."""
    measures_memory: bool = False
    watches_clocks: bool = False
    """Whether to report it if the user's code reads a clock."""
    foreground: bool = False
    """Whether the user sees all that is run and printed, as when a trial is replayed."""

    def enter(self) -> None:
        """Move this process to the job's directory and processor."""
        if self.compiled_cache:
            os.environ["NUMBA_CACHE_DIR"] = self.compiled_cache
        try:
            if self.directory:
                os.chdir(self.directory)
            if self.pin is not None:
                os.sched_setaffinity(0, {self.pin})
        except OSError as error:
            place = error.filename or f"CPU {self.pin}"
            raise RunError(f"{place} can't be used: {error.strerror}") from None
