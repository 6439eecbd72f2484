"""Noticing that a cluster's workers replace the same file, and so may read each other's."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path

from tuiexp.options import option
from tuiexp.runner.control import FailedCheck
from tuiexp.store.state import this_host

FileIdentity = tuple[str, object]
"""A path, and what tells it from a file of that path on another host."""
_MOST_FILES = 100_000


def identities(paths: Iterable[str], folder: Path) -> list[FileIdentity]:
    """On a worker. The design's folder may be on a shared disk, and then has one inode number."""
    inode = os.stat(folder).st_ino
    return [(path, inode if Path(path).is_relative_to(folder) else this_host()) for path in paths]


class SharedFiles:
    """The first worker that replaced each file."""

    def __init__(self) -> None:
        self._writers: dict[FileIdentity, object] = {}
        self._lock = threading.Lock()

    def note(self, files: Iterable[FileIdentity], writer: object) -> None:
        """Raises FailedCheck if another worker has replaced one of them."""
        with self._lock:
            for file in files:
                if self._writers.get(file, writer) != writer:
                    raise FailedCheck(
                        f"trials on different workers replace {file[0]}, so each may read "
                        "another's. Put the trial's number and its levels in that file's name. "
                        f"If sharing it does no harm, set the workers with {option('jobs')}."
                    )
                if len(self._writers) < _MOST_FILES:
                    self._writers[file] = writer
