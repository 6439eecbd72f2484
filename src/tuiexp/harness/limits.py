"""Limits on the memory and CPU time of all of a trial's processes together, without root.

The processes are sampled from outside, more often as they near a limit. So no allocation fails,
and a program that reserves much address space, as Java does, runs as it would alone.
"""

import time

from tuiexp.harness import process_tree
from tuiexp.harness.exceeded import ExceededLimit, exceeded_limit, timeout
from tuiexp.harness.job import TrialLimits
from tuiexp.harness.total_memory import memory_near

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.01, 0.25
FASTEST_GROWTH = 4e9
"""The bytes a second that a program is assumed to fill at most."""
_SAMPLING_SHARE = 0.03
"""The most of one core that sampling takes, which matters with hundreds of threads."""
_HANG_FACTOR, _HANG_SECONDS = 2, 10
"""Under a CPU limit alone, a trial hangs after this many times the limit, plus these seconds."""


class LimitWatch:
    """Samples one trial's processes. Make it as the trial starts, then `check` after each `pause`.

    Under a CPU limit it also enforces `timeout`, leaving out the time spent waiting for a
    processor, so that the machine's load doesn't decide who times out.
    """

    def __init__(self, limits: TrialLimits, root: int, *, with_root: bool) -> None:
        """The trial is `root` with all below it, or else only the children that it now gains."""
        self._limits, self._root, self._with_root = limits, root, with_root
        self._spared = set() if with_root else set(process_tree.children(root))
        self._cpu = self._cpu_before = sum(map(process_tree.cpu_seconds, self._processes()))
        self._start = self._sampled = time.monotonic()
        self._elapsed = 0.0
        """The wall time so far, less the time spent waiting for a processor."""
        self.pause = self._pause_at(0.0, 0)

    def check(self) -> ExceededLimit | None:
        """The limit that the trial has passed by now, if any. The caller must then kill it."""
        limits, began = self._limits, time.thread_time()
        processes, now = self._processes(), time.monotonic()
        cpu = max(sum(map(process_tree.cpu_seconds, processes)), self._cpu)
        memory = memory_near(self._roots(), limits.memory_limit) if limits.memory_limit else 0
        if limits.cpu_limit:
            # A much longer gap means that this process was suspended, and saw nothing.
            step = min(now - self._sampled, 4 * max(self.pause, _LONGEST_PAUSE))
            runnable = any(map(process_tree.is_runnable, processes))
            self._elapsed += min(step, cpu - self._cpu) if runnable else step
        self._cpu, self._sampled = cpu, now
        used, wall = cpu - self._cpu_before, now - self._start
        cost = time.thread_time() - began
        self.pause = max(self._pause_at(used, memory), cost / _SAMPLING_SHARE)
        if exceeded := exceeded_limit(limits, wall, used, memory):
            return exceeded
        if limits.cpu_limit and self._elapsed > (limit := self._wall_limit(limits.cpu_limit)):
            return timeout(limit, used)
        return None

    def cpu_seconds(self) -> float:
        """The CPU time that the trial has used by now."""
        return max(sum(map(process_tree.cpu_seconds, self._processes())) - self._cpu_before, 0.0)

    def _wall_limit(self, cpu_limit: float) -> float:
        return self._limits.timeout or _HANG_FACTOR * cpu_limit + _HANG_SECONDS

    def _pause_at(self, cpu: float, memory: int) -> float:
        """The seconds in which a trial with this usage can hardly reach a limit."""
        limits, pause = self._limits, _LONGEST_PAUSE
        if limits.memory_limit:
            pause = min(pause, (limits.memory_limit - memory) / FASTEST_GROWTH)
        if limit := limits.cpu_limit:
            pause = min(pause, limit - cpu, self._wall_limit(limit) - self._elapsed)
        return max(pause, _SHORTEST_PAUSE)

    def _processes(self) -> list[int]:
        """Parents come first, so that a child that is reaped meanwhile never counts twice."""
        return list(process_tree.with_descendants(self._roots()))

    def _roots(self) -> list[int]:
        tops = [self._root] if self._with_root else process_tree.children(self._root)
        return [pid for pid in tops if pid not in self._spared]
