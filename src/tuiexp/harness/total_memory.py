"""The resident memory of several processes together, in which a shared page counts once.

The kernel keeps the peak of each process, but not that of their sum. So the sum is sampled, from
a process that is not being timed.
"""

import os
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from tuiexp.harness.process_tree import is_fork, proc_file, proportional_size, with_descendants

FIRST_SAMPLE_SECONDS = 0.01
_TIMED_SHARE, _UNTIMED_SHARE = 0.005, 0.05
"""The most of one core that sampling takes."""
_WALK_SECONDS_PER_BYTE = 5e-12
"""About what the kernel needs to find out which resident pages are shared."""
_PAGE = os.sysconf("SC_PAGE_SIZE")


class _Sizes(NamedTuple):
    """A process's memory in bytes, from counters that can be read without disturbing it."""

    virtual: int
    anonymous: int
    mapped: int
    """The resident pages of files and of shared memory."""


class MemorySampler:
    """Follows the peak of one trial. Make it as the trial starts, and `sample` after each `pause`.

    A trial with a single process gives 0, since the kernel knows its peak exactly.
    """

    def __init__(self, roots: Callable[[], Iterable[int]], *, timed: bool) -> None:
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
        total = self._total(sizes) if len(sizes) > 1 else 0
        self._spent += time.thread_time() - began
        return total

    def _total(self, sizes: dict[int, _Sizes]) -> int:
        anonymous = sum(one.anonymous for one in sizes.values())
        cost = _WALK_SECONDS_PER_BYTE * sum(one.anonymous + one.mapped for one in sizes.values())
        if self._spent + cost <= self._share * (time.monotonic() - self._start):
            proportional = sum(map(proportional_size, sizes))
            # If a process came or went meanwhile, the shares of a page don't add up to one.
            if _sizes(self._roots()).keys() == sizes.keys():
                self._walked = set(sizes), proportional - anonymous
        walked, difference = self._walked
        # Anonymous memory that is gained without a fork is never shared.
        exact = anonymous + difference if walked == sizes.keys() else 0
        return max(exact, _unshared(sizes))


def _sizes(roots: Iterable[int]) -> dict[int, _Sizes]:
    """The sizes of those processes that have memory of their own."""
    sizes: dict[int, _Sizes] = {}
    for pid, parent in with_descendants(roots).items():
        pages = proc_file(pid, "statm").split()[:3] or [b"0"] * 3
        virtual, resident, mapped = (int(count) * _PAGE for count in pages)
        # Between vfork and exec, a child shows its parent's memory as its own.
        above = sizes.get(parent)
        if resident and not (above and (above.virtual, above.mapped) == (virtual, mapped)):
            sizes[pid] = _Sizes(virtual, resident - mapped, mapped)
    return sizes


def _unshared(sizes: dict[int, _Sizes]) -> int:
    """A lower bound on the total, which leaves out all that may be shared."""
    anonymous = sum(one.anonymous for pid, one in sizes.items() if not is_fork(pid))
    return anonymous + max(one.mapped for one in sizes.values())
