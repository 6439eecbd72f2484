"""Noticing that the user's code reads a clock in a design that was not thought to be timed."""

import mmap
import os
import sys
import time
from collections.abc import Callable
from typing import Any

from tuiexp.harness.libraries import is_installed

READS_CLOCK = "reads a clock"
"""The kind of the fact that it does."""
_CLOCKS = ("time", "perf_counter", "process_time", "thread_time", "monotonic", "clock_gettime")
_PACKAGE = os.path.dirname(os.path.dirname(__file__))


class ClockWatch:
    """Wraps the clocks of `time`. Make it before the user's code is imported, under any name."""

    def __init__(self) -> None:
        self._read = mmap.mmap(-1, 1)  # forks share it
        for name in (*_CLOCKS, *(f"{name}_ns" for name in _CLOCKS)):
            setattr(time, name, _WatchedClock(getattr(time, name), self._read))

    def was_read(self) -> bool:
        """Whether a clock was read since the last call. Compiled code reads `tuiexp.clocks`."""
        read, self._read[0] = self._read[0], False
        return bool(read) or "tuiexp.clocks" in sys.modules


class _WatchedClock:
    """Like the built-in function that it wraps, it doesn't become a method in a class."""

    def __init__(self, clock: Callable[..., Any], read: mmap.mmap) -> None:
        self._clock, self._read = clock, read
        self._by_user: dict[str, bool] = {}
        self.__name__, self.__module__ = clock.__name__, clock.__module__

    def __call__(self, *arguments: Any) -> Any:
        # A library reads clocks for its logs and timeouts. `timeit` does so for its caller.
        caller = sys._getframe().f_back
        if (file := caller.f_code.co_filename if caller else _PACKAGE) not in self._by_user:
            library = is_installed(file) or file.startswith((_PACKAGE, "<"))
            self._by_user[file] = not library or file == "<timeit-src>"
        if self._by_user[file]:
            self._read[0] = True
        return self._clock(*arguments)

    def __reduce__(self) -> str:
        return self.__name__
