"""Ending a trial that is about to use up the machine's memory, whatever the design's limits."""

import time
from collections.abc import Callable

from tuiexp.design.status import MEMOUT
from tuiexp.harness.exceeded import ExceededLimit
from tuiexp.harness.limits import FASTEST_GROWTH
from tuiexp.resources import free_memory
from tuiexp.text import size

_RESERVE = 500_000_000
"""With more free memory than this, no trial is ended."""
_MOST_PER_FREE_BYTE = 8
"""Below that, a worker may hold this many times what is still free. So the largest ends first."""
_HARMLESS = 300_000_000
"""A worker that holds less than this is not the cause."""
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.01, 1.0


class MemoryGuard:
    """Samples the free memory, more often as less is left. Call `check` after each `pause`."""

    def __init__(self) -> None:
        self.pause, self._due = _LONGEST_PAUSE, 0.0

    def check(self, used_bytes: Callable[[], int]) -> ExceededLimit | None:
        """A memout, if the worker that holds these bytes must now be killed."""
        if (now := time.monotonic()) < self._due:
            return None
        free = free_memory()
        self.pause = min(max((free - _RESERVE) / FASTEST_GROWTH, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        self._due = now + self.pause
        if free > _RESERVE or (used := used_bytes()) < max(_MOST_PER_FREE_BYTE * free, _HARMLESS):
            return None
        message = f"it was using {size(used)} when the machine was about to run out of memory"
        return ExceededLimit(MEMOUT, message)
