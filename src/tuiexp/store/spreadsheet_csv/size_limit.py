"""Reading a user's file only as far as its contents will fit in memory."""

import gzip
import io
import math
import resource
import zlib
from pathlib import Path

from tuiexp.errors import file_error, input_error
from tuiexp.resources import free_memory
from tuiexp.text import size

MAX_MEMORY = 4e9
"""The most memory that a file may need once it is parsed."""
# What parsing costs, in bytes. These are measured peaks, rounded up.
_PER_BYTE, _PER_VALUE, _PER_LINE, _PER_JSON_OBJECT = 6, 110, 150, 400
_COSTS = {
    **dict.fromkeys(b",;\t|", _PER_VALUE),
    **dict.fromkeys(b"{[", _PER_JSON_OBJECT),
    ord("\n"): _PER_VALUE + _PER_LINE,
}
_CHUNK_BYTES = 1 << 22


def read_bytes(path: Path, most: float = MAX_MEMORY) -> bytes:
    """A file's content, unless parsing it would need more than the `most` bytes of memory."""
    try:
        with path.open("rb") as file:
            _require_memory(str(path), path.stat().st_size * _PER_BYTE, most)
            return _read_within(file, str(path), most)
    except OSError as error:
        raise file_error(path, "read", error, "Check the path.") from None


def unpacked(data: bytes, where: str) -> bytes:
    """What a gzip file holds, within the same limit. Any other data is returned as it is."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return _read_within(gzip.GzipFile(fileobj=io.BytesIO(data)), where, MAX_MEMORY)
    except (OSError, EOFError, zlib.error) as error:
        what = f"this gzip file is damaged: {error}"
        raise input_error(where, what, "Copy or download it again.") from None


def require_room(where: str, cells: int, most: float = MAX_MEMORY) -> None:
    """Refuse to build a table of so many cells, which can be far more than its file has."""
    _require_memory(where, cells * _PER_VALUE, most)


def _read_within(stream: io.BufferedIOBase, where: str, most: float) -> bytes:
    chunks, needed = [], 0
    while chunk := stream.read(_CHUNK_BYTES):
        lines = chunk if b"\n" in chunk else chunk.replace(b"\r", b"\n")
        needed += len(chunk) * _PER_BYTE
        needed += sum(lines.count(mark) * cost for mark, cost in _COSTS.items())
        _require_memory(where, needed, most)
        chunks.append(chunk)
    return b"".join(chunks)


def _require_memory(where: str, needed: float, most: float) -> None:
    if needed > _CHUNK_BYTES and needed > (limit := min(most, _usable_memory() / 2)):
        what = f"this is too large: reading it would take over {size(limit)} of memory"
        raise input_error(
            where,
            what,
            "Check that it is the right file, or keep only the rows and columns that you need.",
        )


def _usable_memory() -> float:
    addresses = resource.getrlimit(resource.RLIMIT_AS)[0]
    return min(
        free_memory(),
        math.inf if addresses == resource.RLIM_INFINITY else addresses,
    )
