"""Noticing that the set-up of one level replaces a file that the set-up of another has made."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from tuiexp.errors import RunError
from tuiexp.files import file_hash, file_stamp

_MOST_FILES = 20_000


class SetUpProducts:
    """The files that set-ups write, in the design's folder or where the design names."""

    def __init__(self, directory: Path, named: Iterable[Path], overwritten: set[str]) -> None:
        """It adds to `overwritten`."""
        self._directory, self._overwritten = directory, overwritten
        self._stamps = {path: file_stamp(path) for path in self._files(named)}
        self._hashes: dict[Path, str] = {}

    def note_set_up(self, named: Iterable[Path]) -> None:
        """Take in what the set-up that has just ended wrote."""
        for path in self._files(named):
            if (stamp := file_stamp(path)) != self._stamps.get(path):
                self._stamps[path] = stamp
                if self._hashes.setdefault(path, digest := file_hash(path)) != digest:
                    self._overwritten.add(str(path))

    def _files(self, named: Iterable[Path]) -> Iterator[Path]:
        def walked() -> Iterator[Path]:
            for above, folders, files in os.walk(self._directory):
                folders[:] = (name for name in folders if not name.startswith("."))
                yield from (Path(above, name) for name in files)

        return filter(os.path.isfile, (*named, *islice(walked(), _MOST_FILES)))


def overwritten_by_set_up(name: str) -> RunError:
    return RunError(
        f"the set-ups of several levels each write {name}, and all set-ups run first, so every "
        "level would measure the last. Put the level in that file's name, as in build-{n}."
    )
