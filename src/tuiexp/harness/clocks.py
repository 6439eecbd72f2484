"""The functions of `tuiexp.clocks`, as plain Python runs them."""

import time
from typing import TypeVar

T = TypeVar("T")


def wall_time() -> float:
    """Elapsed seconds on a clock that never steps back."""
    return time.monotonic()


def cpu_time() -> float:
    """Seconds of processor time used by this process, in all its threads."""
    return time.process_time()


def keep(value: T) -> T:
    """The value, worked out by now. The compiler may drop or move work that nothing keeps."""
    return value
