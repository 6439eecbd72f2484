"""DIMACS graph files, text and binary, as they are really published. It loads no numpy.

The header's count of edges is often wrong, so it is ignored.
"""

import functools
import io
import re
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from tuiexp.design.toml_fields import shown
from tuiexp.errors import file_error, input_error

MAX_VERTICES = 10**7
_HEADER = "A header is 'p edge VERTICES EDGES', above the first edge."
_OTHER_LINES = ("n", "d", "v", "x")
"""Weights and descriptions of vertices, which colouring has no use for."""
_HEAD_BYTES = 1 << 20

Lines = Iterator[tuple[int, list[str]]]


def read_dimacs(path: Path, *, whole: bool = True) -> tuple[int, "array[int]"]:
    """The number of vertices, and the two ends of each edge as listed, counted from 0.

    Unless `whole`, it reads only the header, and checks a binary file's length.
    """
    try:
        with path.open("rb") as file:
            if (first := file.readline(20).strip()).isdigit():
                return _binary(path, file, int(first), whole)
            file.seek(0)
            lines = _lines(file if whole else io.BytesIO(file.read(_HEAD_BYTES)), 1)
            n = _header(path, lines)
            return n, _edges(path, lines if whole else (), n)
    except OSError as error:
        raise file_error(path, "read", error, "Check the file.") from None


def graph_size(path: Path, *, whole: bool) -> tuple[int, float]:
    """The vertices and roughly the edges, remembered: the form checks a design at every key."""
    status = path.stat()
    return _cached_size(path, whole, status.st_size, status.st_mtime_ns)


@functools.lru_cache(maxsize=4096)
def _cached_size(path: Path, whole: bool, size: int, modified: int) -> tuple[int, float]:
    n, _ = read_dimacs(path, whole=whole)
    with path.open("rb") as file:
        binary = file.read(1).isdigit()
    return n, size * 4 if binary else size / 10


def _lines(file: BinaryIO, first: int) -> Lines:
    """The words of each line that is no comment. Comments come in any encoding."""
    for number, line in enumerate(io.TextIOWrapper(file, "utf-8-sig", "replace"), first):
        if (words := line.lower().split()) and words[0][0] not in "c%#\x1a":
            yield number, words


def _header(path: Path, lines: Lines) -> int:
    number, words = next(lines, (0, []))
    where = f"{path}, line {number}"
    if not words:
        raise input_error(str(path), "there is no header", _HEADER)
    if words[0] == "e":
        raise input_error(where, "there is no header before this edge", _HEADER)
    if words[0] != "p":
        remedy = f"{_HEADER} The file must be unpacked, and text must be UTF-8."
        raise input_error(where, f"{_quoted(words)} is not a header, comment or edge", remedy)
    if len(words) < 3 or words[1] not in ("edge", "edges", "col") or not words[2].isdecimal():
        raise input_error(where, f"{_quoted(words)} is not a graph's header", _HEADER)
    if len(words[2]) > 20 or not 1 <= int(words[2]) <= MAX_VERTICES:
        remedy = f"Give it from 1 to {MAX_VERTICES:,} vertices."
        raise input_error(where, f"the header gives {words[2][:30]} vertices", remedy)
    return int(words[2])


def _edges(path: Path, lines: Iterable[tuple[int, list[str]]], n: int) -> "array[int]":
    ends = array("I")
    for number, words in lines:
        if words[0] in _OTHER_LINES:
            continue
        try:
            kind, u, v = words[0], int(words[1]), int(words[2])
        except (ValueError, IndexError):
            kind = ""
        if kind != "e":
            what = (
                "this is a second header" if words[0] == "p" else f"{_quoted(words)} is not an edge"
            )
            raise input_error(f"{path}, line {number}", what, "An edge is 'e VERTEX VERTEX'.")
        if not (0 < u <= n and 0 < v <= n):
            what = f"vertex {v if 0 < u <= n else u} is out of range"
            remedy = f"The header gives vertices 1 to {n}: fix it, or this edge."
            raise input_error(f"{path}, line {number}", what, remedy)
        ends.append(u - 1)
        ends.append(v - 1)
    return ends


def _binary(path: Path, file: BinaryIO, preamble: int, whole: bool) -> tuple[int, "array[int]"]:
    """After the preamble comes the adjacency matrix's lower triangle, a bit for each pair."""
    size, start = path.stat().st_size, file.tell() + preamble
    again = "Fetch or copy it again, as a binary file."
    if start > size:
        what = f"the file ends within its preamble, which line 1 says has {preamble:,} bytes"
        raise input_error(f"{path}, byte {size:,}", what, again)
    n = _header(path, _lines(io.BytesIO(file.read(preamble)), 2))
    groups, rest = divmod(n, 8)
    needed = start + (4 * groups + rest) * (groups + 1)
    if size != needed:
        mismatch = "is truncated" if size < needed else "goes on past its last vertex"
        what = f"the file {mismatch}: {n:,} vertices need {needed:,} bytes, and it has {size:,}"
        raise input_error(f"{path}, byte {min(size, needed):,}", what, again)
    ends = array("I")
    for v in range(n if whole else 0):
        row = file.read(v // 8 + 1)
        for found in re.finditer("1", f"{int.from_bytes(row):0{8 * len(row)}b}"[:v]):
            ends.append(found.start())
            ends.append(v)
    return n, ends


def _quoted(words: list[str]) -> str:
    return shown(" ".join(words[:6])[:40])
