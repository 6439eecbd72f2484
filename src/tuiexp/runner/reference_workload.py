"""The machine's speed during a timed run, from a small fixed workload timed between its trials."""

import os
import random
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

_TEXT_BYTES = 32_000
_SHARE = 0.02
"""The part of a run's time that goes to the workload, once it has its fewest samples."""
_SHORTEST_GAP = 0.1
_FEWEST_CALLS, _MOST_CALLS = 3, 100
_FEWEST_SAMPLES = 10


class ReferenceWorkload:
    """Samples of the time to compress a fixed text, which takes about a millisecond.

    The work is branchy compiled code that uses the caches, and a new Python doesn't change it.
    """

    def __init__(self, clock: Callable[[], float], pin: int | None) -> None:
        """`clock` and `pin` are those of the trials, so that it is slowed by what slows them."""
        self._clock, self._pin = clock, pin
        letters = bytes(b"etaoin shrdlu ee"[byte % 16] for byte in range(256))
        self._text = random.Random(0).randbytes(_TEXT_BYTES).translate(letters)
        self._times: list[float] = []
        self._spans: list[float] = []
        """The seconds of trials that each sample stands for."""
        self._processor_times: list[float] = []
        self._waiting_times: list[float] = []
        self._sampled_at = 0.0

    def sample_if_due(self, seconds: float) -> None:
        """Take a sample if enough `seconds` of trials have passed. No trial may be running."""
        span = seconds - self._sampled_at
        # The gaps grow with the run, so that a run of days keeps about a thousand samples.
        gap = max(_SHORTEST_GAP, seconds / 100)
        if len(self._times) >= _FEWEST_SAMPLES:
            gap = max(gap, (_FEWEST_CALLS + 1) * self._times[-1] / _SHARE)
        if not self._times or span >= gap:
            self._sample(max(span, _SHORTEST_GAP))
            self._sampled_at = seconds

    def finish(self, seconds: float) -> None:
        """Take the last sample, and as many more as a very short run still lacks."""
        self.sample_if_due(seconds)
        while len(self._times) < _FEWEST_SAMPLES:
            self._sample(_SHORTEST_GAP)

    @property
    def typical_seconds(self) -> float:
        """The mean time of one call over the run, without the extreme tenths; 0 if unknown."""
        if not self._times:
            return 0.0
        tenth = len(self._times) // 10
        kept = np.argsort(self._times)[tenth : len(self._times) - tenth]
        return float(np.average(np.take(self._times, kept), weights=np.take(self._spans, kept)))

    @property
    def cpu_waiting(self) -> float:
        """As in `State`. The longest tenth of the waits is left out, so that one stall is too."""
        kept = np.argsort(self._waiting_times)[: len(self._times) * 9 // 10]
        if len(kept) < _FEWEST_SAMPLES // 2:
            return 0.0
        waiting = np.take(self._waiting_times, kept).sum()
        return float(waiting / (waiting + np.take(self._processor_times, kept).sum() or 1))

    @property
    def speed_drift(self) -> float:
        """As in `State`, from the median of each third of the samples."""
        if len(self._times) < 2 * _FEWEST_SAMPLES:
            return 0.0
        thirds = [np.median(third) for third in np.array_split(self._processor_times, 3)]
        return float(max(thirds) / min(thirds) - 1) if min(thirds) else 0.0

    def _sample(self, span: float) -> None:
        calls = int(_SHARE * span / self._times[-1]) if self._times else 0
        calls = min(max(calls, _FEWEST_CALLS), _MOST_CALLS)
        with _pinned(self._pin):
            zlib.compress(self._text)  # the trials have emptied the caches
            start, wall, cpu = self._clock(), time.monotonic(), time.thread_time()
            for _ in range(calls):
                zlib.compress(self._text)
            seconds = max(self._clock() - start, time.get_clock_info("monotonic").resolution)
            cpu, wall = time.thread_time() - cpu, time.monotonic() - wall
        self._times.append(seconds / calls)
        self._processor_times.append(cpu / calls)
        self._waiting_times.append(max(wall - cpu, 0) / calls)
        self._spans.append(span)


def pooled_reference(old: float, old_seconds: float, new: float, new_seconds: float) -> float:
    """One figure for a resumed run: those of its two parts, weighted by their durations."""
    if not (old and new and old_seconds + new_seconds):
        return old or new
    return (old * old_seconds + new * new_seconds) / (old_seconds + new_seconds)


@contextmanager
def _pinned(cpu: int | None) -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, allowed if cpu is None else {cpu})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
