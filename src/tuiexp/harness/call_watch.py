"""Watching a process that calls a function, for a call that passes one of the design's limits."""

import time
from collections.abc import Callable

from tuiexp.harness.exceeded import ExceededLimit, timeout
from tuiexp.harness.job import TrialLimits
from tuiexp.harness.limits import LimitWatch
from tuiexp.harness.status import MEMOUT

_LONGEST_PAUSE, _SHORTEST_PAUSE = 0.05, 0.001
_CHECKS_PER_LIMIT = 20


class CallWatch:
    """The limits on one process and all below it. Call `check` after each `pause`.

    Time counts from `started()`, a `time.monotonic_ns()`, and not while that is 0, as when an
    input is made or code is compiled. Memory counts always.
    """

    def __init__(self, limits: TrialLimits, pid: int, started: Callable[[], int]) -> None:
        self._limits, self._pid, self._started = limits, pid, started
        self._sampled = bool(limits.cpu_limit or limits.memory_limit)
        self._usage: LimitWatch | None = None
        self.call = 0
        """When the call that was last checked had started."""
        limit = min(filter(None, (limits.timeout, limits.cpu_limit, 1.0)))
        self._longest = max(min(limit / _CHECKS_PER_LIMIT, _LONGEST_PAUSE), _SHORTEST_PAUSE)
        self.pause = min(self._longest, 0.01) if limits.memory_limit else self._longest
        self._due = time.monotonic() + self.pause

    def check(self) -> ExceededLimit | None:
        """The limit that has been passed by now, if any. The caller must then kill the process."""
        limits, now = self._limits, time.monotonic()
        if now < self._due or not (self._sampled or limits.timeout):
            return None
        started = self._started()
        if started != self.call or not self._usage:
            self.call, self._usage = started, LimitWatch(limits, self._pid, with_root=True)
        if self._sampled:
            exceeded = self._usage.check()
            self.pause, self._due = min(self._usage.pause, self._longest), now + self._usage.pause
            if exceeded and (started or exceeded.status == MEMOUT):
                return exceeded
        limit = None if limits.cpu_limit else limits.timeout
        if limit and started and now - started / 1e9 > limit:
            return timeout(limit, self._usage.cpu_seconds())
        return None
