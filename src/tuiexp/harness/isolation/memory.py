"""The memory that a call needs, by two measurements that make up for each other's gaps."""

import _tracemalloc as tracemalloc  # without the reports, which are slow to import
from collections.abc import Callable

from tuiexp.harness.batch import Meter
from tuiexp.harness.processes import memory_status, reset_peak_resident_size
from tuiexp.harness.total_memory import CallMemory

_MAX_TRACED_BYTES = 32_000_000
"""Above this the resident size is exact enough, and tracing would be slow."""
_RESIDENT_NOISE = 1_000_000
"""The kernel counts resident pages in batches, and the interpreter touches some of its own."""


class ResidentGrowth(Meter):
    """How far the resident size rose. It sees every library and process, but not small amounts."""

    def __init__(self, others: CallMemory) -> None:
        self._others = others

    def start(self) -> None:
        self._total = self._others.total()
        self._others.begin()
        reset_peak_resident_size()
        self._resident, self._code = memory_status(b"VmRSS", b"RssFile")

    def stop(self) -> None:
        highest, code = memory_status(b"VmHWM", b"RssFile")
        # A fork maps the libraries' code again as it runs it.
        own = highest - self._resident - (code - self._code)
        # A child's peak starts at its parent's size.
        child = self._others.largest_child() - self._resident
        self.reading = max(own, child, self._others.peak() - self._total, 0)


class TracedPeak(Meter):
    """The most bytes that Python, NumPy and numba had allocated at once. It is exact."""

    def start(self) -> None:
        tracemalloc.stop()
        tracemalloc.start()

    def stop(self) -> None:
        self.reading = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()


def peak(resident_growth: int, trace: Callable[[], int | None]) -> int:
    """A call's peak memory. `trace` makes the call again with `TracedPeak`, if it can."""
    traced = trace() if resident_growth < _MAX_TRACED_BYTES else None
    return resident_growth if traced is None else max(traced, resident_growth - _RESIDENT_NOISE)
