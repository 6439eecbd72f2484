"""The folders in the cache where revisions are exported and built."""

import hashlib
import itertools
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from fcntl import LOCK_EX, LOCK_NB, flock
from functools import cached_property
from pathlib import Path

from platformdirs import user_cache_path

from tuiexp.design.revisions.revision import WORKING_TREE
from tuiexp.files import replace_file, writable_folder

_KEPT_SECONDS = 30 * 86_400
_RECORD, _FILES = "built.json", "files"
_WORKING_TREE_NAME = "the-working-tree"
"""All checkouts have names of one length, since a path's length can shift a program's memory."""


def cache_folder() -> Path:
    """Where every repository's revisions are kept."""
    return writable_folder(user_cache_path("tuiexp") / "revisions").resolve()


def short_digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def checkout_name(commit: str) -> str:
    return _WORKING_TREE_NAME if commit == WORKING_TREE else commit[:16]


@contextmanager
def build_area(key: str) -> Iterator[Path]:
    """A folder for the checkouts that are built in one way. No other run uses it meanwhile."""
    _remove_unused()
    for number in itertools.count(1):
        (area := cache_folder() / f"{key}.{number}").mkdir(exist_ok=True)
        with (area / "lock").open("a") as lock:
            try:
                flock(lock, LOCK_EX | LOCK_NB)
            except BlockingIOError:
                continue
            yield area
            return


def _remove_unused() -> None:
    """Delete the checkouts that no run has used for a month, also those that lie in no area."""
    for record in (*cache_folder().glob(f"*/*/{_RECORD}"), *cache_folder().glob(f"*/{_RECORD}")):
        with suppress(OSError), (record.parent.parent / "lock").open("a") as lock:
            if time.time() - record.stat().st_mtime > _KEPT_SECONDS:
                flock(lock, LOCK_EX | LOCK_NB)
                record.unlink()
                shutil.rmtree(record.parent)


@dataclass(frozen=True)
class BuildRecord:
    """How a checkout's build ended."""

    sources: str = ""
    """A hash of all that it was built from."""
    error: str = ""
    began: int = 0
    ended: int = 0
    """The file times between which its set-up ran."""
    overwritten: list[str] = field(default_factory=list)
    """The files that one level's set-up made, and another's then replaced."""
    outside: dict[str, str] = field(default_factory=dict)
    """The hashes, just after the set-up, of the files that the design names elsewhere."""
    stamps: dict[str, list[int]] = field(default_factory=dict)


class Checkout:
    """One revision's files, its Python environment, and the record of its build."""

    def __init__(self, area: Path, commit: str) -> None:
        self.home = area / checkout_name(commit)
        self.folder, self.environment = self.home / _FILES, self.home / "environment"
        self.launch = self.home / "launch.pickle"
        """Tells the workers of the run under way how a command is run here, or why it can't be."""

    @cached_property
    def record(self) -> BuildRecord:
        with suppress(OSError, ValueError, TypeError):
            return BuildRecord(**json.loads((self.home / _RECORD).read_bytes()))
        return BuildRecord()

    def restore(self, sources: str) -> bool:
        """Remove what earlier runs have added. False if it must be built again instead."""
        built = self.record.stamps
        if self.record.error or self.record.sources != sources:
            return False
        now = self._stamps()
        if any(now.get(name) != stamp for name, stamp in built.items()):
            return False
        for name in sorted(now.keys() - built.keys(), reverse=True):
            (os.remove if now[name] else shutil.rmtree)(self.folder / name)
        (self.home / _RECORD).touch()
        return True

    def clear(self) -> None:
        (self.home / _RECORD).unlink(missing_ok=True)
        if self.home.exists():
            shutil.rmtree(self.home)
        self.folder.mkdir(parents=True)

    def finish(self, record: BuildRecord) -> None:
        self.record = replace(record, stamps=self._stamps())
        replace_file(self.home / _RECORD, json.dumps(asdict(self.record)))

    def _stamps(self) -> dict[str, list[int]]:
        """Each file's size and time, and an empty list for each folder."""
        stamps: dict[str, list[int]] = {}
        for above, folders, files in os.walk(self.folder):
            folders[:] = (name for name in folders if name not in (".git", "__pycache__"))
            prefix = os.path.relpath(above, self.folder)
            for name in (*folders, *files):
                status = os.lstat(path := os.path.join(above, name))
                is_folder = name in folders and not os.path.islink(path)
                stamps[f"{prefix}/{name}"] = (
                    [] if is_folder else [status.st_size, status.st_mtime_ns]
                )
        return stamps
