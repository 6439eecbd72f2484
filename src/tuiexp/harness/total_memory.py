"""The resident memory of several processes together, in which a shared page counts once.

The kernel keeps the peak of each process, but not that of their sum. So the sum is sampled, from
a process that is not being timed.
"""

import os
import resource
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from tuiexp.harness.process_tree import (
    is_fork,
    peak_size,
    proc_file,
    proportional_size,
    with_descendants,
)

FIRST_SAMPLE_SECONDS = 0.01
_TIMED_SHARE, _UNTIMED_SHARE = 0.005, 0.05
"""The most of one core that sampling takes."""
_WALK_SECONDS_PER_BYTE = 1e-11
"""About what the kernel needs to find out which resident pages are shared."""
_CALL, _WORKER, _CALLER, _PEAK, _PEAK_OF = range(5)
"""The shared slots. A call is known by the time at which it began."""
_PAGE = os.sysconf("SC_PAGE_SIZE")


class _Sizes(NamedTuple):
    """A process's memory in bytes, from counters that can be read without disturbing it."""

    virtual: int
    anonymous: int
    mapped: int
    """The resident pages of files and of shared memory."""
    parent: int


class MemorySampler:
    """Follows the peak of one trial. Make it as the trial starts, and `sample` after each `pause`.

    A trial with a single process gives 0, since the kernel knows its peak exactly.
    """

    def __init__(
        self, roots: Callable[[], Iterable[int]], *, timed: bool, templates: int = 0
    ) -> None:
        """`templates` are those of the processes that only hold the pages of a trial's fork."""
        self._single = 1 + templates
        self._roots, self._share = roots, _TIMED_SHARE if timed else _UNTIMED_SHARE
        self._start, self._spent = time.monotonic(), 0.0
        self._walked: tuple[set[int], int] = set(), 0
        """The processes whose pages were last walked, and their total less their anonymous size."""
        self.pause = FIRST_SAMPLE_SECONDS

    def sample(self) -> int:
        """The bytes that the processes hold now, at least."""
        began = time.thread_time()
        sizes = _sizes(self._roots())
        # Half of the time goes to looking, and half is saved up for walking the pages.
        self.pause = max(FIRST_SAMPLE_SECONDS, 2 * (time.thread_time() - began) / self._share)
        total = self._total(sizes) if len(sizes) > self._single else 0
        self._spent += time.thread_time() - began
        return total

    def _total(self, sizes: dict[int, _Sizes]) -> int:
        anonymous = sum(one.anonymous for one in sizes.values())
        cost = _WALK_SECONDS_PER_BYTE * sum(one.anonymous + one.mapped for one in sizes.values())
        if self._spent + cost <= self._share * (time.monotonic() - self._start):
            proportional = sum(map(proportional_size, sizes))
            # If a process came or went meanwhile, the shares of a page don't add up to one.
            if (after := _sizes(self._roots())).keys() == sizes.keys():
                # What they gained during the walk must not count again in the later samples.
                most = sum(max(sizes[pid].anonymous, after[pid].anonymous) for pid in sizes)
                self._walked = set(sizes), proportional - most
        walked, difference = self._walked
        # Anonymous memory that is gained without a fork is never shared.
        exact = anonymous + difference if walked == sizes.keys() else 0
        return max(exact, _unshared(sizes))


class CallMemory:
    """A function's side of the sampling: it says when a call runs, and is told the peak.

    Make it in the worker. A `CallSampler` in the supervisor has the same shared `slots`.
    """

    def __init__(self, slots: "memoryview[int]") -> None:
        self._slots, self._worker = slots, os.getpid()
        self._largest_child = 0

    def begin(self) -> None:
        self._largest_child = _largest_child()
        self._slots[_WORKER], self._slots[_CALLER] = self._worker, os.getpid()
        self._slots[_CALL] = time.monotonic_ns()

    def total(self) -> int:
        """The bytes that the worker's processes hold now."""
        return sum(map(proportional_size, with_descendants([self._worker])))

    def peak(self) -> int:
        """The sampled peak since the call began; 0 if it had no other processes."""
        return self._slots[_PEAK] if self._slots[_PEAK_OF] == self._slots[_CALL] else 0

    def largest_child(self) -> int:
        """The peak of the largest child that has ended since, which may fall between samples."""
        return largest if (largest := _largest_child()) > self._largest_child else 0

    def end(self) -> None:
        self._slots[_CALL] = self._slots[_PEAK_OF] = self._slots[_PEAK] = 0


class CallSampler:
    """Samples the calls that a `CallMemory` announces. Call `sample` after each `pause`."""

    def __init__(self, slots: "memoryview[int]", *, timed: bool) -> None:
        self._slots, self._timed = slots, timed
        self._call = self._peak = 0
        self._sampler: MemorySampler | None = None
        self._due = 0.0

    @property
    def pause(self) -> float:
        return max(self._due - time.monotonic(), 0)

    def sample(self) -> None:
        slots = self._slots
        if self.pause:
            return
        if (call := slots[_CALL]) != self._call:  # a short call is never sampled
            worker, forked = slots[_WORKER], slots[_CALLER] != slots[_WORKER]
            sampler = MemorySampler(lambda: [worker], timed=self._timed, templates=forked)
            self._call, self._peak, self._sampler = call, 0, sampler if call else None
        elif self._sampler:
            self._peak = max(self._peak, self._sampler.sample())
            if slots[_CALL] == call:
                slots[_PEAK], slots[_PEAK_OF] = self._peak, call
        pause = self._sampler.pause if self._sampler else FIRST_SAMPLE_SECONDS
        self._due = time.monotonic() + pause


def memory_near(roots: Iterable[int], limit: int) -> int:
    """The processes' resident bytes. Their pages are walked only if the limit depends on it."""
    resident = {pid: one.anonymous + one.mapped for pid, one in _sizes(roots).items()}
    if max(resident.values(), default=0) <= limit < sum(resident.values()):
        # Another user's pages can't be walked.
        return sum(proportional_size(pid) or whole for pid, whole in resident.items())
    return sum(resident.values())


def _largest_child() -> int:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024


def _sizes(roots: Iterable[int]) -> dict[int, _Sizes]:
    """The sizes of those processes that have memory of their own."""
    sizes: dict[int, _Sizes] = {}
    for pid, parent in with_descendants(roots).items():
        pages = proc_file(pid, "statm").split()[:3] or [b"0"] * 3
        virtual, resident, mapped = (int(count) * _PAGE for count in pages)
        # Between vfork and exec, a child shows its parent's memory as its own.
        above = sizes.get(parent)
        if resident and not (above and (above.virtual, above.mapped) == (virtual, mapped)):
            sizes[pid] = _Sizes(virtual, resident - mapped, mapped, parent)
    return sizes


def _unshared(sizes: dict[int, _Sizes]) -> int:
    """A lower bound on the total, which leaves out all that may be shared."""
    anonymous, inherited = 0, dict[int, int]()
    for pid, one in sizes.items():
        if not is_fork(pid):
            anonymous += one.anonymous
        elif parent := sizes.get(one.parent):
            if one.parent not in inherited:  # at most all that the parent has ever held
                inherited[one.parent] = peak_size(one.parent) - parent.mapped
            anonymous += max(one.anonymous - max(inherited[one.parent], parent.anonymous), 0)
    return anonymous + max(one.mapped for one in sizes.values())
