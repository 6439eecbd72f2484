"""Telling the user's modules from the libraries, and keeping compiled code from going stale."""

import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from types import ModuleType

from tuiexp.harness.job import checks_bounds
from tuiexp.harness.libraries import FAMILIAR, file_of, is_installed


class OwnModules:
    """The modules that are the user's own: the functions', and any that is not installed.

    Make it before importing the functions' files.
    """

    def __init__(self, files: Iterable[str]) -> None:
        self._files, self._before = set(files), set(sys.modules)
        self._is_own = dict.fromkeys(sys.modules, False)

    def loaded(self) -> list[ModuleType]:
        modules = dict(sys.modules)
        for name in modules.keys() - self._is_own.keys():
            file = file_of(modules[name])
            candidate = bool(file) and name.partition(".")[0] not in FAMILIAR
            self._is_own[name] = (candidate and not is_installed(file)) or file in self._files
        return [module for name, module in modules.items() if self._is_own[name]]

    def imported_files(self) -> list[str]:
        """The files of all modules that have been loaded since, apart from the familiar ones."""
        files = (
            file_of(module)
            for name, module in list(sys.modules.items())
            if name not in self._before and name.partition(".")[0] not in FAMILIAR
        )
        return sorted(filter(os.path.isfile, files))


@contextmanager
def fresh_compiled_code(own: OwnModules) -> Iterator[None]:
    """Around the importing: use numba's cache only if nothing that it was made from has changed.

    The cache's folder is named after the files that the source shows to be imported. Others, as
    those found through `sys.path` or an editable install, are listed in a note in that folder.
    """
    # numba's cache doesn't tell checked code from unchecked.
    checked = os.environ.get("NUMBA_BOUNDSCHECK", "") + "-noted" * checks_bounds()
    cache = os.environ["NUMBA_CACHE_DIR"] + checked
    note, folder, search = f"{cache}/imports", os.urandom(16).hex(), list(sys.path)
    with suppress(OSError, EOFError, pickle.PickleError), open(note, "rb") as file:
        former, searched, stamps = pickle.load(file)
        folder = former if (searched, stamps) == (search, _stamps(stamps)) else folder
    os.environ["NUMBA_CACHE_DIR"] = f"{cache}/{folder}"
    yield
    if "numba" in sys.modules:
        from pathlib import Path

        from tuiexp.files import replace_file

        os.makedirs(cache, exist_ok=True)
        noted = pickle.dumps((folder, search, _stamps(own.imported_files())))
        replace_file(Path(note), noted, durable=False)


def _stamps(files: Iterable[str]) -> dict[str, int]:
    return {file: os.stat(file).st_mtime_ns for file in files}
