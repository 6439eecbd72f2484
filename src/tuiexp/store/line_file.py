"""A file that grows by whole lines, so that a crash tears at most the last of them."""

import os
from contextlib import suppress
from pathlib import Path

from tuiexp.errors import RunError


class LineFile:
    """An open file to which lines are appended."""

    def __init__(self, path: Path, header: str, keep: int) -> None:
        """Of an existing file, the first `keep` bytes stay."""
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
        self._path, self.size = path, keep
        os.ftruncate(self._descriptor, keep)
        if not keep:
            self.append(header.encode())
        elif os.pread(self._descriptor, 1, keep - 1) != b"\n":
            self.append(b"\n")

    def append(self, data: bytes) -> None:
        """Write all of the lines or, as on a full disk, none."""
        self.require_same_file()
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[os.write(self._descriptor, rest) :]
        except OSError:
            with suppress(OSError):
                os.ftruncate(self._descriptor, self.size)
            raise
        self.size += len(data)

    def require_same_file(self) -> None:
        """Raise RunError if anything else has replaced, removed or written the file."""
        ours = os.fstat(self._descriptor)
        with suppress(FileNotFoundError):
            if os.path.samestat(ours, os.stat(self._path)) and ours.st_size == self.size:
                return
        raise RunError(
            f"{self._path} was replaced or edited during the run, and is left as it is now. "
            "Resume the run to go on from there."
        )

    def sync(self) -> None:
        os.fdatasync(self._descriptor)

    def close(self) -> None:
        os.close(self._descriptor)
