"""A detached runner, from the outside. It may be started early, and wait for its runs."""

import os
import socket
import subprocess
import sys
from collections.abc import Sequence

from tuiexp.harness.channel import Channel
from tuiexp.harness.job import CHECK_BOUNDS
from tuiexp.programs.function.interpreters import default_python
from tuiexp.programs.loading import expects_numba, process_environment
from tuiexp.resources import usable_cores
from tuiexp.runner.preflight import CheckedDesign

SpareWorker = tuple[str, dict[str, str], bool]
"""A worker's Python, the variables that it doesn't inherit, and whether it is traced."""
_MOST_SPARES = 4
"""Each holds about 150 MB. A run's other workers start as usual."""


class BackgroundRunner:
    """A process that outlives this one and its terminal once it has runs, and otherwise doesn't."""

    def __init__(self, spares: Sequence[SpareWorker] | None = None) -> None:
        """Unless `spares` is None, it loads its libraries and starts those workers at once."""
        self.spares = spares
        self._socket, theirs = socket.socketpair()
        with theirs:
            # The first process forks and ends at once, so that no zombie is left with the caller.
            subprocess.run(
                [sys.executable, "-P", "-m", "tuiexp.runner", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                check=True,
            )
        Channel(self._socket.fileno()).send(spares)

    def hand_over(self, folders: Sequence[str], options: object, files: Sequence[int]) -> None:
        """`files` are the log, then each run's lock. Raises ConnectionError if it has died."""
        with self._socket:
            Channel(self._socket.fileno()).send((folders, options))
            for descriptor in files:
                socket.send_fds(self._socket, [b"."], [descriptor])

    def close(self) -> None:
        self._socket.close()


def spare_workers(checked: CheckedDesign, jobs: int | None) -> list[SpareWorker]:
    """The first workers that a run of this design will start, if its source imports numba."""
    design = checked.design
    if not (checked.program and expects_numba(design, checked.program)):
        return []
    python, environment = default_python(design), _own(process_environment(design))
    traced = [True, False] if design.timing.timed else [True] * (jobs or usable_cores())
    checking = _own(process_environment(design.untimed)) | CHECK_BOUNDS
    workers = [(python, environment, one) for one in traced[:_MOST_SPARES]]
    return [*workers, (python, checking, False)]


def _own(environment: dict[str, str]) -> dict[str, str]:
    return dict(environment.items() - os.environ.items())
