"""Noticing that the machine disturbed a short timing, so that its trial can be run again.

One such timing can outweigh a hundred others. The evidence is never the benchmark's own time, so
a benchmark that is slow now and then keeps its slow trials.
"""

import mmap
import resource
import time
from collections import deque
from typing import NamedTuple

_REFERENCE_STEPS = 4000
"""The reference work then takes about 40 microseconds."""
_SLOWED, _PREEMPTED = 1.25, 1.05
_REMEMBERED = 40
"""The machine's full speed is the best that it had in so many trials."""
_LONGEST_SECONDS = 0.1
"""A longer timing averages the disturbances out, and its two ends say little about it."""
_REPEATS_PER_TRIAL, _MOST_SAVED = 0.5, 10
"""So a machine that is always busy makes a run at most half as long again."""


class Start(NamedTuple):
    """What was read just before a timing."""

    reference: float
    blocks: int


class DisturbanceWatch:
    """Make it in the worker. Its forks call `start` and `end` around each timing."""

    def __init__(self) -> None:
        self._last = memoryview(mmap.mmap(-1, 24)).cast("d")
        """Of the last timing: the reference's time before and after, and if it was preempted."""
        self._references: deque[float] = deque(maxlen=_REMEMBERED)
        self._repeats_left: float = _MOST_SAVED

    def start(self) -> Start:
        return Start(_reference_seconds(), _times_blocked())

    def end(self, start: Start, wall: float, cpu: float) -> None:
        """A call that has blocked may have waited for work of its own, which is no disturbance."""
        preempted = wall > _PREEMPTED * cpu and _times_blocked() == start.blocks
        self._last[0] = start.reference if wall < _LONGEST_SECONDS else 0
        self._last[1], self._last[2] = _reference_seconds(), preempted

    def wants_repeat(self) -> bool:
        """In the worker, after each trial: whether to run it again."""
        (before, after, preempted), self._last[0] = self._last, 0
        if not before:
            return False
        self._references.append(min(before, after))
        disturbed = bool(preempted) or max(before, after) > _SLOWED * min(self._references)
        repeat = disturbed and self._repeats_left >= 1
        earned = -1 if repeat else _REPEATS_PER_TRIAL
        self._repeats_left = min(self._repeats_left + earned, _MOST_SAVED)
        return repeat


def _reference_seconds() -> float:
    sum(range(_REFERENCE_STEPS // 10))  # the benchmark has emptied the caches
    start = time.perf_counter()
    sum(range(_REFERENCE_STEPS))
    return time.perf_counter() - start


def _times_blocked() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
