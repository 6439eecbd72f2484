"""The folder `output`: what each trial of a command printed, as gzip files."""

import gzip
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tuiexp.files import WHOLE_BYTES
from tuiexp.store.folder import Run
from tuiexp.text import printable, size

OUTPUT = "output"
MAX_BYTES = 2_000_000_000
"""The most of the disk that a run's output takes. That of later trials is not kept."""
_FULL = "FULL.txt"
_SUFFIXES = (".out.gz", ".err.gz")
_BLOCK = 4096
_EMPTY = gzip.compress(b"", mtime=0)

Streams = tuple[bytes, bytes]
"""Standard output and standard error, each compressed."""


class KeptOutput(NamedTuple):
    """What one trial wrote to standard output and to standard error."""

    output: bytes
    errors: bytes

    @property
    def complete(self) -> bool:
        """Whether both were short enough to be kept whole."""
        return max(map(len, self)) <= WHOLE_BYTES

    def text(self) -> str:
        """Both, safe to show on a terminal."""
        lines = self.output.decode(errors="replace").splitlines()
        if self.errors:
            lines += ["--- standard error ---", *self.errors.decode(errors="replace").splitlines()]
        return "\n".join(printable(line.expandtabs()) for line in lines)


class OutputWriter:
    """Adds trials' output to a run, until its cap is reached."""

    def __init__(self, run: Run) -> None:
        self._run, self._folder = run, run.path / OUTPUT
        self._folder.mkdir(exist_ok=True)
        self._used = sum(_on_disk(entry.stat().st_size) for entry in os.scandir(self._folder))

    def write(self, point: int, trial: int, streams: Streams) -> None:
        output, errors = _paths(self._run, point, trial)
        for path in (output, errors):  # of a trial that is run again after a crash
            path.unlink(missing_ok=True)
        kept = {errors: streams[1]} if _plain_size(streams[1]) else {}
        kept[output] = streams[0]  # last, since its file shows that the output was kept
        needed = sum(_on_disk(len(data)) for data in kept.values())
        if self._used + needed > MAX_BYTES:
            note = f"This folder has reached {size(MAX_BYTES)}. Further output was not kept.\n"
            (self._folder / _FULL).write_text(note)
            return
        self._used += needed
        for path, data in kept.items():
            path.write_bytes(data)


def read_streams(run: Run, point: int, trial: int) -> Streams | None:
    """A trial's output as it is stored; None if it was not kept."""
    output, errors = _paths(run, point, trial)
    with suppress(OSError):
        streams = output.read_bytes(), errors.read_bytes() if errors.exists() else _EMPTY
        return streams if all(streams) else None  # a crash can leave an empty file
    return None


def read_output(run: Run, point: int, trial: int) -> KeptOutput | None:
    """What a trial printed; None if that was not kept, or is damaged. `point` is an index."""
    with suppress(OSError, EOFError, zlib.error):
        if streams := read_streams(run, point, trial):
            return KeptOutput(*map(gzip.decompress, streams))
    return None


def is_kept_whole(run: Run, point: int, trial: int) -> bool:
    """Whether all of a trial's output was kept, found without decompressing it."""
    streams = read_streams(run, point, trial)
    return streams is not None and max(map(_plain_size, streams)) <= WHOLE_BYTES


def kept_trials(run: Run, point: int) -> list[int]:
    """The trials of a point whose output was kept, in order."""
    names = (path.name for path in (run.path / OUTPUT).glob(f"{point + 1}-*{_SUFFIXES[0]}"))
    numbers = (name.partition("-")[2].removesuffix(_SUFFIXES[0]) for name in names)
    return sorted(int(number) for number in numbers if number.isdecimal())


def _paths(run: Run, point: int, trial: int) -> list[Path]:
    """They are named after the point's number in points.csv, and the trial's."""
    return [run.path / f"{OUTPUT}/{point + 1}-{trial}{suffix}" for suffix in _SUFFIXES]


def _plain_size(compressed: bytes) -> int:
    """A gzip file ends with the length of its contents."""
    return int.from_bytes(compressed[-4:], "little")


def _on_disk(count: int) -> int:
    return -(-count // _BLOCK) * _BLOCK
