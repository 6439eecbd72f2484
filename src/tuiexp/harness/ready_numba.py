"""Loading numba and warming its compiler, in a worker that has no job yet.

Nothing of the user's is loaded, and nothing is run. If the head start could make a difference to
the job that comes, the worker ends itself, and its supervisor starts an ordinary one.
"""

import gc
import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress

from tuiexp.harness.job import Job
from tuiexp.harness.session import Session

LOAD_NUMBA = "load numba"
"""The message that may come before a worker's job."""


class ReadyNumba:
    """A warm compiler, and what was true when it was loaded."""

    def __init__(self) -> None:
        self._libraries, self._variables = _library_stamps(), _variables()
        with suppress(Exception):  # the job will report whatever is wrong with numba
            from tuiexp.harness.compiled.warming import warm_compiler

            warm_compiler()
        gc.collect()
        gc.freeze()

    def check_job(self, job: Job, users_files: Iterable[str]) -> None:
        """Call this just before the user's code is imported."""
        names = {os.path.basename(file.removesuffix("/__init__.py")) for file in users_files}
        hidden = any(name.removesuffix(".py") in sys.modules for name in names)
        # Libraries count the processors, and start their threads, as they are loaded.
        _end_unless(not hidden and job.pin is None and self._libraries == _library_stamps())
        self._variables = _variables()

    def check_loaded(self, session: Session) -> None:
        """The code may have set a variable that a library reads as it is loaded."""
        _end_unless(session.uses_numba() and self._variables == _variables())


def _library_stamps() -> list[int]:
    """Installing a package changes the time of its folder."""
    return [os.stat(path).st_mtime_ns for path in sys.path if os.path.isdir(path)]


def _variables() -> dict[str, str]:
    return {name: text for name, text in os.environ.items() if name != "NUMBA_CACHE_DIR"}


def _end_unless(as_if_new: bool) -> None:
    if not as_if_new:
        os.kill(os.getpid(), signal.SIGKILL)
