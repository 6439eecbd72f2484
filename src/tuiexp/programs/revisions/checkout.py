"""A revision's own folder in the cache, where it is exported and built once."""

import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fcntl import LOCK_EX, LOCK_NB, flock
from pathlib import Path

from platformdirs import user_cache_path

from tuiexp.design.revisions.git import GitError
from tuiexp.design.revisions.revision import WORKING_TREE, Revision
from tuiexp.errors import RunError
from tuiexp.files import replace_file, writable_folder
from tuiexp.programs.revisions.export import copy_files, export_commit, working_files

Stopping = Callable[[], bool]

_BUILD_VARIABLES = re.compile(r"PATH|CC|CXX|FC|LD|[A-Z_]*FLAGS")
_VARIABLE = re.compile(r"\$[{(]*(\w+)")
_COMPILERS = ("cc", "c++", "gcc", "g++", "clang", "gfortran", "rustc", "go", "javac")
_KEPT_SECONDS = 30 * 86_400


def cache_folder() -> Path:
    """Where every repository's revisions are kept."""
    return writable_folder(user_cache_path("tuiexp") / "revisions").resolve()


def build_key(recipe: object) -> str:
    """A hash of how revisions are built: this recipe, the compilers, and the variables of both."""
    named = set(_VARIABLE.findall(json.dumps(recipe)))
    variables = {
        name: value
        for name, value in os.environ.items()
        if name in named or _BUILD_VARIABLES.fullmatch(name)
    }
    compilers = map(Path, filter(None, map(shutil.which, _COMPILERS)))
    return _digest([recipe, variables, _stamps(compilers)])


def remove_unused() -> None:
    """Delete the revisions that no run has used for a month."""
    for record in cache_folder().glob("*-*/built.json"):
        with suppress(OSError):
            if time.time() - record.stat().st_mtime > _KEPT_SECONDS:
                record.unlink()
                shutil.rmtree(record.parent)


class Checkout:
    """One revision's files in the cache, and the record of how its build ended."""

    def __init__(self, revision: Revision, root: Path, key: str) -> None:
        """`root` is the top of the working tree, and `key` stands for the way of building."""
        self.revision, self._root = revision, root
        # All have names of one length, since the length of a path can shift a program's memory.
        name = _digest(str(root)) if revision.commit == WORKING_TREE else revision.commit[:16]
        self._home = cache_folder() / f"{name}-{key}"
        self.folder = self._home / "files"
        self._record = self._home / "built.json"

    @property
    def built(self) -> bool:
        """Whether a build has ended, well or not."""
        return self._record.exists()

    @property
    def error(self) -> str:
        """Why it doesn't build; empty if it does."""
        return self._read().get("error", "")

    def forget_if_stale(self, shared: Sequence[Path]) -> None:
        """Have it built again if that failed, or if what it took from the working tree changed."""
        record = self._read()
        if record.get("error") or record.get("copied") != self._copied(shared):
            self._record.unlink(missing_ok=True)
        else:
            self._record.touch()

    def build(self, shared: Sequence[Path], setup: Callable[[], None], stopping: Stopping) -> None:
        """Export it with the `shared` files and call `setup`, unless that has been done."""
        with self._locked(stopping):
            if self.built or stopping():
                return
            record = {"copied": self._copied(shared), "error": ""}
            self._export(shared)
            try:
                setup()
            except RunError as error:
                record["error"] = str(error)
            if not stopping():
                replace_file(self._record, json.dumps(record))

    def _export(self, shared: Sequence[Path]) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)
        self.folder.mkdir()
        try:
            if self.revision.commit == WORKING_TREE:
                copy_files(self._root, self._working_files(), self.folder, follow_links=False)
            else:
                export_commit(self._root, self.revision.commit, self.folder)
        except GitError as error:
            raise RunError(f"{self.revision.title} can't be exported: {error}") from None
        copy_files(self._root, shared, self.folder, follow_links=True)

    def _copied(self, shared: Sequence[Path]) -> str:
        own = self._working_files() if self.revision.commit == WORKING_TREE else []
        return _digest(_stamps([*own, *shared]))

    def _working_files(self) -> list[Path]:
        """In CI the cache often lies inside the repository, and must not be copied into itself."""
        cache = user_cache_path("tuiexp").resolve()
        return [path for path in working_files(self._root) if not path.is_relative_to(cache)]

    def _read(self) -> dict[str, str]:
        with suppress(OSError, ValueError):
            return dict(json.loads(self._record.read_bytes()))
        return {}

    @contextmanager
    def _locked(self, stopping: Stopping) -> Iterator[None]:
        """Keep other runs from building it at the same time."""
        self._home.mkdir(exist_ok=True)
        with (self._home / "lock").open("a") as lock:
            while not stopping():
                with suppress(BlockingIOError):
                    flock(lock, LOCK_EX | LOCK_NB)
                    break
                time.sleep(0.1)
            yield


def _stamps(paths: Iterable[Path]) -> dict[str, tuple[int, ...]]:
    stamps: dict[str, tuple[int, ...]] = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            stamps[str(path)] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return stamps


def _digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
