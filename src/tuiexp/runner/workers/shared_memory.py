"""The memory that a worker writes results into, and that outlives the worker's crash."""

import mmap
import os
from collections.abc import Callable

import numpy as np

from tuiexp.files import memory_file
from tuiexp.programs.answers import ANSWER_BYTES
from tuiexp.programs.batch import PROGRESS_SLOTS, Outcome
from tuiexp.programs.trace_buffer import BUFFER_BYTES, Points, TraceBuffer
from tuiexp.programs.words import WORD_BYTES


class SharedResults:
    """The arrays of an `Outcome`, in memory that a supervisor and its worker both map."""

    def __init__(self, rows: int, indicators: int, descriptor: int | None = None) -> None:
        """Map a descriptor's memory, or else new memory. Pages cost nothing until used."""
        layout = np.dtype(
            [
                ("progress", np.int64, (PROGRESS_SLOTS,)),
                ("trace", np.uint8, (BUFFER_BYTES,)),
                ("values", np.float64, (rows, indicators)),
                ("words", f"S{WORD_BYTES}", (rows, indicators)),
                ("answers", f"S{ANSWER_BYTES}", (rows,)),
                ("status", np.uint8, (rows,)),
            ],
            align=True,
        )
        if descriptor is None:
            descriptor = memory_file("tuiexp-results")
            os.ftruncate(descriptor, layout.itemsize)
        self.rows, self.descriptor = rows, descriptor
        self._memory = np.frombuffer(mmap.mmap(descriptor, layout.itemsize), layout)

    def outcome(
        self,
        rows: int,
        explain: Callable[[int, str], None],
        keep: Callable[[int, tuple[bytes, bytes]], None],
        keep_trace: Callable[[int, Points], None],
    ) -> Outcome:
        arrays = {name: self._memory[name][0] for name in self._memory.dtype.names or ()}
        arrays["trace"] = TraceBuffer(arrays["trace"])
        return Outcome(**arrays, explain=explain, keep=keep, keep_trace=keep_trace).first(rows)

    def close(self) -> None:
        os.close(self.descriptor)
