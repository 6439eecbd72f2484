"""Loading a program into this process, with a compiled-code cache that can't go stale."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from tuiexp.design.model import Design
from tuiexp.errors import RunError
from tuiexp.files import writable_folder
from tuiexp.programs.interface import Program, Session

_CLOCKS = Path(__file__).parent.parent / "clocks.py"
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_ROOM = 20_000_000
"""Free bytes that compiled code may need."""


def file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return f"unreadable: {error.strerror}"


def source_hash(sources: Iterable[Path]) -> str:
    return hashlib.sha256("".join(sorted(map(file_hash, sources))).encode()).hexdigest()


def process_environment(design: Design, threads: int | None = None) -> dict[str, str]:
    """The environment of a process that loads a design's program. The user's own settings win.

    `threads` limits the thread pools of BLAS and OpenMP, which otherwise take every core.
    """
    if not design.program:
        return dict(os.environ)
    # Python would order a set of strings anew in each process.
    defaults = {"PYTHONHASHSEED": "0"}
    if threads and os.environ.keys().isdisjoint(_THREAD_LIMITS):
        defaults |= dict.fromkeys(_THREAD_LIMITS, str(threads))
    return defaults | dict(os.environ)


def load(design: Design, program: Program) -> Session:
    """Open the program here. This changes the directory and, if asked, the processor."""
    if not design.command:
        from platformdirs import user_cache_path

        # numba notices an edit to a function's own file, but not to the helpers it calls.
        key = source_hash([*program.sources(), _CLOCKS])[:20]
        os.environ["NUMBA_CACHE_DIR"] = str(
            writable_folder(user_cache_path("tuiexp"), _ROOM) / "numba" / key
        )
    try:
        if program.uses_directory(design):
            os.chdir(design.directory)
        if design.pin is not None:
            os.sched_setaffinity(0, {design.pin})
    except OSError as error:
        place = error.filename or f"CPU {design.pin}"
        raise RunError(f"{place} can't be used: {error.strerror}") from None
    return program.open(design)
