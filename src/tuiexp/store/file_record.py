"""files.csv: the files that a run's trials were seen to use.

A row reaches the disk before any trial that depends on it, so a kill can't lose one.
"""

import csv
import io
import os
import re
from collections.abc import Collection, Iterable, Iterator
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
_MANY_POINTS = 1000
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
        self._of_point: dict[int, list[tuple[str, Kind]]] = {}
        self._of_many: dict[tuple[str, Kind], None] = {}
        """Between them, these two list every entry."""
        self.outputs: set[str] = set()
        """The names of the files that the trials write."""
        for dependency in dependencies:
            self.add(dependency)

    def __iter__(self) -> Iterator[Dependency]:
        """The inputs."""
        return iter(self._entries.values())

    def get(self, name: str, kind: Kind = "contents") -> Dependency | None:
        return self._entries.get((name, kind))

    def of_points(self, points: Collection[int]) -> list[Dependency]:
        """The inputs of any of these points, found without looking at those of the others."""
        own = (key for point in sorted(points) for key in self._of_point.get(point, ()))
        found, bits = map(self._entries.get, self._of_many | dict.fromkeys(own)), point_bits(points)
        return [one for one in found if one and one.points & bits]

    def add(self, new: Dependency) -> bool:
        """Take in a dependency. False if it says nothing new.

        An output cancels what was known of the file. It can later become an input as well.
        """
        if new.kind == "output":
            known = new.name in self.outputs
            self.outputs.add(new.name)
            cancelled = [self._entries.pop((new.name, kind), None) for kind in ON_DISK]
            return any(cancelled) or not known
        key, old = (new.name, new.kind), self.get(new.name, new.kind)
        added = new.points & ~old.points if old else new.points
        if old:
            new = replace(new, points=old.points | new.points, certain=old.certain or new.certain)
        if new.points == ALL_POINTS or new.points.bit_count() > _MANY_POINTS:
            self._of_many[key] = None
        else:
            for point in points_in(added):
                self._of_point.setdefault(point, []).append(key)
        self._entries[key] = new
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
    return (point for span in _spans(bits) for point in range(*span))


def _spans(bits: int) -> Iterator[tuple[int, int]]:
    """The start and end of each run of ones."""
    low = max((bits & -bits).bit_length() - 1, 0)
    digits, end = f"{bits >> low:b}"[::-1] + "0", 0
    while (start := digits.find("1", end)) >= 0:
        end = digits.find("0", start)
        yield low + start, low + end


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
    spans = _spans(points)
    return " ".join(f"{start + 1}..{end}" if end - start > 1 else f"{end}" for start, end in spans)


def _dependency(row: list[str]) -> Dependency:
    name, kind, fingerprint, certain, ranges = map(unescape_formula, row)
    if kind not in get_args(Kind) or not _RANGES.fullmatch(ranges):
        raise ValueError(row)
    points = ALL_POINTS if ranges == "all" else 0
    for first, last in re.findall(r"(\d+)(?:\.\.(\d+))?", ranges):
        points |= (1 << int(last or first)) - (1 << int(first) - 1)
    return Dependency(name, cast(Kind, kind), fingerprint, points, certain == "yes")
