"""A running run's link with the outside: the state it publishes and the requests it reads."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tuiexp.errors import RunError
from tuiexp.store.folder import Run
from tuiexp.store.state import Ownership, read_request, write_state

_HEARTBEAT = 5.0


class FailedCheck(RunError):
    """A check shows that the results so far can't be trusted. A new run's are then removed."""


class RunLost(RunError):
    """The folder is no longer this runner's, so it must write nothing more there."""


class RunControl:
    """One run's state file and control file, as its runner uses them."""

    def __init__(
        self,
        run: Run,
        lock: int,
        signalled: Callable[[], str],
        watch: Callable[["RunControl"], None],
    ) -> None:
        """`signalled` names the signal that asked this process to end, if one has."""
        self.run, self.state = run, run.state()
        self._ownership = Ownership(run.path, lock)
        self._signalled, self._watch = signalled, watch
        self._written = time.monotonic()

    def require_ownership(self) -> None:
        """Raise RunLost unless the folder is still the one that this runner locked."""
        if reason := self._ownership.why_lost():
            raise RunLost(f"{self.run.path} {reason}, so this runner has ended without writing")

    def update(self, **changes: Any) -> None:
        """Write the state if it has changed, or if other hosts are due a sign of life."""
        self.require_ownership()
        state = replace(self.state, **changes)
        if state != self.state or time.monotonic() - self._written > _HEARTBEAT:
            self.state, self._written = state, time.monotonic()
            write_state(self.run.path, state)

    def request(self) -> str:
        """ "go", "pause" or "stop". Ask several times a second, whatever is being waited for."""
        self.update()
        self._watch(self)
        return "stop" if self._signalled() else read_request(self.run.path)

    def stopping(self) -> bool:
        return self.request() == "stop"

    @property
    def why_stopped(self) -> str:
        return f"stopped by {name}" if (name := self._signalled()) else ""
