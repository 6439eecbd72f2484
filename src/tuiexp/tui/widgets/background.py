"""Slow work on a thread of its own, where only the latest request matters."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from textual.message_pump import MessagePump

from tuiexp.errors import InputError, RunError
from tuiexp.tui.error_text import error_text

T = TypeVar("T")
_SWITCH_SECONDS = 0.0005
"""A key passes between threads dozens of times, and each time waits out a busy job's turn."""


class Background:
    """A thread for slow jobs. One runs at a time, and one waits: a held key builds no queue.

    Textual's thread workers can't be abandoned, so quitting would wait for a long analysis.
    """

    def __init__(self, owner: MessagePump) -> None:
        self._owner = owner
        self._lock = threading.Lock()
        self._waiting: Callable[[], None] | None = None
        self._costs = deque([0.0, 0.0], maxlen=2)
        self._ended = 0.0
        self.busy = False

    @property
    def cost(self) -> float:
        """Seconds that a job takes. A first one also imports libraries, so it doesn't count."""
        return min(self._costs)

    def rested(self, times: float) -> bool:
        """Whether it has been idle for so many times as long as a job takes."""
        return not self.busy and time.monotonic() >= self._ended + times * self.cost

    def submit(
        self, job: Callable[[], T], done: Callable[[T], Any], failed: Callable[[str], Any]
    ) -> None:
        """`done` gets the result, or `failed` the reason for none, on the interface's thread."""

        def work() -> None:
            start = time.monotonic()
            reply: tuple[Callable[[Any], Any], object]
            try:
                reply = done, job()
            except (InputError, RunError) as error:
                reply = failed, error_text(error)
            except MemoryError:
                reply = failed, "There is not enough memory for this."
            except Exception as error:  # a crash would cost the form's unsaved edits
                reply = failed, f"An error in tuiexp: {error!r}"
            self._ended = time.monotonic()
            self._costs.append(self._ended - start)
            with suppress(RuntimeError):  # the interface has ended
                self._owner.call_later(*reply)

        with self._lock:
            self._waiting = work
            if not self.busy:
                self.busy = True
                sys.setswitchinterval(_SWITCH_SECONDS)
                threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while True:
            with self._lock:
                work, self._waiting = self._waiting, None
                if work is None:
                    self.busy = False
                    return
            work()
