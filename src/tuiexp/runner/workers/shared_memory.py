"""The memory that a worker writes results into, and that outlives the worker's crash."""

import mmap
import os
import tempfile
from collections.abc import Callable

import numpy as np

from tuiexp.programs.answers import ANSWER_BYTES
from tuiexp.programs.batch import Outcome


class SharedResults:
    """The arrays of an `Outcome`, in memory that a supervisor and its worker both map."""

    def __init__(self, rows: int, indicators: int, descriptor: int | None = None) -> None:
        """Without a descriptor it makes new memory. Pages cost nothing until they are used."""
        layout = np.dtype(
            [
                ("progress", np.int64, (8,)),
                ("values", np.float64, (rows, indicators)),
                ("answers", f"S{ANSWER_BYTES}", (rows,)),
                ("status", np.uint8, (rows,)),
            ],
            align=True,
        )
        if descriptor is None:
            descriptor = _nameless_file()
            os.ftruncate(descriptor, layout.itemsize)
        self.rows, self.descriptor = rows, descriptor
        self._memory = np.frombuffer(mmap.mmap(descriptor, layout.itemsize), layout)

    def outcome(self, rows: int, explain: Callable[[int, str], None]) -> Outcome:
        progress, values, status, answers = (
            self._memory[name][0] for name in ("progress", "values", "status", "answers")
        )
        return Outcome(progress, values[:rows], status[:rows], answers[:rows], explain)

    def close(self) -> None:
        os.close(self.descriptor)


def _nameless_file() -> int:
    """The descriptor of a new file that is kept in memory where the system allows that."""
    if hasattr(os, "memfd_create"):  # conda-forge's Python is built without it
        return os.memfd_create("tuiexp-results")
    folder = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryFile(dir=folder) as file:
        return os.dup(file.fileno())
