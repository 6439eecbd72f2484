"""Noticing when numba compiles during a trial, so that it is neither timed nor timed out."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from tuiexp.harness.batch import STARTED, Outcome


class CompileWatch:
    """The time spent compiling since `reset`."""

    def __init__(self) -> None:
        self.wall_seconds = self.cpu_seconds = 0.0

    def reset(self) -> None:
        self.wall_seconds = self.cpu_seconds = 0.0

    @contextmanager
    def watching(self, outcome: Outcome) -> Iterator[None]:
        if "numba" not in sys.modules:
            yield
            return
        from numba.core import event

        with event.install_listener("numba:compiler_lock", _listener_class()(self, outcome)):
            yield


@cache
def _listener_class() -> Any:
    """A listener for numba's compiler. It can be defined only once numba is loaded."""
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        def __init__(self, watch: CompileWatch, outcome: Outcome) -> None:
            self._watch, self._progress, self._depth = watch, outcome.progress, 0

        def on_start(self, _: object) -> None:
            if not self._depth:
                self._start = time.monotonic(), time.process_time()
            self._depth += 1
            self._progress[STARTED] = 0

        def on_end(self, _: object) -> None:
            self._depth -= 1
            if not self._depth:
                self._watch.wall_seconds += time.monotonic() - self._start[0]
                self._watch.cpu_seconds += time.process_time() - self._start[1]
                self._progress[STARTED] = time.monotonic_ns()

    return Listener
