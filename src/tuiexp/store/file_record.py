"""files.csv: the files that a run's trials were seen to use.

A row reaches the disk before any trial that depends on it, so a kill can't lose one.
"""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, cast, get_args

from tuiexp.store.csv_cells import csv_line, unescape_formula

FILES = "files.csv"
ALL_POINTS = -1
Kind = Literal[
    "contents",
    "status",
    "listing",
    "modules",
    "build",
    "ambiguous",
    "supplied",
    "unwatched",
    "untraced",
    "output",
]
"""What mattered about a path. docs/dependencies.md describes each kind."""
ON_DISK: tuple[Kind, ...] = ("contents", "status", "listing", "modules")
"""The kinds whose fingerprint is the state of the path itself."""
_CHECKOUT_FILE = re.compile(r".*/revisions/[0-9a-f]{16}\.\d+/([^/]+)/(?:files/)?(.*)", re.DOTALL)
_HEADER = ("path", "kind", "fingerprint", "certain", "points")
_RANGES = re.compile(r"all|(\d{1,7}(\.\.\d{1,7})?( |$))*")


@dataclass(frozen=True)
class Dependency:
    """Something outside the design that the trials of some points depend on, or that they wrote."""

    name: str
    """Its path from the design's folder if it lies there, and otherwise its absolute path."""
    kind: Kind
    fingerprint: str = ""
    points: int = ALL_POINTS
    """Bit k stands for the run's point k."""
    certain: bool = True
    """False if it may have been another program that opened it, such as an editor."""


class FileRecord:
    """A run's dependencies, with one entry for each name and kind."""

    def __init__(self, dependencies: Iterable[Dependency] = ()) -> None:
        self._entries: dict[tuple[str, Kind], Dependency] = {}
        self.outputs: set[str] = set()
        """The names of the files that the trials write."""
        for dependency in dependencies:
            self.add(dependency)

    def __iter__(self) -> Iterator[Dependency]:
        """The inputs."""
        return iter(self._entries.values())

    def get(self, name: str, kind: Kind = "contents") -> Dependency | None:
        return self._entries.get((name, kind))

    def add(self, new: Dependency) -> bool:
        """Take in a dependency. False if it says nothing new.

        An output cancels what was known of the file. It can later become an input as well.
        """
        if new.kind == "output":
            known = new.name in self.outputs
            self.outputs.add(new.name)
            cancelled = [self._entries.pop((new.name, kind), None) for kind in ON_DISK]
            return any(cancelled) or not known
        if old := self.get(new.name, new.kind):
            new = replace(new, points=old.points | new.points, certain=old.certain or new.certain)
        self._entries[new.name, new.kind] = new
        return new != old

    def rows(self) -> list[Dependency]:
        """All that it holds, in an order that gives the same record again."""
        return [*(Dependency(name, "output") for name in sorted(self.outputs)), *self]


def read_file_record(folder: Path) -> list[Dependency] | None:
    """The rows of a run's file; None if it is missing or damaged. A torn last line is ignored."""
    try:
        data = (folder / FILES).read_bytes()
        rows = csv.reader(io.StringIO(os.fsdecode(data[: data.rfind(b"\n") + 1]), newline=""))
        return list(map(_dependency, rows)) if tuple(next(rows, ())) == _HEADER else None
    except (OSError, ValueError, csv.Error):
        return None


def file_record_text(dependencies: Iterable[Dependency], *, header: bool = True) -> bytes:
    rows = (
        (one.name, one.kind, one.fingerprint, "yes" if one.certain else "no", _ranges(one.points))
        for one in dependencies
    )
    return os.fsencode("".join(map(csv_line, [*[_HEADER] * header, *rows])))


def append_file_record(folder: Path, dependencies: Iterable[Dependency]) -> None:
    with (folder / FILES).open("ab") as file:
        file.write(file_record_text(dependencies, header=False))
        file.flush()
        os.fdatasync(file.fileno())


def points_in(bits: int) -> Iterator[int]:
    """The points that a dependency lists. It must not be one of all points."""
    return (found.start() for found in re.finditer("1", f"{bits:b}"[::-1]))


def point_bits(points: Iterable[int]) -> int:
    bits = bytearray()
    for point in points:
        bits += bytes(max(point // 8 + 1 - len(bits), 0))
        bits[point // 8] |= 1 << point % 8
    return int.from_bytes(bits, "little")


def checkout_file(path: str) -> tuple[str, str] | None:
    """For a file in a revision's copy: that copy's name, and the file's name in the repository.

    Its fingerprint tells what the revision ran. Whether that has changed is told by its `build`.
    """
    return (found[1], found[2]) if (found := _CHECKOUT_FILE.fullmatch(path)) else None


def _ranges(points: int) -> str:
    """The points as points.csv numbers them, such as "1..4 9"."""
    if points == ALL_POINTS:
        return "all"
    spans = (found.span() for found in re.finditer("1+", f"{points:b}"[::-1]))
    return " ".join(f"{start + 1}..{end}" if end - start > 1 else f"{end}" for start, end in spans)


def _dependency(row: list[str]) -> Dependency:
    name, kind, fingerprint, certain, ranges = map(unescape_formula, row)
    if kind not in get_args(Kind) or not _RANGES.fullmatch(ranges):
        raise ValueError(row)
    points = ALL_POINTS if ranges == "all" else 0
    for first, last in re.findall(r"(\d+)(?:\.\.(\d+))?", ranges):
        points |= (1 << int(last or first)) - (1 << int(first) - 1)
    return Dependency(name, cast(Kind, kind), fingerprint, points, certain == "yes")
