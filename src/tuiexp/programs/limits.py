"""Limits on the memory and CPU time of all of a trial's processes together, without root.

The processes are sampled from outside, more often as they near a limit. So no allocation fails,
and a program that reserves much address space, as Java does, runs as it would alone.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from tuiexp.design.model import Design
from tuiexp.programs.exceeded import ExceededLimit, exceeded_limit, timeout

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.01, 0.25
FASTEST_GROWTH = 4e9
"""The bytes a second that a program is assumed to fill at most."""
_SAMPLING_SHARE = 0.03
"""The most of one core that sampling takes, which matters with hundreds of threads."""
_HANG_FACTOR, _HANG_SECONDS = 2, 10
"""Under a CPU limit alone, a trial hangs after this many times the limit, plus these seconds."""
_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")


class LimitWatch:
    """Samples one trial's processes. Make it as the trial starts, then `check` after each `pause`.

    Under a CPU limit it also enforces `timeout`, leaving out the time spent waiting for a
    processor, so that the machine's load doesn't decide who times out.
    """

    def __init__(self, design: Design, root: int, *, with_root: bool) -> None:
        """The trial is `root` with all below it, or else only the children that it now gains."""
        self._design, self._root, self._with_root = design, root, with_root
        self._spared = set() if with_root else set(_children(root))
        self._cpu = self._cpu_before = sum(map(_cpu_seconds, self._processes()))
        self._start = self._sampled = time.monotonic()
        self._elapsed = 0.0
        """The wall time so far, less the time spent waiting for a processor."""
        self.pause = self._pause_at(0.0, 0)

    def check(self) -> ExceededLimit | None:
        """The limit that the trial has passed by now, if any. The caller must then kill it."""
        design, began = self._design, time.thread_time()
        processes, now = list(self._processes()), time.monotonic()
        cpu = max(sum(map(_cpu_seconds, processes)), self._cpu)
        memory = _memory(processes, design.limits.memory_limit) if design.limits.memory_limit else 0
        if design.limits.cpu_limit:
            # A much longer gap means that this process was suspended, and saw nothing.
            step = min(now - self._sampled, 4 * max(self.pause, _LONGEST_PAUSE))
            runnable = any(map(_is_runnable, processes))
            self._elapsed += min(step, cpu - self._cpu) if runnable else step
        self._cpu, self._sampled = cpu, now
        used, wall = cpu - self._cpu_before, now - self._start
        cost = time.thread_time() - began
        self.pause = max(self._pause_at(used, memory), cost / _SAMPLING_SHARE)
        if exceeded := exceeded_limit(design, wall, used, memory):
            return exceeded
        if design.limits.cpu_limit and self._elapsed > (
            limit := self._wall_limit(design.limits.cpu_limit)
        ):
            return timeout(limit, used)
        return None

    def cpu_seconds(self) -> float:
        """The CPU time that the trial has used by now."""
        return max(sum(map(_cpu_seconds, self._processes())) - self._cpu_before, 0.0)

    def _wall_limit(self, cpu_limit: float) -> float:
        return self._design.limits.timeout or _HANG_FACTOR * cpu_limit + _HANG_SECONDS

    def _pause_at(self, cpu: float, memory: int) -> float:
        """The seconds in which a trial with this usage can hardly reach a limit."""
        design, pause = self._design, _LONGEST_PAUSE
        if design.limits.memory_limit:
            pause = min(pause, (design.limits.memory_limit - memory) / FASTEST_GROWTH)
        if limit := design.limits.cpu_limit:
            pause = min(pause, limit - cpu, self._wall_limit(limit) - self._elapsed)
        return max(pause, _SHORTEST_PAUSE)

    def _processes(self) -> Iterator[psutil.Process]:
        """Parents come first, so that a child that is reaped meanwhile never counts twice."""
        tops = [self._root] if self._with_root else _children(self._root)
        waiting = [pid for pid in tops if pid not in self._spared]
        while waiting:
            with suppress(psutil.Error):
                yield psutil.Process(pid := waiting.pop())
                waiting += _children(pid)


def group_memory(leader: int) -> int:
    """The resident bytes of a process, of its process group, and of all below any of them."""
    processes = set[psutil.Process]()
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == leader:
                member = psutil.Process(pid)
                processes |= {member, *member.children(recursive=True)}
    return sum(_resident(processes).values())


def _threads(pid: int) -> list[Path]:
    with suppress(OSError):
        return list(Path(f"/proc/{pid}/task").iterdir())
    return []


def _children(pid: int) -> list[int]:
    """A process's children. psutil reads every process of the machine, so it is the second way."""
    found: list[int] = []
    if not _LISTS_CHILDREN:
        with suppress(psutil.Error):
            found += [child.pid for child in psutil.Process(pid).children()]
        return found
    for thread in _threads(pid):
        with suppress(OSError):
            found += map(int, (thread / "children").read_bytes().split())
    return found


def _cpu_seconds(process: psutil.Process) -> float:
    """With that of the children which it has waited for."""
    with suppress(psutil.Error):
        return float(sum(process.cpu_times()[:4]))
    return 0.0


def _is_runnable(process: psutil.Process) -> bool:
    """Whether any of its threads is running or waiting for a processor."""
    for thread in _threads(process.pid):
        with suppress(OSError):
            if (thread / "stat").read_bytes().rpartition(b")")[2].startswith(b" R"):
                return True
    return False


def _resident(processes: Iterable[psutil.Process]) -> dict[psutil.Process, int]:
    resident = {}
    for process in processes:
        with suppress(psutil.Error):
            resident[process] = process.memory_info().rss
    return resident


def _memory(processes: list[psutil.Process], limit: int) -> int:
    """Their resident bytes. Where it decides the matter, a page that they share counts once."""
    resident = _resident(processes)
    if len(resident) > 1 and max(resident.values()) <= limit < sum(resident.values()):
        for process in resident:
            try:
                resident[process] = process.memory_full_info().pss
            except psutil.AccessDenied:
                pass
            except psutil.Error:
                resident[process] = 0
    return sum(resident.values())
