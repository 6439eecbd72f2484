"""Trials on their way to a program, and their results on the way back."""

import math
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from time import monotonic_ns
from typing import Any

from tuiexp.harness.answers import ANSWER_BYTES, Tolerance, stored_answer
from tuiexp.harness.call_plan import CallPlan
from tuiexp.harness.measured import CPU, WALL
from tuiexp.harness.status import FAILED, OK, TIMEOUT
from tuiexp.harness.trace_buffer import BUFFER_BYTES, Points, TraceBuffer
from tuiexp.harness.words import HOLDS_WORD, WORD_BYTES

STARTED, DONE, DEADLINE = range(3)
"""The slots of `Outcome.progress`."""
MEMORY_SLOTS = slice(8, 16)
"""Those of its slots that `total_memory` uses."""
PROGRESS_BYTES = 8 * MEMORY_SLOTS.stop
"""Its size, which also leaves room for `Outcome.nested_progress`."""
NO_DEADLINE = 2**63 - 1

Settings = Mapping[str, Any]
Cell = float | bytes
"""An indicator's value: a number, or an encoded word."""


class Meter(ABC):
    """Something that is measured around a call, outside its clocks."""

    reading = 0

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...

    def around(self, call: "partial[Any]") -> "partial[Any]":
        """What to call in place of a Python call."""
        return call


@dataclass(frozen=True)
class Batch:
    """Trials to run, a row each, in execution order. Rows of one round are adjacent."""

    points: Sequence[Settings]
    """The settings of every design point. In later batches, points may have been appended."""
    point: "array[int]"
    trial: "array[int]"
    """From 1. Warm-up trials, which are thrown away, have 0."""
    key: "array[int]"
    """64 well-mixed bits from which all of the trial's random numbers must come."""
    noise: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """This row's draw of each noise parameter."""
    plan: CallPlan = field(default_factory=CallPlan)
    meter: Meter | None = None
    caps: Mapping[int, float] = field(default_factory=dict)
    """For some points, the seconds after which a trial is ended, before its usual time limit."""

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

    def settings(self, row: int) -> Settings:
        fixed = self.points[self.point[row]]
        if not self.noise:
            return fixed
        return {**fixed, **{name: draws[row] for name, draws in self.noise.items()}}


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Outcome:
    """Where a session puts results. The memory is shared with the process that watches it.

    That process keeps the first `progress[DONE]` rows if the worker dies, and blames the next.
    It kills the worker when `progress[STARTED]`, a `time.monotonic_ns()`, is older than the
    timeout; 0 there means that no trial is running, as while compiling. A session returns early,
    with at least one row done, once the clock passes `progress[DEADLINE]`.
    """

    width: int
    """The number of the design's indicators."""
    progress: "memoryview[int]"
    values: "memoryview[float]"
    """Row after row, a cell for each indicator; NaN to begin with."""
    words: "memoryview[int]"
    """`WORD_BYTES` for each cell. They count only where the cell is `HOLDS_WORD`."""
    answers: "memoryview[int]"
    """`ANSWER_BYTES` for each row: the output named by the design's `agree`, as text."""
    status: "memoryview[int]"
    """OK to begin with."""
    trace: TraceBuffer | None = None
    """Where a function's trace grows, for the watching process to keep after a timeout."""
    explain: Callable[[int, str], None] = _ignore
    """Records why a row is not OK."""
    keep: Callable[[int, tuple[bytes, bytes]], None] = _ignore
    """Passes on a row's standard output and standard error, each compressed, to be stored."""
    keep_trace: Callable[[int, Points], None] = _ignore
    """Passes on a row's finished trace, to be stored."""
    report: Callable[[str, Any], None] = _ignore
    """Passes on a fact that is about the run rather than one trial: its kind, and its value."""

    def rows(self) -> Iterator[int]:
        """The rows still to run, keeping `progress` for a loop written in Python."""
        progress, clock = self.progress, monotonic_ns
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
        return replace(
            self,
            values=self.values[: rows * self.width],
            words=self.words[: rows * self.width * WORD_BYTES],
            answers=self.answers[: rows * ANSWER_BYTES],
            status=self.status[:rows],
        )

    def clear(self, first: int = 0) -> None:
        """Make the rows from this one on blank, so that they are run next."""
        rows = len(self.status) - first
        self.values[first * self.width :] = array("d", [math.nan]) * (rows * self.width)
        self.status[first:] = bytes([OK]) * rows
        self.progress[DONE] = first

    def nested_progress(self) -> "memoryview[int]":
        """The progress of a run within one row. It shares STARTED, and so the timeout."""
        return self.progress[::3]

    def put(self, row: int, column: int, value: Cell) -> None:
        cell = row * self.width + column
        if isinstance(value, bytes):
            self.words[_part(cell, WORD_BYTES)] = value.ljust(WORD_BYTES, b"\0")
            value = HOLDS_WORD
        self.values[cell] = value

    def put_row(self, row: int, values: Sequence[Cell]) -> None:
        for column, value in enumerate(values):
            self.put(row, column, value)

    def cells(self, row: int) -> list[Cell]:
        return [
            bytes(self.words[_part(cell, WORD_BYTES)]) if value == HOLDS_WORD else value
            for cell, value in enumerate(self.values[_part(row, self.width)], row * self.width)
        ]

    def answer(self, row: int, text: str, tolerance: Tolerance | None = None) -> None:
        self.answer_of(row)[:] = stored_answer(text, tolerance).ljust(ANSWER_BYTES, b"\0")

    def answer_of(self, row: int) -> "memoryview[int]":
        return self.answers[_part(row, ANSWER_BYTES)]

    def end(self, row: int, status: int, message: str) -> None:
        """Give a trial a status under which it has no values."""
        self.put_row(row, [math.nan] * self.width)
        self.status[row] = status
        self.explain(row, message)

    def fail(self, row: int, message: str) -> None:
        """Mark a trial failed. The message's first line stands alone; details may follow."""
        self.end(row, FAILED, message)

    def time_out(self, row: int, indicators: Sequence[str], wall: float, cpu: float) -> None:
        """Mark a trial censored. It keeps only the times that it had reached, and its trace."""
        self.put_row(row, [{WALL: wall, CPU: cpu}.get(name, math.nan) for name in indicators])
        self.status[row] = TIMEOUT
        if self.trace and (points := self.trace.take()).x:
            self.keep_trace(row, points)


