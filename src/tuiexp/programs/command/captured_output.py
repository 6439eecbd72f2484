"""What a command wrote to one stream, as the spawn server stores it."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator

from tuiexp.files import WHOLE_BYTES, memory_file
from tuiexp.harness.results import TrialError
from tuiexp.programs.command.spawn_server import PIECE_BYTES, place_in_file
from tuiexp.text import size

_MOST_PIECES = 256
_SHARE_OF_DISK = 4
"""A stream takes at most one part in so many of the free space."""
_OVERLAP = 1 << 20
_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")


def without_colours(output: bytes) -> bytes:
    """The output without the colours that some programs add for a terminal."""
    return _COLOUR.sub(b"", output)


class CapturedOutput:
    """One stream of the last command. Its first piece is in memory, where writing never waits.

    If it is wanted `whole`, the following pieces go to the disk. Of all further output, only the
    last piece is kept.
    """

    def __init__(self, *, whole: bool, terminal: bool = False) -> None:
        self._first = self._rest = memory_file("tuiexp-output")
        self._room, self._terminal = PIECE_BYTES, terminal
        if whole:
            with tempfile.TemporaryFile() as file:
                self._rest = os.dup(file.fileno())
            pieces = shutil.disk_usage(tempfile.gettempdir()).free // _SHARE_OF_DISK // PIECE_BYTES
            self._room *= min(max(pieces, 1), _MOST_PIECES)
        self.total = 0
        self.cut_short = False
        """Whether the command was killed, so that its last line may lack digits."""

    @property
    def storage(self) -> tuple[int, int, int]:
        """The arguments of the server's `Capture`."""
        return self._first, self._rest, self._room

    @property
    def complete(self) -> bool:
        return self.total <= self._room + PIECE_BYTES

    def too_long(self, purpose: str) -> TrialError:
        return TrialError(f"its output is over {size(self._room)}, which is too long {purpose}")

    def ends(self, length: int = WHOLE_BYTES) -> bytes:
        """All of it or, if it is long, so many bytes from each end."""
        head = self._read(0, min(length, self.total))
        return self._plain(head + self._read(max(self.total - length, len(head)), self.total))

    def pieces(self) -> Iterator[tuple[int, bytes]]:
        """All of it as it was written, in pieces of whole lines, each with its position."""
        start = 0
        while start < self.total:
            data = self._read(start, min(start + PIECE_BYTES, self.total))
            lines = data[: data.rfind(b"\n") + 1]
            if start + len(data) < self.total:
                data = lines or data
            yield start, lines if self.cut_short else data
            start += len(data)

    def backwards(self) -> Iterator[bytes]:
        """What was kept, in pieces from the end. They overlap, since a match may span lines."""
        earliest, stop = 0 if self.complete else self.total - PIECE_BYTES, self.total
        while True:
            start = max(stop - PIECE_BYTES, earliest)
            data = self._read(start, stop)
            if stop < self.total:
                data = data[: data.rfind(b"\n", -_OVERLAP) + 1] or data
            elif self.cut_short:
                data = data[: data.rfind(b"\n") + 1]
            yield self._plain(data[data.find(b"\n", 0, _OVERLAP) + 1 :] if start else data)
            if start == earliest:
                return
            stop = start + _OVERLAP

    def as_file(self) -> str:
        """A path to all of it, until the next command runs."""
        if self.total > self._room:
            raise self.too_long("to be checked")
        os.pwrite(self._rest, os.pread(self._first, min(self.total, PIECE_BYTES), 0), 0)
        os.ftruncate(self._rest, self.total)
        return f"/proc/{os.getpid()}/fd/{self._rest}"

    def discard(self) -> None:
        """Free what is on the disk, before the kernel writes it out during another trial."""
        if self.total > PIECE_BYTES and self._rest != self._first:
            os.ftruncate(self._rest, 0)

    def close(self) -> None:
        for file in {self._first, self._rest}:
            os.close(file)

    def _plain(self, data: bytes) -> bytes:
        return without_colours(data) if self._terminal else data

    def _read(self, start: int, stop: int) -> bytes:
        data = b""
        while start < stop:
            length = min(stop - start, PIECE_BYTES - start % PIECE_BYTES)
            file = self._first if start < PIECE_BYTES else self._rest
            data += os.pread(file, length, place_in_file(start, self._room))
            start += length
        return data
