"""Which paths are the user's own, and so can be dependencies of a trial."""

import csv
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_dir

import tuiexp
from tuiexp.runner.dependencies import tracer
from tuiexp.store.file_record import Kind, checkout_file

_SYSTEM = re.compile(
    r"/(usr(?!/local/|/src/)|lib\w*|s?bin|etc|run|snap|var/(cache|run)|proc|sys|dev(?!/shm/))/"
    r"|/(var/)?tmp/$|.*/(hsperfdata_\w+|tuiexp-scratch-\w+|lib/python3[\d.t]*(zip)?)/"
)
_PACKAGES = re.compile(r"(.*/(?:site|dist)-packages)/([^/]+)")
_BYTECODE = re.compile(r"__pycache__/([^/.]+)\.[^/]*\.pyc$")
_START_UP_HOOKS = re.compile(r".*\.pth|__editable__.*|__pycache__|_distutils_hack|_virtualenv.*")
_ABOVE_TUIEXP = str(Path(tuiexp.__file__).parent.parent)
_KINDS: dict[str, Kind] = {
    tracer.READ: "contents",
    tracer.RUN: "contents",
    tracer.LOOK: "status",
    tracer.LIST: "listing",
    tracer.SEARCH: "modules",
}


class UserFiles:
    """Tells the user's files from those of the system, of Python, of caches and of tuiexp."""

    def __init__(
        self,
        directory: Path,
        run_folder: Path | None,
        checked_packages: Sequence[str],
        suites: Sequence[Path] = (),
    ) -> None:
        """All in the design's `directory` is the user's, wherever that lies.

        The versions of the `checked_packages` are compared elsewhere. On its way to the `suites`,
        pytest looks at every entry of every folder, and that makes none of them an input.
        """
        self._passed = {str(folder) for suite in suites for folder in suite.parents}
        self._scanned = {*self._passed, *map(str, suites)}
        self._own = os.path.join(directory, "")
        others = [user_cache_dir(), os.environ.get("NUMBA_CACHE_DIR")]
        if not directory.is_relative_to(sys.base_prefix) and sys.base_prefix != "/usr/local":
            others.append(sys.base_prefix)
        self._others = tuple(os.path.join(folder, "") for folder in others if folder)
        never = [Path(tuiexp.__file__).parent, Path(user_cache_dir("tuiexp")), run_folder]
        self._never = tuple(os.path.join(os.path.realpath(one), "") for one in never if one)
        self._checked = {"tuiexp", *checked_packages}
        self.dependency = cache(self._dependency)
        self._in_environment = cache(self._is_in_environment)
        self._owners = cache(_package_records)

    def _dependency(self, letter: str, path: str) -> tuple[str, Kind] | None:
        """The path and the kind of dependency that a use of a path gives, if any."""
        if installed := _PACKAGES.match(path):
            return (
                self._of_package(installed[1], installed[2], path)
                if letter == tracer.READ
                else None
            )
        if "/__pycache__" in path:
            is_module = letter == tracer.READ and (source := source_of(path)) != path
            return self.dependency(letter, source) if is_module else None
        if not (self.is_own(path) or (letter == tracer.RUN and not self._is_never(path))):
            return None
        kind = _KINDS[letter]
        if kind != "contents" and (checkout_file(path) or path == _ABOVE_TUIEXP):
            return None
        if kind == "status" and not path.startswith(self._own) and os.path.isdir(path):
            return None
        folder = os.path.dirname(path) if kind == "status" else path
        if folder in {"status": self._scanned, "listing": self._passed}.get(kind, ()):
            return None
        return None if kind != "contents" and self.is_hidden(folder) else (path, kind)

    def is_own(self, path: str) -> bool:
        if self._is_never(path) or "/__pycache__" in path or _PACKAGES.match(path):
            return False
        if self._in_environment(os.path.dirname(path)) or path.endswith("/pyvenv.cfg"):
            return False
        path = os.path.join(path, "")
        return (
            path.startswith(self._own)
            or bool(checkout_file(path))
            or not (path.startswith(self._others) or _SYSTEM.match(path))
        )

    def is_hidden(self, path: str) -> bool:
        """Whether it lies where programs keep their own settings and state."""
        if in_checkout := checkout_file(path):
            return "/." in f"/{in_checkout[1]}"
        path = os.path.join(path, "")
        return "/." in path.removeprefix(os.path.commonpath([self._own, path]).rstrip("/"))

    def _is_never(self, path: str) -> bool:
        path = os.path.join(path, "")
        ours = (one for one in self._never if not self._own.startswith(one))
        return any(map(path.startswith, ours)) and not checkout_file(path)

    def _is_in_environment(self, folder: str) -> bool:
        if folder == "/" or os.path.join(folder, "") == self._own:
            return False
        signs = (os.path.join(folder, name) for name in ("pyvenv.cfg", "conda-meta"))
        return any(map(os.path.exists, signs)) or self._in_environment(os.path.dirname(folder))

    def _of_package(self, site: str, top: str, path: str) -> tuple[str, Kind] | None:
        """An installed package is known by its list of files, which holds their hashes."""
        if top == "__pycache__":
            top = os.path.basename(path).partition(".")[0] + ".py"
        unused = _START_UP_HOOKS.fullmatch(top) or top.endswith("-info") or self._is_never(path)
        if unused or top.partition(".")[0] in self._checked:
            return None
        if record := self._owners(site).get(top):
            return record, "contents"
        return None if site.startswith("/usr/lib") else (source_of(path), "contents")


def source_of(path: str) -> str:
    """The path itself, or the source of a module's bytecode, which Python opens in its place."""
    return _BYTECODE.sub(r"\1.py", path)


def _package_records(site: str) -> dict[str, str]:
    """The file RECORD of each name in a folder of packages, unless several packages share it."""
    owners: dict[str, str] = {}
    for record in Path(site).glob("*.dist-info/RECORD"):
        with suppress(OSError, ValueError, csv.Error), record.open(newline="") as file:
            for top in {row[0].partition("/")[0] for row in csv.reader(file) if row}:
                owners[top] = "" if top in owners else str(record)
    return owners