def outcome_bytes(rows: int, width: int) -> int:
    """The memory that an outcome of this size needs."""
    return sum(_part_sizes(rows, width))


def outcome_in(memory: Any, rows: int, width: int) -> Outcome:
    """The outcome that lies in `outcome_bytes` of memory."""
    rest, parts = memoryview(memory), []
    for size in _part_sizes(rows, width):
        parts.append(rest[:size])
        rest = rest[size:]
    progress, trace, values, *others = parts
    words, answers, status = others
    buffer = TraceBuffer(trace)
    return Outcome(width, progress.cast("q"), values.cast("d"), words, answers, status, buffer)


def blank_outcome(rows: int, width: int, explain: Callable[[int, str], None] = _ignore) -> Outcome:
    """An outcome with no deadline, for running trials in this process."""
    progress, _, values, *others = _part_sizes(rows, width)
    words, answers, status = (memoryview(bytearray(size)) for size in others)
    numbers = memoryview(bytearray(progress)).cast("q"), memoryview(bytearray(values)).cast("d")
    outcome = Outcome(width, *numbers, words, answers, status, explain=explain)
    outcome.clear()
    outcome.progress[DEADLINE] = NO_DEADLINE
    return outcome


def _part_sizes(rows: int, width: int) -> tuple[int, ...]:
    cells = rows * width
    return PROGRESS_BYTES, BUFFER_BYTES, 8 * cells, WORD_BYTES * cells, ANSWER_BYTES * rows, rows


def _part(index: int, size: int) -> slice:
    return slice(index * size, (index + 1) * size)
