"""The fingerprint of a file or a folder, for each kind of dependency."""

import hashlib
import json
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from tuiexp.files import file_hash
from tuiexp.programs.import_statements import imported_names
from tuiexp.runner.dependencies.tracer import MODULE_SUFFIXES
from tuiexp.store.file_record import Dependency, FileRecord, Kind
from tuiexp.store.state import STATE

NO_FILE = "absent"
_MOST_HASHED_FOR_STATUS = 1 << 20


class FileStates:
    """Fingerprints as the files are now. Runs and the trials' own outputs are no part of them."""

    def __init__(self, directory: Path, record: FileRecord) -> None:
        self.directory, self._record = directory, record
        self._prefix = os.path.join(directory, "")

    def name(self, path: str | Path) -> str:
        """A path as the record has it."""
        return os.path.join(path, "").removeprefix(self._prefix).removesuffix("/") or (
            "." if Path(path) == self.directory else "/"
        )

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.directory, name))

    def fingerprint(self, path: str, kind: Kind) -> str:
        if not os.path.exists(path):
            return NO_FILE
        if kind == "listing":
            return self.listing_fingerprint(path, self.entries(path))
        if kind == "modules":
            return "/".join(self._modules(path))
        if not os.path.isfile(path):
            return "folder" if os.path.isdir(path) else "special"
        if kind == "status" and (size := os.path.getsize(path)) > _MOST_HASHED_FOR_STATUS:
            return f"{size} bytes"
        return file_hash(Path(path))

    def difference(self, dependency: Dependency, path: str | None = None) -> str | None:
        """The name of what has changed about a dependency; None if nothing has."""
        path = path or self.path(dependency.name)
        if dependency.kind == "modules":
            return next(self._new_modules(path, dependency.fingerprint.split("/")), None)
        same = self.fingerprint(path, dependency.kind) == dependency.fingerprint
        return None if same else dependency.name

    def entries(self, folder: str) -> list[str]:
        with suppress(OSError), os.scandir(folder) as entries:
            return sorted(one.name for one in entries if not (one.is_dir() and _is_ours(one.path)))
        return []

    def listing_fingerprint(self, folder: str, entries: Collection[str]) -> str:
        return hashlib.sha256(json.dumps(self._inputs(folder, entries)).encode()).hexdigest()

    def _inputs(self, folder: str, entries: Collection[str]) -> list[str]:
        outputs = self._record.outputs
        return [one for one in entries if self.name(os.path.join(folder, one)) not in outputs]

    def _modules(self, folder: str) -> list[str]:
        def is_module(name: str) -> bool:
            return name.endswith(MODULE_SUFFIXES) or (
                name.isidentifier() and os.path.isdir(os.path.join(folder, name))
            )

        return self._inputs(folder, list(filter(is_module, self.entries(folder))))

    def _new_modules(self, folder: str, former: Collection[str]) -> Iterator[str]:
        """New modules that Python could load in place of another, or where an import failed."""
        if not (new := sorted(set(self._modules(folder)).difference(former))):
            return
        sources = (one.name for one in self._record if one.name.endswith(".py"))
        imported = set[str]().union(*(imported_names(Path(self.path(one))) for one in sources))
        for entry in new:
            module, is_file = entry.partition(".")[0], "." in entry
            if module in imported or (is_file and module in sys.stdlib_module_names):
                yield self.name(os.path.join(folder, entry))


def is_newer(path: Path, nanoseconds: int) -> bool:
    return path.is_file() and path.stat().st_mtime_ns >= nanoseconds


def _is_ours(folder: str) -> bool:
    """Whether a folder is a run, a folder of nothing but runs, or Python's cache."""
    if os.path.basename(folder) == "__pycache__" or os.path.exists(os.path.join(folder, STATE)):
        return True
    with suppress(OSError), os.scandir(folder) as entries:
        others = (one for one in entries if one.name != ".trash")
        return all(os.path.exists(os.path.join(one.path, STATE)) for one in others)
    return False
