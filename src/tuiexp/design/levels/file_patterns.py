"""The files that a pattern such as `graphs/**/*.col` matches.

It matches as `glob` does, which however follows link loops and can't be given a time limit.
"""

import fnmatch
import os
import re
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from tuiexp.design.model import MAX_POINTS
from tuiexp.design.toml_fields import shown
from tuiexp.errors import input_error

MAX_SECONDS = 1.25
_ANY_DEPTH = "**"
_NARROW = "Start the pattern nearer to the files, or list them."


def matching_files(pattern: str, directory: Path, where: str) -> list[str]:
    """The paths as the pattern spells them, in natural order."""
    whole = os.path.expanduser(pattern)
    parts = re.split("/+", whole.lstrip("/"))
    search = _Search(directory, time.monotonic() + MAX_SECONDS)
    try:
        matches = search.files("/" if whole.startswith("/") else "", parts, ())
        paths = list(islice(matches, MAX_POINTS + 1))
    except (TimeoutError, RecursionError):
        what = f"{shown(pattern)} has too many folders to search in {MAX_SECONDS:g} seconds"
        raise input_error(where, what, _NARROW) from None
    if len(paths) > MAX_POINTS:
        raise input_error(where, f"{shown(pattern)} matches over {MAX_POINTS:,} files", _NARROW)
    if not paths:
        remedy = f"Patterns start at {directory}. Put the level in quotes if it is no pattern."
        raise input_error(where, f"no file matches {shown(pattern)}", remedy)
    return sorted(set(paths), key=lambda path: (re.sub(r"\d+", _padded, path), path))


def _padded(digits: re.Match[str]) -> str:
    return digits[0].zfill(20)


class _Search:
    """A walk through the folders under `directory`, which raises TimeoutError at the deadline."""

    def __init__(self, directory: Path, deadline: float) -> None:
        self._directory, self._deadline = str(directory), deadline

    def files(self, folder: str, parts: Sequence[str], entered: tuple[str, ...]) -> Iterator[str]:
        """The matches of `parts` in `folder`. `entered` are the real folders that ** is inside."""
        part, rest = parts[0], parts[1:]
        if part == _ANY_DEPTH:
            yield from self._at_any_depth(folder, parts, entered)
        elif not re.search(r"[*?\[]", part):
            path = os.path.join(folder, part)
            if rest:
                yield from self.files(path, rest, entered)
            elif os.path.isfile(os.path.join(self._directory, path)):
                yield path
        else:
            for entry in self._entries(folder, part):
                path = os.path.join(folder, entry.name)
                if rest and _is_folder(entry):
                    yield from self.files(path, rest, entered)
                elif not rest and _is_file(entry):
                    yield path

    def _at_any_depth(
        self, folder: str, parts: Sequence[str], entered: tuple[str, ...]
    ) -> Iterator[str]:
        real = os.path.join(os.path.realpath(os.path.join(self._directory, folder)), "")
        if parts[1:2] == [_ANY_DEPTH]:
            yield from self.files(folder, parts[1:], entered)
            return
        if any(outer.startswith(real) for outer in entered):
            return  # a link leads back to a folder that this one lies in
        yield from self.files(folder, parts[1:] or ["*"], entered)
        for entry in filter(_is_folder, self._entries(folder, "*")):
            yield from self._at_any_depth(os.path.join(folder, entry.name), parts, (*entered, real))

    def _entries(self, folder: str, pattern: str) -> list[os.DirEntry[str]]:
        """Those whose names match. Only a pattern that starts with a dot finds hidden ones."""
        if time.monotonic() > self._deadline:
            raise TimeoutError
        try:
            with os.scandir(os.path.join(self._directory, folder)) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            return []
        names = fnmatch.filter(entries, pattern)
        return [entries[name] for name in names if pattern[0] == "." or name[0] != "."]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


def _is_file(entry: os.DirEntry[str]) -> bool:
    return os.path.isfile(entry) if entry.is_symlink() else entry.is_file()
