"""Operations on files: resolving a path, noticing a change, replacing, and scratch space."""

import errno
import os
import shutil
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

WHOLE_BYTES = 4 << 20
"""Kept output that is longer than this has been cut."""
_CUT = b"\n[tuiexp did not keep the middle of this output]\n"
_FILE_CLOCK = 5
"""CLOCK_REALTIME_COARSE, which gives files their times."""
_WORTH_REMEMBERING = 1 << 20
SCRIPT_SUFFIXES = (
    *(".py", ".sh", ".bash", ".awk", ".pl", ".rb", ".js", ".mjs", ".cjs", ".ts", ".jl", ".r"),
    *(".lua", ".php"),
)
COMPILED_SUFFIXES = (
    *(".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".hh", ".cu", ".pyx", ".pxd", ".f", ".f90"),
    *(".rs", ".go", ".java", ".zig", ".hs", ".ml"),
)


def is_source(name: str) -> bool:
    """Whether a file's ending names a programming language."""
    return os.path.splitext(name)[1].lower() in (*SCRIPT_SUFFIXES, *COMPILED_SUFFIXES)


def resolve_path(name: str, folder: Path) -> Path:
    """The absolute path of a name that starts at `folder`, or at ~."""
    return Path(os.path.realpath(folder / os.path.expanduser(name)))


def file_stamp(path: Path) -> tuple[int, ...] | None:
    """A value that changes whenever the file is written or replaced; None if it is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def file_time() -> int:
    """The time that a file would get if it were changed now, in nanoseconds."""
    return time.clock_gettime_ns(_FILE_CLOCK)


def file_hash(path: Path) -> str:
    """The SHA-256 of a file's contents. That of a large one is remembered until it changes."""
    is_large = (stamp := file_stamp(path)) and stamp[1] > _WORTH_REMEMBERING
    return _remembered_hash(path, stamp) if is_large else _remembered_hash.__wrapped__(path, stamp)


@lru_cache(maxsize=10_000)
def _remembered_hash(path: Path, _stamp: object) -> str:
    import hashlib

    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return f"unreadable: {error.strerror}"


def compressed_ends(data: bytes) -> bytes:
    """Output as gzip. Of over `WHOLE_BYTES`, only the two ends are kept, with a line between."""
    import gzip

    if len(data) > WHOLE_BYTES:
        data = data[: WHOLE_BYTES // 2] + _CUT + data[-WHOLE_BYTES // 2 :]
    return gzip.compress(data, compresslevel=3, mtime=0)


def memory_file(name: str) -> int:
    """The descriptor of a new, empty file in memory. Some builds of Python lack os.memfd_create."""
    import ctypes

    close_on_exec = 1
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(name.encode(), close_on_exec)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def replace_file(path: Path, content: str | bytes, *, durable: bool = True) -> None:
    """Write a file atomically: a reader finds the old or the new. Links and permissions stay."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def writable_folder(wanted: Path, room: int = 0) -> Path:
    """`wanted` or, where a home is missing, read-only or full, a private temporary folder."""
    import tempfile

    with suppress(OSError):
        wanted.mkdir(parents=True, exist_ok=True)
        if os.access(wanted, os.W_OK) and shutil.disk_usage(wanted).free >= room:
            return wanted
    spare = Path(tempfile.gettempdir(), f"tuiexp-{os.getuid()}")
    spare.mkdir(mode=0o700, exist_ok=True)
    if spare.lstat().st_uid != os.getuid():
        raise PermissionError(errno.EACCES, "it belongs to another user", str(spare))
    return spare
