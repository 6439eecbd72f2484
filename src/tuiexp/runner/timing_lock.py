"""One user's timed runs on one machine take turns, so that none spoils another's times."""

import fcntl
import os
from contextlib import suppress

from platformdirs import user_state_path

from tuiexp.files import writable_folder
from tuiexp.store.state import this_host, try_lock

_REMEDY = "Timed runs take turns there. Set XDG_STATE_HOME to a local folder, and resume the run."


class TimingLock:
    """The lock that a timed run holds while it runs trials."""

    def __init__(self, name: str) -> None:
        self._name, self._held = name, False
        # A home folder may be shared between machines, so the lock is named after this one.
        self._folder = writable_folder(user_state_path("tuiexp"))
        path = self._folder / f"timing-{this_host()}.lock"
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)

    def take(self) -> bool:
        """Whether it is now, or still, this run's turn."""
        if not self._held:
            if not try_lock(self._descriptor, self._folder, _REMEDY):
                return False
            self._held = True
            os.ftruncate(self._descriptor, 0)
            with suppress(OSError):  # on a full disk, those who wait are not told for whom
                os.pwrite(self._descriptor, os.fsencode(self._name), 0)
        return True

    def holder(self) -> str:
        return os.fsdecode(os.pread(self._descriptor, 4096, 0))

    def release(self) -> None:
        fcntl.flock(self._descriptor, fcntl.LOCK_UN)
        self._held = False

    def close(self) -> None:
        os.close(self._descriptor)
