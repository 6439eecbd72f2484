"""Trials on their way to a program, and their results on the way back."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiexp.design.model import Argument
from tuiexp.design.status import FAILED, TIMEOUT
from tuiexp.programs.answers import ANSWER_BYTES, stored_answer
from tuiexp.programs.trace_buffer import Points, TraceBuffer
from tuiexp.programs.words import WORD_BYTES, decoded_column

STARTED, DONE, DEADLINE = range(3)
"""The slots of `Outcome.progress`."""
PROGRESS_SLOTS = 8
"""Its length, which leaves room for `Outcome.nested_progress`."""


class Meter(ABC):
    """Something that is measured around a call, outside its clocks."""

    reading = 0

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...


@dataclass(frozen=True)
class Batch:
    """Trials to run, a row each, in execution order. Rows of one round are adjacent."""

    points: Sequence[Mapping[str, Argument]]
    """The settings of every design point. In later batches, points may have been appended."""
    point: NDArray[np.int32]
    trial: NDArray[np.int64]
    """From 1. Warm-up trials, which are thrown away, have 0."""
    key: NDArray[np.uint64]
    """Well-mixed bits from which all of the trial's random numbers must come."""
    noise: Mapping[str, NDArray[Any]]
    """This row's draw of each noise parameter."""
    loops: int = 1
    """How many calls to time together. Only a session whose `last_call` allows it is given more."""
    meter: Meter | None = None

    def __len__(self) -> int:
        return len(self.point)

    def __getitem__(self, rows: slice) -> "Batch":
        noise = {name: draws[rows] for name, draws in self.noise.items()}
        point, trial, key = self.point[rows], self.trial[rows], self.key[rows]
        return replace(self, point=point, trial=trial, key=key, noise=noise)

    @contextmanager
    def metered(self) -> Iterator[None]:
        if self.meter:
            self.meter.start()
        try:
            yield
        finally:
            if self.meter:
                self.meter.stop()

    def settings(self, row: int) -> Mapping[str, Argument]:
        fixed = self.points[self.point.item(row)]
        if not self.noise:
            return fixed
        return {**fixed, **{name: draws.item(row) for name, draws in self.noise.items()}}


@dataclass(frozen=True)
class Outcome:
    """Where a session puts results. The arrays are shared with the process that watches it.

    That process keeps the first `progress[DONE]` rows if the worker dies, and blames the next.
    It kills the worker when `progress[STARTED]`, a `time.monotonic_ns()`, is older than the
    timeout; 0 there means that no trial is running, as while compiling. A session returns early,
    with at least one row done, once the clock passes `progress[DEADLINE]`.
    """

    progress: NDArray[np.int64]
    values: NDArray[np.float64]
    """A row per trial and a column per indicator of the design; NaN to begin with."""
    words: NDArray[np.bytes_]
    """The shape of `values`. A cell counts only where that holds `HOLDS_WORD`."""
    status: NDArray[np.uint8]
    """OK to begin with."""
    answers: NDArray[np.bytes_]
    """The output named by the design's `agree`, as text; empty to begin with."""
    explain: Callable[[int, str], None]
    """Records why a row is not OK."""
    keep: Callable[[int, tuple[bytes, bytes]], None] = lambda row, streams: None
    """Passes on a row's standard output and standard error, each compressed, to be stored."""
    keep_trace: Callable[[int, Points], None] = lambda row, points: None
    """Passes on a row's finished trace, to be stored."""
    trace: TraceBuffer | None = None
    """Where a function's trace grows, for the watching process to keep after a timeout."""

    def rows(self) -> Iterator[int]:
        """The rows still to run, keeping `progress` for a loop written in Python."""
        progress, clock = self.progress.data, time.monotonic_ns
        first, deadline = progress[DONE], progress[DEADLINE]
        for row in range(first, len(self.status)):
            progress[STARTED] = now = clock()
            if now > deadline and row:
                break
            yield row
            progress[DONE] = row + 1
        progress[STARTED] = 0

    def first(self, rows: int) -> "Outcome":
        """The same outcome, cut short."""
        values, words = self.values[:rows], self.words[:rows]
        status, answers = self.status[:rows], self.answers[:rows]
        return replace(self, values=values, words=words, status=status, answers=answers)

    def column(self, index: int) -> NDArray[Any]:
        """A copy of one indicator's values, with any words among them."""
        return decoded_column(self.values[:, index], self.words[:, index])

    def nested_progress(self) -> NDArray[np.int64]:
        """The progress of a run within one row. It shares STARTED, and so the timeout."""
        return self.progress[::3]

    def fail(self, row: int, message: str) -> None:
        """Mark a trial failed. The message's first line stands alone; details may follow."""
        self.values[row] = np.nan
        self.status[row] = FAILED
        self.explain(row, message)

    def time_out(self, row: int, indicators: Sequence[str], wall: float, cpu: float) -> None:
        """Mark a trial censored. Of its indicators, it keeps only the times that it had reached.

        It keeps its trace too.
        """
        reached = {"wall_time": wall, "cpu_time": cpu}
        self.values[row] = [reached.get(name, np.nan) for name in indicators]
        self.status[row] = TIMEOUT
        if self.trace and len(points := self.trace.take()):
            self.keep_trace(row, points)

    def answer(self, row: int, text: str) -> None:
        self.answers[row] = stored_answer(text)


def blank_outcome(rows: int, indicators: int, explain: Callable[[int, str], None]) -> Outcome:
    """An outcome with no deadline, for running trials in this process."""
    progress = np.zeros(PROGRESS_SLOTS, np.int64)
    progress[DEADLINE] = np.iinfo(np.int64).max
    return Outcome(
        progress,
        np.full((rows, indicators), np.nan),
        np.zeros((rows, indicators), f"S{WORD_BYTES}"),
        np.zeros(rows, np.uint8),
        np.zeros(rows, f"S{ANSWER_BYTES}"),
        explain,
    )
